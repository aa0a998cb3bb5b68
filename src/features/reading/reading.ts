import { memoized } from '../../core/common/collections.ts';
import type { Note } from '../../core/common/errors.ts';
import { count, listSome } from '../../core/common/words.ts';
import { decodePatch } from '../../core/diff/decode.ts';
import { fileRows, rowSide, type Diff, type Side } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { decodeText } from '../../core/diff/text.ts';
import { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { Finding } from '../../core/reading/folds.ts';
import { withConflicts, type FileEntry } from '../../core/reading/inventory.ts';
import { narrowToNews, type News } from '../../core/reading/news.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Proposal } from './proposals.ts';
import { writeReceipt, type Receipt, type ReceiptInput } from './receipt.ts';

/** An earlier version of the change, and what has become of it. */
export interface Since {
  readonly snapshot: string;
  readonly head: CaptureScope['head'];
  /** Null when the user named the version, so that it is not a past look. */
  readonly lookedAt: number | null;
  readonly news: News;
}

interface ReadingInput extends ReceiptInput {
  readonly capture: Capture;
  readonly diff: Diff;
  /** The agent's plan that the reviewer applied. */
  readonly proposal?: Proposal;
  /** The diff lines that comments and audits keep visible. */
  readonly kept?: readonly number[];
  readonly since?: Since;
  /** Adds what only a model's run can say. */
  readonly amendReceipt?: (receipt: Receipt) => Receipt;
}

/** A snapshot, what is folded in it, and the receipt. Every view, export and JSON document is made from one. */
export interface Reading extends ReadingInput {
  /** The whole change, as the rules and plans folded it. */
  readonly whole: AbridgedDiff;
  /** What the reader sees: `whole` with the `kept` lines restored, and narrowed to the news if there is a `since`. */
  readonly abridged: AbridgedDiff;
  readonly receipt: Receipt;
}

/** To vary a reading, spread it into the input. No rule runs again, and its files and hunks keep their identity. */
export function createReading(input: ReadingInput & Partial<Reading>): Reading {
  const { capture, diff, folds, since, amendReceipt = (receipt) => receipt } = input;
  const whole = input.whole?.diff === diff && input.whole.folds === folds ? input.whole : AbridgedDiff.of(diff, folds);
  const kept = new Set(input.kept);
  const abridged = since ? narrowToNews(whole.showing(kept), since.news, kept) : whole.showing(kept);
  const receipt = amendReceipt(writeReceipt(abridged, input, capture.snapshot.excluded.length));
  return { ...input, whole, abridged, receipt };
}

export function readDiff({ bytes, trees, conflicted, excluded }: Snapshot): { diff: Diff; notes: Note[] } {
  const { text, undone } = trees ? { text: decodeText(bytes), undone: [] } : decodePatch(bytes);
  const notes: Note[] = [];
  if (undone.length > 0)
    notes.push({ code: 'decoded', message: `The patch was decoded from ${undone.join(' and ')}.` });
  if (excluded.length > 0) {
    const message = `The path filter excludes ${count(excluded.length, 'changed file')}: ${listSome(excluded)}.`;
    notes.push({ code: 'excluded', message });
  }
  return { diff: withConflicts(parseDiff(text), conflicted), notes };
}

export interface LocatedFinding extends Pick<Finding, 'kind' | 'text'> {
  readonly entry: FileEntry;
  readonly diffLine: number | null;
  /** Both are null for a fact about the whole file. */
  readonly side: Side | null;
  readonly line: number | null;
}

const rowsByLine = memoized(({ file }: FileEntry) => new Map(fileRows(file).map((row) => [row.line, row])));

/** The findings come in reading order. */
export function locateFindings({ whole, folds }: Reading): LocatedFinding[] {
  const ranks = new Map(whole.order.map((entry, rank) => [entry, rank]));
  const located = folds.findings.flatMap(({ kind, text, file, line: diffLine }) => {
    const entry = whole.files[file];
    if (!entry) return [];
    const row = diffLine === null ? undefined : rowsByLine(entry).get(diffLine);
    return { kind, text, entry, diffLine, side: row ? rowSide(row) : null, line: row ? row[rowSide(row)] : null };
  });
  return located.sort((a, b) => (ranks.get(a.entry) ?? 0) - (ranks.get(b.entry) ?? 0));
}

/** Leaves out the findings on lines that a narrowed reading folds as seen. */
export function visibleFindings(reading: Reading): LocatedFinding[] {
  const { abridged, since } = reading;
  const onShow = new Set(abridged.order);
  const isSeen = (line: number | null): boolean => {
    const omission = since && line !== null ? abridged.omissionAt({ line }) : undefined;
    return omission?.by === 'rule' && omission.reason === 'seen';
  };
  return locateFindings(reading).filter(({ entry, diffLine }) => onShow.has(entry) && !isSeen(diffLine));
}
