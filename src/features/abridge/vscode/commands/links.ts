// From one end of a move to the other, and between an example and the places that it stands for.
import * as vscode from 'vscode';
import { Refusal } from '../../../../core/common/errors.ts';
import type { Link } from '../../../../core/plan/plan.ts';
import type { Editors } from '../document/editors.ts';
import { inertLabel } from '../inert.ts';
import type { Review } from '../review.ts';
import type { CursorTarget } from './target.ts';

export async function followLink({ review, row, omissions }: CursorTarget, editors: Editors): Promise<void> {
  const remarks = row ? review.abridged.remarksOn(row) : [];
  const links = [...omissions, ...remarks].flatMap((each) => each.links ?? []);
  if (links.length === 0) throw new Refusal('invalid_request', 'This row links to no other.');
  const link = links.length === 1 ? links[0] : await pickLink(links);
  if (link) await goToLine(review, link.line, editors);
}

/** What is folded there is expanded, since the reader came to see it. */
export async function goToLine(review: Review, line: number, editors: Editors): Promise<void> {
  const entry = review.abridged.fileAt(line);
  if (!entry) return;
  const omission = review.abridged.omissionAt({ line });
  if (omission) await editors.setExpanded(review, [omission.id], true);
  await editors.show(review, { entry, line });
}

function pickLink(links: readonly Link[]): Thenable<Link | undefined> {
  const choices = links.map(({ label, line }) => ({ label: inertLabel(label), line }));
  return vscode.window.showQuickPick(choices, { placeHolder: 'Go to' });
}
