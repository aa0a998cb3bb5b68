// The one definition of a tool, for a model that Abridge calls and for an agent that calls Abridge.
import * as z from 'zod';
import { memoized } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import type { ToolSpec } from './backend.ts';

export interface Tool<Result = ModelToolResult, Context = void> {
  readonly name: string;
  /** Some hosts show only the first sentence. */
  readonly description: string;
  readonly input: z.ZodType;
  /** Throws an `InvalidToolInput` if the input does not fit the schema. */
  run(input: unknown, context: Context): Promise<Result>;
}

export const toolStatusSchema = z.enum(['complete', 'truncated', 'unavailable', 'error']);
export type ToolStatus = z.infer<typeof toolStatusSchema>;

/** What a model's tool returns. */
export interface ModelToolResult {
  readonly status: ToolStatus;
  /** What was asked, in a few words for the receipt. */
  readonly about: string;
  /** One sentence that gives the source of the lines, or says why there are none. */
  readonly note: string;
  readonly lines?: readonly string[];
  /** Called if the model is sent all of the result. */
  readonly onSentInFull?: () => void;
}

const UNHELPFUL_KEYWORDS = ['anyOf', 'default', 'pattern', 'minLength', 'maxLength', 'minimum', 'maximum'] as const;

class InvalidToolInput extends Refusal {
  constructor(readonly error: z.ZodError) {
    super('invalid_request', `The arguments cannot be used. ${z.prettifyError(error)}`);
  }
}

export function defineTool<Input, Result = ModelToolResult, Context = void>(definition: {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  run(input: Input, context: Context): Result | Promise<Result>;
}): Tool<Result, Context> {
  return {
    ...definition,
    async run(input, context) {
      const parsed = definition.input.safeParse(input);
      if (!parsed.success) throw new InvalidToolInput(parsed.error);
      return definition.run(parsed.data, context);
    },
  };
}

/** Runs a tool for a model. Invalid input gives an error result, so that the model can correct it. */
export async function runModelTool(tool: Tool, input: unknown): Promise<ModelToolResult> {
  try {
    return await tool.run(input);
  } catch (thrown) {
    if (!(thrown instanceof InvalidToolInput)) throw thrown;
    const lines = thrown.error.issues.map(
      ({ path, message }) => `${path.map(String).join('.') || 'input'}: ${message}`,
    );
    return { status: 'error', about: '', note: 'The input does not fit the schema.', lines };
  }
}

/** Describes a tool to a model. A change in this output changes the policy digest, so stored plans are not reused. */
export function toToolSpec({ name, description, input }: Omit<Tool, 'run'>): ToolSpec {
  return { name, description, inputSchema: toModelSchema(input) };
}

/** Small models do better with no unions, and with no limits that they would never reach. */
const toModelSchema = memoized((input: z.ZodType): ToolSpec['inputSchema'] => {
  const { properties, required } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      Object.assign(jsonSchema, jsonSchema.anyOf?.[0]);
      for (const keyword of UNHELPFUL_KEYWORDS) delete jsonSchema[keyword];
    },
  });
  return { type: 'object', properties, ...(required && { required }) };
});

/** Puts the status first, and cuts the text at a line to fit. Returns undefined if not even the first line fits. */
export function renderToolResult(
  result: ModelToolResult,
  maxBytes: number,
): { status: ToolStatus; text: string } | undefined {
  const { status, note, lines = [] } = result;
  const whole = [`${status}: ${note}`, ...lines].join('\n');
  if (Buffer.byteLength(whole) <= maxBytes) {
    result.onSentInFull?.();
    return { status, text: whole };
  }

  const cutStatus = status === 'complete' ? 'truncated' : status;
  const heading = `${cutStatus}: ${note} Only the first lines fit, so what is missing here may still exist.`;
  const kept = takeFittingLines([heading, ...lines], maxBytes + 1, (line) => line);
  return kept.length > 0 ? { status: cutStatus, text: kept.join('\n') } : undefined;
}

/** Returns the leading items whose text fits, counting a line break after each. */
export function takeFittingLines<T>(items: readonly T[], maxBytes: number, toLine: (item: T) => string): T[] {
  let bytes = 0;
  for (const [index, item] of items.entries()) {
    bytes += Buffer.byteLength(toLine(item)) + 1;
    if (bytes > maxBytes) return items.slice(0, index);
  }
  return [...items];
}
