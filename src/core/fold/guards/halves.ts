// Compares the two halves of an edited line, and says what may not be cut out of a line.
import { diffArrays } from 'diff';
import { sumBy } from '../../common/collections.ts';
import type { Cut } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { skipsTest } from '../../syntax/signals.ts';
import { bracketStep, isLiteral, isOperator, type Token } from '../../syntax/tokens.ts';

const CONDITION = /^(?:\}|if|else|elif|elsif|while|until|unless|for|foreach|switch|case|when|match)$/;
const DECIDES = /^(?:!|not|[=!]==?|[<>]=?|&&|\|\||and|or|if|else|unless)$/;
const CONSTANT = /^[A-Z][A-Z\d_]+$/;
const MAX_TOKEN_EDITS = 300;

/** Finds the tokens of `line` that `other` lacks. */
function findOwnTokens(line: Line, other: Line): readonly Token[] {
  const options = { comparator: (a: Token, b: Token) => a.text === b.text, maxEditLength: MAX_TOKEN_EDITS };
  const parts = diffArrays([...other.tokens], [...line.tokens], options);
  return parts?.flatMap((part) => (part.added ? part.value : [])) ?? line.tokens;
}

export function differInValue(one: Line, other: Line): boolean {
  // In an unknown language any word may be a value.
  const isValue = (token: Token): boolean =>
    !one.source.language || isLiteral(token) || isOperator(token) || CONSTANT.test(token.text);
  if (skipsTest(one) !== skipsTest(other)) return true;
  return findOwnTokens(one, other).some(isValue) || findOwnTokens(other, one).some(isValue);
}

/** Names the guard that forbids these cuts, if one does. */
export function findObjectionToCuts(line: Line, cuts: readonly Cut[]): string | undefined {
  const other = line.counterpart;
  const isCut = (at: number): boolean => cuts.some(({ start, end }) => start <= at && at < end);
  const isTouched = ({ at, text }: Token): boolean =>
    cuts.some(({ start, end }) => start < at + text.length && at < end);
  const cutsIndent =
    other && other.indent !== line.indent && cuts.some(({ start }) => start < (line.tokens[0]?.at ?? 0));
  if (cutsIndent || (other && findOwnTokens(line, other).some(isTouched))) return 'what differs between two halves';
  const cut = line.code.filter(isTouched);
  if (cut.some(({ kind, text }) => kind !== 'string' && DECIDES.test(text))) return 'condition';
  if (cut.some(({ text, at }) => text === '?' && line.row.text.startsWith(' ? ', at - 1))) return 'condition';
  if (CONDITION.test(line.code[0]?.text ?? '') && cut.length > 0) return 'condition';
  const opensString = cut.some(({ kind, at, text }) => kind === 'string' && isCut(at) !== isCut(at + text.length - 1));
  return opensString || sumBy(cut, bracketStep) !== 0 ? 'brackets and strings' : undefined;
}
