// Narrows a change to some of its paths, before git compares any content.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { refuse } from '../../core/common/errors.ts';
import { globMatcher, SETTINGS_FILE } from '../../core/common/globs.ts';
import { decodePatch } from '../../core/diff/decode.ts';
import { diffText, pathOn, SIDES, type Side } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import { diffTrees, withNeutralGit, type ObjectSource, type Trees } from '../../platform/git/objects.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import { pairRenames } from './pairing.ts';
import type { PathFilter } from './selection.ts';

export interface Filtered {
  readonly bytes: Uint8Array;
  /** The changed paths that the bytes leave out. */
  readonly excluded: readonly string[];
}

interface TreeChange extends Record<Side, string | undefined> {
  readonly path: string;
}

const RAW_CHANGE = /:(\d+) (\d+) ([0-9a-f]+) ([0-9a-f]+) \w+\0([^\0]+)\0/g;

/** The editor's settings always pass, since a change to them decides how the rest may be folded. */
export function passing({ include, exclude }: PathFilter = { include: [], exclude: [] }): (path: string) => boolean {
  const [wanted, unwanted] = [include.map(globMatcher), exclude.map(globMatcher)];
  return (path) =>
    SETTINGS_FILE.test(path) ||
    ((wanted.length === 0 || wanted.some((matches) => matches(path))) && !unwanted.some((matches) => matches(path)));
}

export function filterPatch(bytes: Uint8Array, filter: PathFilter | undefined): Filtered {
  if (!filter) return { bytes, excluded: [] };
  const [diff, passes] = [parseDiff(decodePatch(bytes).text), passing(filter)];
  const dropped = diff.files.filter((file) => !SIDES.some((side) => passes(pathOn(file, side))));
  if (dropped.length === 0) return { bytes, excluded: [] };
  const isDropped = new Uint8Array(diff.lines.length);
  for (const { span } of dropped) if (span) isDropped.fill(1, span.start - 1, span.end);
  // A commit's message alone would be no patch.
  const lines = dropped.length < diff.files.length ? diff.lines.filter((_, index) => !isDropped[index]) : [];
  const endsWithNewline = lines.length > 0 && (diff.endsWithNewline || isDropped.at(-1) === 1);
  const excluded = [...new Set(dropped.map((file) => file.path))];
  return { bytes: encodeText(diffText({ ...diff, lines, endsWithNewline })), excluded };
}

/** Compares two trees of just the paths that pass. A command line could not hold them all as pathspecs. */
export async function diffFiltered(
  source: ObjectSource,
  host: GitHost,
  trees: Trees,
  passes: ((path: string) => boolean) | undefined,
): Promise<Filtered> {
  const compare = async (objects: ObjectSource, compared: Trees): Promise<Uint8Array> =>
    pairRenames(await diffTrees(objects, host, compared), source, host);
  if (!passes) return { bytes: await compare(source, trees), excluded: [] };
  const changes = await changesBetween(source, host, trees);
  const kept = changes.filter((change) => passes(change.path));
  const scratch = await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-filter-'));
  try {
    const objects = { ...source, folders: [scratch, ...source.folders] };
    const [before, after] = [await writeTree(kept, 'old', objects, host), await writeTree(kept, 'new', objects, host)];
    const excluded = changes.map((change) => change.path).filter((each) => !passes(each));
    return { bytes: await compare(objects, { old: before, new: after }), excluded };
  } finally {
    await removeFolder(scratch);
  }
}

async function changesBetween(source: ObjectSource, host: GitHost, trees: Trees): Promise<TreeChange[]> {
  const args = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none', trees.old, trees.new];
  const raw = decodeText(await withNeutralGit(source, host, (git) => git(args)));
  const entry = (mode = '', id = ''): string | undefined => (Number(mode) === 0 ? undefined : `${mode} ${id}`);
  return [...raw.matchAll(RAW_CHANGE)].map(([, oldMode, newMode, oldId, newId, path = '']) => ({
    path,
    old: entry(oldMode, oldId),
    new: entry(newMode, newId),
  }));
}

function writeTree(changes: readonly TreeChange[], side: Side, objects: ObjectSource, host: GitHost): Promise<string> {
  const entries = changes.flatMap((change) => (change[side] ? `${change[side]}\t${change.path}\0` : []));
  const anyName = ['-c', 'core.protectNTFS=false', '-c', 'core.protectHFS=false'];
  return withNeutralGit(objects, host, async (git) => {
    await git([...anyName, 'update-index', '-z', '--index-info'], { input: encodeText(entries.join('')) });
    // An index passes over names such as `.git` with only a warning.
    const held = decodeText(await git(['ls-files', '-z'])).split('\0').length - 1;
    if (held !== entries.length) refuse('This change has a path that git cannot check out, so it cannot be filtered.');
    return (await git(['write-tree', '--missing-ok'])).toString().trim();
  });
}
