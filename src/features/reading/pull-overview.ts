// The overview's rows about a pull request: what it says, how its checks stand, and what others have said.
import { groupBy } from '../../core/common/collections.ts';
import { formatNumber, listSome, wrapWords } from '../../core/common/words.ts';
import type { StoredPull } from '../snapshot/pull-requests.ts';

const WIDTH = 80;
const VERBS = {
  approve: 'approved',
  'request-changes': 'asked for changes',
  comment: 'commented',
  dismissed: 'was dismissed',
  pending: 'has a review pending',
};

/** The rows are not escaped yet. */
export function listPullRows(pull: StoredPull, head: string | null | undefined): string[] {
  const { number, title, author, state, description, reviews, conversation } = pull;
  const remarks = [...reviews, ...conversation].filter(({ body }) => body.trim() !== '').sort((a, b) => a.at - b.at);
  return [
    `#${number} ${title} · by ${author} · ${state}`,
    // The checks are those of the head that was last read.
    ...(head === pull.head.commit ? describeChecks(pull) : []),
    ...describeVerdicts(pull),
    ...toRows(description),
    ...remarks.flatMap((remark) => [`${remark.author} wrote:`, ...toRows(remark.body)]),
  ];
}

function describeChecks({ checks }: StoredPull): string[] {
  const byState = groupBy(checks, ({ state }) => state);
  const parts = (['failed', 'running', 'passed', 'skipped'] as const).flatMap((state) => {
    const names = byState.get(state)?.map(({ name }) => name) ?? [];
    const which = state === 'failed' ? ` (${listSome(names)})` : '';
    return names.length > 0 ? `${formatNumber(names.length)} ${state}${which}` : [];
  });
  return parts.length > 0 ? [`Checks: ${parts.join(', ')}`] : [];
}

function describeVerdicts({ reviews, head }: StoredPull): string[] {
  const verdicts = reviews.filter(({ state }) => state !== 'comment');
  const latest = [...new Map(verdicts.map((review) => [review.author, review])).values()];
  const parts = latest.map(
    ({ author, state, commit }) => `${author} ${VERBS[state]}${commit === head.commit ? '' : ' (an earlier commit)'}`,
  );
  return parts.length > 0 ? [`Reviews: ${parts.join(', ')}`] : [];
}

/** A template's instructions are in HTML comments, which the forge does not show either. */
function toRows(markdown: string): string[] {
  const lines = markdown.replace(/^ {0,3}<!--[^]*?-->/gm, '').split('\n');
  return lines.flatMap((line) => wrapWords(line, WIDTH)).map((row) => `  ${row}`);
}
