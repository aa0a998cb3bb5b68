import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { fenced } from '../../../core/reading/markdown.ts';
import { errorLines } from '../../reading/errors.ts';

/** For quick picks and notifications, which turn `$(name)` into an icon and `[text](command:…)` into a link. */
export function inertLabel(text: string): string {
  return escapeLabel(text).replace(/([$\]])\(/g, '$1\u200a(');
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(inertLabel(errorLines(error, errorMessage(error)).join(' ')));
}

/** Markdown that reads as `text`. Entities have no meaning in it, whereas `appendText` lets addresses become links. */
export function inertMarkdown(text: string): string {
  return escapeLabel(text).replace(/^ |[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function paragraph(text: string): vscode.MarkdownString {
  return new vscode.MarkdownString(inertMarkdown(text));
}

export function codeBlock(lines: readonly string[], language: string): vscode.MarkdownString {
  return new vscode.MarkdownString(fenced(lines, language));
}

export function fencedDiff(rows: readonly string[], most: number, total = rows.length): vscode.MarkdownString {
  const rest = total > most ? [`… and ${count(total - most, 'more line')}`] : [];
  return codeBlock([...rows.slice(0, most), ...rest], 'diff');
}
