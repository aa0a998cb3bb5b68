// What the extension and the audit webview say to each other. Each side checks what it receives.
import * as z from 'zod';
import { panelOutcomeSchema, statusMarkSchema } from '../../abridge/panel-messages.ts';

const destinationSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('source'), name: z.string(), line: z.int() }),
  z.object({ kind: z.literal('code'), path: z.string(), tree: z.enum(['before', 'after']), line: z.int().nullable() }),
]);
export type AuditDestination = z.infer<typeof destinationSchema>;

const placeSchema = z.object({
  label: z.string(),
  text: z.string(),
  warning: z.string(),
  /** Null where there is nothing to open. */
  destination: destinationSchema.nullable(),
});
export type AuditPlace = z.infer<typeof placeSchema>;

const sideSchema = z.object({
  title: z.string(),
  status: z.string(),
  evidence: z.string(),
  criterion: z.string(),
  places: z.array(placeSchema),
});
export type ClaimSide = z.infer<typeof sideSchema>;

const claimSchema = z.object({
  id: z.string(),
  description: z.string(),
  headline: z.boolean(),
  findings: z.array(z.string()),
  quotation: placeSchema.nullable(),
  /** Empty until either side has scored. */
  sides: z.array(sideSchema),
  ruling: z.string(),
});
export type ClaimState = z.infer<typeof claimSchema>;

const actionSchema = z.enum(['run', 'cancel', 'add', 'restore', 'revise', 'copyPacket', 'pasteAnswer', 'again']);
export type AuditAction = z.infer<typeof actionSchema>;

const auditStateSchema = z.object({
  title: z.string(),
  outcome: panelOutcomeSchema,
  notes: z.array(z.string()),
  steps: z.array(z.object({ label: z.string(), mark: statusMarkSchema, state: z.string() })),
  claims: z.array(claimSchema),
  groups: z.array(z.object({ title: z.string(), isFinding: z.boolean(), places: z.array(placeSchema) })),
  facts: z.array(z.string()),
});
export type AuditState = z.infer<typeof auditStateSchema>;

export const toAuditSchema = auditStateSchema.extend({
  /** The first is the recommended one. */
  actions: z.array(z.object({ action: actionSchema, label: z.string() })),
  isEditable: z.boolean(),
});
export type ToAudit = z.infer<typeof toAuditSchema>;

export const fromAuditSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('act'), action: actionSchema }),
  z.object({ type: z.literal('open'), destination: destinationSchema }),
  z.object({ type: z.literal('claim'), id: z.string(), edit: z.enum(['reword', 'headline', 'remove']) }),
]);
export type FromAudit = z.infer<typeof fromAuditSchema>;
