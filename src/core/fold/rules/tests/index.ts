// Many new tests become a row each, which says what the test checks. A few tests, and any doubtful one, are shown whole.
import { flatMap, sumBy } from '../../../common/collections.ts';
import { count, truncate } from '../../../common/words.ts';
import { MIN_FOLDED_LINES } from '../../../plan/plan.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../../syntax/model.ts';
import {
  countChangedLines,
  findUnits,
  isWhollyChanged,
  linesWithComments,
  lineWords,
  listUnits,
  shortName,
  unitLines,
  withAncestors,
} from '../../../syntax/queries.ts';
import {
  asserts,
  directiveText,
  isErrorCheck,
  isInTest,
  isPartOfAssertion,
  testTitle,
} from '../../../syntax/signals.ts';
import type { AnalyzedDiff } from '../../analyzed-diff.ts';
import type { Draft } from '../draft.ts';
import { affectsOtherTests, countCases, findChecks, findMockedNames, isDoubtful } from './checks.ts';

/** A new test, or a new helper beside one. */
interface Candidate {
  readonly unit: Unit;
  /** What its marker says if no helper asserts for it. Undefined if it would then have to be read. */
  readonly summary: string | undefined;
  /** It has to be read, whatever else the change holds. */
  readonly isUnsafe: boolean;
  readonly words: readonly string[];
  readonly mocked: readonly string[];
  readonly directives: string;
}

interface FileTests {
  readonly candidates: readonly Candidate[];
  /** The names of the new helpers that assert. */
  readonly checkers: readonly string[];
  /** The names that assertions mention. */
  readonly asserted: readonly string[];
  /** The functions and types of the product that have a new line. */
  readonly changedNames: readonly string[];
}

const MAX_LINES_SHOWN = 150;
const DATA_FOLDER =
  /(?:^|\/)(?:testdata|__fixtures__)\/|(?:^|\/)(?:tests?|__tests__|specs?|e2e)\/(?:.*\/)?(?:fixtures?|test[-_]data)\//;
const SUITE = /^(?:describe|context|suite|test\.describe)\b|^$/;
const MAX_OPENING_LENGTH = 60;

export function foldNewTests({ files }: AnalyzedDiff, draft: Draft): void {
  if (sumBy(files, countNewTestLines) <= MAX_LINES_SHOWN) return;
  const found = files.map((file) => file.found(findNewTests));
  const checkers = new Set(flatMap(found, (each) => each.checkers));
  const asserted = new Set(flatMap(found, (each) => each.asserted));
  const changedNames = new Set(flatMap(found, (each) => each.changedNames));

  const summarise = ({ unit, summary, isUnsafe, words, mocked }: Candidate): string | undefined => {
    if (isUnsafe || mocked.some((name) => changedNames.has(name))) return undefined;
    // What a helper accepts is what its tests check.
    if (!unit.isTest) return checkers.has(shortName(unit)) || asserted.has(shortName(unit)) ? undefined : summary;
    return words.some((word) => checkers.has(word)) ? describeTest(unit, checkers) : summary;
  };
  for (const candidate of flatMap(found, (each) => each.candidates)) {
    const { unit, words, directives } = candidate;
    const summary = summarise(candidate);
    const lines = linesWithComments(unit);
    const uses = words.filter((word) => changedNames.has(word)).join(', ');
    const detail = `${summary}${uses && `; uses ${uses}`}${directives && `; has ${directives}`}`;
    if (summary && countChangedLines(lines) >= MIN_FOLDED_LINES) draft.fold({ lines, detail });
    else draft.keepLines(unitLines(unit));
  }

  for (const { lines } of files.flatMap((file) => (isNewTestData(file.new) ? file.new.hunks : []))) {
    const opening = lines.slice(0, MAX_OPENING_LENGTH).map(({ row }) => row.text.trim());
    const detail = `data for tests, starting ${truncate(opening.join(' '), MAX_OPENING_LENGTH)}`;
    if (countChangedLines(lines) >= MIN_FOLDED_LINES) draft.fold({ lines, detail });
  }
}

function isNewTestData({ file, language }: SourceFile): boolean {
  return file.status === 'added' && !language && DATA_FOLDER.test(file.path);
}

