// Shows a new file against the one that it came from, where git's own search for renames finds none.
import { posix } from 'node:path';
import { groupBy } from '../collections.ts';
import { isRegularFile, linesIn, rowsOf, type Diff, type DiffFile } from '../diff/model.ts';
import { parseDiff } from '../diff/parse.ts';
import { quote } from '../diff/paths.ts';
import { decodeText, encodeText } from '../diff/text.ts';
import type { GitHost } from './git-process.ts';
import { copiedShare, renamedLikeness, type Content } from './likeness.ts';
import { DIFF_OPTIONS, readBlobs, withNeutralGit, type NeutralGit, type ObjectSource } from './objects.ts';

export interface PairingRequest {
  readonly source: ObjectSource;
  readonly host: GitHost;
  /** The old tree. */
  readonly base: string;
  /** A file that a filter leaves out is no source either. */
  readonly passes: (path: string) => boolean;
}

interface Origin extends Content {
  readonly mode: string;
  readonly blob: string;
}

interface Pair {
  readonly file: DiffFile;
  readonly origin: Origin;
  readonly likeness: number;
  /** For a rename. */
  readonly deleted?: DiffFile;
}

const LEAST_LIKENESS = { renamed: 0.5, copied: 0.8 };
/** A shorter copy is read as quickly whole. */
const FEWEST_COPIED_LINES = 20;
/** Past these, files stay as git gave them. */
const MOST = { files: 300, neighbours: 200, eachBytes: 2 ** 18, totalBytes: 2 ** 24 };

export async function pairFiles(bytes: Buffer, request: PairingRequest): Promise<Uint8Array> {
  if (!bytes.includes('\nnew file mode ')) return bytes;
  const diff = parseDiff(decodeText(bytes));
  const [added, deleted] = [wholeFiles(diff, 'added'), wholeFiles(diff, 'deleted')];
  const renames = renamesAmong(added, deleted);
  const unpaired = [...added].filter(
    ([file]) => rowsOf(file).length >= FEWEST_COPIED_LINES && !renames.some((pair) => pair.file === file),
  );
  const pairs = [...renames, ...(await copiesAmong(new Map(unpaired), diff, request))];
  if (pairs.length === 0) return bytes;

  const sections = new Map<DiffFile, string>();
  await withNeutralGit(request.source, request.host, async (git) => {
    for (const pair of pairs) {
      sections.set(pair.file, await sectionFor(pair, git));
      if (pair.deleted) sections.set(pair.deleted, '');
    }
  });
  const textOf = (file: DiffFile): string => (file.span ? `${linesIn(diff, file.span).join('\n')}\n` : '');
  return encodeText(diff.files.map((file) => sections.get(file) ?? textOf(file)).join(''));
}

function wholeFiles({ files }: Diff, status: 'added' | 'deleted'): Map<DiffFile, Content> {
  const whole = files.filter((file) => file.status === status && file.content === 'text' && isRegularFile(file));
  const contents = (whole.length > MOST.files ? [] : whole).map(
    (file) =>
      [
        file,
        {
          path: file.path,
          text: rowsOf(file)
            .map(({ text }) => text)
            .join('\n'),
        },
      ] as const,
  );
  return new Map(contents.filter(([, { text }]) => text !== '' && text.length <= MOST.eachBytes));
}

/** The most alike first, and each file once. */
function renamesAmong(added: ReadonlyMap<DiffFile, Content>, deleted: ReadonlyMap<DiffFile, Content>): Pair[] {
  const byExtension = groupBy(deleted, ([{ path }]) => posix.extname(path));
  const candidates = [...added].flatMap(([file, content]) =>
    (byExtension.get(posix.extname(file.path)) ?? []).map(([gone, old]) => {
      const origin = { ...old, mode: gone.old.mode ?? '', blob: gone.old.blob ?? '' };
      return { file, origin, deleted: gone, likeness: renamedLikeness(old, content) };
    }),
  );
  const taken = new Set<DiffFile>();
  return candidates
    .filter(({ likeness }) => likeness >= LEAST_LIKENESS.renamed)
    .sort((a, b) => b.likeness - a.likeness)
    .filter(({ file, deleted: gone }) => !taken.has(file) && !taken.has(gone) && taken.add(file).add(gone));
}

