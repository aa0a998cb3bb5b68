// Records which snapshots the reviewer has opened, and finds what is new since one of them or since an earlier head.
import { Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { News } from '../../core/reading/news.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { createTimedName } from '../../platform/store/ledger.ts';
import { readContext } from '../reading/context.ts';
import { FETCHING, type Host } from '../reading/host.ts';
import { readDiff, type Reading, type Since } from '../reading/reading.ts';
import { captureFromGit, type Capture } from '../snapshot/capture.ts';
import { pin, unpin } from '../snapshot/pins.ts';
import type { CaptureScope, GitSelection } from '../snapshot/selection.ts';
import { loadIfStored, loadSnapshot, type OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import { indexBlocks } from './blocks.ts';
import { openLedgers, type Visit } from './ledgers.ts';
import { isVouched, staysFolded } from './marks.ts';
import { compareDiffs } from './news.ts';
import { MarkMatcher } from './stored-marks.ts';
import { VersionTracer } from './tracing.ts';

export interface VisitComparison {
  /** Undefined when there is nothing to compare with, which a note then says. */
  readonly since?: Since;
  readonly notes: readonly Note[];
}

interface NewsOptions {
  /** Shows an unread hunk whole even in a review with no marks yet, so that marking it cannot cover rows folded as seen. */
  readonly wholeIfUnread?: boolean;
}

/** These run from surely a person to surely a program. `command` is text that went into a pipe or a file. */
const READERS = ['editor', 'terminal', 'command', 'json'] as const;
export type VisitReader = (typeof READERS)[number];

const MAX_VISITS_KEPT = 10;

/** Lists the visits to the same view of the same work, newest first. A reader ignores those of readers after it in the list. */
export async function listVisits(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  reader: VisitReader = 'json',
): Promise<(Visit & { name: string; reader: VisitReader })[]> {
  const { scope } = capture;
  const { values } = await openLedgers(capture, env).visits.read();
  return [...values]
    .map(([name, visit]) => ({ ...visit, name, reader: visit.to ?? visit.in }))
    .filter((visit) => toViewKey(visit.scope) === toViewKey(scope) && !scope.review?.apart.includes(visit.snapshot))
    .filter((visit) => READERS.indexOf(visit.reader) <= READERS.indexOf(reader))
    .reverse();
}

/** A branch with and without its uncommitted work is one view. Its staged changes alone are another, and so is each filter. */
function toViewKey({ kind, title, head, filter }: CaptureScope): string {
  return JSON.stringify([kind, kind === 'range' ? title : kind === 'commit' ? head?.label : null, filter]);
}

/** Only the editor's visits pin their snapshots, since a script may run the command any number of times. */
export async function recordVisit({ capture, whole }: Reading, reader: VisitReader, host: GitHost): Promise<void> {
  const { snapshot, scope, repository } = capture;
  if (scope.kind === 'patch') return;
  const { visits } = openLedgers(capture, host.env);
  const all = await listVisits(capture, host.env);
  const firstOther = all.findIndex((visit) => visit.snapshot !== snapshot.id);
  // Readers may take turns at one snapshot, which must not push out the visit before it.
  if (all.slice(0, firstOther < 0 ? undefined : firstOther).some((visit) => visit.reader === reader)) return;
  const name = createTimedName(all[0]?.name);
  const where = reader === 'terminal' || reader === 'json' ? ({ in: 'command', to: reader } as const) : { in: reader };
  await visits.add(name, { snapshot: snapshot.id, scope, at: Date.now(), ...where });
  if (reader === 'editor') await pin(capture, whole.diff, `look-${name}`, host);
  for (const old of all.filter((visit) => visit.reader === reader).slice(MAX_VISITS_KEPT - 1)) {
    await unpin(`look-${old.name}`, repository, host.env);
    await visits.remove(old.name);
  }
}

/** In the editor, opening a snapshot is itself a visit, so this finds the latest visit to another one. */
export async function findPreviousVisit(capture: Capture, env: NodeJS.ProcessEnv): Promise<Visit | undefined> {
  return (await listVisits(capture, env, 'editor')).find((visit) => visit.snapshot !== capture.snapshot.id);
}

export async function compareWithVisit(
  reading: Reading,
  { snapshot, scope, at }: Visit,
  host: Host,
  options?: NewsOptions,
): Promise<Since> {
  const earlier = await loadIfStored(snapshot, reading.capture.repository, host.env);
  if (earlier)
    return { snapshot, head: scope.head, lookedAt: at || null, news: await findNews(reading, earlier, host, options) };
  const problem = `What you last looked at, snapshot ${snapshot.slice(0, 8)}, can no longer be read from the store.`;
  throw new Refusal('artifact_invalid', `${problem} Read the whole change instead.`);
}

export async function compareWithLastVisit(
  reading: Reading,
  reader: VisitReader,
  host: Host,
): Promise<VisitComparison> {
  const { snapshot, scope } = reading.capture;
  const visits = await listVisits(reading.capture, host.env, reader);
  const [latest] = visits;
  if (!latest) {
    const why = scope.kind === 'patch' ? 'A patch has no earlier look' : 'There is no earlier look at this change';
    return { notes: [{ code: 'no_earlier_look', message: `${why}, so everything is shown.` }] };
  }
  const since = await compareWithVisit(reading, latest, host);
  if (latest.snapshot !== snapshot.id) return { since, notes: [] };
  const before = visits.find((visit) => visit.snapshot !== snapshot.id);
  const next = before
    ? `To go back one further, use --since ${before.snapshot.slice(0, 12)}.`
    : 'There is no look before that. Name an earlier head with --since, or leave out --since-last to see everything.';
  const message = `Your last look was at this very snapshot, so nothing is new. ${next}`;
  return { since, notes: [{ code: 'nothing_new', message }] };
}

/** `name` is a snapshot's id, the start of the id of one that was visited, or an earlier head. */
export async function compareWithNamed(reading: Reading, name: string, host: Host): Promise<VisitComparison> {
  const { repository, scope } = reading.capture;
  const commit = repository && name && (await new Refs(repository, host).findCommit(name));
  const all = /^[0-9a-f]{4,64}$/.test(name) ? await listVisits(reading.capture, host.env) : [];
  const visits = all.filter(({ snapshot }) => snapshot.startsWith(name));
  const meanings = new Set(visits.map(({ snapshot }) => snapshot)).size + (commit ? 1 : 0);
  if (meanings > 1) refuse(`"${name}" could be more than one snapshot or commit. Give more of the id.`);
  if (visits[0]) return { since: await compareWithVisit(reading, visits[0], host), notes: [] };

  const compare = async (earlier: OpenSnapshot, head: CaptureScope['head']): Promise<Since> => {
    return { snapshot: earlier.snapshot.id, head, lookedAt: null, news: await findNews(reading, earlier, host) };
  };
  if (!commit && snapshotIdSchema.safeParse(name).success) {
    return { since: await compare(await loadSnapshot(name, repository, host.env), null), notes: [] };
  }
  if (!repository) refuse('A patch can only be compared with a snapshot. Give --since its whole id.');
  if (!commit)
    refuse(`"${name}" is neither a revision nor a snapshot that you looked at. Try an earlier head, as in topic@{1}.`);
  if (scope.kind === 'staged' || scope.kind === 'worktree') {
    refuse('Uncommitted changes have no earlier head. Give --since a snapshot, or use --include-uncommitted.');
  }
  const earlier = await captureEarlierHead(reading.capture, scope.kind === 'commit' ? `${commit}^0` : name, host);
  const since = await compare(earlier, { label: name, commit: earlier.scope.head?.commit ?? null });
  return { since, notes: earlier.scope.notes.filter(({ code }) => code === 'several_merge_bases') };
}

/** The base is named, not resolved, so that the earlier head finds its own merge base. */
export function captureEarlierHead({ repository, scope }: Capture, name: string, host: Host): Promise<Capture> {
  if (!repository) refuse('A patch has no earlier head.');
  const selection: GitSelection =
    scope.kind === 'commit'
      ? { kind: 'revision', spec: name }
      : { kind: 'branch', name, base: scope.pull?.base ?? scope.base?.label };
  const captureHost = { ...host, onFetch: () => host.onProgress?.(FETCHING) };
  return captureFromGit(repository, { ...selection, filter: scope.filter }, captureHost);
}

export async function findNews(
  reading: Reading,
  earlier: OpenSnapshot,
  host: Host,
  options?: NewsOptions,
): Promise<News> {
  const { capture, whole, settings } = reading;
  if (earlier.snapshot.id === capture.snapshot.id) return compareDiffs(whole.diff, whole.diff);
  const tracer = new VersionTracer(capture, host, earlier);
  const stored = readDiff(await tracer.recapture(earlier.snapshot)).diff;
  const renamedInBase = await tracer.findRenames(earlier.snapshot.trees?.old, 'old');
  const renamed = new Map(
    whole.diff.files.flatMap(({ status, oldPath, path }) => (status === 'renamed' ? [[oldPath, path]] : [])),
  );
  const paths = new Set(whole.diff.files.map(({ path }) => path));
  const updatePath = (path: string): string =>
    paths.has(path) ? path : (renamedInBase.get(path) ?? renamed.get(path) ?? path);
  const diff = { ...stored, files: stored.files.map((file) => ({ ...file, path: updatePath(file.path) })) };
  const bases = indexBlocks(diff).all.flatMap(({ print }) => indexBlocks(whole.diff).findMovedBase(print) ?? []);
  const shifts = await tracer.findShifts(bases);

  const context = await readContext(earlier, stored, host);
  const folds = await host.analyzer.fold({ diff: stored, context, settings, planned: [] }, { signal: host.signal });
  const then = AbridgedDiff.of(diff, folds);
  const { values } = await openLedgers(capture, host.env).marks.read();
  const heedsMarks = options?.wholeIfUnread || values.size > 0;
  const marks = heedsMarks && (await new MarkMatcher(then, new VersionTracer(earlier, host)).match(values));
  const news = compareDiffs(whole.diff, diff, shifts, {
    row: (before, now) => isVouched(then, before) && !staysFolded(whole, now),
    block: (block) => !!marks && !marks.covers(block),
  });
  // The earlier snapshot may have had another filter, and what this one excludes is still in the change.
  const excluded = new Set(capture.snapshot.excluded);
  return { ...news, gone: news.gone.filter(({ file }) => !excluded.has(file.path)) };
}
