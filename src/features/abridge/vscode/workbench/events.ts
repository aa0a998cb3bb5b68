// Waiting, polling and cancelling.
import * as vscode from 'vscode';
import { errorMessage } from '../../../../core/common/errors.ts';

interface PollOptions<Subject> {
  /** While this returns nothing, polling stops until one of `wakeOn` fires. */
  readonly subject: () => Subject | undefined;
  readonly check: (subject: Subject) => Promise<void>;
  readonly everyMs: number;
  readonly wakeOn: readonly vscode.Event<unknown>[];
}

/** A slow check takes at most a twentieth of the time. */
const REST_PER_WORK = 20;
const UNFOCUSED_SLOWDOWN = 5;
const MAX_MS_AFTER_WAKING = 1000;

/** Polling is needed because the editor's file watchers leave out `.git`. */
export function poll<Subject>(
  { subject, check, everyMs, wakeOn }: PollOptions<Subject>,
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
    schedule(vscode.window.state.focused ? rest : rest * UNFOCUSED_SLOWDOWN);
  };
  const schedule = (milliseconds: number): void => {
    clearTimeout(timer);
    timer = setTimeout(() => void run(), milliseconds);
  };
  const wake = (): void => schedule(Math.min(everyMs / 3, MAX_MS_AFTER_WAKING));
  wake();
  return vscode.Disposable.from(
    ...[...wakeOn, vscode.workspace.onDidSaveTextDocument].map((event) => event(wake)),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) wake();
    }),
    new vscode.Disposable(() => {
      state = 'disposed';
      clearTimeout(timer);
    }),
  );
}

/** Fires with the document that the user types or clicks in, or with none when they turn to another terminal. */
export function onDidWork(listener: (uri?: vscode.Uri) => void): vscode.Disposable {
  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  return vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(({ kind, textEditor }) => {
      if (kind === Keyboard || kind === Mouse) listener(textEditor.document.uri);
    }),
    vscode.window.onDidChangeActiveTerminal(() => listener()),
  );
}

/** Resolves once the event fires and `isDone` holds, or when the time is up. */
export function waitForEvent(event: vscode.Event<unknown>, maxMs: number, isDone = (): boolean => true): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve();
    };
    const timer = setTimeout(finish, maxMs);
    const listener = event(() => {
      if (isDone()) finish();
    });
  });
}

/** Messages keep their order, so after two round trips the editor has had our answers and sent what follows from them. */
export async function flushMessages(): Promise<void> {
  await vscode.commands.executeCommand('noop');
  await vscode.commands.executeCommand('noop');
}

export function toAbortSignal(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  else token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}
