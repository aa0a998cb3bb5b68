// Exports open comments as Markdown or for GitHub, and warns of secrets in an export.
import { count, listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { rowSide, SIDES } from '../../core/diff/model.ts';
import { codeSpan, fenced, inertQuotation, prose, quotation } from '../../core/reading/markdown.ts';
import { linesWithSecrets } from '../../core/secrets/find.ts';
import { rowsWithSecrets } from '../../core/secrets/in-diff.ts';
import type { InlineComment } from '../../platform/forge/forge.ts';
import { MAX_GITHUB_LENGTH, toGitHubReview, type GitHubReview } from '../../platform/forge/github/review-json.ts';
import { locateFindings } from '../reading/findings.ts';
import type { Reading } from '../reading/reading.ts';
import type { Comment } from './comments.ts';
import { findInlinePlace } from './inline-place.ts';
import type { PlacedThread, ReviewState } from './review-store.ts';
import { describeExcludedThreads, shortenThreadId } from './reviewing.ts';
import { describeComments, describePlace, describeWriter, formatQuote, listOpenThreads, PLACE_STATES } from './text.ts';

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
  const comments: InlineComment[] = [];
  const threads = listOpenThreads(state).flatMap((thread) => {
    const unposted = thread.comments.filter(({ author, isPosted }) => author === undefined && !isPosted);
    return unposted.length > 0 ? { ...thread, comments: unposted } : [];
  });
  const sections = formatPreamble(reading, { ...state, threads });
  for (const thread of threads) {
    const place = (kind === 'patch' || head?.commit) && findInlinePlace(onGitHub, thread);
    // GitHub's call takes no replies, so they follow in the same comment if they fit.
    const texts = thread.comments.map((comment, index) => labelComment(comment, index) ?? prose(comment.body));
    const bodies = [[texts.join('\n\n')], texts].find((each) =>
      each.every(({ length }) => length <= MAX_GITHUB_LENGTH),
    );
    if (place && bodies) comments.push(...bodies.map((body) => ({ ...place, body })));
    else sections.push(formatSection(thread));
  }
  return toGitHubReview({ verdict: 'comment', commit: head?.commit ?? '', body: sections.join('\n\n'), comments });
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
