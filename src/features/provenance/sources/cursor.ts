// Cursor's agent transcripts have no times, no working folder and no results, so an edit is not known to have succeeded.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { anything, getText, isRecord, parseFields, text, type JsonRecord } from './fields.ts';
import { SessionRecorder, SingleSessionAdapter, type TranscriptFormat } from './recorder.ts';
import type { ToolIntent } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const callSchema = z.object({ type: text, name: text, input: anything });

export const cursor: TranscriptFormat = {
  recognizes: ({ role, message }) => (role === 'user' || role === 'assistant') && isRecord(message),
  open: (source) => new CursorAdapter(new SessionRecorder('cursor', source)),
};

class CursorAdapter extends SingleSessionAdapter {
  constructor(recorder: SessionRecorder) {
    super(recorder);
    // Only the file's path names the session, and a subagent's is PARENT/subagents/ID.jsonl.
    const [name = '', folder, parent = ''] = recorder.source.split(/[\\/]/).reverse();
    recorder.nativeId = UUID.exec(path.parse(name).name)?.[0];
    if (folder === 'subagents' && UUID.test(parent)) recorder.parent = parent;
  }

  take(record: JsonRecord, line: number): void {
    const { recorder } = this;
    recorder.nativeId ??= digest(JSON.stringify(record)).slice(0, 16);
    const said = getText(isRecord(record.message) ? record.message.content : undefined);
    if (record.role === 'user') {
      const typed = /<user_query>([^]*?)(?:<\/user_query>|$)/.exec(said)?.[1] ?? said;
      recorder.addPrompt(undefined, typed.trim(), null, line);
    } else if (record.role === 'assistant') {
      recorder.addReply(said);
      for (const { tool, intent } of listCalls(record))
        recorder.addCall(
          { id: undefined, tool, intent, at: null, line, batch: line },
          { at: null, outcome: 'unknown' },
        );
    } else if (record.type !== 'turn_ended') recorder.countUnknown(record.type ?? record.role);
  }
}

function listCalls({ message }: JsonRecord): { tool: string; intent: ToolIntent }[] {
  const blocks: unknown[] = isRecord(message) && Array.isArray(message.content) ? message.content : [];
  return blocks.flatMap((block) => {
    const { type, name, input } = parseFields(callSchema, block);
    const tool = name ?? 'unknown';
    return type === 'tool_use' ? { tool, intent: classifyTool(tool, input, null) } : [];
  });
}

/** Lists the files that a record reads or edits. Nothing else says where the session worked. */
export function listCursorPaths(record: JsonRecord): string[] {
  return listCalls(record).flatMap(({ intent: { reads = [], edits = [] } }) =>
    [...reads, ...edits].map(({ path }) => path),
  );
}
