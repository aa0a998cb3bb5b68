// Runs git for exact bytes, in a controlled environment. A cancel also ends git's own children.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { errorCode, Refusal } from '../../core/common/errors.ts';
import { abandonProcess, IN_OWN_GROUP } from '../processes.ts';

export interface GitHost {
  readonly gitPath: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  readonly log?: (line: string) => void;
}

export interface GitCall {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string | Uint8Array;
  readonly limit?: { readonly bytes: number; readonly refusal: Refusal };
  /** Called if git succeeds but writes to stderr. */
  readonly onWarning?: () => void;
}

export class GitError extends Error {
  override readonly name = 'GitError';

  constructor(
    args: readonly string[],
    readonly exitCode: number | null,
    readonly stderr: string,
    signal?: NodeJS.Signals | null,
  ) {
    const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c') ?? '';
    const ending = signal ? `it was ended by ${signal}` : `exit code ${exitCode}`;
    super(`git ${command} failed: ${stderr.trim().split('\n').slice(-3).join(' ') || ending}`);
  }
}

/** Keeps the user's settings from changing the format of `git log`. */
export const PLAIN_LOG = ['log', '--no-show-signature', '--no-color'];
export const MAX_PARALLEL_CALLS = 4;

const MAX_STDERR = 65_536;
/** These variables locate the user's configuration and remotes. The others could point git at another repository. */
const USER_SETUP = /^GIT_(?:CONFIG_(?!PARAMETERS)|ATTR_NOSYSTEM|EXEC_PATH|CEILING_|DISCOVERY_|SSH|SSL_|PROXY_|LFS_)/i;
const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

/** Git waits for the reader, and is killed if the reader stops early. */
export async function* streamGit(host: GitHost, args: readonly string[], call: GitCall): AsyncGenerator<Buffer> {
  host.signal?.throwIfAborted();
  const started = performance.now();
  const child = spawn(host.gitPath, args, { cwd: call.cwd, env: call.env, ...IN_OWN_GROUP });
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  const stop = (): void => abandonProcess(child);
  let stderr = '';
  let spawnError: Error | undefined;
  host.signal?.addEventListener('abort', stop);
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_STDERR);
  });
  child.on('error', (error) => {
    spawnError = explainSpawnError(host, error);
  });
  // Git may exit before it has read its input, and then its exit code tells why.
  child.stdin.on('error', () => undefined).end(call.input);
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    const exitCode = await closed;
    host.signal?.throwIfAborted();
    if (exitCode !== 0) throw new GitError(args, exitCode, stderr, child.signalCode);
    if (stderr) call.onWarning?.();
  } catch (error) {
    host.signal?.throwIfAborted();
    throw spawnError ?? error;
  } finally {
    host.signal?.removeEventListener('abort', stop);
    if (child.exitCode === null) stop();
    await closed;
    logGitCall(host, args, started);
  }
}

export async function runGit(host: GitHost, args: readonly string[], call: GitCall): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of streamGit(host, args, call)) {
    size += chunk.length;
    if (call.limit && size > call.limit.bytes) throw call.limit.refusal;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

/** Runs git with the user's configuration. `env` holds extra variables. */
export function runInRepository(
  { cwd }: Pick<GitCall, 'cwd'>,
  host: GitHost,
  args: readonly string[],
  { env, input }: Partial<Pick<GitCall, 'env' | 'input'>> = {},
): Promise<Buffer> {
  return runGit(host, args, { cwd, env: { ...buildRepositoryEnv(host.env), ...env }, input });
}

/** A `catch` handler that turns git's own failure into undefined, and lets a cancel or a refusal through. */
export function ignoreGitError(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}

export function logGitCall(host: GitHost, args: readonly string[], started: number): void {
  host.log?.(`git ${args.join(' ')} [${Math.round(performance.now() - started)} ms]`);
}

function explainSpawnError({ gitPath }: GitHost, error: Error): Error {
  if (!['ENOENT', 'EACCES'].includes(errorCode(error) ?? '')) return error;
  const next = 'Install git and put it on PATH, or set git.path in the editor.';
  return new Refusal('capability_unavailable', `Git could not be started as "${gitPath}". ${next}`);
}

/** Drops git's own variables, except those that match `kept`. */
export function buildGitEnv(env: NodeJS.ProcessEnv, kept: RegExp): NodeJS.ProcessEnv {
  const entries = Object.entries(env).filter(([name]) => !/^GIT_/i.test(name) || kept.test(name));
  return { ...Object.fromEntries(entries), LC_ALL: 'C', GIT_NO_REPLACE_OBJECTS: '1', GIT_OPTIONAL_LOCKS: '0' };
}

export function buildRepositoryEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...buildGitEnv(env, USER_SETUP), ...NEVER_PROMPT };
}

/** Git writes objects to the first folder and reads from all of them. */
export function buildObjectEnv([first, ...others]: readonly string[]): NodeJS.ProcessEnv {
  const quoted = others.map((folder) => `"${folder.replace(/["\\]/g, '\\$&')}"`);
  return { GIT_OBJECT_DIRECTORY: first, GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(path.delimiter) };
}

/** Given a bare name, Windows looks first in the working folder, which is the repository under review. */
export function findGitOnPath(env: NodeJS.ProcessEnv): string {
  if (process.platform !== 'win32') return 'git';
  const folders = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const usual = path.join(env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'cmd', 'git.exe');
  return folders.map((folder) => path.join(folder, 'git.exe')).find((file) => fs.existsSync(file)) ?? usual;
}
