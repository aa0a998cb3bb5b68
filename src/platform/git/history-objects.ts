// Objects outside a snapshot's own trees: each commit's diff, a submodule's commits, and files that other tools keep in refs.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { DiffFile } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import {
  DIFF_OPTIONS,
  inspectObjects,
  joinInputLines,
  runNeutralGit,
  withNeutralGit,
  type ObjectSource,
} from './objects.ts';
import { Refs } from './refs.ts';
import type { Repository } from './repository.ts';
import { ignoreGitError, PLAIN_LOG, runInRepository, type GitHost } from './run.ts';

export interface FetchingHost extends GitHost {
  /** Called before git uses the network. Without it, the functions in this file fetch nothing. */
  readonly onFetch?: () => void;
}

type OnCommitDiff = (commit: string, diff: string) => void;

const MAX_COMMIT_DIFF_BYTES = 32 * 2 ** 20;
const LINE_FEED = 0x0a;

export function locateObjects({ objectFormat, objectsDir }: Repository): ObjectSource {
  return { format: objectFormat, folders: [objectsDir] };
}

/** Runs a command that makes a partial clone fetch what the ids need. Returns whether it did. */
async function fetchMissing(
  repository: Repository,
  host: FetchingHost,
  args: string[],
  ids: readonly string[],
): Promise<boolean> {
  if (!host.onFetch || !(await new Refs(repository, host).isPartialClone())) return false;
  host.onFetch();
  return !!(await runInRepository(repository, host, args, { input: joinInputLines(ids) }).catch(ignoreGitError));
}

/** Passes on each commit's own diff, except for merges and huge ones. Returns false if git lacks the objects for some. */
export async function forEachCommitDiff(
  repository: Repository,
  host: FetchingHost,
  commits: readonly string[],
  use: OnCommitDiff,
): Promise<boolean> {
  const attempt = async (): Promise<boolean> =>
    !!(await withNeutralGit(locateObjects(repository), host, async (_, stream) => {
      await splitCommitDiffs(
        stream(['diff-tree', '--stdin', '--root', ...DIFF_OPTIONS, '-U0'], joinInputLines(commits)),
        use,
      );
      return true;
    }).catch(ignoreGitError));
  if (commits.length === 0 || (await attempt())) return true;
  const readAllBlobs = ['diff-tree', '--stdin', '--root', '-r', '--shortstat', '--no-ext-diff', '--no-textconv'];
  return (await fetchMissing(repository, host, readAllBlobs, commits)) && attempt();
}

/** Every line of a diff has a prefix, so a bare id can only start the next commit. */
async function splitCommitDiffs(output: AsyncIterable<Buffer>, use: OnCommitDiff): Promise<void> {
  let current = { commit: '', parts: [] as Buffer[], size: 0 };
  let unfinishedLine: Buffer[] = [];
  const add = (part: Buffer): void => {
    current.size += part.length;
    if (current.size <= MAX_COMMIT_DIFF_BYTES) current.parts.push(part);
  };
  const finish = ({ commit, parts, size } = current): void => {
    if (commit && size <= MAX_COMMIT_DIFF_BYTES) use(commit, decodeText(Buffer.concat(parts)));
  };
  for await (const chunk of output) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinishedLine, chunk.subarray(0, end)]);
      let start = 0;
      for (const { 0: line, index } of lines.toString('latin1').matchAll(/(?<=^|\n)[0-9a-f]{40,64}\n/g)) {
        add(lines.subarray(start, index));
        finish();
        current = { commit: line.trim(), parts: [], size: 0 };
        start = index + line.length;
      }
      add(lines.subarray(start));
      unfinishedLine = [];
    }
    unfinishedLine.push(chunk.subarray(end));
  }
  finish();
}

/** Returns blob ids by path, for the given folders or else the whole tree. The map is empty if git lacks the tree. */
export async function listTreeBlobs(
  repository: Repository,
  host: GitHost,
  commit: string,
  folders: readonly string[],
): Promise<Map<string, string>> {
  const args = ['ls-tree', '-r', '-z', commit, '--', ...folders];
  const listing = await runNeutralGit(locateObjects(repository), host, args).catch(ignoreGitError);
  const entries = (listing ?? '').toString().matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g);
  return new Map([...entries].map(([, blob = '', file = '']) => [file, blob]));
}

/** Fetches the blobs that a partial clone lacks, and returns those that are then present. */
export async function obtainBlobs(
  repository: Repository,
  host: FetchingHost,
  blobs: readonly string[],
): Promise<Set<string>> {
  if (blobs.length === 0) return new Set();
  const listPresent = async (): Promise<Set<string>> => {
    const objects = await withNeutralGit(locateObjects(repository), host, (git) => inspectObjects(git, blobs));
    return new Set(objects.flatMap(({ id, type }) => (type === 'blob' ? id : [])));
  };
  const present = await listPresent();
  const absent = blobs.filter((blob) => !present.has(blob));
  const hasFetched = absent.length > 0 && (await fetchMissing(repository, host, ['cat-file', '--batch-check'], absent));
  return hasFetched ? listPresent() : present;
}

/** Streams the blobs one after another, each starting on a line of its own. */
export function withBlobStream<T>(
  repository: Repository,
  host: GitHost,
  blobs: readonly string[],
  use: (bytes: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  return withNeutralGit(locateObjects(repository), host, (_, stream) => {
    async function* joinBlobs(): AsyncGenerator<Buffer> {
      let lastByte = LINE_FEED;
      for (const blob of blobs) {
        if (lastByte !== LINE_FEED) yield Buffer.of(LINE_FEED);
        for await (const chunk of stream(['cat-file', 'blob', blob])) {
          lastByte = chunk.at(-1) ?? lastByte;
          yield chunk;
        }
      }
    }
    return use(joinBlobs());
  });
}

/**
 * Lists the commits between a submodule's two ids, oldest first. A dropped one is reachable only from the old id.
 * Returns undefined if the submodule is not cloned here, or has not fetched them.
 */
export async function listSubmoduleCommits(
  { workTree, commonDir }: Repository,
  file: DiffFile,
  host: GitHost,
): Promise<{ subject: string; isDropped: boolean }[] | undefined> {
  const candidates = [
    workTree ? path.join(workTree, file.path, '.git') : [],
    path.join(commonDir, 'modules', file.path),
  ];
  const gitDir = file.path.split('/').includes('..') ? undefined : candidates.flat().find(existsSync);
  if (!gitDir) return undefined;
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: commonDir, GIT_NO_LAZY_FETCH: '1' };
  const range = `${file.old.blob}...${file.new.blob}`;
  const args = [...PLAIN_LOG, '--left-right', '--reverse', '--encoding=UTF-8', '--format=%m%s', range, '--'];
  const log = await runInRepository({ cwd: commonDir }, host, args, { env }).catch(ignoreGitError);
  const lines = log?.toString().split('\n').slice(0, -1);
  return lines?.map((line) => ({ subject: line.slice(1), isDropped: line.startsWith('<') }));
}
