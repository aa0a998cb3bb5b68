import picomatch from 'picomatch/posix.js';

type Matcher = (path: string) => boolean;

const AS_GIT = { dot: true, noextglob: true, nonegate: true, posix: true, strictSlashes: true, flags: 's' };

/** Compiles one of git's patterns, to be matched against a whole path. */
export function patternMatcher(pattern: string, { braces = false } = {}): Matcher {
  // Picomatch gives these meanings that git does not.
  const plain = escaping(pattern.replace(/(?<=[^/*{,])\*{2,}|\*{2,}(?=[^/*},])/g, '*'), /\\.|[()|+"]/gs);
  const matches = picomatch(plain, { ...AS_GIT, nobrace: !braces });
  // A second argument, as an array's methods pass, would change what picomatch returns.
  return (path) => matches(path);
}

/**
 * As in `.gitignore`: a glob with no slash in it matches a name at any depth, and a folder matches all below it.
 * It also matches the path that it spells, since a name such as app/[...slug] is a pattern too.
 */
export function globMatcher(glob: string): Matcher {
  const trimmed = glob.replace(/\/$/, '');
  if (['.', ''].includes(trimmed)) return () => glob !== '';
  const anchored = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
  const spelled = escaping(anchored, /\\.|[[\]{}]/gs);
  const matchers = [...new Set([anchored, spelled])]
    .flatMap((pattern) => [`${pattern}/**`, ...(glob === trimmed ? [pattern] : [])])
    .map((pattern) => patternMatcher(pattern, { braces: true }));
  return (path) => matchers.some((matches) => matches(path));
}

/** `special` also finds what is escaped already, which stays as it is. */
function escaping(pattern: string, special: RegExp): string {
  return pattern.replace(special, (part) => (part.length > 1 ? part : `\\${part}`));
}

/** Returns a glob that matches one path and nothing else. */
export function exactGlob(path: string): string {
  return `/${path.replace(/[\\*?[\]{}()!+@|^$]/g, '\\$&')}`;
}

/** Settings for the editor are never folded or filtered out: they could be the very ones that widen folding. */
export const SETTINGS_FILE = /(?:^|\/)\.vscode(?:\/settings\.json)?$|\.code-workspace$/;
