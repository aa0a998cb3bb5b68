// A rollout may tell of one call three times: as the model's request, as an event or item, and as its output.
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import type { Session } from '../activity.ts';
import { printOf } from '../print.ts';
import { endingOfOutput, endingOfReport, reportSchema, type Report } from './codex-results.ts';
import { detached } from './excerpts.ts';
import {
  amount,
  anything,
  fieldsOf,
  isFields,
  jsonOf,
  maybe,
  text,
  textOf,
  time,
  timeOf,
  type Fields,
} from './fields.ts';
import { setOf, type Deed } from './kinds.ts';
import { resolvePath } from './paths.ts';
import { Recorder, type Adapter, type Call, type Format } from './recorder.ts';
import type { Ending } from './settle.ts';
import { deedOf } from './tools.ts';

const TYPES = setOf('session_meta turn_context response_item event_msg compacted');
/** Records that repeat others, or say nothing of what was done. */
const BOOKKEEPING = setOf(`world_state inter_agent_communication inter_agent_communication_metadata message reasoning
  agent_message agent_reasoning agent_reasoning_raw_content ghost_snapshot compaction context_compacted task_started
  task_complete turn_aborted error thread_settings_applied thread_name_updated thread_goal_updated thread_rolled_back
  entered_review_mode exited_review_mode guardian_assessment undo_completed web_search_end mcp_tool_call_end
  view_image_tool_call image_generation_call image_generation_end tool_search_call tool_search_output item_started
  dynamic_tool_call_request dynamic_tool_call_response sub_agent_activity collab_waiting_end collab_close_end
  collab_agent_interaction_end AgentMessage Reasoning Plan Extension WebSearch ImageView ContextCompaction`);
const CALLS = setOf('function_call custom_tool_call local_shell_call');
const REPORTS = setOf('CommandExecution FileChange McpToolCall exec_command_end patch_apply_end');
const KEPT_WHILE_RUNNING = 10_000;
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

type Place = Pick<Call, 'at' | 'line'>;

export const codex: Format = {
  recognizes: ({ type, payload }) => typeof type === 'string' && TYPES.has(type) && isFields(payload),
  open: (source) => new Codex(source),
};

class Codex implements Adapter {
  private readonly recorder: Recorder;
  /** A fork copies its history with new times, after the header of the session that it came from. */
  private root: string;
  private isSubagent = false;
  private model: string | null = null;
  private prompts = 0;
  private lastPrompt: { print: number | undefined; type: string } | undefined;
  private batch = 1;
  private lastCall: string | undefined;
  /** In code mode one call runs a script, and counts only if no item says what the script did. */
  private readonly scripts = new Map<string, Call | undefined>();
  private readonly running = new Map<string, { id: string; ending: Ending }>();
  private readonly polls = new Map<string, { process: string; interrupts: boolean }>();

  constructor(source: string) {
    this.recorder = new Recorder('codex', source);
    this.root = source;
  }

  take(record: Fields, line: number): void {
    const { recorder } = this;
    const envelope = envelopeSchema.parse(record);
    const place = { at: timeOf(envelope.timestamp), line };
    const outer = isFields(record.payload) ? record.payload : {};
    const payload = outer.type === 'item_completed' && isFields(outer.item) ? outer.item : outer;
    const hasOwnType = envelope.type === 'response_item' || envelope.type === 'event_msg';
    const type = (hasOwnType && typeof payload.type === 'string' ? payload.type : envelope.type) ?? '';
    if (type === 'session_meta') this.header(payload);
    else if (type === 'turn_context') this.context(payload);
    else if (type === 'compacted') recorder.compact();
    else if (type === 'user_message' || type === 'UserMessage') this.prompt(type, payload, place);
    else if (type === 'token_count') this.usage(payload);
    else if (type === 'collab_agent_spawn_end') this.spawned(payload, place);
    else if (type === 'web_search_call') this.searched(payload, place);
    else if (CALLS.has(type)) this.call(payload, place);
    else if (CALLS.has(type.replace(/_output$/, ''))) this.output(payload, place);
    else if (REPORTS.has(type)) this.report(reportSchema.parse(payload), place);
    else if (!BOOKKEEPING.has(type)) recorder.skip(type || undefined);
  }

  finish(): Session[] {
    for (const { id, ending } of this.running.values()) this.recorder.end(id, { ...ending, at: null });
    for (const script of this.scripts.values()) if (script) this.recorder.call(script);
    return [this.recorder.session()];
  }

  private header(payload: Fields): void {
    const { recorder } = this;
    const { id, cwd, git } = metaSchema.parse(payload);
    this.root = id ?? this.root;
    if (recorder.nativeId) return;
    recorder.nativeId = id ?? undefined;
    recorder.enter(cwd);
    recorder.startCommit = git?.commit_hash ?? null;
    if (git?.branch) recorder.branches.add(git.branch);
    recorder.parent = fieldsOf(spawnSchema, payload.source).subagent?.thread_spawn?.parent_thread_id ?? null;
    this.isSubagent = isFields(payload.source) && 'subagent' in payload.source;
  }

  private context(payload: Fields): void {
    const { cwd, model } = contextSchema.parse(payload);
    this.recorder.enter(cwd);
    this.model = model ?? this.model;
  }

