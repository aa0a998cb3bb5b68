// Read-only text in a language with no grammar and no links, so that nothing it quotes can act.
import * as vscode from 'vscode';
import { escapeForTerminal } from '../../../core/diff/escape.ts';
import { TEXT_SCHEME } from './ids.ts';
import { pathFor } from './uris.ts';

const GONE = 'This text was kept only until its window closed. Run its command again.';

export class PlainDocuments {
  private readonly texts = new Map<string, string>();

  textOf({ query }: vscode.Uri): string {
    return this.texts.get(query) ?? GONE;
  }

  /** With a line to go to, it opens in place, with its lines numbered. */
  async show(title: string, text: string, line?: number): Promise<void> {
    const query = String(Date.now());
    // The editor would end a line at a lone carriage return, and so miscount them.
    this.texts.set(query, text.split('\n').map(escapeForTerminal).join('\n'));
    const opened = await vscode.workspace.openTextDocument(
      vscode.Uri.from({ scheme: TEXT_SCHEME, path: pathFor(title), query }),
    );
    const document = await vscode.languages.setTextDocumentLanguage(opened, TEXT_SCHEME);
    if (line === undefined) {
      await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preview: false });
      return;
    }
    const selection = new vscode.Range(line - 1, 0, line - 1, 0);
    const editor = await vscode.window.showTextDocument(document, { selection });
    editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.On };
  }
}
