// When two lines, or two runs of lines, are the same code.
import { memoized } from '../../../common/collections.ts';
import { isForTools } from '../../../syntax/comments.ts';
import type { Line } from '../../../syntax/model.ts';
import { keyOf, lastAbove, spacesMatter } from '../../../syntax/queries.ts';
import { isDirective } from '../../../syntax/signals.ts';
import { isCloser, isOpener, type Token } from '../../../syntax/tokens.ts';
import { perWording } from '../../../syntax/wording.ts';

/** After or before these, a line break cannot end a statement in any language that we know. */
const RUNS_ON = /^(?:[,([{;=?:.+*/%&|]|=>|&&|\|\||\?\?|[=!]==?|[-+]=|:=)$/;
const RUNS_INTO = /^(?:[)\]}.?:]|\?\.|&&|\|\||\?\?)$/;

export interface Piece {
  readonly text: string;
  /** A line starts here. */
  readonly breaks: boolean;
  /** A break here would be inside round or square brackets. */
  readonly bracketed: boolean;
}

export function formatKey(line: Line): string {
  const margin = tellingMargin(line);
  return margin ? `\n${margin}\n${contentKey(line)}` : contentKey(line);
}

/** The whitespace around a line, in the few places where it is part of a word, of a comment's layout or of the output. */
function tellingMargin({ passage: { language, lines }, index, row: { text }, indent, startsIn, unit }: Line): string {
  if (startsIn && startsIn !== 'string') return String(indent - (unit?.head.indent ?? 0));
  if (language?.whitespace === 'spaces' && /\S\\$/.test(lines[index - 1]?.row.text ?? '')) return String(indent > 0);
  return language?.grammar === 'php' && /^\s*<\?|\?>\s*$/.test(text) ? text.replace(/\S.*\S/, '|') : '';
}

function contentKey(line: Line): string {
  const { language } = line.passage;
  // A shell reads a carriage return as part of the last word, and so does a `#!` line.
  const end =
    language?.whitespace === 'spaces' || line.row.text.startsWith('#!') ? /\r?$/.exec(line.row.text)?.[0] : '';
  if (spacesMatter(line) || line.endsIn || line.row.text.includes('\\')) return keyOf(line) + end;
  const isSpare = (token: Token): boolean => isSpareComma(line, token);
  return (
    (line.code.some(isSpare)
      ? spelled(
          line,
          line.tokens.filter((token) => !isSpare(token)),
        )
      : spelledWhole(line)) + end
  );
}

const spelledWhole = perWording((line: Line) => spelled(line, line.tokens));

function spelled(line: Line, tokens: readonly Token[]): string {
  return tokens.map((token) => spelling(line, token)).join('\0');
}

function spelling({ passage }: Line, { kind, text }: Token): string {
  const plain = kind === 'string' && passage.language?.sameQuotes && /^(['"])([^'"\\]*)\1$/.exec(text);
  return plain ? `"${plain[2]}"` : text;
}

/** A comma before a closing bracket, unless it makes a tuple of one or a hole in a list. */
function isSpareComma(line: Line, token: Token): boolean {
  if (token.text !== ',' || token.kind !== 'symbol') return false;
  const at = line.code.indexOf(token);
  const below =
    at === line.code.length - 1
      ? line.passage.lines.slice(line.index + 1, line.index + 4).find(({ kind }) => kind === 'code')
      : undefined;
  const next = line.code[at + 1] ?? below?.code[0];
  if (!next || !isCloser(next) || /^[,([]$/.test(line.code[at - 1]?.text ?? ',')) return false;
  if (next.text === '}' || !/^(?:python|rust)$/.test(line.passage.language?.grammar ?? '')) return true;

  const above = line.passage.lines.slice(Math.max(0, line.index - 30), line.index);
  const earlier = [...above.flatMap(({ code }) => code), ...line.code.slice(0, at)];
  for (let index = earlier.length - 1, depth = 0, each; (each = earlier[index]); index--) {
    if (depth === 0 && each.text === ',') return true;
    depth += isCloser(each) ? 1 : isOpener(each) ? -1 : 0;
    if (depth >= 0) continue;
    const startsLine = [...above, line].some(({ code }) => code[0] === each);
    const before = startsLine ? undefined : earlier[index - 1];
    const isApplied =
      !!before &&
      (isCloser(before) ||
        (before.kind === 'word' &&
          !/^(?:in|return|yield|assert|and|or|not|is|if|else|let|for|case|except)$/.test(before.text)));
    return each.text === '(' ? isApplied : !isApplied;
  }
  return false;
}

/** Null for a line whose breaks may not be moved. */
export const piecesOf = memoized((line: Line): readonly Piece[] | null => {
  if (!line.sure || spacesMatter(line) || isDirective(line) || line.code.some(({ text }) => text === '\\')) return null;
  if (line.kind === 'comment') {
    // Only running text may be wrapped again: a tool may read any other layout.
    const words = /^\s*(?:\/\/[/!]?|#:?|\*) ([^\s\-*|].*)$/s.exec(line.row.text)?.[1]?.trim();
    if (!words || isForTools(line) || /^\S+:|:$| {3}/.test(words)) return null;
    return words.split(/\s+/).map((word) => ({ text: `comment ${word}`, breaks: false, bracketed: true }));
  }
  if (line.startsIn || line.endsIn) return null;
  const inside = [line.parent, lastAbove(line.unit?.own ?? [], line)].some((outer) => !!outer && opensList(outer));
  const pieces: Piece[] = [];
  let depth = 0;
  line.tokens.forEach((token, index) => {
    if (!isSpareComma(line, token))
      pieces.push({ text: spelling(line, token), breaks: index === 0, bracketed: inside || depth > 0 });
    depth += isOpener(token) ? 1 : isCloser(token) ? -1 : 0;
  });
  return pieces;
});

function opensList(line: Line): boolean {
  const open: string[] = [];
  for (const token of line.code) {
    if (isOpener(token)) open.push(token.text);
    else if (isCloser(token)) open.pop();
  }
  return open.length > 0 && (open.at(-1) !== '{' || line.passage.language?.whitespace === 'indentation');
}

/** The same tokens, with line breaks moved only where the language ignores them. */
export function isReflowed(before: readonly Piece[], after: readonly Piece[], { passage }: Line): boolean {
  const whitespace = passage.language?.whitespace;
  return before.every((piece, index) => {
    const other = after[index];
    if (other?.text !== piece.text) return false;
    if (other.breaks === piece.breaks || whitespace === 'free') return true;
    if (whitespace === 'indentation') return (piece.breaks ? piece : other).bracketed;
    return RUNS_ON.test(before[index - 1]?.text ?? '') || RUNS_INTO.test(piece.text);
  });
}
