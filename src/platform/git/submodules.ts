// The commits that a submodule's two ids stand for.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { DiffFile } from '../../core/diff/model.ts';
import { repositoryEnv } from './environment.ts';
import type { Repository } from './repository.ts';
import { GitError, runGit, type GitHost } from './run.ts';

export interface SubmoduleCommit {
  readonly subject: string;
  /** The submodule goes back, or to another line of work, and so loses this commit. */
  readonly isDropped: boolean;
}

const LOG = [
  'log',
  '--left-right',
  '--reverse',
  '--no-show-signature',
  '--no-color',
  '--encoding=UTF-8',
  '--format=%m%s',
];

/** Oldest first. Undefined where the submodule is not cloned here, or has not fetched them. */
export async function commitsInSubmodule(
  { workTree, commonDir }: Repository,
  file: DiffFile,
  host: GitHost,
): Promise<SubmoduleCommit[] | undefined> {
  const places = [
    ...(workTree ? [path.join(workTree, file.path, '.git')] : []),
    path.join(commonDir, 'modules', file.path),
  ];
  const gitDir = file.path.split('/').includes('..') ? undefined : places.find(existsSync);
  if (!gitDir) return undefined;
  const env = { ...repositoryEnv(host.env), GIT_DIR: gitDir, GIT_WORK_TREE: commonDir, GIT_NO_LAZY_FETCH: '1' };
  const range = `${file.old.blob}...${file.new.blob}`;
  const log = await runGit(host, [...LOG, range, '--'], { cwd: commonDir, env }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    return undefined;
  });
  const lines = log?.toString().split('\n').slice(0, -1);
  return lines?.map((line) => ({ subject: line.slice(1), isDropped: line.startsWith('<') }));
}
