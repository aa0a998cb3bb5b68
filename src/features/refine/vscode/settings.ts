import * as vscode from 'vscode';
import * as z from 'zod';
import { globsSchema } from '../../../core/fold/settings.ts';
import { backendNameSchema, type BackendName } from '../../../platform/llm/backend.ts';
import {
  contextTokensSchema,
  limitSchema,
  parallelSchema,
  secondsSchema,
} from '../../../platform/llm/conversation/limits.ts';
import { getConfiguration, parseSettings } from '../../abridge/vscode/workbench/settings.ts';

const schema = z.object({
  backend: backendNameSchema.optional(),
  model: z.string().trim().optional(),
  endpoint: z.string().trim().optional(),
  workspaceId: z.string().trim().optional(),
  contextTokens: contextTokensSchema.optional(),
  maxSeconds: secondsSchema.optional(),
  maxCalls: limitSchema.optional(),
  maxAttempts: limitSchema.optional(),
  maxToolBytes: limitSchema.optional(),
  maxTokens: limitSchema.optional(),
  maxQuietSeconds: secondsSchema.optional(),
  parallel: parallelSchema.optional(),
  cache: z.boolean().default(true),
});

export interface ModelChoice {
  readonly backend: BackendName;
  readonly model?: string;
  readonly endpoint?: string;
}

/** A workspace's settings come with the checkout, so they must not decide where code goes or what is spent. */
function readUserSetting(name: string): unknown {
  const value = getConfiguration(null).inspect(name)?.globalValue;
  return value === '' || value === null ? undefined : value;
}

export function readModelSettings(): z.infer<typeof schema> {
  return parseSettings(schema, readUserSetting);
}

export function refinesAutomatically(): boolean {
  return readUserSetting('refineAutomatically') === true;
}

/** Each level adds to the others, where VS Code would have it replace them. */
export function readNeverSend(folder: string | null): string[] {
  // Any folder of the window may lie inside the repository, or be the one that a patch came from.
  const folders = [folder, ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
  return folders.flatMap((each) => {
    const levels = getConfiguration(each).inspect('neverSend');
    return [levels?.globalValue, levels?.workspaceValue, levels?.workspaceFolderValue].flatMap(
      (value) => parseSettings(z.object({ neverSend: globsSchema }), () => value).neverSend,
    );
  });
}

/** Returns what keeps a repository's files from being sent to a model or an agent. */
export function readExclusions(folder: string | null): { neverSend: string[]; workingFolder: string | undefined } {
  return { neverSend: readNeverSend(folder), workingFolder: folder ?? undefined };
}

export async function saveModelChoice(choice: ModelChoice): Promise<void> {
  for (const name of ['endpoint', 'model', 'backend'] as const) {
    await getConfiguration(null).update(name, choice[name], vscode.ConfigurationTarget.Global);
  }
}
