// Codex may record one call three times: as the model's request, as an event or item, and as its output.
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import type { FileEdit, Session } from '../activity.ts';
import { hashText } from '../hash.ts';
import { classifyExitCode, type CallResult } from './call-result.ts';
import { createEdit, diffLines, parseUnifiedDiff } from './edits.ts';
import { copyString } from './excerpts.ts';
import {
  amount,
  anything,
  flag,
  getText,
  isRecord,
  maybe,
  parseFields,
  text,
  time,
  type JsonRecord,
} from './fields.ts';
import { resolvePath } from './paths.ts';
import { SessionRecorder, SingleSessionAdapter, type RecordedCall, type TranscriptFormat } from './recorder.ts';
import { wordSet, type EditPart, type ToolIntent } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const TYPES = wordSet('session_meta turn_context response_item event_msg compacted');
/** Records that repeat others, or say nothing of what was done. */
const BOOKKEEPING = wordSet(`world_state inter_agent_communication inter_agent_communication_metadata message reasoning
  agent_reasoning agent_reasoning_raw_content ghost_snapshot compaction context_compacted task_started
  task_complete turn_aborted error thread_settings_applied thread_name_updated thread_goal_updated thread_rolled_back
  entered_review_mode exited_review_mode guardian_assessment undo_completed web_search_end mcp_tool_call_end
  view_image_tool_call image_generation_call image_generation_end tool_search_call tool_search_output item_started
  dynamic_tool_call_request dynamic_tool_call_response sub_agent_activity collab_waiting_end collab_close_end
  collab_agent_interaction_end Reasoning Plan Extension WebSearch ImageView ContextCompaction token_usage_record
  retained_context security_risk_score realtime_item`);
const CALLS = wordSet('function_call custom_tool_call local_shell_call');
const REPORTS = wordSet('CommandExecution FileChange McpToolCall exec_command_end patch_apply_end');
const INJECTED = /^<(?:environment_context|user_instructions|subagent_notification|turn_aborted)>/;
const MAX_RUNNING_OUTPUT = 10_000;
const REQUEST_HEADING = '## My request for Codex:';

const tokens = maybe(z.object({ input_tokens: amount, output_tokens: amount }));
const envelopeSchema = z.object({ type: text, timestamp: time });
const contextSchema = z.object({ cwd: text, model: text });
const callSchema = z.object({ call_id: text, name: text, arguments: anything, input: anything, action: anything });
const usageSchema = z.object({ total_token_usage: tokens, last_token_usage: tokens });
const metaSchema = z.object({ id: text, cwd: text, git: maybe(z.object({ commit_hash: text, branch: text })) });
const spawnSchema = z.object({
  subagent: maybe(z.object({ thread_spawn: maybe(z.object({ parent_thread_id: text })) })),
});

type RecordContext = Pick<RecordedCall, 'at' | 'line'>;

export const codex: TranscriptFormat = {
  recognizes: ({ type, payload }) => typeof type === 'string' && TYPES.has(type) && isRecord(payload),
  open: (source) => new CodexAdapter(new SessionRecorder('codex', source)),
};

class CodexAdapter extends SingleSessionAdapter {
  /** The session that the records first belonged to. A fork copies them, with new times, after that session's header. */
  private root = this.recorder.source;
  private isSubagent = false;
  private model: string | null = null;
  private prompts = 0;
  private lastPrompt: { hash: number | undefined; type: string } | undefined;
  private batch = 1;
  private lastCall: string | undefined;
  /** In code mode one call runs a script, and counts only if no item says what the script did. */
  private readonly scripts = new Map<string, RecordedCall | undefined>();
  private readonly running = new Map<string, { id: string; result: CallResult }>();
  private readonly polls = new Map<string, { process: string; interrupts: boolean }>();

  take(record: JsonRecord, line: number): void {
    const { recorder } = this;
    const envelope = envelopeSchema.parse(record);
    const context = { at: envelope.timestamp, line };
    const outer = isRecord(record.payload) ? record.payload : {};
    const payload = outer.type === 'item_completed' && isRecord(outer.item) ? outer.item : outer;
    const hasOwnType = envelope.type === 'response_item' || envelope.type === 'event_msg';
    const type = (hasOwnType && typeof payload.type === 'string' ? payload.type : envelope.type) ?? '';
    if (type === 'session_meta') this.takeHeader(payload);
    else if (type === 'turn_context') this.takeContext(payload);
    else if (type === 'compacted') recorder.compact();
    else if (type === 'user_message' || type === 'UserMessage') this.takePrompt(type, payload, context);
    else if (type === 'agent_message' || type === 'AgentMessage')
      recorder.addReply(getText(payload.message ?? payload.content));
    else if (type === 'token_count') this.takeUsage(payload);
    else if (type === 'collab_agent_spawn_end') this.takeSpawn(payload, context);
    else if (type === 'web_search_call') this.takeWebSearch(payload, context);
    else if (CALLS.has(type)) this.takeCall(payload, context);
    else if (CALLS.has(type.replace(/_output$/, ''))) this.takeOutput(payload, context);
    else if (REPORTS.has(type)) this.takeReport(reportSchema.parse(payload), context);
    else if (!BOOKKEEPING.has(type)) recorder.countUnknown(type || undefined);
  }

