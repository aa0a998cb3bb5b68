import * as vscode from 'vscode';
import { count } from '../../../../core/common/words.ts';
import { isChange, sideOf } from '../../../../core/diff/model.ts';
import { describeReason, signedCounts } from '../../../../core/reading/describe.ts';
import { countChanged } from '../../../../core/reading/inventory.ts';
import { totalOf, type ReasonTotal } from '../../../reading/receipt.ts';
import type { Editors } from '../document/editors.ts';
import { inertLabel } from '../inert.ts';
import type { Review } from '../review.ts';

/** Leads from a reason in the receipt to the lines that were folded for it. */
export async function showOmissions(editors: Editors, review: Review, { by, reason }: ReasonTotal): Promise<void> {
  const items = review.abridged.files.flatMap((entry) =>
    [...review.abridged.omittedRows(entry)].flatMap(([omission, rows]) => {
      const total = totalOf(omission);
      if (total.by !== by || total.reason !== reason || countChanged(omission) === 0) return [];
      const row = rows.find(isChange) ?? rows[0];
      return {
        label: inertLabel(`${entry.file.path}:${row[sideOf(row)]}`),
        description: inertLabel(
          `${signedCounts(omission)} ${omission.detail ?? (by === 'model' ? omission.reason : '')}`,
        ),
        ids: [omission.id],
        anchor: { entry, line: row.line },
      };
    }),
  );
  const [first] = items;
  if (!first) return;
  const all = {
    ...first,
    label: `Expand all ${count(items.length, 'place')}`,
    description: '',
    ids: items.flatMap(({ ids }) => ids),
  };
  const options = { placeHolder: inertLabel(`Folded as ${describeReason({ by, reason })}`), matchOnDescription: true };
  const picked = items.length === 1 ? first : await vscode.window.showQuickPick([all, ...items], options);
  if (!picked) return;
  await editors.setExpanded(review, picked.ids, true);
  await editors.show(review, picked.anchor);
}
