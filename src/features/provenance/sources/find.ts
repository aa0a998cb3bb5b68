// Finds the agents' local transcripts. Folder names are lossy, so the recorded working folder decides which are ours.
import fs from 'node:fs/promises';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { listCursorPaths } from './cursor.ts';
import { findFiles, findInRecords, listFolder } from './disk.ts';
import { isRecord, maybe, parseFields, text, type JsonRecord } from './fields.ts';
import { resolvePath } from './paths.ts';

interface TranscriptSearch {
  /** The repository's worktrees. */
  readonly folders: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly editorUserFolder?: string;
  /** Files that were last changed before this time are left out. */
  readonly since?: number;
}

export const SUBAGENT_FILE = /^agent-.+\.jsonl(?:\.gz|\.zst)?$/;
export const TRANSCRIPT_EXTENSION = /\.jsonl(?:\.gz|\.zst)?$/;
const EDITORS = ['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium'];
const EDITOR_SERVERS = ['.vscode-server', '.vscode-server-insiders'];
/** Claude Code cuts a longer name here, and adds a hash. */
const MAX_PROJECT_NAME = 200;

/** Leaves out the files of Claude Code's subagents, which `readTranscriptFile` finds by itself. */
export async function findLocalTranscripts(search: TranscriptSearch, signal?: AbortSignal): Promise<string[]> {
  const real = await Promise.all(search.folders.map((folder) => fs.realpath(folder).catch(() => folder)));
  const folders = [...new Set([...search.folders, ...real].map((folder) => resolvePath(null, folder)))];
  const isOurs = (folder: string): boolean => folders.some((root) => isWithin(resolvePath(null, folder), root));
  const isRecent = async (file: string): Promise<boolean> => {
    signal?.throwIfAborted();
    const stats = await fs.stat(file).catch(() => undefined);
    return !!stats?.isFile() && stats.mtimeMs >= (search.since ?? -Infinity);
  };
  const found = new Set<string>();
  for (const file of await listCandidates(search, folders)) {
    const folder = (await isRecent(file)) ? await findInRecords(file, getWorkingFolder, signal) : undefined;
    if (folder && isOurs(folder)) found.add(file);
  }
  for (const file of await listCursorTranscripts(search, folders)) {
    const pick = (record: JsonRecord): string | undefined => listCursorPaths(record).find(isOurs);
    if ((await isRecent(file)) && (await findInRecords(file, pick, signal))) found.add(file);
  }
  for (const storage of await listWorkspaceStorages(search)) {
    signal?.throwIfAborted();
    if ((await readWorkspaceFolders(storage)).some(isOurs))
      for (const file of await listChats(storage)) if (await isRecent(file)) found.add(file);
  }
  return [...found];
}

function isWithin(folder: string, root: string): boolean {
  const [inner, outer] = /^[A-Z]:/.test(root) ? [folder.toLowerCase(), root.toLowerCase()] : [folder, root];
  return inner === outer || inner.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
}

function getWorkingFolder({ cwd, payload, data }: JsonRecord): string | undefined {
  const holder = payload ?? (isRecord(data) ? data.context : undefined);
  const folder = cwd ?? (isRecord(holder) ? holder.cwd : undefined);
  return typeof folder === 'string' ? folder : undefined;
}

const getHome = ({ env }: TranscriptSearch): string | undefined => env.HOME || env.USERPROFILE;

/** Returns the folder that the variable names, or else the usual one under the home folder. */
function resolveConfigFolder(search: TranscriptSearch, variable: string, ...usual: string[]): string | undefined {
  const home = getHome(search);
  const given = search.env[variable];
  if (given) return home && /^~(?:$|[\\/])/.test(given) ? path.join(home, given.slice(1)) : given;
  return home && usual.length > 0 ? path.join(home, ...usual) : undefined;
}

async function listCandidates(search: TranscriptSearch, folders: readonly string[]): Promise<string[]> {
  const claude = resolveConfigFolder(search, 'CLAUDE_CONFIG_DIR', '.claude');
  const codex = resolveConfigFolder(search, 'CODEX_HOME', '.codex');
  const copilot = resolveConfigFolder(search, 'COPILOT_HOME', '.copilot');
  const pi = resolveConfigFolder(search, 'PI_CODING_AGENT_DIR', '.pi', 'agent');
  const piSessions = resolveConfigFolder(search, 'PI_CODING_AGENT_SESSION_DIR');
  const lists = await Promise.all([
    claude ? findProjectTranscripts(path.join(claude, 'projects'), folders) : [],
    codex ? findFiles(path.join(codex, 'sessions'), TRANSCRIPT_EXTENSION, 3) : [],
    codex ? findFiles(path.join(codex, 'archived_sessions'), TRANSCRIPT_EXTENSION, 3) : [],
    copilot ? findFiles(path.join(copilot, 'session-state'), /^events\.jsonl$/, 1) : [],
    pi ? findProjectTranscripts(path.join(pi, 'sessions'), folders) : [],
    piSessions ? findFiles(piSessions, TRANSCRIPT_EXTENSION, 1) : [],
  ]);
  return lists.flat().filter((file) => !SUBAGENT_FILE.test(path.basename(file)));
}

