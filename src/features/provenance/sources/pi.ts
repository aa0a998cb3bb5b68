// Pi's entries form a tree, but are read in file order, since an abandoned branch changed files too.
import * as z from 'zod';
import type { AgentAction, FileEdit } from '../activity.ts';
import { classifyExitCode, type CallResult } from './call-result.ts';
import { correctEdit, iterateLines, parseDiffRows, parseUnifiedDiff } from './edits.ts';
import {
  amount,
  anything,
  flag,
  getText,
  isRecord,
  list,
  maybe,
  parseFields,
  text,
  time,
  type JsonRecord,
} from './fields.ts';
import { SessionRecorder, SingleSessionAdapter, type RecordedCall, type TranscriptFormat } from './recorder.ts';
import { wordSet, type ToolIntent } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const BOOKKEEPING = wordSet('model_change thinking_level_change context_edit custom custom_message label session_info');
const QUIET_ROLES = wordSet('system custom hookMessage branchSummary compactionSummary');

const entrySchema = z.object({ type: text, id: text, timestamp: time, cwd: text });
const usageSchema = z.object({ input: amount, output: amount, cacheRead: amount, cacheWrite: amount });
const callSchema = z.object({ id: text, name: text, arguments: anything, status: text });
const responseSchema = z.object({ provider: text, model: text, content: list });
const commandSchema = z.object({ command: text, output: text, exitCode: maybe(z.int()), cancelled: flag });
const resultSchema = z.object({
  toolCallId: text,
  isError: flag,
  details: maybe(z.object({ diff: text, patch: text, truncation: maybe(z.object({ truncated: flag })) })),
  nestedCalls: maybe(z.object({ calls: list, complete: flag })),
});
type PiResult = z.infer<typeof resultSchema>;
type RecordContext = Pick<RecordedCall, 'id' | 'at' | 'line'>;

export const pi: TranscriptFormat = {
  recognizes: ({ type, id, message, parentId }) =>
    (type === 'session' && typeof id === 'string') ||
    (type === 'message' && isRecord(message) && parentId !== undefined),
  open: (source) => new PiAdapter(new SessionRecorder('pi', source)),
};

class PiAdapter extends SingleSessionAdapter {
  take(record: JsonRecord, line: number): void {
    const { recorder } = this;
    const { type, id, timestamp, cwd } = entrySchema.parse(record);
    const context = { id, at: timestamp, line };
    if (type === 'session') {
      recorder.nativeId ??= id ?? undefined;
      recorder.enterFolder(cwd);
    } else if (type === 'message' && isRecord(record.message)) this.takeMessage(record.message, context);
    else if (type === 'compaction' || type === 'branch_summary') recorder.compact();
    else if (type === 'usage') this.takeUsage(record.usage, context);
    else if (!BOOKKEEPING.has(type ?? '')) recorder.countUnknown(type);
  }

  private takeMessage(message: JsonRecord, context: RecordContext): void {
    const { recorder } = this;
    const role = getText(message.role);
    if (role === 'user')
      recorder.addPrompt(context.id, extractPrompt(getText(message.content)), context.at, context.line);
    else if (role === 'assistant') this.takeResponse(message, context);
    else if (role === 'toolResult') this.takeResult(resultSchema.parse(message), getText(message.content), context);
    else if (role === 'bashExecution') {
      const { command, output, exitCode, cancelled } = commandSchema.parse(message);
      const outcome = cancelled ? 'cancelled' : classifyExitCode(exitCode);
      const intent = this.classifyTool('bash', { command });
      const call = { ...context, tool: 'bash', intent, actor: 'human' } as const;
      recorder.addCall(call, { at: context.at, outcome, text: output ?? '', exitCode });
    } else if (!QUIET_ROLES.has(role)) recorder.countUnknown(`message:${role}`);
  }

  private takeUsage(usage: unknown, { id, at, line }: RecordContext): void {
    const { input, output, cacheRead, cacheWrite } = parseFields(usageSchema, usage);
    this.recorder.addUsage(`${id}:${at ?? line}`, (input ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0), output ?? 0);
  }

