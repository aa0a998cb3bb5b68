import { refuse } from '../../../../core/common/errors.ts';
import type { PlacedThread, ReviewState } from '../../review-store.ts';
import { describeExcludedThreads } from '../../reviewing.ts';

export function requireOpenThreads(state: ReviewState): PlacedThread[] {
  const open = state.threads.filter(({ resolved }) => !resolved);
  const [next = 'Press C on a line of the reading diff to write one.'] = describeExcludedThreads(state);
  return open.length > 0 ? open : refuse(`There is no open comment here. ${next}`);
}
