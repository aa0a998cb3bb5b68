// Works out which edit wrote which lines and, where none is known, which edits might have.
import {
  getOrCreate,
  groupBy,
  memoized,
  Multiset,
  partitionPoint,
  uniqueBy,
} from '../../../core/common/collections.ts';
import type { AgentAction, Session } from '../activity.ts';
import { isCounted, type ChangedFile, type ChangedHunk, type ChangedLine, type TracedChange } from './change.ts';
import {
  fitsHunk,
  getEditHashes,
  groupEditsByFile,
  listEdits,
  makesSameReplacement,
  matchEdits,
  measureContainment,
  type EditMatch,
  type RecordedEdit,
} from './edit-matches.ts';

export interface Attribution extends RecordedEdit {
  readonly file: ChangedFile;
  readonly hunk: ChangedHunk;
  readonly lines: readonly ChangedLine[];
  /** Why the lines are attributed to the edit. The first three reasons are observed, and the last two give candidates. */
  readonly reason: 'distinctive' | 'corroborated' | 'deletion' | 'commonplace' | 'path';
}

interface SessionTrust {
  /** Sessions that a commit names. */
  readonly declared: ReadonlySet<Session>;
  /** Sessions that the user named, as opposed to those that a search found. */
  readonly given: ReadonlySet<Session>;
  /** An earlier edit in a session that a search found is too old to be a candidate. */
  readonly since: number;
}

const MAX_CANDIDATES = 3;

export function isObserved({ reason }: Attribution): boolean {
  return reason !== 'commonplace' && reason !== 'path';
}

export function attributeLines(sessions: readonly Session[], change: TracedChange, trust: SessionTrust): Attribution[] {
  const edits = listEdits(sessions);
  const byFile = groupEditsByFile(edits, change);
  const matches = matchEdits(edits, byFile, change);
  const isNamed = (session: Session): boolean => trust.declared.has(session) || trust.given.has(session);
  // A wrong clock is assumed only for a session that a commit or the user names.
  const isInTime = (match: EditMatch, line: ChangedLine): boolean =>
    getTiming(match.action, line) !== 'after' || (match.isWhole && isNamed(match.session));

  const convincing = matches.filter(({ isConvincing }) => isConvincing);
  const proven = assignLines(convincing, isInTime);
  const trusted = new Set([...trust.declared, ...[...proven.values()].map(({ session }) => session)]);
  const usable = matches.filter(({ isConvincing, session }) => isConvincing || trusted.has(session));
  const owners = assignLines(usable, isInTime);

  const matchesByFile = groupBy(matches, ({ file }) => file);
  return change.files.flatMap((file) => {
    const own = byFile.get(file) ?? [];
    const deletion = own.findLast(
      ({ edit, session }) => edit.kind === 'delete' && (trusted.has(session) || isNamed(session)),
    );
    const recent = own.filter(({ session, action }) => isNamed(session) || (action.at ?? Infinity) >= trust.since);
    return file.hunks.flatMap((hunk): Attribution[] => {
      const attribution = (
        { session, action, edit, order }: RecordedEdit,
        lines: readonly ChangedLine[],
        reason: Attribution['reason'],
      ): Attribution => ({ session, action, edit, order, file, hunk, lines, reason });
      const observed = [...groupBy(hunk.lines, (line) => owners.get(line))].map(([match, lines]) =>
        attribution(match, lines, match.isConvincing ? 'distinctive' : 'corroborated'),
      );
      if (observed.length > 0) return observed;
      if (deletion && file.status === 'deleted') return [attribution(deletion, hunk.lines, 'deletion')];
      return findCandidates(hunk, recent, matchesByFile.get(file) ?? [], isNamed).map(({ recorded, lines }) =>
        lines.length > 0 ? attribution(recorded, lines, 'commonplace') : attribution(recorded, hunk.lines, 'path'),
      );
    });
  });
}

function assignLines(
  matches: readonly EditMatch[],
  isInTime: (match: EditMatch, line: ChangedLine) => boolean,
): Map<ChangedLine, EditMatch> {
  const byFile = [...groupBy(matches, ({ file }) => file)];
  return new Map(byFile.flatMap(([file, each]) => [...new LineAssigner(isInTime).assign(file.hunks, each)]));
}

