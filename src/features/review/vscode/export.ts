import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { formatHtmlPage } from '../../abridge/html/page.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { Hosts } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { confirm, showStatus } from '../../abridge/vscode/workbench/window.ts';
import { toJson } from '../../reading/json.ts';
import { buildGitHubReview, describeCommentSecrets, describePageSecrets, formatMarkdownComments } from '../exports.ts';
import type { PlacedThread, ReviewState } from '../review-store.ts';
import { describeExcludedThreads } from '../reviewing.ts';
import { describeComments } from '../text.ts';
import { VersionTracer } from '../tracing.ts';

const FORMATS = [
  { format: 'markdown', label: 'Markdown', detail: 'For an agent or a pull request.' },
  { format: 'github', label: 'GitHub review', detail: "The JSON that GitHub's create-review call takes." },
] as const;

export function requireOpenThreads(state: ReviewState): PlacedThread[] {
  const open = state.threads.filter(({ resolved }) => !resolved);
  const [advice = 'Press C on a line of the reading diff to write one.'] = describeExcludedThreads(state);
  return open.length > 0 ? open : refuse(`There is no open comment here. ${advice}`);
}

/** Puts the open comments on the clipboard and in a new document. The argument may name the format. */
export async function exportComments(
  { reading, state, folder }: Review,
  argument: unknown,
  hosts: Hosts,
): Promise<void> {
  requireOpenThreads(state);
  const placeHolder = `Export ${describeComments(state.threads)}`;
  const choice =
    FORMATS.find(({ format }) => format === argument) ?? (await vscode.window.showQuickPick(FORMATS, { placeHolder }));
  if (!choice || !(await confirmSecrets(describeCommentSecrets(reading, state)))) return;
  const language = choice.format === 'markdown' ? 'markdown' : 'json';
  const content =
    language === 'markdown'
      ? formatMarkdownComments(reading, state)
      : toJson(
          buildGitHubReview(
            reading,
            state,
            await new VersionTracer(reading.capture, hosts.for(folder)).diffWithMyers(),
          ),
        );
  await vscode.env.clipboard.writeText(content);
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content, language }));
  showStatus('the comments are on the clipboard too.');
}

/** The argument may say where to save the page. */
export async function exportHtml({ reading, state, folder }: Review, argument: unknown): Promise<void> {
  if (!(await confirmSecrets(describePageSecrets(reading, state)))) return;
  const name = `${reading.capture.scope.title.replace(/[^\p{L}\p{N}._-]+/gu, '-').slice(0, 80)}.html`;
  // The default is beside the repository, where the page does not turn up as uncommitted work.
  const defaultUri = folder === null ? undefined : vscode.Uri.file(path.join(path.dirname(folder), name));
  const target =
    argument instanceof vscode.Uri && argument.path.endsWith('.html')
      ? argument
      : await vscode.window.showSaveDialog({ defaultUri, filters: { HTML: ['html'] } });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(formatHtmlPage(reading, state)));
  const message = `Saved ${target.fsPath}. It holds every line of the change, folded ones too.`;
  void vscode.window.showInformationMessage(inertLabel(message));
}

async function confirmSecrets(warning: string | undefined): Promise<boolean> {
  return !warning || confirm(inertLabel(warning), 'Export Anyway');
}
