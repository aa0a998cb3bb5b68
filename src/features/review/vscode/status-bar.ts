import * as vscode from 'vscode';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { describeProgress } from '../text/progress.ts';

export function registerStatusBar(reviews: Reviews): vscode.Disposable {
  const item = (id: string, name: string, command: string, priority: number): vscode.StatusBarItem =>
    Object.assign(vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority), { name, command });
  const progress = item('abridge.progress', 'Abridge: Progress', 'abridge.nextUnread', 1);
  const stale = item('abridge.stale', 'Abridge: Out of Date', 'abridge.refresh', 0);
  progress.tooltip = 'Go to the next unread hunk';
  stale.text = '$(refresh) Out of date: Refresh';
  stale.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');

  const update = (): void => {
    const review = reviews.inTab;
    const { stops = [], read } = review?.state ?? {};
    progress.text = review
      ? `$(${read?.size === stops.length ? 'pass-filled' : 'book'}) ${describeProgress(review.state)}`
      : '';
    progress[stops.length > 0 ? 'show' : 'hide']();
    stale.tooltip = inertLabel(review?.stale ?? '');
    stale[review?.stale ? 'show' : 'hide']();
  };
  return vscode.Disposable.from(
    progress,
    stale,
    reviews.onDidSwitch(update),
    reviews.onDidProgress(update),
    vscode.window.tabGroups.onDidChangeTabs(update),
  );
}
