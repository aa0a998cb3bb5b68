// Follows a session's git commands, to know whether its work tree still held an edit.
import { memoized } from '../../../core/common/collections.ts';
import type { Action } from '../activity.ts';
import { changedNothing } from './agreement.ts';

/** With one argument. Two restore a file, and `-b` or `-c` takes the work along. */
const SWITCH =
  /\b(?:git (?:checkout|switch)|gh pr checkout) (?:-q |--quiet |--detach )*(-|\w[^\s;&|]*)(?= *(?:$|[;&|]|\d?>))/g;
const NO_BRANCH = /^HEAD$|\.[a-z]+$|\/$/;
const STASH = /\bgit stash(?! (?:list|show|drop|pop|apply|clear))/;
const UNSTASH = /\bgit stash (?:pop|apply)\b/;

const movesIn = memoized((action: Action) => {
  const isCommand = action.family !== 'inspect' && (!changedNothing(action) || action.tests);
  const command = isCommand ? action.summary : '';
  const targets = [...command.matchAll(SWITCH)].map(([, target = '']) => target);
  return { stashes: STASH.test(command), unstashes: UNSTASH.test(command), targets };
});

/** Leaves out what ran on another branch, or with the work stashed. A linked edit shows that the session is back. */
export function withEditInPlace(
  actions: readonly Action[],
  linked: ReadonlySet<Action>,
  branch: string | null,
): Action[] {
  let [isAway, wasAway, isStashed] = [false, false, false];
  return actions.filter((action) => {
    if (linked.has(action)) {
      [isAway, isStashed] = [false, false];
      return true;
    }
    const { stashes, unstashes, targets } = movesIn(action);
    let leaves = stashes;
    if (stashes || unstashes) isStashed = !unstashes;
    for (const target of targets) {
      const isHome = branch === target || (branch?.endsWith(`/${target}`) ?? false);
      if (isHome || !NO_BRANCH.test(target)) [isAway, wasAway] = [target === '-' ? wasAway : !isHome, isAway];
      leaves ||= isAway;
    }
    return !isAway && !isStashed && !leaves;
  });
}
