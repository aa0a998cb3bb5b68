// The commands that read and write marks and comments. None of them counts as a visit.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { refuse } from '../../../core/common/errors.ts';
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { SIDES, type Side } from '../../../core/diff/model.ts';
import { settingsSchema } from '../../../core/fold/settings.ts';
import { MAX_GITHUB_LENGTH } from '../../../platform/forge/github/review-json.ts';
import { print, say } from '../../../platform/terminal/output.ts';
import { addJson, type CliCommand, type CommandHost, type CommandOutcome } from '../../abridge/cli/command.ts';
import {
  addRules,
  addSelection,
  parseSnapshotId,
  readLocally,
  SELECTION_FLAGS,
  toSettings,
  type ReadingOptions,
} from '../../abridge/cli/selection.ts';
import { detectReader } from '../../abridge/cli/show.ts';
import { createAgentNameOption } from '../../agents/cli/commands.ts';
import { handoffIdSchema, openHandoff } from '../../agents/handoff.ts';
import { readCapture } from '../../reading/folding.ts';
import { toJson } from '../../reading/json.ts';
import type { Reading } from '../../reading/reading.ts';
import { buildGitHubReview, describeCommentSecrets, formatMarkdownComments } from '../exports.ts';
import { formatSuggestion } from '../inline-place.ts';
import { buildThreadDocument, commentsToJson, markedToJson, statusToJson } from '../json.ts';
import { findFileEntries, type Location } from '../location.ts';
import type { ReviewState } from '../review-store.ts';
import {
  listReviewNotes,
  openReview,
  requireSeen,
  requireSnapshot,
  shortenThreadId,
  writeComment,
  writeMarks,
  type CommentRequest,
  type OpenReview,
} from '../reviewing.ts';
import { describePlace, describeProgress, formatStatus } from '../text.ts';
import { VersionTracer } from '../tracing.ts';

interface ReviewOptions extends ReadingOptions {
  /** Here it checks the selection, and does not stand in for it. */
  readonly snapshot?: string;
  readonly handoff?: string;
}

type MarkOptions = ReviewOptions & { readonly at: string; readonly side?: Side; readonly unread?: boolean };
type CommentsOptions = ReviewOptions & { readonly format?: 'markdown' | 'github' };
type CommentOptions = ReviewOptions & { readonly side?: Side } & Partial<
    Record<'message' | 'suggest' | 'at' | 'reply' | 'resolve' | 'reopen' | 'as', string>
  >;

const PAST_TENSE = { open: 'added', reply: 'answered', resolve: 'resolved', reopen: 'reopened' } as const;
const SIDE_NEEDS_LINE = '--side needs a line, as in --at PATH:LINE.';

export function addReviewCommands(program: CliCommand): void {
  program.operation('status').use(addJson, addCheckedSelection, addRules).handle(status);

  program
    .operation('mark')
    .requiredOption('--at <place>', "PATH for all of a file's hunks, or PATH:LINE for one")
    .use(addSide)
    .option('--unread', 'take the mark away')
    .use(addJson, addCheckedSelection, addRules)
    .handle(mark);

  const writingFlags = ['message', 'suggest', 'at', 'side', 'reply'];
  program
    .operation('comment', 'An id may be any end of it that only one comment has.')
    .option('--message <text>', 'what to say, in Markdown')
    .addOption(new Option('--suggest <code>', 'propose this in place of the lines').conflicts(['side', 'reply']))
    .option('--at <place>', 'PATH, PATH:LINE or PATH:LINE-LINE; the whole change if left out')
    .use(addSide)
    .addOption(new Option('--reply <id>', 'add the message to this comment').conflicts(['at', 'side']))
    .addOption(new Option('--resolve <id>', 'resolve a comment').conflicts([...writingFlags, 'reopen']))
    .addOption(new Option('--reopen <id>', 'open a resolved comment again').conflicts(writingFlags))
    .addOption(createAgentNameOption().conflicts(['resolve', 'reopen']))
    .use(addJson, addCheckedSelection, addHandoff, addRules)
    .handle(comment);

  const format = new Option(
    '--format <format>',
    "markdown unless given; github is the body of GitHub's create-review call",
  );
  program
    .operation('comments', 'Resolved ones are printed only with --json.')
    .addOption(format.choices(['markdown', 'github']).conflicts('json'))
    .use(addJson, addCheckedSelection, addHandoff, addRules)
    .handle(comments);
}

