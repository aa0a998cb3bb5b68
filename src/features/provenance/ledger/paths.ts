// Paths are worked out from their text alone: the files may be gone, or on another machine.
import path from 'node:path';
import { isAbsolute, isLedgerPath } from './event.ts';

const ON_WINDOWS = /^(?:[A-Za-z]:[\\/]|\\\\|\/\/)/;

/** As the ledger spells it, or undefined where it is outside `worktree` or cannot be spelled. */
export function pathInside(worktree: string, file: string, from = worktree): string | undefined {
  const rules = ON_WINDOWS.test(worktree) ? path.win32 : path.posix;
  // Pi expands it to the home folder, which a transcript does not name.
  if (/^~(?:[\\/]|$)/.test(file) || !rules.isAbsolute(from)) return undefined;
  const relative = rules.relative(worktree, rules.resolve(from, file)).replaceAll(rules.sep, '/');
  return isLedgerPath(relative) ? relative : undefined;
}

export function isSameFolder(a: string, b: string): boolean {
  return isAbsolute(a) && isAbsolute(b) && (ON_WINDOWS.test(a) ? path.win32 : path.posix).relative(a, b) === '';
}
