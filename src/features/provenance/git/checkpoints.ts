// Entire keeps a commit's transcripts in a ref for each checkpoint, or in a folder of one shared branch.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { listTreeBlobs, locateObjects, obtainBlobs, type FetchingHost } from '../../../platform/git/history-objects.ts';
import { readBlobs } from '../../../platform/git/objects.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import { listRefs } from '../../snapshot/history.ts';
import { normalizeAgentName } from './authorship.ts';

interface StoredTranscript {
  readonly checkpoint: string;
  /** `REF:PATH`. */
  readonly source: string;
  /** A long transcript is split into several blobs. The list is empty if this clone lacks any of them. */
  readonly blobs: readonly string[];
  /** The session that the metadata names, which is known even if the transcript cannot be read. */
  readonly session: { readonly agent: string; readonly nativeId: string } | null;
}

const BRANCH = 'entire/checkpoints/v1';
const REFS = [
  'refs/entire/checkpoints',
  'refs/remotes/*/entire/checkpoints/*/*',
  `refs/heads/${BRANCH}`,
  `refs/remotes/*/${BRANCH}`,
];
export const HOW_TO_FETCH =
  `Run "git fetch origin ${BRANCH}:refs/remotes/origin/${BRANCH}", ` +
  `or "git fetch origin 'refs/entire/*:refs/entire/*'" where each checkpoint has a ref.`;

const TRANSCRIPT = /(?<=(?:^|\/)(?:full|agent-[\w-]+)\.jsonl)(?:\.\d+)?$/;
const FOLDER_BATCH_SIZE = 500;
const METADATA_LIMITS = { eachBytes: 2 ** 20, totalBytes: 2 ** 26 };
const metadataSchema = z.object({ session_id: z.string().min(1).max(200), agent: z.string().catch('') });

interface CheckpointFiles {
  readonly checkpoint: string;
  readonly ref: string;
  readonly files: ReadonlyMap<string, string>;
}

/** Skips checkpoints that this repository does not have. */
export async function findCheckpointTranscripts(
  repository: Repository,
  host: FetchingHost,
  checkpoints: readonly string[],
): Promise<StoredTranscript[]> {
  if (checkpoints.length === 0) return [];
  const found = (await listCheckpoints(repository, host, checkpoints)).flatMap(({ checkpoint, ref, files }) => {
    const parts = groupBy(files, ([path]) => (TRANSCRIPT.test(path) ? path.replace(TRANSCRIPT, '') : undefined));
    return [...parts].map(([path, chunks]) => ({
      checkpoint,
      source: `${ref}:${path}`,
      blobs: chunks.map(([, blob]) => blob),
      metadata: files.get(path.replace(/[^/]+$/, 'metadata.json')),
    }));
  });
  const metadataBlobs = found.flatMap(({ metadata }) => metadata ?? []);
  const available = await obtainBlobs(repository, host, [...metadataBlobs, ...found.flatMap(({ blobs }) => blobs)]);
  const texts = await readBlobs(locateObjects(repository), host, metadataBlobs, METADATA_LIMITS);
  return found.map(({ metadata = '', blobs, ...transcript }) => {
    const session = parseCheckpointMetadata(texts.blobs.get(metadata) ?? new Uint8Array());
    return { ...transcript, blobs: blobs.every((blob) => available.has(blob)) ? blobs : [], session };
  });
}

export function parseCheckpointMetadata(metadata: Uint8Array): StoredTranscript['session'] {
  const declared = metadataSchema.safeParse(tryParseJson(decodeSavedFile(metadata))).data;
  return declared ? { agent: normalizeAgentName(declared.agent), nativeId: declared.session_id } : null;
}

async function listCheckpoints(
  repository: Repository,
  host: FetchingHost,
  checkpoints: readonly string[],
): Promise<CheckpointFiles[]> {
  const refs = await listRefs(repository, host, REFS);
  const ownRefs = groupBy(refs, ({ name }) => name.slice(name.lastIndexOf('/') + 1));
  const listed = new Map<string, CheckpointFiles>();
  for (const checkpoint of checkpoints) {
    const own = ownRefs.get(checkpoint)?.[0];
    if (!own) continue;
    const files = await listTreeBlobs(repository, host, own.target, []);
    if (files.size > 0) listed.set(checkpoint, { checkpoint, ref: own.name, files });
  }
  // The local branch has the user's own checkpoints, and remote branches have those of others.
  for (const { name, target } of refs.filter(({ name }) => name.endsWith(`/${BRANCH}`))) {
    const folders = checkpoints.filter((id) => !listed.has(id)).map((id) => `${id.slice(0, 2)}/${id.slice(2)}/`);
    for (let from = 0; from < folders.length; from += FOLDER_BATCH_SIZE) {
      const all = await listTreeBlobs(repository, host, target, folders.slice(from, from + FOLDER_BATCH_SIZE));
      for (const [checkpoint, files] of groupBy(all, ([path]) => path.split('/', 2).join('')))
        listed.set(checkpoint, { checkpoint, ref: name, files: new Map(files) });
    }
  }
  return checkpoints.flatMap((checkpoint) => listed.get(checkpoint) ?? []);
}
