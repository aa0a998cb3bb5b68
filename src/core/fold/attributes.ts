// Reads `.gitattributes` files as git does.
import { patternMatcher } from '../common/globs.ts';
import { unquote } from '../diff/paths.ts';

/** Its value is true if set, false if unset or reset with `!`, and otherwise the text after `=`. */
export type Attribute = readonly [name: string, value: boolean | string];

interface AttributeLine {
  readonly pattern: string;
  /** The last first, since it wins. */
  readonly states: readonly Attribute[];
}

const LINE = /^("(?:[^"\\]|\\.)*"|\S+)(.*)$/s;
const MACRO = '[attr]';
/** A negated pattern, a folder and a relative path match no file. */
const MATCHES_NOTHING = /^!|\/$|^\/?\.\/|^$/;

/** "", "a/" and "a/b/" for "a/b/c". */
export function foldersAbove(path: string): string[] {
  return path.split('/').map((_, depth, parts) =>
    parts
      .slice(0, depth)
      .map((part) => `${part}/`)
      .join(''),
  );
}

/**
 * `files` are by folder. The result gives the values that a path has for `names`, in their order.
 * What a line sets counts only if its pattern `maySet`.
 */
export function attributeReader(
  files: ReadonlyMap<string, string>,
  names: readonly string[],
  maySet: (pattern: string, folder: string) => boolean = () => true,
): (path: string) => Attribute[] {
  const lines = new Map([...files].map(([folder, text]) => [folder, parseLines(text)]));
  // Only the top file may define a macro.
  const macros = new Map(
    (lines.get('') ?? []).filter(isMacro).map(({ pattern, states }) => [pattern.slice(MACRO.length), states]),
  );
  const matters = (line: AttributeLine): boolean =>
    !isMacro(line) &&
    !MATCHES_NOTHING.test(line.pattern) &&
    line.states.some(([name]) => names.includes(name) || macros.has(name));
  const rules = new Map(
    [...lines].map(([folder, all]) => [
      folder,
      all.filter(matters).map(({ pattern, states }) => ({
        matches: compilePattern(pattern),
        states: maySet(pattern, folder) ? states : states.map(([name]): Attribute => [name, false]),
      })),
    ]),
  );

  return (path) => {
    const applying = foldersAbove(path).flatMap(
      (folder) => rules.get(folder)?.filter(({ matches }) => matches(path.slice(folder.length))) ?? [],
    );
    const values = new Map<string, Attribute[1]>();
    const fill = (states: readonly Attribute[]): void => {
      for (const [name, value] of states) {
        if (values.has(name)) continue;
        values.set(name, value);
        if (value === true) fill(macros.get(name) ?? []);
      }
    };
    for (const { states } of applying.reverse()) fill(states);
    return names.flatMap((name) => [...values].filter(([each]) => each === name));
  };
}

function parseLines(text: string): AttributeLine[] {
  return text.split('\n').flatMap((line) => {
    const [, pattern, rest = ''] = LINE.exec(line.trim()) ?? [];
    if (!pattern || pattern.startsWith('#')) return [];
    return { pattern: unquote(pattern), states: (rest.match(/\S+/g) ?? []).map(parseAttribute).reverse() };
  });
}

function parseAttribute(word: string): Attribute {
  const [, sign, name = '', value] = /^([-!]?)([^=]*)(?:=(.*))?$/.exec(word) ?? [];
  return [name, !sign && (value ?? true)];
}

function isMacro({ pattern }: AttributeLine): boolean {
  return pattern.startsWith(MACRO) && pattern !== MACRO;
}

function compilePattern(pattern: string): (path: string) => boolean {
  return patternMatcher(pattern.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`);
}
