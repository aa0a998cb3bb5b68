// Converts one branch of a Pi v3 session to events, with the same ids and steps that Skopos gives them.
import * as z from 'zod';
import { Multiset } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import { NO_GAPS, type FileRead, type Gaps } from '../activity.ts';
import { sha256 } from '../hash.ts';
import { wordSet } from '../sources/tool-intent.ts';
import {
  createEventId,
  getRunFields,
  isAbsolute,
  nameSchema,
  toLedgerPath,
  type EventData,
  type ImportedRun,
  type LedgerEvent,
} from './event.ts';
import { toLedgerRead } from './from-session.ts';
import { forEachLine, parseOrRefuse, type JsonLine, type LedgerInput } from './input.ts';

const RESETS = ['compaction', 'branch_summary'];
const TYPES = wordSet(`${RESETS.join(' ')} message model_change thinking_level_change usage context_edit custom
  custom_message label session_info`);
const SILENT_ROLES = wordSet('system user custom branchSummary compactionSummary');

const headerSchema = z.object({
  type: z.literal('session'),
  version: z.literal(3),
  id: nameSchema,
  cwd: nameSchema.refine(isAbsolute, 'must be absolute'),
});
const linkSchema = z.object({ id: nameSchema, parentId: z.string().nullable(), timestamp: nameSchema });
const textSchema = z.string().optional().catch(undefined);
const messageSchema = z.object({
  message: z.object({
    role: z.string(),
    provider: textSchema,
    model: textSchema,
    toolCallId: textSchema,
    toolName: textSchema,
    isError: z.boolean().optional().catch(undefined),
    content: z.array(z.unknown()).catch([]),
    details: z.unknown().optional(),
  }),
});
/** Gives NaN for an invalid line number, which matters only if the call is a read on the chosen branch. */
const lineSchema = z.int().min(1).nullable().default(null).catch(NaN);
const callSchema = z.object({
  type: z.literal('toolCall'),
  id: z.string(),
  name: z.string(),
  arguments: z.object({ path: textSchema, offset: lineSchema, limit: lineSchema }).catch({ offset: null, limit: null }),
});
const oneTextSchema = z.tuple([z.object({ type: z.literal('text'), text: z.string() })]);
const truncationSchema = z.object({ truncation: z.object({ truncated: z.boolean() }) });

interface PiCall {
  readonly id: string;
  readonly tool: string;
  readonly path: string | undefined;
  readonly offset: number | null;
  readonly limit: number | null;
}

interface PiToolResult {
  readonly kind: 'result';
  readonly call: string | undefined;
  readonly tool: string | undefined;
  readonly isError: boolean | undefined;
  /** Set for a read that returned one block of text. */
  readonly returned: Pick<FileRead, 'bytes' | 'sha256' | 'truncated'> | undefined;
}

type EntryBody =
  | { readonly kind: 'assistant'; readonly model: string | null; readonly calls: readonly PiCall[] }
  | PiToolResult
  | { readonly kind: 'reset' | 'shell' };

interface PiEntry {
  readonly id: string;
  readonly parentId: string | null;
  readonly timestamp: string;
  readonly line: number;
  readonly body: EntryBody | undefined;
}

interface PiTree {
  readonly header: z.infer<typeof headerSchema>;
  /** The entries by id, in the order of the file. */
  readonly entries: ReadonlyMap<string, PiEntry>;
  readonly gaps: Gaps;
}

/** Reduces each entry, as it is read, to what the ledger needs. */
export async function readPiTree(input: LedgerInput): Promise<PiTree> {
  let header: PiTree['header'] | undefined;
  let halfWrittenEnd = false;
  const entries = new Map<string, PiEntry>();
  const unknown = new Multiset<string>();
  const countUnknown = (type: string): undefined => {
    unknown.add(type);
  };
  const take = (record: JsonLine): void => {
    const { line, json } = record;
    if (!header) {
      header = parseOrRefuse(headerSchema, 'Pi v3 session header', record);
      return;
    }
    const type = typeof json.type === 'string' ? json.type : '(no type)';
    if (type === 'session') refuse(`Line ${line} starts a second session. Import each from a file of its own.`);
    const isKnown = TYPES.has(type);
    // An unknown record stays in the tree if it can, as later entries descend from it.
    const link = isKnown ? parseOrRefuse(linkSchema, 'Pi entry', record) : linkSchema.safeParse(json).data;
    const body = isKnown ? parseBody(type, json, countUnknown) : countUnknown(type);
    if (!link) return;
    const { id, parentId, timestamp } = link;
    if (entries.has(id)) refuse(`Line ${line} repeats the entry id ${id}.`);
    // The parent's own string is reused, so that each id is in memory once.
    entries.set(id, { id, parentId: parentId && (entries.get(parentId)?.id ?? parentId), timestamp, line, body });
  };
  await forEachLine(input, take, () => {
    halfWrittenEnd = true;
  });
  const gaps = { ...NO_GAPS, unknownRecords: Object.fromEntries(unknown.counts), halfWrittenEnd };
  return { header: header ?? refuse('The Pi session has no header.'), entries, gaps };
}

function parseBody(type: string, json: unknown, countUnknown: (type: string) => undefined): EntryBody | undefined {
  if (type !== 'message') return RESETS.includes(type) ? { kind: 'reset' } : undefined;
  const message = messageSchema.safeParse(json).data?.message;
  if (!message) return countUnknown('message');
  const { role, provider, model, content, toolCallId, toolName, isError, details } = message;
  if (role === 'assistant') {
    const calls = content.flatMap((block) => callSchema.safeParse(block).data ?? []);
    return {
      kind: 'assistant',
      model: model ? (provider ? `${provider}:${model}` : model) : null,
      calls: calls.map(({ id, name, arguments: { path, offset, limit } }) => ({ id, tool: name, path, offset, limit })),
    };
  }
  if (role === 'toolResult') {
    const returned = toolName === 'read' ? measureReturnedText(content, details) : undefined;
    return { kind: 'result', call: toolCallId, tool: toolName, isError, returned };
  }
  if (role === 'bashExecution') return { kind: 'shell' };
  return SILENT_ROLES.has(role) ? undefined : countUnknown(`message/${role}`);
}

