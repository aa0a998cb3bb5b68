// Imports a transcript or a file of events into the read ledger, and forgets a run.
import fs from 'node:fs/promises';
import { refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Gaps, Session } from '../activity.ts';
import { mergeSessions } from '../sources/merge.ts';
import { readTranscript, readTranscriptFile } from '../sources/transcript.ts';
import { eventSchema, isAbsolute, toLedgerPath, type ImportedRun, type LedgerEvent } from './event.ts';
import { piTreeToEvents, readPiTree } from './from-pi.ts';
import { findWorktree, sessionToEvents } from './from-session.ts';
import {
  describeIssue,
  detectFormat,
  forEachLine,
  parseOrRefuse,
  streamInput,
  type InputSource,
  type LedgerInput,
} from './input.ts';
import { ledgerRoot } from './store.ts';
import { deleteRun, EventBatch, insertBatch, type InsertCounts } from './writer.ts';

export interface ReadsImportRequest {
  readonly repository?: string;
  readonly revision?: string;
  readonly run?: string;
  readonly task?: string;
  readonly leaf?: string;
  readonly worktree?: string;
  readonly complete?: boolean;
}

export interface ImportResult extends InsertCounts {
  readonly schema: 'skopos.import.v1';
}

interface ImportRemarks {
  readonly gaps: readonly Gaps[];
  readonly notes: readonly string[];
}

export async function importReads(
  source: InputSource,
  request: ReadsImportRequest,
  env: NodeJS.ProcessEnv,
): Promise<ImportRemarks & { readonly imported: ImportResult }> {
  const batch = new EventBatch();
  const stream = streamInput(source);
  const remarks = await fillBatch(batch, source, stream, request).finally(() => stream.return(undefined));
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

async function fillBatch(
  batch: EventBatch,
  { file, signal }: InputSource,
  stream: AsyncGenerator<Uint8Array>,
  request: ReadsImportRequest,
): Promise<ImportRemarks> {
  const { format, bytes } = await detectFormat(stream);
  if (format === 'events') return fillWithEvents(batch, { bytes, signal }, request);
  if (format === 'feedback') refuse('Feedback is not kept in the ledger. Give it to "abridge reads split-candidates".');
  if (format === 'pi') {
    const run = parseRunRequest(request);
    const tree = await readPiTree({ bytes, signal });
    addChecked(batch, piTreeToEvents(tree, run, request.leaf));
    return { gaps: [tree.gaps], notes: [] };
  }
  // Only a file on disk can be opened again, and has its subagents beside it.
  const isOnDisk = file !== '-' && (await fs.stat(file)).isFile();
  const source = file === '-' ? 'Standard input' : file;
  const sessions = await (isOnDisk ? readTranscriptFile(file, signal) : readTranscript({ source, bytes }, signal));
  if (request.leaf !== undefined)
    refuse('Only a Pi session of version 3 has branches to choose from. Leave out --leaf.');
  return fillWithSessions(batch, mergeSessions(sessions), parseRunRequest(request));
}

async function fillWithEvents(
  batch: EventBatch,
  input: LedgerInput,
  request: ReadsImportRequest,
): Promise<ImportRemarks> {
  await forEachLine(input, (record) => batch.add(parseOrRefuse(eventSchema, 'skopos.event.v1 event', record)));
  const unused = Object.entries(request).flatMap(([name, value]) => (value === undefined ? [] : `--${name}`));
  return {
    gaps: [],
    notes: unused.length > 0 ? [`Events describe their own runs, so these had no effect: ${unused.join(', ')}.`] : [],
  };
}

function fillWithSessions(batch: EventBatch, sessions: readonly Session[], run: ImportedRun): ImportRemarks {
  const worktree = findWorktree(sessions, run);
  for (const session of sessions) {
    addChecked(
      batch,
      sessionToEvents(session, { ...run, worktree, complete: run.complete && session === sessions.at(-1) }),
    );
  }
  const outside = sessions.flatMap(({ actions }) =>
    actions.flatMap(({ reads }) => reads.filter(({ path }) => !toLedgerPath(worktree, path))),
  );
  const notes = [
    worktree === '/' &&
      !run.worktree &&
      'The transcript names no working folder, so paths are kept whole. --worktree names one.',
    outside.length > 0 && `Left out ${count(outside.length, 'read')} with no path inside ${worktree}.`,
  ];
  return { gaps: sessions.map(({ gaps }) => gaps), notes: notes.filter((note) => note !== false) };
}

/** Validates each event, since whatever is stored must load again. */
function addChecked(batch: EventBatch, events: Iterable<LedgerEvent>): void {
  for (const event of events) {
    const parsed = eventSchema.safeParse(event);
    if (!parsed.success)
      refuse(`Nothing was imported: step ${event.step} gives no valid event (${describeIssue(parsed.error)}).`);
    batch.add(parsed.data);
  }
}

function parseRunRequest({
  repository,
  revision,
  run,
  task,
  worktree,
  complete = false,
}: ReadsImportRequest): ImportedRun {
  if (repository === undefined || revision === undefined || run === undefined) {
    refuse('A transcript needs --repository, --revision and --run. Give the revision that the agent worked on.');
  }
  if (worktree !== undefined && !isAbsolute(worktree))
    refuse('Give --worktree as an absolute path, as the transcript spells it.');
  return { id: run, task: task ?? run, repository, revision, worktree, complete };
}
