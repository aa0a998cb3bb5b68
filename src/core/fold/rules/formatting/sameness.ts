// Decides when two lines, or two runs of lines, are the same code.
import { memoized, partitionPoint } from '../../../common/collections.ts';
import type { Language } from '../../../languages/language.ts';
import type { Line } from '../../../syntax/model.ts';
import { isCommentForTools, isDirective } from '../../../syntax/signals.ts';
import { bracketStep, countCommas, findOpenBracket, type Token } from '../../../syntax/tokens.ts';

/** After the first of these, or before the second, a line break cannot end a statement in any language that we know. */
const RUNS_ON = /^(?:[,([{;=?:.+*/%&|]|=>|&&|\|\||\?\?|[=!]==?|[-+]=|:=)$/;
const RUNS_INTO = /^(?:[)\]}.?:]|\?\.|&&|\|\||\?\?)$/;
const KEYWORD = /^(?:in|return|yield|assert|and|or|not|is|if|else|let|for|case|except|final|var|const)$/;

/** A token, or a word of a comment. */
export interface Piece {
  readonly text: string;
  readonly startsLine: boolean;
  /** A line break here would be inside round or square brackets. */
  readonly bracketed: boolean;
}

export const formatKey = memoized((line: Line): string => {
  const margin = findTellingMargin(line);
  return margin ? `\n${margin}\n${contentKey(line)}` : contentKey(line);
});

/** In a few places, the whitespace around a line is part of a word, of a comment's layout or of the output. */
function findTellingMargin({ source, hunkSide, index, row: { text }, indent, startsIn, unit }: Line): string {
  if (startsIn && startsIn !== 'string') return String(indent - (unit?.head.indent ?? 0));
  const { whitespace, templateTag } = source.language ?? {};
  if (whitespace === 'spaces' && /\S\\$/.test(hunkSide.lines[index - 1]?.row.text ?? '')) return String(indent > 0);
  return templateTag?.test(text) ? text.replace(/\S.*\S/, '|') : '';
}

function contentKey(line: Line): string {
  const { text } = line.row;
  // A shell reads a carriage return as part of the last word, and so does a `#!` line.
  const keepsReturn = text.endsWith('\r') && (line.source.language?.whitespace === 'spaces' || text.startsWith('#!'));
  const end = keepsReturn ? '\r' : '';
  if (line.spacesMatter || line.endsIn || text.includes('\\')) return line.key + end;
  const tokens = line.tokens.filter((token) => !isSpareComma(line, token));
  return tokens.map((token) => spell(line, token)).join('\0') + end;
}

function spell({ source }: Line, { kind, text }: Token): string {
  const plain = kind === 'string' && source.language?.sameQuotes && /^(['"])([^'"\\]*)\1$/.exec(text);
  return plain ? `"${plain[2]}"` : text;
}

/** A comma before a closing bracket is spare, unless it makes a tuple of one or a hole in a list. */
function isSpareComma(line: Line, token: Token): boolean {
  if (token.text !== ',' || token.kind !== 'symbol') return false;
  const { code, index, hunkSide } = line;
  const at = code.indexOf(token);
  const next = code[at + 1] ?? hunkSide.lines.slice(index + 1, index + 4).find(({ kind }) => kind === 'code')?.code[0];
  if (!next || bracketStep(next) >= 0 || /^[,([]$/.test(code[at - 1]?.text ?? ',')) return false;
  if (next.text === '}' || !line.source.language?.hasTuples) return true;

  const above = hunkSide.lines.slice(Math.max(0, index - 30), index);
  const earlier = [...above.flatMap((each) => each.code), ...code.slice(0, at)];
  const open = findOpenBracket(earlier);
  if (countCommas(earlier.slice(open + 1)) > 0) return true;
  const bracket = earlier[open];
  if (!bracket) return false;
  const before = [...above, line].some((each) => each.code[0] === bracket) ? undefined : earlier[open - 1];
  const isApplied = !!before && (bracketStep(before) < 0 || (before.kind === 'word' && !KEYWORD.test(before.text)));
  return bracket.text === '(' ? isApplied : !isApplied;
}

/** Returns null for a line whose breaks may not be moved. */
export const splitPieces = memoized((line: Line): readonly Piece[] | null => {
  if (!line.sure || line.spacesMatter || isDirective(line) || line.code.some(({ text }) => text === '\\')) return null;
  if (line.kind === 'comment') {
    // Only running text may be wrapped again, because a tool may read any other layout.
    const words = /^\s*(?:\/\/[/!]?|#:?|\*) ([^\s\-*|].*)$/s.exec(line.row.text)?.[1]?.trim();
    if (!words || isCommentForTools(line) || /^\S+:|:$| {3}/.test(words)) return null;
    return words.split(/\s+/).map((word) => ({ text: `comment ${word}`, startsLine: false, bracketed: true }));
  }
  if (line.startsIn || line.endsIn) return null;
  const own = line.unit?.own ?? [];
  const isInList = [line.parent, own[partitionPoint(own, ({ index }) => index < line.index) - 1]].some(opensList);
  const pieces: Piece[] = [];
  let depth = 0;
  line.tokens.forEach((token, index) => {
    if (!isSpareComma(line, token))
      pieces.push({ text: spell(line, token), startsLine: index === 0, bracketed: isInList || depth > 0 });
    depth += bracketStep(token);
  });
  return pieces;
});

function opensList(line: Line | undefined): boolean {
  const bracket = line?.code[findOpenBracket(line.code)];
  return !!bracket && (bracket.text !== '{' || line?.source.language?.whitespace === 'indentation');
}

/** The tokens are the same, and line breaks moved only where the language ignores them. */
export function isReflowed(before: readonly Piece[], after: readonly Piece[], language: Language | undefined): boolean {
  return before.every((piece, index) => {
    const other = after[index];
    if (other?.text !== piece.text) return false;
    if (other.startsLine === piece.startsLine || language?.whitespace === 'free') return true;
    if (language?.blocksInBrackets) return /^[(,[]$/.test(before[index - 1]?.text ?? '') || /^[)\].]$/.test(piece.text);
    if (language?.whitespace === 'indentation') return (piece.startsLine ? piece : other).bracketed;
    return RUNS_ON.test(before[index - 1]?.text ?? '') || RUNS_INTO.test(piece.text);
  });
}
