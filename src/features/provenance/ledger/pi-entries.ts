// A Pi v3 session's tree, with each entry cut down to what the ledger needs as it goes by.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import type { Gaps } from '../activity.ts';
import { isAbsolute, nameSchema } from './event.ts';
import { forEachLine, strictly, type Input, type JsonLine } from './records.ts';

const RESETS = ['compaction', 'branch_summary'];
const TYPES = new Set([
  ...RESETS,
  'message',
  'model_change',
  'thinking_level_change',
  'usage',
  'context_edit',
  'custom',
  'custom_message',
  'label',
  'session_info',
]);
const SILENT_ROLES = new Set(['system', 'user', 'custom', 'branchSummary', 'compactionSummary']);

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
/** NaN for what is no line number. That only matters if the call turns out to be a read on the chosen branch. */
const lineSchema = z.int().min(1).nullable().default(null).catch(NaN);
const callSchema = z.object({
  type: z.literal('toolCall'),
  id: z.string(),
  name: z.string(),
  arguments: z.object({ path: textSchema, offset: lineSchema, limit: lineSchema }).catch({ offset: null, limit: null }),
});
const oneTextSchema = z.tuple([z.object({ type: z.literal('text'), text: z.string() })]);
const truncationSchema = z.object({ truncation: z.object({ truncated: z.boolean() }) });

export interface Call {
  readonly id: string;
  readonly tool: string;
  readonly path: string | undefined;
  readonly offset: number | null;
  readonly limit: number | null;
}

export interface ToolResult {
  readonly kind: 'result';
  readonly call: string | undefined;
  readonly tool: string | undefined;
  readonly isError: boolean | undefined;
  /** Of a read that returned one block of text. */
  readonly returned:
    { readonly bytes: number; readonly sha256: string; readonly truncated: boolean | null } | undefined;
}

type Body =
  | { readonly kind: 'assistant'; readonly model: string | null; readonly calls: readonly Call[] }
  | ToolResult
  | { readonly kind: 'reset' | 'shell' };

export interface Entry {
  readonly id: string;
  readonly parentId: string | null;
  readonly timestamp: string;
  readonly line: number;
  readonly body: Body | undefined;
}

export interface PiTree {
  readonly header: z.infer<typeof headerSchema>;
  /** In the order of the file. */
  readonly entries: ReadonlyMap<string, Entry>;
  readonly gaps: Gaps;
}

export async function readPiTree(input: Input): Promise<PiTree> {
  let header: PiTree['header'] | undefined;
  let halfWrittenEnd = false;
  const entries = new Map<string, Entry>();
  const unknown = new Map<string, number>();
  const countUnknown = (type: string): undefined => void unknown.set(type, (unknown.get(type) ?? 0) + 1);
  const take = (record: JsonLine): void => {
    const { line, json } = record;
    if (!header) return void (header = strictly(headerSchema, 'Pi v3 session header', record));
    const type = typeof json.type === 'string' ? json.type : '(no type)';
    if (type === 'session') refuse(`Line ${line} starts a second session. Import each from a file of its own.`);
    const isKnown = TYPES.has(type);
    // An unknown record stays in the tree if it can, as later entries descend from it.
    const link = isKnown ? strictly(linkSchema, 'Pi entry', record) : linkSchema.safeParse(json).data;
    const body = isKnown ? bodyOf(type, json, countUnknown) : countUnknown(type);
    if (!link) return;
    const { id, parentId, timestamp } = link;
    if (entries.has(id)) refuse(`Line ${line} repeats the entry id ${id}.`);
    // The parent's own string, so that each id is in memory once.
    entries.set(id, { id, parentId: parentId && (entries.get(parentId)?.id ?? parentId), timestamp, line, body });
  };
  await forEachLine(input, take, () => (halfWrittenEnd = true));
  const gaps = {
    unknownRecords: Object.fromEntries(unknown),
    unreadableLines: 0,
    halfWrittenEnd,
    callsWithoutResult: 0,
  };
  return { header: header ?? refuse('The Pi session has no header.'), entries, gaps };
}

function bodyOf(type: string, json: unknown, countUnknown: (type: string) => undefined): Body | undefined {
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
    const returned = toolName === 'read' ? returnedIn(content, details) : undefined;
    return { kind: 'result', call: toolCallId, tool: toolName, isError, returned };
  }
  if (role === 'bashExecution') return { kind: 'shell' };
  return SILENT_ROLES.has(role) ? undefined : countUnknown(`message/${role}`);
}

function returnedIn(content: unknown, details: unknown): ToolResult['returned'] {
  const text = oneTextSchema.safeParse(content).data?.[0].text;
  if (text === undefined) return undefined;
  return {
    bytes: Buffer.byteLength(text),
    sha256: createHash('sha256').update(text).digest('hex'),
    truncated: details ? (truncationSchema.safeParse(details).data?.truncation.truncated ?? null) : null,
  };
}
