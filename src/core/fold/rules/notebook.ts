// A notebook shows its cells' source. Outputs, counts and metadata become one row that says which of them changed.
import { groupBy, memoized } from '../../common/collections.ts';
import { count } from '../../common/words.ts';
import { fileRows, isChange, isRegularFile, rowSide, SIDES, type Row, type Side } from '../../diff/model.ts';
import { findChanges } from '../../diff/pairs.ts';
import { readNotebook, type Notebook, type NotebookLine } from '../../formats/notebook.ts';
import { isNotebookPath } from '../../languages/paths.ts';
import type { FileSyntax } from '../../syntax/model.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import type { Draft } from './draft.ts';

type Notebooks = Readonly<Record<Side, Notebook>>;

const NO_NOTEBOOK: Notebook = { lines: [], cellTypes: [], tags: [] };
const NO_TAGS = /^\s*"tags": \[\],?\s*$/;
/** In a patch, only these lines say by themselves what they are. */
const OUTPUT_ROW = /^\s*"(?:image\/(?:png|jpeg|gif)": "[\w+/=]*(?:\\n)?"|execution_count": (?:\d+|null)),?\s*$/;

export function foldNotebooks({ files }: AnalyzedDiff, draft: Draft): void {
  for (const syntax of files) {
    const fold = syntax.found(findNotebookFold);
    if (!fold) continue;
    const rows = fileRows(syntax.file);
    const hidden = rows.filter((_, index) => fold.isHidden[index]);
    if (hidden.some(isChange)) draft.summarise(hidden, fold.detail);
    draft.keepRows(rows.filter(isChange));
  }
}

/** Returns undefined unless both sides are known and are JSON. */
export const readNotebooks = memoized((syntax: FileSyntax): Notebooks | undefined => {
  const [old, current] = SIDES.map((side) => {
    if (syntax.file.status === (side === 'old' ? 'added' : 'deleted')) return NO_NOTEBOOK;
    const text = isNotebookPath(syntax[side].path) ? syntax[side].text : undefined;
    return text === undefined ? undefined : readNotebook(text);
  });
  return old && current && { old, new: current };
});

/** `isHidden` has an answer for each of the file's rows. */
export function findNotebookFold(syntax: FileSyntax): { isHidden: boolean[]; detail: string } | undefined {
  const { file } = syntax;
  if (!isNotebookPath(file.path) || !isNotebookPath(syntax.old.path) || !isRegularFile(file)) return undefined;
  const rows = fileRows(file);
  const notebooks = readNotebooks(syntax);
  if (!notebooks)
    return { isHidden: rows.map(({ text }) => OUTPUT_ROW.test(text)), detail: 'pictures and execution counts' };
  const tellingTypes = findTellingTypes(syntax, notebooks);
  const isHidden = (row: Row): boolean => {
    const { part = 'other', label } = findLine(row, notebooks) ?? {};
    if (label === 'kernelspec' && (file.status === 'added' || file.status === 'deleted')) return true;
    if (part === 'type') return !tellingTypes.has(row);
    return part === 'other' ? NO_TAGS.test(row.text) : part !== 'source';
  };
  return { isHidden: rows.map(isHidden), detail: describeRows(rows.filter(isChange).filter(isHidden), notebooks) };
}

/** Returns "cell 3", or "cell 3 (markdown)". */
export function nameCell(row: Row, notebooks: Notebooks): string {
  const cell = findLine(row, notebooks)?.cell;
  const type = notebooks[rowSide(row)].cellTypes[cell ?? -1] ?? 'code';
  return cell === undefined ? 'the notebook' : `cell ${cell + 1}${type === 'code' ? '' : ` (${type})`}`;
}

function findLine(row: Row, notebooks: Notebooks): NotebookLine | undefined {
  return notebooks[rowSide(row)].lines[row[rowSide(row)] - 1];
}

/** A heading gives the type of a whole new cell. Where a cell was split, joined or given another type, its row has to. */
function findTellingTypes(syntax: FileSyntax, notebooks: Notebooks): Set<Row> {
  const findCellsWithUnchangedSource = (side: Side): Set<number | undefined> => {
    const changed = new Set(syntax[side].changedLines.map(({ number }) => number));
    const lines = notebooks[side].lines.filter((line, index) => line?.part === 'source' && !changed.has(index + 1));
    return new Set(lines.map((line) => line?.cell));
  };
  const kept = { old: findCellsWithUnchangedSource('old'), new: findCellsWithUnchangedSource('new') };
  const telling = syntax.file.hunks.flatMap(findChanges).flatMap(({ removed, added }) => {
    const types = [...removed, ...added].filter((row) => findLine(row, notebooks)?.part === 'type');
    const isReplaced = new Set(types.map(({ kind }) => kind)).size > 1;
    const differ = new Set(types.map(({ text }) => text.trim())).size > 1;
    return types.filter((row) => (isReplaced ? differ : kept[rowSide(row)].has(findLine(row, notebooks)?.cell)));
  });
  return new Set(telling);
}

function describeRows(rows: readonly Row[], notebooks: Notebooks): string {
  const byPart = groupBy(rows, (row) => findLine(row, notebooks)?.part);
  const listLabels = (some: readonly Row[] = []): string =>
    [...new Set(some.flatMap((row) => findLine(row, notebooks)?.label ?? []))].join(', ');
  const describeOutputs = (some: readonly Row[], verb: string): string => {
    const cells = [...new Set(some.map((row) => (findLine(row, notebooks)?.cell ?? 0) + 1))];
    const kinds = listLabels(some);
    return `${verb} in ${cells.length === 1 ? 'cell' : 'cells'} ${cells.join(', ')}${kinds && ` (${kinds})`}`;
  };
  const outputs = groupBy(byPart.get('outputs') ?? [], ({ kind }) => kind);
  const [added, removed] = [outputs.get('added'), outputs.get('removed')];
  const [before, after] = SIDES.map((side) => notebooks[side].cellTypes.length);
  // Git may leave a tag's lines unchanged while the cell around them changes.
  const [wasTagged, isTagged] = SIDES.map((side) => notebooks[side].tags.join(', '));
  const parts = [
    !!before && !!after && wasTagged !== isTagged && `tags were ${wasTagged || 'none'}, now ${isTagged || 'none'}`,
    !!before && !!after && before !== after && `${before} → ${count(after, 'cell')}`,
    added ? describeOutputs(added, 'new outputs') : removed && describeOutputs(removed, 'outputs removed'),
    added && removed && `earlier outputs (${listLabels(removed) || 'empty'})`,
    byPart.has('count') && 'execution counts',
    byPart.has('id') && 'cell ids',
    byPart.has('metadata') && `metadata (${listLabels(byPart.get('metadata'))})`,
  ];
  return parts.filter(Boolean).join('; ') || 'the JSON around the cells';
}
