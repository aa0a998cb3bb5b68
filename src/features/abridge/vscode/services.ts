// What the editor parts of every feature are built from.
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { WorkerAnalyzer } from '../../../platform/workers/worker-analyzer.ts';
import { Editors } from './reviews/editors.ts';
import type { Review } from './reviews/review.ts';
import { Reviews } from './reviews/reviews.ts';
import { Runner } from './reviews/runner.ts';
import { PlainDocuments } from './workbench/documents.ts';
import { poll } from './workbench/events.ts';
import { Hosts } from './workbench/git.ts';
import { showError } from './workbench/window.ts';

export interface SharedServices {
  readonly context: vscode.ExtensionContext;
  readonly log: vscode.LogOutputChannel;
  readonly hosts: Hosts;
  readonly reviews: Reviews;
  readonly editors: Editors;
  readonly runner: Runner;
  readonly documents: PlainDocuments;
}

export type EditorCommand = (...args: unknown[]) => unknown;

export function createServices(context: vscode.ExtensionContext): SharedServices {
  const log = vscode.window.createOutputChannel('Abridge', { log: true });
  const analyzer = new WorkerAnalyzer(context.asAbsolutePath('dist/worker.cjs'));
  const hosts = new Hosts(analyzer, log);
  const reviews = new Reviews(context.workspaceState, hosts);
  const editors = new Editors(reviews);
  const runner = new Runner(hosts, reviews, editors, log);
  // The worker starts as a run begins, while git is still at work.
  const warmUp = runner.onDidChange(() => {
    if (runner.current?.stages.length === 0) analyzer.start();
  });
  context.subscriptions.push(runner, warmUp, analyzer, editors.followActiveEditor(), editors.keepHiddenCursors(), log);
  return { context, log, hosts, reviews, editors, runner, documents: new PlainDocuments() };
}

/** Registers each handler as `abridge.NAME`. Any failure is shown, and an unexpected one is logged too. */
export function registerCommands({ context, log }: SharedServices, handlers: Record<string, EditorCommand>): void {
  for (const [name, handler] of Object.entries(handlers)) {
    const run = async (...args: unknown[]): Promise<unknown> => {
      try {
        return await handler(...args);
      } catch (error) {
        if (!(error instanceof Refusal)) log.error(error instanceof Error ? error : String(error));
        return showError(error);
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`abridge.${name}`, run));
  }
}

/** Checks the current review again and again, for as long as it has a tab. */
export function pollCurrentReview(
  { context, reviews, log }: SharedServices,
  everyMs: number,
  check: (review: Review) => Promise<void>,
): void {
  const onDidOpenTab: vscode.Event<void> = (listener) =>
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      if (opened.length > 0) listener();
    });
  const wakeOn = [reviews.onDidSwitch, onDidOpenTab];
  context.subscriptions.push(poll({ subject: () => reviews.currentWithTab, check, everyMs, wakeOn }, log));
}
