// The first of the two steps: all that can be known about a file without looking at any other.
import { readOutlines } from '../formats/index.ts';
import { flatten, unflatten, type FileAnalysis } from '../syntax/flatten.ts';
import type { FileSyntax, Finder } from '../syntax/model.ts';
import type { LoadParser } from '../syntax/parsers.ts';
import { readSyntax, type FileInput } from '../syntax/read-syntax.ts';
import { FINDING_FINDERS } from './findings/index.ts';
import { findProtectedLines } from './guards/protected.ts';
import { findImportChanges } from './imports/bindings.ts';
import { findSymbols } from './names.ts';
import { findNames } from './order/references.ts';
import { OVERVIEW_FINDERS } from './overview/index.ts';
import { RULE_FINDERS } from './rules/index.ts';

/** A finder that is missing here still works, but it runs on the main thread at every reading. */
const FINDERS: readonly Finder<unknown>[] = [
  findImportChanges,
  findProtectedLines,
  findNames,
  findSymbols,
  ...RULE_FINDERS,
  ...FINDING_FINDERS,
  ...OVERVIEW_FINDERS,
];

/** A pure function of its input, so the result can be cached by content. It depends on no setting. */
export async function analyzeFile(input: FileInput, loadParser: LoadParser): Promise<FileAnalysis> {
  const syntax = await readSyntax(input, loadParser);
  if (!input.skipsParsing) syntax.outlines = await readOutlines(syntax, loadParser);
  return flatten(syntax, FINDERS);
}

/** Lays an analysis over its file's rows. It uses the analysis up. */
export function restoreSyntax(analysis: FileAnalysis, { file, sources }: FileInput): FileSyntax {
  return unflatten(analysis, FINDERS, file, sources);
}
