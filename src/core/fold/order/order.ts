// The order in which to read a change: schemas, code with its tests, other tests, configuration, docs.
import { groupBy } from '../../common/collections.ts';
import { fileRole, fileStem, folderName, HEADER_FILE, testSubject, type Role } from '../../languages/paths.ts';
import type { FileSyntax } from '../../syntax/model.ts';
import { groupRelated, usedFirst, Uses } from './graph.ts';
import { findReferences } from './references.ts';

/** A header and its source belong together, which outweighs whatever names the two share. */
const HEADER_WEIGHT = 1000;
const TEST_FOLDER = /(?:^|[/._])(?:tests?|specs?|e2e)(?:[/_]|$)/i;

export interface ReadingOrder {
  /** The indexes of the files. */
  readonly order: readonly number[];
  /** Which paths use which. */
  readonly uses: Uses<string>;
  /** The source that each test follows, by path. */
  readonly subjects: ReadonlyMap<string, string | null>;
}

export function readingOrder(files: readonly FileSyntax[]): ReadingOrder {
  const sections = groupBy(files.keys(), (index) => files[index]?.file.path);
  const byRole = groupBy(sortPaths([...sections.keys()]), fileRole);
  const withRole = (...roles: Role[]): string[] => roles.flatMap((role) => byRole.get(role) ?? []);
  const filesAt = (paths: string[]): FileSyntax[] =>
    paths.flatMap((path) => sections.get(path)?.flatMap((index) => files[index] ?? []) ?? []);

  const [code, tests] = [withRole('schema', 'types', 'source'), withRole('test')];
  const uses = findReferences(filesAt([...code, ...tests]), filesAt(code));
  // Schemas keep to their paths, because that is the order in which migrations run.
  const sources = [...withRole('schema'), ...arrange(withRole('types'), withRole('source'), uses)];
  const testsBySubject = groupBy(tests, subjectFinder(sources, uses));
  const subjects = new Map(
    [...testsBySubject].flatMap(([subject, own]) => own.map((test) => [test, subject] as const)),
  );
  const order = [
    ...sources.flatMap((path) => [path, ...(testsBySubject.get(path) ?? [])]),
    ...(testsBySubject.get(null) ?? []),
    ...withRole('config', 'docs'),
  ].flatMap((path) => sections.get(path) ?? []);
  return { order, uses, subjects };
}

/** Sorts by code unit, so that no locale has a say, except that 2 comes before 10. */
function sortPaths(paths: readonly string[]): string[] {
  return paths
    .map((path) => ({ path, key: `${path.replace(/\d+/g, (digits) => digits.padStart(20, '0'))}\0${path}` }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ path }) => path);
}

/** A folder stays together, unless one of its files is needed sooner. */
function arrange(types: readonly string[], sources: readonly string[], uses: Uses<string>): string[] {
  const findImplementations = namesakeFinder(sources, (path) => path);
  const implemented = new Set<string>();
  for (const header of types.filter((path) => HEADER_FILE.test(path))) {
    const [source] = findImplementations(header).filter((path) => fileStem(path) === fileStem(header));
    if (source === undefined) continue;
    uses.add(source, header, HEADER_WEIGHT);
    implemented.add(header);
  }
  // A header is left for its first user to call up, which keeps it next to its source.
  const paths = [...types.filter((path) => !implemented.has(path)), ...sources];
  const folders = groupBy(paths, folderName);
  const betweenFolders = new Uses<string>();
  for (const path of paths) {
    for (const [used, weight] of uses.of(path)) betweenFolders.add(folderName(path), folderName(used), weight);
  }
  const inTurn = usedFirst(groupRelated([...folders.keys()], betweenFolders).flat(), betweenFolders);
  const byFolder = inTurn.flatMap((folder) => groupRelated(folders.get(folder) ?? [], uses).flat());
  return usedFirst([...byFolder, ...implemented], uses);
}

/** The result gives the source that a test follows: its namesake, else the one it uses most, else the last in its folder. */
function subjectFinder(sources: readonly string[], uses: Uses<string>): (test: string) => string | null {
  const findNamesakes = namesakeFinder(sources.toReversed(), (path) => path);
  const ranks = new Map(sources.map((path, rank) => [path, rank]));
  const lastIn = new Map(sources.map((path) => [folderName(path), path]));
  return (test) => {
    const [folder, used] = [folderName(test), uses.of(test)];
    const isBeside = (path: string): boolean => folderName(path) === folder;
    const namesakes = findNamesakes(test);
    // A test that lives among sources is not about a namesake in some other package.
    const named =
      namesakes.find(isBeside) ??
      namesakes.find((path) => used.has(path)) ??
      (TEST_FOLDER.test(folder) ? namesakes[0] : undefined);
    const [mostUsed] = [...used]
      .filter(([path]) => isBeside(path) || !lastIn.has(folder))
      .sort(([a, x], [b, y]) => y - x || (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0));
    return named ?? mostUsed?.[0] ?? lastIn.get(folder) ?? null;
  };
}

/** Folders that tell tests from sources, and say nothing of what is tested. */
const LAYOUT_FOLDER = /^(?:tests?|__tests__|specs?|unit|src|lib|main)$/i;
/** Beyond this many namesakes, such as `index`, only one in the test's own place is looked for. */
const MAX_NAMESAKES = 50;

/** Returns the sources that a test's path is named after, the nearest first. */
export function namesakeFinder<T>(sources: readonly T[], pathOf: (source: T) => string): (test: string) => T[] {
  const bySubject = groupBy(sources, (source) => testSubject(pathOf(source)));
  const byPlace = groupBy(sources, (source) => pathWithoutLayout(pathOf(source)));
  return (test) => {
    const all = bySubject.get(testSubject(test)) ?? [];
    const near = byPlace.get(pathWithoutLayout(test)) ?? [];
    const folders = new Set(folderName(test).split('/'));
    const likeness = (source: T): number =>
      folderName(pathOf(source))
        .split('/')
        .filter((folder) => folders.has(folder)).length;
    const ranked = (some: T[]): T[] => some.slice(0, MAX_NAMESAKES).sort((a, b) => likeness(b) - likeness(a));
    return [...new Set([...ranked(near), ...(all.length > MAX_NAMESAKES ? [] : ranked(all))])];
  };
}

function pathWithoutLayout(path: string): string {
  const folders = path.split('/').slice(0, -1);
  return [...folders.filter((folder) => !LAYOUT_FOLDER.test(folder)), testSubject(path)].join('/');
}
