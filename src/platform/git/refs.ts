// Questions about refs and history. Evidence never passes through here: simple-git decodes its output.
import { simpleGit, type SimpleGit } from 'simple-git';
import { Refusal } from '../../core/common/errors.ts';
import { repositoryEnv } from './environment.ts';
import type { Repository } from './repository.ts';
import { GitError, type GitHost } from './run.ts';

export interface Branch {
  readonly ref: string;
  /** As people write it: `topic` or `origin/topic`. */
  readonly label: string;
  /** Without the remote. */
  readonly name: string;
  readonly remote: string | undefined;
  readonly commit: string;
  readonly upstream: string | undefined;
  readonly checkedOut: boolean;
}

export interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly subject: string;
}

/** The branches and configuration at one moment. */
export interface RefState {
  /** Most recently committed to first. */
  readonly branches: readonly Branch[];
  /** The branch that each remote's HEAD names. */
  readonly remoteHeads: ReadonlyMap<string, string>;
  readonly config: ReadonlyMap<string, string>;
}

const BRANCH_FORMAT = '--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)';

export class Refs {
  private readonly git: SimpleGit;
  private readonly host: GitHost;
  private state: Promise<RefState> | undefined;

  constructor(repository: Repository, host: GitHost) {
    // A partial clone would fetch an unknown id unannounced, in a child that a cancel does not reach.
    const env = { ...repositoryEnv(host.env), GIT_NO_LAZY_FETCH: '1' };
    this.host = host;
    this.git = simpleGit({
      baseDir: repository.cwd,
      binary: host.gitPath,
      abort: host.signal,
      // The path and the variables are the user's own; "C:\Program Files" alone would be refused.
      unsafe: { allowUnsafeCustomBinary: true },
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      completion: { onClose: true, onExit: false },
      // By default a silent failure resolves as success.
      errors: (error, { exitCode, stdErr }) =>
        exitCode === 0 ? error : Buffer.from(`${exitCode}:${Buffer.concat(stdErr).toString()}`),
    }).env(env);
  }

  read(): Promise<RefState> {
    return (this.state ??= this.readState());
  }

  /** A local branch wins over a remote one of the same name. */
  async branchNamed(name: string): Promise<Branch | undefined> {
    const { branches, remoteHeads } = await this.read();
    const remoteHead = remoteHeads.get(name.replace(/\/HEAD$/, ''));
    const refs = [name, `refs/${name}`, `refs/heads/${name}`, `refs/remotes/${name}`, remoteHead];
    return refs.flatMap((ref) => branches.find((branch) => branch.ref === ref) ?? [])[0];
  }

  /** As git reads a name: a tag wins over a branch. */
  async findCommit(revision: string): Promise<string | undefined> {
    if (revision.startsWith('-')) return (await this.branchNamed(revision))?.commit;
    // In ":/text" a suffix would become part of the text.
    const peeled = revision.startsWith(':/') ? revision : `${revision}^{commit}`;
    const id = (await this.askOrNothing('rev-parse', '--verify', '--end-of-options', peeled))?.trim();
    return id && /^[0-9a-f]+$/.test(id) ? id : undefined;
  }

  async requireCommit(revision: string): Promise<string> {
    const commit = await this.findCommit(revision);
    if (commit) return commit;
    const unborn =
      revision === 'HEAD' || ((await this.read()).branches.length === 0 && !(await this.findCommit('HEAD')));
    throw new Refusal(
      'invalid_request',
      unborn
        ? 'The current branch has no commits yet. Make one, or abridge the staged or uncommitted changes.'
        : `"${revision}" is not a branch, tag or commit in this repository. Check the spelling, or fetch it.`,
    );
  }

  /** Reads the object itself, where a shallow clone's cut-off commit still names its parents. */
  async commit(id: string): Promise<Commit> {
    const [header = '', message = ''] = (await this.ask('cat-file', 'commit', id)).split('\n\n');
    const values = (field: string): string[] =>
      header.split('\n').flatMap((line) => (line.startsWith(`${field} `) ? line.slice(field.length + 1) : []));
    return { id, tree: values('tree')[0] ?? '', parents: values('parent'), subject: message.split('\n')[0] ?? '' };
  }

