// Claude Code's records are read in file order and paired by id, since parallel calls and abandoned branches are off the parent chain.
import * as z from 'zod';
import type { Session } from '../activity.ts';
import { hashText } from '../hash.ts';
import { parseClaudeResult } from './claude-results.ts';
import { promptExcerpt } from './excerpts.ts';
import {
  amount,
  anything,
  flag,
  getText,
  isRecord,
  listTexts,
  maybe,
  parseFields,
  text,
  time,
  type JsonRecord,
} from './fields.ts';
import { resolvePath } from './paths.ts';
import { SessionRecorder, SingleSessionAdapter, type TranscriptFormat } from './recorder.ts';
import { classifyCommand } from './shell/classify.ts';
import { createRead, wordSet } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const BOOKKEEPING = wordSet(`summary file-history-snapshot file-history-delta permission-mode mode last-prompt ai-title
  custom-title agent-name agent-color agent-setting bridge-session worktree-state relocated tag attribution-snapshot frame-link`);

const envelopeSchema = z.object({
  uuid: text,
  sessionId: text,
  timestamp: time,
  cwd: text,
  gitBranch: text,
  isSidechain: flag,
  agentId: text,
  isMeta: flag,
  isCompactSummary: flag,
  origin: maybe(z.object({ kind: text })),
});
const messageSchema = z.object({
  id: text,
  model: text,
  content: anything,
  usage: maybe(
    z.object({
      input_tokens: amount,
      cache_creation_input_tokens: amount,
      cache_read_input_tokens: amount,
      output_tokens: amount,
    }),
  ),
});
const callSchema = z.object({ id: text, name: text, input: anything });
const resultSchema = z.object({ tool_use_id: text, content: anything, is_error: flag });
const progressSchema = z.object({
  parentToolUseID: text,
  data: maybe(z.object({ type: text, agentId: text, message: anything })),
});
const attachmentSchema = z.object({ type: text, prompt: anything, commandMode: text, filename: text });

interface RecordContext extends z.infer<typeof envelopeSchema> {
  readonly at: number | null;
  readonly line: number;
  readonly subagent: string | null;
}

export const claudeCode: TranscriptFormat = {
  recognizes: ({ type, message, sessionId, uuid, leafUuid }) =>
    type === 'file-history-snapshot' ||
    (typeof type === 'string' && typeof (sessionId ?? leafUuid) === 'string') ||
    ((type === 'user' || type === 'assistant') && isRecord(message) && typeof uuid === 'string'),
  open: (source) => new ClaudeCodeAdapter(new SessionRecorder('claude-code', source)),
};

const findBlocks = (content: unknown, type: string): JsonRecord[] =>
  Array.isArray(content) ? content.filter(isRecord).filter((block) => block.type === type) : [];

class ClaudeCodeAdapter extends SingleSessionAdapter {
  private readonly turnsOfSubagents = new Map<string, string | null>();
  private readonly compactions = new Set<string>();
  private queue: { words: string; hash: number | undefined }[] = [];
  /** Prompts taken from the queue, which newer releases then write a second time. */
  private readonly delivered = new Set<number | undefined>();
  private typedCommand: string | undefined;
  private hasMainThread = false;
  private firstSubagent: string | undefined;

