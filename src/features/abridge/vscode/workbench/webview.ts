import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';
import type * as z from 'zod';
import { showError } from './window.ts';

/** A view that shows one page of webview/. The HTML holds no data: that arrives in messages and is set as text. */
export abstract class WebviewPage<Message> implements vscode.WebviewViewProvider {
  protected view: vscode.WebviewView | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly page: 'panel' | 'provenance' | 'audit',
    private readonly messageSchema: z.ZodType<Message>,
  ) {}

  protected abstract receive(message: Message): Promise<unknown>;

  protected onVisibilityChange?(view: vscode.WebviewView): void;

  register(viewId: string): vscode.Disposable {
    const options = { webviewOptions: { retainContextWhenHidden: true } };
    return vscode.window.registerWebviewViewProvider(viewId, this, options);
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    this.loadPage(view.webview);
    const listeners = vscode.Disposable.from(
      view.onDidChangeVisibility(() => this.onVisibilityChange?.(view)),
      view.webview.onDidReceiveMessage((data: unknown) => {
        const message = this.messageSchema.safeParse(data).data;
        if (message) this.receive(message).catch(showError);
      }),
    );
    view.onDidDispose(() => {
      listeners.dispose();
      this.view = undefined;
    });
  }

  private loadPage(webview: vscode.Webview): void {
    const localUri = (name: string): vscode.Uri => vscode.Uri.joinPath(this.extensionUri, name);
    const asset = (name: string): string => webview.asWebviewUri(localUri(name)).toString();
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: ['dist', 'media'].map(localUri) };
    const nonce = randomBytes(16).toString('hex');
    const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
    const styles = [...new Set(['panel', this.page])].map(
      (name) => `<link rel="stylesheet" nonce="${nonce}" href="${asset(`media/${name}.css`)}">`,
    );
    webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Abridge</title>
    ${styles.join('')}
  </head>
  <body data-page="${this.page}">
    <main></main>
    <script nonce="${nonce}" src="${asset('dist/panel.js')}"></script>
  </body>
</html>`;
  }
}
