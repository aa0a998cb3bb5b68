// Captures the same selection again, and puts the reader back where they were.
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { isChange } from '../../../core/diff/model.ts';
import type { ReadingRow } from '../../../core/reading/layout.ts';
import { findSourceRow, type ReadingAnchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Editors } from '../../abridge/vscode/reviews/editors.ts';
import { toAnchor, type Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { isReadingUri } from '../../abridge/vscode/workbench/documents.ts';
import { confirm } from '../../abridge/vscode/workbench/window.ts';
import { fixSelectionBranch } from '../../snapshot/staleness.ts';
import { indexBlocks } from '../blocks.ts';
import { hasUnsavedComment } from './comments/boxes.ts';

export async function refreshReview(old: Review, { runner, editors }: SharedServices): Promise<void> {
  const { folder } = old;
  const selection = fixSelectionBranch(old.selection, old.reading.capture.scope);
  if (folder === null || !selection)
    refuse('A patch or an earlier run has nothing to refresh from. Abridge the change again.');
  if (hasUnsavedComment(old)) {
    const detail = 'Save it first, and it will follow its lines.';
    if (!(await confirm('A comment is not saved yet.', 'Discard It and Refresh', detail))) return;
  }
  const { depth } = old.reading.receipt.settings;
  await runner.run({ folder, selection }, { depth, open: (review) => takeOverTab(review, old, editors) });
}

async function takeOverTab(review: Review, old: Review, editors: Editors): Promise<void> {
  if (review.key === old.key) return editors.reveal(review);
  const editor = editors.findEditor(old);
  const open = editor && (await editors.lookUpSettled(editor.document));
  const cursor = await followRow(review, old, open?.rendered.rows[editor?.selection.active.line ?? 0]);
  const rowsAbove = editor && editor.selection.active.line - (editor.visibleRanges[0]?.start.line ?? 0);
  await editors.update(review, { folding: { full: old.folding.full, expanded: followExpanded(review, old) } });
  if (old.narrowed) await editors.narrow(review, old.narrowed.visit);
  const unread = review.findNextUnread();
  const anchor = cursor ?? (unread && toAnchor(unread));
  if (review.abridged.files.length > 0)
    await editors.show(review, anchor, { viewColumn: editor?.viewColumn, rowsAbove });
  const oldTabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && isReadingUri(input.uri, old.key));
  await vscode.window.tabGroups.close(oldTabs, true);
}

/** The cursor follows its line into the new review in the same way as a comment would. */
async function followRow(review: Review, old: Review, row: ReadingRow | undefined): Promise<ReadingAnchor | undefined> {
  if (!row || row.kind === 'envelope') return undefined;
  const source = row.kind === 'hunk' ? (row.rows.find(isChange) ?? row.rows[0]) : findSourceRow(row);
  const topic = await old.store.createTopic({ entry: row.entry, rows: source ? [source] : [] });
  const [place] = await review.store.placeTopics([topic]);
  if (!place?.entry) return undefined;
  const { entry } = place;
  const found = place.rows[0] ?? place.near;
  const hunk = row.kind === 'hunk' && found ? entry.hunks.find((each) => each.hunk.rows.includes(found)) : undefined;
  return { entry, line: hunk?.hunk.span.start ?? found?.line };
}

/** Returns the new review's omissions that hold lines which were expanded in the old one. */
function followExpanded(review: Review, old: Review): string[] {
  if (old.folding.expanded.length === 0) return [];
  const blocks = indexBlocks(review.abridged.diff);
  const ids = indexBlocks(old.abridged.diff).all.flatMap(({ rows, print }) =>
    rows.flatMap((row, offset) => {
      const wasExpanded = old.folding.expanded.includes(old.abridged.omissionAt(row)?.id ?? '');
      const same = wasExpanded ? blocks.find(print)?.rows[offset] : undefined;
      return (same && review.abridged.omissionAt(same)?.id) ?? [];
    }),
  );
  return [...new Set(ids)];
}
