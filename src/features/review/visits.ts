// When the reviewer looked at what, and the earlier diff to compare with.
import { Refusal } from '../../core/common/errors.ts';
import { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import type { News } from '../../core/reading/news.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { timedName } from '../../platform/store/ledger.ts';
import { readContext } from '../reading/context.ts';
import type { Host } from '../reading/host.ts';
import { readDiff, type Reading, type Since } from '../reading/reading.ts';
import type { Capture } from '../snapshot/capture.ts';
import { pin, unpin } from '../snapshot/pins.ts';
import type { Scope } from '../snapshot/selection.ts';
import { loadSnapshot, type OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { blocksOf } from './blocks.ts';
import { isVouchedFor, staysFolded } from './marks.ts';
import { newsIn } from './news.ts';
import { StoredMarks } from './stored-marks.ts';
import { openLedgers, type Visit } from './subject.ts';
import { Tracer } from './tracing.ts';

const MAX_LOOKS_KEPT = 10;

/** From surely a person to surely a program. `command` is text that went into a pipe or a file. */
const READERS = ['editor', 'terminal', 'command', 'json'] as const;
export type Reader = (typeof READERS)[number];

function readerOf(look: Visit): Reader {
  return look.to ?? look.in;
}

/** At the same extent of the same work, newest first. A reader heeds none that is likelier to be a program's. */
export async function looksAt(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  reader: Reader = 'json',
): Promise<(Visit & { name: string })[]> {
  const { values } = await openLedgers(capture, env).looks.read();
  const isOwn = (look: Visit): boolean =>
    extentOf(look.scope) === extentOf(capture.scope) &&
    READERS.indexOf(readerOf(look)) <= READERS.indexOf(reader) &&
    !capture.scope.review?.apart.includes(look.snapshot);
  return [...values]
    .map(([name, look]) => ({ ...look, name }))
    .filter(isOwn)
    .reverse();
}

/** Only the editor's looks pin their snapshots, since a script may run the command any number of times. */
export async function recordLook({ capture, whole }: Reading, reader: Reader, host: GitHost): Promise<void> {
  const { snapshot, scope, repository } = capture;
  if (scope.kind === 'patch') return;
  const { looks } = openLedgers(capture, host.env);
  const all = await looksAt(capture, host.env);
  const others = all.findIndex((look) => look.snapshot !== snapshot.id);
  // Readers may take turns at one snapshot, which must not push out the look before it.
  if (all.slice(0, others < 0 ? undefined : others).some((look) => readerOf(look) === reader)) return;
  const name = timedName(all[0]?.name);
  const where = reader === 'terminal' || reader === 'json' ? ({ in: 'command', to: reader } as const) : { in: reader };
  await looks.add(name, { snapshot: snapshot.id, scope, at: Date.now(), ...where });
  if (reader === 'editor') await pin(capture, whole.diff, `look-${name}`, host);
  for (const old of all.filter((look) => readerOf(look) === reader).slice(MAX_LOOKS_KEPT - 1)) {
    await unpin(`look-${old.name}`, repository, host.env);
    await looks.remove(old.name);
  }
}

/** For the editor, where opening a snapshot is a look: the latest at another. */
export async function lookBefore(capture: Capture, env: NodeJS.ProcessEnv): Promise<Visit | undefined> {
  return (await looksAt(capture, env, 'editor')).find((look) => look.snapshot !== capture.snapshot.id);
}

export interface NewsOptions {
  /** Even in a review with no marks yet, or the part of a hunk that is folded as seen would be marked as read. */
  readonly wholeIfUnread?: boolean;
}

export async function sinceLook(reading: Reading, look: Visit, host: Host, options?: NewsOptions): Promise<Since> {
  const earlier = await loadSnapshot(look.snapshot, reading.capture.repository, host.env).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const problem = `What you last looked at, snapshot ${look.snapshot.slice(0, 8)}, can no longer be read from the store.`;
    throw new Refusal('artifact_invalid', `${problem} Read the whole change instead.`);
  });
  return {
    snapshot: look.snapshot,
    head: look.scope.head,
    lookedAt: look.at,
    news: await newsSince(reading, earlier, host, options),
  };
}

export async function newsSince(
  reading: Reading,
  earlier: OpenSnapshot,
  host: Host,
  { wholeIfUnread }: NewsOptions = {},
): Promise<News> {
  const { capture, whole, settings } = reading;
  if (earlier.snapshot.id === capture.snapshot.id) return newsIn(whole.diff, whole.diff);
  const tracer = new Tracer(capture, host, earlier);
  const stored = readDiff((await tracer.recaptured(earlier)).snapshot).diff;
  const renames = await tracer.renamesInBase(earlier.snapshot.trees?.old);
  const paths = new Set(whole.diff.files.map(({ path }) => path));
  const renamed = new Map(
    whole.diff.files.flatMap(({ status, oldPath, path }) => (status === 'renamed' ? [[oldPath, path]] : [])),
  );
  const nameOf = (path: string): string => (paths.has(path) ? path : (renames.get(path) ?? renamed.get(path) ?? path));
  const diff = { ...stored, files: stored.files.map((file) => ({ ...file, path: nameOf(file.path) })) };
  const bases = blocksOf(whole.diff).basesToCompare(blocksOf(diff).all.map(({ print }) => print));
  const shifts = await tracer.shifts(bases);

  const context = await readContext(earlier, stored, host);
  const folds = await host.analyzer.fold({ diff: stored, context, settings, planned: [] }, { signal: host.signal });
  const then = AbridgedDiff.of(diff, folds);
  const { values } = await openLedgers(capture, host.env).marks.read();
  const marks =
    (wholeIfUnread || values.size > 0) &&
    (await new StoredMarks({ capture: { ...capture, ...earlier }, whole: then }, host).resolve(values));
  const news = newsIn(whole.diff, diff, shifts, {
    row: (was, is) => isVouchedFor(then, was) && !staysFolded(whole, is),
    block: (block) => !!marks && !marks.covers(block),
  });
  // The earlier snapshot may have had another filter, and what this one excludes is still in the change.
  const excluded = new Set(capture.snapshot.excluded);
  return { ...news, gone: news.gone.filter(({ file }) => !excluded.has(file.path)) };
}

/** A branch with and without its uncommitted work is one extent, and its staged changes alone are another. So is each filter. */
function extentOf({ kind, title, head, filter }: Scope): string {
  return JSON.stringify([kind, kind === 'range' ? title : kind === 'commit' ? head?.label : null, filter]);
}
