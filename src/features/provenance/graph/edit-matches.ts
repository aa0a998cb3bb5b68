// Measures how closely each recorded edit matches a changed file.
import { getOrCreate, groupBy, memoized, sumBy, uniqueBy } from '../../../core/common/collections.ts';
import type { Side } from '../../../core/diff/model.ts';
import { failedOrCancelled, type AgentAction, type FileEdit, type Session } from '../activity.ts';
import type { ChangedFile, ChangedHunk, TracedChange } from './change.ts';

export interface RecordedEdit {
  readonly session: Session;
  readonly action: AgentAction;
  readonly edit: FileEdit;
  /** The edit's position in time, across all sessions. */
  readonly order: number;
}

export interface EditMatch extends RecordedEdit {
  readonly file: ChangedFile;
  readonly side: Side;
  /** For each hunk, the hashes that the edit shares with its changed lines. */
  readonly sharedHashes: ReadonlyMap<ChangedHunk, readonly number[]>;
  /** The match would be evidence even from a session that nothing else ties to the change. */
  readonly isConvincing: boolean;
  /** The match is convincing, and nearly all of the edit is in the change. */
  readonly isWhole: boolean;
  /** The edit was made under a name that git never saw. */
  readonly hasOtherPath: boolean;
}

/** The less of an edit is found in the change, the more distinctive that part must be. */
const CONVINCING = [
  { share: 0.8, weight: 1 },
  { share: 0.5, weight: 8 },
  { share: 0.25, weight: 24 },
];
const CONVINCING_OTHER_PATH = { share: 0.6, weight: 8 };
const MOSTLY = 0.8;

export function getEditHashes(side: Side, edit: FileEdit): readonly number[] {
  return side === 'new' ? edit.added : edit.removed;
}

/** Returns the edits, oldest first. A fork repeats its parent's calls, and each counts once. */
export function listEdits(sessions: readonly Session[]): RecordedEdit[] {
  const seen = new Set<string>();
  const edits = sessions.flatMap((session) => {
    let at = 0;
    return session.actions.flatMap((action) => {
      at = action.at ?? at;
      const call = `${action.id} ${action.inputHash}`;
      if (action.edits.length === 0 || failedOrCancelled(action) || seen.has(call)) return [];
      seen.add(call);
      return action.edits.map((edit) => ({ session, action, edit, at }));
    });
  });
  return edits.sort((a, b) => a.at - b.at).map(({ at, ...edit }, order) => ({ ...edit, order }));
}

/** Groups edits by changed file, following the moves that the sessions recorded. */
export function groupEditsByFile(
  edits: readonly RecordedEdit[],
  change: TracedChange,
): Map<ChangedFile, RecordedEdit[]> {
  const moved = new Map<string, ChangedFile>();
  const files = new Map<RecordedEdit, ChangedFile | undefined>();
  for (const recorded of edits.toReversed()) {
    const { path, movedFrom } = recorded.edit;
    const file = change.byName.get(path) ?? moved.get(path);
    if (file && movedFrom !== undefined) moved.set(movedFrom, file);
    files.set(recorded, file);
  }
  return groupBy(edits, (recorded) => files.get(recorded));
}

function fractionFound(hashes: readonly number[], found: ReadonlySet<number>): number {
  return hashes.length === 0 ? 0 : hashes.filter((hash) => found.has(hash)).length / hashes.length;
}

/** Whether the edit removed what the hunk removes, and added what it adds. */
export function makesSameReplacement({ added, removed }: FileEdit, hunk: ChangedHunk): boolean {
  return (
    hunk.side === 'new' && fractionFound(removed, hunk.removed) === 1 && fractionFound(added, hunk.hashes.new) === 1
  );
}

/** Whether a rewrite of the whole file contains the hunk. Most lines of such an edit lie outside the diff. */
function rewriteContainsHunk({ kind, added }: FileEdit, hunk: ChangedHunk): boolean {
  return kind === 'unknown' && hunk.side === 'new' && fractionFound([...hunk.hashes.new], new Set(added)) === 1;
}

/** Whether an edit was made at this hunk, though it has no distinctive line there. */
export function fitsHunk({ edit, side }: EditMatch, hunk: ChangedHunk): boolean {
  const around = [...edit.kept, ...(side === 'new' ? edit.removed : [])];
  const isPlaced = around.length === 0 || around.some((hash) => hunk.hashes.old.has(hash) || hunk.hashes.new.has(hash));
  return isPlaced && fractionFound(getEditHashes(side, edit), hunk.hashes[side]) >= MOSTLY;
}

/**
 * Returns how much of the hunk's new side, context included, is in an edit that made all of the hunk's changes, or else zero.
 * Lines that were only added may be anyone's, so they need their context.
 */
