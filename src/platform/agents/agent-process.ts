// Finds an agent's program where the change under review cannot have put one, and runs it once, within limits of
// time and size. Nothing of it is left running.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { errorMessage, Refusal } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { abandonProcess, IN_OWN_GROUP, killGroup, locateWindowsProgram } from '../processes.ts';
import { foldersUpToRoot } from '../git/repository.ts';

export interface AgentLaunch {
  readonly program: string;
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
}

export interface AgentCall {
  readonly seconds: number;
  readonly input?: string;
  readonly onText?: (chunk: string) => void;
}

export interface AgentExit {
  readonly exitCode: number | null;
  /** Why Abridge stopped the agent, if it did. */
  readonly stopped?: 'cancelled' | 'time' | 'size';
  readonly stdout: string;
  /** Only the end of the stream. */
  readonly stderr: string;
}

export const MAX_ANSWER_BYTES = 200_000;
const MAX_STDERR = 16_384;
const DRAIN_MS = 2000;

export function runAgent(launch: AgentLaunch, args: readonly string[], call: AgentCall): Promise<AgentExit> {
  launch.signal?.throwIfAborted();
  const child = spawnAgent(launch, args);
  return new Promise((resolve, reject) => {
    const decoder = new StringDecoder('utf8');
    let stdout = '';
    let stderr = '';
    let room = MAX_ANSWER_BYTES;
    let stopped: AgentExit['stopped'];
    const stop = (why: AgentExit['stopped']): void => {
      stopped ??= why;
      abandonProcess(child);
    };
    const onAbort = (): void => stop('cancelled');
    launch.signal?.addEventListener('abort', onAbort);
    let timer = setTimeout(() => stop('time'), call.seconds * 1000);

    child.stdout.on('data', (chunk: Buffer) => {
      const text = decoder.write(chunk.subarray(0, Math.max(room, 0)));
      room -= chunk.length;
      stdout += text;
      if (room < 0) stop('size');
      if (text) call.onText?.(text);
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-MAX_STDERR);
    });
    // The agent may exit before it has read its input, and then its exit code tells why.
    child.stdin.on('error', () => undefined).end(call.input);
    child.on('error', (error) => {
      const cause = `${launch.program} could not be started (${errorMessage(error)}).`;
      reject(new Refusal('capability_unavailable', `${cause} Install it again.`));
    });
    // A helper process that the agent leaves behind would keep the pipes open.
    child.on('exit', () => {
      killGroup(child);
      clearTimeout(timer);
      timer = setTimeout(() => abandonProcess(child), DRAIN_MS);
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      launch.signal?.removeEventListener('abort', onAbort);
      resolve({ exitCode, stopped, stdout, stderr });
    });
  });
}

/** Claude Code gives the cause of a failed run on stdout, and Codex on stderr. */
export function summarizeOutput({ stdout, stderr }: AgentExit): string {
  const ends = [stdout, stderr].map((text) => text.trim().split(/\r?\n/).slice(-2).join(' '));
  return ends
    .map((end) => truncate(end, 300))
    .filter(Boolean)
    .join(' ');
}

function spawnAgent({ program, folder, env }: AgentLaunch, args: readonly string[]): ChildProcessWithoutNullStreams {
  const options = { ...IN_OWN_GROUP, cwd: folder, env };
  if (process.platform !== 'win32' || /\.exe$/i.test(program)) return spawn(program, args, options);
  return spawn(locateWindowsProgram('cmd.exe'), toShimArguments(args), {
    ...options,
    env: { ...env, ABRIDGE_AGENT_PROGRAM: program },
    windowsVerbatimArguments: true,
  });
}

/**
 * Only cmd.exe runs a shim, and no quoting makes all text safe there. So the path goes in a variable, read once, and the
 * arguments hold no character that means anything to it, in quotes or out of them.
 */
export function toShimArguments(args: readonly string[]): string[] {
  const unsafe = args.find((arg) => !/^[\w.:/@=*[\]{},"-]*$/.test(arg));
  if (unsafe !== undefined) throw new Error(`${unsafe} cannot be passed through cmd.exe.`);
  const words = ['%ABRIDGE_AGENT_PROGRAM%', ...args].map((word) => `"${word.replaceAll('"', '\\"')}"`);
  return ['/d', '/v:off', '/s', '/c', `"${words.join(' ')}"`];
}

const EXTENSIONS = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];

/** Lists PATH without relative entries, the working folder, or its checkout, whose node_modules/.bin npx puts first. */
export function listTrustedPathFolders(env: NodeJS.ProcessEnv, workingFolder: string | undefined): string[] {
  const folders = (env.PATH ?? env.Path ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => path.isAbsolute(folder));
  if (workingFolder === undefined) return folders;
  const here = realPath(workingFolder);
  const top = foldersUpToRoot(here).at(-1) ?? here;
  // A checkout that contains the home folder is not a project, and agents are installed below it.
  const isProject = !isWithin(realPath(env.HOME ?? os.homedir()), top);
  return folders.filter((folder) => realPath(folder) !== here && !(isProject && isWithin(realPath(folder), top)));
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.flatMap((folder) => EXTENSIONS.map((extension) => path.join(folder, name + extension))).find(canRun);
}

function canRun(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function realPath(folder: string): string {
  try {
    return fs.realpathSync.native(folder);
  } catch {
    return folder;
  }
}

function isWithin(other: string, folder: string): boolean {
  const relative = path.relative(folder, other);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== '..';
}
