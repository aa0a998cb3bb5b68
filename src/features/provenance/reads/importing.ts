// Puts a transcript or a file of events into the read ledger, and takes a run out again.
import fs from 'node:fs/promises';
import { refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Gaps, Session } from '../activity.ts';
import { Batch } from '../ledger/batch.ts';
import { deleteRun, insertBatch, type Inserted } from '../ledger/changes.ts';
import { eventSchema, isAbsolute, type LedgerEvent } from '../ledger/event.ts';
import { eventsOf, worktreeOf } from '../ledger/from-session.ts';
import { pathInside } from '../ledger/paths.ts';
import { readPiTree } from '../ledger/pi-entries.ts';
import { piEventsOf } from '../ledger/pi-events.ts';
import { faultIn, forEachLine, strictly, type Input } from '../ledger/records.ts';
import type { Run } from '../ledger/run.ts';
import { ledgerRoot } from '../ledger/store.ts';
import { mergeSessions, readTranscript, readTranscriptFile } from '../sources/index.ts';
import { bytesOf, peek, type Source } from './input.ts';

export interface ImportRequest {
  readonly repository?: string;
  readonly revision?: string;
  readonly run?: string;
  readonly task?: string;
  readonly leaf?: string;
  readonly worktree?: string;
  readonly complete?: boolean;
}

export interface Imported extends Inserted {
  readonly schema: 'skopos.import.v1';
}

interface Remarks {
  readonly gaps: readonly Gaps[];
  /** Sentences. */
  readonly notes: readonly string[];
}

export async function importReads(
  source: Source,
  request: ImportRequest,
  env: NodeJS.ProcessEnv,
): Promise<Remarks & { readonly imported: Imported }> {
  const batch = new Batch();
  const stream = bytesOf(source);
  const remarks = await fill(batch, source, stream, request).finally(() => stream.return(undefined));
  const counts = await insertBatch(ledgerRoot(env), batch, source.signal);
  return { ...remarks, imported: { schema: 'skopos.import.v1', ...counts } };
}

export async function forgetReads(
  run: string,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<{ schema: 'abridge.reads-forgotten/1'; run_id: string }> {
  await deleteRun(ledgerRoot(env), run, signal);
  return { schema: 'abridge.reads-forgotten/1', run_id: run };
}

async function fill(
  batch: Batch,
  { file, signal }: Source,
  stream: AsyncGenerator<Uint8Array>,
  request: ImportRequest,
): Promise<Remarks> {
  const { format, bytes } = await peek(stream);
  if (format === 'events') return fillWithEvents(batch, { bytes, signal }, request);
  if (format === 'feedback') refuse('Feedback is not kept in the ledger. Give it to "abridge reads split-candidates".');
  if (format === 'pi') {
    const run = runOf(request);
    const tree = await readPiTree({ bytes, signal });
    addChecked(batch, piEventsOf(tree, run, request.leaf));
    return { gaps: [tree.gaps], notes: [] };
  }
  // Only a file on disk can be opened again, and has its subagents beside it.
  const isOnDisk = file !== '-' && (await fs.stat(file)).isFile();
  const source = file === '-' ? 'Standard input' : file;
  const sessions = await (isOnDisk ? readTranscriptFile(file, signal) : readTranscript({ source, bytes }, signal));
  if (request.leaf !== undefined)
    refuse('Only a Pi session of version 3 has branches to choose from. Leave out --leaf.');
  return fillWithSessions(batch, mergeSessions(sessions), runOf(request));
}

async function fillWithEvents(batch: Batch, input: Input, request: ImportRequest): Promise<Remarks> {
  await forEachLine(input, (record) => batch.add(strictly(eventSchema, 'skopos.event.v1 event', record)));
  const unused = Object.entries(request).flatMap(([name, value]) => (value === undefined ? [] : `--${name}`));
  return {
    gaps: [],
    notes: unused.length > 0 ? [`Events describe their own runs, so these had no effect: ${unused.join(', ')}.`] : [],
  };
}

function fillWithSessions(batch: Batch, sessions: readonly Session[], run: Run): Remarks {
  const worktree = worktreeOf(sessions, run);
  for (const session of sessions) {
    addChecked(batch, eventsOf(session, { ...run, worktree, complete: run.complete && session === sessions.at(-1) }));
  }
  const outside = sessions.flatMap(({ actions }) =>
    actions.flatMap(({ reads }) => reads.filter(({ path }) => !pathInside(worktree, path))),
  );
  const notes = [
    worktree === '/' &&
      !run.worktree &&
      'The transcript names no working folder, so paths are kept whole. --worktree names one.',
    outside.length > 0 && `Left out ${count(outside.length, 'read')} with no path inside ${worktree}.`,
  ];
  return { gaps: sessions.map(({ gaps }) => gaps), notes: notes.filter((note) => note !== false) };
}

/** What is stored must load again, whatever a transcript held. */
function addChecked(batch: Batch, events: Iterable<LedgerEvent>): void {
  for (const event of events) {
    const parsed = eventSchema.safeParse(event);
    if (!parsed.success)
      refuse(`Nothing was imported: step ${event.step} gives no valid event (${faultIn(parsed.error)}).`);
    batch.add(parsed.data);
  }
}

function runOf({ repository, revision, run, task, worktree, complete = false }: ImportRequest): Run {
  if (repository === undefined || revision === undefined || run === undefined) {
    refuse('A transcript needs --repository, --revision and --run. Give the revision that the agent worked on.');
  }
  if (worktree !== undefined && !isAbsolute(worktree))
    refuse('Give --worktree as an absolute path, as the transcript spells it.');
  return { id: run, task: task ?? run, repository, revision, worktree, complete };
}
