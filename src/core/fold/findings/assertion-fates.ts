// Reads assertions as whole statements, and works out what became of each one that a change touches.
import { flatMap, groupBy, memoized } from '../../common/collections.ts';
import type { Row } from '../../diff/model.ts';
import { findChanges } from '../../diff/pairs.ts';
import { ASSERTION, FAILS, FOREIGN_FAIL } from '../../languages/testing.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { enclosingStatement, isTrivial, matchDeclaration, symbolName, unitLines } from '../../syntax/queries.ts';
import { isErrorCheck, isInTest, isPartOfAssertion } from '../../syntax/signals.ts';
import { findSilencedLines } from '../guards/protected.ts';
import type { Moves } from '../moves.ts';
import { callsHelper } from './empty-tests.ts';
import { changedCode, findOwner } from './finding.ts';
import { renameMatcher, trimCommonEnds } from './renames.ts';

/** An assertion that has a changed line. */
export interface Assertion {
  readonly unit: Unit;
  /** Its first changed line. */
  readonly line: Line;
  /** The same for assertions that differ only in what a formatter may change. */
  readonly key: string;
  readonly owner: string | undefined;
}

export interface Fate {
  readonly assertion: Assertion;
  /** `kept` means moved, reformatted or renamed. */
  readonly kind: 'kept' | 'changed' | 'removed';
  readonly became?: Assertion;
}

const MAX_CANDIDATES = 20;
const MAX_LINES_TO_CALL = 30;

export function findChangedAssertions(syntax: FileSyntax): { old: Assertion[]; new: Assertion[] } {
  const list = (source: SourceFile): Assertion[] => {
    const isTestData =
      source.inTestFile && !source.language && /\.(?:json|ya?ml|txt|snap|html|xml|csv)$/.test(source.file.path);
    const imports = new Set(flatMap(source.imports, ({ lines }) => lines));
    const asserting = (isTestData ? [] : changedCode(source)).filter(
      (line) => checksSomething(line) && !imports.has(line) && !findSilencedLines(syntax).has(line),
    );
    const inSnapshots = [...groupBy(changedCode(source), findStringAbove).values()]
      .map(([first]) => first)
      .filter(isInSnapshot);
    return [...groupBy([...asserting, ...inSnapshots], findWholeAssertion)]
      .filter(([, lines]) => !lines.every(isTrivial))
      .map(([unit, [line]]) => ({ unit, line, key: assertionWords(unit).join(' '), owner: findOwner(line) }));
  };
  return { old: list(syntax.old), new: list(syntax.new) };
}

/** For a line inside a string that opens above its hunk, returns the line that the string opens on. */
function findStringAbove(line: Line): number | undefined {
  const start = line.startsIn === 'string' && line.source.parsed ? line.regions[0]?.startLine : undefined;
  return start && start < (line.hunkSide.lines[0]?.number ?? 0) ? start : undefined;
}

/** The string that the line starts in is what an assertion expects, as an inline snapshot is. */
function isInSnapshot({ regions, source: { textLines, language } }: Line): boolean {
  const { startLine = 1, startColumn } = regions[0] ?? {};
  const before = textLines[startLine - 1]?.slice(0, startColumn) ?? '';
  // A string that begins its line is an argument of the nearest line that is indented less.
  const isOuter = (text: string): boolean => /\S/.test(text) && text.search(/\S/) < before.search(/\S|$/);
  const above = textLines.slice(Math.max(0, startLine - 1 - MAX_LINES_TO_CALL), startLine - 1);
  const call = /\w{3}/.test(before) ? before : above.findLast(isOuter);
  return !!call && matchDeclaration(language, call)?.kind !== 'function' && ASSERTION.test(call.trim());
}

