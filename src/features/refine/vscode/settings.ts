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
import { configurationFor, parseSettings } from '../../abridge/vscode/settings.ts';

const schema = z.object({
  backend: backendNameSchema.optional(),
  model: z.string().trim().optional(),
  endpoint: z.string().trim().optional(),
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
export type ModelSettings = z.infer<typeof schema>;

export interface ModelChoice {
  readonly backend: BackendName;
  readonly model?: string;
  readonly endpoint?: string;
}

/** Only the user's own: a workspace comes with the checkout, and must not decide where code goes or what is spent. */
function ownValue(name: string): unknown {
  const value = configurationFor(null).inspect(name)?.globalValue;
  return value === '' || value === null ? undefined : value;
}

export function modelSettings(): ModelSettings {
  return parseSettings(schema, ownValue);
}

export function refinesAutomatically(): boolean {
  return ownValue('refineAutomatically') === true;
}

/** Each level adds to the others, where VS Code would have it replace them. */
export function neverSent(folder: string | null): string[] {
  // Any folder of the window may lie inside the repository, or be the one that a patch came from.
  const folders = [folder, ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
  return folders.flatMap((each) => {
    const levels = configurationFor(each).inspect('neverSend');
    return [levels?.globalValue, levels?.workspaceValue, levels?.workspaceFolderValue].flatMap(
      (value) => parseSettings(z.object({ neverSend: globsSchema }), () => value).neverSend,
    );
  });
}

export async function saveChoice(choice: ModelChoice): Promise<void> {
  for (const name of ['endpoint', 'model', 'backend'] as const) {
    await configurationFor(null).update(name, choice[name], vscode.ConfigurationTarget.Global);
  }
}
