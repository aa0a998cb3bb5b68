// Converts a session to ledger events. This serves every format that Skopos has no import for.
import { getOrCreate } from '../../../core/common/collections.ts';
import { failedOrCancelled, type AgentAction, type FileRead, type Session } from '../activity.ts';
import {
  createEventId,
  getRunFields,
  isAbsolute,
  isName,
  toLedgerPath,
  type EventData,
  type ImportedRun,
  type LedgerEvent,
  type LedgerRead,
  type Observation,
} from './event.ts';

/** Returns the ledger's spelling of a path, or undefined to leave the path out. */
type ToLedgerPath = (path: string) => string | undefined;

type TimedObservation = Observation & { readonly sequence: number; readonly at: number | null };
type AgentContext = Pick<Observation, 'model' | 'epoch' | 'step'> & { sequence: number; actionStep: number | null };

/** Falls back to `/` if no folder is known, so that paths are kept whole. */
export function findWorktree(sessions: readonly Session[], run: ImportedRun): string {
  return (
    run.worktree ??
    sessions.flatMap(({ folders }) => folders).find((folder) => isAbsolute(folder) && isName(folder)) ??
    '/'
  );
}

export function* sessionToEvents(session: Session, run: ImportedRun): Generator<LedgerEvent> {
  const worktree = findWorktree([session], run);
  const fields = getRunFields(run, worktree);
  for (const { at, ...seen } of sessionToObservations(session, run, (path) => toLedgerPath(worktree, path))) {
    yield {
      ...seen,
      ...fields,
      // Skopos allows `delivered` only for a read that is known to be whole.
      data: seen.data.kind === 'read' && seen.data.truncated !== false ? { ...seen.data, delivered: null } : seen.data,
      // The id uses the event's position, since an agent may repeat a call's id.
      event_id: createEventId(seen.agent_id, run.id, seen.session_id, String(seen.sequence), seen.data.kind),
      timestamp: (at !== null && new Date(at).toJSON()) || 'unknown',
    };
  }
}

export function* sessionToObservations(
  session: Session,
  run: Pick<ImportedRun, 'id' | 'task' | 'complete'>,
  toPath: ToLedgerPath,
): Generator<TimedObservation> {
  const contexts = new Map<string | null, AgentContext>();
  const getContext = (subagent: string | null, epoch: number): AgentContext =>
    getOrCreate(contexts, subagent, () => ({ model: null, epoch, step: 0, sequence: 0, actionStep: null }));
  const session_id = toName(session.nativeId);
  let at: number | null = null;
  const observe = (subagent: string | null, context: AgentContext, data: EventData): TimedObservation => {
    context.sequence++;
    const { model, epoch, step, sequence } = context;
    const agent_id = toName(subagent === null ? session.agent : `${session.agent}/${subagent}`);
    return { run_id: run.id, task_id: run.task, agent_id, session_id, model, epoch, step, sequence, at, data };
  };

  const coverage = { recognized_reads: 0, unsupported_tool_results: 0, failed_tool_results: 0 };
  for (const action of session.actions) {
    const context = getContext(action.subagent, action.epoch);
    at = action.endedAt ?? action.at ?? at;
    context.model = action.model !== null && isName(action.model) ? action.model : null;
    if (action.step !== context.actionStep) context.step++;
    context.actionStep = action.step;
    if (action.epoch > context.epoch) {
      context.epoch = action.epoch;
      yield observe(action.subagent, context, { kind: 'context_reset' });
    }
    const found = actionToEventData(action, toPath);
    if (failedOrCancelled(action)) coverage.failed_tool_results++;
    else if (found.length === 0) coverage.unsupported_tool_results++;
    for (const data of found) {
      if (data.kind === 'read') coverage.recognized_reads++;
      yield observe(action.subagent, context, data);
    }
  }

  const primary = getContext(null, 0);
  const selected_entries = session.turns.length + session.actions.length;
  primary.step++;
  yield observe(null, primary, { kind: 'import_summary', selected_entries, ...coverage });
  primary.step++;
  if (run.complete) yield observe(null, primary, { kind: 'run_end', outcome: 'unknown' });
}

function actionToEventData(action: AgentAction, toPath: ToLedgerPath): EventData[] {
  const found: EventData[] = [];
  const edits = failedOrCancelled(action) ? [] : action.edits;
  for (const read of action.reads) {
    // A call with no result exposed nothing. A command may have read a file before a later part of it failed.
    const isUnanswered = action.outcome === 'unknown' && action.endedAt === null && read.bytes === null;
    if (!read.inferred && (isUnanswered || failedOrCancelled(action))) continue;
    const path = toPath(read.path);
    if (path !== undefined) found.push(toLedgerRead({ ...read, path }));
  }
  for (const edited of edits.flatMap(({ path, movedFrom }) => (movedFrom === undefined ? path : [movedFrom, path]))) {
    const path = toPath(edited);
    if (path !== undefined) found.push({ kind: 'edit', path });
  }
  return found;
}

export function toLedgerRead({ path, inferred, requested, delivered, bytes, sha256, truncated }: FileRead): LedgerRead {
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

/** A transcript can hold an invalid range: an empty file has no lines, and a model may ask for any. */
function isRange({ start, end }: { start: number; end: number | null }): boolean {
  return Number.isSafeInteger(start) && start >= 1 && (end === null || (Number.isSafeInteger(end) && end >= start));
}

function toName(text: string): string {
  return isName(text) ? text : text.replace(/\p{Cc}/gu, ' ').trim() || 'unknown';
}
