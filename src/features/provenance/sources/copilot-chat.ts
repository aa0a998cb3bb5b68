// The editor's own record of a Copilot chat: one document, or a log of changes to that document.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import type { FileEdit, Session } from '../activity.ts';
import { hashText } from '../hash.ts';
import { classifyExitCode, measureText, type CallResult } from './call-result.ts';
import type { FormatEdit } from './edit-text.ts';
import { createEdit, diffLines } from './edits.ts';
import { copyString, promptExcerpt, proposalExcerpt, summaryExcerpt } from './excerpts.ts';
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
import { resolvePath, stripSlashBeforeDrive } from './paths.ts';
import { SessionRecorder, SingleSessionAdapter, type TranscriptFormat } from './recorder.ts';
import type { ToolIntent } from './tool-intent.ts';
import { classifyTool } from './tools.ts';

const LOG = { start: 0, set: 1, append: 2, delete: 3 };

export const copilotChat: TranscriptFormat = {
  recognizes: ({ kind, k, v, requests, requestId, message, sessionId }) =>
    (kind === LOG.start && isRecord(v) && Array.isArray(v.requests)) ||
    (typeof kind === 'number' && Array.isArray(k) && k[0] === 'requests') ||
    (Array.isArray(requests) &&
      (typeof sessionId === 'string' || requests.some((request) => isRecord(request) && 'requestId' in request))) ||
    (typeof requestId === 'string' && isRecord(message) && typeof message.text === 'string'),
  open: (source) => new CopilotChatAdapter(new SessionRecorder('copilot', source)),
};

class CopilotChatAdapter extends SingleSessionAdapter {
  private requests: ChatRequest[] = [];

  take(record: JsonRecord, line: number): void {
    const { kind, k: path, v: value } = record;
    if (kind === LOG.start && isRecord(value)) {
      this.requests = [];
      this.takeDocument(value, line);
    } else if (Array.isArray(path) && (kind === LOG.set || kind === LOG.append || kind === LOG.delete))
      this.takeChange(record, path, line);
    else if ('requests' in record || ('sessionId' in record && !('requestId' in record)))
      this.takeDocument(record, line);
    else if ('message' in record || 'requestId' in record) this.requests.push(this.parseRequest(record, line));
    else this.recorder.countUnknown(typeof kind === 'number' ? `kind ${kind}` : kind);
  }

  override finish(): Session[] {
    for (const request of this.requests) recordRequest(request, this.recorder);
    return super.finish();
  }

  private takeDocument({ sessionId, requests }: JsonRecord, line: number): void {
    if (typeof sessionId === 'string') this.recorder.nativeId = sessionId;
    if (Array.isArray(requests)) for (const request of requests) this.requests.push(this.parseRequest(request, line));
  }

  /** A path only ever chooses among known fields, so none can reach a prototype. */
  private takeChange({ kind, v: value, i: keep }: JsonRecord, path: readonly unknown[], line: number): void {
    const [top, index, field, part] = path;
    if (top !== 'requests') return;
    const { formatEdit } = this.recorder;
    const updateList = <Item>(items: Item[], make: (item: unknown) => Item): void => {
      if (kind !== LOG.append) items.length = 0;
      else if (typeof keep === 'number') items.splice(Math.max(0, keep));
      if (Array.isArray(value)) for (const item of value) items.push(make(item));
    };
    if (path.length === 1) return updateList(this.requests, (request) => this.parseRequest(request, line));
    const request = typeof index === 'number' ? this.requests[index] : undefined;
    if (!request) this.recorder.countUnknown('change to a missing request');
    else if (path.length === 2) this.requests[Number(index)] = this.parseRequest(value, line);
    else if (path.length === 3 && field === 'response')
      updateList(request.shown, (item) => parseShownPart(item, formatEdit));
    else if (path.length === 3) setField(request, field, value, formatEdit);
    else if (path.length === 4 && field === 'message' && part === 'text') setField(request, field, value, formatEdit);
    else if (path.length === 4 && field === 'response' && typeof part === 'number' && part in request.shown)
      request.shown[part] = parseShownPart(value, formatEdit);
    else if (field === 'response' || field === 'result') this.recorder.countUnknown(`change within a ${field}`);
  }

  private parseRequest(fields: unknown, line: number): ChatRequest {
    const request: ChatRequest = { line, shown: [], rounds: [] };
    for (const [name, value] of Object.entries(isRecord(fields) ? fields : {}))
      setField(request, name, value, this.recorder.formatEdit);
    return request;
  }
}

