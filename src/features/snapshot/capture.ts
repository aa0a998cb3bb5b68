// Turns a selection into a stored snapshot.
import path from 'node:path';
import { awaitAll } from '../../core/common/async.ts';
import { errorMessage, Refusal, type Note } from '../../core/common/errors.ts';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';
import { asBuffer } from '../../core/diff/text.ts';
import { locateObjects, type FetchingHost } from '../../platform/git/history-objects.ts';
import { packObjects, type ObjectSource, type Trees } from '../../platform/git/objects.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { buildObjectEnv, GitError, runInRepository, type GitHost } from '../../platform/git/run.ts';
import { Cache } from '../../platform/store/cache.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import { decodeSections, readCheckoutSettings } from './decode-sections.ts';
import { compileFilter, diffFiltered, filterPatch, type FilteredDiff } from './filter.ts';
import { checkRebase, offerNearerBase, offerUncommitted, offerWiderBase } from './left-out.ts';
import { findTree, resolveSelection, type ResolvedSelection } from './resolve.ts';
import {
  createScope,
  type CaptureScope,
  type GitSelection,
  type PatchSelection,
  type Uncommitted,
} from './selection.ts';
import { loadSnapshot, OBJECTS, publishSnapshot, startDraft, type OpenSnapshot } from './snapshot-store.ts';
import { toSnapshot, type SnapshotContent } from './snapshot.ts';
import { writeUncommittedTree } from './uncommitted.ts';

export interface Capture extends OpenSnapshot {
  readonly scope: CaptureScope;
}

export interface CaptureHost extends FetchingHost {
  /** Called as soon as the selection is resolved, before the slow work. */
  readonly onScope?: (scope: CaptureScope) => void;
}

/** A smaller diff is quick to make again. */
const MIN_CACHED_BYTES = 2 ** 20;

export function capturePatch({ name, bytes, filter }: PatchSelection, host: CaptureHost): Promise<Capture> {
  if (bytes.length > DIFF_LIMIT.bytes) throw DIFF_LIMIT.refusal;
  const scope = createScope('patch', name, { filter });
  host.onScope?.(scope);
  return storeCapture(undefined, host, scope, () =>
    Promise.resolve({ ...filterPatch(bytes, filter), trees: null, conflicted: [] }),
  );
}

export async function captureFromGit(
  repository: Repository,
  selection: GitSelection,
  host: CaptureHost,
): Promise<Capture> {
  const refs = new Refs(repository, host);
  return captureResolved(refs, await resolveSelection(refs, selection), host);
}

export async function captureResolved(refs: Refs, resolved: ResolvedSelection, host: CaptureHost): Promise<Capture> {
  const { scope, to, chosen } = resolved;
  host.onScope?.(scope);
  const [capture, rebase, uncommitted, wider, nearer] = await awaitAll([
    'commit' in to
      ? captureCommits(refs, host, scope, to.commit)
      : captureUncommitted(refs, host, scope, to.uncommitted),
    checkRebase(refs, scope),
    offerUncommitted(refs, resolved),
    chosen ? offerWiderBase(refs, chosen) : [],
    chosen ? offerNearerBase(refs, chosen) : [],
  ]);
  const bases = [...wider, ...nearer];
  const notes = [...rebase, ...capture.scope.notes, ...[...bases, ...uncommitted].map(({ note }) => note)];
  const offers = [...uncommitted.map(({ offer }) => offer), ...scope.offers, ...bases.map(({ offer }) => offer)];
  // The work that was here has probably been committed.
  if (scope.kind === 'worktree' && !scope.filter && scope.base?.commit && capture.snapshot.bytes.length === 0)
    offers.push({ label: 'Abridge the branch', selection: { kind: 'branch' } });
  return { ...capture, scope: { ...scope, notes, offers } };
}

