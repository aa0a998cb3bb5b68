// Exports open comments as Markdown or for GitHub, and warns of secrets in an export.
import { count, listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import {
  contains,
  isChange,
  isOnSide,
  rowSide,
  sidePath,
  SIDES,
  type Diff,
  type Hunk,
  type Side,
  type Span,
} from '../../core/diff/model.ts';
import { codeSpan, fenced, inertQuotation, prose, quotation } from '../../core/reading/markdown.ts';
import { linesWithSecrets } from '../../core/secrets/find.ts';
import { rowsWithSecrets } from '../../core/secrets/in-diff.ts';
import { locateFindings } from '../reading/findings.ts';
import type { Reading } from '../reading/reading.ts';
import type { Comment } from './comments.ts';
import type { PlacedThread, ReviewState } from './review-store.ts';
import { describeExcludedThreads, shortenThreadId } from './reviewing.ts';
import { describeComments, describePlace, describeWriter, formatQuote, listOpenThreads, PLACE_STATES } from './text.ts';

/** The body of `POST /repos/{owner}/{repo}/pulls/{number}/reviews`. */
interface GitHubReview {
  readonly commit_id?: string;
  readonly event: 'COMMENT';
  readonly body: string;
  readonly comments: (GitHubPlace & { readonly body: string })[];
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

export function formatMarkdownComments(reading: Reading, state: ReviewState): string {
  const sections = listOpenThreads(state).map((thread) =>
    formatSection(thread, `Id ${codeSpan(shortenThreadId(thread))}`),
  );
  const title = `# Review of ${codeSpan(reading.capture.scope.title)}`;
  return `${[title, ...formatPreamble(reading, state), ...sections].join('\n\n')}\n`;
}

/**
 * GitHub refuses a whole review for one line that is not in its diff, so whatever is in doubt goes into the body.
 * `onGitHub` is the change in git's default alignment, as GitHub shows it.
 */
export function buildGitHubReview(reading: Reading, state: ReviewState, onGitHub = reading.whole.diff): GitHubReview {
  const { kind, head } = reading.capture.scope;
  const comments: GitHubReview['comments'] = [];
  const sections = formatPreamble(reading, state);
  for (const thread of listOpenThreads(state)) {
    const place = (kind === 'patch' || head?.commit) && findGitHubPlace(onGitHub, thread);
    // GitHub's call takes no replies, so they follow in the same comment if they fit.
    const texts = thread.comments.map((comment, index) => labelComment(comment, index) ?? prose(comment.body));
    const bodies = [[texts.join('\n\n')], texts].find((each) =>
      each.every(({ length }) => length <= MAX_GITHUB_LENGTH),
    );
    if (place && bodies) comments.push(...bodies.map((body) => ({ ...place, body })));
    else sections.push(formatSection(thread));
  }
  return { ...(head?.commit && { commit_id: head.commit }), event: 'COMMENT', body: sections.join('\n\n'), comments };
}

function formatPreamble({ capture: { scope, snapshot } }: Reading, state: ReviewState): string[] {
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

function formatSection(thread: PlacedThread, id?: string): string {
  const place = thread.place.path === null ? describePlace(thread) : codeSpan(describePlace(thread));
  const state = PLACE_STATES[thread.place.state];
  const quote = formatQuote(thread);
  return [
    `## ${place}${state && ` (${state})`}`,
    ...(id ? [id] : []),
    ...(quote.length > 0 ? [fenced(quote, 'diff')] : []),
    ...thread.comments.map((comment, index) => labelComment(comment, index) ?? quotation(comment.body)),
  ].join('\n\n');
}

/** Returns undefined for the reviewer's opening comment, which needs no label. */
function labelComment(comment: Comment, index: number): string | undefined {
  const writer = describeWriter(comment);
  if (writer) return `${codeSpan(writer)}:\n\n${inertQuotation(comment.body)}`;
  return index > 0 ? `Reply:\n\n${quotation(comment.body)}` : undefined;
}

function findGitHubPlace(
  { files }: Diff,
  { topic, place: { state, entry, lines } }: PlacedThread,
): GitHubPlace | undefined {
  if (state !== 'current' || !entry || !lines || !topic.lines) return undefined;
  const ownSide = topic.lines.side;
  const [file, again] = files.filter((each) => sidePath(each, ownSide) === sidePath(entry.file, ownSide));
  if (!file || again || file.content !== 'text' || file.status === 'typechange') return undefined;
  if (!file.hunks.some((hunk) => isShownOnGitHub(hunk, ownSide, lines))) return undefined;
  const side = ownSide === 'old' ? 'LEFT' : 'RIGHT';
  const place = { path: file.path, line: lines.end, side } as const;
  return lines.end > lines.start ? { ...place, start_line: lines.start, start_side: side } : place;
}

/** A patch may have more context than GitHub shows. */
function isShownOnGitHub({ rows }: Hunk, side: Side, lines: Span): boolean {
  const isNearChange = (at: number): boolean =>
    rows.slice(Math.max(0, at - GITHUB_CONTEXT), at + GITHUB_CONTEXT + 1).some(isChange);
  const shown = rows.filter((row, at) => isOnSide(row, side) && contains(lines, row[side]) && isNearChange(at));
  return shown.length === lines.end - lines.start + 1;
}

/** Returns a warning if there is any secret. The HTML page holds every row of the diff and every comment. */
export function describePageSecrets(reading: Reading, { threads }: ReviewState): string | undefined {
  const findings = locateFindings(reading).flatMap(({ kind, entry, line }) =>
    kind === 'secret' ? `${entry.file.path}:${line}` : [],
  );
  const rows = reading.whole.diff.files.flatMap((file) =>
    SIDES.flatMap((side) => rowsWithSecrets(file, side, new Map())).map((row) => `${file.path}:${row[rowSide(row)]}`),
  );
  return describeSecrets([...findings, ...rows, ...findThreadSecrets(reading, threads)]);
}

export function describeCommentSecrets(reading: Reading, state: ReviewState): string | undefined {
  return describeSecrets(findThreadSecrets(reading, listOpenThreads(state)));
}

function findThreadSecrets(reading: Reading, threads: readonly PlacedThread[]): string[] {
  const found = new Set(locateFindings(reading).flatMap(({ kind, diffLine }) => (kind === 'secret' ? diffLine : [])));
  return threads.flatMap(({ topic: { path, quote }, place, comments }) => {
    const text = [...quote.map((row) => row.slice(1)), ...comments.map(({ body }) => body)].join('\n');
    const hasSecret = place.rows.some(({ line }) => found.has(line)) || linesWithSecrets(text, path ?? '').length > 0;
    return hasSecret ? `a comment on ${path ?? 'the whole change'}` : [];
  });
}

function describeSecrets(places: readonly string[]): string | undefined {
  if (places.length === 0) return undefined;
  return `This export holds what looks like a secret, unmasked: ${escapeLabel(listSome([...new Set(places)]))}.`;
}