  private takeResponse(message: JsonRecord, context: RecordContext): void {
    const { provider, model: name, content } = responseSchema.parse(message);
    const model = name && provider ? `${provider}:${name}` : name;
    // The calls of a response that was cut short are never made.
    const isCutShort = message.stopReason === 'aborted' || message.stopReason === 'error';
    this.takeUsage(message.usage, context);
    this.recorder.addReply(getText(content));
    for (const block of content ?? []) {
      if (!isRecord(block) || block.type !== 'toolCall') continue;
      const { id, name: given, arguments: input } = callSchema.parse(block);
      const tool = given ?? 'unknown';
      const call = { ...context, id, tool, intent: this.classifyTool(tool, input), batch: context.line, model };
      if (isCutShort) this.recorder.addCall(call, { at: context.at, outcome: 'cancelled', neverRan: true });
      else this.recorder.startCall(call);
    }
  }

  private takeResult(result: PiResult, output: string, context: RecordContext): void {
    const { recorder } = this;
    const action = recorder.findOpenCall(result.toolCallId);
    if (action) recorder.endCall(result.toolCallId, parseResult(action, result, output, context.at));
    if (result.nestedCalls?.complete === false) recorder.countUnknown('nestedCalls (incomplete)');
    for (const nested of result.nestedCalls?.calls ?? []) {
      const { id, name, arguments: input, status } = parseFields(callSchema, nested);
      const tool = name ?? 'unknown';
      const intent = this.classifyTool(tool, input);
      const call = { ...context, id: id && `${result.toolCallId}/${id}`, tool, intent, model: action?.model };
      const outcome = status === 'ok' ? 'success' : status === 'error' ? 'failed' : 'unknown';
      recorder.addCall(call, { at: context.at, outcome });
    }
  }

  private classifyTool(tool: string, input: unknown): ToolIntent {
    // Pi drops the @ with which a prompt mentions a file.
    const isMention = isRecord(input) && typeof input.path === 'string' && input.path.startsWith('@');
    const plain = isMention ? { ...input, path: String(input.path).slice(1) } : input;
    return classifyTool(tool, plain, this.recorder.folder);
  }
}

/** Pi expands a skill, and files named on its command line, into the message. */
function extractPrompt(sent: string): string {
  return sent
    .replace(/^<skill name="([^"]{1,200})"[^]*?<\/skill>\s*/, '/skill:$1 ')
    .replace(/<file name="[^"]{1,1000}">[^]*?(?:<\/file>|$)/g, '')
    .trim();
}

function parseResult(
  action: AgentAction,
  { isError, details }: PiResult,
  output: string,
  at: number | null,
): CallResult {
  if (isError) {
    const [status = '', code, stopped] =
      /Command (?:exited with code (\d{1,10})|(timed out|aborted))[^\n]*\s*$/.exec(output.slice(-200)) ?? [];
    const neverRan = /^(?:Skipped due to|Validation failed for tool|Tool execution was blocked)/.test(output);
    // The line with the exit code is Pi's own addition, and would hide that a search printed nothing.
    const printed = code ? output.slice(0, -status.length) : output;
    const outcome = stopped ? 'cancelled' : 'failed';
    return { at, outcome, text: printed, exitCode: code ? Number(code) : null, neverRan };
  }
  const [asked] = action.edits;
  return {
    at,
    outcome: isError === false ? 'success' : 'unknown',
    text: output,
    read: { truncated: details?.truncation?.truncated ?? null },
    edits: asked && parseEditResult(asked, details),
  };
}

function parseEditResult(asked: FileEdit, details: PiResult['details']): FileEdit[] | undefined {
  // A row of `diff` has its line's number between the sign and the text.
  const rows = details?.diff
    ? Array.from(iterateLines(details.diff), (row) => row.replace(/^([-+]) *\d+ /, '$1'))
    : undefined;
  const actual = details?.patch ? parseUnifiedDiff(details.patch) : rows && parseDiffRows(rows);
  return actual && [correctEdit(asked, actual)];
}
