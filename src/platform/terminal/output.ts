import { spawn } from 'node:child_process';
import which from 'which';
import { errorCode } from '../../core/common/errors.ts';
import { escapeLabel } from '../../core/diff/escape.ts';

const CLEAR_LINE = '\r\x1b[K';

let isProgressShown = false;

export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

/** Shows a line on a terminal's stderr until the next output takes its place. */
export function showProgress(line: string): void {
  if (!isInteractive(process.stderr)) return;
  process.stderr.write(CLEAR_LINE + escapeLabel(line));
  isProgressShown = true;
}

function clearProgress(): void {
  if (isProgressShown) process.stderr.write(CLEAR_LINE);
  isProgressShown = false;
}

/** Writes to stderr. Callers escape outside text, since only they know which line ends are theirs; this catches the rest. */
export function say(text: string): void {
  clearProgress();
  process.stderr.write(joinLines(text.split('\n').map(escapeLabel)));
}

/** Writes to stdout. A reader that closes the pipe early has read enough, so that is no failure. */
export function print(text: string): Promise<void> {
  clearProgress();
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (error && !['EPIPE', 'ECONNRESET', 'EOF'].includes(errorCode(error) ?? '')) reject(error);
      else resolve();
    });
  });
}

export async function printWithPager(text: string, env: NodeJS.ProcessEnv): Promise<void> {
  const pager =
    env.ABRIDGE_PAGER ??
    env.PAGER ??
    (which.sync('less', { nothrow: true }) && process.platform !== 'win32' ? 'less' : '');
  if (pager === '' || text === '') return print(text);
  clearProgress();
  // These are git's settings for less: keep colours, and exit if the text fits on one screen.
  const options = { shell: true, env: { LESS: 'FRX', LESSCHARSET: 'utf-8', ...env } };
  const child = spawn(pager, { ...options, stdio: ['pipe', 'inherit', 'inherit'] });
  child.stdin.on('error', () => undefined).end(text);
  // A code above 128 is a signal, such as the reader's own Ctrl+C.
  const worked = await new Promise<boolean>((resolve) => {
    child.on('error', () => resolve(false)).on('close', (code) => resolve(!code || code > 128));
  });
  if (!worked) await print(text);
}
