// Finds new tests that check nothing, and the project's own helpers that do check something.
import { memoized } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { ASSERTION, CHECKS_OTHERWISE, HELPER_NAME } from '../../languages/testing.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { listUnits, matchDeclaration, unitLines } from '../../syntax/queries.ts';
import { isInTest, skipsTest, testTitle } from '../../syntax/signals.ts';
import { findChecks } from '../rules/tests/checks.ts';
import { findNewTests } from '../rules/tests/index.ts';
import type { FileFinding } from './finding.ts';

const CALLED = /^(?:await |(?:self|this|s|suite)\.|\$this->)*(\w+)!?\(/;

export function findEmptyTests(syntax: FileSyntax): FileFinding[] {
  const { candidates, checkers } = syntax.found(findNewTests);
  const isEmpty = (test: Unit): boolean => {
    const lines = unitLines(test);
    const mayCheck = (line: Line): boolean =>
      skipsTest(line) || CHECKS_OTHERWISE.test(line.codeText) || callsHelper(line);
    // A test that ends by calling a function of unknown origin may leave its checks to that.
    const delegates = CALLED.test(test.children.findLast(({ head }) => head.kind === 'code')?.head.codeText ?? '');
    const hasParts = listUnits(test.children).some(({ isTest }) => isTest);
    return (
      test.children.length > 0 &&
      !delegates &&
      !hasParts &&
      // It says that getting through is the check.
      !unitLines(test).some(
        ({ hasComment, row }) => hasComment && /\b(?:not|n't|without) (?:rais|throw|panic|crash)/i.test(row.text),
      ) &&
      !lines.some(mayCheck) &&
      findChecks(test, new Set(checkers)).length === 0
    );
  };
  const empty = candidates.map(({ unit }) => unit).filter((unit) => unit.isTest && isEmpty(unit));
  const names = listSome(empty.flatMap((test) => testTitle(test) ?? []));
  const what = empty.length === 1 ? 'new test has' : `${count(empty.length, 'new test')} have`;
  return empty
    .slice(0, 1)
    .map(({ head }) => ({ kind: 'empty_test', line: head, text: `${what} no assertion: ${names}` }));
}

/** The line is a statement that calls a function which asserts, going by its name or by its text in the same file. */
export function callsHelper(line: Line): boolean {
  const name = isInTest(line) ? CALLED.exec(line.codeText)?.[1] : undefined;
  return !!name && (HELPER_NAME.test(name) || findHelpers(line.source).has(name));
}

const findHelpers = memoized(({ textLines, language }: SourceFile): ReadonlySet<string> => {
  const helpers = new Set<string>();
  let open: { name: string; indent: number } | undefined;
  textLines.forEach((text, index) => {
    const indent = text.search(/\S/);
    if (indent < 0 || /^\s*[)\]]/.test(text)) return;
    if (!open || indent <= open.indent) {
      const declared = matchDeclaration(language, text);
      open = declared?.kind === 'function' ? { name: declared.name, indent } : undefined;
    } else if (!/err != nil|NoError|\.expect\(/.test(`${textLines[index - 1]}${text}`) && ASSERTION.test(text.trim()))
      helpers.add(open.name);
  });
  return helpers;
});
