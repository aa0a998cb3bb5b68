import * as vscode from 'vscode';
import { resolvePosition, type ReviewPosition } from '../../abridge/vscode/commands/target.ts';
import { toAnchor } from '../../abridge/vscode/reviews/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews/reviews.ts';
import {
  pollCurrentReview,
  registerCommands,
  type EditorCommand,
  type SharedServices,
} from '../../abridge/vscode/services.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { describeChapter } from '../../reading/overview-rows.ts';
import { explainStaleness } from '../../snapshot/staleness.ts';
import { describeProgress } from '../text.ts';
import { CommentCommands } from './comments/commands.ts';
import { CommentDrafts } from './comments/drafts.ts';
import { CommentThreads } from './comments/threads.ts';
import { exportComments, exportHtml } from './export.ts';
import { goToHunk, goToUnread, markReadAndNext, StoreSync, toggleRead, toggleSinceLastVisit } from './marking.ts';
import { refreshReview } from './refresh.ts';

const CHECK_STALENESS_EVERY_MS = 3000;

export interface ReviewFeature {
  readonly sync: StoreSync;
  readonly threads: CommentThreads;
  readonly comments: CommentCommands;
}

/** Sets up marks, comments, refreshing and exports. */
export function activateReview(services: SharedServices): ReviewFeature {
  const { context, reviews, editors, hosts } = services;
  const sync = new StoreSync(services);
  const threads = new CommentThreads(services);
  const comments = new CommentCommands(reviews, threads, new CommentDrafts(services, threads), sync);
  context.subscriptions.push(registerStatusBar(reviews));
  // This only says that the branch or the working tree has moved. The text stays until the reader asks for Refresh.
  pollCurrentReview(services, CHECK_STALENESS_EVERY_MS, async (review) => {
    const reason =
      review.pushNotice ??
      (await explainStaleness(review.reading.capture, review.selection, hosts.forPolling(review.folder)));
    if (reason === review.staleReason) return;
    review.staleReason = reason;
    reviews.notifyUpdated(review);
  });

  const queued =
    (act: (position: ReviewPosition) => Promise<void>): EditorCommand =>
    (argument) =>
      editors.enqueue(async () => act(await resolvePosition(argument, services)));
  registerCommands(services, {
    markReadAndNext: queued((position) => markReadAndNext(position, sync, editors)),
    toggleRead: queued((position) => toggleRead(position, sync)),
    nextUnread: queued((position) => goToUnread(position, editors)),
    nextHunk: queued((position) => goToHunk(position, 'next', editors)),
    previousHunk: queued((position) => goToHunk(position, 'previous', editors)),
    refresh: () => refreshReview(editors.activeReview(), services),
    toggleSinceLastLook: () => toggleSinceLastVisit(editors.activeReview(), editors),
    exportComments: (format) => exportComments(editors.activeReview(), format, hosts),
    exportHtml: (target) => exportHtml(editors.activeReview(), target),
    comment: async () => comments.begin(await editors.enqueue(() => editors.settledEditor())),
    suggestChange: async () => comments.suggest(await editors.enqueue(() => editors.settledEditor())),
    // A command's result is serialised for the editor, so the review is not returned.
    saveComment: (argument) => comments.save(argument).then(() => undefined),
    replyToComment: (argument) => comments.reply(argument),
    resolveComment: (argument) => comments.setResolved(argument, true),
    reopenComment: (argument) => comments.setResolved(argument, false),
    editComment: (argument) => comments.edit(argument),
    saveCommentEdit: (argument) => comments.saveEdit(argument),
    cancelCommentEdit: (argument) => comments.cancelEdit(argument),
    deleteComment: (argument) => comments.remove(argument),
  });
  return { sync, threads, comments };
}

function registerStatusBar(reviews: Reviews): vscode.Disposable {
  const createItem = (id: string, name: string, command: string, priority: number): vscode.StatusBarItem =>
    Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority), { name, command });
  const progress = createItem('abridge.progress', 'Abridge: Progress', 'abridge.nextUnread', 1);
  const stale = createItem('abridge.stale', 'Abridge: Out of Date', 'abridge.refresh', 0);
  progress.tooltip = 'Go to the next unread hunk';
  stale.text = '$(refresh) Out of date: Refresh';
  stale.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const update = (): void => {
    const review = reviews.currentWithTab;
    const { state, staleReason } = review ?? {};
    const next = review?.hasOverview ? review.findNextUnread() : undefined;
    const part = next && review?.findPart(toAnchor(next));
    const chapter = review && part && describeChapter(review.abridged, part)?.replace(/^C(.*?):.*/s, ' · c$1');
    const total = state?.items.length ?? 0;
    progress.text = state
      ? `$(${state.read.size === total ? 'pass-filled' : 'book'}) ${describeProgress(state)}${chapter ?? ''}`
      : '';
    progress[total > 0 ? 'show' : 'hide']();
    stale.tooltip = inertLabel(staleReason ?? '');
    stale[staleReason ? 'show' : 'hide']();
  };
  const events = [
    reviews.onDidSwitch,
    reviews.onDidUpdate,
    reviews.onDidClose,
    vscode.window.tabGroups.onDidChangeTabs,
  ];
  return vscode.Disposable.from(progress, stale, ...events.map((event) => event(update)));
}
