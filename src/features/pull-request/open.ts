// Reads a pull request from its forge, fetches its commits, and captures it with its threads.
import { errorMessage, Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { ForgeError, type Forge, type ListedPull } from '../../platform/forge/forge.ts';
import { listPullRefs, parseRemote } from '../../platform/forge/github/address.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { GitError, runInRepository } from '../../platform/git/run.ts';
import type { Host } from '../reading/host.ts';
import { captureForReview } from '../review/identity.ts';
import type { Capture, CaptureHost } from '../snapshot/capture.ts';
import {
  listRemotes,
  loadPull,
  locatePull,
  requireRemote,
  savePull,
  type PullAddress,
  type StoredPull,
} from '../snapshot/pull-requests.ts';
import type { PullSelection } from '../snapshot/selection.ts';
import { adviseSignIn, connect } from './connect.ts';
import { copyThreads } from './threads.ts';

export interface PullList {
  readonly ofBranch: readonly ListedPull[];
  readonly waiting: readonly ListedPull[];
}

/** With these, a fetch adds objects and changes nothing else. */
const FETCH = ['fetch', '--no-tags', '--no-write-fetch-head', '--refmap=', '--no-prune', '--no-recurse-submodules'];

/** If the forge cannot be asked, the pull request opens as it was last read, and says so. */
export async function capturePull(
  repository: Repository,
  selection: PullSelection,
  host: Host & CaptureHost,
): Promise<Capture> {
  const address = await locatePull(new Refs(repository, host), selection.spec);
  const notes: Note[] = [];
  const pull = await updatePull(repository, address, await connect(address.project, host), host).catch(
    async (error: unknown) => {
      const stored = error instanceof Refusal && (await loadPull(repository, address.url, host.env));
      if (!stored) throw error;
      const when = new Date(stored.readAt).toISOString().replace(/T(.{5}).*/, ' $1 UTC');
      const message = `This is the pull request as it was at ${when}. ${errorMessage(error)}`;
      notes.push({ code: 'forge_offline', message, partial: true });
      return stored;
    },
  );
  const capture = await captureForReview(repository, selection, host);
  await copyThreads(capture, pull, host);
  return { ...capture, scope: { ...capture.scope, notes: [...notes, ...capture.scope.notes] } };
}

/** The stored copy is replaced only once its commits are here, so that it can always be opened. */
export async function updatePull(
  repository: Repository,
  address: PullAddress,
  forge: Forge,
  host: Host,
): Promise<StoredPull> {
  host.onProgress?.({ stage: 'resolve', message: `Asking ${address.project.host} for the pull request` });
  const read = await forge.read(address.number);
  await fetchCommits(repository, address, [read.head.commit, read.base.commit], host, read.base.branch);
  const firstHead = (await loadPull(repository, address.url, host.env))?.firstHead ?? read.head.commit;
  const pull = { ...read, url: address.url, readAt: Date.now(), firstHead };
  await savePull(repository, pull, host.env);
  return pull;
}

/** Asks for the commits by id, and then by their refs, since not every server gives them by id. */
export async function fetchCommits(
  repository: Repository,
  { source, number }: PullAddress,
  commits: readonly string[],
  host: Host,
  baseBranch?: string,
): Promise<void> {
  const listMissing = async (): Promise<string[]> => {
    const refs = new Refs(repository, host);
    const found = await Promise.all(commits.map((commit) => refs.findCommit(commit)));
    return commits.filter((_, index) => !found[index]);
  };
  const missing = await listMissing();
  if (missing.length === 0) return;
  host.onProgress?.({ stage: 'fetch', message: "Fetching the pull request's commits" });
  let problem = '';
  for (const wanted of [missing, ...(baseBranch === undefined ? [] : [listPullRefs(number, baseBranch)])]) {
    const args = [...FETCH, '--no-auto-maintenance', '--quiet', '--end-of-options', source, ...wanted];
    await runInRepository(repository, host, args).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      problem = ` ${error.message}`;
    });
    if ((await listMissing()).length === 0) return;
  }
  const next = 'Check the connection and your credentials with "git fetch".';
  throw new Refusal('context_unavailable', `The pull request's commits could not be fetched. ${next}${problem}`);
}

/** Lists the open pull requests of the branch that is checked out, and those that wait for the user's review. */
export async function listPulls(repository: Repository, host: Host): Promise<PullList> {
  const refs = new Refs(repository, host);
  const { project } = await requireRemote(refs);
  const forge = await connect(project, host, { mayAsk: true });
  if (!forge.isSignedIn)
    throw new ForgeError('sign-in', `Only GitHub knows what waits for you. ${adviseSignIn(project, host)}`);
  const pushed = await findPushedBranch(refs);
  const ofBranch = pushed ? await forge.listForBranch(pushed.owner, pushed.name) : [];
  return { ofBranch, waiting: await forge.listWaiting() };
}

async function findPushedBranch(refs: Refs): Promise<{ owner: string; name: string } | undefined> {
  const { branches, config } = await refs.read();
  const name = branches.find(({ checkedOut }) => checkedOut)?.name;
  const source = branches.find((each) => each.remote && each.name === name)?.remote;
  const project = parseRemote(config.get(`remote.${source}.url`) ?? '', refs.host.env);
  const owner = (project ?? (await listRemotes(refs))[0]?.project)?.owner;
  return name && owner ? { owner, name } : undefined;
}

/** Returns the commit of the user's latest submitted review, having fetched it if a force-push left it behind. */
export async function fetchReviewedCommit({ repository, scope }: Capture, host: Host): Promise<string> {
  if (!repository || !scope.pull) refuse('Only a pull request has submitted reviews. Give --pr.');
  const commit = findOwnReview(await loadPull(repository, scope.pull.url, host.env))?.commit;
  if (!commit) refuse('You have submitted no review of this pull request, or are not signed in.');
  await fetchCommits(repository, await locatePull(new Refs(repository, host), scope.pull.url), [commit], host);
  return commit;
}

/** GitHub wraps each lone reply in a review with no text, which says nothing of what was read. */
export function findOwnReview(pull: StoredPull | undefined): StoredPull['reviews'][number] | undefined {
  const own = pull?.reviews.filter(({ author, state }) => author === pull.viewer && state !== 'pending') ?? [];
  const opened = new Set(pull?.threads.map(({ review }) => review));
  return own.findLast(({ id, state, body }) => state !== 'comment' || body !== '' || opened.has(id));
}
