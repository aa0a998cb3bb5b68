// Finds out whether a selection has moved on since its capture, without storing or fetching anything.
import { Refusal } from '../../core/common/errors.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { withTempFolder } from '../../platform/store/content-store.ts';
import type { Capture } from './capture.ts';
import { compileFilter } from './filter.ts';
import { findTree, resolveSelection } from './resolve.ts';
import type { CaptureScope, GitSelection } from './selection.ts';
import { writeUncommittedTree } from './uncommitted.ts';

/** Makes "the current branch" go on meaning the one that was captured, whatever is checked out or renamed later. */
export function fixSelectionBranch(
  selection: GitSelection | null,
  { kind, branch }: CaptureScope,
): GitSelection | null {
  if (!selection || selection.kind === 'pull' || kind !== 'branch' || branch === null) return selection;
  if (selection.kind !== 'revision') return { ...selection, kind, name: branch };
  return selection.spec === 'HEAD' ? selection : { kind, name: branch, base: selection.base, filter: selection.filter };
}

export async function explainStaleness(
  capture: Capture,
  selection: GitSelection | null,
  host: GitHost,
): Promise<string | undefined> {
  const same = fixSelectionBranch(selection, capture.scope);
  const reasons = {
    head: `${capture.scope.head?.label ?? 'The branch'} has moved`,
    files: 'The uncommitted work has changed',
    base: 'The base has moved',
  };
  try {
    const moved = same && (await findWhatMoved(capture, same, host));
    return moved ? `${reasons[moved]} since this snapshot.` : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `This snapshot may be out of date. ${error.message}`;
  }
}

export async function findWhatMoved(
  { repository, snapshot, scope }: Capture,
  selection: GitSelection,
  host: GitHost,
): Promise<'head' | 'files' | 'base' | undefined> {
  if (!repository || !snapshot.trees) return undefined;
  const refs = new Refs(repository, host);
  const { scope: now, to } = await resolveSelection(refs, selection);
  if ('commit' in to) {
    if (to.commit !== scope.head?.commit) return 'head';
  } else {
    const { tree, conflicted } = await withTempFolder('abridge-check-', (scratch) =>
      writeUncommittedTree(repository, host, to.uncommitted, scratch),
    );
    // A conflict that is resolved to our side leaves the tree as it was.
    const unmerged = conflicted.filter(compileFilter(selection.filter));
    if (tree !== snapshot.trees.new || unmerged.join('\0') !== snapshot.conflicted.join('\0')) return 'files';
  }
  return (await findTree(refs, now.base?.commit)) === snapshot.trees.old ? undefined : 'base';
}