interface ChatCall {
  readonly id: string | null | undefined;
  readonly tool: string;
  readonly intent: ToolIntent;
  readonly result: CallResult;
  readonly batch?: string;
}

/**
 * One request of a chat. Its text is dropped at once, since a change log can return to any request until the log ends.
 * Calls are recorded twice: those that were shown lack their arguments, and the model's rounds lack their status.
 */
interface ChatRequest {
  readonly line: number;
  id?: string;
  at?: number | null;
  model?: string;
  prompt?: string;
  reply?: string;
  /** One entry for each part of the response, so that the log's indexes stay valid. */
  shown: (ChatCall | undefined)[];
  rounds: ChatCall[];
  tokens?: readonly [input: number, output: number];
}

const EDIT_GROUP = 'textEditGroup';
/** The editor's reasons for not running a tool: denied, and skipped. */
const DECLINED = new Set<unknown>([false, 0, 5]);
const FAILURE = /^(?:ERROR\b|String replacement failed|Applying patch failed|The user (?:chose to skip|cancelled))/;
const MAX_OUTPUT = 2000;
const SHOWN_TOOLS = new Map([
  ['copilot_readFile', 'read_file'],
  ['copilot_findTextInFiles', 'grep_search'],
  ['copilot_findFiles', 'file_search'],
  ['copilot_searchCodebase', 'semantic_search'],
  ['copilot_listDirectory', 'list_dir'],
  ['copilot_getErrors', 'get_errors'],
]);

const uriSchema = z.object({ path: text });
const partSchema = z.object({
  kind: text,
  toolId: text,
  toolCallId: text,
  isConfirmed: anything,
  uri: maybe(uriSchema),
  edits: list,
  invocationMessage: maybe(z.object({ uris: maybe(z.record(z.string(), uriSchema)) })),
  toolSpecificData: maybe(
    z.object({
      command: text,
      commandLine: maybe(z.object({ original: text, userEdited: text })),
      terminalCommandState: maybe(z.object({ exitCode: maybe(z.int()) })),
    }),
  ),
});
const callSchema = z.object({ id: text, name: text, arguments: text });
const resultSchema = z.object({
  usage: maybe(z.object({ promptTokens: amount, completionTokens: amount })),
  metadata: maybe(z.object({ toolCallRounds: list, toolCallResults: anything })),
});

function setField(request: ChatRequest, name: unknown, value: unknown, formatEdit: FormatEdit): void {
  if (name === 'requestId') request.id = getText(value) || undefined;
  else if (name === 'timestamp') request.at = time.parse(value);
  else if (name === 'modelId') request.model = getText(value);
  else if (name === 'message') request.prompt = promptExcerpt(getText(isRecord(value) ? value.text : value));
  else if (name === 'response')
    request.shown = Array.isArray(value) ? value.map((part) => parseShownPart(part, formatEdit)) : [];
  else if (name === 'result') {
    const { usage, metadata } = parseFields(resultSchema, value);
    const results = isRecord(metadata?.toolCallResults) ? metadata.toolCallResults : {};
    request.rounds = (metadata?.toolCallRounds ?? []).flatMap((round, at) =>
      parseRound(round, `${request.line}:${request.id}:${at}`, results, formatEdit),
    );
    const last = metadata?.toolCallRounds?.at(-1);
    request.reply = proposalExcerpt(getText(isRecord(last) ? last.response : undefined));
    request.tokens = [usage?.promptTokens ?? 0, usage?.completionTokens ?? 0];
  }
}

function shorten(intent: ToolIntent, formatEdit: FormatEdit): ToolIntent {
  const editText = formatEdit(intent);
  return { ...intent, summary: summaryExcerpt(intent.summary), listEditParts: undefined, editText };
}

