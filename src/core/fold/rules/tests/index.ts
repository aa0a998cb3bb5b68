// Many new tests become a row each, which says what the test checks. A few, and any doubtful one, are shown whole.
import { flatMap, groupBy, sumBy } from '../../../common/collections.ts';
import { count, truncate } from '../../../common/words.ts';
import { pairedRow } from '../../../diff/pairs.ts';
import { MIN_FOLDED_LINES } from '../../../plan/plan.ts';
import type { HunkSide, Line, SourceFile, Unit } from '../../../syntax/model.ts';
import {
  isChanged,
  isWhollyChanged,
  linesOf,
  numberOf,
  scopesAround,
  visitUnits,
  withComments,
} from '../../../syntax/queries.ts';
import {
  asserts,
  directiveOn,
  isErrorCheck,
  isInTest,
  isPartOfAssertion,
  isTest,
  titleOf,
} from '../../../syntax/signals.ts';
import { sizeOf, type Draft, type RuleInput } from '../rule.ts';
import { casesIn, checksIn, isDoubtful, mocksAnyOf, steersOthers } from './checks.ts';

const MAX_LINES_SHOWN = 150;
const DATA_FOLDER =
  /(?:^|\/)(?:testdata|__fixtures__)\/|(?:^|\/)(?:tests?|__tests__|specs?|e2e)\/(?:.*\/)?(?:fixtures?|test[-_]data)\//;
const SUITE = /^(?:describe|context|suite|test\.describe)\b|^$/;
const MAX_OPENING_LENGTH = 60;

export function newTests({ diff, syntax }: RuleInput, draft: Draft): void {
  const passages = syntax.passages.filter(({ side }) => side === 'new');
  const data = passages.filter(
    ({ file, language }) => file.status === 'added' && !language && DATA_FOLDER.test(file.path),
  );
  const units = flatMap(diff.files, (file) => newUnitsIn(syntax.source(file, 'new')));
  // A new file of tests counts whole, with its imports and hooks.
  const newFiles = new Set([
    ...data,
    ...units.map(({ head }) => head.passage).filter(({ file, inTestFile }) => inTestFile && file.status === 'added'),
  ]);
  const size =
    sumBy([...newFiles], ({ lines }) => lines.length) +
    sumBy(units, (unit) => (newFiles.has(unit.head.passage) ? 0 : withComments(unit).length + 1));
  if (size <= MAX_LINES_SHOWN) return;

  const changedNames = namesChangedIn(passages);
  const helpers = units.filter((unit) => !isTest(unit));
  const checkers = new Set(helpers.filter(assertsSomething).map(nameOf));
  const asserted = new Set(flatMap(passages, ({ lines }) => flatMap(lines.filter(isPartOfAssertion), wordsOn)));
  const describe = (unit: Unit): string | undefined => {
    if (steersOthers(unit, syntax) || mocksAnyOf(unit, changedNames)) return undefined;
    const called = [...new Set(flatMap(linesOf(unit), wordsOn))].filter((name) => changedNames.has(name));
    const calls = called.length > 0 ? `; uses ${called.join(', ')}` : '';
    if (!isTest(unit)) {
      // What a helper accepts is what its tests check.
      return checkers.has(nameOf(unit)) || asserted.has(nameOf(unit)) ? undefined : `${describeHelper(unit)}${calls}`;
    }
    const [checks, cases] = [checksIn(unit, checkers), casesIn(unit)];
    if (isDoubtful(unit, checks)) return undefined;
    return `${titleOf(unit, Infinity)}: ${cases > 1 ? `${cases} cases, ` : ''}${count(checks.length, 'assertion')}${calls}`;
  };
  for (const unit of units) {
    const [account, lines] = [describe(unit), withComments(unit)];
    const directives = [...new Set(lines.flatMap((line) => directiveOn(line) ?? []))];
    const detail = `${account}${directives.length > 0 ? `; has ${directives.join(' ')}` : ''}`;
    if (account && sizeOf(lines) >= MIN_FOLDED_LINES) draft.fold(lines, { detail });
    else draft.keepLines(linesOf(unit));
  }
  for (const { lines } of data.filter((passage) => sizeOf(passage.lines) >= MIN_FOLDED_LINES)) {
    const opening = lines
      .slice(0, MAX_OPENING_LENGTH)
      .map(({ row }) => row.text.trim())
      .join(' ');
    draft.fold(lines, { detail: `data for tests, starting ${truncate(opening, MAX_OPENING_LENGTH)}` });
  }
}

/** New tests, and the helpers beside them. Whatever is inside an existing test, or rewrites one, is an edit. */
function newUnitsIn({ passages }: SourceFile): Unit[] {
  const found: Unit[] = [];
  for (const { units, hunk, language } of passages) {
    visitUnits(language ? units : [], (unit) => {
      // A hook or a module's mock is a function too, but has no name of its own.
      if (!isTest(unit) && (!/^[\w.$]+$/.test(unit.declares?.name ?? '') || holdsTest(unit))) return false;
      const isNew = isWhollyChanged(unit) && !pairedRow(hunk, unit.head.row);
      const around = scopesAround(unit.head).filter(({ header }) => header.end < numberOf(unit.head));
      if (isNew && around.every(({ kind, name = '' }) => kind === 'type' || SUITE.test(name))) found.push(unit);
      return isTest(unit) || isNew;
    });
  }
  // A path alone does not make a helper: the product may have a folder of that name.
  const isFirm =
    passages[0]?.inTestFile &&
    (passages[0].file.path.endsWith('_test.go') || found.some((unit) => isTest(unit) && assertsSomething(unit)));
  return isFirm ? found : found.filter(isTest);
}

function holdsTest({ children }: Unit): boolean {
  let found = false;
  visitUnits(children, (unit) => (found ||= isTest(unit)));
  return found;
}

function nameOf({ declares }: Unit): string {
  return declares?.name.split('.').at(-1) ?? '';
}

function wordsOn({ code }: Line): string[] {
  return code.flatMap(({ kind, text }) => (kind === 'word' ? text : []));
}

/** Stopping when a step of the setup fails is no check of the product. */
function assertsSomething(helper: Unit): boolean {
  let found = false;
  visitUnits([helper], (unit) => (isErrorCheck(unit) ? true : (found ||= unit.own.some(asserts))));
  return found;
}

function describeHelper(helper: Unit): string {
  const members = helper.children.filter(({ declares }) => declares?.kind === 'function').map(nameOf);
  const kind = helper.declares?.kind === 'value' ? 'fixture' : 'helper';
  return `${kind} ${helper.declares?.name}${helper.declares?.kind === 'type' && members.length > 0 ? ` with ${members.join(', ')}` : ''}`;
}

/** The functions and types of the product that have a new line. */
function namesChangedIn(passages: readonly HunkSide[]): Set<string> {
  const changed = flatMap(passages, ({ lines }) =>
    lines.filter((line) => isChanged(line) && line.kind === 'code' && !isInTest(line)),
  );
  const innermost = groupBy(changed, (line) => {
    const named = scopesAround(line).filter(({ name }) => name);
    const outerFunction = named.findLast(({ kind }) => kind === 'function');
    return (outerFunction ?? named[0])?.name ?? (line.indent === 0 ? line.unit?.declares?.name : undefined);
  });
  const names = [...innermost.keys()].map((name) => name.split('.').at(-1) ?? '');
  return new Set(names.filter((name) => !/^(?:new|constructor|__\w+|main|init)$/.test(name)));
}
