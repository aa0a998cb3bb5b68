// Entries form a tree, but are read in file order: an abandoned branch changed files too.
import * as z from 'zod';
import type { Action, FileEdit, Session } from '../activity.ts';
import { changeOfRows, changeOfUnifiedDiff, corrected, editOf, linesOf } from './edits.ts';
import {
  amount,
  anything,
  fieldsOf,
  flag,
  isFields,
  list,
  maybe,
  text,
  textOf,
  time,
  timeOf,
  type Fields,
} from './fields.ts';
import { setOf, type Deed } from './kinds.ts';
import { Recorder, type Adapter, type Call, type Format } from './recorder.ts';
import { outcomeOfExit, type Ending } from './settle.ts';
import { deedOf } from './tools.ts';

const BOOKKEEPING = setOf('model_change thinking_level_change context_edit custom custom_message label session_info');
const QUIET_ROLES = setOf('system custom hookMessage branchSummary compactionSummary');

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
type Result = z.infer<typeof resultSchema>;
type Place = Pick<Call, 'id' | 'at' | 'line'>;

export const pi: Format = {
  recognizes: ({ type, id, message, parentId }) =>
    (type === 'session' && typeof id === 'string') ||
    (type === 'message' && isFields(message) && parentId !== undefined),
  open: (source) => new Pi(source),
};

class Pi implements Adapter {
  private readonly recorder: Recorder;

  constructor(source: string) {
    this.recorder = new Recorder('pi', source);
  }

  take(record: Fields, line: number): void {
    const { recorder } = this;
    const { type, id, timestamp, cwd } = entrySchema.parse(record);
    const place = { id, at: timeOf(timestamp), line };
    if (type === 'session') {
      recorder.nativeId ??= id ?? undefined;
      recorder.enter(cwd);
    } else if (type === 'message' && isFields(record.message)) this.message(record.message, place);
    else if (type === 'compaction' || type === 'branch_summary') recorder.compact();
    else if (type === 'usage') this.spend(record.usage, place);
    else if (!BOOKKEEPING.has(type ?? '')) recorder.skip(type);
  }

  finish(): Session[] {
    return [this.recorder.session()];
  }

  private message(message: Fields, place: Place): void {
    const { recorder } = this;
    const role = textOf(message.role);
    if (role === 'user') recorder.prompt(place.id, wordsOf(textOf(message.content)), place.at, place.line);
    else if (role === 'assistant') this.response(message, place);
    else if (role === 'toolResult') this.result(resultSchema.parse(message), textOf(message.content), place);
    else if (role === 'bashExecution') {
      const { command, output, exitCode, cancelled } = commandSchema.parse(message);
      const outcome = cancelled ? 'cancelled' : outcomeOfExit(exitCode);
      const call = { ...place, tool: 'bash', deed: this.deedOf('bash', { command }), actor: 'human' } as const;
      recorder.completed(call, { at: place.at, outcome, text: output ?? '', exitCode });
    } else if (!QUIET_ROLES.has(role)) recorder.skip(`message:${role}`);
  }

  private spend(usage: unknown, { id, at, line }: Place): void {
    const { input, output, cacheRead, cacheWrite } = fieldsOf(usageSchema, usage);
    this.recorder.spend(`${id}:${at ?? line}`, (input ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0), output ?? 0);
  }

  private response(message: Fields, place: Place): void {
    const { provider, model: name, content } = responseSchema.parse(message);
    const model = name && provider ? `${provider}:${name}` : name;
    // The calls of a response that was cut short are never made.
    const isCutShort = message.stopReason === 'aborted' || message.stopReason === 'error';
    this.spend(message.usage, place);
    for (const block of content ?? []) {
      if (!isFields(block) || block.type !== 'toolCall') continue;
      const { id, name: given, arguments: input } = callSchema.parse(block);
      const tool = given ?? 'unknown';
      const call = {
        id,
        at: place.at,
        line: place.line,
        tool,
        deed: this.deedOf(tool, input),
        batch: place.line,
        model,
      };
      if (isCutShort) this.recorder.completed(call, { at: place.at, outcome: 'cancelled', neverRan: true });
      else this.recorder.call(call);
    }
  }

  private result(result: Result, output: string, place: Place): void {
    const { recorder } = this;
    const action = recorder.waiting(result.toolCallId);
    if (action) recorder.end(result.toolCallId, endingOf(action, result, output, place.at));
    if (result.nestedCalls?.complete === false) recorder.skip('nestedCalls (incomplete)');
    for (const nested of result.nestedCalls?.calls ?? []) {
      const { id, name, arguments: input, status } = fieldsOf(callSchema, nested);
      const tool = name ?? 'unknown';
      const call = {
        ...place,
        id: id && `${result.toolCallId}/${id}`,
        tool,
        deed: this.deedOf(tool, input),
        model: action?.model,
      };
      const outcome = status === 'ok' ? 'success' : status === 'error' ? 'failed' : 'unknown';
      recorder.completed(call, { at: place.at, outcome });
    }
  }

  private deedOf(tool: string, input: unknown): Deed {
    const plain =
      isFields(input) && typeof input.path === 'string' && input.path.startsWith('@')
        ? { ...input, path: input.path.slice(1) }
        : input;
    return deedOf(tool, plain, this.recorder.folder);
  }
}

/** Pi expands a skill, and files named on its command line, into the message. */
function wordsOf(sent: string): string {
  return sent
    .replace(/^<skill name="([^"]{1,200})"[^]*?<\/skill>\s*/, '/skill:$1 ')
    .replace(/<file name="[^"]{1,1000}">[^]*?(?:<\/file>|$)/g, '')
    .trim();
}

function endingOf(action: Action, { isError, details }: Result, output: string, at: number | null): Ending {
  if (isError) {
    const [status = '', code, stopped] =
      /Command (?:exited with code (\d{1,10})|(timed out|aborted))[^\n]*\s*$/.exec(output.slice(-200)) ?? [];
    const neverRan = /^(?:Skipped due to|Validation failed for tool|Tool execution was blocked)/.test(output);
    return {
      at,
      outcome: stopped ? 'cancelled' : 'failed',
      // The exit code is Pi's own addition, and would hide that a search printed nothing.
      text: code ? output.slice(0, -status.length) : output,
      exitCode: code ? Number(code) : null,
      neverRan,
    };
  }
  const [asked] = action.edits;
  return {
    at,
    outcome: isError === false ? 'success' : 'unknown',
    text: output,
    read: { truncated: details?.truncation?.truncated ?? null },
    edits: asked && editsOf(asked, details),
  };
}

function editsOf(asked: FileEdit, details: Result['details']): FileEdit[] | undefined {
  // A row of `diff` has its line's number between the sign and the text.
  const rows = details?.diff
    ? Array.from(linesOf(details.diff), (row) => row.replace(/^([-+]) *\d+ /, '$1'))
    : undefined;
  const actual = details?.patch ? changeOfUnifiedDiff(details.patch) : rows && changeOfRows(rows);
  return actual && [editOf(asked.path, asked.kind, corrected(asked, actual))];
}
