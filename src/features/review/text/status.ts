// Where a review stands, for someone who takes it over.
import { groupBy } from '../../../core/common/collections.ts';
import { count, listSome, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeNotes, describeScope, describeSettings } from '../../reading/summary.ts';
import { reproductionOf } from '../json.ts';
import { describeSpan, linesOf } from '../location.ts';
import type { ReviewItem } from '../marks.ts';
import type { PlacedThread, ReviewState } from '../review-store.ts';
import { notesOn, shortIdOf } from '../reviewing.ts';
import { describeComments, describePlace, describeProgress } from './progress.ts';
import { describeStanding, describeWriter } from './threads.ts';

export function statusAsText(reading: Reading, state: ReviewState): string {
  const open = state.threads.filter(({ resolved }) => !resolved);
  const parts = [
    aboutSnapshot(reading, state),
    aboutProgress(reading, state),
    [describeComments(state.threads), ...open.flatMap(aboutThread)],
  ];
  return `${parts.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function aboutSnapshot({ capture, receipt }: Reading, state: ReviewState): string[] {
  const { scope, snapshot } = capture;
  const command = reproductionOf(capture);
  const input = scope.kind === 'patch' ? ' < PATCH' : '';
  return [
    describeScope(scope),
    ...(scope.base ? [`Base       ${scope.base.commit ?? 'the empty tree'}`] : []),
    ...(scope.head ? [`Head       ${scope.head.commit ?? 'uncommitted work'}`] : []),
    `Snapshot   ${snapshot.id}`,
    `Elsewhere  ${command ? escapeLabel(command) + input : 'Uncommitted work cannot be captured elsewhere. Commit it, or hand over "abridge --html".'}`,
    ...describeSettings(receipt.settings),
    ...describeNotes(receipt),
    ...notesOn(state).map(({ message }) => escapeLabel(message)),
  ];
}

function aboutProgress({ whole }: Reading, state: ReviewState): string[] {
  const stopsIn = groupBy(state.stops, ({ entry }) => entry.id);
  const folded = whole.order.filter(({ id }) => !stopsIn.has(id)).map(({ file }) => escapeLabel(file.path));
  const files = [...stopsIn.values()].flatMap((stops) => {
    const read = new Set(stops.filter((stop) => state.read.has(stop)));
    return [
      `  ${escapeLabel(stops[0].entry.file.path)}: ${describeProgress({ stops, read })}`,
      ...stops.map((stop) => `    ${read.has(stop) ? 'read  ' : 'unread'}  ${describeStop(stop)}`),
    ];
  });
  const rest = `  ${count(folded.length, 'file')} wholly folded: ${listSome(folded, 10)}`;
  return [describeProgress(state), ...files, ...(folded.length > 0 ? [rest] : [])];
}

function describeStop({ hunk }: ReviewItem): string {
  if (!hunk) return 'the file itself';
  const now = linesOf(hunk.hunk, 'new');
  const lines = now ?? linesOf(hunk.hunk, 'old');
  const place = lines ? describeSpan(lines) + (now ? '' : ' (old)') : '';
  return [place, hunk.symbol && escapeLabel(truncate(hunk.symbol, 60))].filter(Boolean).join(' ');
}

function aboutThread(thread: PlacedThread): string[] {
  const standing = describeStanding(thread);
  return [
    `  ${escapeLabel(shortIdOf(thread))}  ${describePlace(thread)}${standing && ` (${standing})`}`,
    ...thread.comments.flatMap((comment, index) => {
      const label = describeWriter(comment) || (index > 0 && 'Reply');
      const lines = `${label ? `${label}: ` : ''}${comment.body.trimEnd()}`.split(/\r?\n/);
      return lines.map((line) => `    > ${escapeLabel(line)}`);
    }),
  ];
}
