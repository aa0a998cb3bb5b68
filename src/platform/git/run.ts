// Runs git for evidence: exact bytes, a size cap, and a cancel that ends git's own children too.
import { spawn } from 'node:child_process';
import { errorCode, Refusal } from '../../core/common/errors.ts';
import { abandon, IN_OWN_GROUP } from '../processes.ts';

/** What the caller lends to every git call. */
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
  /** Hears what git says on stderr when it succeeds all the same. */
  readonly onWarning?: (text: string) => void;
}

export class GitError extends Error {
  readonly exitCode: number | null;
  readonly stderr: string;

  constructor(args: readonly string[], exitCode: number | null, stderr: string, signal?: NodeJS.Signals | null) {
    const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c') ?? '';
    const ending = signal ? `it was ended by ${signal}` : `exit code ${exitCode}`;
    super(`git ${command} failed: ${stderr.trim().split('\n').slice(-3).join(' ') || ending}`);
    this.name = 'GitError';
    this.exitCode = exitCode;
    this.stderr = stderr;
  }
}

const MAX_STDERR = 65_536;

export function runGit(host: GitHost, args: readonly string[], call: GitCall): Promise<Buffer> {
  host.signal?.throwIfAborted();
  const started = performance.now();
  // In its own session git has no terminal, so ssh cannot prompt either.
  const child = spawn(host.gitPath, args, { cwd: call.cwd, env: call.env, ...IN_OWN_GROUP });
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    let stopped: Error | undefined;
    const stop = (reason: Error): void => {
      stopped ??= reason;
      abandon(child);
    };
    const onAbort = (): void => stop(new DOMException('Cancelled', 'AbortError'));
    host.signal?.addEventListener('abort', onAbort);

    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (call.limit && size > call.limit.bytes) stop(call.limit.refusal);
      else chunks.push(chunk);
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_STDERR)));
    // Git may exit before it has read its input; its exit code tells why.
    child.stdin.on('error', () => undefined).end(call.input);
    child.on('error', (error) => (stopped ??= explainSpawnError(host, error)));
    child.on('close', (exitCode, signal) => {
      host.signal?.removeEventListener('abort', onAbort);
      host.log?.(`git ${args.join(' ')} [${Math.round(performance.now() - started)} ms]`);
      if (exitCode === 0 && stderr) call.onWarning?.(stderr);
      if (stopped) reject(stopped);
      else if (exitCode === 0) resolve(Buffer.concat(chunks, size));
      else reject(new GitError(args, exitCode, stderr, signal));
    });
  });
}

/** For output too large to hold. Git waits for the reader, and is ended if the reader stops early. */
export async function* streamGit(
  host: GitHost,
  args: readonly string[],
  { cwd, env, input }: Pick<GitCall, 'cwd' | 'env' | 'input'>,
): AsyncGenerator<Buffer> {
  host.signal?.throwIfAborted();
  const started = performance.now();
  const child = spawn(host.gitPath, args, { cwd, env, ...IN_OWN_GROUP });
  let stderr = '';
  let failure: Error | undefined;
  const stop = (): void => abandon(child);
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  host.signal?.addEventListener('abort', stop);
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_STDERR)));
  child.stdin.on('error', () => undefined).end(input);
  child.on('error', (error) => (failure = explainSpawnError(host, error)));
  try {
    yield* child.stdout as AsyncIterable<Buffer>;
    const exitCode = await closed;
    if (exitCode !== 0) throw new GitError(args, exitCode, stderr, child.signalCode);
  } catch (error) {
    host.signal?.throwIfAborted();
    throw failure ?? error;
  } finally {
    host.signal?.removeEventListener('abort', stop);
    if (child.exitCode === null) stop();
    await closed;
    host.log?.(`git ${args.join(' ')} [${Math.round(performance.now() - started)} ms]`);
  }
}

function explainSpawnError(host: GitHost, error: Error): Error {
  if (!['ENOENT', 'EACCES'].includes(errorCode(error) ?? '')) return error;
  return new Refusal(
    'capability_unavailable',
    `Git could not be started as "${host.gitPath}". Install git and put it on PATH, or set git.path in the editor.`,
  );
}
