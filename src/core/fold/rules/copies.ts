// Folds new code that repeats other new code: word for word, or with one name in place of another.
import { flatMap, groupBy, splitRuns } from '../../common/collections.ts';
import { fileRole } from '../../languages/paths.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { everyLine, firstLine, isChanged, listUnits, symbolName, unitLines } from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { Meanings } from '../imports/meaning.ts';
import { describeLineFrom, type Draft } from './draft.ts';

/** Statements in a row that differ from the first of them in one name or string. */
interface Neighbours {
  readonly example: Unit;
  readonly lines: readonly Line[];
  readonly detail: string;
}

interface Swap {
  readonly from: string;
  readonly to: string;
  /** The positions of the tokens that differ. */
  readonly positions: string;
}

const MIN_COPIED_LINES = 5;
const MIN_NEIGHBOURS = 4;
/** A longer list is harder to check than the lines themselves. */
const MAX_LISTED_LENGTH = 100;
const MAX_CANDIDATES = 6;

export function foldCopies({ files }: AnalyzedDiff, draft: Draft): void {
  for (const block of files.flatMap((file) => file.found(findBlocksOfAlikeNeighbours))) {
    for (const { example, lines, detail } of findAlikeNeighbours(block, draft.isFree)) {
      draft.keepLines(unitLines(example));
      draft.fold({ lines, detail, examples: listContent(example), link: example.head });
    }
  }
  const blocks = flatMap(files, (file) => listBlocks(file.new));
  foldVerbatim(blocks, new Meanings(files), draft);
}

function isNew(unit: Unit, isFree: (line: Line) => boolean): boolean {
  if (!isFree(unit.head) || !unit.complete || isInTest(unit.head)) return false;
  return everyLine(unit, (line) => isFree(line) || (line.isTrivial && !line.isChanged));
}

/** Lists the statements of each block of the product's code, outer blocks first. */
function listBlocks({ language, path, hunks }: SourceFile): Unit[][] {
  if (!language || !['source', 'types'].includes(fileRole(path))) return [];
  const blocks = flatMap(hunks, ({ units }) => [units, ...listUnits(units).map(({ children }) => children)]);
  return flatMap(
    blocks.filter((block) => block.length > 0),
    (block) =>
      splitRuns(
        block.filter(({ decorates }) => !decorates),
        (previous, next) => previous.head.parent === next.head.parent,
      ),
  );
}

function listContent(unit: Unit): Line[] {
  return unitLines(unit).filter(({ kind }) => kind !== 'blank');
}

/** Few blocks have any. Which of their lines fold depends on what earlier rules take. */
export function findBlocksOfAlikeNeighbours(syntax: FileSyntax): Unit[][] {
  return listBlocks(syntax.new).filter((block) => findAlikeNeighbours(block, isChanged).length > 0);
}

function findAlikeNeighbours(block: readonly Unit[], isFree: (line: Line) => boolean): Neighbours[] {
  const found: Neighbours[] = [];
  for (let index = 0; index + MIN_NEIGHBOURS <= block.length; index++) {
    const example = block[index] as Unit;
    if (!isNew(example, isFree)) continue;
    const swaps: Swap[] = [];
    for (let next = block[index + 1]; next; next = block[++index + 1]) {
      const swap = findOnlySwap(example, next);
      if (!swap || !isNew(next, isFree) || swap.positions !== (swaps[0] ?? swap).positions) break;
      swaps.push(swap);
    }
    const values = swaps.map(({ to }) => to);
    const list = values.join(', ');
    if (swaps.length + 1 < MIN_NEIGHBOURS || new Set(values).size < values.length || list.length > MAX_LISTED_LENGTH)
      continue;
    const lines = example.head.hunkSide.lines.slice(example.last + 1, (block[index] as Unit).last + 1);
    found.push({ example, lines, detail: `the same as above, with ${list} in place of ${swaps[0]?.from}` });
  }
  return found;
}

