// Recognises tests, assertions, skips and directives, by conventions that hold across languages and frameworks.
import { memoized } from '../common/collections.ts';
import { truncate } from '../common/words.ts';
import { CGO_IMPORT, DIRECTIVE_CODE, DIRECTIVE_COMMENT, OPENS_EMBEDDED_CODE } from '../languages/directives.ts';
import * as testing from '../languages/testing.ts';
import type { HunkSide, Line, Unit } from './model.ts';
import { commentRuns, headedUnit } from './queries.ts';

const CHAINED_CALL = /^(?:[?&]?\.\w|\??->)/;
const COMMENT_MARKS = /^\s*(?:\/\/[/!]?|#+:?|\/\*+|\*+(?!\/)|[rR]?"""|[rR]?''')? ?|\s*(?:\*+\/|"""|''')?\s*$/g;
/** A doctest, a code block, a command's option, YAML, or a tag other than the usual documentation's. */
const STRUCTURED_COMMENT =
  /^\s*(?:>>>|```|~~~|---|--?[a-z]|\+\w|[Uu]sage:|@(?!(?:param|returns?|throws|exception|see|author|since|template|example|link|var|property|description|brief)\b))/;

export function looksLikeTest(unit: Unit): boolean {
  if (unit.decorators.some(({ head }) => testing.TEST_DECORATOR.test(head.codeText)))
    return unit.declares?.kind !== 'type';
  if (!unit.head.source.inTestFile) return false;
  const name = unit.declares?.kind === 'function' ? unit.declares.name.replace(/^\w+\./, '') : '';
  return testing.TEST_NAME.test(name) || testing.TEST_CALL.test(unit.head.codeText);
}

export function isInTest(line: Line): boolean {
  if (line.source.inTestFile) return true;
  let { unit } = line;
  while (unit && !unit.isTest) unit = unit.parent;
  return !!unit;
}

/** Returns a test's name, or its title in quotes. */
export function testTitle({ head, declares, children }: Unit, maxLength = 60): string | undefined {
  if (declares && /^[\w.$]+$/.test(declares.name)) return truncate(declares.name, maxLength);
  const title = [...head.code, ...(children[0]?.head.code.slice(0, 1) ?? [])].find(({ kind }) => kind === 'string');
  if (!title) return declares && truncate(declares.name, maxLength);
  return `"${truncate(title.text.replace(/^['"`]|['"`]$/g, ''), maxLength)}"`;
}

export function asserts(line: Line): boolean {
  return findAssertions(line.hunkSide).asserting.has(line);
}

/** The line asserts, is an argument of a statement that does, or is the condition for failing a test. */
export function isPartOfAssertion(line: Line): boolean {
  const { asserting, units } = findAssertions(line.hunkSide);
  if (line.kind !== 'code' || asserting.size === 0 || !line.unit) return false;
  if (units.has(line.unit)) return true;
  const isOneLineTest = headedUnit(line)?.isTest && line.unit.last === line.index;
  if (isOneLineTest && asserting.has(line)) return true;
  return line.unit.head.codeText.startsWith('if ') && line.unit.children.some(({ head }) => asserting.has(head));
}

/** `units` holds each statement that asserts, and all that is nested in one. */
const findAssertions = memoized(({ lines }: HunkSide): { asserting: Set<Line>; units: Set<Unit> } => {
  const mayAssert = (line: Line): boolean =>
    isInTest(line) || (/assert/i.test(line.row.text) && /assert/i.test(line.codeText));
  const asserting = new Set(
    lines.filter((line) => mayAssert(line) && testing.ASSERTION.test(line.codeText.replace(testing.NOT_ASSERTION, ''))),
  );
  const hasAssertion = ({ own }: Unit): boolean => own.some((line) => asserting.has(line));
  const isChainedAssertion = (unit: Unit): boolean => hasAssertion(unit) && CHAINED_CALL.test(unit.head.codeText);
  const units = new Set<Unit>();
  for (const line of asserting.size > 0 ? lines : []) {
    const unit = headedUnit(line);
    if (!unit) continue;
    const isAssertion =
      !unit.declares && !unit.isTest && (hasAssertion(unit) || unit.children.some(isChainedAssertion));
    if (isAssertion || (unit.parent && units.has(unit.parent))) units.add(unit);
  }
  return { asserting, units };
});

/** The unit only stops a test when a step on the way fails. */
export function isErrorCheck({ head, children }: Unit): boolean {
  const { call, condition, body } = testing.ERROR_CHECK;
  if (call.test(head.codeText)) return true;
  return children.length === 1 && condition.test(head.codeText) && body.test(children[0]?.head.codeText ?? '');
}

/** The line skips a test, or is the removed decorator that made a function one. */
export function skipsTest(line: Line): boolean {
  const decorated = line.source.side === 'old' ? line.unit?.decorates : undefined;
  if (decorated && !decorated.head.isChanged && testing.TEST_DECORATOR.test(line.codeText)) return true;
  const mayCount = isInTest(line) || /^[@#[]|^x?(?:it|test|describe)\b/.test(line.code[0]?.text ?? '');
  return mayCount && testing.MAY_SKIP.test(line.row.text) && testing.SKIP.test(line.codeText);
}

export function isDirective(line: Line): boolean {
  if (line.hasComment && line.startsIn !== 'docstring' && findDirectiveComment(line)) return true;
  if (line.kind === 'code') return DIRECTIVE_CODE.test(line.row.text.trim().slice(0, 200));
  return line.kind === 'comment' && findEmbeddedCode(line.hunkSide).has(line);
}

/** Returns the directive's own words, without the code that it is about. */
export function directiveText(line: Line): string | undefined {
  if (!isDirective(line)) return undefined;
  return findDirectiveComment(line)?.replace(/(?<=\w) +(?:\/\/|--) .*/, '') ?? line.row.text.trim();
}

function findDirectiveComment({ tokens }: Line): string | undefined {
  return tokens.find(({ kind, text }) => kind === 'comment' && DIRECTIVE_COMMENT.test(text))?.text;
}

/** Some comments are read whole by a tool: C for cgo, a script's dependencies, an example's output. */
const findEmbeddedCode = memoized((hunkSide: HunkSide): Set<Line> => {
  const lines = commentRuns(hunkSide).flatMap((run) => {
    if (hunkSide.lines[run[0].index + run.length]?.row.text.trim() === CGO_IMPORT) return run;
    const start = run.findIndex(({ row }) => OPENS_EMBEDDED_CODE.test(row.text));
    return start < 0 ? [] : run.slice(start);
  });
  return new Set(lines);
});

/** Returns a comment line's text without the marks that make it a comment. */
export function commentText({ row }: Line): string {
  return row.text.replace(COMMENT_MARKS, '');
}

export function isCommentForTools(line: Line): boolean {
  return isDirective(line) || STRUCTURED_COMMENT.test(commentText(line));
}
