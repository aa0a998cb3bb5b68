// Keeps text from a diff, a ref or a model from acting in the editor's views.
import * as vscode from 'vscode';
import { count } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { codeSpan, fenced } from '../../../../core/reading/markdown.ts';

/** For quick picks and notifications, which turn `$(name)` into an icon and `[text](command:…)` into a link. */
export function inertLabel(text: string): string {
  return escapeLabel(text).replace(/([$\]])\(/g, '$1\u200a(');
}

/** Returns Markdown that reads as `text`. It uses entities, because `appendText` lets addresses become links. */
export function inertMarkdown(text: string): string {
  return escapeLabel(text).replace(/^ |[!-/:-@[-`{-~]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function paragraph(text: string): vscode.MarkdownString {
  return new vscode.MarkdownString(inertMarkdown(text));
}

/** Keeps the code and the bold type of an outsider's Markdown. All else, links and images too, reads as it was written. */
export function inertProse(text: string): vscode.MarkdownString {
  const renderLine = (line: string): string =>
    line.replace(/(`+)(.+?)\1|\*\*(\S(?:.*?\S)?)\*\*|[^`*]+|./gs, (all, _, code?: string, bold?: string) =>
      code ? codeSpan(code) : bold ? `**${renderLine(bold)}**` : inertMarkdown(all),
    );
  // A fence that is still open runs to the end, as while a reply is coming in.
  const blocks = text
    .trimEnd()
    .replaceAll('\r\n', '\n')
    .matchAll(/^ *(`{3,}|~{3,}) *([\w+#-]*)[^`\n]*\n([^]*?)(?:\n *\1 *$|(?![^]))|^.*$/gm);
  const rendered = [...blocks].map(([line, fence, language = '', code = '']) =>
    fence ? `\n${fenced(code.split('\n'), language)}\n` : `${renderLine(line)}  `,
  );
  return new vscode.MarkdownString(rendered.join('\n'));
}

export function codeBlock(lines: readonly string[], language: string): vscode.MarkdownString {
  return new vscode.MarkdownString(fenced(lines, language));
}

export function diffBlock(rows: readonly string[], maxRows: number, total = rows.length): vscode.MarkdownString {
  const rest = total > maxRows ? [`… and ${count(total - maxRows, 'more line')}`] : [];
  return codeBlock([...rows.slice(0, maxRows), ...rest], 'diff');
}
