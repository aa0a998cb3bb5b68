// Finds the file of the base that a new file is a copy of: beside it, or under its own name in another folder.
import { posix } from 'node:path';
import { groupBy } from '../../core/common/collections.ts';
import { fileRows, type Diff, type DiffFile } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import type { CopySource } from '../../core/fold/analyzed-diff.ts';
import { Exclusions } from '../../core/secrets/withheld.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { Cache } from '../../platform/store/cache.ts';
import { measureCopiedShare, toFileText } from '../snapshot/similarity.ts';
import type { OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { readSources, TreeReader } from '../snapshot/trees.ts';

const MIN_SHARE = 0.8;
/** A shorter copy is read as quickly whole. */
const MIN_LINES = 20;
const LIMITS = { files: 300, neighbours: 200, eachBytes: 2 ** 18, totalBytes: 2 ** 24 };

/** The sources are keyed by the new file's path. */
export async function findCopySources(
  open: OpenSnapshot,
  diff: Diff,
  host: GitHost,
): Promise<{ copySources: Map<string, CopySource>; isComplete: boolean }> {
  const added = diff.files.filter((file) => file.status === 'added' && fileRows(file).length >= MIN_LINES);
  const base = open.snapshot.trees?.old;
  if (!base || added.length > LIMITS.files) return { copySources: new Map(), isComplete: true };
  const cache = Cache.open(open.repository?.commonDir, host.env);
  const keyOf = (file: DiffFile): string => Cache.key('copy sources', base, file.path, file.new.blob ?? '');
  const cached = new Map(added.map((file) => [file, cache.load(keyOf(file))]));
  const { sources, isComplete } = await searchBase(
    open,
    added.filter((file) => !cached.get(file)),
    host,
  );
  if (isComplete) await cache.saveAll([...sources].map(([file, found]) => [keyOf(file), JSON.stringify(found)]));

  const gaveLines = new Set(diff.files.filter(losesMuch).map(({ oldPath, path }) => oldPath ?? path));
  const copySources = new Map(
    added.flatMap((file) => {
      const found = sources.get(file) ?? (JSON.parse(cached.get(file) ?? '[]') as CopySource[]);
      const best = found.find(({ path }) => !gaveLines.has(path));
      return best ? [[file.path, best] as const] : [];
    }),
  );
  return { copySources, isComplete };
}

/** Finds the sources of each file, the most alike first. The search is incomplete if git lacks something. */
async function searchBase(
  open: OpenSnapshot,
  added: readonly DiffFile[],
  host: GitHost,
): Promise<{ sources: Map<DiffFile, CopySource[]>; isComplete: boolean }> {
  const wanted = new Set(added.flatMap(({ path }) => listSearchKeys(path)));
  const paths = wanted.size > 0 ? await new TreeReader(open, host).listPaths('old') : [];
  const candidates = (paths ?? []).flatMap((path) =>
    listSearchKeys(path).flatMap((key) => (wanted.has(key) ? { key, path } : [])),
  );
  const near = [...groupBy(candidates, ({ key }) => key).values()].flatMap((same) => same.slice(-LIMITS.neighbours));
  const names = near.map(({ path }) => `${open.snapshot.trees?.old}:${path}`);
  const { blobs, oversized } = await readSources(open, host, names, LIMITS);
  const texts = near.flatMap((each, index) => {
    const bytes = blobs.get(names[index] ?? '');
    return bytes && !bytes.includes(0) ? { ...each, text: decodeText(bytes) } : [];
  });
  const byKey = groupBy(texts, ({ key }) => key);
  // The reading quotes a source's lines, so a file of secrets cannot be one.
  const secrets = new Exclusions([], [], new Map());
  const rankSources = (file: DiffFile): CopySource[] => {
    const copy = toFileText(file);
    return listSearchKeys(file.path)
      .flatMap((key) => byKey.get(key) ?? [])
      .map((source) => ({ source, share: measureCopiedShare(source, copy) }))
      .filter(({ source, share }) => share >= MIN_SHARE && !secrets.whyNot(source.path))
      .sort((a, b) => b.share - a.share)
      .map(({ source: { path, text } }) => ({ path, text }));
  };
  return {
    sources: new Map(added.map((file) => [file, rankSources(file)])),
    isComplete: !!paths && names.every((name) => blobs.has(name) || oversized.has(name)),
  };
}

function listSearchKeys(path: string): string[] {
  return [`${posix.dirname(path)}/*${posix.extname(path)}`, posix.basename(path)];
}

/** What was split out of a file is a move, and both of its ends are in the diff. */
function losesMuch(file: DiffFile): boolean {
  return file.status !== 'modified' || fileRows(file).filter(({ kind }) => kind === 'removed').length >= MIN_LINES / 2;
}
