import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { SIDES, type Diff } from '../../core/diff/model.ts';
import { foldersAbove } from '../../core/fold/attributes.ts';
import { MAX_SOURCE_BYTES } from '../../core/syntax/parsers.ts';
import { foldersUpToRoot } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { readSources } from '../snapshot/trees.ts';
import { parseAbridgeSettings, type FoldContext } from './context.ts';

const SETTINGS = '.vscode/settings.json';
const LIMITS = { eachBytes: MAX_SOURCE_BYTES, totalBytes: 8 * MAX_SOURCE_BYTES };

/** An entry that is no glob must not void those beside it. */
const listSchema = z
  .array(z.string().max(1000).catch(''))
  .or(z.string().transform((glob) => [glob]))
  .catch([]);

/** Collects `abridge.neverSend` from every folder around the change, in every version. Each can only hold more back. */
export async function readNeverSendSettings(
  open: OpenSnapshot,
  around: { readonly diff: Diff; readonly context: FoldContext; readonly workingFolder: string | undefined },
  host: GitHost,
): Promise<string[]> {
  const { diff, context, workingFolder } = around;
  const root = open.repository?.workTree;
  const inTrees = [...new Set(['', ...diff.files.flatMap((file) => foldersAbove(file.path))])];
  const onDisk = [
    ...(root === undefined ? [] : inTrees.map((folder) => path.join(root, folder))),
    ...foldersUpToRoot(workingFolder),
  ];
  const names = inTrees.flatMap((folder) => SIDES.map((side) => `${open.snapshot.trees?.[side]}:${folder}${SETTINGS}`));
  const { blobs } = await readSources(open, host, names, LIMITS);
  const versions = [
    ...onDisk.map((folder) => readIfPlain(path.join(folder, SETTINGS))),
    ...blobs.values(),
    ...context.settingsBefore.values(),
  ];
  return versions.flatMap((bytes) => listSchema.parse(parseAbridgeSettings(bytes).neverSend)).filter(Boolean);
}

/** A checkout can link the name to a device that never ends. */
function readIfPlain(file: string): Buffer | undefined {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined;
}