function addCheckedSelection(command: Command): void {
  addSelection(command);
  command.option('--snapshot <id>', 'refuse unless the selection still gives this snapshot', parseSnapshotId);
}

function addSide(command: Command): void {
  command.addOption(
    new Option('--side <side>', 'which version the lines are in; new unless the file was deleted').choices(SIDES),
  );
}

function addHandoff(command: Command): void {
  const handoff = new Option('--handoff <id>', 'the comments that the reviewer sent, in place of a selection');
  command.addOption(handoff.argParser(parseHandoffId).conflicts(SELECTION_FLAGS));
}

function parseHandoffId(id: string): string {
  if (handoffIdSchema.safeParse(id).success) return id;
  throw new InvalidArgumentError("Give the id from the reviewer's message, which starts with ho_.");
}

async function status(
  host: CommandHost,
  revision: string | undefined,
  options: ReviewOptions,
): Promise<CommandOutcome> {
  const { reading, state } = await openSelectedReview(revision, options, host);
  await print(options.json ? statusToJson(reading, state) : formatStatus(reading, state));
  return state.problems.length > 0 ? 'partial' : reading.receipt.outcome;
}

async function mark(host: CommandHost, revision: string | undefined, options: MarkOptions): Promise<CommandOutcome> {
  const review = await openSelectedReview(revision, options, host);
  const at = parseLocation(options.at, options.side, review.reading);
  if (at.lines && at.lines.end > at.lines.start) refuse('A mark takes PATH or PATH:LINE, not a range.');
  if (options.snapshot === undefined) await requireSeen(review.reading, at, detectReader(options), host);
  const { items, state } = await writeMarks(review, at, !options.unread);
  const what = `${items[0]?.hunk ? `${count(items.length, 'hunk')} of ` : ''}${escapeLabel(at.path)}`;
  const done = `Marked ${what} as ${options.unread ? 'unread' : 'read'}: ${describeProgress(state)}.\n`;
  await print(options.json ? markedToJson(review.reading, state, items) : done);
  sayProblems(state);
  return 'complete';
}

async function comment(
  host: CommandHost,
  revision: string | undefined,
  options: CommentOptions,
): Promise<CommandOutcome> {
  const request = toCommentRequest(options);
  if (options.handoff !== undefined && request.kind !== 'reply')
    refuse('With --handoff, a comment can only be answered. Give --reply.');
  const review = await openSelectedReview(revision, options, host, { skipFolding: true });
  const { reading, state } = review;
  const at = options.at === undefined ? undefined : parseLocation(options.at, options.side, reading);
  if (at && options.snapshot === undefined) {
    const settings = { request: { inForce: settingsSchema.parse(toSettings(options)) }, started: performance.now() };
    await requireSeen(reading, at, detectReader(options), host, () => readCapture(reading.capture, settings, host));
  }
  const thread = await writeComment(review, request.kind === 'open' ? { ...request, at } : request);
  const done = `Comment ${escapeLabel(shortenThreadId(thread))} ${PAST_TENSE[request.kind]}: ${describePlace(thread)}\n`;
  await print(options.json ? toJson(buildThreadDocument(reading, state, thread)) : done);
  sayProblems(state);
  return 'complete';
}

