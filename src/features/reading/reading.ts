import type { Note } from '../../core/common/errors.ts';
import { count, listSome } from '../../core/common/words.ts';
import { decodePatch } from '../../core/diff/decode.ts';
import { type Diff } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { decodeText } from '../../core/diff/text.ts';
import { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { withConflicts } from '../../core/reading/inventory.ts';
import { narrowToNews, type News } from '../../core/reading/news.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { StoredPull } from '../snapshot/pull-requests.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import { countExcludedFiles, type Snapshot } from '../snapshot/snapshot.ts';
import type { CommitMessage } from './commits.ts';
import type { Proposal } from './proposals.ts';
import { writeReceipt, type Receipt, type ReceiptInput } from './receipt.ts';
import type { StaleReference } from './stale-references.ts';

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
  readonly commits?: readonly CommitMessage[];
  readonly pull?: StoredPull;
  readonly staleReferences?: readonly StaleReference[];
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
  const receipt = amendReceipt(writeReceipt(abridged, input, countExcludedFiles(capture.snapshot)));
  return { ...input, whole, abridged, receipt };
}

export function readDiff(snapshot: Snapshot): { diff: Diff; notes: Note[] } {
  const { bytes, trees, conflicted, excluded, encoding } = snapshot;
  const { text, undone } = trees ? { text: decodeText(bytes), undone: [] } : decodePatch(bytes, encoding);
  const notes: Note[] = [];
  if (undone.length > 0)
    notes.push({ code: 'decoded', message: `The patch was decoded from ${undone.join(' and ')}.` });
  if (excluded.length > 0) {
    const message = `The path filter excludes ${count(countExcludedFiles(snapshot), 'changed file')}: ${listSome(excluded)}.`;
    notes.push({ code: 'excluded', message });
  }
  return { diff: withConflicts(parseDiff(text), conflicted), notes };
}
