// Groups a change's files by how their declarations use each other. The core of the change comes first.
import { groupBy, sumBy } from '../../common/collections.ts';
import { fileRole, folderName } from '../../languages/paths.ts';
import type { ChangedDeclaration, Chapter } from '../../reading/facts.ts';
import type { Uses } from '../order/graph.ts';
import type { ReadingOrder } from '../order/order.ts';

export interface ChapterInput extends ReadingOrder {
  readonly paths: readonly string[];
  /** For each file, its changed lines that are not proved to be noise, or null if nothing of it needs reading. */
  readonly weights: readonly (number | null)[];
  readonly declarations: readonly ChangedDeclaration[];
}

interface Group {
  readonly paths: string[];
  weight: number;
}

/** Less code than this is read at one sitting. */
const MIN_SPLIT_WEIGHT = 150;
/** A file with less than this, or than its share of the change, follows another. */
const MIN_SEED = { lines: 40, share: 0.08 };
const MAX_CODE_CHAPTERS = 5;
const NAMES_IN_TITLE = 3;
const OTHER_TITLES = {
  tests: 'Other tests',
  configuration: 'Configuration',
  docs: 'Docs',
  mechanical: 'Mechanical',
} as const;

export function findChapters({ paths, order, uses, subjects, weights, declarations }: ChapterInput): Chapter[] {
  const toRead = order.filter((file) => weights[file] !== null);
  const pathOf = (file: number): string => paths[file] ?? '';
  const isCode = (file: number): boolean => ['schema', 'types', 'source'].includes(fileRole(pathOf(file)));
  const code = [...groupBy(toRead.filter(isCode), pathOf)];
  const groups = groupCode(
    new Map(code.map(([path, files]) => [path, sumBy(files, (file) => weights[file] ?? 0)])),
    uses,
  );
  const groupOf = new Map(groups.flatMap((group) => group.paths.map((path) => [path, group])));
  const classify = (file: number): Group | keyof typeof OTHER_TITLES => {
    const path = pathOf(file);
    const role = fileRole(path);
    if (weights[file] === null) return 'mechanical';
    return (
      groupOf.get(subjects.get(path) ?? path) ??
      (role === 'test' ? 'tests' : role === 'docs' ? 'docs' : 'configuration')
    );
  };
  const byChapter = groupBy(order, classify);
  const byFile = groupBy(declarations, ({ file }) => file);
  const ofCode = groups.map((group): Chapter => {
    const files = byChapter.get(group) ?? [];
    return {
      kind: 'code',
      files,
      title: writeTitle(
        files.flatMap((file) => byFile.get(file) ?? []),
        group.paths,
      ),
    };
  });
  const others = (['tests', 'configuration', 'docs', 'mechanical'] as const).flatMap((kind): Chapter | [] => {
    const files = byChapter.get(kind);
    return files ? { kind, files, title: kind === 'tests' && groups.length === 0 ? 'Tests' : OTHER_TITLES[kind] } : [];
  });
  return [...ofCode, ...others];
}

/** The heaviest files start a group each, unless they belong with one that is still small. The rest join what they use. */
function groupCode(weights: ReadonlyMap<string, number>, uses: Uses<string>): Group[] {
  const weigh = (path: string): number => weights.get(path) ?? 0;
  const heaviestFirst = [...weights.keys()].sort((a, b) => weigh(b) - weigh(a));
  const total = sumBy(heaviestFirst, weigh);
  if (total < MIN_SPLIT_WEIGHT) return total > 0 || weights.size > 0 ? [{ paths: heaviestFirst, weight: total }] : [];
  const groups: Group[] = [];
  const measureLink = (path: string, { paths }: Group): number =>
    sumBy(paths, (other) => (uses.of(path).get(other) ?? 0) + (uses.of(other).get(path) ?? 0));
  const findLinked = (path: string): Group | undefined =>
    groups
      .map((group) => ({ group, link: measureLink(path, group) }))
      .sort((a, b) => b.link - a.link)
      .find(({ link }) => link > 0)?.group;
  const add = (path: string, group: Group): void => {
    group.paths.push(path);
    group.weight += weigh(path);
  };
  const rest = heaviestFirst.filter((path) => {
    const isHeavy = groups.length === 0 || weigh(path) >= Math.max(MIN_SEED.lines, MIN_SEED.share * total);
    if (!isHeavy || groups.length === MAX_CODE_CHAPTERS) return true;
    const linked = findLinked(path);
    if (linked && linked.weight + weigh(path) <= 2 * MIN_SPLIT_WEIGHT) add(path, linked);
    else groups.push({ paths: [path], weight: weigh(path) });
    return false;
  });
  const others: Group = { paths: [], weight: 0 };
  for (const path of rest) {
    const neighbour = groups.find(({ paths }) => paths.some((other) => folderName(other) === folderName(path)));
    add(path, findLinked(path) ?? neighbour ?? others);
  }
  const [core, ...later] = groups.sort((a, b) => b.weight - a.weight) as [Group, ...Group[]];
  const follows = (group: Group): number => Number(group.paths.some((path) => measureLink(path, core) > 0));
  return [core, ...later.sort((a, b) => follows(b) - follows(a)), ...(others.paths.length > 0 ? [others] : [])];
}

/** A method goes by its type's name if several of that type change. */
function writeTitle(declarations: readonly ChangedDeclaration[], paths: readonly string[]): string {
  const named = declarations.filter(({ size, name }) => size > 0 && !name.includes('('));
  const central = [...groupBy(named, ({ name }) => name.split('.')[0])]
    .map(([owner, all]) => ({
      name: all.length > 1 ? owner : all[0].name,
      weight: sumBy(all, ({ size, isPublic, change }) => (size * (isPublic ? 2 : 1)) / (change === 'removed' ? 4 : 1)),
    }))
    .sort((a, b) => b.weight - a.weight);
  const names = central.length > 0 ? central.map(({ name }) => name) : paths.map((path) => path.replace(/.*\//, ''));
  return names.slice(0, NAMES_IN_TITLE).join(', ');
}
