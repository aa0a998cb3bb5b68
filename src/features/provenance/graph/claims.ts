// Gives each line of a hunk to at most one edit.
import { groupBy, memoized } from '../../../core/common/collections.ts';
import type { Action } from '../activity.ts';
import { fits, printsOn, replacesAlike, type Agreement } from './agreement.ts';
import type { ChangedHunk, ChangedLine } from './change.ts';

/** An amendment keeps the time that a commit was authored, so an edit after that is suspect but possible. */
const TIMINGS = ['before', 'amended', 'after'] as const;
export type Timing = (typeof TIMINGS)[number];

/** Git keeps whole seconds, and two machines' clocks differ a little. */
const CLOCK_SLACK_MS = 5_000;

export function timingOf({ at }: Action, { origin }: ChangedLine): Timing {
  if (at === null || !origin || at <= origin.commit.at + CLOCK_SLACK_MS) return 'before';
  return at <= origin.commit.committedAt + CLOCK_SLACK_MS ? 'amended' : 'after';
}

interface Bid {
  readonly agreement: Agreement;
  readonly line: ChangedLine;
}

function lateness({ agreement, line }: Bid): number {
  return TIMINGS.indexOf(timingOf(agreement.action, line)) * 2 + Number(agreement.isElsewhere);
}

function latestInTime(a: Bid, b: Bid): number {
  return lateness(a) - lateness(b) || b.agreement.order - a.agreement.order;
}

const placesIn = memoized(({ side, edit }: Agreement) => new Map(printsOn(side, edit).map((print, at) => [print, at])));

/** Settles one file's hunks. It remembers what each edit has been given, since one line written explains only one. */
export class Claims {
  private readonly unspent = new Map<Agreement, Map<number, number>>();

  constructor(private readonly isInTime: (agreement: Agreement, line: ChangedLine) => boolean) {}

  settle(hunks: readonly ChangedHunk[], agreements: readonly Agreement[]): Map<ChangedLine, Agreement> {
    const owners = new Map<ChangedLine, Agreement>();
    const pairs = agreements.flatMap((agreement) => [...agreement.matches.keys()].map((hunk) => ({ hunk, agreement })));
    const bidders = groupBy(pairs, ({ hunk }) => hunk);
    const each = hunks.map((hunk) => ({ hunk, present: (bidders.get(hunk) ?? []).map(({ agreement }) => agreement) }));
    for (const { hunk, present } of each) {
      for (const bid of this.bidsFor(hunk, present, ({ weight }) => weight > 0)) this.grant(bid, owners);
      this.continuePassages(hunk, owners);
      this.spread(
        hunk,
        this.bidsFor(hunk, present, (line) => !owners.has(line)),
        owners,
      );
    }
    // Last, so that an edit's commonplace lines go first to where its own lines are.
    for (const { hunk, present } of each) {
      const fitting = present.filter((agreement) => fits(agreement, hunk));
      const everywhere = new Set(fitting.filter(({ edit }) => replacesAlike(edit, hunk)));
      for (const bid of this.bidsFor(hunk, fitting, (line) => !owners.has(line)))
        this.grant(bid, owners, everywhere.has(bid.agreement));
      claimKept(hunk, owners);
    }
    return owners;
  }

  /** The best first. */
  private bidsFor(hunk: ChangedHunk, agreements: readonly Agreement[], isOpen: (line: ChangedLine) => boolean): Bid[] {
    const open = groupBy(hunk.lines.filter(isOpen), ({ print }) => print);
    const bids = agreements.flatMap((agreement) =>
      (agreement.matches.get(hunk) ?? [])
        .flatMap((print) => open.get(print) ?? [])
        .flatMap((line) => (this.isInTime(agreement, line) ? { agreement, line } : [])),
    );
    return bids.sort(latestInTime);
  }

  /** From an edit's own lines outwards, for as long as the hunk goes on as the edit does. */
  private continuePassages(hunk: ChangedHunk, owners: Map<ChangedLine, Agreement>): void {
    for (const step of [1, -1]) {
      let passage: { agreement: Agreement; at: number } | undefined;
      for (const line of step > 0 ? hunk.lines : hunk.lines.toReversed()) {
        const owner = owners.get(line);
        if (owner && line.weight > 0) passage = { agreement: owner, at: placesIn(owner).get(line.print) ?? NaN };
        else if (passage && printsOn(hunk.side, passage.agreement.edit)[(passage.at += step)] === line.print)
          this.grant({ agreement: passage.agreement, line }, owners);
        else passage = undefined;
      }
    }
  }

  /** Any other commonplace line goes to the edit whose own lines are nearest. */
  private spread(hunk: ChangedHunk, bids: readonly Bid[], owners: Map<ChangedLine, Agreement>): void {
    const anchors = groupBy(hunk.lines, (line) => owners.get(line));
    const near = bids.flatMap((bid) => {
      const own = owners.has(bid.line) ? undefined : anchors.get(bid.agreement);
      return own ? { bid, distance: distanceTo(own, bid.line) } : [];
    });
    for (const { bid } of near.sort((a, b) => a.distance - b.distance)) this.grant(bid, owners);
  }

  private grant({ agreement, line }: Bid, owners: Map<ChangedLine, Agreement>, isUnlimited = false): void {
    if (owners.has(line)) return;
    const unspent = this.unspent.get(agreement) ?? tally(printsOn(agreement.side, agreement.edit));
    this.unspent.set(agreement, unspent);
    const left = unspent.get(line.print) ?? 0;
    if (left <= 0 && !isUnlimited) return;
    unspent.set(line.print, left - 1);
    owners.set(line, agreement);
  }
}

/**
 * Git may call a line added that the edit only repeated: it was indented anew, or git paired its twin with the old
 * one. Such a line goes with its neighbour. Any other repeated line is someone's earlier work.
 */
function claimKept(hunk: ChangedHunk, owners: Map<ChangedLine, Agreement>): void {
  if (hunk.side === 'old') return;
  for (const lines of [hunk.lines, hunk.lines.toReversed()]) {
    let neighbour: Agreement | undefined;
    for (const line of lines) {
      const wasThere = hunk.removed.has(line.print) || (line.isRepeated && hunk.shown.old.has(line.print));
      if (!owners.has(line) && wasThere && neighbour?.edit.kept.includes(line.print)) owners.set(line, neighbour);
      neighbour = owners.get(line);
    }
  }
}

function tally(prints: readonly number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const print of prints) counts.set(print, (counts.get(print) ?? 0) + 1);
  return counts;
}

/** `lines` are in the diff's order. */
function distanceTo(lines: readonly ChangedLine[], { row }: ChangedLine): number {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((lines[middle]?.row.line ?? 0) < row.line) low = middle + 1;
    else high = middle;
  }
  return Math.min(row.line - (lines[low - 1]?.row.line ?? -Infinity), (lines[low]?.row.line ?? Infinity) - row.line);
}
