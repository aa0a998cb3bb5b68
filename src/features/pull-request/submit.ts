// Posts a review to its pull request. Only the command and the editor call this, and no agent's tool does.
import os from 'node:os';
import path from 'node:path';
import { pick } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { errorMessage, Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { settingsSchema, type Settings } from '../../core/fold/settings.ts';
import { ForgeError, type Forge } from '../../platform/forge/forge.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { readCapture } from '../reading/folding.ts';
import type { Host } from '../reading/host.ts';
import { captureForReview } from '../review/identity.ts';
import { openLedgers } from '../review/ledgers.ts';
import { openReview } from '../review/reviewing.ts';
import type { Capture } from '../snapshot/capture.ts';
import { locatePull, savePull, toPullKey, type PullAddress, type StoredPull } from '../snapshot/pull-requests.ts';
import { adviseSignIn, connect } from './connect.ts';
import { updatePull } from './open.ts';
import { isOnForge, Posts, type NewPost } from './posts.ts';
import type { Standing, Submission } from './submission.ts';
import { copyThreads } from './threads.ts';

interface StandingOptions {
  readonly settings?: Partial<Settings>;
  /** The head that the user has before them. By default it is that of their last look. */
  readonly readHead?: string;
}

const LOCK_OPTIONS = {
  realpath: false,
  stale: 10_000,
  retries: { retries: 60, minTimeout: 500, maxTimeout: 500 },
  onCompromised: (): void => undefined,
};
const KEPT = 'Your drafts are kept.';

export class Submitter {
  private constructor(
    private readonly repository: Repository,
    private readonly address: PullAddress,
    private readonly forge: Forge,
    private readonly host: Host,
  ) {}

  static async open(repository: Repository, spec: string, host: Host): Promise<Submitter> {
    const address = await locatePull(new Refs(repository, host), spec);
    return new Submitter(repository, address, await connect(address.project, host, { mayAsk: true }), host);
  }

  /** Two submissions at once would each find the drafts unposted, so one waits for the other. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    const name = `abridge-submit-${digest(this.repository.commonDir, toPullKey(this.address.url)).slice(0, 16)}`;
    // Loading the library hooks signals, so it waits until a lock is needed.
    const { default: lockfile } = await import('proper-lockfile');
    const release = await lockfile
      .lock(path.join(os.tmpdir(), name), LOCK_OPTIONS)
      .catch(() => refuse('This review is being submitted elsewhere. Wait for that, and try again.'));
    try {
      return await work();
    } finally {
      await release().catch(() => undefined);
    }
  }

  /** Always asks the forge, since a stored copy could neither show a push nor a post whose answer was lost. */
  async readStanding({ settings, readHead }: StandingOptions = {}): Promise<Standing> {
    const { repository, address, forge, host } = this;
    const started = performance.now();
    const pull = await updatePull(repository, address, forge, host);
    const capture = await captureForReview(repository, { kind: 'pull', spec: address.url }, host);
    await copyThreads(capture, pull, host);
    const posts = new Posts(capture, pull.url, host.env);
    await posts.requireReadable();
    const request = { inForce: settingsSchema.parse(settings ?? {}) };
    const { reading, state } = await openReview(await readCapture(capture, { request, started }, host), host);
    if (state.problems[0]) throw new Refusal('artifact_invalid', `A draft may be missing: ${state.problems[0]}`);
    const review = pull.reviews.find((each) => each.state === 'pending');
    return {
      pull,
      reading,
      state,
      posts: await posts.settle(pull),
      onForge: await forge.readDiff(pull.number),
      readHead: readHead ?? (await findReadHead(capture, pull, host.env)),
      pending: review && { review, comments: await forge.listPendingComments(pull.number, review) },
    };
  }

  /** Throws unless something was posted. Returns notes on whatever then failed. */
  async post({ pull, reading: { capture }, pending }: Standing, submission: Submission): Promise<Note[]> {
    const { forge, host } = this;
    const { review, parts, replies, resolutions, viewed } = submission;
    if (!forge.isSignedIn)
      throw new ForgeError('sign-in', `Submitting needs a token. ${adviseSignIn(this.address.project, host)}`);
    const posts = new Posts(capture, pull.url, host.env);
    const events = (await openLedgers(capture, host.env).comments.read()).values;
    const notes: Note[] = [];
    const attempt = async (what: string, act: () => Promise<void>): Promise<void> =>
      act().catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        notes.push({ code: 'not_posted', message: `${what} failed. ${error.message}`, partial: true });
      });
    let resolved = pull;
    try {
      // The review goes first, since GitHub takes no reply while one is pending.
      if (review) {
        const known = pull.reviews.flatMap(({ id, state }) => (state === 'pending' ? [] : id));
        const post = { known, review: pick(review, 'verdict', 'commit', 'body'), parts: [...parts], events: [] };
        await this.send(posts, post, () => forge.submit(pull.number, review, pending?.review));
      }
      for (const { place, ...part } of replies) {
        const known = pull.threads.find(({ id }) => id === part.replyTo)?.comments.map(({ id }) => id) ?? [];
        const send = (): Promise<void> => forge.reply(pull.number, part.replyTo, part.body);
        await attempt(`The reply at ${place}`, () => this.send(posts, { known, parts: [part], events: [] }, send));
      }
      for (const { thread, key, resolved: isResolved, place } of resolutions) {
        await attempt(`${isResolved ? 'Resolving' : 'Reopening'} the thread at ${place}`, async () => {
          if (!key) throw new ForgeError('refused', `GitHub did not say which thread it is. ${pull.gaps.join(' ')}`);
          await forge.resolve(key, isResolved);
          await posts.record(
            [...events].flatMap(([name, each]) => (each.kind === 'resolve' && each.thread === thread ? name : [])),
          );
          const threads = resolved.threads.map((each) => (each.key === key ? { ...each, resolved: isResolved } : each));
          resolved = { ...resolved, threads };
        });
      }
      if (viewed.length > 0) await attempt('Marking files as viewed', () => forge.markViewed(pull.key, viewed));
    } finally {
      await this.readBack(capture, resolved);
    }
    await posts.markReported();
    const steps = replies.length + resolutions.length + Math.sign(viewed.length);
    if (!review && notes.length === steps && steps > 0)
      throw new Refusal('provider_failure', notes.map(({ message }) => message).join(' '));
    return notes;
  }

  /** If the answer is lost, the forge is asked whether the post arrived. It is never simply sent again. */
  private async send(posts: Posts, post: NewPost, send: () => Promise<void>): Promise<void> {
    const isLost = (error: unknown): boolean => !(error instanceof ForgeError) || error.kind === 'unanswered';
    await posts.send(post, send, isLost).catch(async (error: unknown) => {
      if (!(error instanceof ForgeError)) throw error;
      if (!isLost(error)) throw new ForgeError(error.kind, `${error.message} ${KEPT}`);
      const now = await updatePull(this.repository, this.address, this.forge, this.host).catch(() => undefined);
      if (now && isOnForge(post, now)) return;
      const next = 'Submit again: Abridge first looks whether it arrived, and posts nothing twice.';
      throw new ForgeError('unanswered', `${errorMessage(error)} ${KEPT} ${next}`);
    });
  }

  /** The drafts that were posted must be shown as such even if the forge cannot be read just now. */
  private async readBack(capture: Capture, known: StoredPull): Promise<void> {
    const { repository, address, forge } = this;
    const host = { ...this.host, signal: undefined };
    const pull = await updatePull(repository, address, forge, this.host).catch(() => undefined);
    if (!pull) await savePull(repository, known, host.env);
    await copyThreads(capture, pull?.head.commit === known.head.commit ? pull : known, host);
  }
}

/** A program's look counts only if no person has had one. */
async function findReadHead(capture: Capture, pull: StoredPull, env: NodeJS.ProcessEnv): Promise<string> {
  const visits = [...(await openLedgers(capture, env).visits.read()).values.values()].filter(
    ({ scope }) =>
      scope.kind === 'branch' &&
      (scope.pull ? toPullKey(scope.pull.url) === toPullKey(pull.url) : scope.head?.commit === pull.head.commit),
  );
  const latest = visits.findLast(({ to }) => to !== 'json') ?? visits.at(-1);
  return latest?.scope.head?.commit ?? pull.firstHead;
}