async function comments(
  host: CommandHost,
  revision: string | undefined,
  options: CommentsOptions,
): Promise<CommandOutcome> {
  const { reading, state } = await openSelectedReview(revision, options, host);
  const secrets = describeCommentSecrets(reading, state);
  if (secrets && options.handoff === undefined) say(secrets);
  if (options.format === 'github') {
    const review = buildGitHubReview(reading, state, await new VersionTracer(reading.capture, host).diffWithMyers());
    await print(toJson(review));
    const limit = formatNumber(MAX_GITHUB_LENGTH);
    if (review.body.length > MAX_GITHUB_LENGTH)
      say(`GitHub refuses a body of over ${limit} characters. Split this one before you post it.`);
  } else {
    await print(options.json ? commentsToJson(reading, state) : formatMarkdownComments(reading, state));
  }
  sayProblems(state);
  return state.problems.length > 0 ? 'partial' : 'complete';
}

async function openSelectedReview(
  revision: string | undefined,
  options: ReviewOptions,
  host: CommandHost,
  { skipFolding = false } = {},
): Promise<OpenReview> {
  const { handoff, snapshot } = options;
  if (handoff !== undefined && revision !== undefined) refuse('Give a revision or --handoff, not both.');
  const review =
    handoff === undefined
      ? await openReview(await readLocally(revision, options, host, { skipFolding }), host)
      : await openHandoff(handoff, { folder: process.cwd(), skipFolding }, host);
  if (snapshot !== undefined) requireSnapshot(review.reading, snapshot);
  return review;
}

function toCommentRequest(options: CommentOptions): CommentRequest {
  const { suggest, at, side, reply, resolve, reopen, as: agent } = options;
  if (suggest !== undefined && !/:\d+(?:-\d+)?$/.test(at ?? '')) refuse('--suggest needs lines, as in --at PATH:LINE.');
  const message =
    suggest === undefined ? options.message : `${options.message ?? ''}\n\n${formatSuggestion(suggest)}`.trimStart();
  if (resolve !== undefined) return { kind: 'resolve', thread: resolve };
  if (reopen !== undefined) return { kind: 'reopen', thread: reopen };
  if (message === undefined) refuse('Give --message, --resolve or --reopen. To list comments, run "abridge comments".');
  if (side && at === undefined) refuse(SIDE_NEEDS_LINE);
  return reply === undefined ? { kind: 'open', message, agent } : { kind: 'reply', message, thread: reply, agent };
}

function sayProblems(state: ReviewState): void {
  for (const { message } of listReviewNotes(state)) say(escapeLabel(message));
}

/** Parses PATH[:LINE[-LINE]]. A changed file whose own name ends like that takes precedence. */
function parseLocation(at: string, side: Side | undefined, reading: Reading): Location {
  const wholeFile = findPathInDiff(at, reading);
  const [, name, first, last = first] = (wholeFile === undefined && /^(.+):(\d+)(?:-(\d+))?$/s.exec(at)) || [];
  if (name === undefined) {
    if (wholeFile === undefined && findPathInDiff(at.replace(/:.*$/s, ''), reading) !== undefined)
      refuse(`"${at}" is not a place. Write PATH, PATH:LINE or PATH:LINE-LINE.`);
    if (side) refuse(SIDE_NEEDS_LINE);
    return { path: wholeFile ?? toTreePath(at, reading) };
  }
  const lines = { start: Number(first), end: Number(last) };
  if (lines.start < 1 || lines.end < lines.start) refuse(`In "${at}", lines count from 1 and the lower comes first.`);
  return { path: findPathInDiff(name, reading) ?? toTreePath(name, reading), lines, side };
}

/** Tries the name as the diff has it, and then as a shell completes it from the working folder. */
function findPathInDiff(name: string, reading: Reading): string | undefined {
  return [name, toRootPath(name, reading)].find((each) => findFileEntries(reading.whole, each).length > 0);
}

function toTreePath(name: string, reading: Reading): string {
  return reading.capture.repository && existsSync(name) ? toRootPath(name, reading) : name;
}

function toRootPath(name: string, { capture }: Reading): string {
  const root = capture.repository?.workTree ?? process.cwd();
  return path.relative(root, path.resolve(name)).replaceAll(path.sep, '/');
}
