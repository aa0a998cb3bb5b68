import type { Session } from '../activity.ts';
import type { Change } from './change.ts';
import { commitLinks } from './commit-links.ts';
import { withRelativePaths } from './roots.ts';
import { namesIn, namesOf } from './roster.ts';

/** Whether a session could be linked to the change at all. One that cannot need not be held in memory. */
export function relevanceTo(change: Change, worktrees: readonly string[]): (session: Session) => boolean {
  const named = namesIn(change.commits);
  const added = change.files.flatMap(({ status, hunks }) =>
    status === 'added' ? hunks.flatMap(({ lines }) => lines) : [],
  );
  const ofNewFiles = new Set(added.flatMap(({ print, weight }) => (weight > 0 ? print : [])));
  return (found) => {
    const session = withRelativePaths(found, change, worktrees);
    const edits = session.actions.flatMap((action) => action.edits);
    return (
      namesOf(session).some((name) => named.has(name)) ||
      edits.some(
        ({ path, kind, added }) =>
          change.byName.has(path) || (kind !== 'update' && added.some((print) => ofNewFiles.has(print))),
      ) ||
      commitLinks(session, change.commits, [], worktrees).some(({ confidence }) => confidence === 'high')
    );
  };
}
