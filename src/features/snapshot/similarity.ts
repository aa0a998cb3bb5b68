// Measures how alike two files are, from 0 to 1, and pairs the heavily edited renames that git's own search misses.
import { posix } from 'node:path';
import { mapInBatches } from '../../core/common/async.ts';
import { groupBy, memoized, sumBy } from '../../core/common/collections.ts';
import { fileRows, isRegularFile, type DiffFile } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { quote } from '../../core/diff/paths.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import { DIFF_OPTIONS, type NeutralGit } from '../../platform/git/objects.ts';
import { MAX_PARALLEL_CALLS } from '../../platform/git/run.ts';

type FileText = Readonly<Record<'path' | 'text', string>>;

/** A file that was added or deleted. Only its header is parsed. */
interface WholeFile {
  readonly file: DiffFile;
  /** The index of its section in the diff. */
  readonly index: number;
  readonly hunk: Buffer;
}

interface Rename {
  readonly deleted: WholeFile;
  readonly added: WholeFile;
  readonly similarity: number;
}

/** The words of `passPrinter` and `pass_printer` are the same two. */
const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+|[^\s_]/gu;
const COMMENT = /^\s*(?:\/\/|#\s|\/?\*)/;
const SAMPLE_SIZE = 48;
const MIN_SIMILARITY = 0.5;
/** Two sets whose sizes differ by more cannot reach the minimum similarity. */
const MAX_SIZE_RATIO = 3;
/** Beyond these limits, files stay as git gave them. */
const MAX_FILES = 300;
const MAX_CHARACTERS = 2 ** 18;
/** Three numbers below this, as the digits of one number, are still a safe integer. */
const WORD_RADIX = 208_000;

/** The file must be added or deleted, so that its diff holds all of it. */
export function toFileText(file: DiffFile): FileText {
  const lines = fileRows(file).map(({ text }) => text);
  return { path: file.path, text: lines.join('\n') };
}

/** Returns the share of their lines of code that two files have in common. */
export function measureCopiedShare(source: FileText, copy: FileText): number {
  return measureOverlap(collectCodeLines(source), collectCodeLines(copy));
}

/** Rewrites git's diff so that each pair is one rename. All other sections keep their bytes. */
export async function pairRenames(git: NeutralGit, bytes: Buffer): Promise<Uint8Array> {
  if (!bytes.includes('\nnew file mode ') || !bytes.includes('\ndeleted file mode ')) return bytes;
  const sections = splitSections(bytes);
  const renames = findRenames(parseWholeFiles(sections));
  await mapInBatches(renames, MAX_PARALLEL_CALLS, async (rename) => {
    sections[rename.added.index] = encodeText(await diffRename(git, rename));
    sections[rename.deleted.index] = Buffer.alloc(0);
  });
  return renames.length > 0 ? Buffer.concat(sections) : bytes;
}

/** In git's own output every line of a file has a prefix, so only a header can start like one. */
export function splitSections(bytes: Buffer): Buffer[] {
  const sections: Buffer[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf('\ndiff --git ', start) + 1 || bytes.length;
    sections.push(bytes.subarray(start, end));
    start = end;
  }
  return sections;
}

function parseWholeFiles(sections: readonly Buffer[]): WholeFile[] {
  const parsed = sections.flatMap((section, index) => {
    const hunkStart = section.indexOf('\n@@ ') + 1 || section.length;
    const header = decodeText(section.subarray(0, hunkStart));
    const files = /\n(?:new|deleted) file mode /.test(header) ? parseDiff(header).files : [];
    return files.map((file) => ({ file, index, hunk: section.subarray(hunkStart) }));
  });
  // Git writes a change of type as a deletion and an addition of one path.
  const regular = [...groupBy(parsed, ({ file }) => file.path).values()]
    .flatMap((halves) => (halves.length === 1 ? halves : []))
    .filter(({ file }) => file.content !== 'binary' && isRegularFile(file));
  const sides = [...groupBy(regular, ({ file }) => file.status).values()];
  return sides.some(({ length }) => length > MAX_FILES) ? [] : regular;
}

/** Takes the most similar pairs first, and each file once. */
function findRenames(files: readonly WholeFile[]): Rename[] {
  const candidates = [...groupBy(files, ({ file }) => posix.extname(file.path)).values()].flatMap(measureRenames);
  const taken = new Set<WholeFile>();
  const renames: Rename[] = [];
  for (const rename of candidates.sort((a, b) => b.similarity - a.similarity)) {
    if (taken.has(rename.added) || taken.has(rename.deleted)) continue;
    taken.add(rename.added).add(rename.deleted);
    renames.push(rename);
  }
  return renames;
}

function measureRenames(files: readonly WholeFile[]): Rename[] {
  const come = files.filter(({ file }) => file.status === 'added');
  const gone = files.filter(({ file }) => file.status === 'deleted');
  if (come.length === 0 || gone.length === 0) return [];
  const countBytes = (side: readonly WholeFile[]): number => sumBy(side, ({ hunk }) => hunk.length);
  const [smaller, larger] = countBytes(come) < countBytes(gone) ? [come, gone] : [gone, come];
  const wordIds = new Map<string, number>();
  // A file on the larger side is read only until it has too many phrases to match any on the smaller side.
  const phrases = new Map(smaller.map((file) => [file, collectPhrases(file, wordIds, Infinity)]));
  const maxSize = MAX_SIZE_RATIO * Math.max(...[...phrases.values()].map(({ size }) => size));
  for (const file of larger) phrases.set(file, collectPhrases(file, wordIds, maxSize));
  return come.flatMap((added) =>
    gone.flatMap((deleted) => {
      const similarity = measureOverlap(phrases.get(deleted) ?? new Set(), phrases.get(added) ?? new Set());
      return similarity >= MIN_SIMILARITY ? { deleted, added, similarity } : [];
    }),
  );
}

/**
 * Collects runs of three words until there are more than `maxSize`. All words of the file's own name count as word 0.
 * Each run is a number, since making a string for each would take most of a large capture's time.
 */
function collectPhrases({ file, hunk }: WholeFile, wordIds: Map<string, number>, maxSize: number): Set<number> {
  const rows = decodeText(hunk).split('\n');
  const lines = rows.filter((row) => row.startsWith('+') || row.startsWith('-')).map((row) => row.slice(1));
  const phrases = new Set<number>();
  if (sumBy(lines, ({ length }) => length + 1) - 1 > MAX_CHARACTERS) return phrases;
  const listWordIds = (text: string): number[] => text.match(WORD)?.map((word) => internWord(word, wordIds)) ?? [];
  const nameWords = new Set(listWordIds(posix.parse(file.path).name));
  let first = -1;
  let second = -1;
  for (const line of lines) {
    if (phrases.size > maxSize) break;
    if (!isCode(line)) continue;
    for (const word of listWordIds(line)) {
      const third = nameWords.has(word) ? 0 : word;
      if (first >= 0) phrases.add((first * WORD_RADIX + second) * WORD_RADIX + third);
      first = second;
      second = third;
    }
  }
  return phrases;
}

/** Numbers words from 1, whatever their case. */
function internWord(word: string, ids: Map<string, number>): number {
  const known = ids.get(word);
  if (known) return known;
  const id = ids.get(word.toLowerCase()) ?? ids.size + 1;
  ids.set(word, id).set(word.toLowerCase(), id);
  return id;
}

const collectCodeLines = memoized(({ text }: FileText) => new Set(text.split('\n').filter(isCode)));

/** A shared licence or a lone bracket says nothing about where a file came from. */
function isCode(line: string): boolean {
  return !COMMENT.test(line) && /[\p{L}\d]/u.test(line);
}

/** Most pairs are unalike, which their sizes or a sample shows, and those count as 0. */
function measureOverlap(one: ReadonlySet<unknown>, other: ReadonlySet<unknown>): number {
  const [small, large] = one.size < other.size ? [one, other] : [other, one];
  if (large.size > MAX_SIZE_RATIO * small.size) return 0;
  const countShared = (items: readonly unknown[]): number => sumBy(items, (item) => Number(large.has(item)));
  const sample = takeSample(small);
  return countShared(sample) < sample.length / 4 ? 0 : (2 * countShared([...small])) / (one.size + other.size || 1);
}

const takeSample = memoized((items: ReadonlySet<unknown>) => {
  const step = Math.ceil(items.size / SAMPLE_SIZE);
  return [...items].filter((_, index) => index % step === 0);
});

/** Writes the section in git's own form, so that `git apply` takes it. */
async function diffRename(git: NeutralGit, { deleted, added, similarity }: Rename): Promise<string> {
  const before = deleted.file.old;
  const after = added.file.new;
  const oldName = quote(`a/${deleted.file.path}`);
  const newName = quote(`b/${added.file.path}`);
  const output = decodeText(await git(['diff', ...DIFF_OPTIONS, before.blob ?? '', after.blob ?? '', '--']));
  const hunks = output.slice(output.indexOf('\n@@ ') + 1);
  const terminate = (name: string): string => (name.includes(' ') ? `${name}\t` : name);
  const isSameMode = before.mode === after.mode;
  const index = `index ${before.blob}..${after.blob}${isSameMode ? ` ${after.mode}` : ''}`;
  return [
    `diff --git ${oldName} ${newName}`,
    ...(isSameMode ? [] : [`old mode ${before.mode}`, `new mode ${after.mode}`]),
    `similarity index ${Math.floor(100 * similarity)}%`,
    `rename from ${quote(deleted.file.path)}`,
    `rename to ${quote(added.file.path)}`,
    ...(hunks ? [index, `--- ${terminate(oldName)}`, `+++ ${terminate(newName)}`] : []),
    hunks,
  ].join('\n');
}
