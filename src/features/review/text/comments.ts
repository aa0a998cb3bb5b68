// Open comments, for those who have no Abridge.
import { count } from '../../../core/common/words.ts';
import { isChange, isOnSide, pathOn, type Diff, type Hunk, type Side, type Span } from '../../../core/diff/model.ts';
import { contains } from '../../../core/diff/spans.ts';
import { codeSpan, fenced, inertQuotation, prose, quotation } from '../../../core/reading/markdown.ts';
import type { Reading } from '../../reading/reading.ts';
import type { Comment } from '../comments.ts';
import type { PlacedThread, ReviewState } from '../review-store.ts';
import { describeExcludedThreads, shortIdOf } from '../reviewing.ts';
import { describeComments, describePlace } from './progress.ts';
import { describeStanding, describeWriter, quoteOf } from './threads.ts';

/** The body of `POST /repos/{owner}/{repo}/pulls/{number}/reviews`. */
export interface GitHubReview {
  readonly commit_id?: string;
  readonly event: 'COMMENT';
  readonly body: string;
  readonly comments: readonly (GitHubPlace & { readonly body: string })[];
}

interface GitHubPlace {
  readonly path: string;
  readonly line: number;
  readonly side: 'LEFT' | 'RIGHT';
  readonly start_line?: number;
  readonly start_side?: 'LEFT' | 'RIGHT';
}

export const MAX_GITHUB_LENGTH = 65_536;
const GITHUB_CONTEXT = 3;

export function commentsAsMarkdown(reading: Reading, state: ReviewState): string {
  const open = state.threads.filter(({ resolved }) => !resolved);
  const sections = open.map((thread) => sectionFor(thread, `Id ${codeSpan(shortIdOf(thread))}`));
  return `${[`# Review of ${codeSpan(reading.capture.scope.title)}`, ...preamble(reading, state), ...sections].join('\n\n')}\n`;
}

/**
 * GitHub refuses a whole review for one line that is not in its diff, so whatever is in doubt goes into the body.
 * `onGitHub` is the change in git's default alignment, as GitHub shows it.
 */
export function commentsForGitHub(reading: Reading, state: ReviewState, onGitHub = reading.whole.diff): GitHubReview {
  const comments: GitHubReview['comments'][number][] = [];
  const sections: string[] = [];
  for (const thread of state.threads.filter(({ resolved }) => !resolved)) {
    const place = placeOnGitHub(reading, onGitHub, thread);
    const bodies = inlineBodies(thread);
    if (place && bodies.every(fitsGitHub)) comments.push(...bodies.map((body) => ({ ...place, body })));
    else sections.push(sectionFor(thread));
  }
  const commit = reading.capture.scope.head?.commit;
  const body = [...preamble(reading, state), ...sections].join('\n\n');
  return { ...(commit && { commit_id: commit }), event: 'COMMENT', body, comments };
}

function preamble({ capture: { scope, snapshot } }: Reading, state: ReviewState): string[] {
  const { threads, problems } = state;
  const commit = scope.head?.commit;
  const version = commit ? `commit ${codeSpan(commit.slice(0, 12))}` : `snapshot ${codeSpan(snapshot.id.slice(0, 12))}`;
  const unread = `${count(problems.length, 'stored record')} could not be read, so comments may be missing.`;
  return [
    `At ${version}: ${describeComments(threads)}.`,
    ...describeExcludedThreads(state),
    ...(problems.length > 0 ? [unread] : []),
  ];
}

function sectionFor(thread: PlacedThread, id?: string): string {
  const place = thread.place.path === null ? describePlace(thread) : codeSpan(describePlace(thread));
  const standing = describeStanding(thread);
  const quote = quoteOf(thread);
  return [
    `## ${place}${standing && ` (${standing})`}`,
    ...(id ? [id] : []),
    ...(quote.length > 0 ? [fenced(quote, 'diff')] : []),
    ...thread.comments.map((comment, index) => attributed(comment, index) ?? quotation(comment.body)),
  ].join('\n\n');
}

/** Undefined for the reviewer's opening words, which need no label. */
function attributed(comment: Comment, index: number): string | undefined {
  const writer = describeWriter(comment);
  const label = writer ? codeSpan(writer) : index > 0 && 'Reply';
  return label ? `${label}:\n\n${(writer ? inertQuotation : quotation)(comment.body)}` : undefined;
}

/** The call has no replies, so they follow in the same comment for as long as they fit. */
function inlineBodies({ comments }: PlacedThread): string[] {
  const bodies = comments.map((comment, index) => attributed(comment, index) ?? prose(comment.body));
  const joined = bodies.join('\n\n');
  return fitsGitHub(joined) ? [joined] : bodies;
}

function fitsGitHub(body: string): boolean {
  return body.length <= MAX_GITHUB_LENGTH;
}

function placeOnGitHub(
  { capture: { scope } }: Reading,
  { files }: Diff,
  { topic, place }: PlacedThread,
): GitHubPlace | undefined {
  const { entry, lines } = place;
  const isUncommitted = scope.kind !== 'patch' && !scope.head?.commit;
  if (isUncommitted || place.state !== 'current' || !entry || !lines || !topic.lines) return undefined;
  const ownSide = topic.lines.side;
  const [file, inSeries] = files.filter((each) => pathOn(each, ownSide) === pathOn(entry.file, ownSide));
  if (!file || inSeries || file.content !== 'text' || file.status === 'typechange') return undefined;
  if (!file.hunks.some((hunk) => holds(hunk, ownSide, lines))) return undefined;
  const side = ownSide === 'old' ? 'LEFT' : 'RIGHT';
  return {
    path: file.path,
    line: lines.end,
    side,
    ...(lines.end > lines.start && { start_line: lines.start, start_side: side }),
  };
}

/** A patch may have more context than GitHub shows. */
function holds({ rows }: Hunk, side: Side, lines: Span): boolean {
  const isNearChange = (at: number): boolean =>
    rows.slice(Math.max(0, at - GITHUB_CONTEXT), at + GITHUB_CONTEXT + 1).some(isChange);
  const shown = rows.filter((row, at) => isOnSide(row, side) && contains(lines, row[side]) && isNearChange(at));
  return shown.length === lines.end - lines.start + 1;
}
