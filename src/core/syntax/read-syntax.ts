import path from 'node:path';
import { ParseThreads } from '../../platform/workers/parse-threads.ts';
import { sumBy } from '../common/collections.ts';
import {
  fileRows,
  isOnSide,
  isRegularFile,
  pathOn,
  sideOf,
  type Diff,
  type DiffFile,
  type Hunk,
  type Side,
  type Sources,
} from '../diff/model.ts';
import { findChanges } from '../diff/pairs.ts';
import { decodeText } from '../diff/text.ts';
import { detectLanguage } from '../languages/index.ts';
import type { Language } from '../languages/language.ts';
import type { Unparsed } from '../reading/folds.ts';
import { readImports } from './imports.ts';
import { Syntax, type SourceFile } from './model.ts';
import { parseFile, type ParseJob } from './parse-file.ts';
import { MAX_SOURCE_BYTES, type Parsers } from './parsers.ts';
import { readPassages, spanOfSide } from './passage.ts';
import type { TreeFacts } from './tree-facts.ts';
import { Wordings } from './wording.ts';

interface SideToRead {
  readonly file: DiffFile;
  readonly side: Side;
  readonly language: Language | undefined;
  /** Those that have lines to read on this side. */
  readonly hunks: readonly Hunk[];
  readonly text: string | undefined;
  readonly isTooLarge: boolean;
}

export function languageOn(file: DiffFile, side: Side): Language | undefined {
  return file.content === 'text' && isRegularFile(file) ? detectLanguage(pathOn(file, side)) : undefined;
}

/** One side's whole text. The hunk of a new or deleted file is the whole file, even in a patch. */
export function sourceOf(file: DiffFile, side: Side, sources: Sources): string | undefined {
  const blob = sources.get(file[side].blob ?? '');
  if (blob) return decodeText(blob);
  if (file.status !== (side === 'new' ? 'added' : 'deleted')) return undefined;
  const rows = fileRows(file);
  if (!rows.every((row, index) => row[side] === index + 1 && sideOf(row) === side)) return undefined;
  return rows.map((row) => (row.noNewline ? row.text : `${row.text}\n`)).join('');
}

export async function readSyntax(
  diff: Diff,
  sources: Sources,
  oversized: ReadonlySet<string>,
  parsers: Parsers,
  onFile: (done: number, syntax: Syntax) => Promise<void>,
): Promise<Syntax> {
  const [syntax, wordings] = [new Syntax(diff), new Wordings()];
  const files = diff.files.map((file) => ({
    old: sideIn(file, 'old', sources, oversized),
    new: sideIn(file, 'new', sources, oversized),
  }));
  const jobs = files.map(jobFor);
  const bytes = sumBy(jobs, (job) => (job?.old?.text.length ?? 0) + (job?.new?.text.length ?? 0));
  const threads = ParseThreads.for(bytes, path.dirname(parsers.wasmDir));
  try {
    const begun = jobs.map((job) => job && threads?.parse(job));
    for (const [index, sides] of files.entries()) {
      const [job, { file }] = [jobs[index], sides.new];
      const trees = job && (await (begun[index] ?? parseFile(job, parsers)));
      begun[index] = undefined;
      const [before, after] = [readSide(sides.old, trees?.old, wordings), readSide(sides.new, trees?.new, wordings)];
      syntax.add(file, { old: before, new: after });
      const unparsed = after.unparsed === 'too complex' ? after.unparsed : (before.unparsed ?? after.unparsed);
      if (unparsed) syntax.unparsed.set(file, unparsed);
      if (trees?.old || trees?.new) syntax.parsed.add(file);
      await onFile(index + 1, syntax);
    }
  } finally {
    threads?.close();
  }
  return syntax;
}

function sideIn(file: DiffFile, side: Side, sources: Sources, oversized: ReadonlySet<string>): SideToRead {
  const language = languageOn(file, side);
  const hunks = file.hunks.filter(({ rows }) => rows.some((row) => sideOf(row) === side));
  const text = language && sourceOf(file, side, sources);
  const leastLength = text?.length ?? sumBy(fileRows(file), (row) => (isOnSide(row, side) ? row.text.length + 1 : 0));
  const isTooLarge = leastLength > MAX_SOURCE_BYTES || oversized.has(file[side].blob ?? '');
  return { file, side, language, hunks, text, isTooLarge };
}

function jobFor(sides: Record<Side, SideToRead>): ParseJob | undefined {
  const [old, current] = [sides.old, sides.new].map(({ file, side, hunks, text, isTooLarge }) =>
    hunks.length > 0 && text !== undefined && !isTooLarge
      ? { path: pathOn(file, side), text, spans: hunks.flatMap((hunk) => spanOfSide(hunk, side) ?? []) }
      : undefined,
  );
  const changes = old && current ? sides.new.file.hunks.flatMap(findChanges) : [];
  const undo = changes.map(({ removed, added }) => ({
    line: ((added[0] ?? removed[0])?.new ?? 1) - 1,
    removed: added.length,
    added: removed.length,
  }));
  return old || current ? { old, new: current, undo } : undefined;
}

function readSide(
  { file, side, language, hunks, text, isTooLarge }: SideToRead,
  tree: TreeFacts | undefined,
  wordings: Wordings,
): SourceFile & { unparsed?: Unparsed } {
  if (hunks.length === 0) return { passages: [], imports: [], text };
  // A file that defeats the parser is read as if its language were unknown.
  const known = (text === undefined && !isTooLarge) || tree ? language : undefined;
  const lastLine = text === undefined ? undefined : lineCount(text);
  const source = { file, side, language: known, tree, lastLine, wordingOf: wordings.in(known, !!tree) };
  const passages = readPassages(hunks, source);
  const parsed = tree && text !== undefined ? { spans: tree.imports, text } : undefined;
  const imports = known ? readImports({ path: pathOn(file, side), language: known, passages, parsed }) : [];
  if (passages.some(({ isTooDeep }) => isTooDeep)) return { passages, imports, text, unparsed: 'too complex' };
  if (tree) return { passages, imports, text, unparsed: tree.errors.length > 0 ? 'parse error' : undefined };
  return { passages, imports, text, unparsed: language && (known ? 'no source' : 'too complex') };
}

function lineCount(text: string): number {
  let count = 1;
  for (let at = 0; (at = text.indexOf('\n', at) + 1) > 0 && at < text.length;) count++;
  return count;
}
