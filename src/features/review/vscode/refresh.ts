// Captures the same selection again, and puts the reader back where they were.
import { refuse } from '../../../core/common/errors.ts';
import type { ReadingRow } from '../../../core/reading/layout.ts';
import { findSourceRow, type ReadingAnchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Editors } from '../../abridge/vscode/reviews/editors.ts';
import { AS_FOLDED, toAnchor, type Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { fixSelectionBranch } from '../../snapshot/staleness.ts';
import { indexBlocks } from '../blocks.ts';

export async function refreshReview(old: Review, { runner, editors }: SharedServices): Promise<void> {
  const { folder } = old;
  const selection = fixSelectionBranch(old.selection, old.reading.capture.scope);
  if (folder === null || !selection)
    refuse('A patch or an earlier run has nothing to refresh from. Abridge the change again.');
  await runner.run(
    { folder, selection },
    { replaces: old, open: (review, preserveFocus) => takeOverTab(review, old, editors, preserveFocus) },
  );
}

async function takeOverTab(review: Review, old: Review, editors: Editors, preserveFocus: boolean): Promise<void> {
  if (review.key === old.key) return editors.reveal(review, { preserveFocus });
  const editor = editors.findEditor(old);
  const open = editor && (await editors.lookUpSettled(editor.document));
  const cursor = await followRow(review, old, open?.rendered.rows[editor?.selection.active.line ?? 0]);
  const rowsAbove = editor && editor.selection.active.line - (editor.visibleRanges[0]?.start.line ?? 0);
  await editors.update(review, {
    folding: { ...AS_FOLDED, full: old.folding.full, expanded: followExpanded(review, old) },
  });
  if (old.narrowed) await editors.narrow(review, old.narrowed.visit);
  const unread = review.findNextUnread();
  const anchor = cursor ?? (unread && toAnchor(unread));
  const options = { viewColumn: editor?.viewColumn, rowsAbove, isSideBySide: editors.isSideBySide(old), preserveFocus };
  if (review.abridged.files.length > 0) await editors.show(review, anchor, options);
}

/** The cursor follows its line into the new review in the same way as a comment would. */
async function followRow(review: Review, old: Review, row: ReadingRow | undefined): Promise<ReadingAnchor | undefined> {
  if (!row || row.kind === 'envelope') return undefined;
  const source = row.kind === 'line' && row.isOutside ? row.hunk.hunk.rows[0] : findSourceRow(row);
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
