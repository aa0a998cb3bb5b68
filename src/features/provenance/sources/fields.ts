// Transcripts change between releases, so a field of the wrong type is treated as absent, and its record still counts.
import * as z from 'zod';

export function maybe<T>(schema: z.ZodType<T>): z.ZodType<T | null | undefined> {
  return schema.nullish().catch(undefined);
}

export const text = maybe(z.string());
export const flag = maybe(z.boolean());
export const amount = maybe(z.int().nonnegative());
export const anything = z.unknown().optional();
export const list = maybe(z.custom<unknown[]>(Array.isArray));
/** Milliseconds since 1970, or null for what is no date. */
export const time = maybe(z.union([z.string(), z.number()])).transform((value) => {
  const at = new Date(value ?? NaN).getTime();
  return Number.isNaN(at) ? null : at;
});

export type JsonRecord = Readonly<Record<string, unknown>>;

export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses with a schema whose fields are all optional. Anything but an object counts as an empty one. */
export function parseFields<T>(schema: z.ZodType<T>, value: unknown): T {
  return schema.parse(isRecord(value) ? value : {});
}

/** Returns the texts in a message's content, which is a string or a list of blocks. */
export function listTexts(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  if (!Array.isArray(content)) return [];
  return content.flatMap((block) => (isRecord(block) && typeof block.text === 'string' ? block.text : []));
}

export function getText(content: unknown): string {
  return listTexts(content).join('\n');
}
