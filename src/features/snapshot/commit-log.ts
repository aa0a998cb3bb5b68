// What a repository says about a selection's commits, with no blob read.
import { repositoryEnv } from '../../platform/git/environment.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { runGit, type GitHost } from '../../platform/git/run.ts';
import type { Capture } from './capture.ts';

export interface LoggedCommit {
  readonly id: string;
  readonly subject: string;
  readonly message: string;
  /** When it was authored, which a rebase or an amendment keeps. */
  readonly at: number;
  readonly committedAt: number;
  /** `NAME <ADDRESS>`. */
  readonly author: string;
}

const LOG = ['log', '-z', '--no-show-signature', '--no-notes', '--no-color', '--encoding=UTF-8', '--topo-order'];
const FORMAT = '--format=%H %at %ct %an <%ae>%n%B';

async function ask(repository: Repository, host: GitHost, args: readonly string[]): Promise<string> {
  return (await runGit(host, args, { cwd: repository.cwd, env: repositoryEnv(host.env) })).toString();
}

/** The newest `most` that `head` has and `base` lacks, oldest first. */
export async function commitsBetween(
  repository: Repository,
  host: GitHost,
  { base, head, most }: { readonly base: string | null; readonly head: string; readonly most: number },
): Promise<LoggedCommit[]> {
  const log = await ask(repository, host, [...LOG, FORMAT, `-${most}`, head, ...(base ? [`^${base}`] : []), '--']);
  return log
    .split('\0')
    .flatMap((record) => {
      const [, id, at, committedAt, author = '', message = ''] =
        /^(\w+) (\d*) (\d*) ([^\n]*)\n(.*)$/s.exec(record) ?? [];
      const subject = message.split(/\r?\n/, 1)[0] ?? '';
      return id ? { id, subject, message, at: Number(at) * 1000, committedAt: Number(committedAt) * 1000, author } : [];
    })
    .reverse();
}

/** The newest `most` of a capture's own commits, oldest first. */
export async function commitsOf({ repository, scope }: Capture, host: GitHost, most: number): Promise<LoggedCommit[]> {
  const head = scope.head?.commit ?? (scope.kind === 'branch' ? 'HEAD' : null);
  return repository && head ? commitsBetween(repository, host, { base: scope.base?.commit ?? null, head, most }) : [];
}

export async function worktreesOf(repository: Repository, host: GitHost): Promise<string[]> {
  const listing = await ask(repository, host, ['worktree', 'list', '--porcelain']);
  const listed = [...listing.matchAll(/^worktree (.+)\n(?!bare$)/gm)].map(([, folder = '']) => folder);
  // For a submodule, git lists its own folder in place of the checkout.
  const own = repository.workTree?.replaceAll('\\', '/');
  return [...new Set([...(own ? [own] : []), ...listed])];
}

export interface NamedRef {
  readonly name: string;
  readonly target: string;
}

export async function refsMatching(
  repository: Repository,
  host: GitHost,
  patterns: readonly string[],
): Promise<NamedRef[]> {
  const listing = await ask(repository, host, ['for-each-ref', '--format=%(objectname) %(refname)', ...patterns]);
  return [...listing.matchAll(/^(\w+) (.+)$/gm)].map(([, target = '', name = '']) => ({ name, target }));
}

/** The notes' blobs, by the commit that each is on. */
export async function notesIn(repository: Repository, host: GitHost, ref: string): Promise<Map<string, string>> {
  const listing = await ask(repository, host, ['notes', `--ref=${ref}`, 'list']);
  return new Map([...listing.matchAll(/^(\w+) (\w+)$/gm)].map(([, blob = '', commit = '']) => [commit, blob]));
}
