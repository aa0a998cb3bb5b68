// Entire keeps a commit's transcripts in a ref for each checkpoint, or in a folder of one shared branch.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { filesUnder, objectsOf, obtainBlobs, type FetchingHost } from '../../../platform/git/history-objects.ts';
import { readBlobs } from '../../../platform/git/objects.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import { refsMatching } from '../../snapshot/commit-log.ts';
import { agentNamed } from './agent-names.ts';
import { parseJson } from './json.ts';

export interface StoredTranscript {
  readonly checkpoint: string;
  /** `REF:PATH`. */
  readonly source: string;
  /** A long transcript is cut into several. Empty where this clone lacks any of them. */
  readonly blobs: readonly string[];
  /** What the checkpoint says it is, which is known even where it cannot be read. */
  readonly session: { readonly agent: string; readonly nativeId: string } | null;
}

const BRANCH = 'entire/checkpoints/v1';
const REFS = [
  'refs/entire/checkpoints',
  'refs/remotes/*/entire/checkpoints/*/*',
  `refs/heads/${BRANCH}`,
  `refs/remotes/*/${BRANCH}`,
];
export const HOW_TO_FETCH = `Run "git fetch origin ${BRANCH}:refs/remotes/origin/${BRANCH}", or "git fetch origin 'refs/entire/*:refs/entire/*'" where each checkpoint has a ref.`;

const TRANSCRIPT = /(?<=(?:^|\/)(?:full|agent-[\w-]+)\.jsonl)(?:\.\d+)?$/;
const FOLDERS_AT_ONCE = 500;
const METADATA_LIMITS = { eachBytes: 2 ** 20, totalBytes: 2 ** 26 };
const metadataSchema = z.object({ session_id: z.string().min(1).max(200), agent: z.string().catch('') });

interface Listed {
  readonly checkpoint: string;
  readonly ref: string;
  readonly files: ReadonlyMap<string, string>;
}

/** A checkpoint that is nowhere in this repository gives nothing. */
export async function transcriptsOf(
  repository: Repository,
  host: FetchingHost,
  checkpoints: readonly string[],
): Promise<StoredTranscript[]> {
  if (checkpoints.length === 0) return [];
  const found = (await list(repository, host, checkpoints)).flatMap(({ checkpoint, ref, files }) => {
    const parts = groupBy(files, ([path]) => (TRANSCRIPT.test(path) ? path.replace(TRANSCRIPT, '') : undefined));
    return [...parts].map(([path, chunks]) => ({
      checkpoint,
      source: `${ref}:${path}`,
      blobs: chunks.map(([, blob]) => blob),
      metadata: files.get(path.replace(/[^/]+$/, 'metadata.json')),
    }));
  });
  const metadataBlobs = found.flatMap(({ metadata }) => metadata ?? []);
  const here = await obtainBlobs(repository, host, [...metadataBlobs, ...found.flatMap(({ blobs }) => blobs)]);
  const texts = await readBlobs(objectsOf(repository), host, metadataBlobs, METADATA_LIMITS);
  return found.map(({ metadata = '', blobs, ...transcript }) => {
    const session = sessionIn(texts.blobs.get(metadata) ?? new Uint8Array());
    return { ...transcript, blobs: blobs.every((blob) => here.has(blob)) ? blobs : [], session };
  });
}

export function sessionIn(metadata: Uint8Array): StoredTranscript['session'] {
  const said = metadataSchema.safeParse(parseJson(decodeSavedFile(metadata))).data;
  return said ? { agent: agentNamed(said.agent), nativeId: said.session_id } : null;
}

async function list(repository: Repository, host: FetchingHost, checkpoints: readonly string[]): Promise<Listed[]> {
  const refs = await refsMatching(repository, host, REFS);
  const ownRefs = groupBy(refs, ({ name }) => name.slice(name.lastIndexOf('/') + 1));
  const listed = new Map<string, Listed>();
  for (const checkpoint of checkpoints) {
    const own = ownRefs.get(checkpoint)?.[0];
    const files = own && (await filesUnder(repository, host, own.target, []));
    if (files?.size) listed.set(checkpoint, { checkpoint, ref: own?.name ?? '', files });
  }
  // The local branch has one's own checkpoints, and a remote's has those of others.
  for (const { name, target } of refs.filter(({ name }) => name.endsWith(`/${BRANCH}`))) {
    const folders = checkpoints.filter((id) => !listed.has(id)).map((id) => `${id.slice(0, 2)}/${id.slice(2)}/`);
    for (let from = 0; from < folders.length; from += FOLDERS_AT_ONCE) {
      const all = await filesUnder(repository, host, target, folders.slice(from, from + FOLDERS_AT_ONCE));
      for (const [checkpoint, files] of groupBy(all, ([path]) => path.split('/', 2).join('')))
        listed.set(checkpoint, { checkpoint, ref: name, files: new Map(files) });
    }
  }
  return checkpoints.flatMap((checkpoint) => listed.get(checkpoint) ?? []);
}
