// A review's progress, news, threads and status in plain words.
import { groupBy } from '../../core/common/collections.ts';
import { count, formatNumber, listSome, truncate } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import type { Reading, Since } from '../reading/reading.ts';
import { describeEnd, describeNotes, describeScope, describeSettings } from '../reading/summary.ts';
import type { Capture } from '../snapshot/capture.ts';
import { formatFilterFlags } from '../snapshot/selection.ts';
import { toAnchorSpan } from './anchor.ts';
import type { Topic, Writer } from './comments.ts';
import { describeSpan, findHunkSpan } from './location.ts';
import type { ReviewItem, ReviewProgress } from './marks.ts';
import type { CommentPlace } from './placing.ts';
import type { PlacedThread, ReviewState } from './review-store.ts';
import { listReviewNotes, shortenThreadId } from './reviewing.ts';

const MAX_NAME_LENGTH = 40;
export const PLACE_STATES: Readonly<Record<CommentPlace['state'], string>> = {
  current: '',
  outside: 'outside this change',
  outdated: 'outdated: the code has changed or is gone',
  uncommitted: 'made on uncommitted work, which --include-uncommitted shows',
};

export function listOpenThreads({ threads }: Pick<ReviewState, 'threads'>): PlacedThread[] {
  return threads.filter(({ resolved }) => !resolved);
}

export function describeProgress({ items, read }: ReviewProgress): string {
  return `${formatNumber(read.size)} of ${formatNumber(items.length)} read`;
}

export function describeComments(threads: readonly PlacedThread[]): string {
  const open = listOpenThreads({ threads });
  const outdated = open.filter(({ place }) => place.state === 'outdated').length;
  return count(open.length, 'open comment') + (outdated > 0 ? `, ${formatNumber(outdated)} outdated` : '');
}

/** Returns "src/a.ts:12-14", with the lines as they are now, or as they were if they are gone. */
export function describePlace({ topic, place }: { topic: Topic; place: Pick<CommentPlace, 'path' | 'lines'> }): string {
  if (place.path === null) return 'The whole change';
  if (!topic.lines) return escapeLabel(place.path);
  const lines = describeSpan(place.lines ?? toAnchorSpan(topic.lines.anchor));
  return `${escapeLabel(place.path)}:${lines}${topic.lines.side === 'old' ? ' (before the change)' : ''}`;
}

export function describeSince({ snapshot, head, lookedAt, news }: Since): string {
  const version = head?.commit ? describeEnd(head) : `snapshot ${snapshot.slice(0, 8)}`;
  const start = lookedAt === null ? `Since ${version}` : `Since you last looked, at ${version}`;
  const kinds = [...news.owners.values(), ...news.gone.flatMap(({ after }) => (after ? [] : 'gone'))];
  const amount = (kind: string): number => kinds.filter((each) => each === kind).length;
  const parts = ['new', 'changed', 'gone'].filter(amount).map((kind) => `${count(amount(kind), 'hunk')} ${kind}`);
  const unread = amount('unread');
  const older = unread > 0 ? ` ${count(unread, 'older hunk is', 'older hunks are')} shown as unread.` : '';
  return `${start}: ${parts.join(', ') || 'nothing is new, changed or gone'}.${older} The rest is left out.`;
}

/** Drops the carriage returns if every line ends in one. */
export function formatQuote({ topic: { quote } }: PlacedThread): readonly string[] {
  return quote.every((line) => line.endsWith('\r')) ? quote.map((line) => line.slice(0, -1)) : quote;
}

/** Returns no text for the reviewer. An agent chooses its own name, so the name always follows the word "Agent". */
export function describeWriter({ agent, cutShort, author }: Writer & { readonly author?: string }): string {
  if (author !== undefined) return `${escapeLabel(truncate(author, MAX_NAME_LENGTH))} on GitHub`;
  if (agent === undefined) return '';
  return `Agent ${escapeLabel(truncate(agent, MAX_NAME_LENGTH))}${cutShort ? ` (${escapeLabel(cutShort)})` : ''}`;
}

/** Returns a command that captures and checks this snapshot in any clone, or null for uncommitted work. */
export function formatReproduceCommand({ snapshot, scope: { kind, base, head, filter } }: Capture): string | null {
  const commits = head?.commit && (base?.commit ? `${base.commit}..${head.commit}` : head.commit);
  const selection = kind === 'patch' ? '--patch -' : commits;
  return selection
    ? ['abridge status', selection, ...formatFilterFlags(filter), '--snapshot', snapshot.id].join(' ')
    : null;
}

export function formatStatus(reading: Reading, state: ReviewState): string {
  const threads = [describeComments(state.threads), ...listOpenThreads(state).flatMap(formatThread)];
  const parts = [formatSnapshot(reading, state), formatProgress(reading, state), threads];
  return `${parts.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function formatSnapshot({ capture, receipt }: Reading, state: ReviewState): string[] {
  const { scope, snapshot } = capture;
  const command = formatReproduceCommand(capture);
  const elsewhere = command
    ? escapeLabel(command) + (scope.kind === 'patch' ? ' < PATCH' : '')
    : 'Uncommitted work cannot be captured elsewhere. Commit it, or hand over "abridge --html".';
  return [
    describeScope(scope),
    ...(scope.base ? [`Base       ${scope.base.commit ?? 'the empty tree'}`] : []),
    ...(scope.head ? [`Head       ${scope.head.commit ?? 'uncommitted work'}`] : []),
    `Snapshot   ${snapshot.id}`,
    `Elsewhere  ${elsewhere}`,
    ...describeSettings(receipt.settings),
    ...describeNotes(receipt),
    ...listReviewNotes(state).map(({ message }) => escapeLabel(message)),
  ];
}

function formatProgress({ whole }: Reading, state: ReviewState): string[] {
  const itemsByFile = groupBy(state.items, ({ entry }) => entry.id);
  const folded = whole.order.filter(({ id }) => !itemsByFile.has(id)).map(({ file }) => escapeLabel(file.path));
  const files = [...itemsByFile.values()].flatMap((items) => {
    const read = new Set(items.filter((item) => state.read.has(item)));
    return [
      `  ${escapeLabel(items[0].entry.file.path)}: ${describeProgress({ items, read })}`,
      ...items.map((item) => `    ${read.has(item) ? 'read  ' : 'unread'}  ${describeItem(item)}`),
    ];
  });
  const rest = `  ${count(folded.length, 'file')} wholly folded: ${listSome(folded, 10)}`;
  return [describeProgress(state), ...files, ...(folded.length > 0 ? [rest] : [])];
}

function describeItem({ hunk }: ReviewItem): string {
  if (!hunk) return 'the file itself';
  const newLines = findHunkSpan(hunk.hunk, 'new');
  const lines = newLines ?? findHunkSpan(hunk.hunk, 'old');
  const place = lines ? describeSpan(lines) + (newLines ? '' : ' (old)') : '';
  return [place, hunk.symbol && escapeLabel(truncate(hunk.symbol, 60))].filter(Boolean).join(' ');
}

function formatThread(thread: PlacedThread): string[] {
  const state = PLACE_STATES[thread.place.state];
  return [
    `  ${escapeLabel(shortenThreadId(thread))}  ${describePlace(thread)}${state && ` (${state})`}`,
    ...thread.comments.flatMap((comment, index) => {
      const label = describeWriter(comment) || (index > 0 && 'Reply');
      const lines = `${label ? `${label}: ` : ''}${comment.body.trimEnd()}`.split(/\r?\n/);
      return lines.map((line) => `    > ${escapeLabel(line)}`);
    }),
  ];
}
