// Read in file order and paired by id: parallel calls and abandoned branches lie off the chain of parents.
import * as z from 'zod';
import type { Session } from '../activity.ts';
import { printOf } from '../print.ts';
import { tagged, wordsOf } from './claude-prompts.ts';
import { endingOf } from './claude-results.ts';
import { promptExcerpt } from './excerpts.ts';
import {
  amount,
  anything,
  fieldsOf,
  flag,
  isFields,
  maybe,
  text,
  textOf,
  time,
  timeOf,
  type Fields,
} from './fields.ts';
import { readOf, setOf } from './kinds.ts';
import { resolvePath } from './paths.ts';
import { Recorder, type Adapter, type Format } from './recorder.ts';
import { classifyCommand } from './shell/classify.ts';
import { deedOf } from './tools.ts';

const BOOKKEEPING = setOf(`summary file-history-snapshot file-history-delta permission-mode mode last-prompt ai-title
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

interface Place extends z.infer<typeof envelopeSchema> {
  readonly at: number | null;
  readonly line: number;
  readonly subagent: string | null;
}

export const claudeCode: Format = {
  recognizes: ({ type, message, sessionId, uuid, leafUuid }) =>
    type === 'file-history-snapshot' ||
    (typeof type === 'string' && typeof (sessionId ?? leafUuid) === 'string') ||
    ((type === 'user' || type === 'assistant') && isFields(message) && typeof uuid === 'string'),
  open: (source) => new ClaudeCode(source),
};

const blocksOf = (content: unknown, type: string): Fields[] =>
  Array.isArray(content) ? content.filter(isFields).filter((block) => block.type === type) : [];

class ClaudeCode implements Adapter {
  private readonly recorder: Recorder;
  private readonly turnsOfSubagents = new Map<string, string | null>();
  private readonly compactions = new Set<string>();
  private queue: { words: string; print: number | undefined; at: number | null }[] = [];
  /** Prompts taken from the queue, which newer releases then write a second time. */
  private readonly delivered = new Set<number | undefined>();
  private typedCommand: string | undefined;
  private hasMainThread = false;
  private firstSubagent: string | undefined;

  constructor(source: string) {
    this.recorder = new Recorder('claude-code', source);
  }

  take(record: Fields, line: number, within?: string): void {
    const { recorder } = this;
    if (record.type === 'progress') return this.progress(record, line, within);
    if (typeof record.type === 'string' && BOOKKEEPING.has(record.type)) return;
    const envelope = envelopeSchema.parse(record);
    const subagent = within ?? (envelope.isSidechain ? (envelope.agentId ?? 'sidechain') : null);
    const place: Place = Object.assign(envelope, { at: timeOf(envelope.timestamp), line, subagent });
    // A resumed session starts with records that still bear the old id.
    if (envelope.sessionId && (envelope.uuid || !recorder.nativeId)) recorder.nativeId = envelope.sessionId;
    if (envelope.gitBranch && envelope.gitBranch !== 'HEAD') recorder.branches.add(envelope.gitBranch);
    recorder.enter(envelope.cwd);
    if (record.type === 'user' || record.type === 'assistant') {
      this.hasMainThread ||= !envelope.isSidechain;
      this.firstSubagent ??= envelope.agentId ?? undefined;
    }
    if (record.type === 'user') this.user(record, place);
    else if (record.type === 'assistant') this.assistant(record, place);
    else if (record.type === 'system') this.system(record, place);
    else if (record.type === 'attachment') this.attachment(record, place);
    else if (record.type === 'queue-operation') this.queued(record, place);
    else if (record.type === 'pr-link' && Number.isSafeInteger(record.prNumber))
      recorder.pullRequests.add(Number(record.prNumber));
    else recorder.skip(record.type);
  }

  finish(): Session[] {
    const { recorder } = this;
    if (!this.hasMainThread && this.firstSubagent)
      [recorder.parent, recorder.nativeId] = [recorder.nativeId ?? null, this.firstSubagent];
    return [recorder.session()];
  }

  private progress(record: Fields, line: number, within: string | undefined): void {
    if (!isFields(record.data) || record.data.type !== 'agent_progress') return;
    const { parentToolUseID, data } = progressSchema.parse(record);
    const subagent = data?.agentId ?? parentToolUseID ?? within;
    if (!subagent || !isFields(data?.message)) return;
    const spawner = this.recorder.find(parentToolUseID);
    if (spawner) {
      spawner.delegatedTo = subagent;
      this.turnsOfSubagents.set(subagent, spawner.turn);
    }
    this.take(data.message, line, subagent);
  }

  private assistant(record: Fields, { at, line, subagent, uuid }: Place): void {
    const { recorder } = this;
    const { id: batch, model, content, usage } = fieldsOf(messageSchema, record.message);
    if (usage) {
      const cached = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
      recorder.spend(batch ?? uuid ?? `${at}`, (usage.input_tokens ?? 0) + cached, usage.output_tokens ?? 0);
    }
    const turn = subagent ? this.turnsOfSubagents.get(subagent) : undefined;
    for (const block of blocksOf(content, 'tool_use')) {
      const { id, name, input } = callSchema.parse(block);
      const tool = name ?? 'unknown';
      recorder.call({
        id,
        tool,
        deed: deedOf(tool, input, recorder.folder),
        at,
        line,
        batch: batch ?? line,
        model,
        subagent,
        turn,
      });
    }
  }

  private user(record: Fields, place: Place): void {
    const { recorder } = this;
    const { content } = fieldsOf(messageSchema, record.message);
    const results = blocksOf(content, 'tool_result');
    for (const block of results) {
      const result = resultSchema.parse(block);
      const action = recorder.waiting(result.tool_use_id);
      const details = results.length === 1 ? record.toolUseResult : undefined;
      if (action)
        recorder.end(result.tool_use_id, endingOf(action, result.content, !!result.is_error, details, place.at));
    }
    const isInjected = place.isMeta || place.isCompactSummary || (place.origin?.kind ?? 'human') !== 'human';
    if (results.length > 0 || place.subagent || isInjected) return;
    if (typeof content === 'string' && content.startsWith('<bash-')) return this.typed(content, place);
    const words = wordsOf(content);
    const hasImage = blocksOf(content, 'image').length > 0;
    if (words || hasImage) recorder.prompt(place.uuid, words || null, place.at, place.line);
  }

  /** A command that the person ran. Its exit status is not recorded. */
  private typed(content: string, { uuid, at, line }: Place): void {
    const { recorder } = this;
    const command = tagged(content, 'bash-input');
    if (command === undefined) {
      const output = `${tagged(content, 'bash-stdout') ?? ''}\n${tagged(content, 'bash-stderr') ?? ''}`;
      return recorder.end(this.typedCommand, { at, outcome: 'unknown', text: output });
    }
    const action = recorder.call({
      id: uuid,
      tool: 'Bash',
      deed: classifyCommand(command, recorder.folder),
      at,
      line,
      actor: 'human',
    });
    this.typedCommand = uuid ?? action?.id;
  }

  private system(record: Fields, { uuid, line, subagent }: Place): void {
    const id = uuid ?? String(line);
    if (record.subtype !== 'compact_boundary' || this.compactions.has(id)) return;
    this.compactions.add(id);
    this.recorder.compact(subagent);
  }

  private attachment(record: Fields, { uuid, at, line, subagent }: Place): void {
    const { recorder } = this;
    const { type, prompt, commandMode, filename } = fieldsOf(attachmentSchema, record.attachment);
    if (type === 'file' && filename) {
      // A file that the prompt mentions is shown to the model without a call.
      const path = resolvePath(recorder.folder, filename);
      const deed = {
        kind: 'read',
        summary: path,
        inputPrint: printOf(path) ?? 0,
        reads: [readOf(path, null, false)],
      } as const;
      recorder.completed({ id: uuid, tool: 'Attachment', deed, at, line, subagent }, { at, outcome: 'success' });
    }
    if (type !== 'queued_command' || subagent || (commandMode ?? 'prompt') !== 'prompt') return;
    const words = wordsOf(prompt);
    const print = printOf(words);
    if (!words || this.delivered.delete(print)) return;
    const waiting = this.queue.find((entry) => entry.print === print);
    if (waiting) waiting.words = '';
    recorder.prompt(uuid, words, at, line);
  }

  /** `remove` hands a prompt to the running turn, and may be its only record. After `dequeue` it is written as usual. */
  private queued({ operation, content }: Fields, { at, line }: Place): void {
    if (operation === 'enqueue') {
      const words = wordsOf(textOf(content));
      this.queue.push({ words: promptExcerpt(words), print: printOf(words), at });
    } else if (operation === 'popAll') {
      this.queue = [];
    } else {
      const named =
        content === undefined ? 0 : this.queue.findIndex(({ print }) => print === printOf(wordsOf(content)));
      const [entry] = this.queue.splice(Math.max(0, named), 1);
      if (operation !== 'remove' || !entry?.words) return;
      this.delivered.add(entry.print);
      this.recorder.prompt(undefined, entry.words, at, line);
    }
  }
}
