import * as vscode from 'vscode';
import type * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { narrowest, settingsSchema } from '../../../core/fold/settings.ts';
import type { SettingsRequest } from '../../reading/context.ts';

/** The lists that can only show more. A workspace adds to the user's, where VS Code would have it replace them. */
type ShowingList = 'alwaysShow' | 'disabledRules';

export function affectsFolding(change: vscode.ConfigurationChangeEvent): boolean {
  return settingsSchema.keyof().options.some((name) => change.affectsConfiguration(`abridge.${name}`));
}

export function configuredSettings(folder: string | null): SettingsRequest {
  const configuration = configurationFor(folder);
  const own = parseSettings(settingsSchema, (name) => configuration.inspect(name)?.globalValue);
  const merged = parseSettings(settingsSchema, (name) => configuration.get(name));
  const { alwaysShow, disabledRules } = narrowest(own, merged);
  return { inForce: { ...merged, alwaysShow, disabledRules }, own };
}

/** A path belongs in its folder's settings, if that is open in this window. Anything else is the user's own. */
export function settingsFolderFor(folder: string | null, name: ShowingList): vscode.WorkspaceFolder | undefined {
  return folder === null || name !== 'alwaysShow'
    ? undefined
    : vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder));
}

export async function addToSetting(folder: string | null, name: ShowingList, value: string): Promise<void> {
  const inFolder = !!settingsFolderFor(folder, name);
  const configuration = configurationFor(folder);
  const levels = configuration.inspect<string[]>(name);
  const present = (inFolder ? (levels?.workspaceFolderValue ?? levels?.workspaceValue) : levels?.globalValue) ?? [];
  const { WorkspaceFolder, Global } = vscode.ConfigurationTarget;
  await configuration.update(name, [...new Set([...present, value])], inFolder ? WorkspaceFolder : Global);
}

export function configurationFor(folder: string | null): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('abridge', folder === null ? null : vscode.Uri.file(folder));
}

export function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  valueOf: (name: string) => unknown,
): z.infer<Schema> {
  const result = schema.safeParse(Object.fromEntries(Object.keys(schema.shape).map((name) => [name, valueOf(name)])));
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `The setting abridge.${String(path[0])} cannot be used. ${message}.`,
  );
  throw new Refusal('invalid_request', [...new Set(problems)].join(' '));
}
