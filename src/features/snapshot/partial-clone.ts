import { Refusal } from '../../core/common/errors.ts';
import { objectEnv, repositoryEnv } from '../../platform/git/environment.ts';
import type { ObjectSource, Trees } from '../../platform/git/objects.ts';
import type { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { GitError, runGit, type GitHost } from '../../platform/git/run.ts';
import { diffFiltered, passing, type Filtered } from './filter.ts';
import type { PathFilter } from './selection.ts';

export interface FetchingHost extends GitHost {
  /** Called before git uses the network. */
  readonly onFetch?: () => void;
}

/** The neutral repository has no remote, so a partial clone's missing blobs are fetched in the real one. */
export async function diffOrFetch(
  { repository, refs, host }: { repository: Repository; refs: Refs; host: FetchingHost },
  objects: ObjectSource,
  trees: Trees,
  filter: PathFilter | undefined,
): Promise<Filtered> {
  try {
    return await diffFiltered(objects, host, trees, filter && passing(filter));
  } catch (error) {
    const keys = [...(await refs.read()).config.keys()];
    const isPartialClone = keys.some((key) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key));
    if (!(error instanceof GitError) || !isPartialClone) throw error;
  }
  host.onFetch?.();
  const borrowed = objects.folders.filter((folder) => folder !== repository.objectsDir);
  const env = { ...repositoryEnv(host.env), ...objectEnv([repository.objectsDir, ...borrowed]) };
  const args = ['diff-tree', '-r', '--numstat', '--no-ext-diff', '--no-textconv', trees.old, trees.new, '--'];
  await runGit(host, args, { cwd: repository.cwd, env }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const next = 'Check the connection and your credentials with "git fetch".';
    throw new Refusal(
      'context_unavailable',
      `This partial clone lacks files that could not be fetched. ${next} ${error.message}`,
    );
  });
  return diffFiltered(objects, host, trees, filter && passing(filter));
}
