import path from 'node:path';
import * as vscode from 'vscode';
import { globFor } from '../../../../core/common/globs.ts';
import { ruleNameSchema } from '../../../../core/fold/settings.ts';
import { foldCase } from '../../../reading/fold-case.ts';
import type { Editors } from '../document/editors.ts';
import type { Hosts } from '../hosts.ts';
import { inertLabel } from '../inert.ts';
import { addToSetting, settingsFolderFor } from '../settings.ts';
import { mainOmissionOf, type CursorTarget } from './target.ts';

/** "This Should Not Be Folded". Returns where the case was saved. Nothing is sent anywhere. */
export async function reportWrongFold(
  spot: CursorTarget,
  parts: { editors: Editors; hosts: Hosts; storage: vscode.Uri },
): Promise<vscode.Uri> {
  const { review, entry } = spot;
  const omission = mainOmissionOf(spot);
  await parts.editors.setExpanded(review, [omission.id], true);
  const bytes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Abridge: making a small case' },
    () => foldCase(review.reading, omission, parts.hosts.for(review.folder)),
  );
  const name = [omission.reason, path.posix.basename(entry.file.path), review.key.slice(0, 6), omission.id].join('-');
  const uri = vscode.Uri.joinPath(parts.storage, 'cases', `${name.replace(/[^\w.]+/g, '-').slice(-120)}.patch`);
  await vscode.workspace.fs.writeFile(uri, bytes);

  const rule = omission.by === 'rule' ? ruleNameSchema.safeParse(omission.reason).data : undefined;
  const offers = [
    {
      title: 'Always Show This File',
      act: () => addToSetting(review.folder, 'alwaysShow', globFor(entry.file.path)),
    },
    ...(rule ? [{ title: `Turn Off "${rule}"`, act: () => addToSetting(review.folder, 'disabledRules', rule) }] : []),
    { title: 'Open Case', act: () => vscode.commands.executeCommand('vscode.open', uri) },
  ];
  const message = [
    'Saved a case that reproduces this fold. It holds your code, and was sent nowhere.',
    ...(settingsFolderFor(review.folder, 'alwaysShow') ? ['Always showing the file edits .vscode/settings.json.'] : []),
  ].join(' ');
  // Not awaited: a notification may never be answered.
  Promise.resolve(vscode.window.showInformationMessage(inertLabel(message), ...offers))
    .then((offer) => offer?.act())
    .catch((error: unknown) => vscode.window.showErrorMessage(inertLabel(String(error))));
  return uri;
}
