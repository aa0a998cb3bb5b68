// Assertions as whole statements, and what became of each one that a change touches.
import { groupBy } from '../../common/collections.ts';
import type { Row, Side } from '../../diff/model.ts';
import { findChanges, pairedRow } from '../../diff/pairs.ts';
import { isTestPath } from '../../languages/paths.ts';
import type { Line, Unit } from '../../syntax/model.ts';
import { isChanged, isTrivial, linesOf, symbolOf } from '../../syntax/queries.ts';
import { isInTest, isPartOfAssertion, isTest } from '../../syntax/signals.ts';
import { silencedCode } from '../guards/protected.ts';
import { ownerOf, type Changes } from './changes.ts';
import { differingStretch, renameTest } from './renames.ts';

export interface Check {
  readonly unit: Unit;
  readonly changed: readonly [Line, ...Line[]];
  /** Its tokens, apart from what a formatter may change. */
  readonly words: readonly string[];
  readonly key: string;
  readonly owner: string | undefined;
}

export interface Fate {
  readonly check: Check;
  /** `kept` is moved, reformatted or renamed. */
  readonly kind: 'kept' | 'changed' | 'removed';
  readonly became?: Check;
}

const MAX_CANDIDATES = 20;
/** Where `assert` is a keyword, so that parentheses after it are no call. */
const ASSERT_STATEMENTS = /\.(?:py[iwx]?|java|groovy)$/;

/** `isGone` says whether a line's test no longer stands under its name. */
export function fatesOf(changes: Changes, isGone: (line: Line) => boolean): Fate[] {
  const { syntax } = changes.input;
  const old = checksOn('old', changes, () => true);
  // A new file matters only as a place that an assertion may have moved to.
  const oldWords = new Set(old.flatMap(({ words }) => words));
  const current = checksOn(
    'new',
    changes,
    ({ passage, code }) =>
      passage.file.status !== 'added' || code.every(({ kind, text }) => kind !== 'word' || oldWords.has(text)),
  );
  const taken = new Set<Check>();
  const byRow = new Map(current.flatMap((check) => linesOf(check.unit).map(({ row }) => [row, check] as const)));
  const fates = new Map<Check, Fate>();
  const settle = (kind: Fate['kind'], find: (check: Check) => Check | undefined): void => {
    for (const check of old) {
      const became = fates.has(check) ? undefined : find(check);
      if (!became || taken.has(became)) continue;
      taken.add(became);
      fates.set(check, { check, kind, became });
    }
  };
  const sameBy = (keyOf: (check: Check) => string | undefined): void => {
    const free = groupBy(current.filter((check) => !taken.has(check)).reverse(), keyOf);
    settle('kept', (check) => free.get(keyOf(check) ?? '')?.pop());
  };
  const [oldByKey, newByKey] = [groupBy(old, ({ key }) => key), groupBy(current, ({ key }) => key)];
  const halfOf = ({ unit }: Check): Check | undefined =>
    linesOf(unit)
      .filter((line) => !isTrivial(line))
      .map((line) => (isChanged(line) ? pairedRow(line.passage.hunk, line.row) : line.row))
      .map((row) => row && byRow.get(row))
      .find((check) => check && !taken.has(check));

  sameBy(({ unit, owner, key }) => `${unit.head.passage.file.path}\n${owner}\n${key}`);
  // In another test, a common assertion is the same one only if its surroundings went too.
  sameBy(({ changed: [line], key }) =>
    line.passage.side === 'new' ||
    changes.moved.has(line) ||
    isGone(line) ||
    (oldByKey.get(key)?.length === 1 && newByKey.get(key)?.length === 1)
      ? key
      : undefined,
  );
  settle('changed', halfOf);
  const rivals = new Map<Row, Check[]>();
  for (const hunk of new Set(old.flatMap((check) => (fates.has(check) ? [] : check.unit.head.passage.hunk)))) {
    for (const { removed, added } of findChanges(hunk)) {
      const free = [...new Set(added.flatMap((row) => byRow.get(row) ?? []))].filter((check) => !taken.has(check));
      free.reverse();
      for (const row of removed) rivals.set(row, free);
    }
  }
  settle('changed', ({ changed: [{ row }], owner }) => {
    const free = rivals.get(row);
    return free?.at(-1)?.owner === owner ? free?.pop() : undefined;
  });
  // An assertion that was edited and moved within its test is in another block.
  const leftovers = groupBy(
    current.filter((check) => !taken.has(check) && !stands(check)),
    testOf,
  );
  settle('changed', (check) => (stands(check) ? undefined : takeNearest(check, leftovers.get(testOf(check) ?? ''))));

  const differsInNames = old.length > 0 ? renameTest(changes) : undefined;
  const isRenamed = ({ check, became }: Fate): boolean => !!became && !!differsInNames?.(check.words, became.words);
  return [
    ...old.map((check): Fate => {
      const fate = fates.get(check);
      if (fate) return isRenamed(fate) ? { ...fate, kind: 'kept' } : fate;
      return { check, kind: stands(check) ? 'changed' : 'removed' };
    }),
    // Lines that join an assertion change it, though nothing of it was removed.
    ...current
      .filter((check) => !taken.has(check) && stands(check))
      .filter(({ unit }) => !syntax.of(unit.head.row, 'old')?.unit?.children.some(({ head }) => isChanged(head)))
      .map((check): Fate => ({ check, kind: 'changed' })),
  ];
}