/** Claude Code, Cursor and Pi name a project's folder after its path, so other projects' files need not be opened. */
async function findProjectTranscripts(
  root: string,
  folders: readonly string[],
  within = '',
  depth = 0,
): Promise<string[]> {
  const keepLetters = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '').toLowerCase();
  const starts = folders.map((folder) => keepLetters(folder.slice(0, MAX_PROJECT_NAME)));
  const projects = (await listFolder(root)).filter((project) =>
    starts.some((start) => keepLetters(path.basename(project)).startsWith(start)),
  );
  const lists = projects.map((project) => findFiles(path.join(project, within), TRANSCRIPT_EXTENSION, depth));
  return (await Promise.all(lists)).flat();
}

async function listCursorTranscripts(search: TranscriptSearch, folders: readonly string[]): Promise<string[]> {
  const home = getHome(search);
  return home ? findProjectTranscripts(path.join(home, '.cursor', 'projects'), folders, 'agent-transcripts', 2) : [];
}

async function listWorkspaceStorages(search: TranscriptSearch): Promise<string[]> {
  const home = getHome(search);
  const settings = [
    resolveConfigFolder(search, 'XDG_CONFIG_HOME', '.config'),
    resolveConfigFolder(search, 'APPDATA', 'AppData', 'Roaming'),
    home && path.join(home, 'Library', 'Application Support'),
  ];
  const users = [
    ...(search.editorUserFolder ? [path.resolve(search.editorUserFolder)] : []),
    ...settings.flatMap((folder) => (folder ? EDITORS.map((editor) => path.join(folder, editor, 'User')) : [])),
    ...(home ? EDITOR_SERVERS.map((server) => path.join(home, server, 'data', 'User')) : []),
  ];
  return (await Promise.all([...new Set(users)].map((user) => listFolder(path.join(user, 'workspaceStorage'))))).flat();
}

/** Returns one file for each chat. A chat's files share no ids, so reading two would count it twice. */
async function listChats(storage: string): Promise<string[]> {
  const lists = await Promise.all(CHAT_FOLDERS.map((name) => findFiles(path.join(storage, name), /\.jsonl?$/, 0)));
  // The last file wins, so they go from the least detailed to the most: the stream, the document, then the change log.
  const files = lists.reverse().flat();
  return [...new Map(files.map((file) => [path.parse(file).name, file])).values()];
}

const CHAT_FOLDERS = ['chatSessions', path.join('GitHub.copilot-chat', 'transcripts')];

const windowSchema = z.object({ folder: text, workspace: text });
const workspaceSchema = z.object({ folders: maybe(z.array(z.object({ path: text, uri: text }))) });

async function readSettings(file: string): Promise<unknown> {
  return parse(await fs.readFile(file, 'utf8').catch(() => ''));
}

/** A remote window's folder is on the machine where its extensions run. */
const toLocalPath = (uri: string): string => resolvePath(null, uri.replace(/^vscode-remote:\/\/[^/]*/, 'file://'));

async function readWorkspaceFolders(storage: string): Promise<string[]> {
  const { folder, workspace } = parseFields(windowSchema, await readSettings(path.join(storage, 'workspace.json')));
  if (folder) return [toLocalPath(folder)];
  if (!workspace) return [];
  const file = toLocalPath(workspace);
  const { folders } = parseFields(workspaceSchema, await readSettings(file));
  return (folders ?? []).flatMap((entry) =>
    entry.uri ? toLocalPath(entry.uri) : entry.path ? resolvePath(path.posix.dirname(file), entry.path) : [],
  );
}

/** A Copilot chat records no working folder, but the storage folder that holds the chat names its window's folders. */
export async function findChatFolders(file: string): Promise<string[]> {
  const folder = path.dirname(path.resolve(file));
  const within = CHAT_FOLDERS.find((name) => folder.endsWith(path.sep + name));
  return within ? readWorkspaceFolders(folder.slice(0, -within.length)) : [];
}
