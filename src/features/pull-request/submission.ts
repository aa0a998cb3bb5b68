// Works out exactly what submitting a review would post. Nothing here uses the network.
import { groupBy } from '../../core/common/collections.ts';
import { refuse } from '../../core/common/errors.ts';
import { count, formatNumber } from '../../core/common/words.ts';
import type { Diff } from '../../core/diff/model.ts';
import { codeSpan, fenced } from '../../core/reading/markdown.ts';
import { maskSecrets } from '../../core/secrets/find.ts';
import type { ForgeReview, InlineComment, NewReview, PendingComment, Verdict } from '../../platform/forge/forge.ts';
import { MAX_GITHUB_LENGTH } from '../../platform/forge/github/review-json.ts';
import { shortenCommitId } from '../../platform/git/refs.ts';
import type { Reading } from '../reading/reading.ts';
import { listDrafts } from '../review/comments.ts';
import { describeCommentSecrets } from '../review/exports.ts';
import { FORGE_ID_PREFIX } from '../review/forge-copy.ts';
import { findInlinePlace } from '../review/inline-place.ts';
import type { PlacedThread, ReviewState } from '../review/review-store.ts';
import { describePlace, formatQuote } from '../review/text.ts';
import type { StoredPull } from '../snapshot/pull-requests.ts';
import { isSameText, type Post, type PostPart } from './posts.ts';

/** The pull request as the forge has it now, and the review of it. */
export interface Standing {
  readonly pull: StoredPull;
  readonly reading: Reading;
  readonly state: ReviewState;
  readonly onForge: Diff;
  /** What has reached the forge from here, oldest first. */
  readonly posts: readonly Post[];
  /** The head that the user has read. */
  readonly readHead: string;
  /** A review that the user began on the forge. */
  readonly pending?: { readonly review: ForgeReview; readonly comments: readonly PendingComment[] };
}

export interface SubmitChoices {
  readonly verdict: Verdict;
  readonly message?: string;
  readonly markViewed?: boolean;
  readonly allInBody?: boolean;
}

export interface Submission {
  /** Undefined if there are only replies, or if the forge has this very review already. */
  readonly review: NewReview | undefined;
  /** The drafts that the review holds. */
  readonly parts: readonly PostPart[];
  /** The comments of the pending review, which are submitted with it. */
  readonly pending: readonly PendingComment[];
  readonly replies: readonly (PostPart & { readonly replyTo: string; readonly place: string })[];
  readonly resolutions: readonly { thread: string; key: string | null; resolved: boolean; place: string }[];
  readonly viewed: readonly string[];
  /** What the user should know before posting. */
  readonly warnings: readonly string[];
}

export function planSubmission(standing: Standing, choices: SubmitChoices): Submission {
  const { pull, state, pending } = standing;
  const { verdict, markViewed } = choices;
  const obstacle = findObstacle(standing, verdict);
  if (obstacle) refuse(obstacle);
  const drafted = state.threads.filter((thread) => listDrafts(thread).length > 0 && (thread.forge ?? !thread.resolved));
  const heldBack = groupBy(drafted, (thread) => explainHoldingBack(thread));
  const fresh = drafted.filter((thread) => !thread.forge && !explainHoldingBack(thread));
  const replies = drafted.flatMap((thread) =>
    thread.forge ? { ...toPart(thread), replyTo: thread.forge.id, place: describePlace(thread) } : [],
  );
  const resolutions = state.threads.flatMap((thread) => {
    const { id, forge, resolved } = thread;
    const key = pull.threads.find((each) => each.id === forge?.id)?.key ?? null;
    return forge && forge.resolved !== resolved ? { thread: id, key, resolved, place: describePlace(thread) } : [];
  });
  const { review, parts, isRepeat } = planReview(standing, choices, fresh);
  const viewed = markViewed ? listReadFiles(standing) : [];
  const isEmpty = !review && replies.length + resolutions.length + viewed.length === 0;
  const hasPosted = pull.reviews.some(({ author }) => author === pull.viewer);
  if (isEmpty && !isRepeat && !hasPosted) refuse('There is nothing to post. Write a comment or a message first.');
  if (!review && !isRepeat && verdict === 'request-changes') refuse('Say what to change, in a comment or a message.');
  for (const { body } of [...(review ? [review] : []), ...replies]) {
    if (body.length > MAX_GITHUB_LENGTH)
      refuse(`GitHub takes ${formatNumber(MAX_GITHUB_LENGTH)} characters in one text. Shorten or resolve a comment.`);
  }

  const warnings = [
    verdict === 'approve' && describeUnread(standing),
    hasMoved(standing) && `${describeMove(standing)} Your comments stand where their lines are now.`,
    isRepeat && 'GitHub has this review already, so it is not posted again.',
    review && pending && 'The review that you began on GitHub is submitted as part of this one.',
    ...[...heldBack].map(([why, { length }]) => `${count(length, 'comment')} ${why} will stay here.`),
    describeCommentSecrets(standing.reading, { ...state, threads: drafted.map(withoutQuote) }),
  ].filter((warning) => typeof warning === 'string');
  return { review, parts, pending: (review && pending?.comments) || [], replies, resolutions, viewed, warnings };
}

