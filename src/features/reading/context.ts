// Reads what the rules need from a snapshot's trees, beyond the diff.
import { parse as parseJsonc } from 'jsonc-parser';
import * as z from 'zod';
import type { Note } from '../../core/common/errors.ts';
import { globMatcher, SETTINGS_FILE } from '../../core/common/globs.ts';
import { listSome } from '../../core/common/words.ts';
import {
  fileRows,
  isChange,
  isRegularFile,
  sidePath,
  SIDES,
  type Diff,
  type DiffFile,
  type Sources,
} from '../../core/diff/model.ts';
import { decodeSavedFile, decodeText } from '../../core/diff/text.ts';
import { foldersAbove } from '../../core/fold/attributes.ts';
import { findVendorSign } from '../../core/fold/rules/generated.ts';
import { narrowest, settingsSchema, type Settings } from '../../core/fold/settings.ts';
import { isNotebookPath } from '../../core/languages/paths.ts';
import { MAX_SOURCE_BYTES } from '../../core/syntax/parsers.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { listStoreRoots } from '../../platform/store/location.ts';
import type { TreeContext } from '../../platform/workers/analyzer.ts';
import type { OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { readSources } from '../snapshot/trees.ts';
import { findCopySources } from './copy-sources.ts';

const SOURCE_LIMITS = { eachBytes: MAX_SOURCE_BYTES, totalBytes: 128 * 2 ** 20 };
/** A notebook holds its pictures. */
const NOTEBOOK_LIMITS = { eachBytes: 64 * 2 ** 20, totalBytes: 256 * 2 ** 20 };
const BASE_GONE: Note = {
  code: 'objects_pruned',
  message: "Git no longer has this snapshot's base, so less is checked, and no file is folded as generated.",
};

export interface FoldContext extends TreeContext {
  /** The base's version of each settings file that the change touches. A plain rename names no blob in the diff. */
  readonly settingsBefore: Sources;
  /** Set if `base` may lack something that the base says. */
  readonly baseGap: Note | undefined;
  /** False if git lacks a file that a new one could be a copy of. */
  readonly searchedForCopies: boolean;
}

export async function readContext(open: OpenSnapshot, diff: Diff, host: GitHost): Promise<FoldContext> {
  const files = diff.files.filter((file) => file.content === 'text');
  const paths = files.flatMap((file) => SIDES.map((side) => sidePath(file, side)));
  const inBase = (path: string): string => `${open.snapshot.trees?.old}:${path}`;
  const above = [...new Set(paths.flatMap(foldersAbove))];
  const settingsFiles = paths.filter((path) => SETTINGS_FILE.test(path));
  const listBlobs = (file: DiffFile): string[] => SIDES.flatMap((side) => file[side].blob ?? []);
  const names = [
    ...above.flatMap((folder) => [inBase(folder), inBase(`${folder}.gitattributes`)]),
    ...settingsFiles.map(inBase),
    ...files.filter(({ path }) => !isNotebookPath(path)).flatMap(listBlobs),
  ];
  const notebooks = files.filter(({ path }) => isNotebookPath(path)).flatMap(listBlobs);
  const [{ blobs, oversized, trees }, large, { copySources, isComplete }] = await Promise.all([
    readSources(open, host, names, SOURCE_LIMITS),
    readSources(open, host, notebooks, NOTEBOOK_LIMITS),
    findCopySources(open, diff, host),
  ]);
  const attributes = above.flatMap((folder) => {
    const blob = blobs.get(inBase(`${folder}.gitattributes`));
    return blob ? [[folder, decodeText(blob)] as const] : [];
  });
  // Git answers alike for a file that the base does not have, and for one whose content was never fetched.
  const unread = above
    .filter((folder) => trees.get(inBase(folder))?.includes(' .gitattributes\0'))
    .map((folder) => `${folder}.gitattributes`)
    .filter((path) => !blobs.has(inBase(path)));
  const isBaseGone = !!open.snapshot.trees && files.length > 0 && !trees.has(inBase(''));
  return {
    sources: new Map([...blobs, ...large.blobs]),
    oversized,
    copySources,
    searchedForCopies: isComplete,
    cacheRoots: listStoreRoots('cache', open.repository?.commonDir, host.env),
    baseGap: isBaseGone ? BASE_GONE : describeUnreadAttributes(unread),
    settingsBefore: new Map(
      settingsFiles.flatMap((path) => {
        const blob = blobs.get(inBase(path));
        return blob ? [[path, blob] as const] : [];
      }),
    ),
    base: {
      attributes: new Map(attributes),
      vendored: new Map(
        above.flatMap((folder) => {
          const sign = findVendorSign(folder, trees.get(inBase(folder)));
          return sign ? [[folder, sign] as const] : [];
        }),
      ),
    },
  };
}

function describeUnreadAttributes(paths: readonly string[]): Note | undefined {
  const message = `The base's ${listSome(paths)} could not be read, as happens in a partial clone, so no file is folded as generated.`;
  return paths.length > 0 ? { code: 'attributes_unread', message } : undefined;
}

/** The settings in force, and those that the user has apart from the workspace's. */
export const settingsRequestSchema = z.object({ inForce: settingsSchema, own: settingsSchema.optional() });
export type SettingsRequest = z.infer<typeof settingsRequestSchema>;

/** A workspace's settings come with the checkout, so a change that edits them is folded by the base's as well. */
export function resolveSettings(
  { inForce, own }: SettingsRequest,
  diff: Diff,
  { sources, settingsBefore, baseGap }: FoldContext,
): { settings: Settings; notes: Note[] } {
  const edits = diff.files
    .filter((file) => SIDES.some((side) => SETTINGS_FILE.test(sidePath(file, side))))
    .flatMap((file) => {
      const before = parseAbridgeSettings(settingsBefore.get(sidePath(file, 'old')));
      const after = parseAbridgeSettings(sources.get(file.new.blob ?? ''));
      const mentions = fileRows(file).some((row) => isChange(row) && row.text.includes('abridge'));
      // A rename or a link changes which file is read, whatever it holds.
      const isRedirected = file.oldPath !== null || !isRegularFile(file);
      return mentions || isRedirected || JSON.stringify(before) !== JSON.stringify(after)
        ? { path: file.path, before }
        : [];
    });
  const notes = edits.map(({ path }) => ({
    code: 'settings_changed',
    message: `This change edits Abridge's own settings in ${path}. It is not folded any further for that.`,
  }));
  const asBefore = own ? edits.map(({ before }) => settingsSchema.safeParse({ ...own, ...before }).data ?? own) : [];
  const settings = asBefore.reduce(narrowest, inForce);
  const fromCheckout = own ? settings.alwaysFold.filter((glob) => !own.alwaysFold.includes(glob)) : [];
  const folds = fromCheckout.filter((glob) => diff.files.map(({ path }) => path).some(globMatcher(glob)));
  if (folds.length > 0) {
    const message = `The workspace's settings, which come with the checkout, always fold ${folds.join(', ')}.`;
    notes.push({ code: 'workspace_folds', message });
  }
  if (!baseGap) return { settings, notes };
  // The base's attributes may have said that a file is not generated.
  return { settings: narrowest(settings, { ...settings, disabledRules: ['generated'] }), notes: [...notes, baseGap] };
}

const objectSchema = z.record(z.string(), z.unknown()).catch({});

export function parseAbridgeSettings(blob: Uint8Array | undefined): Record<string, unknown> {
  const json = objectSchema.parse(parseJsonc(decodeSavedFile(blob ?? new Uint8Array())));
  const all = { ...json, ...objectSchema.parse(json.settings) };
  const dotted = Object.entries(all).flatMap(([key, value]) =>
    key.startsWith('abridge.') ? [[key.slice('abridge.'.length), value] as const] : [],
  );
  return { ...objectSchema.parse(all.abridge), ...Object.fromEntries(dotted) };
}