/** Finds the one name or value that tells two statements apart, unless they are only two rows of a list. */
function findOnlySwap(example: Unit, other: Unit): Swap | undefined {
  if (example.last - example.head.index !== other.last - other.head.index) return undefined;
  if (example.head.tokens.length !== other.head.tokens.length) return undefined;
  const [was = [], is = []] = [example, other].map((unit) =>
    flatMap(listContent(unit), ({ indent, tokens }) => [{ kind: 'symbol', text: `${indent}` }, ...tokens]),
  );
  const positions = [...was.keys()].filter((at) => was[at]?.text !== is[at]?.text);
  const [from, to] = [was[positions[0] ?? -1], is[positions[0] ?? -1]];
  if (was.length !== is.length || !from || !to || from.kind !== to.kind || !/^(?:word|string)$/.test(from.kind))
    return undefined;
  const isOneSwap = positions.every((at) => was[at]?.text === from.text && is[at]?.text === to.text);
  const saysMore = positions.length > 1 || other.last > other.head.index;
  return isOneSwap && saysMore ? { from: from.text, to: to.text, positions: positions.join() } : undefined;
}

/** Folds statements in a row that an earlier part of the change added too. */
function foldVerbatim(blocks: readonly (readonly Unit[])[], meanings: Meanings, draft: Draft): void {
  const starts = flatMap(blocks, (block) =>
    block.map((unit, index) => ({ unit, block, index })).filter(({ unit }) => !unit.isEntry && draft.isFree(unit.head)),
  );
  const alike = groupBy(starts, ({ unit }) => unit.head.hash);
  const repeated = starts.filter(({ unit }) => alike.get(unit.head.hash)?.[1]);
  const examples = new Set<Line>();
  const isShown = (unit: Unit): boolean =>
    isNew(unit, draft.isFree) || everyLine(unit, (line) => examples.has(line) || line.kind === 'blank');

  for (const { unit, block, index } of repeated.sort((a, b) => a.unit.head.row.line - b.unit.head.row.line)) {
    for (const earlier of alike.get(unit.head.hash)?.slice(0, MAX_CANDIDATES) ?? []) {
      let length = 0;
      for (; ; length++) {
        const [a, b] = [earlier.block[earlier.index + length], block[index + length]];
        if (!a || !b || a.head.row.line >= unit.head.row.line || a.head.hash !== b.head.hash) break;
        if (!isShown(a) || !isNew(b, draft.isFree) || !hashesMatch(a, b)) break;
      }
      if (length === 0) continue;
      const original = flatMap(earlier.block.slice(earlier.index, earlier.index + length), listContent);
      if (original.filter((line) => !line.isTrivial).length < MIN_COPIED_LINES || original.includes(unit.head))
        continue;
      const copied = block.slice(index, index + length);
      const isComment = original.every(({ kind }) => kind === 'comment');
      const isSame = flatMap(copied, listContent).every((line, at) => line.key === original[at]?.key);
      if (!isSame || (!isComment && !meanings.agree(original, unit.head.source))) continue;

      const owner = symbolName(unit.head);
      const place = describeLineFrom(unit.head, earlier.unit.head);
      for (const line of original) examples.add(line);
      draft.keepLines(original);
      draft.fold({
        lines: unit.head.hunkSide.lines.slice(firstLine(unit).index, (copied.at(-1) as Unit).last + 1),
        detail: `the same ${isComment ? 'comment' : 'lines'} as at ${place}${owner ? `, in ${owner}` : ''}`,
        repeats: true,
        examples: original,
        link: earlier.unit.head,
      });
      break;
    }
  }
}

function hashesMatch(one: Unit, other: Unit): boolean {
  const [lines, others] = [listContent(one), listContent(other)];
  const shift = other.head.indent - one.head.indent;
  const matches = (line: Line, at: number): boolean =>
    line.hash === others[at]?.hash && line.indent + shift === others[at].indent;
  return lines.length === others.length && lines.every(matches);
}
