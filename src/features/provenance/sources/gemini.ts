// Gemini CLI saves a chat as one JSON document, and Entire keeps that under the name `full.jsonl` too.
import * as z from 'zod';
import type { Session } from '../activity.ts';
import { changeOfUnifiedDiff, corrected, editOf } from './edits.ts';
import {
  amount,
  anything,
  fieldsOf,
  isFields,
  list,
  maybe,
  text,
  textOf,
  time,
  timeOf,
  type Fields,
} from './fields.ts';
import { setOf } from './kinds.ts';
import { Recorder, type Adapter, type Format } from './recorder.ts';
import { outcomeOfExit, type Ending } from './settle.ts';
import { deedOf } from './tools.ts';

const NOTICES = setOf('info warning error');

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

export const gemini: Format = {
  recognizes: ({ type, id, content, projectHash }) =>
    typeof projectHash === 'string' ||
    ((type === 'user' || type === 'gemini' || type === 'info') && typeof id === 'string' && content !== undefined),
  open: (source) => new Gemini(source),
};

class Gemini implements Adapter {
  private readonly recorder: Recorder;

  constructor(source: string) {
    this.recorder = new Recorder('gemini', source);
  }

  take(record: Fields, line: number): void {
    const { recorder } = this;
    if (typeof record.sessionId === 'string') {
      recorder.nativeId = record.sessionId;
      if (Array.isArray(record.messages))
        for (const message of record.messages.filter(isFields)) this.take(message, line);
      return;
    }
    const { id, type, timestamp, model, toolCalls, tokens } = messageSchema.parse(record);
    const at = timeOf(timestamp);
    if (type === 'user')
      return recorder.prompt(
        id,
        textOf(record.content).split('--- Content from referenced files ---')[0] ?? '',
        at,
        line,
      );
    if (type !== 'gemini') return NOTICES.has(type ?? '') ? undefined : recorder.skip(type);
    recorder.spend(`${id}:${at}`, tokens?.input ?? 0, (tokens?.output ?? 0) + (tokens?.thoughts ?? 0));
    for (const given of toolCalls ?? []) {
      const call = fieldsOf(callSchema, given);
      const tool = call.name ?? 'unknown';
      const deed = deedOf(tool, call.args, null);
      const [[asked] = [], diff] = [deed.edits, call.resultDisplay?.fileDiff];
      const edits =
        asked && diff ? [editOf(asked.path, asked.kind, corrected(asked, changeOfUnifiedDiff(diff)))] : undefined;
      recorder.completed(
        { id: call.id, tool, deed, at, line, batch: id, model },
        { ...endingOf(call, !!deed.proof), edits },
      );
    }
  }

  finish(): Session[] {
    return [this.recorder.session()];
  }
}

function endingOf({ status, timestamp, result }: z.infer<typeof callSchema>, isCommand: boolean): Ending {
  const at = timeOf(timestamp);
  const response = result?.[0]?.functionResponse?.response;
  const output = response?.output ?? response?.error ?? undefined;
  if (status !== 'success')
    return { at, outcome: status === 'cancelled' ? status : status === 'error' ? 'failed' : 'unknown', text: output };
  if (!isCommand) return { at, outcome: 'success', text: output };
  // A command that failed is still a call that succeeded.
  const code = [...(output ?? '').slice(-500).matchAll(/^Exit Code: (\d{1,10})$/gm)].at(-1)?.[1];
  const exitCode = code === undefined ? null : Number(code);
  // The command is repeated first, with any text that it wrote.
  return {
    at,
    outcome: outcomeOfExit(exitCode),
    text: output?.slice(Math.max(0, output.search(/^Output: /m))).replace(/^Output: /, ''),
    exitCode,
  };
}
