import * as vscode from 'vscode';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { Branch } from '../../../../platform/git/refs.ts';
import { inertLabel } from '../inert.ts';

export interface Choice<T> extends vscode.QuickPickItem {
  readonly value: T;
}

export function branchChoice({ label, remote, commit }: Branch): Choice<string> {
  const iconPath = new vscode.ThemeIcon(remote ? 'cloud' : 'git-branch');
  return { label: inertLabel(label), description: commit.slice(0, 8), iconPath, value: label };
}

/** A quick pick that also takes whatever is typed, since no list holds every tag and range. */
export function pickOrType<T>(placeholder: string, choices: readonly Choice<T>[]): Promise<T | string | undefined> {
  const picker = vscode.window.createQuickPick<Choice<T | string>>();
  picker.placeholder = escapeLabel(placeholder);
  picker.matchOnDescription = true;
  picker.items = choices;
  picker.onDidChangeValue((text) => {
    const value = text.trim();
    const isNew = value !== '' && !choices.some((choice) => choice.value === value);
    picker.items = isNew
      ? [...choices, { label: inertLabel(value), description: 'as typed', alwaysShow: true, value }]
      : choices;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const [choice] = picker.selectedItems;
      resolve(choice ? choice.value : picker.value.trim() || undefined);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

/** A quick pick in which some choices have a button that deletes them. */
export function pickOrDelete<T>(
  placeholder: string,
  choices: readonly (Choice<T> & { readonly isDeletable?: boolean })[],
  tooltip: string,
): Promise<{ value: T; isToDelete: boolean } | undefined> {
  const picker = vscode.window.createQuickPick<Choice<T>>();
  const buttons = [{ iconPath: new vscode.ThemeIcon('trash'), tooltip }];
  picker.placeholder = escapeLabel(placeholder);
  picker.matchOnDetail = true;
  picker.items = choices.map((choice) => (choice.isDeletable ? { ...choice, buttons } : choice));
  return new Promise((resolve) => {
    const finish = (choice?: Choice<T>, isToDelete = false): void => {
      resolve(choice && { value: choice.value, isToDelete });
      picker.dispose();
    };
    picker.onDidAccept(() => finish(picker.selectedItems[0]));
    picker.onDidTriggerItemButton(({ item }) => finish(item, true));
    picker.onDidHide(() => finish());
    picker.show();
  });
}
