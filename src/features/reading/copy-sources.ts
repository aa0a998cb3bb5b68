// Finds the file of the base that a new file is a copy of: beside it, or under its own name in another folder.
import { posix } from 'node:path';
import { groupBy } from '../../core/common/collections.ts';
import { fileRows, type Diff, type DiffFile } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import type { CopySource } from '../../core/fold/analyzed-diff.ts';
import { Exclusions } from '../../core/secrets/withheld.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { measureCopiedShare, toFileText } from '../snapshot/similarity.ts';
import type { OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { readSources, TreeReader } from '../snapshot/trees.ts';

const MIN_SHARE = 0.8;
/** A shorter copy is read as quickly whole. */
const MIN_LINES = 20;
const LIMITS = { files: 300, neighbours: 200, eachBytes: 2 ** 18, totalBytes: 2 ** 24 };

/** By the new file's path. */
export async function findCopySources(open: OpenSnapshot, diff: Diff, host: GitHost): Promise<Map<string, CopySource>> {
  const added = diff.files.filter((file) => file.status === 'added' && fileRows(file).length >= MIN_LINES);
  if (added.length === 0 || added.length > LIMITS.files) return new Map();
  const wanted = new Set(added.flatMap(({ path }) => listSearchKeys(path)));
  const gaveLines = new Set(diff.files.filter(losesMuch).map(({ oldPath, path }) => oldPath ?? path));
  // The reading quotes a source's lines, so a file of secrets cannot be one.
  const secrets = new Exclusions([], [], new Map());
  const candidates = ((await new TreeReader(open, host).listPaths('old')) ?? []).flatMap((path) =>
    listSearchKeys(path).flatMap((place) => (wanted.has(place) && !gaveLines.has(path) ? { place, path } : [])),
  );
  const near = [...groupBy(candidates, ({ place }) => place).values()].flatMap((same) =>
    same.slice(-LIMITS.neighbours),
  );
  const nameOf = ({ path }: { path: string }): string => `${open.snapshot.trees?.old}:${path}`;
  const { blobs } = await readSources(open, host, near.map(nameOf), LIMITS);
  const sources = groupBy(
    near.flatMap((each) => {
      const bytes = blobs.get(nameOf(each));
      return bytes && !bytes.includes(0) ? { ...each, text: decodeText(bytes) } : [];
    }),
    ({ place }) => place,
  );
  return new Map(
    added.flatMap((file) => {
      const copy = toFileText(file);
      const [best] = listSearchKeys(file.path)
        .flatMap((place) => sources.get(place) ?? [])
        .map((source) => ({ source, share: measureCopiedShare(source, copy) }))
        .filter(({ source, share }) => share >= MIN_SHARE && !secrets.whyNot(source.path))
        .sort((a, b) => b.share - a.share);
      return best ? [[file.path, { path: best.source.path, text: best.source.text }]] : [];
    }),
  );
}

function listSearchKeys(path: string): string[] {
  return [`${posix.dirname(path)}/*${posix.extname(path)}`, posix.basename(path)];
}

/** What was split out of a file is a move, and both of its ends are in the diff. */
function losesMuch(file: DiffFile): boolean {
  return file.status !== 'modified' || fileRows(file).filter(({ kind }) => kind === 'removed').length >= MIN_LINES / 2;
}
