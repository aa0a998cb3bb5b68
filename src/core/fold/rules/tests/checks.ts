// What a test checks, and the signs that it may not.
import { flatMap, groupBy, memoized } from '../../../common/collections.ts';
import { enclosingOf } from '../../../diff/enclosing.ts';
import { anyOf } from '../../../languages/conventions.ts';
import type { Line, SourceFile, Syntax, Unit } from '../../../syntax/model.ts';
import { declaredBy, linesOf, scopesAround, textLinesOf, unitsAround, visitUnits } from '../../../syntax/queries.ts';
import { asserts, codeOf, isErrorCheck, isTest, skipsTest } from '../../../syntax/signals.ts';
import { isEntry } from '../../../syntax/statements.ts';
import { importsByName } from '../../imports/bindings.ts';

const BRANCH = /^(?:\} ?)?(?:if|else|elif|elsif|unless|switch|case|match|catch|except|rescue|while)\b/;
const CATCHES = /^(?:\} ?)?(?:catch|except|rescue)\b|\bsuppress\(|\.catch\(/;
const LOOP = /^(?:for|foreach)\b|\.(?:forEach|each|map|for_each)\b/;
const FAILS = /^(?:\w+\.(?:Errorf?|Fatalf?|Fail\w*|fail)|fail|panic!?)\(/;
/** A constant, a thing beside itself, a tuple, a matcher that is missing or never called, or a mock's made-up member. */
const CANNOT_FAIL = anyOf(
  /^assert(?:!|True|\.ok|\.True)? ?\(?(?:t, )?(?:true|True|1)\)?;?$|\bor True\b|\|\| true\b/,
  /^(?:assert (?<a>[\w.]+) == \k<a>|expect\((?<b>[\w.]+)\)\.to(?:Be|Equal)\(\k<b>\)|[\w.]*[eE]q\w*!?\((?:t, )?(?<c>[\w.]+), \k<c>\));?$/,
  /^assert \([^()]*(?:\([^()]*\)[^()]*)*, ""\)$/,
  /^(?:expect|assertThat)\((?:(?!\)\.).)*\);$|\)(?:\.not)?\.to[A-Z]\w*;?$/,
  /^assert .*\.called_(?:once|with)\w*/,
);
const LEAVES = /(?:^|[):{] )(?:return(?: None| nil| Ok\(\(\)\))?|continue|next);?(?: \})?$/;
const MOCKS =
  /\b(?:spyOn|stub|patch(?:\.object)?|setattr|[Mm]ocked|[Mm]ock|doMock|replace)\(|\.mock(?:Return|Resolved|Rejected|Implementation)|= ?(?:Magic|Async)?Mock\(|= ?(?:vi|jest)\.fn\(/;
const HOOK =
  /^(?:(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function|suite|test|beforeclass|afterclass))?|init|TestMain|pytest_\w+|Example\w*)$/i;
const HOOK_DECORATOR =
  /autouse|\b(?:Before|After|SetUp|TearDown|OneTime|(?:Test|Class|Assembly)(?:Initialize|Cleanup))/;
/** State that outlives the test. Frameworks have their own ways to set it for one test alone. */
const SHARED_STATE =
  /\bos\.(?:environ\[[^\]]*\] ?=|Setenv|Chdir|chdir|Exit|_exit)|\bprocess\.(?:env\.\w+ ?=[^=]|exit|chdir)|\bsys\.(?:modules|exit)|^global |\bglobal(?:This)?\.\w+ ?=[^=]|\bretryTimes\(|\benv::set_var\b/;

/** The statements that assert, by themselves or through a helper that does. Stopping when a step fails is not one. */
export function checksIn(test: Unit, checkers: ReadonlySet<string>): Unit[] {
  const isCheck = (line: Line): boolean =>
    (asserts(line) && !/^(?:\w+ )?\$?(?:expected|want)\w* ?:?=/.test(codeOf(line))) ||
    line.code.some(({ text }, at) => checkers.has(text) && line.code[at + 1]?.text === '(');
  const checks = test.decorators.filter(({ own }) => own.some(asserts));
  visitUnits(
    test.children,
    (unit) => isErrorCheck(unit) || (!isTest(unit) && unit.own.some(isCheck) && checks.push(unit) > 0),
  );
  return checks;
}

/** It asserts nothing, or could pass without reaching an assertion that can fail. */
export function isDoubtful(test: Unit, checks: readonly Unit[]): boolean {
  const lines = linesOf(test);
  const depth = functionsAround(test.children[0]?.head ?? test.head);
  const leavesEarly = (line: Line): boolean =>
    LEAVES.test(codeOf(line)) && functionsAround(line) === depth && line.index < (checks.at(-1)?.head.index ?? 0);
  return (
    lines.some((line) => skipsTest(line) || leavesEarly(line) || CANNOT_FAIL.test(codeOf(line))) ||
    !checks.some((check) => isAlwaysReached(check, test))
  );
}

function functionsAround(line: Line): number {
  return scopesAround(line).filter(({ kind }) => kind === 'function').length;
}

function isAlwaysReached(check: Unit, test: Unit): boolean {
  const own = codeOf(check.head);
  if (
    CATCHES.test(own) ||
    ((BRANCH.test(own) || LOOP.test(own.split(/\b(?:expect|assert)/)[0] ?? '')) &&
      !/\bfail|\.(?:Error|Fatal)/.test(own))
  )
    return false;
  const around = unitsAround(check.parent);
  const inside = around.slice(0, Math.max(0, around.indexOf(test)));
  // `if got != want { t.Error() }` is the check itself.
  return inside
    .slice(FAILS.test(codeOf(check.head)) && BRANCH.test(codeOf(inside[0]?.head ?? test.head)) ? 1 : 0)
    .every((unit) => {
      const code = codeOf(unit.head);
      if (BRANCH.test(code) || unit.own.some((line) => CATCHES.test(codeOf(line)))) return false;
      return !LOOP.test(code) || isOverTable(unit, test);
    });
}

/** A loop over what the test itself lists runs at least once, where one over a result may not. */
function isOverTable(loop: Unit, test: Unit): boolean {
  const code = codeOf(loop.head);
  if (/\b(?:in|of|range) (?:[[(]|range\(|\d)|^\[|:= 0;|= 0;/.test(code)) return true;
  const tables = linesOf(test).flatMap(
    (line) => /(\$?\w+)(?:: [^=]+)? :?= (?:vec!|&)?(?:[[({]|map\[)(?![\])}];?$)/.exec(codeOf(line))?.[1] ?? [],
  );
  return loop.head.code.some(({ text }) => tables.includes(text));
}

/** Its subtests, or the rows of its longest table. */
export function casesIn(test: Unit): number {
  let [subtests, rows] = [0, 0];
  visitUnits([...test.decorators, ...test.children], (unit) => {
    if (isTest(unit)) subtests++;
    const isTable =
      /\bstruct\b|\b(?:test|case|scenario)s?\w* :?=|parametrize|\.each\b/i.test(codeOf(unit.head)) ||
      /^\[$/.test(codeOf(unit.head));
    if (isTable)
      rows = Math.max(
        rows,
        unit.children.filter(
          (child) => child.head.kind === 'code' && isEntry(child) && /[[({]/.test(codeOf(child.head)),
        ).length,
      );
  });
  return Math.max(
    subtests,
    rows,
    test.decorators.filter(({ head }) => /^(?:#\[case|\[(?:InlineData|TestCase))/.test(codeOf(head))).length,
  );
}

/** It puts a stand-in in the place of what the change touches, or of something that it then calls. */
export function mocksAnyOf(unit: Unit, changedNames: ReadonlySet<string>): boolean {
  const lines = linesOf(unit);
  const mocking = lines.filter((line) => MOCKS.test(codeOf(line)));
  const called = new Set(
    flatMap(lines, (line) =>
      mocking.includes(line)
        ? []
        : line.code.filter((_, at) => line.code[at + 1]?.text === '(').map(({ text }) => text),
    ),
  );
  return mocking.some(({ row }) => {
    const target =
      /(\w+)['"]\s*[,)]|(\w+)\)?(?:\.mock[A-Z]| ?= ?(?:\w*Mock|\w+\.fn)\()/.exec(row.text)?.slice(1).find(Boolean) ??
      '';
    return changedNames.has(target) || called.has(target);
  });
}

export function steersOthers(unit: Unit, syntax: Syntax): boolean {
  const { passage } = unit.head;
  const name = unit.declares?.name ?? '';
  const imported = importsByName(passage.file, 'new', syntax);
  const isHook = ({ declares }: Unit): boolean => HOOK.test(declares?.name.split('.').at(-1) ?? '');
  const setsSharedState = (line: Line): boolean =>
    SHARED_STATE.test(codeOf(line)) || imported.has(/^(\w+)[.[][^=(]*=(?!=)/.exec(codeOf(line))?.[1] ?? '?');
  const isShadowing = !!passage.language?.runsInOrder && declaredTwiceIn(syntax.source(passage.file, 'new')).has(name);
  return (
    isShadowing ||
    [unit, ...unit.children].some(isHook) ||
    unit.decorators.some(({ head }) => HOOK_DECORATOR.test(codeOf(head))) ||
    linesOf(unit).some(setsSharedState)
  );
}

/** Of two with one name and one owner, only the later runs. */
const declaredTwiceIn = memoized((source: SourceFile): ReadonlySet<string> => {
  const texts = textLinesOf(source);
  const declared = texts.flatMap((text, index) => {
    const name = declaredBy({ language: source.passages[0]?.language }, text)?.name;
    return name ? { name, place: [name, ...enclosingOf(texts, index + 1)].join() } : [];
  });
  return new Set([...groupBy(declared, ({ place }) => place).values()].flatMap(([, second]) => second?.name ?? []));
});
