import os from 'node:os';
import path from 'node:path';
import { digest } from '../../core/common/digest.ts';

/** Where a store keeps what must last, and what it may evict. */
export interface StoreLocation {
  readonly data: string;
  readonly cache: string;
}

/** A repository's store is shared by its worktrees. Patches, which have no repository, use the user's folders. */
export function locateStore(gitCommonDir: string | undefined, env: NodeJS.ProcessEnv): StoreLocation {
  const root = env.ABRIDGE_HOME ? path.resolve(env.ABRIDGE_HOME) : gitCommonDir && path.join(gitCommonDir, 'abridge');
  return root ? { data: root, cache: root } : locateUserStore(env);
}

/** Returns the repository's store, then the user's, which is the fallback when the first cannot be written. */
export function listStoreRoots(
  part: keyof StoreLocation,
  gitCommonDir: string | undefined,
  env: NodeJS.ProcessEnv,
): string[] {
  return [...new Set([locateStore(gitCommonDir, env)[part], locateStore(undefined, env)[part]])];
}

/** Names a repository's folder within a store. Every store but the repository's own may serve several repositories. */
export function nameOwnerFolder(root: string, gitCommonDir: string | undefined): string {
  if (!gitCommonDir) return 'patches';
  return path.dirname(root) === gitCommonDir ? 'own' : digest(gitCommonDir).slice(0, 32);
}

/** This must follow the given environment, and the libraries for it read only the process's own. */
function locateUserStore(env: NodeJS.ProcessEnv): StoreLocation {
  const inHome = (...parts: string[]): string => path.join(env.HOME || env.USERPROFILE || os.homedir(), ...parts);
  if (process.platform === 'win32') {
    const root = path.join(env.LOCALAPPDATA || inHome('AppData', 'Local'), 'abridge');
    return { data: path.join(root, 'Data'), cache: path.join(root, 'Cache') };
  }
  if (process.platform === 'darwin') {
    return { data: inHome('Library', 'Application Support', 'abridge'), cache: inHome('Library', 'Caches', 'abridge') };
  }
  return {
    data: path.join(env.XDG_DATA_HOME || inHome('.local', 'share'), 'abridge'),
    cache: path.join(env.XDG_CACHE_HOME || inHome('.cache'), 'abridge'),
  };
}
