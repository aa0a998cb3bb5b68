// Finds the review that a captured change belongs to, and offers those that it may belong to.
import { groupBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { refuse } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { renamedFrom } from '../../platform/git/reflog.ts';
import { Refs, type Branch } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Ledger } from '../../platform/store/ledger.ts';
import { isLongLived } from '../snapshot/base-candidates.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { GitSelection, Scope } from '../snapshot/selection.ts';
import { checkoutOf, hasUncommittedWork } from '../snapshot/uncommitted.ts';
import { threadsOf } from './comments.ts';
import { earlierSightings } from './earlier-reviews.ts';
import { isPartOf, likenessOf } from './same-work.ts';
import { nameOf, sightingsOf, type Sighting } from './sightings.ts';
import { DETACHED, isStored, ledgersOf, subjectByName } from './subject.ts';
import { describeWork, ownCommits, workSchema, type PresentWork } from './work.ts';

/** `takes` makes a review this work's. `shares` only shows it beside the work's own, so that the two can part later. */
type Bond = 'belongs' | 'takes' | 'shares' | 'offered' | 'none';

const MAX_OFFERS = 2;
const MAX_SIGHTINGS = 200;
const FORGOTTEN_AFTER_MS = 30 * 86_400_000;

export async function withReview(
  capture: Capture,
  { repository, selection }: { readonly repository: Repository; readonly selection: GitSelection },
  host: GitHost,
): Promise<Capture> {
  const { scope, snapshot } = capture;
  const refs = new Refs(repository, host);
  const ledger = sightingsOf(repository, host.env);
  const [work, { values: stored, problems }] = await Promise.all([describeWork(capture, refs), ledger.read()]);
  const earlier = await earlierSightings(capture, { work, known: [...stored.values()], refs }, host.env);
  const all = [...stored.values(), ...earlier].sort((a, b) => b.at - a.at);
  const reviews = groupBy(all, ({ subject }) => subject);

  const bonds = new Map<string, Bond>();
  for (const [subject, sightings] of reviews)
    bonds.set(subject, await bondWith(sightings, { work, scope, refs, repository, host }));
  // What was said of one commit is no one branch's, since several may have that commit.
  const hasOwn = [...bonds.values()].includes('belongs');
  for (const [subject, sightings] of hasOwn && work.branch ? reviews : []) {
    const isOfCommits = sightings.every(({ label, commits }) => label === null && commits.length > 0);
    if (bonds.get(subject) === 'takes' && isOfCommits) bonds.set(subject, 'shares');
  }
  if (selection.continues !== undefined) bonds.set(subjectNamed(selection.continues, [...reviews.keys()]), 'belongs');
  const having = (bond: Bond): string[] => [...bonds].flatMap(([subject, its]) => (its === bond ? subject : []));
  const own = (): string[] => [...having('belongs').sort(), ...having('takes')];
  if (own().every((subject) => subject.startsWith(DETACHED))) {
    bonds.set(`review ${digest(work.name ?? '', work.entry ?? '', snapshot.id).slice(0, 32)}`, 'belongs');
    await forgetUnused(capture, ledger, stored, host.env);
  }

  const label = work.branch?.label ?? null;
  const present = own().map((subject): Sighting => ({
    ...workSchema.parse(work),
    subject,
    label,
    at: Date.now(),
  }));
  const news = [
    ...earlier.map((sighting) => [nameOf(sighting, sighting.snapshot ?? ''), sighting] as const),
    ...present.map((sighting) => [nameOf(sighting, scope.kind), sighting] as const),
  ];
  for (const [name, sighting] of news) {
    // An empty change would wipe out all that the work is known by.
    const isEmptied = sighting.snapshot === null && !sighting.past && reviews.has(sighting.subject);
    const isKnown = JSON.stringify({ ...stored.get(name), at: 0 }) === JSON.stringify({ ...sighting, at: 0 });
    if (!isEmptied && !isKnown) await ledger.add(name, sighting).catch(() => undefined);
  }

  const byName = subjectByName(capture);
  const subjects = [
    ...[...own(), ...having('shares')].sort((a, b) => +a.startsWith(DETACHED) - +b.startsWith(DETACHED)),
    ...(/^(?:commit|range) /.test(byName) && isStored(capture, byName, host.env) ? [byName] : []),
  ];
  const apart = all.flatMap(({ subject, past, snapshot: id }) =>
    past && id && subject.startsWith(DETACHED) && !subjects.includes(subject) ? id : [],
  );
  const offered = having('offered').flatMap((subject) => reviews.get(subject)?.[0] ?? []);
  const { notes, offers } = await offersOf(capture, { offered, subjects: own(), selection }, host.env);
  const unreadable = problems.map((problem) => ({
    code: 'review_unreadable',
    message: `A review may be missing: ${problem}`,
  }));
  return {
    ...capture,
    scope: {
      ...scope,
      review: { subjects, apart },
      notes: [...scope.notes, ...notes, ...unreadable],
      offers: [...scope.offers, ...offers],
    },
  };
}

