// A Copilot chat records no working folder, but the storage folder that holds it names its window's.
import fs from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { fieldsOf, maybe, text } from './fields.ts';
import { resolvePath } from './paths.ts';

export const CHAT_FOLDERS = ['chatSessions', path.join('GitHub.copilot-chat', 'transcripts')];

const windowSchema = z.object({ folder: text, workspace: text });
const workspaceSchema = z.object({ folders: maybe(z.array(z.object({ path: text, uri: text }))) });

async function settingsIn(file: string): Promise<unknown> {
  return parse(await fs.readFile(file, 'utf8').catch(() => ''));
}

/** A remote window's folder is on the machine where its extensions run. */
const pathOf = (uri: string): string => resolvePath(null, uri.replace(/^vscode-remote:\/\/[^/]*/, 'file://'));

export async function foldersOfStorage(storage: string): Promise<string[]> {
  const { folder, workspace } = fieldsOf(windowSchema, await settingsIn(path.join(storage, 'workspace.json')));
  if (folder) return [pathOf(folder)];
  if (!workspace) return [];
  const file = pathOf(workspace);
  const { folders } = fieldsOf(workspaceSchema, await settingsIn(file));
  return (folders ?? []).flatMap((entry) =>
    entry.uri ? pathOf(entry.uri) : entry.path ? resolvePath(path.posix.dirname(file), entry.path) : [],
  );
}

export async function foldersOfChat(file: string): Promise<string[]> {
  const folder = path.dirname(path.resolve(file));
  const within = CHAT_FOLDERS.find((name) => folder.endsWith(path.sep + name));
  return within ? foldersOfStorage(folder.slice(0, -within.length)) : [];
}
