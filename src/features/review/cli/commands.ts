// The commands that read and write marks and comments. None of them counts as a look.
import { refuse } from '../../../core/common/errors.ts';
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import { readerOf, readLocally, type CommandHost, type Handler } from '../../abridge/cli/local.ts';
import { openHandoff } from '../../agents/handoff.ts';
import { toJson } from '../../reading/json.ts';
import { secretsInComments } from '../exported-secrets.ts';
import { commentsToJson, markedToJson, statusToJson, threadDocument } from '../json.ts';
import type { ReviewState } from '../review-store.ts';
import {
  notesOn,
  openReview,
  requireSeen,
  requireSnapshot,
  shortIdOf,
  writeComment,
  writeMarks,
  type CommentRequest,
  type OpenReview,
} from '../reviewing.ts';
import { commentsAsMarkdown, commentsForGitHub, MAX_GITHUB_LENGTH } from '../text/comments.ts';
import { describePlace, describeProgress } from '../text/progress.ts';
import { statusAsText } from '../text/status.ts';
import { Tracer } from '../tracing.ts';
import { locationFrom } from './location.ts';

const DONE = { open: 'added', reply: 'answered', resolve: 'resolved', reopen: 'reopened' } as const;

export const status: Handler = async (options, host) => {
  const { reading, state } = await reviewFrom(options, host);
  await print(options.json ? statusToJson(reading, state) : statusAsText(reading, state));
  return state.problems.length > 0 ? 'partial' : reading.receipt.outcome;
};

export const comments: Handler = async (options, host) => {
  const { reading, state } = await reviewFrom(options, host);
  const secrets = secretsInComments(reading, state);
  if (secrets && options.handoff === undefined) say(secrets);
  if (options.format === 'github') {
    const review = commentsForGitHub(reading, state, await new Tracer(reading.capture, host).byMyers());
    await print(toJson(review));
    if (review.body.length > MAX_GITHUB_LENGTH) {
      say(
        `GitHub refuses a body of over ${formatNumber(MAX_GITHUB_LENGTH)} characters. Split this one before you post it.`,
      );
    }
  } else {
    await print(options.json ? commentsToJson(reading, state) : commentsAsMarkdown(reading, state));
  }
  sayProblems(state);
  return state.problems.length > 0 ? 'partial' : 'complete';
};

export const comment: Handler = async (options, host) => {
  const asked = requestFrom(options);
  if (options.handoff !== undefined && asked.kind !== 'reply')
    refuse('With --handoff, a comment can only be answered. Give --reply.');
  const review = await reviewFrom(options, host);
  const { reading, state } = review;
  const at = options.at === undefined ? undefined : locationFrom(options.at, options.side, reading);
  if (at && options.snapshot === undefined) await requireSeen(reading, at, readerOf(options), host);
  const thread = await writeComment(review, asked.kind === 'open' ? { ...asked, at } : asked);
  const done = `Comment ${escapeLabel(shortIdOf(thread))} ${DONE[asked.kind]}: ${describePlace(thread)}\n`;
  await print(options.json ? toJson(threadDocument(reading, state, thread)) : done);
  sayProblems(state);
  return 'complete';
};

export const mark: Handler = async (options, host) => {
  const review = await reviewFrom(options, host);
  const at = locationFrom(options.at ?? '', options.side, review.reading);
  if (at.lines && at.lines.end > at.lines.start) refuse('A mark takes PATH or PATH:LINE, not a range.');
  if (options.snapshot === undefined) await requireSeen(review.reading, at, readerOf(options), host);
  const { stops, state } = await writeMarks(review, at, !options.unread);
  const what = `${stops[0]?.hunk ? `${count(stops.length, 'hunk')} of ` : ''}${escapeLabel(at.path)}`;
  const done = `Marked ${what} as ${options.unread ? 'unread' : 'read'}: ${describeProgress(state)}.\n`;
  await print(options.json ? markedToJson(review.reading, state, stops) : done);
  sayProblems(state);
  return 'complete';
};

async function reviewFrom(options: Options, host: CommandHost): Promise<OpenReview> {
  const { handoff, argument, snapshot } = options;
  if (handoff !== undefined && argument !== undefined) refuse('Give a revision or --handoff, not both.');
  const review =
    handoff === undefined
      ? await openReview(await readLocally(options, host), host)
      : await openHandoff(handoff, { folder: process.cwd() }, host);
  if (snapshot !== undefined) requireSnapshot(review.reading, snapshot);
  sayInPassing('');
  return review;
}

function requestFrom({ message, at, side, reply, resolve, reopen, as: agent }: Options): CommentRequest {
  if (resolve !== undefined) return { kind: 'resolve', thread: resolve };
  if (reopen !== undefined) return { kind: 'reopen', thread: reopen };
  if (message === undefined) refuse('Give --message, --resolve or --reopen. To list comments, run "abridge comments".');
  if (side && at === undefined) refuse('--side needs a line, as in --at PATH:LINE.');
  return reply === undefined ? { kind: 'open', message, agent } : { kind: 'reply', message, thread: reply, agent };
}

function sayProblems(state: ReviewState): void {
  for (const { message } of notesOn(state)) say(escapeLabel(message));
}
