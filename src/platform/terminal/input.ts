import { createReadStream, fstatSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { errorCode, Refusal } from '../../core/common/errors.ts';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';

/** A program that starts us often leaves a socket open on stdin and never writes to it. */
const SOCKET_WAIT_MS = 150;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder',
  EACCES: 'may not be read',
};

export function describeInput(file: string): string {
  return file === '-' ? 'standard input' : file;
}

/** Reads a file, or standard input for `-`. A refusal calls the file by `what`. */
export async function readInput(file: string, what: string, signal: AbortSignal): Promise<Buffer> {
  try {
    return await readAll(file === '-' ? process.stdin : createReadStream(file), signal);
  } catch (error) {
    const problem = FILE_PROBLEMS[errorCode(error) ?? ''];
    throw problem ? new Refusal('invalid_request', `The ${what} ${file} ${problem}. Check the path.`) : error;
  }
}

/** Returns what was piped or redirected in, or undefined if stdin is neither a pipe nor a file. */
export async function readPiped(signal: AbortSignal): Promise<Buffer | undefined> {
  const stdin = statStdin();
  const hasInput =
    stdin && (stdin.isFIFO() || stdin.isFile() || (stdin.isSocket() && (await waitForData(process.stdin))));
  return hasInput ? readAll(process.stdin, signal) : undefined;
}

export function isPiped(): boolean {
  return statStdin()?.isFIFO() ?? false;
}

function statStdin(): ReturnType<typeof fstatSync> | undefined {
  try {
    return fstatSync(0);
  } catch {
    return undefined;
  }
}

function waitForData(stream: Readable): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      stream.destroy();
      resolve(false);
    }, SOCKET_WAIT_MS);
    stream.once('readable', () => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

async function readAll(stream: Readable, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > DIFF_LIMIT.bytes) throw DIFF_LIMIT.refusal;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}
