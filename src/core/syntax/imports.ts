// Finds the import statements of one side of a file.
import type { Span } from '../diff/model.ts';
import type { ImportSyntax, Language } from '../languages/language.ts';
import type { HunkSide, Import, Line } from './model.ts';
import { linesBetween, numberOf } from './queries.ts';
import { perWording } from './wording.ts';

/** A statement's text, line by line, with the diff's line where it has one. */
type Statement = readonly Part[];

interface Part {
  readonly text: string;
  readonly number: number;
  readonly line?: Line;
}

export interface ImportSource {
  readonly path: string;
  readonly language: Language;
  readonly passages: readonly HunkSide[];
  /** Where the parser found imports, in this text. */
  readonly parsed?: { readonly spans: readonly Span[]; readonly text: string };
}

export function readImports({ path, language, passages, parsed }: ImportSource): Import[] {
  const syntax = language.imports;
  if (!syntax) return [];
  const lineAt = (number: number): Line | undefined => linesBetween(passages, { start: number, end: number })[0];
  const sourceLines = parsed?.text.split('\n', parsed.spans.at(-1)?.end ?? 0) ?? [];
  const fromTree = (parsed?.spans ?? []).map(({ start, end }): Statement =>
    sourceLines
      .slice(start - 1, end)
      .map((text, offset) => ({ text, number: start + offset, line: lineAt(start + offset) })),
  );
  const taken = new Set(fromTree.flat().map(({ line }) => line));
  const fromHunks = passages
    .flatMap((passage) => statementsIn(passage, syntax))
    .filter((parts) => !parts.some(({ line }) => line && taken.has(line)));

  const statements = [...fromTree, ...fromHunks].sort((a, b) => (a.at(-1)?.number ?? 0) - (b.at(-1)?.number ?? 0));
  const codeAbove = codeAboveEach(statements, (number) => lineAt(number)?.row.text ?? sourceLines[number - 1]);

  return statements
    .flatMap((parts) => (syntax.perLine ? parts.map((part) => [part]) : [parts]))
    .flatMap((parts) => {
      const text = parts
        .map((part) => withoutComment(part, language))
        .join(' ')
        .replace(/\\ /g, '')
        .replace(/\s+/g, ' ')
        .trim();
      const lines = parts.flatMap(({ line }) => line ?? []);
      const indent = syntax.perLine ? 0 : (parts[0]?.text.search(/\S/) ?? 0);
      const place = `${indent} ${codeAbove.get(parts[0]?.number ?? 0) ?? ''}`;
      return text === '' ? [] : { lines, place, bindings: syntax.read(text, path) };
    });
}

/** For each line of an import, the nearest statement above it. A file's opening words and lone brackets are none. */
function codeAboveEach(
  statements: readonly Statement[],
  textAt: (number: number) => string | undefined,
): Map<number, string> {
  const above = new Map<number, string>();
  const nearestFrom = (start: number): string => {
    for (let number = start, text; number > 0; number--) {
      if (above.has(number) || (text = textAt(number)) === undefined) return above.get(number) ?? '';
      if (/^\s*[\w$@].*(?:[(=]|:\s*$)/.test(text)) return text.replace(/\s/g, '');
    }
    return '';
  };
  for (const { number } of statements.flat().sort((a, b) => a.number - b.number))
    above.set(number, nearestFrom(number - 1));
  return above;
}

function withoutComment({ text, line }: Part, { lexicon }: Language): string {
  if (!line)
    return lexicon.lineComment
      ? text.replace(new RegExp(`(?:^|\\s)(?:${lexicon.lineComment.source}).*`, 's'), '')
      : text;
  return line.tokens.reduce((rest, token) => (token.kind === 'comment' ? rest.replace(token.text, '') : rest), text);
}

const startsImport = perWording(({ passage, row }: Line) => !!passage.language?.imports?.start.test(row.text.trim()));

function statementsIn(passage: HunkSide, syntax: ImportSyntax): Statement[] {
  const statements: Part[][] = [];
  const depthOf = (text: string): number => (text.match(/[({]/g)?.length ?? 0) - (text.match(/[)}]/g)?.length ?? 0);
  // Git's heading can name the import that the hunk starts inside.
  const { heading } = passage.hunk;
  const firstCode = passage.lines.find((line) => line.kind === 'code');
  const startsInside = !passage.parsed && syntax.start.test(heading) && /^\s|^[)}]/.test(firstCode?.row.text ?? '');
  let depth = startsInside ? depthOf(heading) : 0;
  if (depth > 0) statements.push([{ text: heading, number: 0 }]);

  let continued = false;
  for (const line of passage.lines) {
    const { text } = line.row;
    if (depth <= 0 && !continued) {
      if (line.kind !== 'code' || line.startsIn || !startsImport(line)) continue;
      statements.push([]);
      depth = 0;
    }
    statements.at(-1)?.push({ text, number: numberOf(line), line });
    depth += depthOf(line.code.map((token) => (token.kind === 'symbol' ? token.text : '')).join(''));
    continued = line.code.at(-1)?.text === '\\';
  }
  return statements;
}