  override finish(): Session[] {
    for (const { id, result } of this.running.values()) this.recorder.endCall(id, { ...result, at: null });
    for (const script of this.scripts.values()) if (script) this.recorder.startCall(script);
    return super.finish();
  }

  private takeHeader(payload: JsonRecord): void {
    const { recorder } = this;
    const { id, cwd, git } = metaSchema.parse(payload);
    this.root = id ?? this.root;
    if (recorder.nativeId) return;
    recorder.nativeId = id ?? undefined;
    recorder.enterFolder(cwd);
    recorder.startCommit = git?.commit_hash ?? null;
    if (git?.branch) recorder.branches.add(git.branch);
    recorder.parent = parseFields(spawnSchema, payload.source).subagent?.thread_spawn?.parent_thread_id ?? null;
    this.isSubagent = isRecord(payload.source) && 'subagent' in payload.source;
  }

  private takeContext(payload: JsonRecord): void {
    const { cwd, model } = contextSchema.parse(payload);
    this.recorder.enterFolder(cwd);
    this.model = model ?? this.model;
  }

  private takePrompt(type: string, payload: JsonRecord, { at, line }: RecordContext): void {
    const sent = getText(payload.message ?? payload.content);
    // The editor puts its open files and selection before the person's words.
    const words = sent.startsWith('# ') ? (sent.split(REQUEST_HEADING).at(-1) ?? '') : sent;
    const hash = hashText(words);
    const isRepeat = this.lastPrompt !== undefined && this.lastPrompt.hash === hash && this.lastPrompt.type !== type;
    this.lastPrompt = isRepeat ? undefined : { hash, type };
    if (isRepeat || this.isSubagent || INJECTED.test(sent)) return;
    this.recorder.addPrompt(digest(this.root, `${this.prompts}`, `${hash}`).slice(0, 32), words.trim(), at, line);
    this.prompts++;
  }

  private takeUsage({ info }: JsonRecord): void {
    const { total_token_usage: total, last_token_usage: last } = parseFields(usageSchema, info);
    // The event is written again, unchanged, whenever the rate limits are.
    const response = `${this.root}:${total?.input_tokens}:${total?.output_tokens}`;
    this.recorder.addUsage(response, last?.input_tokens ?? 0, last?.output_tokens ?? 0);
  }

  private createCall(id: RecordedCall['id'], tool: string, intent: ToolIntent, context: RecordContext): RecordedCall {
    const subagent = this.isSubagent ? this.recorder.nativeId : null;
    return { id, tool, intent, ...context, batch: this.batch, model: this.model, subagent };
  }

  private takeCall(payload: JsonRecord, context: RecordContext): void {
    const { call_id: id, name, ...given } = callSchema.parse(payload);
    const raw = given.arguments ?? given.input ?? given.action;
    const input = typeof raw === 'string' && raw.startsWith('{') ? (tryParseJson(raw) ?? raw) : raw;
    const tool = name ?? 'local_shell';
    if (id && tool === 'write_stdin' && isRecord(input) && this.running.has(String(input.session_id))) {
      this.polls.set(id, { process: String(input.session_id), interrupts: getText(input.chars).includes('\x03') });
      return;
    }
    const call = this.createCall(id, tool, classifyTool(tool, input, this.recorder.folder), context);
    if (id && tool === 'exec') this.scripts.set(id, call);
    else if (this.recorder.startCall(call)) this.lastCall = id ?? undefined;
  }

  private takeOutput({ call_id: given, output }: JsonRecord, { at }: RecordContext): void {
    const { recorder } = this;
    const id = getText(given);
    const result = parseOutput(output, at);
    const poll = this.polls.get(id);
    const script = this.scripts.get(id);
    const run = this.running.get(poll?.process ?? '');
    this.polls.delete(id);
    this.scripts.delete(id);
    this.batch++;
    if (script) recorder.addCall(script, result);
    else if (poll && run && (result.exitCode !== undefined || poll.interrupts)) {
      this.running.delete(poll.process);
      const whole = { ...result, text: `${run.result.text ?? ''}${result.text ?? ''}` };
      recorder.endCall(run.id, poll.interrupts ? { at, outcome: 'cancelled', text: whole.text } : whole);
    } else if (result.process) {
      const text = copyString(`${run?.result.text ?? ''}${result.text ?? ''}`.slice(-MAX_RUNNING_OUTPUT));
      this.running.set(result.process, { id: run?.id ?? id, result: { ...result, text } });
    } else {
      // Only commands and patches report a status.
      const isPlain =
        result.outcome === 'unknown' && ['coordinate', 'other'].includes(recorder.findOpenCall(id)?.family ?? '');
      recorder.endCall(id, isPlain ? { ...result, outcome: 'success' } : result);
    }
  }

