import * as z from 'zod';

/** A remark about a result, as it appears under `diagnostics` in JSON. */
export const noteSchema = z.object({
  code: z.string(),
  message: z.string(),
  /** Part of what was asked for is missing from the result. */
  partial: z.boolean().optional(),
});
export type Note = z.infer<typeof noteSchema>;
