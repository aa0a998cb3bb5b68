// Which pieces go to the model together.
import { groupBy, sumBy } from '../../core/common/collections.ts';
import type { Row } from '../../core/diff/model.ts';
import { contains } from '../../core/diff/spans.ts';
import { namesakesAmong } from '../../core/fold/order/order.ts';
import { isTestPath } from '../../core/languages/paths.ts';
import type { Move } from '../../core/reading/folds.ts';
import type { Piece } from './pieces.ts';

export type Partition = readonly Piece[];

/** The rows that a plan may fold. A stored plan counts among these, so their order must not depend on the diff's. */
export function rowsIn(partition: Partition): Row[] {
  return partition.flatMap(({ lines }) => lines.flatMap(({ row }) => row ?? []));
}

export function pathsIn(partition: Partition): string[] {
  return [...new Set(partition.map(({ entry }) => entry.file.path))];
}

export function holds(partition: Partition, line: number): boolean {
  return partition.some(({ span }) => contains(span, line));
}

/** Related files stay together where they fit, and neighbours in the tree fill what room is left. */
export function pack(pieces: readonly Piece[], moves: readonly Move[], mostBytes: number): Partition[] {
  const sizeOf = (some: Partition): number => sumBy(some, ({ bytes }) => bytes);
  const units = relatedGroups(pieces, moves).flatMap((group) =>
    sizeOf(group) <= mostBytes ? [group] : group.map((piece) => [piece]),
  );
  const bins: { pieces: Piece[]; bytes: number }[] = [];
  for (const unit of units) {
    const bytes = sizeOf(unit);
    const bin = bins.findLast((each) => each.bytes + bytes <= mostBytes);
    if (!bin) bins.push({ pieces: [...unit], bytes });
    else Object.assign(bin, { pieces: [...bin.pieces, ...unit], bytes: bin.bytes + bytes });
  }
  return bins.map((bin) => bin.pieces.sort((a, b) => a.span.start - b.span.start));
}

/** A file's pieces, a source with its tests or its header, and the two ends of a move. */
function relatedGroups(pieces: readonly Piece[], moves: readonly Move[]): Piece[][] {
  const leaders = new Map<Piece, Piece>();
  const leaderOf = (piece: Piece): Piece => {
    let leader = piece;
    for (let next; (next = leaders.get(leader));) leader = next;
    if (leader !== piece) leaders.set(piece, leader);
    return leader;
  };
  const join = (one: Piece | undefined, other: Piece | undefined): void => {
    if (one && other && leaderOf(one) !== leaderOf(other)) leaders.set(leaderOf(other), leaderOf(one));
  };
  const pathOf = ({ entry }: Piece): string => entry.file.path;
  const isTest = (piece: Piece): boolean => isTestPath(pathOf(piece));

  for (const [first, ...rest] of groupBy(pieces, (piece) => pathOf(piece).replace(/(?<=[^/])\.\w+$/, '')).values()) {
    for (const piece of rest) join(first, piece);
  }
  const sources = pieces.filter((piece) => !isTest(piece));
  const namesakesOf = namesakesAmong(sources, pathOf);
  for (const test of pieces.filter(isTest)) join(namesakesOf(pathOf(test))[0], test);
  const pieceAt = (line: number): Piece | undefined => pieces.find(({ span }) => contains(span, line));
  for (const { from, to } of moves) join(pieceAt(from), pieceAt(to));

  const sourcesFirst = [...sources, ...pieces.filter(isTest)];
  return [...groupBy(sourcesFirst, leaderOf).values()];
}
