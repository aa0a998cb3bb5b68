// What a repository says about its branches and commits, with no blob read.
import { decodeText } from '../../core/diff/text.ts';
import { Refs, type Branch } from '../../platform/git/refs.ts';
import { openRepository, type Repository } from '../../platform/git/repository.ts';
import { PLAIN_LOG, runInRepository, type GitHost } from '../../platform/git/run.ts';
import { rememberBase } from './base.ts';
import type { Capture } from './capture.ts';

export interface LoggedCommit {
  readonly id: string;
  readonly subject: string;
  readonly message: string;
  /** The time when it was authored, which a rebase or an amendment keeps. */
  readonly at: number;
  readonly committedAt: number;
  /** `NAME <ADDRESS>`. */
  readonly author: string;
}

const FULL_LOG = [
  ...PLAIN_LOG,
  '-z',
  '--no-notes',
  '--encoding=UTF-8',
  '--topo-order',
  '--format=%H %at %ct %an <%ae>%n%B',
];

async function openRefs(folder: string, host: GitHost): Promise<Refs> {
  return new Refs(await openRepository(folder, host), host);
}

export async function listBranches(folder: string, host: GitHost): Promise<readonly Branch[]> {
  return (await (await openRefs(folder, host)).read()).branches;
}

/** Lists the latest commits of HEAD. */
export async function listCommits(folder: string, host: GitHost): Promise<{ id: string; subject: string }[]> {
  const log = await (await openRefs(folder, host)).tryAsk(...PLAIN_LOG, '-200', '--format=%H %s', 'HEAD', '--');
  return [...log.matchAll(/(\w+) ([^\n]*)\n/g)].map(([, id = '', subject = '']) => ({ id, subject }));
}

export async function setBase(
  folder: string,
  choice: { branch: string; base: string | null },
  host: GitHost,
): Promise<string | undefined> {
  return rememberBase(await openRefs(folder, host), choice);
}

/** Lists the newest commits that `head` has and `base` lacks, oldest first. */
export async function listCommitRange(
  repository: Repository,
  host: GitHost,
  { base, head, max: most }: { readonly base: string | null; readonly head: string; readonly max: number },
): Promise<LoggedCommit[]> {
  const log = await runInRepository(repository, host, [
    ...FULL_LOG,
    `-${most}`,
    head,
    ...(base ? [`^${base}`] : []),
    '--',
  ]);
  const records = log.toString().split('\0').reverse();
  return records.flatMap((record) => {
    const [, id, at, committedAt, author = '', message = ''] = /^(\w+) (\d*) (\d*) ([^\n]*)\n(.*)$/s.exec(record) ?? [];
    const subject = message.split(/\r?\n/, 1)[0] ?? '';
    return id ? { id, subject, message, at: Number(at) * 1000, committedAt: Number(committedAt) * 1000, author } : [];
  });
}

/** Lists the newest of a capture's own commits, oldest first. */
export async function listCaptureCommits(
  { repository, scope }: Capture,
  host: GitHost,
  max: number,
): Promise<LoggedCommit[]> {
  const head = scope.head?.commit ?? (scope.kind === 'branch' ? 'HEAD' : null);
  const base = scope.base?.commit ?? null;
  return repository && head ? listCommitRange(repository, host, { base, head, max }) : [];
}

/** Returns the paths that each of some commits touches. A merge has none. */
export async function listCommitPaths(
  repository: Repository,
  host: GitHost,
  ids: readonly string[],
): Promise<Map<string, string[]>> {
  const args = ['diff-tree', '--stdin', '--root', '-r', '-z', '--name-only', '--no-renames'];
  const output = await runInRepository(repository, host, args, { input: ids.map((id) => `${id}\n`).join('') });
  const paths = new Map(ids.map((id): [string, string[]] => [id, []]));
  let current: string[] | undefined;
  for (const word of decodeText(output).split('\0')) {
    if (paths.has(word)) current = paths.get(word);
    else if (word !== '') current?.push(word);
  }
  return paths;
}

export async function listWorktrees(repository: Repository, host: GitHost): Promise<string[]> {
  const listing = await runInRepository(repository, host, ['worktree', 'list', '--porcelain']);
  const listed = [...listing.toString().matchAll(/^worktree (.+)\n(?!bare$)/gm)].map(([, folder = '']) => folder);
  // For a submodule, git lists its own folder in place of the checkout.
  const own = repository.workTree?.replaceAll('\\', '/');
  return [...new Set([...(own ? [own] : []), ...listed])];
}

export async function listRefs(
  repository: Repository,
  host: GitHost,
  patterns: readonly string[],
): Promise<{ name: string; target: string }[]> {
  const listing = await runInRepository(repository, host, [
    'for-each-ref',
    '--format=%(objectname) %(refname)',
    ...patterns,
  ]);
  return [...listing.toString().matchAll(/^(\w+) (.+)$/gm)].map(([, target = '', name = '']) => ({ name, target }));
}

/** Returns the blob of each note, by the commit that it is on. */
export async function listGitNotes(repository: Repository, host: GitHost, ref: string): Promise<Map<string, string>> {
  const listing = await runInRepository(repository, host, ['notes', `--ref=${ref}`, 'list']);
  return new Map(
    [...listing.toString().matchAll(/^(\w+) (\w+)$/gm)].map(([, blob = '', commit = '']) => [commit, blob]),
  );
}
