// Captures the same selection again, and puts the reader where they were.
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { isChange } from '../../../core/diff/model.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import { sourceRowOf, type Anchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Runner } from '../../abridge/vscode/runner.ts';
import { isReadingOf } from '../../abridge/vscode/uris.ts';
import { sameSelection } from '../../snapshot/staleness.ts';
import { blocksOf } from '../blocks.ts';
import { hasUnsavedComment } from './comments/boxes.ts';
import { anchorOf, nextUnread } from './stops.ts';

export async function refresh(old: Review, runner: Runner, editors: Editors): Promise<void> {
  const [{ folder }, selection] = [old, sameSelection(old.selection, old.reading.capture.scope)];
  if (folder === null || !selection) {
    throw new Refusal(
      'invalid_request',
      'A patch or an earlier run has nothing to refresh from. Abridge the change again.',
    );
  }
  if (hasUnsavedComment(old) && !(await mayDropComment())) return;
  const open = async (review: Review): Promise<void> => {
    if (review.key === old.key) return editors.reveal(review);
    const editor = editors.editorOf(old);
    const shown = editor && (await editors.settled(editor.document));
    const anchor = await placeIn(review, old, shown?.rendered, editor?.selection.active.line);
    const rowsAbove = editor && editor.selection.active.line - (editor.visibleRanges[0]?.start.line ?? 0);
    await editors.update(review, { folding: { full: old.folding.full, expanded: stillExpanded(review, old) } });
    if (old.narrowed) await editors.narrow(review, old.narrowed.look);
    const unread = nextUnread(review);
    const place = anchor ?? (unread && anchorOf(unread));
    if (review.abridged.files.length > 0)
      await editors.show(review, place, { viewColumn: editor?.viewColumn, rowsAbove });
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const isOld = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputText && isReadingOf(old.key, input.uri);
    await vscode.window.tabGroups.close(tabs.filter(isOld), true);
  };
  await runner.run({ folder, selection }, { depth: old.reading.receipt.settings.depth, open });
}

async function mayDropComment(): Promise<boolean> {
  const options = { modal: true, detail: 'Save it first, and it will follow its lines.' };
  return !!(await vscode.window.showWarningMessage('A comment is not saved yet.', options, 'Discard It and Refresh'));
}

/** The cursor follows its line as a comment would. */
async function placeIn(
  review: Review,
  old: Review,
  rendered: ReturnType<Review['documentFor']> | undefined,
  index = 0,
): Promise<Anchor | undefined> {
  const row = rendered?.rows[index];
  if (!row || row.kind === 'envelope') return undefined;
  const source = row.kind === 'hunk' ? (row.rows.find(isChange) ?? row.rows[0]) : sourceRowOf(row);
  const topic = await old.notebook.topicFor({ entry: row.entry, rows: source ? [source] : [] });
  const [place] = await review.notebook.placesOf([topic]);
  if (!place?.entry) return undefined;
  const { entry } = place;
  const found = place.rows[0] ?? place.near;
  const hunk = row.kind === 'hunk' && found ? entry.hunks.find((each) => each.hunk.rows.includes(found)) : undefined;
  return { entry, line: hunk?.hunk.span.start ?? found?.line };
}

function stillExpanded(review: Review, old: Review): string[] {
  if (old.folding.expanded.length === 0) return [];
  const blocks = blocksOf(review.abridged.diff);
  const ids = blocksOf(old.abridged.diff).all.flatMap(({ rows, print }) =>
    rows.flatMap((row, offset) => {
      const wasOpen = old.folding.expanded.includes(old.abridged.omissionAt(row)?.id ?? '');
      const same = wasOpen ? blocks.find(print)?.rows[offset] : undefined;
      return (same && review.abridged.omissionAt(same)?.id) ?? [];
    }),
  );
  return [...new Set(ids)];
}
