// The activity model as ledger events, for every agent whose transcripts have no import of their own in Skopos.
import type { Action, FileRead, Session } from '../activity.ts';
import { isAbsolute, isName, type EventData, type LedgerEvent, type Read } from './event.ts';
import type { Observation } from './observation.ts';
import { pathInside } from './paths.ts';
import { eventIdOf, fieldsOf, type Run } from './run.ts';

/** The ledger's spelling of a path, or undefined to leave it out. */
export type Locate = (path: string) => string | undefined;

type Sighting = Observation & { readonly sequence: number; readonly at: number | null };
type Context = Pick<Observation, 'model' | 'epoch' | 'step'> & { sequence: number; actionStep: number | null };

/** With no known folder the paths are kept whole. */
export function worktreeOf(sessions: readonly Session[], run: Run): string {
  return (
    run.worktree ??
    sessions.flatMap(({ folders }) => folders).find((folder) => isAbsolute(folder) && isName(folder)) ??
    '/'
  );
}

export function* eventsOf(session: Session, run: Run): Generator<LedgerEvent> {
  const worktree = worktreeOf([session], run);
  const fields = fieldsOf(run, worktree);
  for (const { at, ...seen } of sightingsOf(session, run, (path) => pathInside(worktree, path))) {
    yield {
      ...seen,
      ...fields,
      // Skopos allows `delivered` only for a read that is known to be whole.
      data: seen.data.kind === 'read' && seen.data.truncated !== false ? { ...seen.data, delivered: null } : seen.data,
      // By place, as a host may repeat a call's id.
      event_id: eventIdOf(seen.agent_id, run.id, seen.session_id, String(seen.sequence), seen.data.kind),
      timestamp: (at !== null && new Date(at).toJSON()) || 'unknown',
    };
  }
}

export function* sightingsOf(
  session: Session,
  run: Pick<Run, 'id' | 'task' | 'complete'>,
  locate: Locate,
): Generator<Sighting> {
  const contexts = new Map<string | null, Context>();
  const contextOf = (subagent: string | null, epoch: number): Context => {
    const context = contexts.get(subagent) ?? { model: null, epoch, step: 0, sequence: 0, actionStep: null };
    contexts.set(subagent, context);
    return context;
  };
  const session_id = asName(session.nativeId);
  let at: number | null = null;
  const sighting = (subagent: string | null, context: Context, data: EventData): Sighting => {
    const { model, epoch, step } = context;
    const agent_id = asName(subagent === null ? session.agent : `${session.agent}/${subagent}`);
    return {
      run_id: run.id,
      task_id: run.task,
      agent_id,
      session_id,
      model,
      epoch,
      step,
      sequence: ++context.sequence,
      at,
      data,
    };
  };

  const coverage = { recognized_reads: 0, unsupported_tool_results: 0, failed_tool_results: 0 };
  for (const action of session.actions) {
    const context = contextOf(action.subagent, action.epoch);
    at = action.endedAt ?? action.at ?? at;
    context.model = action.model !== null && isName(action.model) ? action.model : null;
    if (action.step !== context.actionStep) context.step++;
    context.actionStep = action.step;
    if (action.epoch > context.epoch) {
      context.epoch = action.epoch;
      yield sighting(action.subagent, context, { kind: 'context_reset' });
    }
    const found = dataOf(action, locate);
    if (hasFailed(action)) coverage.failed_tool_results++;
    else if (found.length === 0) coverage.unsupported_tool_results++;
    for (const data of found) {
      if (data.kind === 'read') coverage.recognized_reads++;
      yield sighting(action.subagent, context, data);
    }
  }

  const primary = contextOf(null, 0);
  const selected_entries = session.turns.length + session.actions.length;
  primary.step++;
  yield sighting(null, primary, { kind: 'import_summary', selected_entries, ...coverage });
  primary.step++;
  if (run.complete) yield sighting(null, primary, { kind: 'run_end', outcome: 'unknown' });
}

function hasFailed({ outcome }: Action): boolean {
  return outcome === 'failed' || outcome === 'cancelled';
}

function dataOf(action: Action, locate: Locate): EventData[] {
  const found: EventData[] = [];
  const edits = hasFailed(action) ? [] : action.edits;
  for (const read of action.reads) {
    // A call with no result exposed nothing. A command may have read a file before a later part of it failed.
    const isUnanswered = action.outcome === 'unknown' && action.endedAt === null && read.bytes === null;
    if (!read.inferred && (isUnanswered || hasFailed(action))) continue;
    const path = locate(read.path);
    if (path !== undefined) found.push(readOf(path, read));
  }
  for (const edited of edits.flatMap(({ path, movedFrom }) => (movedFrom === undefined ? path : [movedFrom, path]))) {
    const path = locate(edited);
    if (path !== undefined) found.push({ kind: 'edit', path });
  }
  return found;
}

function readOf(path: string, { inferred, requested, delivered, bytes, sha256, truncated }: FileRead): Read {
  return {
    kind: 'read',
    path,
    requested: requested && isRange(requested) ? requested : null,
    delivered: delivered && isRange(delivered) ? delivered : null,
    grund: null,
    bytes,
    output_sha256: sha256,
    estimated_tokens: null,
    truncated,
    provenance: inferred
      ? { method: 'shell_inference', exposure: 'tool_returned', confidence: 'inferred' }
      : { method: 'native_transcript', exposure: 'tool_returned', confidence: 'recorded' },
  };
}

/** An empty file is delivered as no lines, and a model may ask for any. */
function isRange({ start, end }: { start: number; end: number | null }): boolean {
  return Number.isSafeInteger(start) && start >= 1 && (end === null || (Number.isSafeInteger(end) && end >= start));
}

function asName(text: string): string {
  return isName(text) ? text : text.replace(/\p{Cc}/gu, ' ').trim() || 'unknown';
}
