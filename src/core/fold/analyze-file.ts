// The first of the two steps: all that can be known about a file without looking at any other.
import { isBlank, isChange, type Hunk, type RowKind } from '../diff/model.ts';
import { flatten, unflatten, type FileAnalysis } from '../syntax/flatten.ts';
import type { FileSyntax, Finder } from '../syntax/model.ts';
import type { LoadParser } from '../syntax/parsers.ts';
import { symbolName } from '../syntax/queries.ts';
import { readSyntax, type FileInput } from '../syntax/read-syntax.ts';
import { FINDING_FINDERS } from './findings/index.ts';
import { findProtectedLines } from './guards/protected.ts';
import { findImportChanges } from './imports/bindings.ts';
import { findNames } from './order/references.ts';
import { RULE_FINDERS } from './rules/index.ts';

/** A finder that is missing here still works, but it runs on the main thread at every reading. */
const FINDERS: readonly Finder<unknown>[] = [
  findImportChanges,
  findProtectedLines,
  findNames,
  findHunkNames,
  ...RULE_FINDERS,
  ...FINDING_FINDERS,
];

/** A pure function of its input, so the result can be cached by content. It depends on no setting. */
export async function analyzeFile(input: FileInput, loadParser: LoadParser): Promise<FileAnalysis> {
  return flatten(await readSyntax(input, loadParser), FINDERS);
}

/** Lays an analysis over its file's rows. It uses the analysis up. */
export function restoreSyntax(analysis: FileAnalysis, { file, sources }: FileInput): FileSyntax {
  return unflatten(analysis, FINDERS, file, sources);
}

/** Names each hunk of a parsed file. One that lies in no function or type gets null. */
export function findHunkNames(syntax: FileSyntax): (string | null)[] {
  return syntax.parsed ? syntax.file.hunks.map((hunk) => nameHunk(hunk, syntax)) : [];
}

/** Gives the first symbol that a hunk changes, and how many others it changes too. A renamed one counts once. */
function nameHunk({ rows }: Hunk, syntax: FileSyntax): string | null {
  const listSymbols = (some: Hunk['rows']): string[] => {
    const symbols = some.map((row) => syntax.lineAt(row)).map((line) => line && symbolName(line));
    return [...new Set(symbols)].filter((symbol) => symbol !== undefined);
  };
  const listOutermost = (kind: RowKind): string[] =>
    listSymbols(rows.filter((row) => row.kind === kind && !isBlank(row))).filter(
      (symbol, index, [first]) => index === 0 || !symbol.startsWith(`${first}.`),
    );
  const [added, removed] = [listOutermost('added'), listOutermost('removed')];
  const first = added[0] ?? removed[0];
  const others = Math.max(added.length, removed.length) - 1;
  if (first === undefined) return listSymbols(rows.filter(isChange).slice(0, 1))[0] ?? null;
  return others === 0 ? first : `${first} and ${others} more`;
}