  take(record: JsonRecord, line: number, within?: string): void {
    const { recorder } = this;
    if (record.type === 'progress') return this.takeProgress(record, line, within);
    if (typeof record.type === 'string' && BOOKKEEPING.has(record.type)) return;
    const envelope = envelopeSchema.parse(record);
    const subagent = within ?? (envelope.isSidechain ? (envelope.agentId ?? 'sidechain') : null);
    const context: RecordContext = Object.assign(envelope, { at: envelope.timestamp, line, subagent });
    // A resumed session starts with records that still bear the old id.
    if (envelope.sessionId && (envelope.uuid || !recorder.nativeId)) recorder.nativeId = envelope.sessionId;
    if (envelope.gitBranch && envelope.gitBranch !== 'HEAD') recorder.branches.add(envelope.gitBranch);
    recorder.enterFolder(envelope.cwd);
    if (record.type === 'user' || record.type === 'assistant') {
      this.hasMainThread ||= !envelope.isSidechain;
      this.firstSubagent ??= envelope.agentId ?? undefined;
    }
    if (record.type === 'user') this.takeUser(record, context);
    else if (record.type === 'assistant') this.takeAssistant(record, context);
    else if (record.type === 'system') this.takeSystem(record, context);
    else if (record.type === 'attachment') this.takeAttachment(record, context);
    else if (record.type === 'queue-operation') this.takeQueueOperation(record, context);
    else if (record.type === 'pr-link' && Number.isSafeInteger(record.prNumber))
      recorder.pullRequests.add(Number(record.prNumber));
    else recorder.countUnknown(record.type);
  }

  override finish(): Session[] {
    if (!this.hasMainThread && this.firstSubagent) {
      this.recorder.parent = this.recorder.nativeId ?? null;
      this.recorder.nativeId = this.firstSubagent;
    }
    return super.finish();
  }

  private takeProgress(record: JsonRecord, line: number, within: string | undefined): void {
    if (!isRecord(record.data) || record.data.type !== 'agent_progress') return;
    const { parentToolUseID, data } = progressSchema.parse(record);
    const subagent = data?.agentId ?? parentToolUseID ?? within;
    if (!subagent || !isRecord(data?.message)) return;
    const spawner = this.recorder.findCall(parentToolUseID);
    if (spawner) {
      spawner.delegatedTo = subagent;
      this.turnsOfSubagents.set(subagent, spawner.turn);
    }
    this.take(data.message, line, subagent);
  }

  private takeAssistant(record: JsonRecord, { at, line, subagent, uuid }: RecordContext): void {
    const { recorder } = this;
    const { id: batch, model, content, usage } = parseFields(messageSchema, record.message);
    if (usage) {
      const cached = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
      recorder.addUsage(batch ?? uuid ?? `${at}`, (usage.input_tokens ?? 0) + cached, usage.output_tokens ?? 0);
    }
    if (!subagent) recorder.addReply(getText(content));
    const turn = subagent ? this.turnsOfSubagents.get(subagent) : undefined;
    for (const block of findBlocks(content, 'tool_use')) {
      const { id, name, input } = callSchema.parse(block);
      const tool = name ?? 'unknown';
      const intent = classifyTool(tool, input, recorder.folder);
      recorder.startCall({ id, tool, intent, at, line, batch: batch ?? line, model, subagent, turn });
    }
  }

  private takeUser(record: JsonRecord, context: RecordContext): void {
    const { recorder } = this;
    const { content } = parseFields(messageSchema, record.message);
    const results = findBlocks(content, 'tool_result');
    for (const block of results) {
      const { tool_use_id: id, content: output, is_error: isError } = resultSchema.parse(block);
      const action = recorder.findOpenCall(id);
      const details = results.length === 1 ? record.toolUseResult : undefined;
      if (action) recorder.endCall(id, parseClaudeResult(action, output, !!isError, details, context.at));
    }
    const isInjected = context.isMeta || context.isCompactSummary || (context.origin?.kind ?? 'human') !== 'human';
    if (results.length > 0 || context.subagent || isInjected) return;
    if (typeof content === 'string' && content.startsWith('<bash-')) return this.takeUserCommand(content, context);
    const words = extractPrompt(content);
    const hasImage = findBlocks(content, 'image').length > 0;
    if (words || hasImage) recorder.addPrompt(context.uuid, words || null, context.at, context.line);
  }

