// A lockfile becomes one row about its packages, apart from the lines that a summary would not give away.
import { fileRows, isChange, rowSide, type Row } from '../../../diff/model.ts';
import type { FileSyntax } from '../../../syntax/model.ts';
import type { AnalyzedDiff } from '../../analyzed-diff.ts';
import type { Draft } from '../draft.ts';
import { findEntry, readLockfile, type Sides } from './entries.ts';
import { findLockfileFormat } from './formats.ts';
import { findRisks } from './risks.ts';
import { summarise } from './summary.ts';

export function foldLockfiles({ files }: AnalyzedDiff, draft: Draft): void {
  for (const syntax of files) {
    const fold = syntax.found(findLockfileFold);
    if (!fold) continue;
    const rows = fileRows(syntax.file);
    const hidden = rows.filter((_, index) => fold.isHidden[index]);
    if (hidden.some(isChange)) draft.summarise(hidden, fold.detail);
    draft.keepRows(rows.filter(isChange));
  }
}

/** `isHidden` has an answer for each of the file's rows. */
export function findLockfileFold({
  file,
  sources,
}: Pick<FileSyntax, 'file' | 'sources'>): { isHidden: boolean[]; detail: string } | undefined {
  const format = findLockfileFormat(file);
  if (!format) return undefined;
  const sides = { old: readLockfile(file, 'old', format, sources), new: readLockfile(file, 'new', format, sources) };
  const rows = fileRows(file);
  const changed = rows.filter(isChange);
  if (format.onlyLines) {
    const hidden = findToolsRows(changed, format.onlyLines, sides);
    const detail = `indirect modules: ${summarise([...hidden], new Map(), sides)}`;
    return { isHidden: rows.map((row) => hidden.has(row)), detail };
  }
  const risks = findRisks(changed, sides);
  // A checksum means nothing without the name above it.
  const riskyEntries = new Set([...risks.keys()].map((row) => findEntry(row, sides)));
  const namesRisk = (row: Row): boolean =>
    findEntry(row, sides)?.firstLine === row[rowSide(row)] && riskyEntries.has(findEntry(row, sides));
  // Outside any package, the line above a risky one says what it belongs to.
  const above = new Set([...risks.keys()].flatMap((row) => (findEntry(row, sides) ? [] : row.line - 1)));
  return {
    isHidden: rows.map((row) => !risks.has(row) && !namesRisk(row) && (isChange(row) || !above.has(row.line))),
    detail: summarise(changed, risks, sides),
  };
}

/** A manifest is read like any other file, apart from the packages that appear only on lines that its tool keeps. */
function findToolsRows(changed: readonly Row[], toolsLine: RegExp, sides: Sides): Set<Row> {
  const chosen = new Set(changed.filter(({ text }) => !toolsLine.test(text)).map((row) => findEntry(row, sides)?.name));
  const isOnlyTools = (row: Row): boolean => {
    const entry = findEntry(row, sides);
    return toolsLine.test(row.text) && !!entry && !chosen.has(entry.name);
  };
  return new Set(changed.filter(isOnlyTools));
}