/** Returns each session's likeliest edit of the file: the one that shares the most lines, and then the latest. */
function findCandidates(
  hunk: ChangedHunk,
  edits: readonly RecordedEdit[],
  matches: readonly EditMatch[],
  isNamed: (session: Session) => boolean,
): { recorded: RecordedEdit; lines: readonly ChangedLine[] }[] {
  const inHunk = matches.filter(({ sharedHashes }) => sharedHashes.has(hunk));
  const shared = new Map(inHunk.map(({ edit, sharedHashes }) => [edit, sharedHashes.get(hunk)]));
  const byHash = groupBy(hunk.lines, ({ hash }) => hash);
  const [first] = hunk.lines;
  const ranked = edits
    .map((recorded) => {
      const matched = (shared.get(recorded.edit) ?? []).flatMap((hash) => byHash.get(hash) ?? []);
      // A shared brace is no more evidence than a shared path.
      const lines = matched.some(({ row }) => isCounted(row.text)) ? matched : [];
      return { recorded, lines, isLate: first !== undefined && getTiming(recorded.action, first) === 'after' };
    })
    .filter(({ recorded, lines, isLate }) => !isLate || lines.length > 0 || isNamed(recorded.session))
    .sort(
      (a, b) =>
        b.lines.length - a.lines.length || Number(a.isLate) - Number(b.isLate) || b.recorded.order - a.recorded.order,
    );
  return uniqueBy(ranked, ({ recorded }) => recorded.session).slice(0, MAX_CANDIDATES);
}

/** Amending a commit keeps its author time, so an edit after that time is doubtful but possible. */
const TIMINGS = ['before', 'amended', 'after'] as const;
type EditTiming = (typeof TIMINGS)[number];

/** Git keeps whole seconds, and two machines' clocks differ a little. */
const CLOCK_SLACK_MS = 5_000;

export function getTiming({ at }: AgentAction, { origin }: ChangedLine): EditTiming {
  if (at === null || !origin || at <= origin.commit.at + CLOCK_SLACK_MS) return 'before';
  return at <= origin.commit.committedAt + CLOCK_SLACK_MS ? 'amended' : 'after';
}

interface LineClaim {
  readonly match: EditMatch;
  readonly line: ChangedLine;
}

function rankLateness({ match, line }: LineClaim): number {
  return TIMINGS.indexOf(getTiming(match.action, line)) * 2 + Number(match.hasOtherPath);
}

function compareClaims(a: LineClaim, b: LineClaim): number {
  return rankLateness(a) - rankLateness(b) || b.match.order - a.match.order;
}

const indexEditLines = memoized(
  ({ side, edit }: EditMatch) => new Map(getEditHashes(side, edit).map((hash, at) => [hash, at])),
);

/** Gives each line of one file to at most one edit. A line that an edit wrote once can explain only one line of the diff. */
class LineAssigner {
  private readonly unspent = new Map<EditMatch, Multiset<number>>();
  private readonly owners = new Map<ChangedLine, EditMatch>();

  constructor(private readonly isInTime: (match: EditMatch, line: ChangedLine) => boolean) {}

  assign(hunks: readonly ChangedHunk[], matches: readonly EditMatch[]): Map<ChangedLine, EditMatch> {
    const { owners } = this;
    const pairs = matches.flatMap((match) => [...match.sharedHashes.keys()].map((hunk) => ({ hunk, match })));
    const byHunk = groupBy(pairs, ({ hunk }) => hunk);
    const each = hunks.map((hunk) => ({ hunk, present: (byHunk.get(hunk) ?? []).map(({ match }) => match) }));
    for (const { hunk, present } of each) {
      for (const claim of this.listClaims(hunk, present, ({ weight }) => weight > 0)) this.grant(claim);
      this.continuePassages(hunk);
      this.spread(hunk, present);
    }
    for (const { hunk, present } of each) this.grantWhole(hunk, present);
    // This pass is last, so that an edit's common lines go first to the hunks that have its distinctive lines.
    for (const { hunk, present } of each) {
      const fitting = present.filter((match) => fitsHunk(match, hunk));
      const everywhere = new Set(fitting.filter(({ edit }) => makesSameReplacement(edit, hunk)));
      for (const claim of this.listClaims(hunk, fitting, (line) => !owners.has(line)))
        this.grant(claim, everywhere.has(claim.match));
      claimKept(hunk, owners);
    }
    return owners;
  }

