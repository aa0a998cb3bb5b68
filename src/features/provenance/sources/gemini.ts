// Gemini CLI saves a chat as one JSON document, and Entire keeps that under the name `full.jsonl` too.
import * as z from 'zod';
import { classifyExitCode, type CallResult } from './call-result.ts';
import { correctEdit, parseUnifiedDiff } from './edits.ts';
import {
  amount,
  anything,
  getText,
  isRecord,
  list,
  maybe,
  parseFields,
  text,
  time,
  type JsonRecord,
} from './fields.ts';
import { SessionRecorder, SingleSessionAdapter, type TranscriptFormat } from './recorder.ts';
import { wordSet } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const FILES_HEADING = '--- Content from referenced files ---';
const NOTICES = wordSet('info warning error');

const messageSchema = z.object({
  id: text,
  type: text,
  timestamp: time,
  model: text,
  toolCalls: list,
  tokens: maybe(z.object({ input: amount, output: amount, thoughts: amount })),
});
const responseSchema = z.object({ response: maybe(z.object({ output: text, error: text })) });
const callSchema = z.object({
  id: text,
  name: text,
  args: anything,
  status: text,
  timestamp: time,
  result: maybe(z.array(z.object({ functionResponse: maybe(responseSchema) }))),
  resultDisplay: maybe(z.object({ fileDiff: text })),
});

export const gemini: TranscriptFormat = {
  recognizes: ({ type, id, content, projectHash }) =>
    typeof projectHash === 'string' ||
    ((type === 'user' || type === 'gemini' || type === 'info') && typeof id === 'string' && content !== undefined),
  open: (source) => new GeminiAdapter(new SessionRecorder('gemini', source)),
};

class GeminiAdapter extends SingleSessionAdapter {
  take(record: JsonRecord, line: number): void {
    const { recorder } = this;
    if (typeof record.sessionId === 'string') {
      recorder.nativeId = record.sessionId;
      if (Array.isArray(record.messages))
        for (const message of record.messages.filter(isRecord)) this.take(message, line);
      return;
    }
    const { id, type, timestamp: at, model, toolCalls, tokens } = messageSchema.parse(record);
    if (type === 'user') return recorder.addPrompt(id, getText(record.content).split(FILES_HEADING)[0] ?? '', at, line);
    if (type !== 'gemini') return NOTICES.has(type ?? '') ? undefined : recorder.countUnknown(type);
    recorder.addReply(getText(record.content));
    recorder.addUsage(`${id}:${at}`, tokens?.input ?? 0, (tokens?.output ?? 0) + (tokens?.thoughts ?? 0));
    for (const given of toolCalls ?? []) {
      const call = parseFields(callSchema, given);
      const tool = call.name ?? 'unknown';
      const intent = classifyTool(tool, call.args, null);
      const asked = intent.edits?.[0];
      const diff = call.resultDisplay?.fileDiff;
      const edits = asked && diff ? [correctEdit(asked, parseUnifiedDiff(diff))] : undefined;
      const result = { ...parseResult(call, !!intent.shell), edits };
      recorder.addCall({ id: call.id, tool, intent, at, line, batch: id, model }, result);
    }
  }
}

function parseResult({ status, timestamp: at, result }: z.infer<typeof callSchema>, isCommand: boolean): CallResult {
  const response = result?.[0]?.functionResponse?.response;
  const output = response?.output ?? response?.error ?? undefined;
  if (status !== 'success')
    return { at, outcome: status === 'cancelled' ? status : status === 'error' ? 'failed' : 'unknown', text: output };
  if (!isCommand) return { at, outcome: 'success', text: output };
  // A command that failed is still a call that succeeded.
  const code = [...(output ?? '').slice(-500).matchAll(/^Exit Code: (\d{1,10})$/gm)].at(-1)?.[1];
  const exitCode = code === undefined ? null : Number(code);
  // The output starts by repeating the command, including any file text that it wrote.
  const printed = output?.slice(Math.max(0, output.search(/^Output: /m))).replace(/^Output: /, '');
  return { at, outcome: classifyExitCode(exitCode), text: printed, exitCode };
}