/** A branch shares its review with its pull request, so not every draft is meant for the forge. */
function explainHoldingBack({ id, forge, topic, place, comments }: PlacedThread): string | undefined {
  if (forge) return undefined;
  if (topic.uncommitted && place.state !== 'current') return 'on uncommitted work';
  if (place.state === 'outdated' && !topic.onPull) return 'on code that may never have been pushed';
  if (id.startsWith(FORGE_ID_PREFIX)) return 'in a thread that is gone from GitHub';
  return comments.some(({ agent }) => agent !== undefined) ? 'in an exchange with an agent' : undefined;
}

/** Says why a verdict cannot be given. */
export function findObstacle(standing: Standing, verdict: Verdict): string | undefined {
  const { pull, pending } = standing;
  if (verdict !== 'comment' && pull.author === pull.viewer)
    return 'GitHub lets you only comment on your own pull request.';
  if (verdict !== 'approve') return undefined;
  if (hasMoved(standing)) return `${describeMove(standing)} Read what is new before you approve.`;
  if (pending && pending.review.commit !== pull.head.commit)
    return 'The review that you began on GitHub is of an earlier commit. Submit or discard it before you approve.';
  return undefined;
}

export function describeUnread({ state: { items, read } }: Standing): string {
  const unread = items.length - read.size;
  return unread > 0 ? `${formatNumber(unread)} of ${count(items.length, 'hunk')} unread.` : 'Every hunk is read.';
}

/** A file that the rules folded whole was not read by anyone, so it is not among them. */
export function listReadFiles({ state: { items, read } }: Standing): string[] {
  const unread = new Set(items.flatMap((item) => (read.has(item) ? [] : item.entry)));
  return [...new Set(items.flatMap(({ entry }) => (unread.has(entry) ? [] : entry.file.path)))];
}

function planReview(
  { pull, onForge, pending, posts }: Standing,
  { verdict, message = '', allInBody }: SubmitChoices,
  threads: readonly PlacedThread[],
): Pick<Submission, 'review' | 'parts'> & { isRepeat: boolean } {
  const { commit } = pull.head;
  // The lines of a pending review are those of its own commit.
  const canInline = !allInBody && (pending?.review.commit ?? commit) === commit;
  const comments: InlineComment[] = [];
  const sections: string[] = [];
  const unmatched = new Set(pending?.comments);
  const parts = threads.map((thread): PostPart => {
    const part = toPart(thread);
    const place = canInline && part.body.length <= MAX_GITHUB_LENGTH && findInlinePlace(onForge, thread);
    if (!place) {
      sections.push(formatSection(thread, part.body));
      return part;
    }
    // An earlier attempt may have got as far as adding it to the pending review.
    const added = [...unmatched].find(
      ({ path, line, body }) => path === place.path && line === place.end.line && isSameText(body, part.body),
    );
    if (added) unmatched.delete(added);
    else comments.push({ ...place, body: part.body });
    return { ...part, path: place.path };
  });

  const text = message.trim();
  const isGiven = repeatsLastPost(pull, posts, verdict, text);
  if (parts.length === 0 && !pending && (isGiven || (text === '' && verdict !== 'approve')))
    return { review: undefined, parts, isRepeat: isGiven };
  const written = [pending?.review.body.trim(), text, ...sections].filter(Boolean).join('\n\n');
  // GitHub requires a text of every review but an approval.
  const inline = count(comments.length + (pending?.comments.length ?? 0), 'comment');
  const body = written || (verdict === 'approve' ? '' : `${inline} on the code.`);
  return { review: { verdict, commit, body, comments }, parts, isRepeat: false };
}

/** Whether this only says again what was posted last, as when a command is run again after its answer was lost. */
function repeatsLastPost(
  { reviews, head }: StoredPull,
  posts: readonly Post[],
  verdict: Verdict,
  text: string,
): boolean {
  const last = posts.findLast(({ review }) => review);
  if (last?.review?.verdict !== verdict) return false;
  const { body, commit } = last.review;
  const stands = reviews.some((review) => review.state === verdict && isSameText(review.body, body));
  const saysIt = text === '' ? verdict !== 'comment' : `\n${body}\n`.includes(`\n${text}\n`);
  // A push may have come between the lost answer and the retry. An approval is of one commit alone.
  return stands && saysIt && (commit === head.commit || (!!last.isUnreported && verdict !== 'approve'));
}

/** Only the reviewer's own words are posted, and no agent's. */
function toPart(thread: PlacedThread): PostPart {
  const drafts = listDrafts(thread);
  return {
    thread: thread.id,
    comments: drafts.map(({ id }) => id),
    body: drafts.map(({ body }) => body.trimEnd()).join('\n\n'),
  };
}

function formatSection(thread: PlacedThread, body: string): string {
  const { path, state } = thread.place;
  if (path === null) return body;
  const quote = maskSecrets(formatQuote(thread).join('\n'), path);
  const heading = `**${codeSpan(describePlace(thread))}**${state === 'outdated' ? ' (as it was before)' : ''}`;
  return [heading, quote && fenced(quote.split('\n'), 'diff'), body].filter(Boolean).join('\n\n');
}

/** A quote is masked, so only what the reviewer typed can hold a secret. */
function withoutQuote(thread: PlacedThread): PlacedThread {
  const { topic, place } = thread;
  return { ...thread, topic: { ...topic, quote: [] }, place: { ...place, rows: [] }, comments: listDrafts(thread) };
}

function hasMoved({ pull, readHead }: Standing): boolean {
  return readHead !== pull.head.commit;
}

function describeMove({ pull, readHead }: Standing): string {
  return `The pull request has moved from ${shortenCommitId(readHead)} to ${shortenCommitId(pull.head.commit)} since you read it.`;
}
