// One request of a Copilot chat. What was shown lacks the calls' arguments, and the model's rounds lack their status.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import type { FileEdit } from '../activity.ts';
import { printOf } from '../print.ts';
import { changeBetween, editOf } from './edits.ts';
import { detached, promptExcerpt, summaryExcerpt } from './excerpts.ts';
import {
  amount,
  anything,
  fieldsOf,
  isFields,
  jsonOf,
  list,
  maybe,
  text,
  textOf,
  time,
  timeOf,
  type Fields,
} from './fields.ts';
import type { Deed } from './kinds.ts';
import { resolvePath, withoutSlashBeforeDrive } from './paths.ts';
import type { Recorder } from './recorder.ts';
import { measured, outcomeOfExit, type Ending } from './settle.ts';
import { deedOf } from './tools.ts';

interface Use {
  readonly id: string | null | undefined;
  readonly tool: string;
  readonly deed: Deed;
  readonly ending: Ending;
  readonly batch?: string;
}

/** With its text already dropped, since a change log can come back to any request until it ends. */
export interface Request {
  readonly line: number;
  id?: string;
  at?: number | null;
  model?: string;
  prompt?: string;
  /** One for each part of the response, so that the log's positions hold. */
  shown: (Use | undefined)[];
  rounds: Use[];
  tokens?: readonly [input: number, output: number];
}

const EDIT_GROUP = 'textEditGroup';
/** The editor's reasons for not running a tool: denied, and skipped. */
const DECLINED = new Set<unknown>([false, 0, 5]);
const FAILURE = /^(?:ERROR\b|String replacement failed|Applying patch failed|The user (?:chose to skip|cancelled))/;
const KEPT_OUTPUT = 2000;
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

export function requestOf(fields: unknown, line: number): Request {
  const request: Request = { line, shown: [], rounds: [] };
  for (const [name, value] of Object.entries(isFields(fields) ? fields : {})) setField(request, name, value);
  return request;
}

export function setField(request: Request, name: unknown, value: unknown): void {
  if (name === 'requestId') request.id = textOf(value) || undefined;
  else if (name === 'timestamp') request.at = timeOf(time.parse(value));
  else if (name === 'modelId') request.model = textOf(value);
  else if (name === 'message') request.prompt = promptExcerpt(textOf(isFields(value) ? value.text : value));
  else if (name === 'response') request.shown = Array.isArray(value) ? value.map(useOfPart) : [];
  else if (name === 'result') {
    const { usage, metadata } = fieldsOf(resultSchema, value);
    const results = isFields(metadata?.toolCallResults) ? metadata.toolCallResults : {};
    request.rounds = (metadata?.toolCallRounds ?? []).flatMap((round, at) =>
      usesOfRound(round, `${request.line}:${request.id}:${at}`, results),
    );
    request.tokens = [usage?.promptTokens ?? 0, usage?.completionTokens ?? 0];
  }
}

const light = (deed: Deed): Deed => ({ ...deed, summary: summaryExcerpt(deed.summary) });

export function useOfPart(given: unknown): Use | undefined {
  if (!isFields(given) || (given.kind !== EDIT_GROUP && given.kind !== 'toolInvocationSerialized')) return undefined;
  const {
    kind,
    toolId,
    toolCallId: id,
    isConfirmed,
    uri,
    edits,
    invocationMessage,
    toolSpecificData: data,
  } = partSchema.parse(given);
  const pathOf = (place = uri): string | undefined =>
    place?.path ? resolvePath(null, withoutSlashBeforeDrive(place.path)) : undefined;
  if (kind === EDIT_GROUP) {
    const [path, written] = [pathOf(), textOf(edits?.flat())];
    if (!path) return undefined;
    const edit = editOf(path, 'unknown', changeBetween('', written));
    const deed: Deed = { kind: 'edit', summary: path, inputPrint: printOf(path + written) ?? 0, edits: [edit] };
    return { id: undefined, tool: EDIT_GROUP, deed, ending: { at: null, outcome: 'success' } };
  }
  const command = data?.commandLine?.userEdited ?? data?.commandLine?.original ?? data?.command;
  const tool = command ? 'run_in_terminal' : (SHOWN_TOOLS.get(toolId ?? '') ?? toolId ?? 'unknown');
  const deed = light(deedOf(tool, { command, path: pathOf(Object.values(invocationMessage?.uris ?? {})[0]) }, null));
  const exitCode = data?.terminalCommandState?.exitCode;
  const ending: Ending = DECLINED.has(isFields(isConfirmed) ? isConfirmed.type : isConfirmed)
    ? { at: null, outcome: 'cancelled', neverRan: true }
    : { at: null, outcome: outcomeOfExit(exitCode), exitCode, read: { requested: null } };
  return { id, tool, deed, ending };
}

