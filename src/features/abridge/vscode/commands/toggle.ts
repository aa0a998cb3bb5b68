import type { Editors } from '../document/editors.ts';
import type { CursorTarget } from './target.ts';

export async function toggleOmission({ review, entry, row, omissions }: CursorTarget, editors: Editors): Promise<void> {
  const ids = omissions.map(({ id }) => id);
  const anyFolded = ids.some((id) => !review.isExpanded(id));
  await editors.setExpanded(review, ids, anyFolded);
  // A hint moves to the first line that it stood for. The cursor goes with it, so the same key folds it again.
  const line =
    omissions.flatMap(({ spans }) => spans).find(({ end }) => end >= (row?.line ?? 0))?.start ??
    omissions[0]?.spans[0]?.start;
  if (anyFolded) editors.moveCursor(review, { entry, line });
}
