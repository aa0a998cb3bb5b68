import path from 'node:path';
import { errorMessage } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';
import { packNewObjects } from '../../platform/git/objects.ts';
import { Refs } from '../../platform/git/refs.ts';
import { notesOnRebase, type Repository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { storeRoots } from '../../platform/store/location.ts';
import { Cache } from '../../platform/store/cache.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import { filterPatch, passing } from './filter.ts';
import { describeLeftOut } from './left-out.ts';
import { otherBases } from './other-bases.ts';
import { diffOrFetch, type FetchingHost } from './partial-clone.ts';
import { resolveSelection, treeOf, type Resolved } from './resolve.ts';
import type { GitSelection, PatchSelection, Scope, Uncommitted } from './selection.ts';
import { loadSnapshot, publish, startDraft, type Draft, type OpenSnapshot } from './snapshot-store.ts';
import { toSnapshot, type SnapshotContent } from './snapshot.ts';
import { writeUncommittedTree } from './uncommitted.ts';

export interface Capture extends OpenSnapshot {
  readonly scope: Scope;
}

export interface CaptureHost extends FetchingHost {
  /** Called as soon as the selection is resolved, before the slow work. */
  readonly onScope?: (scope: Scope) => void;
}

interface Captured extends SnapshotContent {
  readonly notes: readonly Note[];
}

const MIN_SLOW_BYTES = 2 ** 20;

export function capturePatch({ name, bytes, filter }: PatchSelection, host: CaptureHost): Promise<Capture> {
  if (bytes.length > DIFF_LIMIT.bytes) throw DIFF_LIMIT.refusal;
  const scope: Scope = {
    kind: 'patch',
    title: name,
    base: null,
    head: null,
    branch: null,
    filter,
    notes: [],
    offers: [],
  };
  host.onScope?.(scope);
  return store(undefined, host, scope, () =>
    Promise.resolve({ ...filterPatch(bytes, filter), trees: null, conflicted: [], notes: [] }),
  );
}

export async function captureFromGit(
  repository: Repository,
  selection: GitSelection,
  host: CaptureHost,
): Promise<Capture> {
  const refs = new Refs(repository, host);
  const resolved = withFilter(await resolveSelection({ repository, refs, env: host.env }, selection), selection);
  host.onScope?.(resolved.scope);
  const [capture, leftOut, bases] = await Promise.all([
    snapshotOf({ repository, refs, host }, resolved),
    describeLeftOut(repository, host, resolved),
    resolved.chosen ? otherBases(refs, resolved.chosen) : [],
  ]);
  const { scope } = capture;
  const notes = [
    ...(await notesOnRebase(repository, scope)),
    ...scope.notes,
    ...bases.map(({ note }) => note),
    ...leftOut.notes,
  ];
  const offers = [...leftOut.offers, ...scope.offers, ...bases.map(({ offer }) => offer)];
  return { ...capture, scope: { ...scope, notes, offers } };
}

/** What is offered in a selection's place keeps its filter. */
function withFilter(resolved: Resolved, { filter }: GitSelection): Resolved {
  if (!filter) return resolved;
  const { scope, withUncommitted, chosen } = resolved;
  const offers = scope.offers.map((offer) => ({ ...offer, selection: { ...offer.selection, filter } }));
  return {
    ...resolved,
    scope: { ...scope, filter, offers },
    withUncommitted: withUncommitted && { ...withUncommitted, filter },
    chosen: chosen && { ...chosen, selection: { ...chosen.selection, filter } },
  };
}

async function store(
  repository: Repository | undefined,
  host: GitHost,
  scope: Scope,
  fill: (draft: Draft) => Promise<Captured>,
): Promise<Capture> {
  const draft = await startDraft(repository, host.env);
  try {
    const captured = await fill(draft);
    const snapshot = toSnapshot(captured);
    const notes = [...scope.notes, ...captured.notes, ...draft.notes];
    const ownObjects = await publish(draft, snapshot).catch((error: unknown) => {
      notes.push({ code: 'store_unwritable', message: `The snapshot could not be stored: ${errorMessage(error)}` });
      return undefined;
    });
    return { snapshot, repository, ownObjects, scope: { ...scope, notes } };
  } finally {
    await removeFolder(draft.folder);
  }
}

interface Source {
  readonly repository: Repository;
  readonly refs: Refs;
  readonly host: CaptureHost;
}

function snapshotOf(source: Source, resolved: Resolved): Promise<Capture> {
  const { to, scope } = resolved;
  if ('commit' in to) return snapshotOfCommits(source, resolved, to.commit);
  return store(source.repository, source.host, scope, (draft) =>
    compareUncommitted(source, resolved, to.uncommitted, draft),
  );
}

/** Two trees always differ in the same way, so a large comparison is made once. */
async function snapshotOfCommits(source: Source, { from, scope }: Resolved, head: string): Promise<Capture> {
  const { repository, refs, host } = source;
  const [before, after] = await Promise.all([treeOf(from, repository, refs), treeOf(head, repository, refs)]);
  const trees = { old: before, new: after };
  const cache = new Cache<string>(storeRoots('cache', repository.commonDir, host.env));
  const key = [JSON.stringify([trees, scope.filter])];
  const id = cache.load(key);
  const stored = id && (await loadSnapshot(id, repository, host.env).catch(() => undefined));
  if (stored) return { ...stored, scope };
  const capture = await store(repository, host, scope, async () => {
    const objects = { format: repository.objectFormat, folders: [repository.objectsDir] };
    return { ...(await diffOrFetch(source, objects, trees, scope.filter)), trees, conflicted: [], notes: [] };
  });
  if (capture.snapshot.bytes.length >= MIN_SLOW_BYTES) cache.save(key, capture.snapshot.id);
  return capture;
}

async function compareUncommitted(
  source: Source,
  { from, scope: { filter } }: Resolved,
  work: Uncommitted,
  draft: Draft,
): Promise<Captured> {
  const { repository, refs, host } = source;
  const scratch = path.join(draft.folder, 'scratch');
  const { tree, objectsDir, conflicted, notes } = await writeUncommittedTree(repository, host, work, scratch);
  const trees = { old: await treeOf(from, repository, refs), new: tree };
  const objects = { format: repository.objectFormat, folders: [objectsDir, repository.objectsDir] };
  const diff = await diffOrFetch(source, objects, trees, filter);
  if (trees.old !== trees.new) await packNewObjects(objects, host, trees, draft.objectsDir);
  await removeFolder(scratch);
  const passes = passing(filter);
  const excluded = [...new Set([...diff.excluded, ...conflicted.filter((each) => !passes(each))])];
  return { bytes: diff.bytes, excluded, trees, conflicted: conflicted.filter(passes), notes };
}
