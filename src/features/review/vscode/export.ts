import path from 'node:path';
import * as vscode from 'vscode';
import { readingAsHtml } from '../../abridge/html/page.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { toJson } from '../../reading/json.ts';
import { secretsInComments, secretsInPage } from '../exported-secrets.ts';
import { commentsAsMarkdown, commentsForGitHub } from '../text/comments.ts';
import { describeComments } from '../text/progress.ts';
import { Tracer } from '../tracing.ts';
import { requireOpenThreads } from './comments/open.ts';

const FORMATS = [
  { format: 'markdown', label: 'Markdown', detail: 'For an agent or a pull request.' },
  { format: 'github', label: 'GitHub review', detail: "The JSON that GitHub's create-review call takes." },
] as const;

/** To the clipboard and to a new document. The argument may name the format. */
export async function exportComments(
  { reading, state, folder }: Review,
  argument: unknown,
  hosts: Hosts,
): Promise<void> {
  requireOpenThreads(state);
  const placeHolder = `Export ${describeComments(state.threads)}`;
  const choice =
    FORMATS.find(({ format }) => format === argument) ?? (await vscode.window.showQuickPick(FORMATS, { placeHolder }));
  if (!choice || !(await mayWrite(secretsInComments(reading, state)))) return;
  const isMarkdown = choice.format === 'markdown';
  const content = isMarkdown
    ? commentsAsMarkdown(reading, state)
    : toJson(commentsForGitHub(reading, state, await new Tracer(reading.capture, hosts.for(folder)).byMyers()));
  await vscode.env.clipboard.writeText(content);
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ content, language: isMarkdown ? 'markdown' : 'json' }),
  );
  vscode.window.setStatusBarMessage('Abridge: the comments are on the clipboard too.', 5000);
}

/** The argument may be where to save it. */
export async function exportHtml({ reading, state, folder }: Review, argument: unknown): Promise<void> {
  if (!(await mayWrite(secretsInPage(reading, state)))) return;
  const name = `${reading.capture.scope.title.replace(/[^\p{L}\p{N}._-]+/gu, '-').slice(0, 80)}.html`;
  // Beside the repository, where it does not turn up as uncommitted work.
  const defaultUri = folder === null ? undefined : vscode.Uri.file(path.join(path.dirname(folder), name));
  const target =
    argument instanceof vscode.Uri && argument.path.endsWith('.html')
      ? argument
      : await vscode.window.showSaveDialog({ defaultUri, filters: { HTML: ['html'] } });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(readingAsHtml(reading, state)));
  void vscode.window.showInformationMessage(
    inertLabel(`Saved ${target.fsPath}. It holds every line of the change, folded ones too.`),
  );
}

async function mayWrite(secrets: string | undefined): Promise<boolean> {
  return !secrets || !!(await vscode.window.showWarningMessage(inertLabel(secrets), { modal: true }, 'Export Anyway'));
}
