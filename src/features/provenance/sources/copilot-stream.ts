// The stream of events that the Copilot Chat extension writes beside the editor's own record.
import * as z from 'zod';
import type { Session } from '../activity.ts';
import { anything, fieldsOf, flag, isFields, jsonOf, maybe, text, time, timeOf, type Fields } from './fields.ts';
import { setOf } from './kinds.ts';
import { Recorder, type Adapter, type Format } from './recorder.ts';
import { deedOf } from './tools.ts';

const BOOKKEEPING = setOf(`assistant.turn_start assistant.turn_end assistant.reasoning session.info session.resume
  session.shutdown session.compaction_start system.message`);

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
  result: maybe(z.object({ result_type: text })),
});

export const copilotStream: Format = {
  recognizes: ({ type, data }) =>
    typeof type === 'string' && /^(?:session|user|assistant|tool)\./.test(type) && isFields(data),
  open: (source) => new CopilotStream(source),
};

class CopilotStream implements Adapter {
  private readonly recorder: Recorder;
  private readonly commands = new Set<string | null | undefined>();
  private batch: number | undefined;
  private model: string | null | undefined;

  constructor(source: string) {
    this.recorder = new Recorder('copilot', source);
  }

  take(record: Fields, line: number): void {
    const { recorder } = this;
    const { type, id, timestamp } = eventSchema.parse(record);
    const data = fieldsOf(dataSchema, record.data);
    const at = timeOf(timestamp);
    if (type === 'session.start') {
      recorder.nativeId ??= data.sessionId ?? undefined;
      recorder.enter(data.context?.cwd);
      recorder.startCommit ??= data.context?.headCommit ?? null;
      if (data.context?.branch) recorder.branches.add(data.context.branch);
    } else if (type === 'user.message') recorder.prompt(id, data.content ?? null, at, line);
    else if (type === 'assistant.message') this.batch = line;
    else if (type === 'session.model_change') this.model = data.newModel;
    else if (type === 'session.compaction_complete') recorder.compact();
    else if (type === 'tool.execution_start') {
      const tool = data.toolName ?? 'unknown';
      const deed = deedOf(
        tool,
        typeof data.arguments === 'string' ? (jsonOf(data.arguments) ?? data.arguments) : data.arguments,
        recorder.folder,
      );
      if (deed.proof || deed.kind === 'test') this.commands.add(data.toolCallId);
      recorder.call({ id: data.toolCallId, tool, deed, at, line, batch: this.batch, model: this.model });
    } else if (type === 'tool.execution_complete') {
      // Success means that the terminal was reached, whatever the command then did.
      const isCommand = this.commands.delete(data.toolCallId);
      const said = data.result?.result_type;
      const success = data.success ?? (said ? said === 'success' : undefined);
      const outcome = success === false ? 'failed' : success && !isCommand ? 'success' : 'unknown';
      recorder.end(data.toolCallId, { at, outcome });
    } else if (!BOOKKEEPING.has(type ?? '')) recorder.skip(type);
  }

  finish(): Session[] {
    return [this.recorder.session()];
  }
}
