// What the reader can do with a row of the reading diff.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { exactGlob } from '../../../../core/common/globs.ts';
import { ruleNameSchema } from '../../../../core/fold/settings.ts';
import { countChanged } from '../../../../core/reading/inventory.ts';
import type { Omission } from '../../../../core/reading/omission.ts';
import { foldCase } from '../../../reading/fold-case.ts';
import { isImageRow } from '../document/reading-document.ts';
import type { Editors } from '../reviews/editors.ts';
import type { SharedServices } from '../services.ts';
import { toUri } from '../workbench/documents.ts';
import { inertLabel } from '../workbench/inert.ts';
import { addToSetting, isInWorkspace } from '../workbench/settings.ts';
import { pickOne } from '../workbench/window.ts';
import type { CursorTarget } from './target.ts';

/** A click toggles an omission, follows the overview or opens an image. The editor reports the click only as a cursor move. */
export function registerClicks(editors: Editors): vscode.Disposable {
  return vscode.window.onDidChangeTextEditorSelection(async ({ textEditor, selections, kind }) => {
    const [selection, ...others] = selections;
    if (kind !== vscode.TextEditorSelectionChangeKind.Mouse || !selection?.isEmpty || others.length > 0) return;
    const open = editors.lookUp(textEditor.document);
    const row = open?.rendered.rows[selection.active.line];
    if (open?.rendered.overview.has(selection.active.line))
      await vscode.commands.executeCommand('abridge.toggleOmission');
    if (isImageRow(row)) await vscode.commands.executeCommand('abridge.openFile');
    if (!open || row?.kind !== 'marker') return;
    const { entry, gap } = row;
    await editors.setExpanded(open.review, [gap.omission.id], !gap.open);
    // The lines of such an omission are not where its marker was.
    if (gap.omission.form === 'apart' && !gap.open) editors.moveCursor(open.review, { entry, line: gap.rows[0].line });
  });
}

export async function toggleOmission({ review, entry, row, omissions }: CursorTarget, editors: Editors): Promise<void> {
  const ids = omissions.map(({ id }) => id);
  const isAnyFolded = ids.some((id) => !review.isExpanded(id));
  await editors.setExpanded(review, ids, isAnyFolded);
  // A hint moves to the first line that it stood for. The cursor goes with it, so that the same key folds it again.
  const spans = omissions.flatMap((omission) => omission.spans);
  const span = spans.find(({ end }) => end >= (row?.line ?? 0)) ?? omissions[0]?.spans[0];
  if (isAnyFolded) editors.moveCursor(review, { entry, line: span?.start });
}

/** Goes from one end of a move to the other, or between an example and the places that it stands for. */
export async function followLink({ review, row, omissions }: CursorTarget, editors: Editors): Promise<void> {
  const remarks = row ? review.abridged.remarksOn(row) : [];
  const links = [...omissions, ...remarks].flatMap((each) => each.links ?? []);
  if (links.length === 0) refuse('This row links to no other.');
  const link = await pickOne(links, { placeHolder: 'Go to' }, ({ label }) => ({ label: inertLabel(label) }));
  if (link) await editors.goToLine(review, link.line);
}

export async function openOmission(target: CursorTarget): Promise<void> {
  const address = { kind: 'omission', review: target.review.key, omission: findLargestOmission(target).id } as const;
  await vscode.commands.executeCommand('vscode.open', toUri(address, `omitted from/${target.entry.file.path}.diff`));
}

/** Runs "This Should Not Be Folded", and returns where the case was saved. Nothing is sent anywhere. */
export async function reportWrongFold(target: CursorTarget, services: SharedServices): Promise<vscode.Uri> {
  const { context, editors, hosts } = services;
  const { review, entry } = target;
  const omission = findLargestOmission(target);
  await editors.setExpanded(review, [omission.id], true);
  const bytes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Abridge: making a small case' },
    () => foldCase(review.reading, omission, hosts.for(review.folder)),
  );
  const name = [omission.reason, path.posix.basename(entry.file.path), review.key.slice(0, 6), omission.id].join('-');
  const fileName = `${name.replace(/[^\w.]+/g, '-').slice(-120)}.patch`;
  const uri = vscode.Uri.joinPath(context.globalStorageUri, 'cases', fileName);
  await vscode.workspace.fs.writeFile(uri, bytes);

  const rule = omission.by === 'rule' ? ruleNameSchema.safeParse(omission.reason).data : undefined;
  const offers = [
    {
      title: 'Always Show This File',
      act: () => addToSetting(review.folder, 'alwaysShow', exactGlob(entry.file.path)),
    },
    ...(rule ? [{ title: `Turn Off "${rule}"`, act: () => addToSetting(review.folder, 'disabledRules', rule) }] : []),
    { title: 'Open Case', act: () => vscode.commands.executeCommand('vscode.open', uri) },
  ];
  const saved = 'Saved a case that reproduces this fold. It holds your code, and was sent nowhere.';
  const warning = isInWorkspace(review.folder) ? ' Always showing the file edits .vscode/settings.json.' : '';
  // The command does not wait, since a notification may never be answered.
  Promise.resolve(vscode.window.showInformationMessage(saved + warning, ...offers))
    .then((offer) => offer?.act())
    .catch((error: unknown) => vscode.window.showErrorMessage(inertLabel(String(error))));
  return uri;
}

function findLargestOmission({ omissions }: CursorTarget): Omission {
  const [largest] = omissions.toSorted((a, b) => countChanged(b) - countChanged(a));
  return largest ?? refuse('Nothing is omitted at this row. Rows with an omission show ▸.');
}
