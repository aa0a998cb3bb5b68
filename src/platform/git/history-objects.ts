// Objects outside a snapshot's own trees: each commit's diff, and files that other tools keep in refs.
import { decodeText } from '../../core/diff/text.ts';
import { repositoryEnv } from './environment.ts';
import { DIFF_OPTIONS, withNeutralGit, type ObjectSource } from './objects.ts';
import { Refs } from './refs.ts';
import type { Repository } from './repository.ts';
import { GitError, runGit, type GitHost } from './run.ts';

export interface FetchingHost extends GitHost {
  /** Called before git uses the network. A host that cannot announce a fetch gets none. */
  readonly onFetch?: () => void;
}

const MAX_COMMIT_DIFF_BYTES = 32 * 2 ** 20;
const LINE_FEED = 0x0a;

const asInput = (ids: readonly string[]): string => ids.map((id) => `${id}\n`).join('');

export function objectsOf({ objectFormat, objectsDir }: Repository): ObjectSource {
  return { format: objectFormat, folders: [objectsDir] };
}

/** False where nothing could be fetched: it is no partial clone, the host does not allow it, or it failed. */
async function fetchFor(
  repository: Repository,
  host: FetchingHost,
  args: readonly string[],
  ids: readonly string[],
): Promise<boolean> {
  if (!host.onFetch) return false;
  const keys = [...(await new Refs(repository, host).read()).config.keys()];
  if (!keys.some((key) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key))) return false;
  host.onFetch();
  const call = { cwd: repository.cwd, env: repositoryEnv(host.env), input: asInput(ids) };
  return runGit(host, args, call).then(() => true, failedInGit);
}

function failedInGit(error: unknown): false {
  if (!(error instanceof GitError)) throw error;
  return false;
}

/** Gives each commit's own diff in turn, save for merges and huge ones. False if git lacks the objects for some. */
export async function eachCommitDiff(
  repository: Repository,
  host: FetchingHost,
  commits: readonly string[],
  use: (commit: string, diff: string) => void,
): Promise<boolean> {
  const attempt = (): Promise<boolean> =>
    withNeutralGit(objectsOf(repository), host, (_, stream) =>
      splitByCommit(stream(['diff-tree', '--stdin', '--root', ...DIFF_OPTIONS, '-U0'], asInput(commits)), use),
    ).then(() => true, failedInGit);
  const needingBlobs = ['diff-tree', '--stdin', '--root', '-r', '--shortstat', '--no-ext-diff', '--no-textconv'];
  if (commits.length === 0 || (await attempt())) return true;
  return (await fetchFor(repository, host, needingBlobs, commits)) && attempt();
}

/** Every line of a diff has a prefix, so a bare id can only start the next commit. */
async function splitByCommit(
  output: AsyncIterable<Buffer>,
  use: (commit: string, diff: string) => void,
): Promise<void> {
  let commit: string | undefined;
  let [parts, size]: [Buffer[], number] = [[], 0];
  let unfinished: Buffer[] = [];
  const add = (part: Buffer): void => void ((size += part.length) <= MAX_COMMIT_DIFF_BYTES && parts.push(part));
  const finish = (): void => {
    if (commit && size <= MAX_COMMIT_DIFF_BYTES) use(commit, decodeText(Buffer.concat(parts)));
    [parts, size] = [[], 0];
  };
  for await (const chunk of output) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinished, chunk.subarray(0, end)]);
      let from = 0;
      for (const { 0: line, index } of lines.toString('latin1').matchAll(/(?<=^|\n)[0-9a-f]{40,64}\n/g)) {
        add(lines.subarray(from, index));
        finish();
        [commit, from] = [line.trim(), index + line.length];
      }
      add(lines.subarray(from));
      unfinished = [];
    }
    unfinished.push(chunk.subarray(end));
  }
  finish();
}

/** Blob ids by path, under these folders or under all. Empty if git lacks the tree. */
export async function filesUnder(
  repository: Repository,
  host: GitHost,
  commit: string,
  folders: readonly string[],
): Promise<Map<string, string>> {
  const args = ['ls-tree', '-r', '-z', commit, '--', ...folders];
  const listing = await withNeutralGit(objectsOf(repository), host, (git) => git(args)).catch(failedInGit);
  const entries = (listing || '').toString().matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g);
  return new Map([...entries].map(([, blob = '', path = '']) => [path, blob]));
}

/** Those of the blobs that are here, after fetching what a partial clone lacks. */
export async function obtainBlobs(
  repository: Repository,
  host: FetchingHost,
  blobs: readonly string[],
): Promise<Set<string>> {
  if (blobs.length === 0) return new Set();
  const check = ['cat-file', '--batch-check'];
  const present = async (): Promise<Set<string>> => {
    const answers = await withNeutralGit(objectsOf(repository), host, (git) => git(check, { input: asInput(blobs) }));
    return new Set(answers.toString().match(/^\w+(?= blob )/gm));
  };
  const here = await present();
  const absent = blobs.filter((blob) => !here.has(blob));
  return absent.length > 0 && (await fetchFor(repository, host, check, absent)) ? present() : here;
}

/** The blobs as one stream, each starting on a line of its own. */
export function withBlobStream<T>(
  repository: Repository,
  host: GitHost,
  blobs: readonly string[],
  use: (bytes: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  return withNeutralGit(objectsOf(repository), host, (_, stream) => {
    async function* joined(): AsyncGenerator<Buffer> {
      let last = LINE_FEED;
      for (const blob of blobs) {
        if (last !== LINE_FEED) yield Buffer.of(LINE_FEED);
        for await (const chunk of stream(['cat-file', 'blob', blob])) {
          last = chunk.at(-1) ?? last;
          yield chunk;
        }
      }
    }
    return use(joined());
  });
}
