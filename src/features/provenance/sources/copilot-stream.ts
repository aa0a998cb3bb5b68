// The events that Copilot's agent writes for each session, and that Copilot Chat writes beside the editor's own record.
import * as z from 'zod';
import { tryParseJson } from '../../../core/common/json.ts';
import { classifyExitCode } from './call-result.ts';
import { anything, flag, isRecord, maybe, parseFields, text, time, type JsonRecord } from './fields.ts';
import { SessionRecorder, SingleSessionAdapter, type TranscriptFormat } from './recorder.ts';
import { classifyTool } from './tools.ts';

/** Whatever was done is in the tools' own events. */
const BOOKKEEPING = /^(?:(?:session|assistant|system|hook|permission|skill|subagent)\.|abort$)/;
const EXIT_CODE = /\n?<(?:exited|shellId: \S+ completed) with exit code (\d{1,10})>\s*$/;

const eventSchema = z.object({ type: text, id: text, timestamp: time });
const dataSchema = z.object({
  sessionId: text,
  context: maybe(z.object({ cwd: text, branch: text, headCommit: text })),
  content: text,
  newModel: text,
  toolCallId: text,
  toolName: text,
  arguments: anything,
  success: flag,
  result: maybe(z.object({ result_type: text, content: text })),
});

export const copilotStream: TranscriptFormat = {
  recognizes: ({ type, data }) =>
    typeof type === 'string' && /^(?:session|user|assistant|tool)\./.test(type) && isRecord(data),
  open: (source) => new CopilotStreamAdapter(new SessionRecorder('copilot', source)),
};

class CopilotStreamAdapter extends SingleSessionAdapter {
  private readonly commands = new Set<string | null | undefined>();
  private batch: number | undefined;
  private model: string | null | undefined;

  take(record: JsonRecord, line: number): void {
    const { recorder } = this;
    const { type, id, timestamp: at } = eventSchema.parse(record);
    const data = parseFields(dataSchema, record.data);
    if (type === 'session.start') {
      recorder.nativeId ??= data.sessionId ?? undefined;
      recorder.enterFolder(data.context?.cwd);
      recorder.startCommit ??= data.context?.headCommit ?? null;
      if (data.context?.branch) recorder.branches.add(data.context.branch);
    } else if (type === 'user.message') {
      // A skill's text is sent in the user's name.
      if (!data.content?.startsWith('<skill-context')) recorder.addPrompt(id, data.content ?? null, at, line);
    } else if (type === 'assistant.message') {
      this.batch = line;
      recorder.addReply(data.content ?? '');
    } else if (type === 'session.model_change') this.model = data.newModel;
    else if (type === 'session.compaction_complete') recorder.compact();
    else if (type === 'tool.execution_start') {
      const tool = data.toolName ?? 'unknown';
      const parsed = typeof data.arguments === 'string' ? tryParseJson(data.arguments) : undefined;
      const intent = classifyTool(tool, parsed ?? data.arguments, recorder.folder);
      if (intent.shell || intent.kind === 'test') this.commands.add(data.toolCallId);
      recorder.startCall({ id: data.toolCallId, tool, intent, at, line, batch: this.batch, model: this.model });
    } else if (type === 'tool.execution_complete') {
      // Success means that the terminal was reached, whatever the command then did.
      const isCommand = this.commands.delete(data.toolCallId);
      const said = data.result?.result_type;
      const success = data.success ?? (said ? said === 'success' : undefined);
      const outcome = success === false ? 'failed' : success && !isCommand ? 'success' : 'unknown';
      const printed = (isCommand && data.result?.content) || '';
      const [ending, code] = EXIT_CODE.exec(printed.slice(-100)) ?? [];
      const exit = ending && {
        outcome: classifyExitCode(Number(code)),
        exitCode: Number(code),
        text: printed.slice(0, -ending.length),
      };
      recorder.endCall(data.toolCallId, { at, outcome, ...exit });
    } else if (!BOOKKEEPING.test(type ?? '')) recorder.countUnknown(type);
  }
}