  private prompt(type: string, payload: Fields, { at, line }: Place): void {
    const sent = textOf(payload.message ?? payload.content);
    // The editor puts its open files and selection before the person's words.
    const words = sent.startsWith('# ') ? (sent.split(REQUEST_HEADING).at(-1) ?? '') : sent;
    const print = printOf(words);
    const isRepeat = this.lastPrompt !== undefined && this.lastPrompt.print === print && this.lastPrompt.type !== type;
    this.lastPrompt = isRepeat ? undefined : { print, type };
    if (
      isRepeat ||
      this.isSubagent ||
      /^<(?:environment_context|user_instructions|subagent_notification|turn_aborted)>/.test(sent)
    )
      return;
    this.recorder.prompt(digest(this.root, `${this.prompts++}`, `${print}`).slice(0, 32), words.trim(), at, line);
  }

  private usage({ info }: Fields): void {
    const { total_token_usage: total, last_token_usage: last } = fieldsOf(usageSchema, info);
    // The event is written again, unchanged, whenever the rate limits are.
    const response = `${this.root}:${total?.input_tokens}:${total?.output_tokens}`;
    this.recorder.spend(response, last?.input_tokens ?? 0, last?.output_tokens ?? 0);
  }

  private callOf(id: string | null | undefined, tool: string, deed: Deed, place: Place): Call {
    const subagent = this.isSubagent ? this.recorder.nativeId : null;
    return { id, tool, deed, ...place, batch: this.batch, model: this.model, subagent };
  }

  private call(payload: Fields, place: Place): void {
    const { call_id: id, name, ...given } = callSchema.parse(payload);
    const raw = given.arguments ?? given.input ?? given.action;
    const input = typeof raw === 'string' && raw.startsWith('{') ? (jsonOf(raw) ?? raw) : raw;
    const tool = name ?? 'local_shell';
    if (id && tool === 'write_stdin' && isFields(input) && this.running.has(String(input.session_id))) {
      this.polls.set(id, { process: String(input.session_id), interrupts: textOf(input.chars).includes('\x03') });
      return;
    }
    const call = this.callOf(id, tool, deedOf(tool, input, this.recorder.folder), place);
    if (id && tool === 'exec') this.scripts.set(id, call);
    else if (this.recorder.call(call)) this.lastCall = id ?? undefined;
  }

  private output({ call_id: given, output }: Fields, { at }: Place): void {
    const { recorder } = this;
    const id = textOf(given);
    const ending = endingOfOutput(output, at);
    const [poll, script] = [this.polls.get(id), this.scripts.get(id)];
    const run = this.running.get(poll?.process ?? '');
    this.polls.delete(id);
    this.scripts.delete(id);
    this.batch++;
    if (script) recorder.completed(script, ending);
    else if (poll && run && (ending.exitCode !== undefined || poll.interrupts)) {
      this.running.delete(poll.process);
      const whole = { ...ending, text: `${run.ending.text ?? ''}${ending.text ?? ''}` };
      recorder.end(run.id, poll.interrupts ? { at, outcome: 'cancelled', text: whole.text } : whole);
    } else if (ending.process) {
      const text = detached(`${run?.ending.text ?? ''}${ending.text ?? ''}`.slice(-KEPT_WHILE_RUNNING));
      this.running.set(ending.process, { id: run?.id ?? id, ending: { ...ending, text } });
    } else {
      // Only commands and patches report a status.
      const isPlain =
        ending.outcome === 'unknown' && ['coordinate', 'other'].includes(recorder.waiting(id)?.family ?? '');
      recorder.end(id, isPlain ? { ...ending, outcome: 'success' } : ending);
    }
  }

  private report(report: Report, place: Place): void {
    const { recorder } = this;
    const folder = report.cwd ? resolvePath(recorder.folder, report.cwd) : recorder.folder;
    const ending = endingOfReport(report, folder, place.at);
    const tool = report.command
      ? 'exec_command'
      : report.tool
        ? `mcp__${report.server}__${report.tool}`
        : 'apply_patch';
    const input = report.command ? { command: report.command } : (report.arguments ?? report.changes);
    const paths = ending.edits && { edits: ending.edits, summary: ending.edits.map(({ path }) => path).join(', ') };
    const deed = Object.assign(deedOf(tool, input, folder), paths);
    const id = report.call_id ?? report.id;
    const last = recorder.waiting(this.lastCall);
    const isLast = last && (report.command ? last.inputPrint === deed.inputPrint : last.tool === tool);
    for (const script of this.scripts.keys()) this.scripts.set(script, undefined);
    if (recorder.waiting(id)) return recorder.end(id, ending);
    if (recorder.find(id) || report.source === 'unified_exec_interaction') return;
    if (isLast) return recorder.end(this.lastCall, ending);
    const actor = report.source === 'user_shell' ? 'human' : undefined;
    recorder.completed(Object.assign(this.callOf(id, tool, deed, place), { batch: null, actor }), ending);
  }

  private spawned({ call_id: id, new_thread_id: thread }: Fields, { at }: Place): void {
    this.recorder.end(textOf(id), { at, outcome: thread ? 'success' : 'failed', delegatedTo: textOf(thread) });
  }

  private searched({ id, action }: Fields, place: Place): void {
    const call = this.callOf(textOf(id) || undefined, 'web_search', deedOf('web_search', action, null), place);
    this.recorder.completed(call, { at: place.at, outcome: 'success' });
  }
}
