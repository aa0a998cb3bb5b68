// Notifications, dialogs, quick picks and context keys.
import * as vscode from 'vscode';
import { errorMessage } from '../../../../core/common/errors.ts';
import { formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { Branch } from '../../../../platform/git/refs.ts';
import type { Host } from '../../../reading/host.ts';
import { errorLines } from '../../../reading/summary.ts';
import { inertLabel } from './inert.ts';

export interface PickItem<T> extends vscode.QuickPickItem {
  readonly value: T;
  readonly isDeletable?: boolean;
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(inertLabel(errorLines(error, errorMessage(error)).join(' ')));
}

export function showStatus(message: string, milliseconds = 5000): void {
  vscode.window.setStatusBarMessage(`Abridge: ${message}`, milliseconds);
}

/** Shows a modal warning, and resolves to whether its button was pressed. */
export async function confirm(message: string, button: string, detail?: string): Promise<boolean> {
  return !!(await vscode.window.showWarningMessage(message, { modal: true, detail }, button));
}

/** Shows the work's progress with a Cancel button, and resolves to undefined if that was pressed. */
export async function withCancel<T>(
  title: string,
  host: Host,
  work: (host: Host) => Promise<T>,
): Promise<T | undefined> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    const { signal } = controller;
    return work({
      ...host,
      signal,
      onProgress: ({ message }) => progress.report({ message: inertLabel(message) }),
    }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return undefined;
    });
  });
}

/** Sets `abridge.KEY` for the `when` clauses of package.json. */
export function setContextKeys(values: Record<string, boolean>): void {
  for (const [key, value] of Object.entries(values)) {
    void vscode.commands.executeCommand('setContext', `abridge.${key}`, value);
  }
}

/** Returns the message for an input box whose text is empty or too long. */
export function validateLength(text: string, max: number): string | undefined {
  return text.trim() === '' || text.length > max ? `Give 1 to ${formatNumber(max)} characters.` : undefined;
}

/** Asks only if there are several values. */
export async function pickOne<T>(
  values: readonly T[],
  options: vscode.QuickPickOptions,
  toItem: (value: T) => vscode.QuickPickItem,
): Promise<T | undefined> {
  if (values.length < 2) return values[0];
  const items = values.map((value) => ({ ...toItem(value), value }));
  return (await vscode.window.showQuickPick(items, options))?.value;
}

/** Resolves to what `listen` passes to `finish`, or to undefined if the picker is dismissed. */
export function showPicker<T>(
  picker: vscode.QuickInput,
  listen: (finish: (result: T | undefined) => void) => void,
): Promise<T | undefined> {
  return new Promise((resolve) => {
    listen((result) => {
      resolve(result);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

/** A quick pick that also takes whatever is typed, since no list holds every tag and range. */
export function pickOrType<T>(placeholder: string, items: readonly PickItem<T>[]): Promise<T | string | undefined> {
  const picker = vscode.window.createQuickPick<PickItem<T | string>>();
  picker.placeholder = escapeLabel(placeholder);
  picker.matchOnDescription = true;
  picker.items = items;
  picker.onDidChangeValue((text) => {
    const value = text.trim();
    // The picker sorts what matches best to the top, and it does not match a detail.
    const typed = { label: 'Take it as typed', detail: inertLabel(value), alwaysShow: true, value };
    picker.items = value === '' || items.some((item) => item.value === value) ? items : [...items, typed];
  });
  return showPicker(picker, (finish) =>
    picker.onDidAccept(() => {
      const [item] = picker.selectedItems;
      finish(item ? item.value : picker.value.trim() || undefined);
    }),
  );
}

/** A quick pick in which the deletable items have a button. */
export function pickOrDelete<T>(
  placeholder: string,
  items: readonly PickItem<T>[],
  tooltip: string,
): Promise<{ value: T; isToDelete: boolean } | undefined> {
  const picker = vscode.window.createQuickPick<PickItem<T>>();
  const buttons = [{ iconPath: new vscode.ThemeIcon('trash'), tooltip }];
  picker.placeholder = escapeLabel(placeholder);
  picker.matchOnDetail = true;
  picker.items = items.map((item) => (item.isDeletable ? { ...item, buttons } : item));
  return showPicker(picker, (finish) => {
    picker.onDidAccept(() => finish(picker.selectedItems.map(({ value }) => ({ value, isToDelete: false }))[0]));
    picker.onDidTriggerItemButton(({ item }) => finish({ value: item.value, isToDelete: true }));
  });
}

export function toBranchItem({ label, remote, commit }: Branch): PickItem<string> {
  const iconPath = new vscode.ThemeIcon(remote ? 'cloud' : 'git-branch');
  return { label: inertLabel(label), description: commit.slice(0, 8), iconPath, value: label };
}
