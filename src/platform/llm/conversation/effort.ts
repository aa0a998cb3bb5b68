import * as z from 'zod';
import { truncate } from '../../../core/common/words.ts';
import type { TaskWatcher } from './conversation.ts';
import { toolStatusSchema } from './tool.ts';

/** What one task has taken so far. */
export const effortSchema = z.object({
  /** Why it is waiting to try again. */
  pause: z.string().nullable(),
  calls: z.number(),
  attempts: z.number(),
  toolCalls: z.array(z.object({ tool: z.string(), about: z.string(), status: toolStatusSchema })),
  /** The server counted so few tokens that it may have dropped part of a request. */
  mayBeCut: z.boolean().default(false),
});
export type Effort = z.infer<typeof effortSchema>;

export function countInto(effort: Effort, onChange: () => void): TaskWatcher {
  return {
    onAttempt(isRetry) {
      effort.pause = null;
      effort.attempts++;
      if (!isRetry) effort.calls++;
      onChange();
    },
    onWait(why) {
      effort.pause = why;
      onChange();
    },
    onShortCount() {
      effort.mayBeCut = true;
    },
    onTool({ tool, about, status }) {
      effort.toolCalls.push({ tool, about: truncate(about, 200), status });
      onChange();
    },
  };
}