function usesOfRound(round: unknown, batch: string, results: Fields): Use[] {
  const calls: unknown[] = isFields(round) && Array.isArray(round.toolCalls) ? round.toolCalls : [];
  return calls.map((call) => {
    const { id, name, arguments: input } = fieldsOf(callSchema, call);
    const tool = name ?? 'unknown';
    const deed = light(deedOf(tool, jsonOf(input ?? ''), null));
    const result = id && Object.hasOwn(results, id) ? renderedText(results[id]) : undefined;
    const hasFailed = !deed.proof && FAILURE.test(result ?? '');
    const isSure = result !== undefined && !deed.proof && deed.kind !== 'edit' && deed.kind !== 'test';
    const output = hasFailed ? result?.slice(0, KEPT_OUTPUT) : deed.proof ? result?.slice(-KEPT_OUTPUT) : undefined;
    const outcome = hasFailed ? 'failed' : isSure ? 'success' : 'unknown';
    // The editor adds a suffix that its other record of the call lacks.
    const ending: Ending = {
      at: null,
      outcome,
      text: output && detached(output),
      read: deed.reads && measured(result),
    };
    return { id: id?.replace(/__vscode-\d+$/, ''), tool, deed, ending, batch };
  });
}

/** A result is text, or a tree of nodes that hold it. */
function renderedText(node: unknown): string {
  if (typeof node === 'string') return node;
  if (Array.isArray(node)) return node.map(renderedText).join('');
  return isFields(node) ? renderedText(node.text ?? node.value ?? node.content ?? node.node ?? node.children) : '';
}

export function recordRequest(request: Request, recorder: Recorder): void {
  const { at = null, line, model, tokens } = request;
  recorder.prompt(request.id, request.prompt ?? null, at, line);
  if (tokens) recorder.spend(`${request.id}:${at}`, ...tokens);
  const shown = request.shown.filter((use) => use !== undefined);
  for (const [place, use] of (request.rounds.length > 0 ? reconciled(request.rounds, shown) : shown).entries())
    recorder.completed(
      {
        id: use.id ?? `${request.id ?? line}/${place}`,
        tool: use.tool,
        deed: use.deed,
        batch: use.batch,
        at,
        line,
        model,
      },
      use.ending,
    );
}

function reconciled(rounds: readonly Use[], shown: readonly Use[]): Use[] {
  const groups = shown.filter(({ tool }) => tool === EDIT_GROUP);
  const applied = groupBy(
    groups.flatMap(({ deed }) => deed.edits ?? []),
    ({ path }) => path,
  );
  const commands = groupBy(
    shown.filter(({ deed }) => deed.proof),
    ({ deed }) => deed.inputPrint,
  );
  const claimed = new Set(rounds.flatMap(({ deed }) => (deed.edits ?? []).map(({ path }) => path)));
  const uses = rounds.map((use): Use => {
    const { deed, ending, tool } = use;
    if (deed.proof) return { ...use, ending: { ...ending, ...commands.get(deed.inputPrint)?.shift()?.ending } };
    if (ending.outcome === 'failed' || !deed.edits?.some(({ path }) => applied.has(path))) return use;
    const made = deed.edits.flatMap(({ path }): FileEdit | [] => applied.get(path)?.shift() ?? []);
    // That tool is given a sketch, from which another model makes the edit.
    const edits = tool === 'insert_edit_into_file' && made.length > 0 ? made : undefined;
    return { ...use, ending: { ...ending, outcome: 'success', edits } };
  });
  return [...uses, ...groups.filter(({ deed }) => !claimed.has(deed.summary))];
}
