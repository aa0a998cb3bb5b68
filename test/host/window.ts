import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { eventually } from '../support/eventually.ts';

export const command = vscode.commands.executeCommand;
export const editor = () => vscode.window.activeTextEditor;
/** A reading diff's rows come without the margin of their line numbers. */
export const shownText = ({ languageId, getText } = editor().document) =>
  languageId === 'abridge' ? getText().replace(/^\t+/gm, '') : getText();
export const lines = () => shownText().split('\n');
export const cursorLine = () => lines()[editor().selection.active.line];
export const closeAll = () => command('workbench.action.closeAllEditors');
export const shows = (pattern) => eventually(() => assert.match(shownText(), pattern));

export function putCursorOn(text) {
  const row = lines().findIndex((line) => line.includes(text));
  assert.ok(row >= 0, `no row holds ${text}`);
  editor().selection = new vscode.Selection(row, 0, row, 0);
  return row;
}
