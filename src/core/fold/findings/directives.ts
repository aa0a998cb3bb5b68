// Finds lines that tell a tool what to do. The guard's patterns are wider, and also match prose that only looks like them.
import { groupBy } from '../../common/collections.ts';
import { count, listSome, truncate } from '../../common/words.ts';
import { BUILD_IN_CODE, BUILD_IN_COMMENT, OFF_IN_CODE, OFF_IN_COMMENT } from '../../languages/directives.ts';
import type { FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { isWhollyChanged } from '../../syntax/queries.ts';
import type { Moves } from '../moves.ts';
import { changedCode, type FileFinding } from './finding.ts';

interface Directive {
  readonly line: Line;
  readonly text: string;
  readonly switchesOff: boolean;
}

const MAX_LENGTH = 60;

export function reportDirectives(syntax: FileSyntax, { otherEnds }: Moves): FileFinding[] {
  const directives = syntax.found(findDirectives).filter(({ line }) => !otherEnds.has(line));
  const listTexts = (some: readonly Directive[]): string => listSome([...new Set(some.map(({ text }) => text))]);
  // A linter that is silenced in a test puts no shipped code at risk.
  const off = directives.filter(
    ({ line, switchesOff }) => switchesOff && line.source.side === 'new' && !line.source.inTestFile,
  );
  const places = new Set(off.map(({ line }) => line)).size;
  const governing = directives.filter(
    ({ switchesOff, line: { unit } }) =>
      !switchesOff && syntax.file.status !== 'added' && !(unit?.decorates && isWhollyChanged(unit.decorates)),
  );
  const was = governing.filter(({ line }) => line.source.side === 'old');
  const is = governing.filter(({ line }) => line.source.side === 'new');
  const edit =
    was.length > 0 && is.length > 0
      ? `changed: ${listTexts(is)}, was ${listTexts(was)}`
      : `${is.length > 0 ? 'added' : 'removed'}: ${listTexts(governing)}`;
  const report = (first: Directive | undefined, text: string): FileFinding[] =>
    first ? [{ kind: 'directive', line: first.line, text }] : [];
  return [
    ...report(off[0], `check switched off${places > 1 ? ` in ${count(places, 'place')}` : ''}: ${listTexts(off)}`),
    ...report(is[0] ?? was[0], `directive ${edit}`),
  ];
}

/** A directive that stays in its hunk is on a line that was edited for another reason, so it is left out. */
export function findDirectives(syntax: FileSyntax): Directive[] {
  if (syntax.file.status === 'deleted') return [];
  const list = (source: SourceFile): Directive[] =>
    changedCode(source)
      .filter((line) => line.hasComment || mayBeCodeDirective(line))
      .flatMap(readDirectives);
  const identify = ({ line, text }: Directive): string =>
    `${line.hunkSide.hunk.span.start} ${text.replace(/[\s'"]/g, '')}`;
  const subtract = (some: readonly Directive[], others: readonly Directive[]): Directive[] => {
    const spare = groupBy(others, identify);
    return some.filter((each) => !spare.get(identify(each))?.pop());
  };
  const [old, current] = [list(syntax.old), list(syntax.new)];
  const gone = subtract(old, current);
  return [...gone, ...subtract(current, old).filter((each) => !gone.some((was) => narrows(was, each)))];
}

/** The new line switches off nothing that the old did not. Rust's `expect` switches off what `allow` does. */
function narrows(old: Directive, current: Directive): boolean {
  const listChecks = ({ line }: Directive): string[] =>
    line.kind === 'code'
      ? (line.codeText.match(/[\w:]+/g) ?? []).filter((word) => word !== 'expect' && word !== 'reason')
      : [];
  const [was, is] = [listChecks(old), listChecks(current)];
  const isSameHunk = old.line.hunkSide.hunk === current.line.hunkSide.hunk;
  return (
    isSameHunk && was[0] === 'allow' && is.some((word) => word !== 'allow') && is.every((word) => was.includes(word))
  );
}

function mayBeCodeDirective({ startsIn, tokens }: Line): boolean {
  return !startsIn && /^(?:[#@[]|['"]use |declare$)/.test(tokens[0]?.text ?? '');
}

function readDirectives(line: Line): Directive[] {
  const read = (text: string, off: RegExp, build: RegExp): Directive[] => {
    const switched = off.exec(text)?.[0];
    const match = switched ?? build.exec(text)?.[0];
    return match ? [{ line, text: truncate(match.trim(), MAX_LENGTH), switchesOff: !!switched }] : [];
  };
  const comments = line.startsIn === 'docstring' ? [] : line.tokens.filter(({ kind }) => kind === 'comment');
  // One comment can hold several directives.
  const parts = comments.flatMap(({ text }) => text.split(/\s(?=#|\/\/)/));
  return [
    ...(mayBeCodeDirective(line) ? read(line.row.text.trim(), OFF_IN_CODE, BUILD_IN_CODE) : []),
    ...parts.flatMap((part) => read(part.replace(/^[\s/*#]+/, ''), OFF_IN_COMMENT, BUILD_IN_COMMENT)),
  ];
}
