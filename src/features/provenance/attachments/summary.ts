import { count, formatNumber } from '../../../core/common/words.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { PullRequest, Tests } from './attachment.ts';

export function isSameCommit(named: string, commit: string | null): boolean {
  return named !== '' && (commit?.startsWith(named) ?? false);
}

/** "for 1a2b3c4d", and plainly so when that is not what is under review. */
export function forCommit(commit: string, head: string | null): string {
  return `for ${shortId(commit)}${isSameCommit(commit, head) ? '' : ', which is not the head of this change'}`;
}

function describeTests({ passed, failed, skipped }: Tests): string {
  const parts = Object.entries({ failed, passed, skipped }).flatMap(([word, amount]) =>
    amount > 0 ? `${formatNumber(amount)} ${word}` : [],
  );
  return `Tests: ${parts.join(', ') || 'none ran'}`;
}

export function describeResults(results: Tests | PullRequest, head: string | null): string {
  if (results.kind === 'tests') return `${describeTests(results)}, ${forCommit(results.commit, head)}`;
  const { number, checks, reviews, commit } = results;
  const failed = checks.filter(({ result }) => result === 'failed').length;
  const held = `${count(checks.length, 'check')}${failed > 0 ? ` (${failed} failed)` : ''} and ${count(reviews.length, 'review')}`;
  return `Pull request${number === null ? '' : ` #${number}`}: ${held}, ${forCommit(commit, head)}`;
}
