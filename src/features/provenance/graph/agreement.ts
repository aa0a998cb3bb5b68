// How far each recorded edit agrees with a changed file.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import type { Side } from '../../../core/diff/model.ts';
import type { Action, FileEdit, Session } from '../activity.ts';
import type { Change, ChangedFile, ChangedHunk } from './change.ts';

export interface RecordedEdit {
  readonly session: Session;
  readonly action: Action;
  readonly edit: FileEdit;
  /** Rises with time, across sessions. */
  readonly order: number;
}

export interface Agreement extends RecordedEdit {
  readonly file: ChangedFile;
  readonly side: Side;
  /** The prints that it shares with each hunk's changed lines. */
  readonly matches: ReadonlyMap<ChangedHunk, readonly number[]>;
  readonly weight: number;
  /** It would be evidence even from a session that nothing else ties to the change. */
  readonly isConvincing: boolean;
  /** Besides, nearly all of it is in the change. */
  readonly isWhole: boolean;
  /** The edit was made under a name that git never saw. */
  readonly isElsewhere: boolean;
}

/** The less of an edit is found in the change, the more distinctive that part must be. */
const CONVINCING = [
  { share: 0.8, weight: 1 },
  { share: 0.5, weight: 8 },
  { share: 0.25, weight: 24 },
];
const CONVINCING_ELSEWHERE = { share: 0.6, weight: 8 };
const MOSTLY = 0.8;

export function printsOn(side: Side, edit: FileEdit): readonly number[] {
  return side === 'new' ? edit.added : edit.removed;
}

export function changedNothing({ outcome }: Action): boolean {
  return outcome === 'failed' || outcome === 'cancelled';
}

/** Oldest first. A fork repeats its parent's calls, and each counts once. */
export function editsOf(sessions: readonly Session[]): RecordedEdit[] {
  const seen = new Set<string>();
  const edits = sessions.flatMap((session) => {
    let at = 0;
    return session.actions.flatMap((action) => {
      at = action.at ?? at;
      const call = `${action.id} ${action.inputPrint}`;
      if (action.edits.length === 0 || changedNothing(action) || seen.has(call)) return [];
      seen.add(call);
      return action.edits.map((edit) => ({ session, action, edit, at }));
    });
  });
  return edits.sort((a, b) => a.at - b.at).map(({ at, ...edit }, order) => ({ ...edit, order }));
}

/** Follows the moves that the session itself recorded. */
export function editsByFile(edits: readonly RecordedEdit[], change: Change): Map<ChangedFile, RecordedEdit[]> {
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

function shareOf(prints: readonly number[], found: ReadonlySet<number>): number {
  return prints.length === 0 ? 0 : prints.filter((print) => found.has(print)).length / prints.length;
}

/** The edit took out what the hunk takes out, and put in what it puts in. */
export function replacesAlike({ added, removed }: FileEdit, hunk: ChangedHunk): boolean {
  return hunk.side === 'new' && shareOf(removed, hunk.removed) === 1 && shareOf(added, hunk.shown.new) === 1;
}

/** A file that was written anew says nothing of what changed, so most of its lines lie outside the diff. */
function holdsWhole({ kind, added }: FileEdit, hunk: ChangedHunk): boolean {
  return kind === 'unknown' && hunk.side === 'new' && shareOf([...hunk.shown.new], new Set(added)) === 1;
}

/** Whether an edit with no line of its own in the hunk was nonetheless made there. */
export function fits({ edit, side }: Agreement, hunk: ChangedHunk): boolean {
  const around = [...edit.kept, ...(side === 'new' ? edit.removed : [])];
  const isPlaced =
    around.length === 0 || around.some((print) => hunk.shown.old.has(print) || hunk.shown.new.has(print));
  return isPlaced && shareOf(printsOn(side, edit), hunk.shown[side]) >= MOSTLY;
}

function measurer(file: ChangedFile, side: Side): (recorded: RecordedEdit, isElsewhere: boolean) => Agreement[] {
  const places = file.hunks.flatMap((hunk) =>
    hunk.side === side ? [...groupBy(hunk.lines, ({ print }) => print).values()].map(([line]) => ({ hunk, line })) : [],
  );
  const byPrint = groupBy(places, ({ line }) => line.print);
  const shown = new Set(file.hunks.flatMap((hunk) => [...hunk.shown[side]]));
  return (recorded, isElsewhere) => {
    const prints = printsOn(side, recorded.edit);
    const found = [...new Set(prints)].flatMap((print) => byPrint.get(print) ?? []);
    if (found.length === 0) return [];
    const [weight, share] = [sumBy(found, ({ line }) => line.weight), shareOf(prints, shown)];
    const byHunk = [...groupBy(found, ({ hunk }) => hunk)];
    const matches = new Map(byHunk.map(([hunk, each]) => [hunk, each.map(({ line }) => line.print)]));
    const isConvincing =
      (isElsewhere ? [CONVINCING_ELSEWHERE] : CONVINCING).some((bar) => share >= bar.share && weight >= bar.weight) ||
      (!isElsewhere &&
        byHunk.some(([hunk]) => replacesAlike(recorded.edit, hunk) || (weight > 0 && holdsWhole(recorded.edit, hunk))));
    return isElsewhere && !isConvincing
      ? []
      : [
          {
            ...recorded,
            file,
            side,
            matches,
            weight,
            isConvincing,
            isWhole: isConvincing && share >= MOSTLY,
            isElsewhere,
          },
        ];
  };
}

/** A file that was renamed in a shell, or much changed as well, reaches git as a new file of another name. */
function straysOf(
  edits: readonly RecordedEdit[],
  byFile: ReadonlyMap<ChangedFile, readonly RecordedEdit[]>,
  change: Change,
): Map<ChangedFile, { stray: RecordedEdit }[]> {
  const placed = new Set([...byFile.values()].flat());
  const unplaced = groupBy(edits, (recorded) => (placed.has(recorded) ? undefined : recorded.edit.path));
  const strays = [
    ...[...unplaced.values()].filter(([first]) => first.edit.kind !== 'update').flat(),
    ...[...byFile].flatMap(([{ status }, own]) => (status === 'deleted' ? own : [])),
  ];
  const homes = new Map<number, ChangedFile>();
  for (const file of change.files.filter(({ status }) => status === 'added'))
    for (const { print, weight } of file.hunks.flatMap(({ lines }) => lines)) if (weight > 0) homes.set(print, file);
  const pairs = strays.flatMap((stray) =>
    [...new Set(stray.edit.added.flatMap((print) => homes.get(print) ?? []))].map((file) => ({ file, stray })),
  );
  return groupBy(pairs, ({ file }) => file);
}

export function agreementsOf(edits: readonly RecordedEdit[], change: Change): Agreement[] {
  const byFile = editsByFile(edits, change);
  const strays = straysOf(edits, byFile, change);
  return change.files.flatMap((file) => {
    const [own, others] = [byFile.get(file) ?? [], strays.get(file) ?? []];
    if (own.length + others.length === 0) return [];
    return [...new Set(file.hunks.map(({ side }) => side))].flatMap((side) => {
      const measure = measurer(file, side);
      return [
        ...own.flatMap((each) => measure(each, false)),
        ...others.flatMap(({ stray }) => measure(stray, !file.names.has(stray.edit.path))),
      ];
    });
  });
}