interface Present {
  readonly work: PresentWork;
  readonly scope: Scope;
  readonly refs: Refs;
  readonly repository: Repository;
  readonly host: GitHost;
}

async function bondWith(sightings: readonly Sighting[], present: Present): Promise<Bond> {
  const { work, scope } = present;
  const likeness = new Set(sightings.map((sighting) => likenessOf(work, sighting)));
  if (likeness.has('same')) return 'belongs';
  if (!likeness.has('moved')) return likeness.has('unsure') ? 'offered' : 'none';
  const isCommitted = !!scope.head?.commit;
  if (isCommitted && !work.branch && sightings.some((sighting) => isPartOf(work, sighting))) return 'shares';
  const holder = await holderOf(sightings, present);
  return !holder ? 'takes' : isCommitted && holder.commit === work.tip ? 'shares' : 'offered';
}

/** Another branch that still has the review's work, which was then copied here and not moved. */
async function holderOf(
  sightings: readonly Sighting[],
  { work, refs, repository, host }: Present,
): Promise<Branch | undefined> {
  const state = await refs.read();
  for (const [label, own] of groupBy(sightings, (sighting) => sighting.label ?? undefined)) {
    const branch = state.branches.find((each) => each.label === label) ?? (await renamedFrom(refs, label));
    if (!branch || work.names.includes(branch.name)) continue;
    const keys = new Set(isLongLived(state, branch) ? [] : own.flatMap(({ commits }) => commits.flat()));
    const { commits } = await ownCommits(refs, keys.size > 0 ? branch.commit : undefined, branch);
    if (commits.flat().some((key) => keys.has(key))) return branch;
    const workTree = await checkoutOf(repository, host, branch.label);
    if (workTree && workTree !== repository.workTree && (await hasUncommittedWork(workTree, host, '.'))) return branch;
  }
  return undefined;
}

/** Only those that hold something, and only until this review has comments of its own. */
async function offersOf(
  capture: Capture,
  {
    offered,
    subjects,
    selection,
  }: { offered: readonly Sighting[]; subjects: readonly string[]; selection: GitSelection },
  env: NodeJS.ProcessEnv,
): Promise<Pick<Scope, 'notes' | 'offers'>> {
  const found: Pick<Scope, 'notes' | 'offers'> = { notes: [], offers: [] };
  const own = subjects.filter((subject) => !subject.startsWith(DETACHED));
  if (offered.length === 0 || (await ledgersOf(capture, own, env).comments.read()).values.size > 0) return found;
  for (const { subject, label } of offered) {
    const { comments, marks } = ledgersOf(capture, [subject], env);
    const threads = threadsOf((await comments.read()).values.values()).filter(
      ({ topic, resolved }) => !resolved && (!subject.startsWith(DETACHED) || subject.endsWith(topic.snapshot)),
    );
    const read = (await marks.read()).values.size;
    if (threads.length + read === 0) continue;
    const name = label ?? 'a detached HEAD';
    const holds = `${count(threads.length, 'open comment')} and ${count(read, 'read hunk')}`;
    found.notes.push({
      code: 'earlier_review',
      message: `The review of ${name} may be of this work too. Its ${holds} are kept apart.`,
    });
    found.offers.push({
      label: `Continue the review of ${name}`,
      selection: { ...selection, continues: idOf(subject) },
    });
    if (found.offers.length === MAX_OFFERS) break;
  }
  return found;
}

function idOf(subject: string): string {
  return digest(subject).slice(0, 8);
}

function subjectNamed(id: string, subjects: readonly string[]): string {
  return (
    subjects.find((subject) => idOf(subject) === id) ??
    refuse(`No earlier review has the id ${id}. Run this without --continue to see what is offered.`)
  );
}

/** Every change that is abridged leaves a sighting, and most are never marked or commented on. */
async function forgetUnused(
  capture: Capture,
  ledger: Ledger<Sighting>,
  stored: ReadonlyMap<string, Sighting>,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  for (const [name, { subject, at, past }] of stored.size > MAX_SIGHTINGS ? stored : []) {
    const isUsed = !!past || isStored(capture, subject, env, 'marks') || isStored(capture, subject, env, 'comments');
    if (Date.now() - at > FORGOTTEN_AFTER_MS && !isUsed) await ledger.remove(name).catch(() => undefined);
  }
}
