// Narrows a change to some of its paths, before git compares any content.
import { awaitAll } from '../../core/common/async.ts';
import { refuse } from '../../core/common/errors.ts';
import { globMatcher, SETTINGS_FILE } from '../../core/common/globs.ts';
import { decodePatch } from '../../core/diff/decode.ts';
import { diffText, sidePath, SIDES, type Side } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import {
  alignTrees,
  runNeutralGit,
  withNeutralGit,
  type NeutralGit,
  type ObjectSource,
  type Trees,
} from '../../platform/git/objects.ts';
import { ignoreGitError, type GitHost } from '../../platform/git/run.ts';
import { withTempFolder } from '../../platform/store/content-store.ts';
import type { PathFilter } from './selection.ts';
import { pairRenames } from './similarity.ts';
import type { SnapshotContent } from './snapshot.ts';

export type FilteredDiff = Pick<SnapshotContent, 'bytes' | 'excluded' | 'excludedRenames'>;

/** Each side is a mode and an id, or empty where the path does not exist. */
type TreeChange = Record<Side | 'path', string>;

const RAW_CHANGE = /:(\d+) (\d+) ([0-9a-f]+) ([0-9a-f]+) \w+\0([^\0]+)\0/g;

/** The editor's settings always pass, since a change to them decides how the rest may be folded. */
export function compileFilter(filter: PathFilter | undefined): (path: string) => boolean {
  const wanted = filter?.include.map(globMatcher) ?? [];
  const unwanted = filter?.exclude.map(globMatcher) ?? [];
  return (path) =>
    SETTINGS_FILE.test(path) ||
    ((wanted.length === 0 || wanted.some((matches) => matches(path))) && !unwanted.some((matches) => matches(path)));
}

export function filterPatch(bytes: Uint8Array, filter: PathFilter | undefined): FilteredDiff {
  if (!filter) return { bytes, excluded: [] };
  const diff = parseDiff(decodePatch(bytes).text);
  const passes = compileFilter(filter);
  const dropped = diff.files.filter((file) => !SIDES.some((side) => passes(sidePath(file, side))));
  if (dropped.length === 0) return { bytes, excluded: [] };
  const isDropped = new Uint8Array(diff.lines.length);
  for (const { span } of dropped) if (span) isDropped.fill(1, span.start - 1, span.end);
  // A commit's message alone would not parse as a patch.
  const lines = dropped.length < diff.files.length ? diff.lines.filter((_, index) => !isDropped[index]) : [];
  const endsWithNewline = lines.length > 0 && (diff.endsWithNewline || isDropped.at(-1) === 1);
  const excluded = [...new Set(dropped.map((file) => file.path))];
  return { bytes: encodeText(diffText({ ...diff, lines, endsWithNewline })), excluded };
}

/** Builds and compares two trees of only the paths that pass. A command line could not hold them all as pathspecs. */
export async function diffFiltered(
  source: ObjectSource,
  host: GitHost,
  trees: Trees,
  passes: ((path: string) => boolean) | undefined,
): Promise<FilteredDiff> {
  const compare = (objects: ObjectSource, compared: Trees): Promise<Uint8Array> =>
    withNeutralGit(objects, host, async (git) => pairRenames(git, await alignTrees(git, compared)));
  if (!passes) return { bytes: await compare(source, trees), excluded: [] };
  const changes = await listTreeChanges(source, host, trees);
  const kept = changes.filter(({ path }) => passes(path));
  const excluded = changes.flatMap(({ path }) => (passes(path) ? [] : path));
  return withTempFolder('abridge-filter-', async (scratch) => {
    const objects = { ...source, folders: [scratch, ...source.folders] };
    const write = (side: Side): Promise<string> => withNeutralGit(objects, host, (git) => writeTree(git, kept, side));
    const [oldTree, newTree] = await awaitAll([write('old'), write('new')]);
    const [bytes, excludedRenames] = await awaitAll([
      compare(objects, { old: oldTree, new: newTree }),
      countRenames(
        source,
        host,
        trees,
        changes.filter(({ path }) => !passes(path)),
      ),
    ]);
    return { bytes, excluded, excludedRenames };
  });
}

/** Only the count of files depends on it, so a partial clone fetches nothing for it. */
async function countRenames(
  source: ObjectSource,
  host: GitHost,
  trees: Trees,
  among: readonly TreeChange[],
): Promise<number> {
  if (!SIDES.every((side) => among.some((change) => change[side] === ''))) return 0;
  const paths = new Set(among.map(({ path }) => path));
  const args = ['diff-tree', '-r', '-z', '--name-status', '-M50%', '-l1000', '--diff-filter=R', trees.old, trees.new];
  const listing = await runNeutralGit(source, host, args).catch(ignoreGitError);
  const renames = [...(listing ? decodeText(listing) : '').matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)];
  return renames.filter(([, from = '', to = '']) => paths.has(from) && paths.has(to)).length;
}

async function listTreeChanges(source: ObjectSource, host: GitHost, trees: Trees): Promise<TreeChange[]> {
  const args = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none', trees.old, trees.new];
  const raw = decodeText(await runNeutralGit(source, host, args));
  const toEntry = (mode = '', id = ''): string => (Number(mode) === 0 ? '' : `${mode} ${id}`);
  return [...raw.matchAll(RAW_CHANGE)].map(([, oldMode, newMode, oldId, newId, path = '']) => {
    return { path, old: toEntry(oldMode, oldId), new: toEntry(newMode, newId) };
  });
}

async function writeTree(git: NeutralGit, changes: readonly TreeChange[], side: Side): Promise<string> {
  const entries = changes.flatMap((change) => (change[side] ? `${change[side]}\t${change.path}\0` : []));
  const allowAnyName = ['-c', 'core.protectNTFS=false', '-c', 'core.protectHFS=false'];
  await git([...allowAnyName, 'update-index', '-z', '--index-info'], { input: encodeText(entries.join('')) });
  // An index skips names such as `.git` with only a warning.
  const indexed = decodeText(await git(['ls-files', '-z'])).split('\0').length - 1;
  if (indexed !== entries.length) refuse('This change has a path that git cannot check out, so it cannot be filtered.');
  return (await git(['write-tree', '--missing-ok'])).toString().trim();
}
