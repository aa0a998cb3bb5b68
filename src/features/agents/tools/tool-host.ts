// Resolves a tool's arguments to the snapshot or the review that they name.
import path from 'node:path';
import * as z from 'zod';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import type { Depth } from '../../../core/fold/settings.ts';
import { abridge, captureSelection } from '../../abridge/abridge.ts';
import type { Host } from '../../reading/host.ts';
import { openReview, type OpenReview } from '../../review/reviewing.ts';
import type { GitSelection } from '../../snapshot/selection.ts';
import { createSubject, maskSubject, type EvidenceSubject } from '../evidence/subject.ts';
import { handoffIdSchema, maskReviewState, openHandoff } from '../handoff.ts';

/** What the MCP server or the editor gives the tools. They can reach no repository but these. */
export interface ToolHost {
  /** The first is the default. */
  folders(): Promise<readonly string[]>;
  createHost(folder: string): Host;
  neverSend(folder: string): readonly string[];
  /** The name that the caller gives itself. */
  readonly agent: string;
}

const selectionSchema = z.object({
  revision: z.string().optional().describe('A branch, a commit, A..B or A...B. The current branch if left out.'),
  base: z.string().optional().describe('Compare from the merge base with this ref.'),
  uncommitted: z
    .enum(['include', 'only', 'staged'])
    .optional()
    .describe('Add uncommitted work to the branch, take only that work, or only what is staged.'),
  repository: z.string().optional().describe("A folder's name, where the workspace has several repositories."),
});
type SelectionInput = z.infer<typeof selectionSchema>;

export const snapshotSchema = z
  .string()
  .regex(/^[0-9a-f]{8,64}$/, "must be a snapshot's id, or at least its first 8 characters")
  .describe("A snapshot's id, from an earlier answer.");

export const changeSchema = selectionSchema.extend({ snapshot: snapshotSchema.optional() });
export const reviewSchema = selectionSchema.extend({
  handoff: handoffIdSchema.optional().describe("The id in the reviewer's message, in place of a selection."),
});

interface RepositoryContext {
  readonly host: Host;
  readonly neverSend: readonly string[];
  readonly workingFolder: string;
}

/** The subject is not masked yet. */
export async function openSubject(
  toolHost: ToolHost,
  { snapshot, ...input }: z.infer<typeof changeSchema>,
  depth?: Depth,
): Promise<RepositoryContext & { readonly subject: EvidenceSubject }> {
  const selection = snapshot === undefined ? toSelection(input) : ({ kind: 'stored', id: snapshot } as const);
  return inRepository(toolHost, input, snapshot && 'snapshot', async (context) => {
    const { host, workingFolder } = context;
    return {
      ...context,
      subject: createSubject(await captureSelection(workingFolder, selection, host), { depth }, host),
    };
  });
}

export async function openMaskedSubject(
  toolHost: ToolHost,
  input: z.infer<typeof changeSchema>,
  depth?: Depth,
): Promise<{ subject: EvidenceSubject; host: Host }> {
  const { subject, host, ...excluding } = await openSubject(toolHost, input, depth);
  return { subject: await maskSubject(subject, excluding, host), host };
}

/** `skipFolding` is faster, but leaves the threads out of reading order. */
export function openAgentReview(
  toolHost: ToolHost,
  { handoff, ...selection }: z.infer<typeof reviewSchema>,
  { skipFolding = false } = {},
): Promise<OpenReview> {
  return inRepository(toolHost, selection, handoff && 'handoff', async ({ host, workingFolder: folder, neverSend }) => {
    if (handoff !== undefined) return openHandoff(handoff, { folder, neverSend }, host);
    // Comments stay on their lines at any depth.
    const request = { folder, selection: toSelection(selection), settings: { depth: 'none' }, skipFolding } as const;
    const review = await openReview(await abridge(request, host), host);
    return { ...review, state: await maskReviewState(review, { neverSend }, host) };
  });
}

/** An id is looked for in each repository in turn. A selection means the first, or the one that it names. */
async function inRepository<T>(
  toolHost: ToolHost,
  { repository, revision, base, uncommitted }: SelectionInput,
  id: string | undefined,
  open: (context: RepositoryContext) => Promise<T>,
): Promise<T> {
  if (id && (revision ?? base ?? uncommitted) !== undefined) refuse(`Give "${id}" or a selection, not both.`);
  const all = await toolHost.folders();
  const folders = all.filter((each) => repository === undefined || [each, path.basename(each)].includes(repository));
  if (all.length === 0) refuse('No folder is open. Open the repository first.');
  if (folders.length === 0 || (folders.length > 1 && repository !== undefined && !id))
    refuse(`"repository" must name one of: ${all.join(', ')}.`);
  let failure: unknown;
  for (const folder of id ? folders : folders.slice(0, 1)) {
    try {
      return await open({
        host: toolHost.createHost(folder),
        neverSend: toolHost.neverSend(folder),
        workingFolder: folder,
      });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== 'artifact_invalid') throw error;
      failure ??= error;
    }
  }
  throw failure;
}

function toSelection({ revision, base, uncommitted }: SelectionInput): GitSelection {
  if (!uncommitted)
    return revision === undefined ? { kind: 'branch', base } : { kind: 'revision', spec: revision, base };
  if (uncommitted === 'include') {
    if (revision?.includes('..')) refuse('A range cannot include uncommitted work. Give "base" instead.');
    return { kind: 'branch', name: revision, base, include: 'worktree' };
  }
  if ((revision ?? base) !== undefined) refuse(`"${uncommitted}" takes no revision or base. Use "include" for that.`);
  return { kind: uncommitted === 'only' ? 'worktree' : 'staged' };
}
