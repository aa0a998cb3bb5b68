import * as z from 'zod';
import { decodeSavedFile } from '../../core/diff/text.ts';
import { settingsSchema, type Settings } from '../../core/fold/settings.ts';
import { parsePlanJson } from '../../core/plan/read-plan.ts';
import { openRepository } from '../../platform/git/repository.ts';
import { capturePull } from '../pull-request/open.ts';
import { settingsRequestSchema } from '../reading/context.ts';
import { readCapture, readUnfolded } from '../reading/folding.ts';
import { FETCHING, type Host } from '../reading/host.ts';
import { proposalSchema } from '../reading/proposals.ts';
import type { Reading } from '../reading/reading.ts';
import { runIdSchema } from '../refine/run-record.ts';
import { findOptionalRepository, reopenRun } from '../refine/runs.ts';
import { captureForReview } from '../review/identity.ts';
import { capturePatch, type Capture, type CaptureHost } from '../snapshot/capture.ts';
import { createScope, scopeSchema, type Selection } from '../snapshot/selection.ts';
import { completeSnapshotId, loadSnapshot } from '../snapshot/snapshot-store.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';

/** `id` may be only the start of an id. */
export interface StoredSelection {
  readonly kind: 'stored';
  readonly id: string;
}

interface AbridgeRequest {
  /** Any folder of the repository. A patch ignores it. */
  readonly folder: string;
  readonly selection: Selection | StoredSelection;
  /** The depth is `outline` by default, or `none` with a plan. */
  readonly settings?: Partial<Settings>;
  /** The user's own settings, if `settings` also holds a workspace's. */
  readonly ownSettings?: Settings;
  /** The bytes of an edit plan's file. */
  readonly plan?: Uint8Array;
  /** Set by a caller that needs only the rows. No file is parsed, and nothing is folded or pointed out. */
  readonly skipFolding?: boolean;
}

/** A bookmark holds enough to open a reading again from the store. */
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
type Bookmark = z.infer<typeof bookmarkSchema>;

export async function abridge(
  { folder, selection, settings, ownSettings, plan, skipFolding }: AbridgeRequest,
  host: Host,
): Promise<Reading> {
  const started = performance.now();
  const planJson = plan && parsePlanJson(decodeSavedFile(plan));
  const capture = await captureSelection(folder, selection, host);
  if (skipFolding) return readUnfolded(capture, started);
  const inForce = settingsSchema.parse({ ...settings, depth: settings?.depth ?? (plan ? 'none' : 'outline') });
  return readCapture(capture, { request: { inForce, own: ownSettings }, planJson, started }, host);
}

export async function captureSelection(
  folder: string,
  selection: Selection | StoredSelection,
  host: Host,
): Promise<Capture> {
  if (selection.kind === 'stored') return loadCapture(folder, selection.id, host);
  const captureHost: CaptureHost = {
    ...host,
    onScope: (scope) => host.onProgress?.({ stage: 'capture', message: 'Capturing the snapshot', scope }),
    onFetch: () => host.onProgress?.(FETCHING),
  };
  host.onProgress?.({ stage: 'resolve', message: 'Finding what to compare' });
  if (selection.kind === 'patch') return capturePatch(selection, captureHost);
  const repository = await openRepository(folder, host);
  if (selection.kind === 'pull') return capturePull(repository, selection, { ...host, ...captureHost });
  return captureForReview(repository, selection, captureHost);
}

export async function reopen(bookmark: Bookmark, host: Host, skipFolding = false): Promise<Reading> {
  const { folder, snapshot, scope, settings, run, proposal } = bookmark;
  const started = performance.now();
  const repository = folder === null ? undefined : await openRepository(folder, host);
  const capture = { ...(await loadSnapshot(snapshot, repository, host.env)), scope };
  if (skipFolding) return readUnfolded(capture, started);
  // A run that was forgotten leaves its local reading.
  const refined = run === undefined ? undefined : await reopenRun(run, capture, settings, host);
  return refined ?? readCapture(capture, { request: settings, proposal, started }, host);
}

export function createBookmark({ capture, receipt, proposal }: Reading): Bookmark {
  const { repository, snapshot, scope } = capture;
  const settings = { inForce: receipt.settings };
  return { folder: repository?.cwd ?? null, snapshot: snapshot.id, scope, settings, run: receipt.model?.run, proposal };
}

/** The store keeps a snapshot's content, and not the selection that led to it. */
async function loadCapture(folder: string, name: string, host: Host): Promise<Capture> {
  const here = await findOptionalRepository(folder, host);
  const open = await loadSnapshot(await completeSnapshotId(name, here, host.env), here, host.env);
  const { id, trees } = open.snapshot;
  const scope = createScope(trees ? 'stored' : 'patch', `Snapshot ${id.slice(0, 12)}`);
  return { ...open, repository: trees ? here : undefined, scope };
}
