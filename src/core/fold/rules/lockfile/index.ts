import { fileRows, isChange, sideOf, type Row } from '../../../diff/model.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { readLockfile, type Entry } from './entries.ts';
import { lockfileFormatOf } from './formats.ts';
import { riskyRowTest, type Sides } from './risks.ts';
import { summarise } from './summary.ts';

/** A lockfile becomes one row about its packages, apart from the lines that a summary would not give away. */
export function lockfiles({ diff, sources }: RuleInput, draft: Draft): void {
  for (const file of diff.files) {
    const format = lockfileFormatOf(file);
    if (!format) continue;
    const sides = { old: readLockfile(file, 'old', format, sources), new: readLockfile(file, 'new', format, sources) };
    const rows = fileRows(file);
    const changed = rows.filter(isChange);
    if (format.onlyLines) foldPartOf(changed, format.onlyLines, sides, draft);
    else foldAll(rows, sides, draft);
    draft.keep(changed);
  }
}

function entryOf(row: Row, sides: Sides): Entry | undefined {
  return sides[sideOf(row)].entryAt.get(row[sideOf(row)]);
}

function foldAll(rows: readonly Row[], sides: Sides, draft: Draft): void {
  const changed = rows.filter(isChange);
  const riskOf = riskyRowTest(sides);
  const risks = new Map(
    changed.flatMap((row) => [riskOf(row)].flatMap((risk) => (risk ? [[row, risk] as const] : []))),
  );
  // A checksum means nothing without the name above it.
  const riskyEntries = new Set([...risks.keys()].map((row) => entryOf(row, sides)));
  const namesRisk = (row: Row): boolean =>
    entryOf(row, sides)?.firstLine === row[sideOf(row)] && riskyEntries.has(entryOf(row, sides));
  // Outside any package, the line above says whose it is.
  const above = new Set([...risks.keys()].flatMap((row) => (entryOf(row, sides) ? [] : row.line - 1)));
  const hidden = rows.filter((row) => !risks.has(row) && !namesRisk(row) && (isChange(row) || !above.has(row.line)));
  if (hidden.some(isChange)) draft.summarise(hidden, summarise(changed, risks, sides));
}

/** A manifest is read like any other file, apart from the packages that are on its tool's lines alone. */
function foldPartOf(changed: readonly Row[], lines: RegExp, sides: Sides, draft: Draft): void {
  const chosen = new Set(changed.filter(({ text }) => !lines.test(text)).map((row) => entryOf(row, sides)?.name));
  const hidden = changed.filter(
    (row) => lines.test(row.text) && entryOf(row, sides) && !chosen.has(entryOf(row, sides)?.name),
  );
  if (hidden.length > 0) draft.summarise(hidden, `indirect modules: ${summarise(hidden, new Map(), sides)}`);
}
