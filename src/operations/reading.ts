import { Abridged } from '../compiler/abridged.ts';
import { decodePatch } from '../diff/decode.ts';
import type { Diff } from '../diff/model.ts';
import { parseDiff } from '../diff/parse.ts';
import { decodeText } from '../diff/text.ts';
import { buildInventory, withConflicts } from '../inventory/inventory.ts';
import { narrowed } from '../review/lens.ts';
import type { Stop } from '../review/marks.ts';
import { withUnread, type News } from '../review/news.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { Note, Scope } from '../snapshot/selection.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { count, someOf } from '../words.ts';
import { writeReceipt, type Receipt, type RunFacts } from './receipt.ts';

/** An earlier version of the change, and what has become of it. */
export interface Since {
  readonly snapshot: string;
  readonly head: Scope['head'];
  /** Null when it was named, and not looked at. */
  readonly lookedAt: number | null;
  readonly news: News;
}

export interface Reading {
  readonly capture: Capture;
  /** As the rules and plans left it. */
  readonly whole: Abridged;
  /** As it is shown: with the lines that comments and audits keep, and perhaps narrowed to its news. */
  readonly abridged: Abridged;
  readonly since?: Since;
  readonly receipt: Receipt;
  /** What it was made from. */
  readonly facts: RunFacts;
}

export function toReading(capture: Capture, diff: Diff, facts: RunFacts): Reading {
  const { symbols, omissions, remarks, order } = facts.analysis;
  const whole = Abridged.of({ diff, files: buildInventory(diff, symbols), omissions, remarks }, order);
  return presented({ capture, whole, facts }, facts.kept ?? []);
}

/** The same reading, shown for other comments or since another look. No rule runs again. */
export function presented(
  { capture, whole, facts }: Pick<Reading, 'capture' | 'whole' | 'facts'>,
  kept: readonly number[],
  since?: Since,
): Reading {
  const lines = new Set(kept);
  const abridged = since ? narrowed(whole.showing(lines), since.news, lines) : whole.showing(lines);
  return {
    capture,
    whole,
    abridged,
    since,
    receipt: writeReceipt(abridged, facts, capture.snapshot),
    facts: { ...facts, kept },
  };
}

/** Keeps on show what is unread. The same object if that adds nothing. */
export function keepingUnread(
  since: Since,
  { stops, read }: { stops: readonly Stop[]; read: ReadonlySet<Stop> },
): Since {
  const news = withUnread(
    since.news,
    stops.filter((stop) => !read.has(stop)),
  );
  return news === since.news ? since : { ...since, news };
}

export function readDiff({ bytes, trees, conflicted, excluded }: Snapshot): { diff: Diff; notes: Note[] } {
  const { text, undone } = trees ? { text: decodeText(bytes), undone: [] } : decodePatch(bytes);
  const notes: Note[] = [];
  if (undone.length > 0)
    notes.push({ code: 'decoded', message: `The patch was decoded from ${undone.join(' and ')}.` });
  if (excluded.length > 0) {
    const message = `The path filter excludes ${count(excluded.length, 'changed file')}: ${someOf(excluded)}.`;
    notes.push({ code: 'excluded', message });
  }
  return { diff: withConflicts(parseDiff(text), conflicted), notes };
}
