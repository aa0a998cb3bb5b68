// `abridge.witness/2`: what the compiler made of a run's plans. With the snapshot, it gives the same text again,
// whatever has become of the repository and of the rules.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { noteSchema } from '../../core/common/note.ts';
import { encodeText } from '../../core/diff/text.ts';
import { authorSchema, formSchema, remarkKindSchema } from '../../core/plan/plan.ts';
import { findingSchema } from '../../core/reading/folds.ts';
import { toText } from '../../core/reading/text.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import type { Reading } from '../reading/reading.ts';
import { cutSchema, spanSchema } from './run-record.ts';
import type { RunStore } from './run-store.ts';

const line = z.int();
const links = z
  .array(z.object({ label: z.string(), line }))
  .readonly()
  .optional();
const omissionSchema = z.object({
  id: z.string(),
  by: authorSchema,
  reason: z.string(),
  detail: z.string().optional(),
  mechanical: z.boolean(),
  form: formSchema,
  cuts: z.array(cutSchema).optional(),
  links,
  file: z.int(),
  spans: z.array(spanSchema),
  added: z.int(),
  removed: z.int(),
  context: z.int(),
});
const schema = z.object({
  /** A digest of the reading diff's text. Null where the text is now laid out in another way. */
  text: z.string().nullable(),
  notes: z.array(noteSchema),
  elapsedMs: z.number(),
  omissions: z.array(omissionSchema),
  remarks: z.array(z.object({ line, kind: remarkKindSchema, text: z.string(), links })),
  restored: z.array(z.object({ guard: z.string(), by: authorSchema, line })),
  symbols: z.array(z.tuple([line, z.string().nullable()])),
  moves: z.array(z.object({ from: line, to: line, fromEnd: line, toEnd: line, lines: z.int() })),
  order: z.array(z.int()),
  findings: z.array(findingSchema),
  kept: z.array(line),
  parsedFiles: z.int(),
  unparsed: z.array(z.object({ path: z.string(), why: z.enum(['no source', 'too complex', 'parse error']) })),
});
const FORMAT: RecordFormat<z.infer<typeof schema>> = {
  name: 'witness',
  version: 2,
  schema,
  earlier: { 1: schema.transform((witness) => ({ ...witness, text: null })) },
};
const FILE = 'witness.json';

export interface ReplayRecord extends Pick<Reading, 'folds' | 'kept' | 'notes' | 'elapsedMs'> {
  readonly text: string | null;
}

export function digestOfText({ abridged }: Reading): string {
  return digest(encodeText(toText(abridged).lines.join('\n')));
}

export function saveWitness(store: RunStore, id: string, reading: Reading): Promise<void> {
  const { folds, kept = [], notes, elapsedMs } = reading;
  const witness = {
    ...folds,
    symbols: [...folds.symbols],
    kept,
    notes,
    elapsedMs,
    text: digestOfText(reading),
  };
  return store.saveFile(id, FILE, FORMAT, schema.parse(witness));
}

/** Undefined for a run that was killed, or is still going. */
export async function loadWitness(store: RunStore, id: string): Promise<ReplayRecord | undefined> {
  const stored = await store.loadFile(id, FILE, FORMAT);
  if (!stored) return undefined;
  const { text, kept, notes, elapsedMs, symbols, ...folds } = stored;
  return { text, kept, notes, elapsedMs, folds: { ...folds, symbols: new Map(symbols) } };
}

/** Whether a replay of that run gives this text. The same plans give another once the rules have changed. */
export async function isWitnessed(store: RunStore, id: string, reading: Reading): Promise<boolean> {
  const witness = await loadWitness(store, id).catch(() => undefined);
  return witness?.text === digestOfText(reading);
}