/** A new file of tests counts whole, with its imports and hooks. */
function countNewTestLines(syntax: FileSyntax): number {
  const { candidates } = syntax.found(findNewTests);
  const isNewTestFile = candidates.length > 0 && syntax.new.inTestFile && syntax.file.status === 'added';
  if (isNewTestFile || isNewTestData(syntax.new)) return syntax.new.lines.length;
  return sumBy(candidates, ({ unit }) => linesWithComments(unit).length + 1);
}

export function findNewTests({ new: source }: FileSyntax): FileTests {
  const units = findNewUnits(source);
  const candidates = units.map((unit): Candidate => {
    const { mocked, callsMocked } = findMockedNames(unit);
    return {
      unit,
      summary: unit.isTest ? describeTest(unit, new Set()) : describeHelper(unit),
      isUnsafe: callsMocked || affectsOtherTests(unit),
      words: listWords(unitLines(unit)),
      mocked,
      directives: [...new Set(linesWithComments(unit).map(directiveText))].filter(Boolean).join(' '),
    };
  });
  return {
    candidates,
    checkers: units.filter((unit) => !unit.isTest && assertsSomething(unit)).map(shortName),
    asserted: listWords(source.lines.filter(isPartOfAssertion)),
    changedNames: findChangedNames(source),
  };
}

/** Whatever is inside an existing test, or rewrites one, is an edit and not a new test. */
function findNewUnits({ hunks, language, inTestFile, path }: SourceFile): Unit[] {
  // A hook or a module's mock is a function too, but has no name of its own.
  const isTestOrHelper = (unit: Unit): boolean =>
    unit.isTest ||
    (/^[\w.$]+$/.test(unit.declares?.name ?? '') && !listUnits(unit.children).some(({ isTest }) => isTest));
  const isNew = (unit: Unit): boolean => isWhollyChanged(unit) && !unit.head.similarLine;
  const isAtTop = ({ head }: Unit): boolean =>
    withAncestors(head.scope).every(
      ({ header, kind, name = '' }) => header.end >= head.number || kind === 'type' || SUITE.test(name),
    );
  const roots = language ? flatMap(hunks, ({ units }) => units) : [];
  const found = findUnits(roots, (unit) => unit.isTest || (isTestOrHelper(unit) && isNew(unit))).filter(
    (unit) => isNew(unit) && isAtTop(unit),
  );
  // A path alone does not make a helper, because the product may have a folder of that name.
  const holdsOnlyTests =
    inTestFile && (language?.testOnlyFiles?.test(path) || found.some((unit) => unit.isTest && assertsSomething(unit)));
  return holdsOnlyTests ? found : found.filter(({ isTest }) => isTest);
}

function listWords(lines: readonly Line[]): string[] {
  return [...new Set(flatMap(lines, lineWords))];
}

/** Stopping when a step of the setup fails is no check of the product. */
function assertsSomething(unit: Unit): boolean {
  return !isErrorCheck(unit) && (unit.own.some(asserts) || unit.children.some(assertsSomething));
}

function describeTest(test: Unit, checkers: ReadonlySet<string>): string | undefined {
  const checks = findChecks(test, checkers);
  if (isDoubtful(test, checks)) return undefined;
  const cases = countCases(test);
  return `${testTitle(test, Infinity)}: ${cases > 1 ? `${cases} cases, ` : ''}${count(checks.length, 'assertion')}`;
}

function describeHelper({ declares, children }: Unit): string {
  const methods = declares?.kind === 'type' ? children.filter((child) => child.declares?.kind === 'function') : [];
  const members = methods.length > 0 ? ` with ${methods.map(shortName).join(', ')}` : '';
  return `${declares?.kind === 'value' ? 'fixture' : 'helper'} ${declares?.name}${members}`;
}

function findChangedNames({ changedLines }: SourceFile): string[] {
  const names = new Set<string | undefined>();
  for (const line of changedLines.filter((each) => each.kind === 'code' && !isInTest(each))) {
    const named = withAncestors(line.scope).filter(({ name }) => name);
    const owner = named.findLast(({ kind }) => kind === 'function') ?? named[0];
    names.add(owner?.name ?? (line.indent === 0 ? line.unit?.declares?.name : undefined));
  }
  return [...names]
    .flatMap((name) => name?.split('.').at(-1) ?? [])
    .filter((name) => !/^(?:new|constructor|__\w+|main|init)$/.test(name));
}