  async recentCommits(): Promise<Pick<Commit, 'id' | 'subject'>[]> {
    const log = await this.askOrNothing(
      'log',
      '--no-show-signature',
      '--no-color',
      '-200',
      '--format=%H %s',
      'HEAD',
      '--',
    );
    return linesOf(log ?? '').map((line) => ({
      id: line.split(' ', 1)[0] ?? '',
      subject: line.slice(line.indexOf(' ') + 1),
    }));
  }

  /** Git's own choice comes first. Empty when the histories do not meet. */
  async mergeBases(one: string, other: string): Promise<string[]> {
    if (one === other) return [one];
    return linesOf((await this.askOrNothing('merge-base', '--all', one, other)) ?? '');
  }

  /** The one that leaves `head` the fewest commits of its own, and of two such the newer. */
  async nearestOf(commits: readonly string[], head: string): Promise<string | undefined> {
    if (new Set(commits).size < 2) return commits[0];
    const tips = linesOf(await this.ask('merge-base', '--independent', ...commits));
    if (tips.length === 1) return tips[0];
    const byDate = linesOf(await this.ask('rev-list', '--no-walk=sorted', ...tips));
    const amounts = await Promise.all(byDate.map((tip) => this.countCommits(head, [tip])));
    return byDate[amounts.indexOf(Math.min(...amounts))];
  }

  /** How many commits `tip` has that none of the others has. */
  async countCommits(tip: string, others: readonly string[]): Promise<number> {
    return Number((await this.askOrNothing('rev-list', '--count', tip, ...others.map((id) => `^${id}`), '--')) ?? 0);
  }

  /** The commits that were made on a line of work itself and not merged into it, newest first. */
  async firstParents(tip: string, since: string): Promise<string[]> {
    return linesOf((await this.askOrNothing('rev-list', '--first-parent', tip, `^${since}`, '--')) ?? '');
  }

  /** Whether a commit was made on that line of work, and not merged into it. */
  async isOnLineOf(tip: string, commit: string): Promise<boolean> {
    const oldest = tip === commit ? undefined : (await this.firstParents(tip, commit)).at(-1);
    return !oldest || (await this.commit(oldest)).parents[0] === commit;
  }

  async branchesHolding(commit: string, lacking: string): Promise<Branch[]> {
    const filters = [`--contains=${commit}`, `--no-contains=${lacking}`, 'refs/heads', 'refs/remotes'];
    const refs = new Set(linesOf((await this.askOrNothing('for-each-ref', '--format=%(refname)', ...filters)) ?? ''));
    return (await this.read()).branches.filter(({ ref }) => refs.has(ref));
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
    for (const line of linesOf(listing)) {
      const [ref = '', commit = '', target, upstream, head] = line.split('\0');
      const label = ref.replace(/^refs\/(?:heads|remotes)\//, '');
      const remote = ref.startsWith('refs/remotes/')
        ? (remotes.find((known) => label.startsWith(`${known}/`)) ?? label.split('/')[0])
        : undefined;
      const name = remote ? label.slice(remote.length + 1) : label;
      if (remote && target) remoteHeads.set(remote, target);
      else
        branches.push({ ref, label, name, remote, commit, upstream: upstream || undefined, checkedOut: head === '*' });
    }
    return { branches, remoteHeads, config };
  }

  private async ask(...args: string[]): Promise<string> {
    const started = performance.now();
    try {
      return await this.git.raw(args);
    } catch (error) {
      this.host.signal?.throwIfAborted();
      const exit = error instanceof Error && /^(-?\d+):(.*)$/s.exec(error.message);
      throw exit ? new GitError(args, Number(exit[1]), exit[2] ?? '') : error;
    } finally {
      this.host.log?.(`git ${args.join(' ')} [${Math.round(performance.now() - started)} ms]`);
    }
  }

  /** For questions that git answers "no" to with a failing exit code. */
  askOrNothing(...args: string[]): Promise<string | undefined> {
    return this.ask(...args).catch((error: unknown) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
  }
}

export function shortId(commit: string): string {
  return commit.slice(0, 8);
}

function linesOf(output: string): string[] {
  return output.split('\n').filter((line) => line !== '');
}