  /** Records a command that the user ran. The transcript does not have its exit status. */
  private takeUserCommand(content: string, { uuid, at, line }: RecordContext): void {
    const { recorder } = this;
    const command = findTagContent(content, 'bash-input');
    if (command === undefined) {
      const output = `${findTagContent(content, 'bash-stdout') ?? ''}\n${findTagContent(content, 'bash-stderr') ?? ''}`;
      return recorder.endCall(this.typedCommand, { at, outcome: 'unknown', text: output });
    }
    const intent = classifyCommand(command, recorder.folder);
    const action = recorder.startCall({ id: uuid, tool: 'Bash', intent, at, line, actor: 'human' });
    this.typedCommand = uuid ?? action?.id;
  }

  private takeSystem(record: JsonRecord, { uuid, line, subagent }: RecordContext): void {
    const id = uuid ?? String(line);
    if (record.subtype !== 'compact_boundary' || this.compactions.has(id)) return;
    this.compactions.add(id);
    this.recorder.compact(subagent);
  }

  private takeAttachment(record: JsonRecord, { uuid, at, line, subagent }: RecordContext): void {
    const { recorder } = this;
    const { type, prompt, commandMode, filename } = parseFields(attachmentSchema, record.attachment);
    if (type === 'file' && filename) {
      // A file that the prompt mentions is shown to the model without a call.
      const path = resolvePath(recorder.folder, filename);
      const reads = [createRead(path, null, false)];
      const intent = { kind: 'read', summary: path, inputHash: hashText(path) ?? 0, reads } as const;
      recorder.addCall({ id: uuid, tool: 'Attachment', intent, at, line, subagent }, { at, outcome: 'success' });
    }
    if (type !== 'queued_command' || subagent || (commandMode ?? 'prompt') !== 'prompt') return;
    const words = extractPrompt(prompt);
    const hash = hashText(words);
    if (!words) return;
    const isRepeat = this.delivered.delete(hash);
    if (isRepeat) return;
    const waiting = this.queue.find((entry) => entry.hash === hash);
    if (waiting) waiting.words = '';
    recorder.addPrompt(uuid, words, at, line);
  }

  /** `remove` hands a prompt to the running turn, and may be its only record. After `dequeue` it is written as usual. */
  private takeQueueOperation({ operation, content }: JsonRecord, { at, line }: RecordContext): void {
    if (operation === 'enqueue') {
      const words = extractPrompt(getText(content));
      this.queue.push({ words: promptExcerpt(words), hash: hashText(words) });
    } else if (operation === 'popAll') {
      this.queue = [];
    } else {
      const named =
        content === undefined ? 0 : this.queue.findIndex(({ hash }) => hash === hashText(extractPrompt(content)));
      const [entry] = this.queue.splice(Math.max(0, named), 1);
      if (operation !== 'remove' || !entry?.words) return;
      this.delivered.add(entry.hash);
      this.recorder.addPrompt(undefined, entry.words, at, line);
    }
  }
}

const INJECTED_TAGS =
  /<(system-reminder|ide_[a-z_]{1,30}|local-command-[a-z]{1,10}|bash-(?:input|stdout|stderr)|(?:task|agent|bash)-notification|user-prompt-submit-hook|teammate-message|command-message)\b[^<>]{0,200}>[^]*?(?:<\/\1>|$)/g;
const INJECTED_MESSAGE =
  /^\s*(?:\[Request interrupted by user|This session is being continued from a previous|Caveat: The messages below|Stop hook feedback:|<(?:task|agent|bash)-notification>)/;

function findTagContent(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end);
}

/** Extracts what the user typed from everything that Claude Code sends in their name. */
export function extractPrompt(content: unknown): string {
  const parts = listTexts(content).map((part) => {
    if (INJECTED_MESSAGE.test(part)) return '';
    const command = /^\s*<command-/.test(part) ? findTagContent(part, 'command-name') : undefined;
    return command ? `${command} ${findTagContent(part, 'command-args') ?? ''}` : part.replace(INJECTED_TAGS, '');
  });
  return parts
    .map((part) => part.trim())
    .filter((part) => part !== '')
    .join('\n');
}
