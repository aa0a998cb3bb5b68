// What the extension and its webview say to each other. Each side checks what it receives.
import * as z from 'zod';

export const statusMarkSchema = z.enum(['waiting', 'running', 'done', 'stopped']);
export type StatusMark = z.infer<typeof statusMarkSchema>;

export const panelOutcomeSchema = z.object({
  kind: z.enum(['running', 'complete', 'partial', 'failed', 'cancelled']),
  label: z.string(),
  summary: z.string(),
});
export type PanelOutcome = z.infer<typeof panelOutcomeSchema>;

const modelStateSchema = z.object({
  outcome: panelOutcomeSchema,
  route: z.string(),
  partitions: z.array(
    z.object({
      id: z.string(),
      files: z.string(),
      mark: statusMarkSchema,
      state: z.string(),
      summary: z.string(),
      details: z.array(z.string()),
    }),
  ),
  meters: z.array(z.object({ label: z.string(), text: z.string(), spent: z.number(), limit: z.number() })),
  notes: z.array(z.string()),
  usage: z.string(),
  facts: z.array(z.string()),
  summaryHeading: z.string(),
});
export type ModelState = z.infer<typeof modelStateSchema>;

export const panelStateSchema = z.object({
  title: z.string(),
  /** What the change is compared with, in a line. */
  base: z.string(),
  progress: z.string(),
  /** The details of the scope. */
  scope: z.array(z.object({ label: z.string(), value: z.string() })),
  /** The buttons. A press is reported by the button's position. */
  actions: z.array(z.object({ label: z.string(), primary: z.boolean(), isMinor: z.boolean() })),
  stages: z.array(z.object({ label: z.string(), state: statusMarkSchema, time: z.string() })),
  outcome: panelOutcomeSchema.nullable(),
  bar: z.array(z.object({ label: z.string(), description: z.string(), lines: z.number(), shown: z.boolean() })),
  notes: z.array(z.string()),
  checked: z.array(z.string()),
  unchecked: z.array(z.string()),
  cost: z.string(),
  model: modelStateSchema.nullable(),
});
export type PanelState = z.infer<typeof panelStateSchema>;

export const fromPanelSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  /** The label shows whether the state changed while the press was on its way. */
  z.object({ type: z.literal('action'), index: z.int(), label: z.string() }),
  z.object({ type: z.literal('segment'), index: z.int(), label: z.string() }),
]);
export type FromPanel = z.infer<typeof fromPanelSchema>;