export function measureContainment({ edit }: EditMatch, hunk: ChangedHunk): number {
  const { written, replaced } = indexEdit(edit);
  const isMade = hunk.side === 'new' && hunk.lines.every(({ hash }) => written.has(hash));
  if (!isMade || ![...hunk.removed].every((hash) => replaced.has(hash))) return 0;
  const context = [...hunk.hashes.new].filter((hash) => hunk.hashes.old.has(hash));
  if (hunk.removed.size === 0 && fractionFound(context, written) < 0.5) return 0;
  return fractionFound([...hunk.hashes.new], written);
}

const indexEdit = memoized(({ added, removed, kept }: FileEdit) => ({
  written: new Set([...added, ...kept]),
  replaced: new Set([...removed, ...kept]),
}));

function createMatcher(file: ChangedFile, side: Side): (recorded: RecordedEdit, hasOtherPath: boolean) => EditMatch[] {
  const places = file.hunks.flatMap((hunk) =>
    hunk.side === side ? uniqueBy(hunk.lines, ({ hash }) => hash).map((line) => ({ hunk, line })) : [],
  );
  const byHash = groupBy(places, ({ line }) => line.hash);
  const shown = new Set(file.hunks.flatMap((hunk) => [...hunk.hashes[side]]));
  return (recorded, hasOtherPath) => {
    const hashes = getEditHashes(side, recorded.edit);
    const found = [...new Set(hashes)].flatMap((hash) => byHash.get(hash) ?? []);
    if (found.length === 0) return [];
    const weight = sumBy(found, ({ line }) => line.weight);
    const share = fractionFound(hashes, shown);
    const byHunk = [...groupBy(found, ({ hunk }) => hunk)];
    const sharedHashes = new Map(byHunk.map(([hunk, each]) => [hunk, each.map(({ line }) => line.hash)]));
    const passes = (bar: typeof CONVINCING_OTHER_PATH): boolean => share >= bar.share && weight >= bar.weight;
    const isExact = (hunk: ChangedHunk): boolean =>
      makesSameReplacement(recorded.edit, hunk) || (weight > 0 && rewriteContainsHunk(recorded.edit, hunk));
    const isConvincing = hasOtherPath
      ? passes(CONVINCING_OTHER_PATH)
      : CONVINCING.some(passes) || byHunk.some(([hunk]) => isExact(hunk));
    if (hasOtherPath && !isConvincing) return [];
    const isWhole = isConvincing && share >= MOSTLY;
    return [{ ...recorded, file, side, sharedHashes, isConvincing, isWhole, hasOtherPath }];
  };
}

/** A file that was renamed in a shell, or much changed as well, reaches git as a new file of another name. */
function findRenamedEdits(
  edits: readonly RecordedEdit[],
  byFile: ReadonlyMap<ChangedFile, readonly RecordedEdit[]>,
  change: TracedChange,
): Map<ChangedFile, RecordedEdit[]> {
  const placed = new Set([...byFile.values()].flat());
  const unplaced = groupBy(edits, (recorded) => (placed.has(recorded) ? undefined : recorded.edit.path));
  const renamedEdits = [
    ...[...unplaced.values()].filter(([first]) => first.edit.kind !== 'update').flat(),
    ...[...byFile].flatMap(([{ status }, own]) => (status === 'deleted' ? own : [])),
  ];
  const newFileByHash = new Map<number, ChangedFile>();
  for (const file of change.files.filter(({ status }) => status === 'added'))
    for (const { hash, weight } of file.hunks.flatMap(({ lines }) => lines))
      if (weight > 0) newFileByHash.set(hash, file);
  const byNewFile = new Map<ChangedFile, RecordedEdit[]>();
  for (const renamed of renamedEdits)
    for (const file of new Set(renamed.edit.added.flatMap((hash) => newFileByHash.get(hash) ?? [])))
      getOrCreate(byNewFile, file, () => []).push(renamed);
  return byNewFile;
}

export function matchEdits(
  edits: readonly RecordedEdit[],
  byFile: ReadonlyMap<ChangedFile, readonly RecordedEdit[]>,
  change: TracedChange,
): EditMatch[] {
  const renamedEdits = findRenamedEdits(edits, byFile, change);
  return change.files.flatMap((file) => {
    const own = byFile.get(file) ?? [];
    const others = renamedEdits.get(file) ?? [];
    if (own.length + others.length === 0) return [];
    return [...new Set(file.hunks.map(({ side }) => side))].flatMap((side) => {
      const measure = createMatcher(file, side);
      return [
        ...own.flatMap((each) => measure(each, false)),
        ...others.flatMap((renamed) => measure(renamed, !file.names.has(renamed.edit.path))),
      ];
    });
  });
}