  private takeReport(report: CallReport, context: RecordContext): void {
    const { recorder } = this;
    const folder = report.cwd ? resolvePath(recorder.folder, report.cwd) : recorder.folder;
    const result = parseReport(report, folder, context.at);
    const otherTool = report.tool ? `mcp__${report.server}__${report.tool}` : 'apply_patch';
    const tool = report.command ? 'exec_command' : otherTool;
    const input = report.command ? { command: report.command } : (report.arguments ?? report.changes);
    const paths = result.edits && {
      edits: result.edits,
      summary: result.edits.map(({ path }) => path).join(', '),
      listEditParts: () => listChangeParts(report.changes),
    };
    const intent = Object.assign(classifyTool(tool, input, folder), paths);
    const id = report.call_id ?? report.id;
    const last = recorder.findOpenCall(this.lastCall);
    const isLast = last && (report.command ? last.inputHash === intent.inputHash : last.tool === tool);
    for (const script of this.scripts.keys()) this.scripts.set(script, undefined);
    if (recorder.findOpenCall(id)) return recorder.endCall(id, result);
    if (recorder.findCall(id) || report.source === 'unified_exec_interaction') return;
    if (isLast) return recorder.endCall(this.lastCall, result);
    const actor = report.source === 'user_shell' ? 'human' : undefined;
    recorder.addCall(Object.assign(this.createCall(id, tool, intent, context), { batch: null, actor }), result);
  }

  private takeSpawn({ call_id: id, new_thread_id: thread }: JsonRecord, { at }: RecordContext): void {
    this.recorder.endCall(getText(id), { at, outcome: thread ? 'success' : 'failed', delegatedTo: getText(thread) });
  }

  private takeWebSearch({ id, action }: JsonRecord, context: RecordContext): void {
    const intent = classifyTool('web_search', action, null);
    const call = this.createCall(getText(id) || undefined, 'web_search', intent, context);
    this.recorder.addCall(call, { at: context.at, outcome: 'success' });
  }
}

const exitCode = maybe(z.int());
const wrappedSchema = z.object({ output: text, agent_id: text, metadata: maybe(z.object({ exit_code: exitCode })) });
const changeSchema = z.object({ type: text, content: text, unified_diff: text, move_path: text });

/** An item, or the event that older releases wrote at the end of a command or a patch. */
const reportSchema = z.object({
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
type CallReport = z.infer<typeof reportSchema>;

const REFUSED = /^[^\n]{0,80}rejected by (?:the )?user/;
const STOPPED = /^(?:[^\n]{0,80}aborted by user|aborted$|command timed out)/m;
const NOT_RUN =
  /^(?:apply_patch verification failed|failed to parse|unsupported call|execution error|exec_command failed)/;

/** `process` is set if the command is still running. */
function parseOutput(output: unknown, at: number | null): CallResult & { readonly process?: string } {
  const whole = getText(isRecord(output) ? output.content : output);
  const wrapped = parseFields(wrappedSchema, whole.startsWith('{') ? tryParseJson(whole) : undefined);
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
  const outcome = code === undefined && start.startsWith('Success.') ? 'success' : classifyExitCode(code);
  return { at, outcome, text: body, exitCode: code };
}

function parseReport(report: CallReport, folder: string | null, at: number | null): CallResult {
  const { status, success, exit_code: code } = report;
  if (status === 'declined') return { at, outcome: 'cancelled', neverRan: true };
  const output = report.aggregated_output ?? report.stderr ?? undefined;
  if (report.command) return { at, outcome: classifyExitCode(code), text: output, exitCode: code };
  const outcome =
    success === false || status === 'failed' ? 'failed' : success || status === 'completed' ? 'success' : 'unknown';
  const edits = parseChanges(report.changes, folder);
  return { at, outcome, text: output, edits: edits.length > 0 ? edits : undefined };
}

function listChangeParts(changes: unknown): EditPart[] {
  return Object.values(isRecord(changes) ? changes : {}).map((change) => {
    const { type, content, unified_diff: diff } = parseFields(changeSchema, change);
    return diff ?? (type === 'add' ? ['', content ?? ''] : [content ?? '', '']);
  });
}

function parseChanges(changes: unknown, folder: string | null): FileEdit[] {
  return Object.entries(isRecord(changes) ? changes : {}).map(([name, change]) => {
    const { type, content, unified_diff: diff, move_path: target } = parseFields(changeSchema, change);
    const path = resolvePath(folder, name);
    if (type === 'add') return createEdit(path, 'create', diffLines('', content ?? ''));
    if (type === 'delete') return createEdit(path, 'delete', diffLines(content ?? '', ''));
    const lines = parseUnifiedDiff(diff ?? '');
    return target ? createEdit(resolvePath(folder, target), 'update', lines, path) : createEdit(path, 'update', lines);
  });
}
