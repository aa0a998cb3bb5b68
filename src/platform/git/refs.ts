// Questions about refs and history. File content never passes through here, because simple-git decodes its output.
import { simpleGit, type SimpleGit } from 'simple-git';
import { refuse } from '../../core/common/errors.ts';
import type { Repository } from './repository.ts';
import { buildRepositoryEnv, GitError, ignoreGitError, logGitCall, PLAIN_LOG, type GitHost } from './run.ts';

export interface Branch {
  readonly ref: string;
  /** The name as people write it: `topic` or `origin/topic`. */
  readonly label: string;
  /** The name without the remote. */
  readonly name: string;
  readonly remote: string | undefined;
  readonly commit: string;
  readonly upstream: string | undefined;
  readonly checkedOut: boolean;
}

export interface RefState {
  /** The branch with the latest commit comes first. */
  readonly branches: readonly Branch[];
  /** The branch that each remote's HEAD names. */
  readonly remoteHeads: ReadonlyMap<string, string>;
  readonly config: ReadonlyMap<string, string>;
}

export type ReflogEntry = Readonly<Record<'commit' | 'tree' | 'time' | 'message', string>>;

const BRANCH_FORMAT = '--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)';
const REFLOG = [...PLAIN_LOG, '--walk-reflogs'];

/** Asks git each question only once, so an instance serves one operation and does not see later changes. */
export class Refs {
  private readonly git: SimpleGit;
  private readonly answers = new Map<string, Promise<string>>();
  private state: Promise<RefState> | undefined;

  constructor(
    readonly repository: Repository,
    readonly host: GitHost,
  ) {
    // A partial clone would fetch an unknown id unannounced, in a child that a cancel does not reach.
    const env = { ...buildRepositoryEnv(host.env), GIT_NO_LAZY_FETCH: '1' };
    this.git = simpleGit({
      baseDir: repository.cwd,
      binary: host.gitPath,
      abort: host.signal,
      // The path and the variables are the user's own, and simple-git would refuse even "C:\Program Files".
      unsafe: { allowUnsafeCustomBinary: true },
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      completion: { onClose: true, onExit: false },
      // By default a silent failure resolves as success.
      errors: (error, { exitCode, stdErr }) =>
        exitCode === 0 ? error : Buffer.from(`${exitCode}:${Buffer.concat(stdErr).toString()}`),
    }).env(env);
    // After a call that printed nothing, simple-git waits 50 ms for late output. An empty chunk spares that wait.
    this.git.outputHandler((_, stdout) => stdout.once('end', () => stdout.emit('data', Buffer.alloc(0))));
  }

  read(): Promise<RefState> {
    this.state ??= this.readState();
    return this.state;
  }

  async isPartialClone(): Promise<boolean> {
    const { config } = await this.read();
    return [...config.keys()].some((key) => /^remote\..+\.promisor$|^extensions\.partialclone$/.test(key));
  }

  /** A local branch wins over a remote one of the same name. */
  async findBranch(name: string): Promise<Branch | undefined> {
    const { branches, remoteHeads } = await this.read();
    const remoteHead = remoteHeads.get(name.replace(/\/HEAD$/, ''));
    const refs = [name, `refs/${name}`, `refs/heads/${name}`, `refs/remotes/${name}`, remoteHead];
    return refs.flatMap((ref) => branches.find((branch) => branch.ref === ref) ?? [])[0];
  }

