import * as vscode from 'vscode';
import type * as z from 'zod';
import { refuse } from '../../../../core/common/errors.ts';
import { narrowest, settingsSchema } from '../../../../core/fold/settings.ts';
import type { SettingsRequest } from '../../../reading/context.ts';

export function getConfiguration(folder: string | null): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('abridge', folder === null ? null : vscode.Uri.file(folder));
}

/** A workspace adds to the user's `alwaysShow` and `disabledRules`, where VS Code would have it replace them. */
export function readFoldSettings(folder: string | null): SettingsRequest {
  const configuration = getConfiguration(folder);
  const own = parseSettings(settingsSchema, (name) => configuration.inspect(name)?.globalValue);
  const merged = parseSettings(settingsSchema, (name) => configuration.get(name));
  const { alwaysShow, disabledRules } = narrowest(own, merged);
  return { inForce: { ...merged, alwaysShow, disabledRules }, own };
}

export function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  readValue: (name: string) => unknown,
): z.infer<Schema> {
  const result = schema.safeParse(Object.fromEntries(Object.keys(schema.shape).map((name) => [name, readValue(name)])));
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `The setting abridge.${String(path[0])} cannot be used. ${message}.`,
  );
  return refuse([...new Set(problems)].join(' '));
}

export function isInWorkspace(folder: string | null): boolean {
  return folder !== null && !!vscode.workspace.getWorkspaceFolder(vscode.Uri.file(folder));
}

/** A path goes into its folder's settings, if that folder is open in this window. Anything else goes into the user's. */
export async function addToSetting(
  folder: string | null,
  name: 'alwaysShow' | 'disabledRules',
  value: string,
): Promise<void> {
  const inFolder = name === 'alwaysShow' && isInWorkspace(folder);
  const configuration = getConfiguration(folder);
  const levels = configuration.inspect<string[]>(name);
  const present = (inFolder ? (levels?.workspaceFolderValue ?? levels?.workspaceValue) : levels?.globalValue) ?? [];
  const { WorkspaceFolder, Global } = vscode.ConfigurationTarget;
  await configuration.update(name, [...new Set([...present, value])], inFolder ? WorkspaceFolder : Global);
}