/** Stopping when a step of the setup fails is no check of the product. */
function checksSomething(line: Line): boolean {
  if (line.kind !== 'code' || !line.unit || (!isInTest(line) && !isPartOfAssertion(line))) return false;
  const statement = enclosingStatement(line.unit);
  if ([statement, statement.parent].some((unit) => unit && isErrorCheck(unit))) return false;
  const withoutForeign = statement.head.codeText.replace(FOREIGN_FAIL, '(');
  if (withoutForeign !== statement.head.codeText && !ASSERTION.test(withoutForeign)) return false;
  return isPartOfAssertion(line) || callsHelper(statement.head);
}

/** `isTestGone` says whether a line's test no longer stands under its name. */
export function traceAssertions(
  files: readonly FileSyntax[],
  moves: Moves,
  isTestGone: (line: Line) => boolean,
): Fate[] {
  const old = flatMap(files, (file) => file.found(findChangedAssertions).old);
  const current = flatMap(files, (file) => file.found(findChangedAssertions).new);
  const taken = new Set<Assertion>();
  const fates = new Map<Assertion, Fate>();
  const listFree = (): Assertion[] => current.filter((assertion) => !taken.has(assertion));
  const settle = (kind: Fate['kind'], find: (assertion: Assertion) => Assertion | undefined): void => {
    for (const assertion of old) {
      const became = fates.has(assertion) ? undefined : find(assertion);
      if (!became || taken.has(became)) continue;
      taken.add(became);
      fates.set(assertion, { assertion, kind, became });
    }
  };
  const keepSame = (identify: (assertion: Assertion) => string | undefined): void => {
    const free = groupBy(listFree().reverse(), (each) => (oldByKey.has(each.key) ? identify(each) : undefined));
    settle('kept', (assertion) => free.get(identify(assertion) ?? '')?.pop());
  };

  const [oldByKey, newByKey] = [groupBy(old, ({ key }) => key), groupBy(current, ({ key }) => key)];
  keepSame(({ line, owner, key }) => `${line.source.file.path}\n${owner}\n${key}`);
  // In another test, a common assertion is the same one only if its surroundings went too.
  keepSame(({ line, key }) => {
    const isUnique = oldByKey.get(key)?.length === 1 && newByKey.get(key)?.length === 1;
    return line.source.side === 'new' || moves.otherEnds.has(line) || isTestGone(line) || isUnique ? key : undefined;
  });

  const byRow = new Map<Row | undefined, Assertion>();
  for (const assertion of current) for (const { row } of unitLines(assertion.unit)) byRow.set(row, assertion);
  settle('changed', ({ unit }) =>
    unitLines(unit)
      .filter((line) => !line.isTrivial)
      .map((line) => byRow.get(line.isChanged ? line.similarLine?.row : line.row))
      .find((assertion) => assertion && !taken.has(assertion)),
  );

  // Next come the assertions that were added in the same block of changed rows.
  const rivals = new Map<Row, Assertion[]>();
  for (const hunk of new Set(old.filter((each) => !fates.has(each)).map(({ line }) => line.hunkSide.hunk))) {
    for (const { removed, added } of findChanges(hunk)) {
      const free = [...new Set(added.flatMap((row) => byRow.get(row) ?? []))]
        .filter((each) => !taken.has(each))
        .reverse();
      for (const row of removed) rivals.set(row, free);
    }
  }
  settle('changed', ({ line, owner }) => {
    const free = rivals.get(line.row);
    return free?.at(-1)?.owner === owner ? free?.pop() : undefined;
  });

  // An assertion that was edited and also moved within its test is in another block.
  const leftovers = groupBy(listFree(), (each) => (keepsHead(each) ? undefined : testKey(each)));
  settle('changed', (each) => (keepsHead(each) ? undefined : takeNearest(each, leftovers.get(testKey(each) ?? ''))));

  const isRenamed = renameMatcher(old.length > 0 ? files : []);
  const judge = (assertion: Assertion): Fate => {
    const fate = fates.get(assertion) ?? { assertion, kind: keepsHead(assertion) ? 'changed' : 'removed' };
    const became = fate.kind === 'changed' ? fate.became : undefined;
    return became && isRenamed(assertionWords(assertion.unit), assertionWords(became.unit))
      ? { ...fate, kind: 'kept' }
      : fate;
  };
  // Lines that join an assertion change it, though nothing of it was removed.
  const grown = files.flatMap((file) =>
    file.found(findChangedAssertions).new.filter((each) => {
      const lostLines = file.old.lineAt(each.unit.head.row)?.unit?.children.some(({ head }) => head.isChanged);
      return !taken.has(each) && keepsHead(each) && !lostLines;
    }),
  );
  return [...old.map(judge), ...grown.map((assertion): Fate => ({ assertion, kind: 'changed' }))];
}

