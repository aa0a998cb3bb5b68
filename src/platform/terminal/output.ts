import { spawn } from 'node:child_process';
import which from 'which';
import { errorCode } from '../../core/common/errors.ts';
import { escapeLabel } from '../../core/diff/escape.ts';

const CLEAR_LINE = '\r\x1b[K';

export function isLive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

/** Callers escape outside text, since only they know which line ends are theirs. Whatever one misses is caught here. */
export function say(text: string): void {
  const line = text.split('\n').map(escapeLabel).join('\n');
  process.stderr.write(`${isLive(process.stderr) ? CLEAR_LINE : ''}${line}\n`);
}

/** Only on a terminal, where whatever is said next takes its place. */
export function sayInPassing(line: string): void {
  if (isLive(process.stderr)) process.stderr.write(CLEAR_LINE + escapeLabel(line));
}

/** A reader that closes the pipe early has read enough, which is no failure. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (error && !['EPIPE', 'ECONNRESET', 'EOF'].includes(errorCode(error) ?? '')) reject(error);
      else resolve();
    });
  });
}

export async function page(text: string, env: NodeJS.ProcessEnv): Promise<void> {
  const pager =
    env.ABRIDGE_PAGER ??
    env.PAGER ??
    (which.sync('less', { nothrow: true }) && process.platform !== 'win32' ? 'less' : '');
  if (pager === '' || text === '') return print(text);
  // As git sets it: keep colours, and leave when it all fits on one screen.
  const options = { shell: true, env: { LESS: 'FRX', LESSCHARSET: 'utf-8', ...env } };
  const child = spawn(pager, { ...options, stdio: ['pipe', 'inherit', 'inherit'] });
  child.stdin.on('error', () => undefined).end(text);
  // A code above 128 is a signal, such as the reader's own Ctrl+C.
  const worked = await new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('close', (code) => resolve(!code || code > 128));
  });
  if (!worked) await print(text);
}
