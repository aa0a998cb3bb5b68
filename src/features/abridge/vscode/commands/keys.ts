// Lists what can be done in a reading diff, each with its key, and does what is chosen.
import * as vscode from 'vscode';
import * as z from 'zod';

const manifestSchema = z.object({
  contributes: z.object({
    commands: z.array(z.object({ command: z.string(), title: z.string() })),
    keybindings: z.array(z.object({ command: z.string(), key: z.string() })),
  }),
});

/** These have no key, and the palette leaves them out. */
const OTHERS = {
  'at the cursor': [
    'replyToComment',
    'resolveComment',
    'reopenComment',
    'editComment',
    'deleteComment',
    'stopAgent',
    'sendElsewhere',
    'shouldNotBeFolded',
  ],
  'a pull request': ['submitReview', 'sinceLastReview'],
  'the tree': ['groupBy', 'viewByFolder', 'viewInReadingOrder', 'hideRead', 'showRead', 'closeReview'],
  'models and agents': ['refineWithQuestion', 'copyPacket', 'findTranscripts', 'attachEvidence'],
};

export async function showKeys({ extension }: vscode.ExtensionContext): Promise<void> {
  const { commands, keybindings } = manifestSchema.parse(extension.packageJSON).contributes;
  const toItem = (command: string, key?: string): vscode.QuickPickItem & { command?: string } => ({
    label: commands.find((each) => each.command === command)?.title ?? command,
    description: key?.replace('shift+/', '?').replace(/\b[a-z]/g, (letter) => letter.toUpperCase()),
    command,
  });
  const items = [
    ...keybindings
      .filter(({ command }) => command !== 'abridge.showKeys')
      .map(({ command, key }) => toItem(command, key)),
    ...Object.entries(OTHERS).flatMap(([label, names]) => [
      { label, kind: vscode.QuickPickItemKind.Separator, command: undefined },
      ...names.map((name) => toItem(`abridge.${name}`)),
    ]),
  ];
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'The keys of a reading diff' });
  if (picked?.command) await vscode.commands.executeCommand(picked.command);
}
