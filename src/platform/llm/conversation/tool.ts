import * as z from 'zod';
import type { ToolSpec } from '../backend.ts';

export const toolStatusSchema = z.enum(['complete', 'truncated', 'unavailable', 'error']);
export type ToolStatus = z.infer<typeof toolStatusSchema>;

export interface ToolResult {
  readonly status: ToolStatus;
  /** What was asked, in a few words for the receipt. */
  readonly about: string;
  /** One sentence: the source of the lines, or why there are none. */
  readonly note: string;
  readonly lines?: readonly string[];
  /** Called if all of it fits in the answer. */
  readonly onGivenWhole?: () => void;
}

export interface Tool {
  readonly spec: ToolSpec;
  /** Its answers are about the repository, so a plan that rests on them holds only while they stay the same. */
  readonly readsContext: boolean;
  run(input: unknown): Promise<ToolResult>;
}

/** Begins with the status, and is cut at a line to fit. Undefined when not even that first line fits. */
export function renderResult(result: ToolResult, mostBytes: number): { status: ToolStatus; text: string } | undefined {
  const { status, note, lines = [] } = result;
  const whole = [`${status}: ${note}`, ...lines].join('\n');
  if (Buffer.byteLength(whole) <= mostBytes) {
    result.onGivenWhole?.();
    return { status, text: whole };
  }

  const cutStatus = status === 'complete' ? 'truncated' : status;
  const heading = `${cutStatus}: ${note} Only the first lines fit, so what is missing here may still exist.`;
  let room = mostBytes - Buffer.byteLength(heading);
  if (room < 0) return undefined;
  const kept = lines.filter((line) => (room -= Buffer.byteLength(line) + 1) >= 0);
  return { status: cutStatus, text: [heading, ...kept].join('\n') };
}

export function badInput(error: z.ZodError): ToolResult {
  const lines = error.issues.map(({ path, message }) => `${path.map(String).join('.') || 'input'}: ${message}`);
  return { status: 'error', about: '', note: 'The input does not fit the schema.', lines };
}
