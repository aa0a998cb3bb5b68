import { decodeText, encodeText } from './text.ts';

const QUOTED = /^"((?:[^"\\]|\\.)*)"/s;
const ESCAPES: Readonly<Record<string, string>> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };
/** `a/` and `b/`, and the ones that `diff.mnemonicPrefix` uses. */
const GIT_PREFIX = /^[abciwo12]\//;
const LONGEST_HEADER = 16_384;

/** Undoes git's C-style quoting, whose octal escapes are bytes. */
export function unquote(name: string): string {
  const inner = QUOTED.exec(name)?.[1];
  if (inner === undefined) return name;
  const bytes = encodeText(inner)
    .toString('latin1')
    .replace(/\\([0-3][0-7]{2}|.)/gs, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return decodeText(Buffer.from(bytes, 'latin1'));
}

export interface FileLabel {
  readonly name: string;
  /** The file does not exist on this side. */
  readonly absent: boolean;
}

/** Reads what follows `--- ` or `+++ `: a name, then perhaps a time or a revision. */
export function readLabel(text: string): FileLabel {
  const nameEnd = QUOTED.exec(text)?.[0].length ?? text.search(/\t| \d{4}-\d\d-\d\d \d\d:\d\d|$/);
  const name = unquote(text.slice(0, nameEnd));
  const stamp = text.slice(nameEnd).trim();
  // `diff -N` dates a missing file at the epoch; Subversion says so in words.
  const absent = name === '/dev/null' || /^\((?:nonexistent|revision 0)\)$/.test(stamp) || isEpoch(stamp);
  return { name, absent };
}

function isEpoch(stamp: string): boolean {
  const parts = /^(19(?:69|70)-\d\d-\d\d) (\d\d:\d\d:\d\d)(?:\.0+)? ([-+]\d\d):?(\d\d)$/.exec(stamp);
  return !!parts && Date.parse(`${parts[1]}T${parts[2]}${parts[3]}:${parts[4]}`) === 0;
}

/** Returns the path that a pair of names stands for, whatever prefixes the tool put before it. */
export function commonPath(oldName: string, newName: string): string {
  if (oldName === '/dev/null') return newName.replace(GIT_PREFIX, '');
  if (newName === '/dev/null') return oldName.replace(GIT_PREFIX, '');
  return sharedPath(oldName, newName) ?? (GIT_PREFIX.test(oldName) ? newName.replace(GIT_PREFIX, '') : newName);
}

function sharedPath(oldName: string, newName: string): string | undefined {
  if (oldName === newName) return newName;
  const path = newName.slice(newName.indexOf('/') + 1);
  return path === oldName.slice(oldName.indexOf('/') + 1) ? path : undefined;
}

/** Finds the path in "NAME NAME", where names may hold spaces: the split whose halves agree wins. */
export function pathInPair(pair: string, separator: string): string {
  let trimmed: string | undefined;
  let fallback: string | undefined;
  for (let at = pair.indexOf(separator); at > 0 && at < LONGEST_HEADER; at = pair.indexOf(separator, at + 1)) {
    const oldName = unquote(pair.slice(0, at));
    const newName = unquote(pair.slice(at + separator.length));
    const shared = sharedPath(oldName, newName);
    if (shared !== undefined) return shared;
    // An editor may have left spaces at the end of the line, but a name can end in one too.
    trimmed ??= sharedPath(oldName, newName.trimEnd());
    if (fallback === undefined || GIT_PREFIX.test(newName)) fallback = commonPath(oldName, newName);
  }
  return trimmed ?? fallback ?? pair;
}

/** Quotes a name as git does in a header. */
export function quote(name: string): string {
  const escaped = encodeText(name)
    .toString('latin1')
    .replace(/[^ -~]|["\\]/g, (byte) =>
      /["\\]/.test(byte) ? `\\${byte}` : `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
  return escaped === name ? name : `"${escaped}"`;
}
