// From "since my last look", a snapshot's id or an earlier head, to what is new in a reading.
import { refuse } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { Refs } from '../../platform/git/refs.ts';
import { FETCHING, type Host } from '../reading/host.ts';
import type { Reading, Since } from '../reading/reading.ts';
import { captureFromGit } from '../snapshot/capture.ts';
import type { Scope } from '../snapshot/selection.ts';
import { loadSnapshot, type OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import type { Visit } from './subject.ts';
import { looksAt, newsSince, sinceLook, type Reader } from './visits.ts';

export interface Comparison {
  /** Undefined when there is nothing to compare with, which a note then says. */
  readonly since?: Since;
  readonly notes: readonly Note[];
}

const START_OF_ID = /^[0-9a-f]{4,64}$/;

export async function sinceLastLook(reading: Reading, reader: Reader, host: Host): Promise<Comparison> {
  const { snapshot, scope } = reading.capture;
  const looks = await looksAt(reading.capture, host.env, reader);
  const [latest] = looks;
  if (!latest) {
    const why = scope.kind === 'patch' ? 'A patch has no earlier look' : 'There is no earlier look at this change';
    return { notes: [{ code: 'no_earlier_look', message: `${why}, so everything is shown.` }] };
  }
  const since = await sinceLook(reading, latest, host);
  if (latest.snapshot !== snapshot.id) return { since, notes: [] };
  const before = looks.find((look) => look.snapshot !== snapshot.id);
  const next = before
    ? `To go back one further, use --since ${before.snapshot.slice(0, 12)}.`
    : 'There is no look before that. Name an earlier head with --since, or leave out --since-last to see everything.';
  const message = `Your last look was at this very snapshot, so nothing is new. ${next}`;
  return { since, notes: [{ code: 'nothing_new', message }] };
}

/** `name` is a snapshot's id, the start of one that was looked at, or an earlier head. */
export async function sinceNamed(reading: Reading, name: string, host: Host): Promise<Comparison> {
  const { repository, scope } = reading.capture;
  const isCommit = !!repository && !!name && !!(await new Refs(repository, host).findCommit(name));
  const look = await lookNamed(reading, name, isCommit, host);
  if (look) return { since: await sinceLook(reading, look, host), notes: [] };
  if (!isCommit && snapshotIdSchema.safeParse(name).success) {
    return {
      since: await sinceSnapshot(reading, await loadSnapshot(name, repository, host.env), null, host),
      notes: [],
    };
  }
  if (!repository) refuse('A patch can only be compared with a snapshot. Give --since its whole id.');
  if (!isCommit) {
    refuse(`"${name}" is neither a revision nor a snapshot that you looked at. Try an earlier head, as in topic@{1}.`);
  }
  if (scope.kind === 'staged' || scope.kind === 'worktree') {
    refuse('Uncommitted changes have no earlier head. Give --since a snapshot, or use --include-uncommitted.');
  }
  // The base is named, not resolved, so that the earlier head finds its own merge base.
  const selection =
    scope.kind === 'commit'
      ? ({ kind: 'revision', spec: `${await new Refs(repository, host).requireCommit(name)}^0` } as const)
      : ({ kind: 'branch', name, base: scope.base?.label } as const);
  const earlier = await captureFromGit(
    repository,
    { ...selection, filter: scope.filter },
    { ...host, onFetch: () => host.onProgress?.(FETCHING) },
  );
  const notes = earlier.scope.notes.filter(({ code }) => code === 'several_merge_bases');
  const head = { label: name, commit: earlier.scope.head?.commit ?? null };
  return { since: await sinceSnapshot(reading, earlier, head, host), notes };
}

async function lookNamed(
  { capture }: Reading,
  name: string,
  isCommit: boolean,
  host: Host,
): Promise<Visit | undefined> {
  if (!START_OF_ID.test(name)) return undefined;
  const looks = (await looksAt(capture, host.env)).filter(({ snapshot }) => snapshot.startsWith(name));
  const meanings = new Set(looks.map(({ snapshot }) => snapshot)).size + Number(isCommit);
  if (meanings > 1) refuse(`"${name}" could be more than one snapshot or commit. Give more of the id.`);
  return looks[0];
}

async function sinceSnapshot(reading: Reading, earlier: OpenSnapshot, head: Scope['head'], host: Host): Promise<Since> {
  return { snapshot: earlier.snapshot.id, head, lookedAt: null, news: await newsSince(reading, earlier, host) };
}
