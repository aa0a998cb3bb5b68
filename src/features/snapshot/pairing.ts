// Pairs a file that was renamed and heavily edited, which git's own search for renames misses.
import { posix } from 'node:path';
import { groupBy } from '../../core/common/collections.ts';
import { isRegularFile, sliceLines, type Diff, type DiffFile } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { quote } from '../../core/diff/paths.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import { DIFF_OPTIONS, withNeutralGit, type NeutralGit, type ObjectSource } from '../../platform/git/objects.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { contentOf, renamedLikeness, type Content } from './likeness.ts';

interface Pair {
  readonly deleted: DiffFile;
  readonly added: DiffFile;
  readonly likeness: number;
}

const MIN_LIKENESS = 0.5;
/** Past these, files stay as git gave them. */
const MOST = { files: 300, eachCharacters: 2 ** 18 };

export async function pairRenames(bytes: Buffer, source: ObjectSource, host: GitHost): Promise<Uint8Array> {
  if (!bytes.includes('\nnew file mode ') || !bytes.includes('\ndeleted file mode ')) return bytes;
  const diff = parseDiff(decodeText(bytes));
  const pairs = renamesAmong(wholeFiles(diff, 'added'), wholeFiles(diff, 'deleted'));
  if (pairs.length === 0) return bytes;

  const sections = new Map<DiffFile, string>();
  await withNeutralGit(source, host, async (git) => {
    for (const pair of pairs) sections.set(pair.added, await sectionFor(pair, git)).set(pair.deleted, '');
  });
  const textOf = (file: DiffFile): string => (file.span ? `${sliceLines(diff, file.span).join('\n')}\n` : '');
  return encodeText(diff.files.map((file) => sections.get(file) ?? textOf(file)).join(''));
}

function wholeFiles({ files }: Diff, status: 'added' | 'deleted'): Map<DiffFile, Content> {
  const whole = files.filter((file) => file.status === status && file.content === 'text' && isRegularFile(file));
  const contents = (whole.length > MOST.files ? [] : whole).map((file) => [file, contentOf(file)] as const);
  return new Map(contents.filter(([, { text }]) => text !== '' && text.length <= MOST.eachCharacters));
}

/** The most alike first, and each file once. */
function renamesAmong(come: ReadonlyMap<DiffFile, Content>, gone: ReadonlyMap<DiffFile, Content>): Pair[] {
  const byExtension = groupBy(gone, ([{ path }]) => posix.extname(path));
  const taken = new Set<DiffFile>();
  return [...come]
    .flatMap(([added, content]) =>
      (byExtension.get(posix.extname(added.path)) ?? []).map(([deleted, old]) => ({
        deleted,
        added,
        likeness: renamedLikeness(old, content),
      })),
    )
    .filter(({ likeness }) => likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .filter(({ added, deleted }) => !taken.has(added) && !taken.has(deleted) && taken.add(added).add(deleted));
}

/** In git's own form, so that `git apply` takes it. */
async function sectionFor({ deleted, added, likeness }: Pair, git: NeutralGit): Promise<string> {
  const [was, is] = [deleted.old, added.new];
  const [from, to] = [quote(`a/${deleted.path}`), quote(`b/${added.path}`)];
  const output = decodeText(await git(['diff', ...DIFF_OPTIONS, was.blob ?? '', is.blob ?? '', '--']));
  const hunks = output.slice(output.indexOf('\n@@ ') + 1);
  const ending = (name: string): string => (name.includes(' ') ? `${name}\t` : name);
  const header = [
    `diff --git ${from} ${to}`,
    ...(was.mode === is.mode ? [] : [`old mode ${was.mode}`, `new mode ${is.mode}`]),
    `similarity index ${Math.floor(100 * likeness)}%`,
    `rename from ${quote(deleted.path)}`,
    `rename to ${quote(added.path)}`,
    ...(hunks
      ? [
          `index ${was.blob}..${is.blob}${was.mode === is.mode ? ` ${is.mode}` : ''}`,
          `--- ${ending(from)}`,
          `+++ ${ending(to)}`,
        ]
      : []),
  ];
  return `${header.join('\n')}\n${hunks}`;
}