  /** Finds the branch that had this name before it was renamed. */
  async findRenamedBranch(name: string): Promise<Branch | undefined> {
    const renamed = `--grep-reflog=renamed refs/heads/${name} to `;
    const log = await this.tryAsk(...REFLOG, '--branches', '--fixed-strings', renamed, '-1', '--format=%gD', '--');
    return log ? this.findBranch(log.replace(/@\{.*/s, '')) : undefined;
  }

  /** Resolves a name as git does, so a tag wins over a branch. */
  async findCommit(revision: string): Promise<string | undefined> {
    if (revision.startsWith('-')) return (await this.findBranch(revision))?.commit;
    // In ":/text" a suffix would become part of the text.
    const peeled = revision.startsWith(':/') ? revision : `${revision}^{commit}`;
    const id = (await this.tryAsk('rev-parse', '--verify', '--end-of-options', peeled)).trim();
    return /^[0-9a-f]+$/.test(id) ? id : undefined;
  }

  async requireCommit(revision: string): Promise<string> {
    const commit = await this.findCommit(revision);
    if (commit) return commit;
    if (revision === 'HEAD' || ((await this.read()).branches.length === 0 && !(await this.findCommit('HEAD')))) {
      refuse('The current branch has no commits yet. Make one, or abridge the staged or uncommitted changes.');
    }
    refuse(`"${revision}" is not a branch, tag or commit in this repository. Check the spelling, or fetch it.`);
  }

  /** Reads the object itself, because there the last commit of a shallow clone still names its parents. */
  async readCommit(id: string): Promise<{ tree: string; parents: string[]; subject: string }> {
    const [header = '', message = ''] = (await this.ask('cat-file', 'commit', id)).split('\n\n');
    const values = (field: string): string[] =>
      header.split('\n').flatMap((line) => (line.startsWith(`${field} `) ? line.slice(field.length + 1) : []));
    return { tree: values('tree')[0] ?? '', parents: values('parent'), subject: message.split('\n')[0] ?? '' };
  }

  /** Returns the entries newest first. A branch's reflog follows it to a new name, and is deleted with it. */
  async readReflog(ref: string): Promise<ReflogEntry[]> {
    const log = await this.tryAsk(...REFLOG, '-500', '--date=unix', '--format=%H %T %gd %gs', ref, '--');
    const entries = [...log.matchAll(/^(\w+) (\w+) \S+@\{(\d+)\} (.*)$/gm)];
    return entries.map(([, commit = '', tree = '', time = '', message = '']) => ({ commit, tree, time, message }));
  }

  /** Returns the latest name first. */
  async listFormerNames({ ref }: Branch): Promise<string[]> {
    const reflog = await this.readReflog(ref);
    return reflog.flatMap(({ message }) => /^Branch: renamed refs\/heads\/(.+) to /i.exec(message)?.[1] ?? []);
  }

  /** Git's own choice comes first. The list is empty when the histories do not meet. */
  async findMergeBases(one: string, other: string): Promise<string[]> {
    return one === other ? [one] : splitLines(await this.tryAsk('merge-base', '--all', one, other));
  }

  /** Finds the commit that leaves `head` the fewest commits of its own. The newer one wins a tie. */
  async findNearest(commits: readonly string[], head: string): Promise<string | undefined> {
    if (new Set(commits).size < 2) return commits[0];
    const tips = splitLines(await this.ask('merge-base', '--independent', ...commits));
    if (tips.length === 1) return tips[0];
    const byDate = splitLines(await this.ask('rev-list', '--no-walk=sorted', ...tips));
    const amounts = await Promise.all(byDate.map((tip) => this.countCommits(head, [tip])));
    return byDate[amounts.indexOf(Math.min(...amounts))];
  }

  /** Counts the commits that `tip` has and none of the others has. */
  async countCommits(tip: string, others: readonly string[]): Promise<number> {
    if (others.includes(tip)) return 0;
    return Number(await this.tryAsk('rev-list', '--count', tip, ...others.map((id) => `^${id}`), '--'));
  }

  /** Returns the newest first. */
  async listFirstParents(tip: string, since: string): Promise<string[]> {
    return tip === since ? [] : splitLines(await this.tryAsk('rev-list', '--first-parent', tip, `^${since}`, '--'));
  }

  /** Whether the commit was made on the line of work that ends in `tip`, and not merged into it. */
  async isFirstParentAncestor(tip: string, commit: string): Promise<boolean> {
    const oldest = (await this.listFirstParents(tip, commit)).at(-1);
    return !oldest || (await this.readCommit(oldest)).parents[0] === commit;
  }

  async filterBranches(contains: string, lacks: string): Promise<Branch[]> {
    const filters = [`--contains=${contains}`, `--no-contains=${lacks}`, 'refs/heads', 'refs/remotes'];
    const refs = new Set(splitLines(await this.tryAsk('for-each-ref', '--format=%(refname)', ...filters)));
    return (await this.read()).branches.filter(({ ref }) => refs.has(ref));
  }

  /** Returns no text if git fails, which is how it answers "no" to many questions. */
  async tryAsk(...args: string[]): Promise<string> {
    return (await this.ask(...args).catch(ignoreGitError)) ?? '';
  }

  private ask(...args: string[]): Promise<string> {
    const key = args.join('\0');
    const answer = this.answers.get(key) ?? this.run(args);
    this.answers.set(key, answer);
    return answer;
  }

  private async run(args: string[]): Promise<string> {
    const started = performance.now();
    try {
      return await this.git.raw(args);
    } catch (error) {
      this.host.signal?.throwIfAborted();
      const exit = error instanceof Error && /^(-?\d+):(.*)$/s.exec(error.message);
      throw exit ? new GitError(args, Number(exit[1]), exit[2] ?? '') : error;
    } finally {
      logGitCall(this.host, args, started);
    }
  }

  private async readState(): Promise<RefState> {
    const [listing, settings] = await Promise.all([
      this.ask('for-each-ref', '--sort=-committerdate', BRANCH_FORMAT, 'refs/heads', 'refs/remotes'),
      this.ask('config', '--list', '-z'),
    ]);
    const config = new Map<string, string>();
    for (const entry of settings.split('\0')) {
      const [key = '', ...value] = entry.split('\n');
      config.set(key, value.join('\n'));
    }
    const remotes = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
    const branches: Branch[] = [];
    const remoteHeads = new Map<string, string>();
    for (const line of splitLines(listing)) {
      const [ref = '', commit = '', target, upstream, head] = line.split('\0');
      const label = ref.replace(/^refs\/(?:heads|remotes)\//, '');
      const remote = ref.startsWith('refs/remotes/')
        ? (remotes.find((known) => label.startsWith(`${known}/`)) ?? label.split('/')[0])
        : undefined;
      const name = remote ? label.slice(remote.length + 1) : label;
      const checkedOut = head === '*';
      if (remote && target) remoteHeads.set(remote, target);
      else branches.push({ ref, label, name, remote, commit, upstream: upstream || undefined, checkedOut });
    }
    return { branches, remoteHeads, config };
  }
}

export function shortenCommitId(commit: string): string {
  return commit.slice(0, 8);
}

function splitLines(output: string): string[] {
  return output.split('\n').filter((line) => line !== '');
}