function parseShownPart(given: unknown, formatEdit: FormatEdit): ChatCall | undefined {
  if (!isRecord(given) || (given.kind !== EDIT_GROUP && given.kind !== 'toolInvocationSerialized')) return undefined;
  const part = partSchema.parse(given);
  const { kind, toolId, isConfirmed, uri, edits, invocationMessage, toolSpecificData: data } = part;
  const toPath = (location = uri): string | undefined =>
    location?.path ? resolvePath(null, stripSlashBeforeDrive(location.path)) : undefined;
  if (kind === EDIT_GROUP) {
    const path = toPath();
    const written = getText(edits?.flat());
    if (!path) return undefined;
    const edit = createEdit(path, 'unknown', diffLines('', written));
    const intent = shorten(
      {
        kind: 'edit',
        summary: path,
        inputHash: hashText(path + written) ?? 0,
        edits: [edit],
        listEditParts: () => [['', written]],
      },
      formatEdit,
    );
    return { id: undefined, tool: EDIT_GROUP, intent, result: { at: null, outcome: 'success' } };
  }
  const command = data?.commandLine?.userEdited ?? data?.commandLine?.original ?? data?.command;
  const tool = command ? 'run_in_terminal' : (SHOWN_TOOLS.get(toolId ?? '') ?? toolId ?? 'unknown');
  const intent = shorten(
    classifyTool(tool, { command, path: toPath(Object.values(invocationMessage?.uris ?? {})[0]) }, null),
    formatEdit,
  );
  const exitCode = data?.terminalCommandState?.exitCode;
  const result: CallResult = DECLINED.has(isRecord(isConfirmed) ? isConfirmed.type : isConfirmed)
    ? { at: null, outcome: 'cancelled', neverRan: true }
    : { at: null, outcome: classifyExitCode(exitCode), exitCode, read: { requested: null } };
  return { id: part.toolCallId, tool, intent, result };
}

function parseRound(round: unknown, batch: string, results: JsonRecord, formatEdit: FormatEdit): ChatCall[] {
  const calls: unknown[] = isRecord(round) && Array.isArray(round.toolCalls) ? round.toolCalls : [];
  return calls.map((call) => {
    const { id, name, arguments: input } = parseFields(callSchema, call);
    const tool = name ?? 'unknown';
    const intent = shorten(classifyTool(tool, tryParseJson(input ?? ''), null), formatEdit);
    const returned = id && Object.hasOwn(results, id) ? extractText(results[id]) : undefined;
    const hasFailed = !intent.shell && FAILURE.test(returned ?? '');
    const isSure = returned !== undefined && !intent.shell && intent.kind !== 'edit' && intent.kind !== 'test';
    const output = hasFailed ? returned?.slice(0, MAX_OUTPUT) : intent.shell ? returned?.slice(-MAX_OUTPUT) : undefined;
    const outcome = hasFailed ? 'failed' : isSure ? 'success' : 'unknown';
    const result: CallResult = {
      at: null,
      outcome,
      text: output && copyString(output),
      read: intent.reads && measureText(returned),
    };
    // The editor adds a suffix to the id, which its other record of the call lacks.
    return { id: id?.replace(/__vscode-\d+$/, ''), tool, intent, result, batch };
  });
}

/** A result is text, or a tree of nodes that hold it. */
function extractText(node: unknown): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) return node.map(extractText).join('');
  return isRecord(node) ? extractText(node.text ?? node.value ?? node.content ?? node.node ?? node.children) : '';
}

function recordRequest(request: ChatRequest, recorder: SessionRecorder): void {
  const { at = null, line, model, tokens } = request;
  recorder.addPrompt(request.id, request.prompt ?? null, at, line);
  recorder.addReply(request.reply ?? '');
  if (tokens) recorder.addUsage(`${request.id}:${at}`, ...tokens);
  const shown = request.shown.filter((call) => call !== undefined);
  const calls = request.rounds.length > 0 ? reconcileCalls(request.rounds, shown) : shown;
  for (const [index, { id, tool, intent, batch, result }] of calls.entries())
    recorder.addCall({ id: id ?? `${request.id ?? line}/${index}`, tool, intent, batch, at, line, model }, result);
}

function reconcileCalls(rounds: readonly ChatCall[], shown: readonly ChatCall[]): ChatCall[] {
  const groups = shown.filter(({ tool }) => tool === EDIT_GROUP);
  const shownEdits = groups.flatMap(({ intent }) => intent.edits ?? []);
  const applied = groupBy(shownEdits, ({ path }) => path);
  const commands = groupBy(shown, ({ intent }) => intent.shell && intent.inputHash);
  const claimed = new Set(rounds.flatMap(({ intent }) => (intent.edits ?? []).map(({ path }) => path)));
  const calls = rounds.map((call): ChatCall => {
    const { intent, result, tool } = call;
    if (intent.shell) return { ...call, result: { ...result, ...commands.get(intent.inputHash)?.shift()?.result } };
    if (result.outcome === 'failed' || !intent.edits?.some(({ path }) => applied.has(path))) return call;
    const made = intent.edits.flatMap(({ path }): FileEdit | [] => applied.get(path)?.shift() ?? []);
    // That tool is given a sketch, from which another model makes the edit.
    const edits = tool === 'insert_edit_into_file' && made.length > 0 ? made : undefined;
    return { ...call, result: { ...result, outcome: 'success', edits } };
  });
  return [...calls, ...groups.filter(({ intent }) => !claimed.has(intent.summary))];
}