/** Two trees always differ in the same way, so a large comparison is made once. */
async function captureCommits(refs: Refs, host: CaptureHost, scope: CaptureScope, head: string): Promise<Capture> {
  const { repository } = refs;
  const [oldTree, newTree] = await Promise.all([findTree(refs, scope.base?.commit), findTree(refs, head)]);
  const trees = { old: oldTree, new: newTree };
  const cache = Cache.open(repository.commonDir, host.env);
  const key = Cache.key(JSON.stringify([trees, scope.filter, await readCheckoutSettings(repository.workTree)]));
  const id = cache.load(key);
  const stored = id && (await loadSnapshot(id, repository, host.env).catch(() => undefined));
  if (stored) return { ...stored, scope };
  const capture = await storeCapture(repository, host, scope, async () => {
    return { ...(await diffAsText(refs, host, locateObjects(repository), trees, scope)), trees, conflicted: [] };
  });
  if (capture.snapshot.bytes.length >= MIN_CACHED_BYTES) await cache.saveAll([[key, capture.snapshot.id]]);
  return capture;
}

function captureUncommitted(refs: Refs, host: CaptureHost, scope: CaptureScope, kind: Uncommitted): Promise<Capture> {
  const { repository } = refs;
  return storeCapture(repository, host, scope, async (draft) => {
    const scratch = path.join(draft, 'scratch');
    const [{ tree, objectsDir, conflicted, notes }, oldTree] = await awaitAll([
      writeUncommittedTree(repository, host, kind, scratch),
      findTree(refs, scope.base?.commit),
    ]);
    const trees = { old: oldTree, new: tree };
    const objects = { format: repository.objectFormat, folders: [objectsDir, repository.objectsDir] };
    const diff = await diffAsText(refs, host, objects, trees, scope);
    if (tree !== oldTree) await packObjects(objects, host, path.join(draft, OBJECTS), [tree, `^${oldTree}`], '--revs');
    await removeFolder(scratch);
    const passes = compileFilter(scope.filter);
    const excluded = [...new Set([...diff.excluded, ...conflicted.filter((each) => !passes(each))])];
    return { ...diff, excluded, trees, conflicted: conflicted.filter(passes), notes };
  });
}

async function storeCapture(
  repository: Repository | undefined,
  host: GitHost,
  scope: CaptureScope,
  compare: (draft: string) => Promise<SnapshotContent & { readonly notes?: readonly Note[] }>,
): Promise<Capture> {
  const draft = await startDraft(repository, host.env);
  try {
    const content = await compare(draft.folder);
    const snapshot = toSnapshot(content);
    const notes = [...scope.notes, ...(content.notes ?? []), ...draft.notes];
    const ownObjects = await publishSnapshot(draft.store, draft.folder, snapshot).catch((error: unknown) => {
      notes.push({ code: 'store_unwritable', message: `The snapshot could not be stored: ${errorMessage(error)}` });
      return undefined;
    });
    return { snapshot, repository, ownObjects, scope: { ...scope, notes } };
  } finally {
    await removeFolder(draft.folder);
  }
}

async function diffAsText(
  refs: Refs,
  host: CaptureHost,
  objects: ObjectSource,
  trees: Trees,
  scope: CaptureScope,
): Promise<FilteredDiff> {
  const { bytes, ...rest } = await diffOrFetch(refs, host, objects, trees, scope);
  const settings = await readCheckoutSettings(refs.repository.workTree);
  return { ...rest, bytes: await decodeSections(asBuffer(bytes), objects, trees, settings, host) };
}

/** The neutral repository has no remote, so a partial clone's missing blobs are fetched in the real one. */
async function diffOrFetch(
  refs: Refs,
  host: CaptureHost,
  objects: ObjectSource,
  trees: Trees,
  { filter }: CaptureScope,
): Promise<FilteredDiff> {
  const passes = filter && compileFilter(filter);
  try {
    return await diffFiltered(objects, host, trees, passes);
  } catch (error) {
    if (!(error instanceof GitError) || !(await refs.isPartialClone())) throw error;
  }
  host.onFetch?.();
  const env = buildObjectEnv([...new Set([refs.repository.objectsDir, ...objects.folders])]);
  const args = ['diff-tree', '-r', '--numstat', '--no-ext-diff', '--no-textconv', trees.old, trees.new, '--'];
  await runInRepository(refs.repository, host, args, { env }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const problem = 'This partial clone lacks files that could not be fetched.';
    const next = 'Check the connection and your credentials with "git fetch".';
    throw new Refusal('context_unavailable', `${problem} ${next} ${error.message}`);
  });
  return diffFiltered(objects, host, trees, passes);
}
