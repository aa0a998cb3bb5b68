// The editor's Find sees only the visible text. This searches the whole change, and expands the omissions that hold a hit.
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { count, formatNumber, truncate } from '../../../../core/common/words.ts';
import { fileRows, MARKERS, rowSide, type Row } from '../../../../core/diff/model.ts';
import { describeReason } from '../../../../core/reading/describe.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Editors } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import { inertLabel } from '../workbench/inert.ts';
import { showPicker } from '../workbench/window.ts';

interface Hit {
  readonly entry: FileEntry;
  readonly row: Row;
  readonly column: number;
}

interface SearchItem extends vscode.QuickPickItem {
  readonly hits: readonly Hit[];
  readonly text: string;
}

const MAX_LISTED = 200;
const CHARACTERS_BEFORE_HIT = 40;
const MAX_LABEL_LENGTH = 160;

/** The argument may be the text to find, and then every hit is expanded. */
export async function searchChange(review: Review, argument: unknown, editors: Editors): Promise<void> {
  const chosen =
    typeof argument === 'string' ? { text: argument, hits: findHits(review, argument) } : await pickHits(review);
  if (!chosen) return;
  const { hits, text } = chosen;
  const first = hits[0] ?? refuse(`No line of the change holds "${text}".`);
  const visibleFiles = new Set(review.abridged.order);
  if (hits.some(({ entry }) => !visibleFiles.has(entry))) await editors.narrow(review, undefined);
  const omissions = new Set(hits.flatMap(({ row }) => review.abridged.omissionAt(row)?.id ?? []));
  await editors.setExpanded(review, [...omissions], true);
  const editor = await editors.show(review, { entry: first.entry, line: first.row.line });
  const cursor = editor.selection.active.line;
  // An expanded omission's marker stands for its first line, which comes right after it.
  const line = cursor + Number(review.getDocument(first.entry).rows[cursor]?.kind === 'marker');
  const start = editor.document.lineAt(line).text.toLowerCase().indexOf(text.toLowerCase(), first.column);
  // With the text selected, Find goes on to the next hit.
  if (start >= 0) editor.selection = new vscode.Selection(line, start, line, start + text.length);
}

/** Case counts only if the text has a capital. */
function findHits({ reading }: Review, text: string): Hit[] {
  const ignoresCase = text === text.toLowerCase();
  return (text === '' ? [] : reading.whole.order).flatMap((entry) =>
    fileRows(entry.file).flatMap((row) => {
      const column = (ignoresCase ? row.text.toLowerCase() : row.text).indexOf(text);
      return column < 0 ? [] : { entry, row, column };
    }),
  );
}

function listItems(review: Review, text: string): SearchItem[] {
  if (text === '') return [];
  const hits = findHits(review, text);
  if (hits.length === 0) return [{ label: 'No line of the change holds this', alwaysShow: true, hits, text }];
  const describeFold = ({ row }: Hit): string | undefined => {
    const omission = review.abridged.omissionAt(row);
    return omission && !review.isExpanded(omission.id) ? `folded: ${describeReason(omission)}` : undefined;
  };
  const cutShort = hits.length > MAX_LISTED ? `; the first ${MAX_LISTED} are listed` : '';
  const description = `${formatNumber(hits.filter(describeFold).length)} folded${cutShort}`;
  const all = { label: `Show ${count(hits.length, 'line')}`, description, hits };
  const each = hits.slice(0, MAX_LISTED).map((hit) => {
    const { entry, row, column } = hit;
    const isFarIn = column > CHARACTERS_BEFORE_HIT * 2;
    const excerpt = isFarIn ? `…${row.text.slice(column - CHARACTERS_BEFORE_HIT)}` : row.text.trim();
    const details = [`${entry.file.path}:${row[rowSide(row)]}`, describeFold(hit)].filter(Boolean);
    const label = inertLabel(MARKERS[row.kind] + truncate(excerpt, MAX_LABEL_LENGTH));
    return { label, description: inertLabel(details.join(' · ')), hits: [hit] };
  });
  return [all, ...each].map((item) => ({ ...item, text, alwaysShow: true }));
}

function pickHits(review: Review): Promise<SearchItem | undefined> {
  const picker = vscode.window.createQuickPick<SearchItem>();
  picker.placeholder = 'Search the whole change, folded lines too';
  // The editor's typings lack this option. Without it the hits are sorted by their text, not in reading order.
  Object.assign(picker, { sortByLabel: false });
  picker.onDidChangeValue((text) => {
    picker.items = listItems(review, text);
  });
  return showPicker(picker, (finish) =>
    picker.onDidAccept(() => {
      const [selected] = picker.selectedItems;
      // Enter can come before the list has caught up with the typing.
      const item = selected?.text === picker.value ? selected : listItems(review, picker.value)[0];
      if (item?.hits.length) finish(item);
    }),
  );
}
