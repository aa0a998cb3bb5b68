// Which edit wrote which lines, and where none is known, which might have.
import { groupBy } from '../../../core/common/collections.ts';
import type { Session } from '../activity.ts';
import { agreementsOf, editsByFile, editsOf, type Agreement, type RecordedEdit } from './agreement.ts';
import type { Change, ChangedFile, ChangedHunk, ChangedLine } from './change.ts';
import { Claims, timingOf } from './claims.ts';
import { isCounted } from './distinctive.ts';

export interface Writing extends RecordedEdit {
  readonly file: ChangedFile;
  readonly hunk: ChangedHunk;
  readonly lines: readonly ChangedLine[];
  /** The first three are observed, and the last two are candidates. */
  readonly ground: 'distinctive' | 'corroborated' | 'deletion' | 'commonplace' | 'path';
}

export interface Standing {
  /** Sessions that a commit names. */
  readonly declared: ReadonlySet<Session>;
  /** Those that the user named, and did not merely allow to be found. */
  readonly given: ReadonlySet<Session>;
  /** A found session's edit before this is too old to be a candidate. */
  readonly since: number;
}

const MAX_CANDIDATES = 3;

export function isObserved({ ground }: Writing): boolean {
  return ground !== 'commonplace' && ground !== 'path';
}

export function writingsOf(sessions: readonly Session[], change: Change, standing: Standing): Writing[] {
  const edits = editsOf(sessions);
  const agreements = agreementsOf(edits, change);
  const isNamed = (session: Session): boolean => standing.declared.has(session) || standing.given.has(session);
  // Only a session that someone vouches for gets the benefit of a wrong clock.
  const isInTime = (agreement: Agreement, line: ChangedLine): boolean =>
    timingOf(agreement.action, line) !== 'after' || (agreement.isWhole && isNamed(agreement.session));

  const convincing = agreements.filter(({ isConvincing }) => isConvincing);
  const proven = ownersOf(convincing, isInTime);
  const trusted = new Set([...standing.declared, ...[...proven.values()].map(({ session }) => session)]);
  const owners = ownersOf(
    agreements.filter(({ isConvincing, session }) => isConvincing || trusted.has(session)),
    isInTime,
  );

  const [byFile, agreeing] = [editsByFile(edits, change), groupBy(agreements, ({ file }) => file)];
  return change.files.flatMap((file) => {
    const own = byFile.get(file) ?? [];
    const deletion = own.findLast(
      ({ edit, session }) => edit.kind === 'delete' && (trusted.has(session) || isNamed(session)),
    );
    const recent = own.filter(({ session, action }) => isNamed(session) || (action.at ?? Infinity) >= standing.since);
    return file.hunks.flatMap((hunk): Writing[] => {
      const writing = (
        { session, action, edit, order }: RecordedEdit,
        lines: readonly ChangedLine[],
        ground: Writing['ground'],
      ): Writing => ({ session, action, edit, order, file, hunk, lines, ground });
      const observed = [...groupBy(hunk.lines, (line) => owners.get(line))].map(([agreement, lines]) =>
        writing(agreement, lines, agreement.isConvincing ? 'distinctive' : 'corroborated'),
      );
      if (observed.length > 0) return observed;
      if (deletion && file.status === 'deleted') return [writing(deletion, hunk.lines, 'deletion')];
      return candidatesFor(hunk, recent, agreeing.get(file) ?? [], isNamed).map(({ recorded, lines }) =>
        lines.length > 0 ? writing(recorded, lines, 'commonplace') : writing(recorded, hunk.lines, 'path'),
      );
    });
  });
}

function ownersOf(
  agreements: readonly Agreement[],
  isInTime: (agreement: Agreement, line: ChangedLine) => boolean,
): Map<ChangedLine, Agreement> {
  const byFile = [...groupBy(agreements, ({ file }) => file)];
  return new Map(byFile.flatMap(([file, each]) => [...new Claims(isInTime).settle(file.hunks, each)]));
}

/** Each session's likeliest edit of the file: the one that shares the most lines, and then the latest. */
function candidatesFor(
  hunk: ChangedHunk,
  edits: readonly RecordedEdit[],
  agreements: readonly Agreement[],
  isNamed: (session: Session) => boolean,
): { recorded: RecordedEdit; lines: readonly ChangedLine[] }[] {
  const shared = new Map(
    agreements.flatMap(({ edit, matches }) => (matches.has(hunk) ? [[edit, matches.get(hunk)] as const] : [])),
  );
  const byPrint = groupBy(hunk.lines, ({ print }) => print);
  const [first] = hunk.lines;
  const ranked = edits
    .map((recorded) => {
      const matched = (shared.get(recorded.edit) ?? []).flatMap((print) => byPrint.get(print) ?? []);
      // A shared brace is no more than a shared path.
      const lines = matched.some(({ row }) => isCounted(row.text)) ? matched : [];
      return { recorded, lines, isLate: first !== undefined && timingOf(recorded.action, first) === 'after' };
    })
    .filter(({ recorded, lines, isLate }) => !isLate || lines.length > 0 || isNamed(recorded.session))
    .sort(
      (a, b) =>
        b.lines.length - a.lines.length || Number(a.isLate) - Number(b.isLate) || b.recorded.order - a.recorded.order,
    );
  return [...groupBy(ranked, ({ recorded }) => recorded.session).values()]
    .slice(0, MAX_CANDIDATES)
    .map(([best]) => best);
}
