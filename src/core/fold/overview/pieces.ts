// Splits each file into the pieces that can be read apart, and works out which pieces use which.
import { getOrCreate, groupBy, partitionPoint, sumBy } from '../../common/collections.ts';
import { fileRole } from '../../languages/paths.ts';
import { lastName, type ChangedDeclaration } from '../../reading/facts.ts';
import type { FileSyntax } from '../../syntax/model.ts';
import { groupRelated, Uses } from '../order/graph.ts';

/** Hunks of one file that change the same declarations, or use each other's. */
export interface Piece {
  readonly file: number;
  readonly path: string;
  /** Indexes into the file's hunks. */
  readonly hunks: readonly number[];
  /** Its changed lines that are not proved to be noise. */
  readonly weight: number;
  readonly declarations: readonly ChangedDeclaration[];
  /** The changed declarations' names that its changed lines spell. */
  readonly mentions: ReadonlySet<string>;
}

/** Lists the words of each hunk's changed code, between spaces. */
export function findHunkWords({ file, hunkSides }: FileSyntax): string[] {
  if (['config', 'docs'].includes(fileRole(file.path))) return [];
  const sides = groupBy(hunkSides, ({ hunk }) => hunk);
  return file.hunks.map((hunk) => {
    const words = new Set<string>();
    for (const { lines } of sides.get(hunk) ?? [])
      for (const line of lines)
        for (const { kind, text } of line.isChanged ? line.code : []) if (kind === 'word') words.add(text);
    return [...words].join(' ');
  });
}

/** `weights` has a number for each hunk of each file. A file's heaviest piece comes first. */
export function splitIntoPieces(
  files: readonly FileSyntax[],
  weights: readonly (readonly number[])[],
  declarations: readonly ChangedDeclaration[],
): Piece[][] {
  const changedNames = new Set(declarations.flatMap(listNames));
  const byFile = groupBy(declarations, ({ file }) => file);
  return files.map((syntax, file) => {
    const { path, hunks } = syntax.file;
    const words = syntax.found(findHunkWords);
    const own = hunks.map((): ChangedDeclaration[] => []);
    for (const declaration of byFile.get(file) ?? []) {
      const [start, end] = declaration.extent;
      const first = partitionPoint(hunks, ({ span }) => span.end < start);
      const last = partitionPoint(hunks, ({ span }) => span.start <= end);
      for (const inHunk of own.slice(first, last)) inHunk.push(declaration);
    }
    const singles = hunks.map((_, index): Piece => ({
      file,
      path,
      hunks: [index],
      weight: weights[file]?.[index] ?? 0,
      declarations: own[index] ?? [],
      mentions: new Set(words[index]?.split(' ').filter((word) => changedNames.has(word))),
    }));
    // An import, a comment or noise means nothing apart from the rest of its file.
    const standsAlone = ({ weight, declarations, mentions }: Piece): boolean =>
      weight > 0 && (fileRole(path) === 'test' ? mentions.size > 0 : declarations.length > 0);
    const [heaviest = [], ...others] = groupConnected(singles.filter(standsAlone)).sort(
      (a, b) => sumBy(b, ({ weight }) => weight) - sumBy(a, ({ weight }) => weight),
    );
    return [[...heaviest, ...singles.filter((each) => !standsAlone(each))], ...others].map((joined) => ({
      file,
      path,
      hunks: joined.flatMap((each) => each.hunks).sort((a, b) => a - b),
      weight: sumBy(joined, ({ weight }) => weight),
      declarations: [...new Set(joined.flatMap((each) => each.declarations))],
      mentions: new Set(joined.flatMap(({ mentions }) => [...mentions])),
    }));
  });
}

/** One file's use of another is put down to the pieces that share a name, or else to the heaviest of each. */
export function linkPieces(byPath: ReadonlyMap<string, readonly Piece[]>, fileUses: Uses<string>): Uses<Piece> {
  const uses = new Uses<Piece>();
  for (const [path, users] of byPath) {
    for (const [usedPath, weight] of fileUses.of(path)) {
      const declarers = byPath.get(usedPath) ?? [];
      const pairs = users.flatMap((user) =>
        declarers.filter((used) => mentions(user, used)).map((used) => [user, used]),
      );
      for (const [user, used] of pairs.length > 0 ? pairs : [[users[0], declarers[0]]])
        if (user && used) uses.add(user, used, weight);
    }
  }
  return uses;
}

function mentions(user: Piece, used: Piece): boolean {
  return used.declarations.some((each) => listNames(each).some((name) => user.mentions.has(name)));
}

/** A method is not meant by its type's name, which all the type's users spell. */
function listNames({ name, oldName }: ChangedDeclaration): string[] {
  return [name, oldName ?? []].flat().map(lastName);
}

function groupConnected(hunks: readonly Piece[]): Piece[][] {
  const uses = new Uses<Piece>();
  const declarers = new Map<string, Piece>();
  for (const hunk of hunks)
    for (const name of hunk.declarations.flatMap(listNames))
      uses.add(
        hunk,
        getOrCreate(declarers, name, () => hunk),
        1,
      );
  for (const hunk of hunks) for (const name of hunk.mentions) uses.add(hunk, declarers.get(name) ?? hunk, 1);
  return groupRelated(hunks, uses);
}
