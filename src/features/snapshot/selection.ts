import * as z from 'zod';
import { noteSchema } from '../../core/common/errors.ts';
import { shellWord } from '../../core/common/words.ts';

const uncommittedSchema = z.enum(['staged', 'worktree']);
export type Uncommitted = z.infer<typeof uncommittedSchema>;

/** Both lists hold globs. With no `include`, every path passes unless it is excluded. */
const filterSchema = z.object({ include: z.array(z.string()), exclude: z.array(z.string()) });
export type PathFilter = z.infer<typeof filterSchema>;
const filter = filterSchema.optional();
/** `continues` is the id of an earlier review that the user chose to continue. */
const common = { filter, continues: z.string().optional() };

export function toFilter(include: string[] = [], exclude: string[] = []): PathFilter | undefined {
  return include.length + exclude.length > 0 ? { include, exclude } : undefined;
}

/** Returns the command's flags for a filter. */
export function formatFilterFlags(filter: PathFilter | undefined): string[] {
  return (['include', 'exclude'] as const).flatMap(
    (name) => filter?.[name].map((glob) => `--${name}${glob.startsWith('-') ? '=' : ' '}${shellWord(glob)}`) ?? [],
  );
}

export const gitSelectionSchema = z.discriminatedUnion('kind', [
  /** A branch from its merge base: the current one unless named, perhaps with its uncommitted work. */
  z.object({
    kind: z.literal('branch'),
    name: z.string().optional(),
    base: z.string().optional(),
    include: uncommittedSchema.optional(),
    ...common,
  }),
  /** What a person typed: a branch, a commit, `A..B` or `A...B`. */
  z.object({ kind: z.literal('revision'), spec: z.string(), base: z.string().optional(), ...common }),
  z.object({ kind: uncommittedSchema, ...common }),
  /** A pull request, by its number or its link. */
  z.object({ kind: z.literal('pull'), spec: z.string(), ...common }),
]);
export type GitSelection = z.infer<typeof gitSelectionSchema>;
export type PullSelection = Extract<GitSelection, { kind: 'pull' }>;

export interface PatchSelection {
  readonly kind: 'patch';
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly filter?: PathFilter;
}

export type Selection = GitSelection | PatchSelection;

const offerSchema = z.object({ label: z.string(), selection: gitSelectionSchema });
export type Offer = z.infer<typeof offerSchema>;

/** What a selection resolved to. It describes one capture and is no part of the snapshot's identity. */
export const scopeSchema = z.object({
  kind: z.enum(['branch', 'commit', 'range', 'staged', 'worktree', 'patch', 'stored']),
  title: z.string(),
  base: z.object({ label: z.string(), commit: z.string().nullable(), why: z.string() }).nullable(),
  head: z.object({ label: z.string(), commit: z.string().nullable() }).nullable(),
  /** The branch whose work it is. */
  branch: z.string().nullable(),
  /** Set if the branch was opened as a pull request. `base` is the tip of its base, and `branch` its name on the forge. */
  pull: z.object({ url: z.string(), base: z.string(), branch: z.string() }).optional(),
  /** `subjects` are its reviews, of which the first is written to. `apart` are the snapshots of other work in them. */
  review: z.object({ subjects: z.array(z.string()), apart: z.array(z.string()) }).optional(),
  filter,
  notes: z.array(noteSchema),
  offers: z.array(offerSchema),
});
export type CaptureScope = z.infer<typeof scopeSchema>;

export function createScope(
  kind: CaptureScope['kind'],
  title: string,
  fields: Partial<CaptureScope> = {},
): CaptureScope {
  return { kind, title, base: null, head: null, branch: null, notes: [], offers: [], ...fields };
}
