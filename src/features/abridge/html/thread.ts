import type { PlacedThread } from '../../review/review-store.ts';
import { shortIdOf } from '../../review/reviewing.ts';
import { describePlace } from '../../review/text/progress.ts';
import { describeStanding, describeWriter, quoteOf } from '../../review/text/threads.ts';
import { tag, type Markup } from './markup.ts';

const QUOTED_KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed' };

export function idOfThread({ id }: PlacedThread): string {
  return `comment-${id}`;
}

/** The code is quoted only where the thread does not stand under it. */
export function threadBox(thread: PlacedThread): Markup {
  const standing = describeStanding(thread);
  const quote = standing ? quoteOf(thread) : [];
  const heading = [
    tag('b', describePlace(thread)),
    standing && tag('span.badge.warning', standing),
    thread.resolved && tag('span.badge', 'resolved'),
    tag('span.aside', shortIdOf(thread)),
  ];
  const quoted = quote.map((line) => tag(`div.${QUOTED_KINDS[line.charAt(0)] ?? 'context'}`, tag('code', line)));
  const comments = thread.comments.map((comment) => {
    const writer = describeWriter(comment);
    const lines = comment.body.trimEnd().split(/\r?\n/);
    return tag('div.comment', [writer && tag('span.badge', writer), lines.map((line) => tag('p', line))]);
  });
  return tag('details.thread', [tag('summary', heading), quote.length > 0 && tag('blockquote', quoted), comments], {
    id: idOfThread(thread),
    open: !thread.resolved,
  });
}
