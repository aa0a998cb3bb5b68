// Runs an agent's command once, within a time and a size, and leaves nothing of it running.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { StringDecoder } from 'node:string_decoder';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import { abandon, IN_OWN_GROUP, killGroup, windowsProgram } from '../../../platform/processes.ts';

export interface Launch {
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

export interface Ended {
  readonly exitCode: number | null;
  /** Why it was not left to finish. */
  readonly stopped?: 'cancelled' | 'time' | 'size';
  readonly stdout: string;
  /** Only its end. */
  readonly stderr: string;
}

export const MAX_ANSWER_BYTES = 200_000;
const MAX_STDERR = 16_384;
const DRAIN_MS = 2000;

export function runAgent(launch: Launch, args: readonly string[], call: AgentCall): Promise<Ended> {
  launch.signal?.throwIfAborted();
  const child = start(launch, args);
  return new Promise((resolve, reject) => {
    const decoder = new StringDecoder('utf8');
    let [stdout, stderr, room] = ['', '', MAX_ANSWER_BYTES];
    let stopped: Ended['stopped'];
    const stop = (why: Ended['stopped']): void => {
      stopped ??= why;
      abandon(child);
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
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_STDERR)));
    // It may exit before it has read its input; its exit code tells why.
    child.stdin.on('error', () => undefined).end(call.input);
    child.on('error', (error) => {
      const cause = `${launch.program} could not be started (${errorMessage(error)}).`;
      reject(new Refusal('capability_unavailable', `${cause} Install it again.`));
    });
    // A helper that it leaves behind would keep the pipes open.
    child.on('exit', () => {
      killGroup(child);
      clearTimeout(timer);
      timer = setTimeout(() => abandon(child), DRAIN_MS);
    });
    child.on('close', (exitCode) => {
      clearTimeout(timer);
      launch.signal?.removeEventListener('abort', onAbort);
      resolve({ exitCode, stopped, stdout, stderr });
    });
  });
}

/** Claude Code gives the cause of a failed run on stdout, and Codex on stderr. */
export function lastWords({ stdout, stderr }: Ended): string {
  const ends = [stdout, stderr].map((text) => text.trim().split(/\r?\n/).slice(-2).join(' '));
  return ends
    .map((end) => truncate(end, 300))
    .filter(Boolean)
    .join(' ');
}

function start({ program, folder, env }: Launch, args: readonly string[]): ChildProcessWithoutNullStreams {
  const options = { ...IN_OWN_GROUP, cwd: folder, env };
  if (process.platform !== 'win32' || /\.exe$/i.test(program)) return spawn(program, args, options);
  return spawn(windowsProgram('cmd.exe'), shimArguments(args), {
    ...options,
    env: { ...env, ABRIDGE_AGENT_PROGRAM: program },
    windowsVerbatimArguments: true,
  });
}

/** Only cmd.exe runs a shim, and no quoting makes all text safe there. So the path goes in a variable, read once. */
export function shimArguments(args: readonly string[]): string[] {
  const unsafe = args.find((arg) => !/^[\w.:/@=*[\]-]*$/.test(arg));
  if (unsafe !== undefined) throw new Error(`${unsafe} cannot be passed through cmd.exe.`);
  const words = ['%ABRIDGE_AGENT_PROGRAM%', ...args].map((word) => `"${word}"`);
  return ['/d', '/v:off', '/s', '/c', `"${words.join(' ')}"`];
}