/** A copy's source is looked for beside it, and under its own name in other folders. */
async function copiesAmong(
  added: ReadonlyMap<DiffFile, Content>,
  diff: Diff,
  request: PairingRequest,
): Promise<Pair[]> {
  if (added.size === 0) return [];
  const { source, host, base, passes } = request;
  // What was split out of a file that changed is a move, and both of its ends are in the diff.
  const shrunk = diff.files.filter(
    (file) =>
      file.status !== 'modified' ||
      rowsOf(file).filter(({ kind }) => kind === 'removed').length >= FEWEST_COPIED_LINES / 2,
  );
  const changed = new Set(shrunk.map(({ oldPath, path }) => oldPath ?? path));
  const keysOf = (path: string): string[] => [`${posix.dirname(path)}/*${posix.extname(path)}`, posix.basename(path)];
  const wanted = new Set([...added.keys()].flatMap(({ path }) => keysOf(path)));
  const listing = decodeText(await withNeutralGit(source, host, (git) => git(['ls-tree', '-r', '-z', base])));
  const entries = [...listing.matchAll(/(100\d+) blob (\w+)\t([^\0]+)\0/g)].flatMap(
    ([, mode = '', blob = '', path = '']) =>
      keysOf(path).flatMap((key) =>
        wanted.has(key) && passes(path) && !changed.has(path) ? { key, mode, blob, path } : [],
      ),
  );
  const near = [...groupBy(entries, ({ key }) => key).values()].flatMap((same) => same.slice(-MOST.neighbours));
  const { blobs } = await readBlobs(
    source,
    host,
    near.map(({ blob }) => blob),
    MOST,
  );
  const origins = groupBy(
    near.flatMap((entry) => {
      const bytes = blobs.get(entry.blob);
      return bytes && !bytes.includes(0) ? { ...entry, text: decodeText(bytes) } : [];
    }),
    ({ key }) => key,
  );
  return [...added].flatMap(([file, content]) =>
    keysOf(file.path)
      .flatMap((key) => origins.get(key) ?? [])
      .map((origin) => ({ file, origin, likeness: copiedShare(origin, content) }))
      .filter(({ likeness }) => likeness >= LEAST_LIKENESS.copied)
      .sort((a, b) => b.likeness - a.likeness)
      .slice(0, 1),
  );
}

/** In git's own form, so that `git apply` takes it. */
async function sectionFor({ file, origin, likeness, deleted }: Pair, git: NeutralGit): Promise<string> {
  const { mode = '', blob = '' } = file.new;
  const [from, to, verb] = [quote(`a/${origin.path}`), quote(`b/${file.path}`), deleted ? 'rename' : 'copy'];
  const output = decodeText(await git(['diff', ...DIFF_OPTIONS, origin.blob, blob, '--']));
  const hunks = output.slice(output.indexOf('\n@@ ') + 1);
  const ending = (name: string): string => (name.includes(' ') ? `${name}\t` : name);
  const header = [
    `diff --git ${from} ${to}`,
    ...(origin.mode === mode ? [] : [`old mode ${origin.mode}`, `new mode ${mode}`]),
    `similarity index ${Math.floor(100 * likeness)}%`,
    `${verb} from ${quote(origin.path)}`,
    `${verb} to ${quote(file.path)}`,
    ...(hunks
      ? [
          `index ${origin.blob}..${blob}${origin.mode === mode ? ` ${mode}` : ''}`,
          `--- ${ending(from)}`,
          `+++ ${ending(to)}`,
        ]
      : []),
  ];
  return `${header.join('\n')}\n${hunks}`;
}
