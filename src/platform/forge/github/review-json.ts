// A review as GitHub's create-review call takes it.
import type { InlineComment, LinePlace, NewReview } from '../forge.ts';

export const MAX_GITHUB_LENGTH = 65_536;
export const EVENTS = { comment: 'COMMENT', approve: 'APPROVE', 'request-changes': 'REQUEST_CHANGES' } as const;

/** The body of `POST /repos/{owner}/{repo}/pulls/{number}/reviews`. */
export interface GitHubReview {
  readonly commit_id?: string;
  readonly event: (typeof EVENTS)[keyof typeof EVENTS];
  readonly body: string;
  readonly comments: readonly object[];
}

export function toGitHubReview({ verdict, commit, body, comments }: NewReview): GitHubReview {
  return {
    ...(commit && { commit_id: commit }),
    event: EVENTS[verdict],
    body,
    comments: comments.map(toGitHubComment),
  };
}

export function toGitHubSide({ side }: LinePlace): 'LEFT' | 'RIGHT' {
  return side === 'old' ? 'LEFT' : 'RIGHT';
}

function toGitHubComment({ path, start, end, body }: InlineComment): object {
  const range = start && { start_line: start.line, start_side: toGitHubSide(start) };
  return { path, line: end.line, side: toGitHubSide(end), ...range, body };
}
