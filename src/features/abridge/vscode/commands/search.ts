// The editor's Find sees only what is on show. This searches the whole change, and opens the omissions that hold a hit.
import * as vscode from 'vscode';
import { Refusal } from '../../../../core/common/errors.ts';
import { count, formatNumber, truncate } from '../../../../core/common/words.ts';
import { fileRows, MARKERS, sideOf, type Row } from '../../../../core/diff/model.ts';
import { describeReason } from '../../../../core/reading/describe.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Editors } from '../document/editors.ts';
import { inertLabel } from '../inert.ts';
import type { Review } from '../review.ts';

interface Hit {
  readonly entry: FileEntry;
  readonly row: Row;
  readonly column: number;
}

interface Choice extends vscode.QuickPickItem {
  readonly hits: readonly Hit[];
  readonly text: string;
}

const MAX_LISTED = 200;
const BEFORE_HIT = 40;
const MAX_LABEL_LENGTH = 160;

/** The argument may be the text to find, and then every hit is expanded. */
export async function searchChange(review: Review, argument: unknown, editors: Editors): Promise<void> {
  const choice =
    typeof argument === 'string' ? { text: argument, hits: hitsOf(review, argument) } : await pickHits(review);
  if (!choice) return;
  const { hits, text } = choice;
  const [first] = hits;
  if (!first) throw new Refusal('invalid_request', `No line of the change holds "${text}".`);
  const onShow = new Set(review.abridged.order);
  if (hits.some(({ entry }) => !onShow.has(entry))) await editors.narrow(review, undefined);
  await editors.setExpanded(
    review,
    [...new Set(hits.flatMap(({ row }) => review.abridged.omissionAt(row)?.id ?? []))],
    true,
  );
  const editor = await editors.show(review, { entry: first.entry, line: first.row.line });
  const { line: shown } = editor.selection.active;
  // An open omission's marker stands for its first line, which comes right after it.
  const line = shown + Number(review.documentFor(first.entry).rows[shown]?.kind === 'marker');
  const at = editor.document.lineAt(line).text.toLowerCase().indexOf(text.toLowerCase(), first.column);
  // With the text selected, Find goes on to the next hit.
  if (at >= 0) editor.selection = new vscode.Selection(line, at, line, at + text.length);
}

/** Case counts only if the text has a capital. */
function hitsOf({ reading }: Review, text: string): Hit[] {
  const fold = text === text.toLowerCase() ? (line: string): string => line.toLowerCase() : String;
  return (text === '' ? [] : reading.whole.order).flatMap((entry) =>
    fileRows(entry.file).flatMap((row) => {
      const column = fold(row.text).indexOf(text);
      return column < 0 ? [] : { entry, row, column };
    }),
  );
}

function choicesFor(review: Review, text: string): Choice[] {
  const hits = hitsOf(review, text);
  if (hits.length === 0)
    return text === '' ? [] : [{ label: 'No line of the change holds this', alwaysShow: true, hits, text }];
  const foldedAs = ({ row }: Hit): string | undefined => {
    const omission = review.abridged.omissionAt(row);
    return omission && !review.isExpanded(omission.id) ? `folded: ${describeReason(omission)}` : undefined;
  };
  const listed = hits.length > MAX_LISTED ? `; the first ${MAX_LISTED} are listed` : '';
  const all = {
    label: `Show ${count(hits.length, 'line')}`,
    description: `${formatNumber(hits.filter(foldedAs).length)} folded${listed}`,
    hits,
  };
  const each = hits.slice(0, MAX_LISTED).map((hit) => {
    const { entry, row, column } = hit;
    const excerpt = column > BEFORE_HIT * 2 ? `…${row.text.slice(column - BEFORE_HIT)}` : row.text.trim();
    return {
      label: inertLabel(MARKERS[row.kind] + truncate(excerpt, MAX_LABEL_LENGTH)),
      description: inertLabel([`${entry.file.path}:${row[sideOf(row)]}`, foldedAs(hit)].filter(Boolean).join(' · ')),
      hits: [hit],
    };
  });
  return [all, ...each].map((choice) => ({ ...choice, text, alwaysShow: true }));
}

function pickHits(review: Review): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  picker.placeholder = 'Search the whole change, folded lines too';
  // Missing from the editor's typings. Without it the hits are listed by their text, not in reading order.
  Object.assign(picker, { sortByLabel: false });
  picker.onDidChangeValue((text) => (picker.items = choicesFor(review, text)));
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const [selected] = picker.selectedItems;
      // Enter can come before the list has caught up with the typing.
      const choice = selected?.text === picker.value ? selected : choicesFor(review, picker.value)[0];
      if (!choice?.hits.length) return;
      resolve(choice);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}
