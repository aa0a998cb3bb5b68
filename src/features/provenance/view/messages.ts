// The messages between the extension and the provenance webview. Each side checks what it receives.
import * as z from 'zod';

export const ZOOMS = ['Sessions', 'Phases', 'Actions', 'Evidence'] as const;
export const FILTERS = [
  'everything',
  'linked',
  'failed',
  'inspect',
  'change',
  'execute',
  'verify',
  'coordinate',
  'deliver',
] as const;

export const timelineQuerySchema = z.object({
  zoom: z
    .int()
    .min(0)
    .max(ZOOMS.length - 1),
  by: z.enum(['date', 'intent']),
  filter: z.enum(FILTERS),
  search: z.string().max(200),
});
export type TimelineQuery = z.infer<typeof timelineQuerySchema>;

const timelineRowSchema = z.object({
  /** The key of the entity that the row selects. It is empty for a plain heading. */
  key: z.string(),
  depth: z.int(),
  /** The row's CSS class: an action's family, or the kind of row. */
  look: z.string(),
  time: z.string(),
  text: z.string(),
  aside: z.string(),
  failed: z.boolean(),
});
export type TimelineRow = z.infer<typeof timelineRowSchema>;

const verdictSchema = z.enum(['accepted', 'rejected', 'pending']);
const linkSchema = z.object({
  id: z.string(),
  title: z.string(),
  standing: z.string(),
  verdict: verdictSchema,
  ends: z.array(z.object({ key: z.string(), label: z.string() })),
  answers: z.array(z.object({ question: z.string(), lines: z.array(z.string()) })),
});
export type DrawerLink = z.infer<typeof linkSchema>;

const drawerSchema = z.object({
  title: z.string(),
  facts: z.array(z.string()),
  prompts: z.array(z.object({ heading: z.string(), text: z.string() })),
  /** The text of the selected edit. */
  edit: z.string(),
  details: z.array(z.string()),
  links: z.array(linkSchema),
  /** The first row is the headings. */
  tables: z.array(z.object({ caption: z.string(), rows: z.array(z.array(z.string())) })),
});
export type Drawer = z.infer<typeof drawerSchema>;

export const toProvenanceSchema = z.discriminatedUnion('type', [
  /** The rows are sent separately from the selection, which changes with every move of the cursor. */
  z.object({ type: z.literal('timeline'), query: timelineQuerySchema, rows: z.array(timelineRowSchema) }),
  z.object({
    type: z.literal('selection'),
    /** The row to bring into view, or -1. */
    row: z.int(),
    related: z.array(z.int()),
    drawer: drawerSchema,
    actions: z.array(z.string()),
  }),
]);
export type ToProvenance = z.infer<typeof toProvenanceSchema>;

export const fromProvenanceSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('query'), query: timelineQuerySchema }),
  z.object({ type: z.literal('select'), key: z.string(), row: z.int().optional() }),
  z.object({ type: z.literal('decide'), link: z.string(), verdict: verdictSchema }),
  z.object({ type: z.literal('note'), link: z.string() }),
  z.object({ type: z.literal('action'), label: z.string() }),
]);
export type FromProvenance = z.infer<typeof fromProvenanceSchema>;