function measureReturnedText(content: unknown, details: unknown): PiToolResult['returned'] {
  const text = oneTextSchema.safeParse(content).data?.[0].text;
  if (text === undefined) return undefined;
  const truncated = details ? (truncationSchema.safeParse(details).data?.truncation.truncated ?? null) : null;
  return { bytes: Buffer.byteLength(text), sha256: sha256(text), truncated };
}

interface StepContext {
  readonly step: number;
  readonly model: string | null;
}

export function* piTreeToEvents({ header, entries }: PiTree, run: ImportedRun, leaf?: string): Generator<LedgerEvent> {
  const branch = findBranch(entries, leaf);
  const worktree = run.worktree ?? header.cwd;
  const fields = { ...getRunFields(run, worktree), agent_id: 'pi', session_id: header.id };
  let epoch = 0;
  let sequence = 0;
  const createEvent = (
    { id, timestamp }: Pick<PiEntry, 'id' | 'timestamp'>,
    tag: string,
    { step, model }: StepContext,
    data: EventData,
  ): LedgerEvent => {
    const event_id = createEventId('pi', run.id, header.id, id, tag);
    sequence++;
    return { ...fields, event_id, model, epoch, sequence, step, timestamp, data };
  };

  const pending = new Map<string | undefined, StepContext & { call: PiCall; line: number }>();
  const coverage = { recognized_reads: 0, unsupported_tool_results: 0, failed_tool_results: 0 };
  let model: string | null = null;
  for (const [index, entry] of branch.entries()) {
    const { body, line } = entry;
    const step = index + 1;
    if (body?.kind === 'reset') {
      epoch++;
      pending.clear();
      yield createEvent(entry, 'reset', { step, model }, { kind: 'context_reset' });
    } else if (body?.kind === 'assistant') {
      model = body.model;
      for (const call of body.calls) {
        if (pending.has(call.id))
          refuse(`Line ${line} repeats the id of tool call ${call.id}, which has no result yet.`);
        pending.set(call.id, { call, line, step, model });
      }
    } else if (body?.kind === 'shell') coverage.unsupported_tool_results++;
    else if (body?.kind === 'result') {
      const asked = pending.get(body.call);
      pending.delete(body.call);
      // Pi drops the @ with which a prompt mentions a file.
      const path = asked?.call.path && toLedgerPath(worktree, asked.call.path.replace(/^@/, ''), header.cwd);
      const data = asked && path ? resultToEventData(path, asked.call, body, asked.line) : undefined;
      if (asked && data) yield createEvent(entry, data.kind, asked, data);
      else coverage[body.isError ? 'failed_tool_results' : 'unsupported_tool_results']++;
      if (data?.kind === 'read') coverage.recognized_reads++;
    }
  }

  const timestamp = branch.at(-1)?.timestamp ?? refuse('The Pi session has no entries yet. Import it once it has.');
  const summary = { kind: 'import_summary', selected_entries: branch.length, ...coverage } as const;
  yield createEvent({ id: 'import-summary', timestamp }, 'summary', { step: branch.length + 1, model }, summary);
  const end = { kind: 'run_end', outcome: 'unknown' } as const;
  if (run.complete) yield createEvent({ id: 'run-end', timestamp }, 'end', { step: branch.length + 2, model }, end);
}

function resultToEventData(
  path: string,
  { tool, offset, limit }: PiCall,
  result: PiToolResult,
  line: number,
): EventData | undefined {
  if (result.isError !== false || result.tool !== tool) return undefined;
  if (tool === 'edit' || tool === 'write') return { kind: 'edit', path };
  if (!result.returned) return undefined;
  if (Number.isNaN(offset) || Number.isNaN(limit)) {
    refuse(`Line ${line} asks for a read whose offset or limit is not a positive integer.`);
  }
  const start = offset ?? 1;
  const read = toLedgerRead({ path, inferred: false, requested: null, delivered: null, ...result.returned });
  return { ...read, requested: { start, end: limit === null ? null : start + limit - 1 } };
}

/** Returns the entries from the root to the leaf, which is the last entry unless one is named. */
function findBranch(entries: PiTree['entries'], leaf: string | undefined): PiEntry[] {
  const getParent = ({ parentId, line }: PiEntry): PiEntry | undefined =>
    parentId === null
      ? undefined
      : (entries.get(parentId) ?? refuse(`Line ${line} names a parent, ${parentId}, that the session does not have.`));

  // A cycle must have an entry that does not come after its parent, so only those are walked from.
  const rooted = new Set<PiEntry>();
  let last: PiEntry | undefined;
  for (last of entries.values()) {
    if ((getParent(last)?.line ?? 0) < last.line) continue;
    const walked = new Set<PiEntry>();
    for (let entry: PiEntry | undefined = last; entry && !rooted.has(entry); entry = getParent(entry)) {
      if (walked.has(entry)) refuse(`The entry on line ${entry.line} is its own ancestor.`);
      walked.add(entry);
    }
    for (const entry of walked) rooted.add(entry);
  }

  const branch: PiEntry[] = [];
  const tip =
    leaf === undefined ? last : (entries.get(leaf) ?? refuse(`The session has no entry ${leaf}. Check --leaf.`));
  for (let entry = tip; entry; entry = getParent(entry)) branch.push(entry);
  return branch.reverse();
}
