// Finds the review that a captured change belongs to, and offers those that it may belong to.
import path from 'node:path';
import { awaitAll } from '../../core/common/async.ts';
import { groupBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { refuse } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { Refs, type Branch } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { Ledger } from '../../platform/store/ledger.ts';
import { listStoreRoots, nameOwnerFolder } from '../../platform/store/location.ts';
import { isLongLived } from '../snapshot/base.ts';
import { captureResolved, type Capture, type CaptureHost } from '../snapshot/capture.ts';
import { findRecordedLink } from '../snapshot/pull-requests.ts';
import { resolveSelection } from '../snapshot/resolve.ts';
import type { CaptureScope, GitSelection, Offer } from '../snapshot/selection.ts';
import { loadIfStored } from '../snapshot/snapshot-store.ts';
import { findCheckout, hasUncommittedWork } from '../snapshot/uncommitted.ts';
import { buildThreads } from './comments.ts';
import { DETACHED, filterStored, isDetached, isStored, nameDefaultSubject, openLedgers } from './ledgers.ts';
import {
  compareWork,
  describeWork,
  hashText,
  listOwnCommits,
  readWorkHistory,
  sampleDiff,
  sightingSchema,
  type PresentWork,
  type Sighting,
} from './work.ts';

/**
 * How a review relates to the present work. An `adopted` one was other work's until now. A `shared` one is only shown
 * beside the work's own, so that the two can part later.
 */
type Relation = 'own' | 'adopted' | 'shared' | 'offered' | 'none';

const MAX_OFFERS = 2;
const MAX_SIGHTINGS = 200;
const MAX_LEGACY_SNAPSHOTS = 5;
const FORGOTTEN_AFTER_MS = 30 * 86_400_000;

/** Captures a selection, with a scope that names its reviews. */
export async function captureForReview(
  repository: Repository,
  selection: GitSelection,
  host: CaptureHost,
): Promise<Capture> {
  const refs = new Refs(repository, host);
  const resolved = await resolveSelection(refs, selection);
  const [capture, history] = await awaitAll([
    captureResolved(refs, resolved, host),
    readWorkHistory(refs, resolved.scope),
  ]);
  const finder = new ReviewFinder(refs, capture, describeWork(history, capture.snapshot), selection);
  return { ...capture, scope: await finder.extendScope() };
}

class ReviewFinder {
  private readonly env: NodeJS.ProcessEnv;
  private readonly ledger: Ledger<Sighting>;

  constructor(
    private readonly refs: Refs,
    private readonly capture: Capture,
    private readonly work: PresentWork,
    private readonly selection: GitSelection,
  ) {
    const { commonDir } = refs.repository;
    this.env = refs.host.env;
    const folders = listStoreRoots('data', commonDir, this.env).map((root) =>
      path.join(root, 'sightings', nameOwnerFolder(root, commonDir)),
    );
    this.ledger = new Ledger(folders, { name: 'sighting', version: 1, schema: sightingSchema });
  }

  async extendScope(): Promise<CaptureScope> {
    const { capture, work } = this;
    const { scope } = capture;
    const { values: stored, problems } = await this.ledger.read();
    const legacy = await this.findLegacySightings([...stored.values()]);
    const sightings = [...stored.values(), ...legacy].sort((a, b) => b.at - a.at);
    const reviews = groupBy(sightings, ({ subject }) => subject);
    const relations = await this.relateAll(reviews);
    const list = (wanted: Relation): string[] =>
      [...relations.keys()].filter((subject) => relations.get(subject) === wanted);
    const listOwn = (): string[] => [...list('own').sort(), ...list('adopted')];
    if (listOwn().every(isDetached)) {
      relations.set(`review ${digest(work.name ?? '', work.entry ?? '', capture.snapshot.id).slice(0, 32)}`, 'own');
      await this.forgetUnused(stored);
    }
    const own = listOwn();

    for (const sighting of legacy) await this.record(sighting, sighting.snapshot ?? '', stored);
    // An empty change would overwrite all that a known review is recognised by.
    for (const subject of own.filter((each) => work.snapshot !== null || !reviews.has(each))) {
      const sighting = sightingSchema.parse({
        ...work,
        past: undefined,
        subject,
        label: work.branch?.label ?? null,
        at: Date.now(),
      });
      await this.record(sighting, work.pull ?? scope.kind, stored);
    }

    const subjects = [...own, ...list('shared')].sort((a, b) => Number(isDetached(a)) - Number(isDetached(b)));
    const legacySubject = nameDefaultSubject(capture);
    if (/^(?:commit|range) /.test(legacySubject) && isStored(capture, this.env, legacySubject))
      subjects.push(legacySubject);
    const apart = sightings.flatMap(({ subject, past, snapshot }) =>
      past && snapshot && isDetached(subject) && !subjects.includes(subject) ? snapshot : [],
    );
    const offered = list('offered').flatMap((subject) => reviews.get(subject)?.[0] ?? []);
    const { notes, offers } = await this.addOffers(offered, own);
    offers.push(...(await this.offerPull(own.flatMap((subject) => reviews.get(subject) ?? []))));
    for (const problem of problems)
      notes.push({ code: 'review_unreadable', message: `A review may be missing: ${problem}` });
    return { ...scope, review: { subjects, apart }, notes, offers };
  }

  private async relateAll(reviews: ReadonlyMap<string, readonly Sighting[]>): Promise<Map<string, Relation>> {
    const relations = new Map<string, Relation>();
    for (const [subject, sightings] of reviews) relations.set(subject, await this.relate(sightings));
    // A branch with a review of its own adopts none that was made on a bare commit, since other branches may have it too.
    if (this.work.branch && [...relations.values()].includes('own')) {
      for (const [subject, sightings] of reviews) {
        const isOfCommits = sightings.every(({ label, commits }) => label === null && commits.length > 0);
        if (relations.get(subject) === 'adopted' && isOfCommits) relations.set(subject, 'shared');
      }
    }
    const { continues } = this.selection;
    if (continues === undefined) return relations;
    const subject =
      [...reviews.keys()].find((each) => toReviewId(each) === continues) ??
      refuse(`No earlier review has the id ${continues}. Run this without --continue to see what is offered.`);
    return relations.set(subject, 'own');
  }

  private async relate(sightings: readonly Sighting[]): Promise<Relation> {
    const { work } = this;
    const verdicts = new Set(sightings.map((sighting) => compareWork(work, sighting)));
    // One branch can have two pull requests, and the drafts for one must not go to the other.
    const pulls = sightings.flatMap(({ pull }) => pull ?? []);
    if (work.pull && pulls.length > 0 && !pulls.includes(work.pull))
      return [...verdicts].every((verdict) => verdict === 'other') ? 'none' : 'offered';
    if (verdicts.has('same')) return 'own';
    if (!verdicts.has('moved')) return verdicts.has('unsure') ? 'offered' : 'none';
    const isCommitted = !!this.capture.scope.head?.commit;
    const isEarlierState = sightings.some(({ commits }) => commits.some(([id]) => id === work.commits[0]?.[0]));
    if (isCommitted && !work.branch && isEarlierState) return 'shared';
    const holder = await this.findHolder(sightings);
    if (!holder) return 'adopted';
    return isCommitted && holder.commit === work.tip ? 'shared' : 'offered';
  }

  /** Finds another branch that still has the review's work, which means that the work was copied here and not moved. */
  private async findHolder(sightings: readonly Sighting[]): Promise<Branch | undefined> {
    const { refs } = this;
    const state = await refs.read();
    for (const [label, seen] of groupBy(sightings, (sighting) => sighting.label ?? undefined)) {
      const branch = state.branches.find((each) => each.label === label) ?? (await refs.findRenamedBranch(label));
      if (!branch || this.work.names.includes(branch.name)) continue;
      const keys = new Set(isLongLived(state, branch) ? [] : seen.flatMap(({ commits }) => commits.flat()));
      const { commits } = await listOwnCommits(refs, keys.size > 0 ? branch.commit : undefined, branch);
      if (commits.flat().some((key) => keys.has(key))) return branch;
      const workTree = await findCheckout(refs.repository, refs.host, branch.label);
      if (workTree && workTree !== refs.repository.workTree && (await hasUncommittedWork(workTree, refs.host, '.')))
        return branch;
    }
    return undefined;
  }

  /** A review has one sighting for each branch and each `view` of it, which the next one replaces. */
  private async record(sighting: Sighting, view: string, stored: ReadonlyMap<string, Sighting>): Promise<void> {
    const name = digest(sighting.subject, sighting.label ?? '', view).slice(0, 32);
    const isUnchanged = JSON.stringify({ ...stored.get(name), at: 0 }) === JSON.stringify({ ...sighting, at: 0 });
    if (!isUnchanged) await this.ledger.add(name, sighting).catch(() => undefined);
  }

  /** Every change that is abridged leaves a sighting, and most are never marked or commented on. */
  private async forgetUnused(stored: ReadonlyMap<string, Sighting>): Promise<void> {
    if (stored.size <= MAX_SIGHTINGS) return;
    for (const [name, { subject, at, past }] of stored) {
      if (past || Date.now() - at <= FORGOTTEN_AFTER_MS) continue;
      const isUsed = ['marks', 'comments'].some((subfolder) => isStored(this.capture, this.env, subject, subfolder));
      if (!isUsed) await this.ledger.remove(name).catch(() => undefined);
    }
  }

  /** Offers only the reviews that hold something, and only until the work's own review has a comment. */
  private async addOffers(
    offered: readonly Sighting[],
    own: readonly string[],
  ): Promise<Pick<CaptureScope, 'notes' | 'offers'>> {
    const { capture, env } = this;
    const notes = [...capture.scope.notes];
    const offers = [...capture.scope.offers];
    const current = own.filter((subject) => !isDetached(subject));
    if (offered.length === 0 || (await openLedgers(capture, env, current).comments.read()).values.size > 0)
      return { notes, offers };
    for (const { subject, label, pull } of offered) {
      const { comments, marks } = openLedgers(capture, env, [subject]);
      const threads = buildThreads((await comments.read()).values.values()).filter(
        ({ topic, resolved }) => !resolved && (!isDetached(subject) || subject.endsWith(topic.snapshot)),
      );
      const read = (await marks.read()).values.size;
      if (threads.length + read === 0) continue;
      const name = `review of ${pull ?? label ?? 'a detached HEAD'}`;
      const contents = `${count(threads.length, 'open comment')} and ${count(read, 'read hunk')}`;
      notes.push({
        code: 'earlier_review',
        message: `The ${name} may be of this work too. Its ${contents} are kept apart.`,
      });
      offers.push({ label: `Continue the ${name}`, selection: { ...this.selection, continues: toReviewId(subject) } });
      if (offers.length === capture.scope.offers.length + MAX_OFFERS) break;
    }
    return { notes, offers };
  }

  /** Only what is known here is offered, since the network is not asked until a pull request is opened or listed. */
  private async offerPull(sightings: readonly Sighting[]): Promise<Offer[]> {
    const { kind, pull, filter } = this.capture.scope;
    if (kind !== 'branch' || pull || !this.work.branch) return [];
    const known = sightings.find((sighting) => sighting.pull)?.pull;
    const spec = known ?? (await findRecordedLink(this.refs, this.work.branch));
    return spec
      ? [{ label: `Open pull request #${/\d+$/.exec(spec)?.[0]}`, selection: { kind: 'pull', spec, filter } }]
      : [];
  }

  /** Version 0.1.0 stored a review under its branch's name, with no sighting. Such folders stay as they are. */
  private async findLegacySightings(known: readonly Sighting[]): Promise<Sighting[]> {
    const { branches } = await this.refs.read();
    const reviews = new Map<string, Pick<Sighting, 'label' | 'name'>>();
    for (const name of this.work.names) reviews.set(`branch ${name}`, { label: name, name });
    for (const { label, name } of branches) reviews.set(`branch ${label}`, { label, name });
    reviews.set(DETACHED, { label: null, name: null });
    for (const { subject } of known) reviews.delete(isDetached(subject) ? DETACHED : subject);
    const stored = await filterStored(this.capture, this.env, [...reviews.keys()]);
    const sightings: Sighting[] = [];
    for (const [subject, review] of reviews) {
      if (stored.has(subject)) sightings.push(...(await this.inferSightings({ subject, ...review })));
    }
    return sightings;
  }

  /** Works out which work a review from version 0.1.0 belongs to. */
  private async inferSightings(review: Pick<Sighting, 'subject' | 'label' | 'name'>): Promise<Sighting[]> {
    const ledgers = openLedgers(this.capture, this.env, [review.subject]);
    const branch = (await this.refs.read()).branches.find(({ label }) => label === review.label);
    const visits = [...(await ledgers.visits.read()).values.values()];
    const marks = [...(await ledgers.marks.read()).values.values()];
    const comments = [...(await ledgers.comments.read()).values.values()];
    const topics = comments.flatMap((event) => (event.kind === 'open' ? { ...event.topic, at: event.at } : []));
    const events = [...visits, ...topics].sort((a, b) => b.at - a.at);
    const paths = [...topics, ...marks.map(({ prints }) => prints[0])].flatMap((each) => each?.path ?? []);
    const files = [...new Set(paths.map((each) => hashText(each)))].sort((a, b) => a - b);
    const common = { ...review, entry: null, commits: [], files, places: [], lines: [], at: events[0]?.at ?? 0 };
    const ids = [...new Set(events.map(({ snapshot }) => snapshot))];
    if (ids.length === 0) return [{ ...common, snapshot: null, past: [] }];

    const sightings: Sighting[] = [];
    for (const id of review.label === null ? ids : ids.slice(0, MAX_LEGACY_SNAPSHOTS)) {
      const open = await loadIfStored(id, this.refs.repository, this.env);
      const head = visits.find(({ snapshot }) => snapshot === id)?.scope.head?.commit ?? undefined;
      const isCommitted = topics.some(({ snapshot, uncommitted }) => snapshot === id && !uncommitted);
      sightings.push({
        ...common,
        // Each snapshot of a detached HEAD may be of other work.
        subject: review.label === null ? `${DETACHED} ${id}` : review.subject,
        snapshot: id,
        commits: (await listOwnCommits(this.refs, head, branch)).commits,
        ...(open && sampleDiff(open.snapshot.bytes)),
        past: [head, isCommitted && open?.snapshot.trees?.new].flatMap((each) => each || []),
      });
    }
    return sightings;
  }
}

function toReviewId(subject: string): string {
  return digest(subject).slice(0, 8);
}
