// Transcripts change between releases, so a field of the wrong type is taken as absent, and its record still counts.
import * as z from 'zod';

export function maybe<T>(schema: z.ZodType<T>): z.ZodType<T | null | undefined> {
  return schema.nullish().catch(undefined);
}

export const text = maybe(z.string());
export const flag = maybe(z.boolean());
export const amount = maybe(z.int().nonnegative());
export const anything = z.unknown().optional();
export const list = maybe(z.custom<unknown[]>(Array.isArray));
export const time = maybe(z.union([z.string(), z.number()]));

export type Fields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** For a schema whose fields are all optional. */
export function fieldsOf<T>(schema: z.ZodType<T>, value: unknown): T {
  return schema.parse(isFields(value) ? value : {});
}

const LAST_DATE = 8.64e15;

export function timeOf(value: string | number | null | undefined): number | null {
  const at = typeof value === 'string' ? Date.parse(value) : (value ?? NaN);
  return Math.abs(at) <= LAST_DATE ? at : null;
}

export function jsonOf(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** Of a message's content, which is a string or a list of blocks. */
export function textsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  if (!Array.isArray(content)) return [];
  return content.flatMap((block) => (isFields(block) && typeof block.text === 'string' ? block.text : []));
}

export function textOf(content: unknown): string {
  return textsOf(content).join('\n');
}
