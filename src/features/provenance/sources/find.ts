// Where each agent keeps its transcripts. Folder names lose characters, so only a recorded working folder decides.
import fs from 'node:fs/promises';
import path from 'node:path';
import { entriesOf, filesUnder, firstIn } from './disk.ts';
import { isFields, type Fields } from './fields.ts';
import { resolvePath } from './paths.ts';
import { SUBAGENT_FILE } from './transcript-file.ts';
import { CHAT_FOLDERS, foldersOfStorage } from './workspace.ts';

export interface Search {
  /** The repository's worktrees. */
  readonly folders: readonly string[];
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly editorUserFolder?: string;
  /** Files that were last changed before this time are left out. */
  readonly since?: number;
}

const TRANSCRIPT = /\.jsonl(?:\.gz|\.zst)?$/;
const EDITORS = ['Code', 'Code - Insiders', 'Code - OSS', 'VSCodium'];
const EDITOR_SERVERS = ['.vscode-server', '.vscode-server-insiders'];
/** Claude Code cuts a longer name here, and adds a hash. */
const LONGEST_NAME = 200;

/** Each is for `readTranscriptFile`, which finds a Claude Code session's subagents itself. */
export async function findLocalTranscripts(search: Search, signal?: AbortSignal): Promise<string[]> {
  const real = await Promise.all(search.folders.map((folder) => fs.realpath(folder).catch(() => folder)));
  const folders = [...new Set([...search.folders, ...real].map((folder) => resolvePath(null, folder)))];
  const isOurs = (folder: string): boolean => folders.some((root) => isWithin(resolvePath(null, folder), root));
  const isRecent = async (file: string): Promise<boolean> => {
    signal?.throwIfAborted();
    const stats = await fs.stat(file).catch(() => undefined);
    return !!stats?.isFile() && stats.mtimeMs >= (search.since ?? -Infinity);
  };
  const found = new Set<string>();
  for (const file of await candidatesOf(search, folders)) {
    const folder = (await isRecent(file)) ? await firstIn(file, folderOf, signal) : undefined;
    if (folder && isOurs(folder)) found.add(file);
  }
  for (const storage of await storagesOf(search)) {
    signal?.throwIfAborted();
    if ((await foldersOfStorage(storage)).some(isOurs))
      for (const file of await chatsIn(storage)) if (await isRecent(file)) found.add(file);
  }
  return [...found];
}

function isWithin(folder: string, root: string): boolean {
  const [inner, outer] = /^[A-Z]:/.test(root) ? [folder.toLowerCase(), root.toLowerCase()] : [folder, root];
  return inner === outer || inner.startsWith(outer.endsWith('/') ? outer : `${outer}/`);
}

function folderOf({ cwd, payload }: Fields): string | undefined {
  const folder = cwd ?? (isFields(payload) ? payload.cwd : undefined);
  return typeof folder === 'string' ? folder : undefined;
}

const homeOf = ({ env }: Search): string | undefined => env.HOME || env.USERPROFILE;

/** What the variable names, or else a folder in the home. */
function placeOf(search: Search, variable: string, ...usual: string[]): string | undefined {
  const [home, given] = [homeOf(search), search.env[variable]];
  if (given) return home && /^~(?:$|[\\/])/.test(given) ? path.join(home, given.slice(1)) : given;
  return home && usual.length > 0 ? path.join(home, ...usual) : undefined;
}

async function candidatesOf(search: Search, folders: readonly string[]): Promise<string[]> {
  const claude = placeOf(search, 'CLAUDE_CONFIG_DIR', '.claude');
  const codex = placeOf(search, 'CODEX_HOME', '.codex');
  const pi = placeOf(search, 'PI_CODING_AGENT_DIR', '.pi', 'agent');
  const piSessions = placeOf(search, 'PI_CODING_AGENT_SESSION_DIR');
  const lists = await Promise.all([
    claude ? inProjectsOf(path.join(claude, 'projects'), folders) : [],
    ...(codex ? ['sessions', 'archived_sessions'] : []).map((name) =>
      filesUnder(path.join(codex ?? '', name), TRANSCRIPT, 3),
    ),
    pi ? inProjectsOf(path.join(pi, 'sessions'), folders) : [],
    piSessions ? filesUnder(piSessions, TRANSCRIPT, 1) : [],
  ]);
  return lists.flat().filter((file) => !SUBAGENT_FILE.test(path.basename(file)));
}

/** Claude Code and Pi name a project's folder after its path, so other projects' files need not be opened. */
async function inProjectsOf(root: string, folders: readonly string[]): Promise<string[]> {
  const lettersOf = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '').toLowerCase();
  const starts = folders.map((folder) => lettersOf(folder.slice(0, LONGEST_NAME)));
  const projects = (await entriesOf(root)).filter((project) =>
    starts.some((start) => lettersOf(path.basename(project)).startsWith(start)),
  );
  return (await Promise.all(projects.map((project) => filesUnder(project, TRANSCRIPT, 0)))).flat();
}

async function storagesOf(search: Search): Promise<string[]> {
  const home = homeOf(search);
  const settings = [
    placeOf(search, 'XDG_CONFIG_HOME', '.config'),
    placeOf(search, 'APPDATA', 'AppData', 'Roaming'),
    home && path.join(home, 'Library', 'Application Support'),
  ];
  const users = [
    ...(search.editorUserFolder ? [path.resolve(search.editorUserFolder)] : []),
    ...settings.flatMap((folder) => (folder ? EDITORS.map((editor) => path.join(folder, editor, 'User')) : [])),
    ...(home ? EDITOR_SERVERS.map((server) => path.join(home, server, 'data', 'User')) : []),
  ];
  return (await Promise.all([...new Set(users)].map((user) => entriesOf(path.join(user, 'workspaceStorage'))))).flat();
}

/** One file for each chat: its records share no ids, so two of them would count it twice. */
async function chatsIn(storage: string): Promise<string[]> {
  const lists = await Promise.all(CHAT_FOLDERS.map((name) => filesUnder(path.join(storage, name), /\.jsonl?$/, 0)));
  // From the least telling to the most: the stream, the document, the log that replaced it.
  return [
    ...new Map(
      lists
        .reverse()
        .flat()
        .map((file) => [path.parse(file).name, file]),
    ).values(),
  ];
}
