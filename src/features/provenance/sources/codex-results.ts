import * as z from 'zod';
import type { FileEdit } from '../activity.ts';
import { changeBetween, changeOfUnifiedDiff, editOf } from './edits.ts';
import { anything, fieldsOf, flag, isFields, jsonOf, maybe, text, textOf } from './fields.ts';
import { resolvePath } from './paths.ts';
import { outcomeOfExit, type Ending } from './settle.ts';

const exitCode = maybe(z.int());
const wrappedSchema = z.object({ output: text, agent_id: text, metadata: maybe(z.object({ exit_code: exitCode })) });
const changeSchema = z.object({ type: text, content: text, unified_diff: text, move_path: text });

/** An item, or the event that older releases wrote at the end of a command or a patch. */
export const reportSchema = z.object({
  id: text,
  call_id: text,
  command: anything,
  cwd: text,
  source: text,
  status: text,
  success: flag,
  exit_code: exitCode,
  aggregated_output: text,
  stderr: text,
  changes: anything,
  server: text,
  tool: text,
  arguments: anything,
});
export type Report = z.infer<typeof reportSchema>;

const REFUSED = /^[^\n]{0,80}rejected by (?:the )?user/;
const STOPPED = /^(?:[^\n]{0,80}aborted by user|aborted$|command timed out)/m;
const NOT_RUN =
  /^(?:apply_patch verification failed|failed to parse|unsupported call|execution error|exec_command failed)/;

/** `process` names a command that is still running. */
export function endingOfOutput(output: unknown, at: number | null): Ending & { readonly process?: string } {
  const whole = textOf(isFields(output) ? output.content : output);
  const wrapped = fieldsOf(wrappedSchema, whole.startsWith('{') ? jsonOf(whole) : undefined);
  if (wrapped.agent_id) return { at, outcome: 'success', delegatedTo: wrapped.agent_id };
  // Only the header is Codex's own: the command may have printed anything.
  const [header = ''] = /^(?:Chunk ID|Wall time|Exit code|Process )[^]{0,400}?(?:\nOutput:\n?|$)/.exec(whole) ?? [];
  const body = wrapped.output ?? whole.slice(header.length);
  const process = /^Process running with session ID (\d{1,12})/m.exec(header)?.[1];
  if (process) return { at, outcome: 'unknown', text: body, isBackgrounded: true, process };
  const printed = /^(?:Process exited with code|Exit code:) (-?\d{1,10})/m.exec(header)?.[1];
  const code = wrapped.metadata?.exit_code ?? (printed === undefined ? undefined : Number(printed));
  const start = body.slice(0, 300);
  if (code === undefined && REFUSED.test(start)) return { at, outcome: 'cancelled', text: body, neverRan: true };
  if (code !== 0 && STOPPED.test(start)) return { at, outcome: 'cancelled', text: body };
  if (code === undefined && NOT_RUN.test(start)) return { at, outcome: 'failed', text: body, neverRan: true };
  const outcome = code === undefined && start.startsWith('Success.') ? 'success' : outcomeOfExit(code);
  return { at, outcome, text: body, exitCode: code };
}

export function endingOfReport(report: Report, folder: string | null, at: number | null): Ending {
  const { status, success, exit_code: code } = report;
  if (status === 'declined') return { at, outcome: 'cancelled', neverRan: true };
  const output = report.aggregated_output ?? report.stderr ?? undefined;
  if (report.command) return { at, outcome: outcomeOfExit(code), text: output, exitCode: code };
  const outcome =
    success === false || status === 'failed' ? 'failed' : success || status === 'completed' ? 'success' : 'unknown';
  const edits = editsOfChanges(report.changes, folder);
  return { at, outcome, text: output, edits: edits.length > 0 ? edits : undefined };
}

function editsOfChanges(changes: unknown, folder: string | null): FileEdit[] {
  return Object.entries(isFields(changes) ? changes : {}).map(([name, change]) => {
    const { type, content, unified_diff: diff, move_path: target } = fieldsOf(changeSchema, change);
    const path = resolvePath(folder, name);
    if (type === 'add') return editOf(path, 'create', changeBetween('', content ?? ''));
    if (type === 'delete') return editOf(path, 'delete', changeBetween(content ?? '', ''));
    const lines = changeOfUnifiedDiff(diff ?? '');
    return target ? editOf(resolvePath(folder, target), 'update', lines, path) : editOf(path, 'update', lines);
  });
}
