// A submission in plain words, with every text as it will be posted.
import { count } from '../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../core/diff/escape.ts';
import type { InlineComment, Verdict } from '../../platform/forge/forge.ts';
import { shortenCommitId } from '../../platform/git/refs.ts';
import type { StoredPull } from '../snapshot/pull-requests.ts';
import type { Submission } from './submission.ts';

export const VERDICT_LABELS: Readonly<Record<Verdict, string>> = {
  comment: 'Comment',
  approve: 'Approve',
  'request-changes': 'Request Changes',
};

export function formatSubmission({ url, head, viewer }: StoredPull, submission: Submission): string {
  const { review, pending, replies, resolutions, viewed, warnings } = submission;
  const section = (heading: string, text = ''): string =>
    [
      escapeLabel(heading),
      ...(text === '' ? [] : text.split(/\r?\n/).map((line) => `  │ ${escapeLine(line).text}`)),
    ].join('\n');
  const opening = `${url} at ${shortenCommitId(head.commit)}${viewer ? `, as ${viewer}` : ''}`;
  const sections = [
    [opening, ...warnings].map(escapeLabel).join('\n'),
    ...(review ? [section(`Review: ${VERDICT_LABELS[review.verdict]}`, review.body)] : []),
    ...pending.map(({ path, body }) => section(`${path} (begun on GitHub)`, body)),
    ...(review?.comments.map((comment) => section(describeInlinePlace(comment), comment.body)) ?? []),
    ...replies.map(({ place, body }) => section(`Reply at ${place}`, body)),
    ...resolutions.map(({ place, resolved }) => section(`${resolved ? 'Resolve' : 'Reopen'} the thread at ${place}`)),
    ...(viewed.length > 0 ? [section('Mark as viewed', viewed.join('\n'))] : []),
  ];
  return `${sections.join('\n\n')}\n`;
}

/** Returns "Approve, 2 comments on lines, 1 reply". */
export function summariseSubmission({ review, pending, replies, resolutions, viewed }: Submission): string {
  const inline = pending.length + (review?.comments.length ?? 0);
  const parts = [
    review && VERDICT_LABELS[review.verdict],
    inline > 0 && count(inline, 'comment on a line', 'comments on lines'),
    replies.length > 0 && count(replies.length, 'reply', 'replies'),
    resolutions.length > 0 && `${count(resolutions.length, 'thread')} resolved or reopened`,
    viewed.length > 0 && `${count(viewed.length, 'file')} viewed`,
  ];
  return parts.filter(Boolean).join(', ') || 'nothing new';
}

function describeInlinePlace({ path, start, end }: InlineComment): string {
  return `${path}:${start ? `${start.line}-` : ''}${end.line}${end.side === 'old' ? ' (before the change)' : ''}`;
}
