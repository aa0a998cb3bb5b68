import * as z from 'zod';
import type { Edit } from '../compiler/plan.ts';
import { parsePlanJson, readPlan } from '../compiler/read-plan.ts';
import { rowsOf, type Diff, type Span } from '../diff/model.ts';
import { decodeSavedFile } from '../diff/text.ts';
import { runIdSchema } from '../engine/run-record.ts';
import { withReview } from '../review/identity.ts';
import { proposalSchema, type Proposal } from '../review/proposals.ts';
import { settingsSchema, type Settings } from '../rules/settings.ts';
import { captureFromGit, capturePatch, type Capture, type CaptureHost } from '../snapshot/capture.ts';
import { openRepository } from '../snapshot/repository.ts';
import { scopeSchema, type Note, type Scope, type Selection } from '../snapshot/selection.ts';
import { findSnapshot, loadSnapshot } from '../snapshot/snapshot-store.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import { settingsRequestSchema, type SettingsRequest } from './context.ts';
import { fold, type Folded } from './folding.ts';
import { FETCHING, type Host } from './host.ts';
import { readDiff, toReading, type Reading } from './reading.ts';
import { reopenRun, repositoryAt } from './runs.ts';

/** `id` may be the start of one. */
export interface StoredSelection {
  readonly kind: 'stored';
  readonly id: string;
}

export interface AbridgeRequest {
  /** Any folder of the repository. A patch ignores it. */
  readonly folder: string;
  readonly selection: Selection | StoredSelection;
  /** The depth is `outline` by default, or `none` with a plan. */
  readonly settings?: Partial<Settings>;
  /** The user's own, where `settings` also holds a workspace's. */
  readonly ownSettings?: Settings;
  /** The bytes of an edit plan's file. */
  readonly plan?: Uint8Array;
}

/** Enough to open a reading again from the store. */
export const bookmarkSchema = z.object({
  folder: z.string().nullable(),
  snapshot: snapshotIdSchema,
  scope: scopeSchema,
  settings: settingsRequestSchema,
  /** The model's run whose plans it shows. */
  run: runIdSchema.optional(),
  /** The agent's plan that the reviewer applied. */
  proposal: proposalSchema.optional(),
});
export type Bookmark = z.infer<typeof bookmarkSchema>;

export async function abridge(
  { folder, selection, settings, ownSettings, plan }: AbridgeRequest,
  host: Host,
): Promise<Reading> {
  const started = performance.now();
  const planJson = plan && parsePlanJson(decodeSavedFile(plan).text);
  const capture = await captureSelection(folder, selection, host);
  const inForce = settingsSchema.parse({ ...settings, depth: settings?.depth ?? (plan ? 'none' : 'outline') });
  return readCapture(capture, { request: { inForce, own: ownSettings }, planJson, started }, host);
}

export async function captureSelection(
  folder: string,
  selection: Selection | StoredSelection,
  host: Host,
): Promise<Capture> {
  if (selection.kind === 'stored') return storedCapture(folder, selection.id, host);
  const captureHost: CaptureHost = {
    ...host,
    onScope: (scope) => host.onProgress?.({ stage: 'capture', message: 'Capturing the snapshot', scope }),
    onFetch: () => host.onProgress?.(FETCHING),
  };
  host.onProgress?.({ stage: 'resolve', message: 'Finding what to compare' });
  if (selection.kind === 'patch') return capturePatch(selection, captureHost);
  const repository = await openRepository(folder, host);
  return withReview(await captureFromGit(repository, selection, captureHost), { repository, selection }, host);
}

export async function reopen(bookmark: Bookmark, host: Host): Promise<Reading> {
  const { folder, snapshot, scope, settings, run, proposal } = bookmark;
  const started = performance.now();
  const repository = folder === null ? undefined : await openRepository(folder, host);
  const capture = { ...(await loadSnapshot(snapshot, repository, host.env)), scope };
  // A run that was forgotten leaves its local reading.
  const refined = run === undefined ? undefined : await reopenRun(run, capture, settings, host);
  return refined ?? readCapture(capture, { request: settings, proposal, started }, host);
}

export function bookmarkOf({ capture, receipt, facts }: Reading): Bookmark {
  const { repository, snapshot, scope } = capture;
  return {
    folder: repository?.cwd ?? null,
    snapshot: snapshot.id,
    scope,
    settings: { inForce: receipt.settings },
    run: receipt.model?.run,
    proposal: facts.proposal,
  };
}

interface ReadOptions {
  readonly request: SettingsRequest;
  readonly planJson?: unknown;
  /** In the files that it touches, its plan takes the place of the outline rules, as a model's does. */
  readonly proposal?: Proposal;
  readonly started: number;
}

export async function readCapture(
  capture: Capture,
  { request, proposal, planJson = proposal?.plan, started }: ReadOptions,
  host: Host,
): Promise<Reading> {
  host.onDiffSize?.(capture.snapshot.bytes.length);
  const { diff, notes } = readDiff(capture.snapshot);
  const plan = planJson === undefined ? undefined : readPlan(planJson, diff, 'plan');
  const plans = plan && { planned: plan.edits, modelled: proposal && filesTouched(diff, plan.edits) };
  const readingOf = ({ analysis, settings, notes: aboutFolding }: Folded): Reading =>
    toReading(capture, diff, {
      analysis,
      settings,
      repairs: plan?.repairs,
      proposal,
      notes: [...capture.scope.notes, ...notes, ...aboutFolding, ...(proposal ? [noteOn(proposal)] : [])],
      elapsedMs: performance.now() - started,
    });
  const { onUnfolded } = host;
  const meanwhile = onUnfolded && ((unfolded: Folded): void => onUnfolded(readingOf(unfolded)));
  const folded = await fold({ capture, diff, settings: request, plans, meanwhile }, host);
  host.signal?.throwIfAborted();
  return readingOf(folded);
}

function filesTouched({ files }: Diff, edits: readonly Edit[]): Span[] {
  const lines = new Set(edits.flatMap((edit) => edit.lines));
  return files.flatMap((file) => (file.span && rowsOf(file).some(({ line }) => lines.has(line)) ? file.span : []));
}

function noteOn({ agent }: Proposal): Note {
  return {
    code: 'agent_plan',
    message: `Folded by a plan that the agent ${agent} proposed. Its reasons are unchecked.`,
  };
}

/** The store keeps a snapshot's content, and not the selection that led to it. */
async function storedCapture(folder: string, name: string, host: Host): Promise<Capture> {
  const here = await repositoryAt(folder, host);
  const open = await loadSnapshot(await findSnapshot(name, here, host.env), here, host.env);
  const { id, trees } = open.snapshot;
  const title = `Snapshot ${id.slice(0, 12)}`;
  const scope: Scope = {
    kind: trees ? 'stored' : 'patch',
    title,
    base: null,
    head: null,
    branch: null,
    notes: [],
    offers: [],
  };
  return { ...open, repository: trees ? here : undefined, scope };
}