function stands({ unit: { head } }: Check): boolean {
  return !isChanged(head);
}

/** Two classes may each have a test of one name. */
function testOf({ changed: [line], owner }: Check): string | undefined {
  return owner && [line.passage.file.path, symbolOf(line), owner].join('\n');
}

function takeNearest({ words }: Check, free: Check[] = []): Check | undefined {
  const distances = free.slice(0, MAX_CANDIDATES).map((other) => differingStretch(words, other.words).flat().length);
  return free.splice(distances.indexOf(Math.min(...distances)), 1)[0];
}

function checksOn(side: Side, { lines, input: { syntax } }: Changes, matters: (line: Line) => boolean): Check[] {
  const silenced = silencedCode(syntax.passages);
  return [...lines].flatMap(([file, changed]) => {
    const imports = new Set(syntax.source(file, side).imports.flatMap((statement) => statement.lines));
    const mayAssert = isTestPath(file.path)
      ? !!changed[side][0]?.passage.language || !/\.(?:json|ya?ml|txt|snap|html|xml|csv)$/.test(file.path)
      : changed[side].some(({ row }) => /assert/i.test(row.text)) || changed[side].some(isInTest);
    const asserting = (mayAssert ? changed[side] : []).filter(
      (line) => matters(line) && !imports.has(line) && !silenced.has(line) && isPartOfAssertion(line),
    );
    return [...groupBy(asserting, statementOf)].flatMap(([unit, own]) => {
      if (own.every(isTrivial)) return [];
      const words = wordsOf(unit);
      return { unit, changed: own, words, key: words.join(' '), owner: ownerOf(own[0]) };
    });
  });
}

function statementOf(line: Line): Unit | undefined {
  let { unit } = line;
  const continuesChain = ({ head }: Unit): boolean => /^\??\.$/.test(head.code[0]?.text ?? '');
  while (unit?.parent && !isTest(unit.parent) && (continuesChain(unit) || isPartOfAssertion(unit.parent.head)))
    unit = unit.parent;
  return unit;
}

function wordsOf(unit: Unit): string[] {
  const sameQuotes = unit.head.passage.language?.sameQuotes;
  const all = linesOf(unit).flatMap(({ code }) =>
    code.map(({ kind, text }) => (kind === 'string' && sameQuotes ? text.replaceAll("'", '"') : text)),
  );
  const [first, ...rest] = all.filter((word) => word !== ';');
  const words =
    first === 'assert' && ASSERT_STATEMENTS.test(unit.head.passage.file.path)
      ? [first, ...operandsIn(rest).flatMap((operand, index) => [...(index > 0 ? [','] : []), ...unwrapped(operand)])]
      : all;
  return words.filter((word, index) => word !== ';' && !(word === ',' && /^[)\]}]$/.test(words[index + 1] ?? '')));
}

/** Split at the commas outside brackets. */
function operandsIn(words: readonly string[]): string[][] {
  const operands: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    depth += nesting(word);
    if (word === ',' && depth === 0) operands.push([]);
    else operands.at(-1)?.push(word);
  }
  return operands;
}

/** Parentheses around a comma stay: they make a tuple, which is always true. */
function unwrapped(words: readonly string[]): readonly string[] {
  const inner = words.slice(1, -1);
  let depth = 0;
  const isOneValue = (word: string): boolean => (depth += nesting(word)) > 0 || (depth === 0 && word !== ',');
  return words[0] === '(' && words.at(-1) === ')' && inner.every(isOneValue) ? inner : words;
}

function nesting(word: string): number {
  return Number(/^[([{]$/.test(word)) - Number(/^[)\]}]$/.test(word));
}
