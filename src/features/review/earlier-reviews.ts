// 0.1.0 kept a review under its branch's name, and one for all detached HEADs. This works out what each was of.
import type { Refs } from '../../platform/git/refs.ts';
import type { Capture } from '../snapshot/capture.ts';
import { loadIfStored } from '../snapshot/snapshot-store.ts';
import type { Sighting } from './sightings.ts';
import { DETACHED, isStored, ledgersOf } from './subject.ts';
import { hashOf, ownCommits, sampleOf, type PresentWork } from './work.ts';

const MAX_SNAPSHOTS_OF_BRANCH = 5;

/** For the folders that have no sighting yet. They stay where they are, unchanged. */
export async function earlierSightings(
  capture: Capture,
  { work, known, refs }: { readonly work: PresentWork; readonly known: readonly Sighting[]; readonly refs: Refs },
  env: NodeJS.ProcessEnv,
): Promise<Sighting[]> {
  const { branches } = await refs.read();
  const names = new Map([
    ...work.names.map((name) => [name, name] as const),
    ...branches.map(({ label, name }) => [label, name] as const),
  ]);
  const wanted = [
    ...[...names].map(([label, name]) => ({ subject: `branch ${label}`, label, name })),
    { subject: DETACHED, label: null, name: null },
  ];
  const done = new Set(known.map(({ subject }) => (subject.startsWith(DETACHED) ? DETACHED : subject)));
  const sightings: Sighting[] = [];
  for (const review of wanted.filter(({ subject }) => !done.has(subject) && isStored(capture, subject, env))) {
    const ledgers = ledgersOf(capture, [review.subject], env);
    const [looks, comments, marks] = await Promise.all([
      ledgers.looks.read(),
      ledgers.comments.read(),
      ledgers.marks.read(),
    ]);
    const topics = [...comments.values.values()].flatMap((event) =>
      event.kind === 'open' ? { ...event.topic, at: event.at } : [],
    );
    const events = [...looks.values.values(), ...topics].sort((a, b) => b.at - a.at);
    const paths = [
      ...topics.flatMap(({ path }) => path ?? []),
      ...[...marks.values.values()].flatMap(({ prints }) => prints[0]?.path ?? []),
    ];
    const common = { ...review, entry: null, commits: [], places: [], lines: [], at: events[0]?.at ?? 0 };
    const ids = [...new Set(events.map(({ snapshot }) => snapshot))];
    const filesOf = (some: readonly string[]): number[] =>
      [...new Set(some.map((path) => hashOf(path)))].sort((a, b) => a - b);
    if (ids.length === 0) sightings.push({ ...common, snapshot: null, files: filesOf(paths), past: [] });

    for (const id of review.label === null ? ids : ids.slice(0, MAX_SNAPSHOTS_OF_BRANCH)) {
      const open = await loadIfStored(id, capture.repository, env);
      const head = [...looks.values.values()].find(({ snapshot }) => snapshot === id)?.scope.head?.commit ?? undefined;
      const isCommitted = topics.some(({ snapshot, uncommitted }) => snapshot === id && !uncommitted);
      const branch = branches.find(({ label }) => label === review.label);
      sightings.push({
        ...common,
        // Each snapshot of a detached HEAD may be of other work.
        subject: review.label === null ? `${DETACHED} ${id}` : review.subject,
        snapshot: id,
        commits: (await ownCommits(refs, head, branch)).commits,
        ...(open ? sampleOf(open.snapshot) : { files: filesOf(paths) }),
        past: [head, isCommitted && open?.snapshot.trees?.new].flatMap((each) => each || []),
      });
    }
  }
  return sightings;
}
