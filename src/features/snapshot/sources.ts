// Whole files from a snapshot's own trees, never from the checkout.
import { pathOn, type DiffFile, type Side } from '../../core/diff/model.ts';
import { readBlobs, type BlobLimits, type Found, type ObjectSource } from '../../platform/git/objects.ts';
import { GitError, type GitHost } from '../../platform/git/run.ts';
import type { OpenSnapshot } from './snapshot-store.ts';

const NOTHING: Found = { blobs: new Map(), oversized: new Set(), trees: new Map() };

/** Undefined for a patch, which has no trees. */
export function objectSourceOf({ snapshot, repository, ownObjects }: OpenSnapshot): ObjectSource | undefined {
  if (!snapshot.trees || !repository) return undefined;
  return { format: repository.objectFormat, folders: [repository.objectsDir, ...(ownObjects ? [ownObjects] : [])] };
}

/** Blobs by id or by `TREE:PATH`. What is missing from the answer is unavailable: a patch, too large, or pruned. */
export async function readSources(
  open: OpenSnapshot,
  host: GitHost,
  names: readonly string[],
  limits: BlobLimits,
): Promise<Found> {
  const source = objectSourceOf(open);
  if (!source || names.length === 0) return NOTHING;
  return readBlobs(source, host, names, limits).catch((error: unknown) => {
    if (error instanceof GitError) return NOTHING;
    throw error;
  });
}

export async function readSide(
  open: OpenSnapshot,
  host: GitHost,
  file: DiffFile,
  side: Side,
  mostBytes: number,
): Promise<Buffer | undefined> {
  // A section with no change of content names no blob.
  const name = file[side].blob ?? `${open.snapshot.trees?.[side]}:${pathOn(file, side)}`;
  return (await readSources(open, host, [name], { eachBytes: mostBytes, totalBytes: mostBytes })).blobs.get(name);
}
