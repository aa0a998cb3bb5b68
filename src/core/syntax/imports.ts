// Finds the import statements of one side of a file.
import type { Span } from '../diff/model.ts';
import type { ImportSyntax, Lexicon } from '../languages/language.ts';
import type { HunkSide, Import, Line, SourceFile } from './model.ts';
import { startsImport } from './queries.ts';

/** One line of a statement, with the diff's line if it has one. */
interface Part {
  readonly text: string;
  readonly number: number;
  readonly line?: Line;
}
type Statement = readonly Part[];

/** `parsedSpans` are where the parser found imports. */
export function readImports(source: SourceFile, parsedSpans: readonly Span[]): Import[] {
  const { imports: syntax, lexicon } = source.language ?? {};
  if (!syntax || !lexicon) return [];
  const lineAt = (number: number): Line | undefined => source.linesBetween({ start: number, end: number })[0];
  const texts = source.text?.split('\n', parsedSpans.at(-1)?.end ?? 0) ?? [];
  const fromTree = parsedSpans.map(({ start, end }): Statement =>
    texts.slice(start - 1, end).map((text, offset) => ({ text, number: start + offset, line: lineAt(start + offset) })),
  );
  const taken = new Set(fromTree.flat().map(({ line }) => line));
  const fromHunks = source.hunks
    .flatMap((hunkSide) => scanStatements(hunkSide, syntax, source.parsed))
    .filter((parts) => !parts.some(({ line }) => line && taken.has(line)));

  const statements = [...fromTree, ...fromHunks].sort((a, b) => (a.at(-1)?.number ?? 0) - (b.at(-1)?.number ?? 0));
  const codeAbove = findCodeAbove(statements, (number) => lineAt(number)?.row.text ?? texts[number - 1]);
  return statements
    .flatMap((parts) => (syntax.perLine ? parts.map((part) => [part]) : [parts]))
    .flatMap((parts) => {
      const joined = parts.map((part) => stripComments(part, lexicon)).join(' ');
      const text = joined.replace(/\\ /g, '').replace(/\s+/g, ' ').trim();
      const lines = parts.flatMap(({ line }) => line ?? []);
      const indent = syntax.perLine ? 0 : (parts[0]?.text.search(/\S/) ?? 0);
      const place = `${indent} ${codeAbove.get(parts[0]?.number ?? 0) ?? ''}`;
      return text === '' ? [] : { lines, place, bindings: syntax.read(text, source.path) };
    });
}

/** Finds the nearest statement above each line of an import. A file's opening words and lone brackets do not count. */
function findCodeAbove(
  statements: readonly Statement[],
  textAt: (number: number) => string | undefined,
): Map<number, string> {
  const above = new Map<number, string>();
  const findNearest = (start: number): string => {
    for (let number = start; number > 0; number--) {
      const text = above.has(number) ? undefined : textAt(number);
      if (text === undefined) return above.get(number) ?? '';
      if (/^\s*[\w$@].*(?:[(=]|:\s*$)/.test(text)) return text.replace(/\s/g, '');
    }
    return '';
  };
  for (const { number } of statements.flat().sort((a, b) => a.number - b.number))
    above.set(number, findNearest(number - 1));
  return above;
}

function stripComments({ text, line }: Part, { lineComment }: Lexicon): string {
  if (line)
    return line.tokens.reduce((rest, token) => (token.kind === 'comment' ? rest.replace(token.text, '') : rest), text);
  return lineComment?.test(text) ? text.replace(new RegExp(`(?:^|\\s)(?:${lineComment.source}).*`, 's'), '') : text;
}

function scanStatements({ lines, hunk: { heading } }: HunkSide, syntax: ImportSyntax, isParsed: boolean): Statement[] {
  const statements: Part[][] = [];
  const countOpen = (text: string): number => (text.match(/[({]/g)?.length ?? 0) - (text.match(/[)}]/g)?.length ?? 0);
  // Git's heading can name the import that the hunk starts inside.
  const firstCode = lines.find((line) => line.kind === 'code');
  const startsInside = !isParsed && syntax.start.test(heading) && /^\s|^[)}]/.test(firstCode?.row.text ?? '');
  let depth = startsInside ? countOpen(heading) : 0;
  if (depth > 0) statements.push([{ text: heading, number: 0 }]);

  let continued = false;
  for (const line of lines) {
    if (depth <= 0 && !continued) {
      if (line.kind !== 'code' || line.startsIn || !startsImport(line)) continue;
      statements.push([]);
      depth = 0;
    }
    statements.at(-1)?.push({ text: line.row.text, number: line.number, line });
    depth += countOpen(line.code.map((token) => (token.kind === 'symbol' ? token.text : '')).join(''));
    continued = line.code.at(-1)?.text === '\\';
  }
  return statements;
}