  /** Among edits that hold the whole hunk, the one with most of its context wins, and only then the latest. */
  private grantWhole(hunk: ChangedHunk, matches: readonly EditMatch[]): void {
    const fits = new Map(matches.map((match) => [match, measureContainment(match, hunk)]));
    const fit = ({ match }: LineClaim): number => fits.get(match) ?? 0;
    const claims = this.listClaims(hunk, matches, (line) => !this.owners.has(line)).filter(fit);
    for (const claim of claims.sort((a, b) => fit(b) - fit(a))) this.grant(claim);
  }

  /** Returns the possible claims on the open lines, the best first. */
  private listClaims(
    hunk: ChangedHunk,
    matches: readonly EditMatch[],
    isOpen: (line: ChangedLine) => boolean,
  ): LineClaim[] {
    const open = groupBy(hunk.lines.filter(isOpen), ({ hash }) => hash);
    const claims = matches.flatMap((match) =>
      (match.sharedHashes.get(hunk) ?? [])
        .flatMap((hash) => open.get(hash) ?? [])
        .flatMap((line) => (this.isInTime(match, line) ? { match, line } : [])),
    );
    return claims.sort(compareClaims);
  }

  /** Extends each edit outwards from its distinctive lines, for as long as the hunk and the edit go on alike. */
  private continuePassages(hunk: ChangedHunk): void {
    for (const step of [1, -1]) {
      let match: EditMatch | undefined;
      let at = NaN;
      for (const line of step > 0 ? hunk.lines : hunk.lines.toReversed()) {
        const owner = this.owners.get(line);
        at += step;
        if (owner && line.weight > 0) {
          match = owner;
          at = indexEditLines(owner).get(line.hash) ?? NaN;
        } else if (match && getEditHashes(hunk.side, match.edit)[at] === line.hash) this.grant({ match, line });
        else match = undefined;
      }
    }
  }

  /** Gives each remaining common line to the edit whose lines are nearest. */
  private spread(hunk: ChangedHunk, matches: readonly EditMatch[]): void {
    const anchors = groupBy(hunk.lines, (line) => this.owners.get(line));
    const near = this.listClaims(hunk, matches, (line) => !this.owners.has(line)).flatMap((claim) => {
      const own = anchors.get(claim.match);
      return own ? { claim, distance: getDistance(own, claim.line) } : [];
    });
    for (const { claim } of near.sort((a, b) => a.distance - b.distance)) this.grant(claim);
  }

  private grant({ match, line }: LineClaim, isUnlimited = false): void {
    if (this.owners.has(line)) return;
    const unspent = getOrCreate(this.unspent, match, () => new Multiset(getEditHashes(match.side, match.edit)));
    if (unspent.take(line.hash) || isUnlimited) this.owners.set(line, match);
  }
}

/**
 * Git may show a line as added though the edit only repeated it: it was re-indented, or git paired an identical line with
 * the old one. Such a line goes to its neighbour's edit. Any other repeated line is someone's earlier work.
 */
function claimKept(hunk: ChangedHunk, owners: Map<ChangedLine, EditMatch>): void {
  if (hunk.side === 'old') return;
  for (const lines of [hunk.lines, hunk.lines.toReversed()]) {
    let neighbour: EditMatch | undefined;
    for (const line of lines) {
      const wasThere = hunk.removed.has(line.hash) || (line.isRepeated && hunk.hashes.old.has(line.hash));
      if (!owners.has(line) && wasThere && neighbour?.edit.kept.includes(line.hash)) owners.set(line, neighbour);
      neighbour = owners.get(line);
    }
  }
}

/** `lines` are in the diff's order. */
function getDistance(lines: readonly ChangedLine[], { row }: ChangedLine): number {
  const low = partitionPoint(lines, (line) => line.row.line < row.line);
  return Math.min(row.line - (lines[low - 1]?.row.line ?? -Infinity), (lines[low]?.row.line ?? Infinity) - row.line);
}
