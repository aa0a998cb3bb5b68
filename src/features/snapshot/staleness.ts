import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Refusal } from '../../core/common/errors.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import type { Capture } from './capture.ts';
import { passing } from './filter.ts';
import { resolveSelection, treeOf } from './resolve.ts';
import type { GitSelection, Scope } from './selection.ts';
import { writeUncommittedTree } from './uncommitted.ts';

/** "The current branch" goes on meaning the one that was captured, whatever is checked out or renamed later. */
export function sameSelection(selection: GitSelection | null, { kind, branch }: Scope): GitSelection | null {
  if (!selection || kind !== 'branch' || branch === null) return selection;
  if (selection.kind !== 'revision') return { ...selection, kind, name: branch };
  return selection.spec === 'HEAD' ? selection : { kind, name: branch, base: selection.base, filter: selection.filter };
}

export async function whyStale(
  capture: Capture,
  selection: GitSelection | null,
  host: GitHost,
): Promise<string | undefined> {
  const same = sameSelection(selection, capture.scope);
  const subjects = {
    head: `${capture.scope.head?.label ?? 'The branch'} has moved`,
    files: 'The uncommitted work has changed',
    base: 'The base has moved',
  };
  try {
    const moved = same && (await whatMoved(capture, same, host));
    return moved ? `${subjects[moved]} since this snapshot.` : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `This snapshot may be out of date. ${error.message}`;
  }
}

/** What has moved since a capture: the commits, the files or the base. Nothing is stored or fetched to find out. */
export async function whatMoved(
  capture: Capture,
  selection: GitSelection,
  host: GitHost,
): Promise<'head' | 'files' | 'base' | undefined> {
  const { repository, snapshot } = capture;
  if (!repository || !snapshot.trees) return undefined;
  const refs = new Refs(repository, host);
  const { from, to } = await resolveSelection({ repository, refs, env: host.env }, selection);

  if ('commit' in to) {
    if (to.commit !== capture.scope.head?.commit) return 'head';
  } else {
    const scratch = await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-check-'));
    const written = writeUncommittedTree(repository, host, to.uncommitted, scratch);
    const { tree, conflicted } = await written.finally(() => removeFolder(scratch));
    // A conflict that is settled for our side leaves the tree as it was.
    const unmerged = conflicted.filter(passing(selection.filter));
    if (tree !== snapshot.trees.new || unmerged.join('\0') !== snapshot.conflicted.join('\0')) return 'files';
  }
  return (await treeOf(from, repository, refs)) === snapshot.trees.old ? undefined : 'base';
}
