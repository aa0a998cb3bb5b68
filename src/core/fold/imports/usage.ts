// The names that one side of a file uses, found once.
import { flatMap, memoized } from '../../common/collections.ts';
import type { Import, Line, SourceFile } from '../../syntax/model.ts';
import { isChanged, numberOf } from '../../syntax/queries.ts';

/** It is complete only for the names that a changed import binds. */
export interface Usage {
  readonly byChange: ReadonlySet<string>;
  readonly byUnchangedCode: ReadonlySet<string>;
}

/** Not a member of something else, though it may be spread. */
const NAME = /(?<![\w$]|(?<!\.\.)\.)[\w$]+(?:\.[\w$]+){0,5}/g;
const QUOTED = /"[^"]*"|'[^']*'/g;
const NOT_A_USE = /^\s*(?:\/\/|#|\/?\*|import\b|from\b|use\b|package\b)/;
/** Looking for more names than this is slower than reading every line. */
const MAX_SOUGHT = 100;

/** For `a.b`, both `a` and `a.b`. */
export function namesIn(text: string): string[] {
  const names: string[] = [];
  for (const name of text.match(NAME) ?? []) {
    for (let dot = 0; (dot = name.indexOf('.', dot + 1)) > 0;) names.push(name.slice(0, dot));
    names.push(name);
  }
  return names;
}

export const changedImportsIn = memoized(({ imports }: SourceFile): readonly Import[] =>
  imports.filter(({ lines }) => lines.some(isChanged)),
);

export const usageIn = memoized((source: SourceFile): Usage => {
  const sought = changedImportsIn(source).flatMap(({ bindings = [] }) =>
    bindings.map(({ name }) => /\w+/.exec(name)?.[0] ?? ''),
  );
  const mentions = new RegExp(sought.length > MAX_SOUGHT ? '' : sought.join('|'));
  const code = codeIn(source).filter(({ row }) => mentions.test(row.text));
  const unchanged = [
    ...code.filter((line) => !isChanged(line)).map(({ row }) => row.text),
    ...beyondDiff(source).filter((text) => mentions.test(text)),
  ];
  const usesIn = (text: string): string[] =>
    NOT_A_USE.test(text) ? [] : namesIn(text.replace(/"[^"]*"|'[^']*'|\s(?:\/\/|#) .*/g, ''));
  return {
    byChange: new Set(flatMap(code.filter(isChanged), ({ row }) => namesIn(row.text.replace(QUOTED, unlessPlain)))),
    byUnchangedCode: new Set(flatMap(unchanged, usesIn)),
  };
});

/** A string can use a name only by interpolating it. */
function unlessPlain(quoted: string): string {
  return /[{(]/.test(quoted) ? quoted : '';
}

function codeIn({ passages, imports }: SourceFile): Line[] {
  const inImports = new Set(flatMap(imports, ({ lines }) => lines));
  return flatMap(passages, ({ lines }) => lines.filter((line) => line.kind === 'code' && !inImports.has(line)));
}

/** The file's other lines, apart from empty ones. */
function beyondDiff({ passages, text }: SourceFile): string[] {
  const texts = text?.split('\n') ?? [];
  for (const { lines } of passages)
    if (lines[0]) texts.fill('', numberOf(lines[0]) - 1, numberOf(lines[0]) - 1 + lines.length);
  return texts.filter((each) => each !== '');
}
