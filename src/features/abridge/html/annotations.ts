// What a review adds to a diff, indexed by id and line, which are the same in every reading of one snapshot.
import { groupBy } from '../../../core/common/collections.ts';
import type { FilePart } from '../../../core/reading/abridged-diff.ts';
import { visibleFindings, type LocatedFinding } from '../../reading/findings.ts';
import type { Reading } from '../../reading/reading.ts';
import type { ReviewItem, ReviewProgress } from '../../review/marks.ts';
import type { PlacedThread, ReviewState } from '../../review/review-store.ts';
import { shortenThreadId } from '../../review/reviewing.ts';
import { describePlace, describeWriter, formatQuote, PLACE_STATES } from '../../review/text.ts';
import { tag, type Markup } from './markup.ts';

const QUOTED_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed' };

export class Annotations {
  readonly findings: readonly LocatedFinding[];
  readonly findingsByLine: ReadonlyMap<number, readonly LocatedFinding[]>;
  readonly threadsByLine: ReadonlyMap<number, readonly PlacedThread[]>;
  readonly threadsByFile: ReadonlyMap<string, readonly PlacedThread[]>;
  /** The threads that are drawn under a row. The others are on a file itself, or their lines are gone from a fold. */
  readonly underRows: ReadonlySet<PlacedThread>;
  /** A hunk that needs no reading has no entry. */
  readonly isReadById: ReadonlyMap<string, boolean>;
  private readonly itemsByFile: ReadonlyMap<string, readonly ReviewItem[]>;

  constructor(
    reading: Reading,
    readonly state: ReviewState,
  ) {
    this.findings = visibleFindings(reading);
    this.findingsByLine = groupBy(this.findings, ({ diffLine, kind }) =>
      kind === 'stale_reference' ? undefined : (diffLine ?? undefined),
    );
    this.threadsByLine = groupBy(state.threads, ({ place: { rows, near } }) => {
      const isNearVisible = near && !reading.abridged.omissionAt(near);
      return (rows.at(-1) ?? (isNearVisible ? near : undefined))?.line;
    });
    this.underRows = new Set([...this.threadsByLine.values()].flat());
    this.threadsByFile = groupBy(state.threads, ({ place }) => place.entry?.id);
    this.itemsByFile = groupBy(state.items, ({ entry }) => entry.id);
    this.isReadById = new Map(state.items.map((item) => [item.id, state.read.has(item)]));
  }

  measureProgress({ entry, hunks }: FilePart): ReviewProgress {
    const ids = new Set([entry, ...hunks].map(({ id }) => id));
    const items = this.itemsByFile.get(entry.id)?.filter(({ id }) => ids.has(id)) ?? [];
    return { items, read: new Set(items.filter((item) => this.state.read.has(item))) };
  }
}

export function toThreadId({ id }: PlacedThread): string {
  return `comment-${id}`;
}

/** The code is quoted only if the thread is not drawn under it. */
export function drawThread(thread: PlacedThread): Markup {
  const state = PLACE_STATES[thread.place.state];
  const quote = state ? formatQuote(thread) : [];
  const heading = [
    tag('b', describePlace(thread)),
    state && tag('span.badge.warning', state),
    thread.resolved && tag('span.badge', 'resolved'),
    tag('span.aside', shortenThreadId(thread)),
  ];
  const quoted = quote.map((line) => tag(`div.${QUOTED_KINDS[line.charAt(0)] ?? 'context'}`, tag('code', line)));
  const comments = thread.comments.map((comment) => {
    const writer = describeWriter(comment);
    const lines = comment.body.trimEnd().split(/\r?\n/);
    return tag('div.comment', [writer && tag('span.badge', writer), lines.map((line) => tag('p', line))]);
  });
  const content = [tag('summary', heading), quote.length > 0 && tag('blockquote', quoted), comments];
  return tag('details.thread', content, { id: toThreadId(thread), open: !thread.resolved });
}
