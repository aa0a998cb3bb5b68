// Joins what each file tells into the facts that an overview is made of.
import { groupBy } from '../../common/collections.ts';
import { isChange, type DiffFile } from '../../diff/model.ts';
import type { Edit } from '../../plan/plan.ts';
import { hasOwnChange } from '../../reading/describe.ts';
import { lastName, type ChangedDeclaration, type ChangeFacts } from '../../reading/facts.ts';
import type { Omission } from '../../reading/omission.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { readingOrder } from '../order/order.ts';
import { findChapters } from './chapters.ts';
import { findDeclarations, type FoundDeclaration } from './declarations.ts';
import { describeMechanical } from './mechanical.ts';
import { findHunkWords, splitIntoPieces } from './pieces.ts';
import { describeSurface, findKeyChanges, findMentions } from './surface.ts';
import { findChangedTests } from './tests.ts';

export const OVERVIEW_FINDERS = [findDeclarations, findChangedTests, findMentions, findKeyChanges, findHunkWords];

type Placed = FoundDeclaration & { readonly file: number; readonly oldFile?: number };

/** A test mentions a constructor by its type's name. */
const CONSTRUCTOR = /\.(?:constructor|__init__|__construct|init|initialize|new)$/;
const MAX_TESTS_NAMED = 20;

export function collectFacts(
  analyzed: AnalyzedDiff,
  edits: readonly Edit[],
  omissions: readonly Omission[],
): ChangeFacts {
  const { diff, files, generated } = analyzed;
  const isNoise = new Uint8Array(diff.lines.length + 2);
  for (const { spans } of omissions.filter(({ mechanical }) => mechanical))
    for (const { start, end } of spans) isNoise.fill(1, start, end + 1);
  const listTelling = (lines: readonly Line[]): Line[] => lines.filter(({ row }) => !isNoise[row.line]);
  const indexes = new Map(files.map((file, index) => [file, index]));
  const indexOf = (file: FileSyntax): number => indexes.get(file) ?? 0;
  const handWritten = files.filter(({ file }) => !generated.has(file));

  const tests = handWritten.flatMap((syntax) =>
    syntax.found(findChangedTests).flatMap((test) => {
      const [line] = listTelling(test.lines);
      return line ? { ...test, file: indexOf(syntax), line: line.row.line } : [];
    }),
  );
  const placed = joinMoves(
    handWritten.flatMap((syntax) => syntax.found(findDeclarations).map((each) => ({ ...each, file: indexOf(syntax) }))),
    analyzed,
  );
  const toWord = (name: string): string => lastName(name.replace(CONSTRUCTOR, ''));
  const mentions = new Map(placed.map(({ name }): [string, string[]] => [toWord(name), []]));
  for (const { name, words } of tests) for (const word of words.split(' ')) mentions.get(word)?.push(name);
  const declarations = placed.flatMap(({ lines, ...declaration }): ChangedDeclaration | [] => {
    const telling = listTelling(lines);
    if (telling.length === 0 && declaration.change === 'body') return [];
    const line = (declaration.change === 'body' ? telling : lines)[0]?.row.line ?? null;
    const own = mentions.get(toWord(declaration.name)) ?? [];
    const numbers = lines.map(({ row }) => row.line).sort((a, b) => a - b);
    return {
      ...declaration,
      line,
      extent: [numbers[0] ?? 0, numbers.at(-1) ?? 0],
      size: telling.length,
      tests: [...new Set(own)].slice(0, MAX_TESTS_NAMED),
    };
  });

  const weights = diff.files.map(({ hunks }) =>
    hunks.map(({ rows }) => rows.filter((row) => isChange(row) && !isNoise[row.line]).length),
  );
  const isMechanical = (index: number): boolean =>
    !weights[index]?.some((weight) => weight > 0) && !hasOwnChange(diff.files[index] as DiffFile);
  return {
    declarations,
    surface: describeSurface(handWritten, indexOf),
    tests: tests.map(({ file, line, name, change }) => ({ file, line, name, change })),
    mechanical: describeMechanical(diff.files, declarations, edits, omissions),
    chapters: findChapters({
      ...readingOrder(files),
      pieces: splitIntoPieces(files, weights, declarations),
      mechanical: new Set([...files.keys()].filter(isMechanical)),
    }),
  };
}

/** A declaration that is removed in one place and added in another has moved, or was renamed. */
function joinMoves(declarations: readonly Placed[], { moves }: AnalyzedDiff): Placed[] {
  const owners = new Map<Line, Placed>();
  for (const each of declarations.filter(({ change }) => change === 'removed'))
    for (const line of each.lines) owners.set(line, each);
  const namesakes = groupBy(new Set(owners.values()), ({ name }) => name);
  const taken = new Set<Placed>();
  const joined = declarations.map((each): Placed => {
    if (each.change !== 'added' || owners.size === 0) return each;
    const origins = groupBy(each.lines, (line) => owners.get(moves.otherEnds.get(line) ?? line));
    const [from, kept = []] = [...origins].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const isSame =
      from && (from.name === each.name || kept.length > 0.7 * Math.max(each.lines.length, from.lines.length));
    // A short value has too few lines to be found as a move.
    const short = namesakes
      .get(each.name)
      ?.find(({ lines }) => lines.length < 3 && lines[0]?.key === each.lines[0]?.key);
    const origin = isSame ? from : short;
    if (!origin || taken.has(origin)) return each;
    taken.add(origin);
    const lines = each.lines.toSorted((a, b) => a.row.line - b.row.line);
    const edited = [...lines.slice(0, 1), ...lines.slice(1).filter((line) => !moves.otherEnds.has(line))];
    const oldName = origin.name === each.name ? undefined : origin.name;
    const oldFile = oldName && origin.file === each.file ? undefined : origin.file;
    return { ...each, change: oldName ? 'renamed' : 'moved', oldName, oldFile, lines: edited };
  });
  return joined.filter((each) => !taken.has(each));
}
