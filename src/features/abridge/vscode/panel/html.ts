import { randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

/** The page holds no data: that arrives in messages and is set as text. */
export function showPage(
  webview: vscode.Webview,
  extensionUri: vscode.Uri,
  page: 'panel' | 'provenance' | 'audit',
): void {
  const localResourceRoots = ['dist', 'media'].map((folder) => vscode.Uri.joinPath(extensionUri, folder));
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
  const nonce = randomBytes(16).toString('hex');
  const asset = (...parts: string[]): string =>
    webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, ...parts)).toString();
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
  const styles = [...new Set(['panel', page])].map(
    (name) => `<link rel="stylesheet" nonce="${nonce}" href="${asset('media', `${name}.css`)}">`,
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
  <body data-page="${page}">
    <main></main>
    <script nonce="${nonce}" src="${asset('dist', 'panel.js')}"></script>
  </body>
</html>`;
}