function keepsHead({ unit }: Assertion): boolean {
  return !unit.head.isChanged;
}

/** Two classes may each have a test of one name. */
function testKey({ line, owner }: Assertion): string | undefined {
  return owner && [line.source.file.path, symbolName(line), owner].join('\n');
}

function takeNearest({ unit }: Assertion, free: Assertion[] = []): Assertion | undefined {
  const distances = free
    .slice(0, MAX_CANDIDATES)
    .map((other) => trimCommonEnds(assertionWords(unit), assertionWords(other.unit)).flat().length);
  return free.splice(distances.indexOf(Math.min(...distances)), 1)[0];
}

function findWholeAssertion(line: Line): Unit | undefined {
  if (line.unit && !isPartOfAssertion(line)) return enclosingStatement(line.unit);
  let { unit } = line;
  const continuesChain = ({ head }: Unit): boolean => /^\??\.$/.test(head.code[0]?.text ?? '');
  while (unit?.parent && !unit.parent.isTest && (continuesChain(unit) || isPartOfAssertion(unit.parent.head)))
    unit = unit.parent;
  return unit;
}

/** Returns an assertion's tokens, apart from what a formatter may change. */
export const assertionWords = memoized((unit: Unit): readonly string[] => {
  const { sameQuotes, assertIsStatement } = unit.head.source.language ?? {};
  // Under a condition that does the checking, what a failure says is only a message.
  const messages = new Set(unit.children.filter(({ head }) => FAILS.test(head.codeText)).flatMap(unitLines));
  const listTelling = (line: Line): Line['code'] =>
    messages.has(line) ? line.code.slice(0, line.unit?.head === line && FAILS.test(line.codeText) ? 3 : 0) : line.code;
  const all = flatMap(unitLines(unit), (line) =>
    listTelling(line).map(({ kind, text }) => (kind === 'string' && sameQuotes ? text.replaceAll("'", '"') : text)),
  );
  const [first, ...rest] = assertIsStatement ? all.filter((word) => word !== ';') : [];
  const words = first === 'assert' ? [first, ...splitOperands(rest).flatMap(removeParentheses)] : all;
  return words.filter((word, index) => word !== ';' && !(word === ',' && /^[)\]}]$/.test(words[index + 1] ?? '')));
});

/** Splits at the commas outside brackets, each of which becomes a part of its own. */
function splitOperands(words: readonly string[]): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    depth += nesting(word);
    if (word === ',' && depth === 0) parts.push([','], []);
    else parts.at(-1)?.push(word);
  }
  return parts;
}

/** Parentheses around a comma stay, because they make a tuple, which is always true. */
function removeParentheses(words: readonly string[]): readonly string[] {
  if (words[0] !== '(' || words.at(-1) !== ')') return words;
  let depth = 0;
  for (const word of words.slice(1, -1)) {
    depth += nesting(word);
    if (depth < 0 || (depth === 0 && word === ',')) return words;
  }
  return words.slice(1, -1);
}

function nesting(word: string): number {
  return Number(/^[([{]$/.test(word)) - Number(/^[)\]}]$/.test(word));
}
