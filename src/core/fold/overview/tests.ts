// Finds the tests that a change adds, edits or removes, and the names that each of them mentions.
import { groupBy } from '../../common/collections.ts';
import { TEST_CALL, TEST_NAME } from '../../languages/testing.ts';
import { lastName, type ChangedTest } from '../../reading/facts.ts';
import type { CodeScope, FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { unitLines, withAncestors } from '../../syntax/queries.ts';
import { isInTest, testTitle } from '../../syntax/signals.ts';

export interface FoundTest extends Pick<ChangedTest, 'name' | 'change'> {
  readonly lines: readonly Line[];
  /** Every word in it, between spaces. */
  readonly words: string;
}

interface Half {
  readonly lines: readonly Line[];
  readonly isHeadChanged: boolean;
  readonly text: string;
}

export function findChangedTests(syntax: FileSyntax): FoundTest[] {
  const [old, current] = [listHalves(syntax.old), listHalves(syntax.new)];
  const tests = [...new Set([...current.keys(), ...old.keys()])].map((name): FoundTest => {
    const [was, is] = [old.get(name), current.get(name)];
    const change = !was && is?.isHeadChanged ? 'new' : !is && was?.isHeadChanged ? 'removed' : 'changed';
    const words = [...new Set((is ?? (change === 'changed' ? was : undefined))?.text.match(/[\w$]+/g))];
    return { name, change, lines: [...(is?.lines ?? []), ...(was?.lines ?? [])], words: words.join(' ') };
  });
  // A test whose first line took another's place has only a new title.
  const isRetitled = ({ lines: [head], change }: FoundTest): boolean => {
    const below = head?.hunkSide.lines[head.index + 1];
    return change !== 'changed' && !!head?.similarLine && below?.isChanged === false && !below.isTrivial;
  };
  return tests.flatMap((test) =>
    isRetitled(test) ? (test.change === 'new' ? { ...test, change: 'changed' } : []) : test,
  );
}

function listHalves(source: SourceFile): Map<string, Half> {
  const code = source.language && !source.isCopySource ? source.changedLines : [];
  const byTest = groupBy(code, (line) =>
    line.kind === 'code' && !line.isTrivial && isInTest(line) ? findTest(line) : undefined,
  );
  const halves = [...byTest].map(([test, lines]): [string, Half] => {
    if ('head' in test) {
      const text = unitLines(test).map(({ row }) => row.text);
      return [testTitle(test) ?? '', { lines, isHeadChanged: test.head.isChanged, text: text.join('\n') }];
    }
    const name = /\(['"`](.*)['"`]\)$/.exec(test.name ?? '')?.[1];
    const text = source.textLines.slice(test.start - 1, test.end).join('\n');
    return [name === undefined ? lastName(test.name ?? '') : `"${name}"`, { lines, isHeadChanged: false, text }];
  });
  return new Map(halves.filter(([name]) => name !== ''));
}

/** Returns the outermost test around a line. One that starts above the hunk is known only from the parser. */
function findTest(line: Line): Unit | CodeScope | undefined {
  const unit = withAncestors(line.unit?.decorates ?? line.unit).findLast(({ isTest }) => isTest);
  const scope = withAncestors(line.scope).findLast(
    ({ kind, name = '' }) => kind === 'function' && (TEST_CALL.test(name) || TEST_NAME.test(lastName(name))),
  );
  return scope && scope.start < (line.hunkSide.lines[0]?.number ?? 0) ? scope : unit;
}
