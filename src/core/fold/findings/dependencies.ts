// Finds the dependencies that a manifest lists now and did not before.
import { groupBy } from '../../common/collections.ts';
import { count, listSome, truncate } from '../../common/words.ts';
import { isOnSide, type Side } from '../../diff/model.ts';
import type { FileSyntax, SourceFile } from '../../syntax/model.ts';
import { MAX_IN_FILE, type FileFinding } from './finding.ts';
import { LISTINGS, type Listing } from './manifests.ts';

/** A package of the same repository brings in nothing from outside. */
const IN_REPOSITORY = /\bpath ?= ?"(?!\.\.\/\.\.|\/)|\bworkspace ?= ?true|"workspace:/;
const MAX_NAMED = 10;
const MAX_VERSION_LENGTH = 60;
/** No manifest is longer, and the patterns are not meant for what is. */
const MAX_CHARACTERS = 500_000;

interface Dependency {
  readonly name: string;
  readonly version: string;
  /** Listed by a tool, because another dependency needs it. */
  readonly isIndirect: boolean;
  readonly lines: readonly number[];
}

/** A whole file or a hunk of it. `first` is the number of the text's first line. */
interface Excerpt {
  readonly text: string;
  readonly first: number;
}

export function findNewDependencies(syntax: FileSyntax): FileFinding[] {
  const { file } = syntax;
  const listings = LISTINGS.filter(({ files }) => files.test(file.path));
  if (listings.length === 0) return [];
  const listSide = (side: Side): Dependency[] =>
    listExcerpts(syntax[side]).flatMap((excerpt) => listings.flatMap((listing) => readDependencies(excerpt, listing)));
  const before = new Set(listSide('old').map(identify));
  const added = new Map(syntax.new.changedLines.map((line) => [line.number, line]));
  const listed = listSide('new').flatMap((each) => {
    const line = each.lines.map((number) => added.get(number)).find(Boolean);
    return line && !each.isIndirect && !IN_REPOSITORY.test(line.row.text) && !before.has(identify(each))
      ? { ...each, line }
      : [];
  });
  const fresh = [...groupBy(listed, identify).values()].map(([first]) => first);
  if (fresh.length > MAX_IN_FILE) {
    const names = fresh.map(({ name }) => name);
    const text = `${count(fresh.length, 'new dependency', 'new dependencies')}: ${listSome(names, MAX_NAMED)}`;
    return [{ kind: 'dependency', line: fresh[0]?.line, text }];
  }
  return fresh.map(({ name, version, line }) => {
    const text = `new dependency: ${name} ${truncate(version, MAX_VERSION_LENGTH)}`.trim();
    return { kind: 'dependency', line, text };
  });
}

/** Go puts a major version in the name. Elsewhere a look-alike spelling may well be another package. */
function identify({ name }: Dependency): string {
  return name.replace(/(?<=\..*)\/v\d+$/, '').toLowerCase();
}

function listExcerpts({ file, side, text: whole }: SourceFile): Excerpt[] {
  if (whole !== undefined) return [{ text: whole, first: 1 }];
  return file.hunks.map(({ heading, rows }) => {
    const own = rows.filter((row) => isOnSide(row, side));
    // Git's heading is often the line that opens the block.
    return { text: [heading, ...own.map(({ text }) => text)].join('\n'), first: (own[0]?.[side] ?? 1) - 1 };
  });
}

function readDependencies(
  { text: raw, first }: Excerpt,
  { comments, blocks, entry, unopened, ignored }: Listing,
): Dependency[] {
  const plain = `${raw.slice(0, MAX_CHARACTERS).replaceAll('\r', '')}\n`;
  const text = comments ? plain.replace(comments, (comment) => comment.replace(/[^\n]/g, '')) : plain;
  const countBreaks = (from: number, to: number): number => text.slice(from, to).split('\n').length - 1;
  const stretches = [...text.matchAll(blocks ?? /[^]+/g)].map((block) => ({
    at: block.index,
    text: block[0],
    sure: /^/,
  }));
  if (first > 1 && unopened)
    stretches.unshift({ at: 0, text: unopened.reach.exec(text)?.[0] ?? '', sure: unopened.sure });

  return stretches.flatMap((stretch) => {
    let [at, line] = [0, first];
    return [...stretch.text.matchAll(entry)].flatMap((match) => {
      const { group, name = '', version = '', indirect } = match.groups ?? {};
      line += countBreaks(at, stretch.at + match.index);
      at = stretch.at + match.index;
      if (!stretch.sure.test(match[0]) || ignored?.test(name)) return [];
      const lines = match[0].split('\n').map((_, offset) => line + offset);
      return { name: group ? `${group}:${name}` : name, version: version.trim(), isIndirect: !!indirect, lines };
    });
  });
}
