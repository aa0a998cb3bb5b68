// Groups a change's hunks by how their declarations use each other. The core of the change comes first.
import { groupBy, sumBy } from '../../common/collections.ts';
import { fileRole, folderName } from '../../languages/paths.ts';
import type { Chapter } from '../../reading/facts.ts';
import type { Uses } from '../order/graph.ts';
import type { ReadingOrder } from '../order/order.ts';
import { linkPieces, type Piece } from './pieces.ts';

interface ChapterInput extends ReadingOrder {
  /** The pieces of each file, the heaviest first. */
  readonly pieces: readonly (readonly Piece[])[];
  /** The files of which nothing needs reading. */
  readonly mechanical: ReadonlySet<number>;
}

type Group = Piece[];

/** Less code than this is read at one sitting. */
const MIN_SPLIT_WEIGHT = 150;
/** A piece starts a chapter if it has this share of the change, within these bounds in lines. */
const SEED = { share: 0.08, least: 40, most: 200 };
const MAX_CODE_CHAPTERS = 5;
const NAMES_IN_TITLE = 3;
const MAX_NAMED_PIECES = 10;
const OTHER_TITLES = {
  tests: 'Other tests',
  configuration: 'Configuration',
  docs: 'Docs',
  mechanical: 'Mechanical',
} as const;

export function findChapters({ order, uses: fileUses, subjects, pieces, mechanical }: ChapterInput): Chapter[] {
  const all = order.flatMap((file) => pieces[file] ?? []);
  const toRead = all.filter(({ file }) => !mechanical.has(file));
  const byPath = groupBy(toRead, ({ path }) => path);
  const uses = linkPieces(byPath, fileUses);
  const { linked, unlinked } = groupCode(
    toRead.filter(({ path }) => ['schema', 'types', 'source'].includes(fileRole(path))),
    uses,
  );
  const groups = unlinked.length > 0 ? [...linked, unlinked] : linked;
  const groupOf = new Map<Piece | undefined, Group>(groups.flatMap((group) => group.map((piece) => [piece, group])));
  const placeTest = (test: Piece): Group | undefined => {
    const home = groupOf.get(byPath.get(subjects.get(test.path) ?? '')?.[0]);
    const isAbout = (used: Piece): boolean => test.mentions.size > 0 && groupOf.has(used);
    const used = [...uses.of(test).keys()].filter(isAbout).map((piece) => groupOf.get(piece));
    return used.includes(home) ? home : (used[0] ?? home);
  };
  const classify = (piece: Piece): Group | keyof typeof OTHER_TITLES => {
    const role = fileRole(piece.path);
    if (mechanical.has(piece.file)) return 'mechanical';
    if (role === 'test') return placeTest(piece) ?? 'tests';
    return groupOf.get(piece) ?? (role === 'docs' ? 'docs' : 'configuration');
  };
  const byChapter = groupBy(all, classify);
  const listParts = (own: readonly Piece[] = []): Chapter['parts'] =>
    [...groupBy(own, ({ file }) => file)].map(([file, joined]) =>
      joined.length === pieces[file]?.length
        ? { file }
        : { file, hunks: joined.flatMap(({ hunks }) => hunks).sort((a, b) => a - b) },
    );
  const others = (['tests', 'configuration', 'docs', 'mechanical'] as const).filter((kind) => byChapter.has(kind));
  // A few names would misrepresent many files that have nothing in common.
  const isMixed = (group: Group): boolean => group === unlinked && group.length > MAX_NAMED_PIECES;
  return [
    ...groups.map((group): Chapter => ({
      kind: 'code',
      parts: listParts(byChapter.get(group)),
      title: isMixed(group) ? 'Other code' : writeTitle(group),
    })),
    ...others.map((kind) => ({
      kind,
      parts: listParts(byChapter.get(kind)),
      title: kind === 'tests' && groups.length === 0 ? 'Tests' : OTHER_TITLES[kind],
    })),
  ];
}

function weigh(pieces: readonly Piece[]): number {
  return sumBy(pieces, ({ weight }) => weight);
}

/** The heaviest pieces start a group each, unless they belong with one that is still small. The rest join what they use. */
function groupCode(pieces: readonly Piece[], uses: Uses<Piece>): { linked: Group[]; unlinked: Group } {
  const heaviestFirst = pieces.toSorted((a, b) => b.weight - a.weight);
  const total = weigh(pieces);
  if (total < MIN_SPLIT_WEIGHT) return { linked: pieces.length > 0 ? [heaviestFirst] : [], unlinked: [] };
  const groups: Group[] = [];
  const others: Group = [];
  const measureLink = (piece: Piece, group: Group): number =>
    sumBy(group, (other) => (uses.of(piece).get(other) ?? 0) + (uses.of(other).get(piece) ?? 0));
  /** A file is split only where a piece has nothing to do with the rest of that file's group. */
  const findLinked = (piece: Piece): Group | undefined => {
    const home = groups.find((group) => group.some(({ path }) => path === piece.path));
    if (home && measureLink(piece, home) > 0) return home;
    // A large group has many links by chance.
    const links = groups.map((group) => ({ group, link: measureLink(piece, group) / Math.sqrt(group.length) }));
    return links.sort((a, b) => b.link - a.link).find(({ link }) => link > 0)?.group ?? home;
  };
  const rest = heaviestFirst.filter((piece) => {
    const isHeavy =
      groups.length === 0 || piece.weight >= Math.max(SEED.least, Math.min(SEED.most, SEED.share * total));
    if (!isHeavy || groups.length === MAX_CODE_CHAPTERS) return true;
    const linked = findLinked(piece);
    if (linked && weigh([...linked, piece]) <= 2 * MIN_SPLIT_WEIGHT) linked.push(piece);
    else groups.push([piece]);
    return false;
  });
  // Each round takes in what is linked to the last, so that a chain of uses ends up in one chapter.
  let waiting = rest;
  for (let before = Infinity; waiting.length < before;) {
    before = waiting.length;
    const linked = new Map(waiting.map((piece) => [piece, findLinked(piece)]));
    for (const [piece, group] of linked) group?.push(piece);
    waiting = waiting.filter((piece) => !linked.get(piece));
  }
  for (const piece of waiting) {
    const isBeside = ({ path }: Piece): boolean => folderName(path) === folderName(piece.path);
    (groups.find((group) => group.some(isBeside)) ?? others).push(piece);
  }
  const [core, ...later] = groups.sort((a, b) => weigh(b) - weigh(a)) as [Group, ...Group[]];
  const following = new Set(later.filter((group) => group.some((piece) => measureLink(piece, core) > 0)));
  return { linked: [core, ...following, ...later.filter((group) => !following.has(group))], unlinked: others };
}

/** A method goes by its type's name if several of that type change. */
function writeTitle(group: Group): string {
  const paths = [...new Set(group.map(({ path }) => path))];
  const named = group
    .flatMap(({ declarations }) => declarations)
    .filter(({ size, name }) => size > 0 && !name.includes('('));
  const central = [...groupBy(named, ({ name }) => name.split('.')[0])]
    .map(([owner, all]) => ({
      name: all.length > 1 ? owner : all[0].name,
      weight: sumBy(all, ({ size, isPublic, change }) => (size * (isPublic ? 2 : 1)) / (change === 'removed' ? 4 : 1)),
    }))
    .sort((a, b) => b.weight - a.weight);
  const names = central.length > 0 ? central.map(({ name }) => name) : paths.map((path) => path.replace(/.*\//, ''));
  return names.slice(0, NAMES_IN_TITLE).join(', ');
}
