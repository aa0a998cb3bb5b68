import * as z from 'zod';

/** Public: these codes appear in the command's JSON. */
export type ErrorCode =
  | 'invalid_request'
  | 'unsupported_diff'
  | 'source_changed'
  | 'context_unavailable'
  | 'capability_unavailable'
  | 'auth_unconfirmed'
  | 'provider_failure'
  | 'invalid_plan'
  | 'budget_exhausted'
  | 'artifact_invalid';

/** A request that Abridge will not serve. Its message names the cause and the next step. */
export class Refusal extends Error {
  readonly code: ErrorCode;
  /** Each separate fault, where there can be several. */
  readonly faults: readonly string[];

  constructor(code: ErrorCode, message: string, faults: readonly string[] = []) {
    super(message);
    this.name = 'Refusal';
    this.code = code;
    this.faults = faults;
  }
}

export function refuse(message: string): never {
  throw new Refusal('invalid_request', message);
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** A remark about a result, as it appears under `diagnostics` in JSON. */
export const noteSchema = z.object({
  code: z.string(),
  message: z.string(),
  /** Part of what was asked for is missing from the result. */
  partial: z.boolean().optional(),
});
export type Note = z.infer<typeof noteSchema>;
