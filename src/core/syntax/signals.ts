// Lines whose change a reviewer must see, told apart by conventions that hold across languages and frameworks.
import { memoized } from '../common/collections.ts';
import { truncate } from '../common/words.ts';
import {
  ASSERTION,
  DIRECTIVE_CODE,
  DIRECTIVE_COMMENT,
  NOT_ASSERTION,
  OPENS_EMBEDDED_CODE,
  SKIP,
  TEST_CALL,
  TEST_DECORATOR,
  TEST_NAME,
} from '../languages/conventions.ts';
import type { HunkSide, Line, Unit } from './model.ts';
import { commentRunsIn, isChanged } from './queries.ts';
import { perWording } from './wording.ts';

const isWithinTest = withinAny('withinTest', isTest);
const isWithinAssertion = withinAny('withinAssertion', (unit) => !unit.declares && chainAsserts(unit) && !isTest(unit));

/** In a unit's own lines, or in those of the calls that are chained to it on lines below. */
function chainAsserts({ own, children }: Unit): boolean {
  return own.some(asserts) || children.some((child) => isChained(child.head) && child.own.some(asserts));
}

/** Whether a unit or one around it passes a test. Each answer is kept, or deep nesting would be slow. */
function withinAny(
  known: 'withinTest' | 'withinAssertion',
  passes: (unit: Unit) => boolean,
): (unit: Unit | undefined) => boolean {
  return (unit) => {
    if (unit?.[known] !== undefined) return unit[known];
    const unknown: Unit[] = [];
    let outer = unit;
    for (; outer && outer[known] === undefined; outer = outer.parent) unknown.push(outer);
    let answer = outer?.[known] ?? false;
    for (let each; (each = unknown.pop());) each[known] = answer ||= passes(each);
    return answer;
  };
}

/** The line's code, with strings emptied so that their words count for nothing. */
export const codeOf = perWording((line: Line): string => {
  let text = '';
  let end = line.code[0]?.at;
  for (const token of line.code) {
    text += (token.at === end ? '' : ' ') + (token.kind === 'string' ? '""' : token.text);
    end = token.at + token.text.length;
  }
  return text;
});

function codeMatches(pattern: RegExp): (line: Line) => boolean {
  return perWording((line: Line) => pattern.test(codeOf(line)));
}

const isChained = codeMatches(/^(?:[?&]?\.\w|\??->)/);
const saysAssert = codeMatches(/assert/i);
const callsTest = codeMatches(TEST_CALL);
const saysSkip = codeMatches(SKIP);
const readsAsAssertion = perWording((line: Line) => ASSERTION.test(codeOf(line).replace(NOT_ASSERTION, '')));

export function asserts(line: Line): boolean {
  return (isInTest(line) || saysAssert(line)) && readsAsAssertion(line);
}

/** The line asserts, is an argument of a statement that does, or is the condition for failing a test. */
export function isPartOfAssertion(line: Line): boolean {
  if (line.kind !== 'code') return false;
  if (isWithinAssertion(line.unit)) return true;
  // A test of one line.
  if (line.unit?.last === line.index && line.unit.head === line && isTest(line.unit) && asserts(line)) return true;
  return codeOf(line.unit?.head ?? line).startsWith('if ') && !!line.unit?.children.some(({ head }) => asserts(head));
}

/** Stops a test when a step on the way fails. */
export function isErrorCheck({ head, children }: Unit): boolean {
  const code = codeOf(head);
  if (/^require\.NoError\(t, /.test(code)) return true;
  return (
    /^if (?:.*; )?\w*[eE]rr != nil \{$/.test(code) &&
    children.length === 1 &&
    children.every((child) => /^[tb]\.Fatal/.test(codeOf(child.head)))
  );
}

export function skipsTest(line: Line): boolean {
  const marked = line.passage.side === 'old' ? line.unit?.decorates : undefined;
  if (marked && !isChanged(marked.head) && TEST_DECORATOR.test(codeOf(line))) return true;
  return saysSkip(line) && (isInTest(line) || /^[@#[]|^x?(?:it|test|describe)\b/.test(codeOf(line)));
}

export function isDirective(line: Line): boolean {
  return readsAsDirective(line) || (line.kind === 'comment' && commentsThatRun(line.passage).has(line));
}

/** The directive's own words, without the code that it is about. */
export function directiveOn(line: Line): string | undefined {
  if (!isDirective(line)) return undefined;
  const comment = line.tokens.find(({ kind, text }) => kind === 'comment' && DIRECTIVE_COMMENT.test(text));
  return comment?.text.replace(/(?<=\w) +(?:\/\/|--) .*/, '') ?? line.row.text.trim();
}

const readsAsDirective = perWording(
  ({ tokens, startsIn, kind, row }: Line) =>
    (startsIn !== 'docstring' &&
      tokens.some((token) => token.kind === 'comment' && DIRECTIVE_COMMENT.test(token.text))) ||
    (kind === 'code' && DIRECTIVE_CODE.test(row.text.trim().slice(0, 200))),
);

/** Comments that a tool reads whole: C for cgo, a script's dependencies, an example's output, an annotation's arguments. */
const commentsThatRun = memoized((passage: HunkSide): Set<Line> => {
  const lines = commentRunsIn(passage).flatMap((run) => {
    if (passage.lines[run[0].index + run.length]?.row.text.trim() === 'import "C"') return run;
    const start = run.findIndex(({ row }) => OPENS_EMBEDDED_CODE.test(row.text));
    return start < 0 ? [] : run.slice(start);
  });
  return new Set(lines);
});

export function isTest(unit: Unit): boolean {
  if (unit.decorators.some(({ head }) => TEST_DECORATOR.test(codeOf(head)))) return unit.declares?.kind !== 'type';
  if (!unit.head.passage.inTestFile) return false;
  const name = unit.declares?.kind === 'function' ? unit.declares.name.replace(/^\w+\./, '') : '';
  return TEST_NAME.test(name) || callsTest(unit.head);
}

export function isInTest(line: Line): boolean {
  return line.passage.inTestFile || isWithinTest(line.unit);
}

/** A test's name, or its title in quotes. */
export function titleOf({ head, declares, children }: Unit, mostLength = 60): string | undefined {
  if (declares && /^[\w.$]+$/.test(declares.name)) return truncate(declares.name, mostLength);
  const title = [head, ...children.slice(0, 1).map((child) => child.head)]
    .flatMap(({ code }, index) => (index === 0 ? code : code.slice(0, 1)))
    .find(({ kind }) => kind === 'string');
  if (!title) return declares && truncate(declares.name, mostLength);
  return `"${truncate(title.text.replace(/^['"`]|['"`]$/g, ''), mostLength)}"`;
}
