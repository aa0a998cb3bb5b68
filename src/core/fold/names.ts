// Names hunks: by the function or type that they change, or by a key path, a heading or a notebook's cell.
import { isBlank, isChange, rowSide, SIDES, type Hunk, type Row, type RowKind, type Side } from '../diff/model.ts';
import { isNotebookPath } from '../languages/paths.ts';
import type { HunkSymbols } from '../reading/inventory.ts';
import type { FileSyntax } from '../syntax/model.ts';
import type { NamedSpan } from '../syntax/outline.ts';
import { symbolName } from '../syntax/queries.ts';
import { findPassages } from './rules/formatting/outlined.ts';
import { nameCell, readNotebooks } from './rules/notebook.ts';

const MAX_NAME_LENGTH = 60;

/** Lines are counted from the start of the file's section. */
export function findSymbols(syntax: FileSyntax): HunkSymbols {
  const start = syntax.file.span?.start ?? 0;
  const nameByOutline = createNamer(syntax);
  const same = syntax.found(findPassages).filter(({ isSame }) => isSame);
  const reformatted = new Set(same.flatMap(({ lines }) => lines.map(({ row }) => row)));
  const symbols = syntax.file.hunks.flatMap((hunk): HunkSymbols => {
    const inCode = syntax.parsed ? nameCodeHunk(hunk, syntax) : undefined;
    if (inCode || !nameByOutline) return inCode === undefined ? [] : [[hunk.span.start, inCode]];
    const named = hunk.rows
      .filter((row) => isChange(row) && !isBlank(row))
      .map((row) => ({ row, name: nameByOutline(row) }));
    const edited = named.filter(({ row }) => !reformatted.has(row));
    const first = [...edited, ...named].find(({ name }) => name !== undefined);
    const turns = named.filter(({ name }, index) => name !== named[index - 1]?.name || index === 0);
    return [[hunk.span.start, first?.name ?? null], ...turns.map(({ row, name }) => [row.line, name ?? null] as const)];
  });
  return symbols.map(([line, name]) => [line - start, name]);
}

/** Returns undefined if the file has no outline. */
export function createNamer(syntax: FileSyntax): ((row: Row) => string | undefined) | undefined {
  const notebooks = isNotebookPath(syntax.file.path) ? readNotebooks(syntax) : undefined;
  if (notebooks) return (row) => nameCell(row, notebooks);
  if (!SIDES.some((side) => syntax.outlines[side]?.names.length)) return undefined;
  const index = (side: Side): string[] => indexNames(syntax.outlines[side]?.names ?? []);
  const names = { old: index('old'), new: index('new') };
  return (row) => names[rowSide(row)][row[rowSide(row)]];
}

/** A line takes the innermost name that reaches it from above, or else that of the first span that starts on it. */
function indexNames(spans: readonly NamedSpan[]): string[] {
  const names: string[] = [];
  let latest: NamedSpan | undefined;
  for (const span of spans) {
    const sharesLine = span.start === latest?.start;
    const name = shorten(span.name.replace(/\s+/g, ' '));
    for (let line = span.start + Number(sharesLine); line <= span.end; line++) names[line] = name;
    latest = span;
  }
  return names;
}

/** The end of a key path says the most. */
function shorten(name: string): string {
  if (name.length <= MAX_NAME_LENGTH) return name;
  const tail = /[.›] ?(.+)/.exec(name.slice(-MAX_NAME_LENGTH))?.[1];
  return tail ? `…${tail}` : name;
}

/** Gives the first symbol that a hunk changes, and how many others it changes too. A renamed one counts once. */
function nameCodeHunk({ rows }: Hunk, syntax: FileSyntax): string | null {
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
