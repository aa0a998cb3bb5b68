// The two halves of an edited line, and what may not be cut out of a line.
import { diffArrays } from 'diff';
import { memoized } from '../../common/collections.ts';
import type { Hunk, Row } from '../../diff/model.ts';
import { findChanges, findPairs } from '../../diff/pairs.ts';
import type { Cut } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { skipsTest } from '../../syntax/signals.ts';
import { isCloser, isLiteral, isOpener, isOperator, type Token } from '../../syntax/tokens.ts';

const CONDITION = /^(?:\}|if|else|elif|elsif|while|until|unless|for|foreach|switch|case|when|match)$/;
const DECIDES = /^(?:!|not|[=!]==?|[<>]=?|&&|\|\||and|or|if|else|unless)$/;
const CONSTANT = /^[A-Z][A-Z\d_]+$/;
const MAX_TOKEN_EDITS = 300;

/** Where likeness finds nothing, rows replaced one for one pair by position. */
const halvesIn = memoized((hunk: Hunk): Map<Row, Row> => {
  const halves = new Map<Row, Row>();
  const join = (removed: Row, added: Row | undefined): void => {
    if (added && !halves.has(removed) && !halves.has(added)) halves.set(removed, added).set(added, removed);
  };
  for (const { removed, added } of findPairs(hunk)) join(removed, added);
  for (const { removed, added } of findChanges(hunk)) {
    if (removed.length === added.length) removed.forEach((each, index) => join(each, added[index]));
  }
  return halves;
});

/** What a row became, or was. */
export function otherHalf({ row, passage }: Line): Row | undefined {
  return halvesIn(passage.hunk).get(row);
}

/** The tokens of `line` that `other` lacks. */
function ownTokens(line: Line, other: Line): readonly Token[] {
  const options = { comparator: (a: Token, b: Token) => a.text === b.text, maxEditLength: MAX_TOKEN_EDITS };
  return (
    diffArrays([...other.tokens], [...line.tokens], options)?.flatMap((part) => (part.added ? part.value : [])) ??
    line.tokens
  );
}

export function differInValue(one: Line, other: Line): boolean {
  // In an unknown language any word may be a value.
  const isValue = (token: Token): boolean =>
    !one.passage.language || isLiteral(token) || isOperator(token) || CONSTANT.test(token.text);
  return (
    skipsTest(one) !== skipsTest(other) || ownTokens(one, other).some(isValue) || ownTokens(other, one).some(isValue)
  );
}

/** Names the guard that forbids these cuts, if one does. */
export function objectionToCuts(line: Line, other: Line | undefined, cuts: readonly Cut[]): string | undefined {
  const isCut = (at: number): boolean => cuts.some(({ start, end }) => start <= at && at < end);
  const touches = ({ at, text }: Token): boolean => cuts.some(({ start, end }) => start < at + text.length && at < end);
  const cutsIndent =
    other && other.indent !== line.indent && cuts.some(({ start }) => start < (line.tokens[0]?.at ?? 0));
  if (cutsIndent || (other && ownTokens(line, other).some(touches))) return 'what differs between two halves';

  const cut = line.code.filter(touches);
  if (cut.some(({ kind, text }) => kind !== 'string' && DECIDES.test(text))) return 'condition';
  if (cut.some(({ text, at }) => text === '?' && line.row.text.startsWith(' ? ', at - 1))) return 'condition';
  if (CONDITION.test(line.code[0]?.text ?? '') && cut.length > 0) return 'condition';
  const opensString = cut.some(({ kind, at, text }) => kind === 'string' && isCut(at) !== isCut(at + text.length - 1));
  return opensString || cut.filter(isOpener).length !== cut.filter(isCloser).length
    ? 'brackets and strings'
    : undefined;
}
