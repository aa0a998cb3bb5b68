import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';

export interface Polling<Subject> {
  /** While there is none, nothing is checked until a waker fires. */
  readonly subject: () => Subject | undefined;
  readonly check: (subject: Subject) => Promise<void>;
  readonly everyMs: number;
  readonly wakers: readonly vscode.Event<unknown>[];
}

/** So that a slow check takes at most a twentieth of the time. */
const REST_PER_WORK = 20;
const REST_WHEN_UNFOCUSED = 5;
const MAX_MS_AFTER_WAKING = 1000;

/** Checks the review on show, again and again while it has a tab. */
export function whileReviewing(
  reviews: Reviews,
  everyMs: number,
  check: (review: Review) => Promise<void>,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const onDidOpenTab: vscode.Event<void> = (listener) =>
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => void (opened.length > 0 && listener()));
  return poll({ subject: () => reviews.inTab, check, everyMs, wakers: [reviews.onDidSwitch, onDidOpenTab] }, log);
}

/** The editor's file watchers leave out `.git`. */
export function poll<Subject>(
  { subject, check, everyMs, wakers }: Polling<Subject>,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  let state: 'resting' | 'checking' | 'disposed' = 'resting';
  const run = async (): Promise<void> => {
    const current = subject();
    if (state !== 'resting' || current === undefined) return;
    state = 'checking';
    const started = performance.now();
    await check(current).catch((error: unknown) => log.warn(errorMessage(error)));
    if (state !== 'checking') return;
    state = 'resting';
    const rest = Math.max(everyMs, (performance.now() - started) * REST_PER_WORK);
    runIn(vscode.window.state.focused ? rest : rest * REST_WHEN_UNFOCUSED);
  };
  const runIn = (milliseconds: number): void => {
    clearTimeout(timer);
    timer = setTimeout(() => void run(), milliseconds);
  };
  const soon = (): void => runIn(Math.min(everyMs / 3, MAX_MS_AFTER_WAKING));
  soon();
  return vscode.Disposable.from(
    ...wakers.map((waker) => waker(soon)),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && soon()),
    vscode.workspace.onDidSaveTextDocument(soon),
    new vscode.Disposable(() => {
      state = 'disposed';
      clearTimeout(timer);
    }),
  );
}
