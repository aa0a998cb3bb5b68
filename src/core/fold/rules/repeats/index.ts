// One edit made in several places: the first stays as the example, and each of the others is named.
import { flatMap, groupBy } from '../../../common/collections.ts';
import { count } from '../../../common/words.ts';
import type { Hunk, Row } from '../../../diff/model.ts';
import { findChanges, findPairs } from '../../../diff/pairs.ts';
import { fileRole } from '../../../languages/paths.ts';
import type { Twins } from '../../../syntax/align.ts';
import type { Line, Syntax, Unit } from '../../../syntax/model.ts';
import { isChanged, isTrivial, keyOf, linesOf, mayBeInFunction, numberOf, symbolOf } from '../../../syntax/queries.ts';
import { isInTest } from '../../../syntax/signals.ts';
import { isEntry } from '../../../syntax/statements.ts';
import { diffLines, linkTo, placeFrom, placeOf, type Draft, type RuleInput } from '../rule.ts';
import { ThreadedArguments } from './arguments.ts';
import { Renames, swapsIn } from './renames.ts';

interface Site {
  /** Equal for sites that make the same edit. */
  readonly key: string;
  readonly lines: readonly Line[];
  readonly words: string;
  /** It declares the name, so it is the best example. */
  readonly declares?: boolean;
}

const MIN_SITES = 3;
/** Two sites are enough for an edit this long. */
const LONG_SITE_LINES = 4;
const MAX_STATEMENT_LINES = 60;

export function repeats({ diff, syntax }: RuleInput, draft: Draft): void {
  const isCode = (path: string): boolean => !['config', 'schema', 'docs'].includes(fileRole(path));
  const hunks = diff.files.flatMap((file) => (isCode(file.path) ? file.hunks : []));
  const pairs = flatMap(hunks, (hunk) => editedLinesIn(hunk, syntax));
  const [renames, threaded] = [new Renames(pairs, syntax), new ThreadedArguments(pairs)];
  const barred = new Set<Line>();
  const sites = pairs.flatMap((lines): Site | [] => {
    const swaps = swapsIn(lines);
    if (!swaps) {
      const words = threaded.describe(lines);
      return words ? { key: words, words, lines } : [];
    }
    const words = [...new Set(swaps.map(({ from, to }) => `${from} → ${to}`))].join(' and ');
    if (!swaps.every((swap) => renames.isPlain(swap))) return (barred.add(lines[1]), []);
    if (swaps.every((swap) => renames.isProved(swap)))
      return { key: words, words, lines, declares: swaps.some((swap) => renames.declares(swap)) };
    // What follows a statement's first line cannot change what another name means on it.
    const startsStatement = lines.every((line) => line.unit?.head === line && !isEntry(line.unit));
    return startsStatement && mayRepeat(lines) ? { key: lines.map(keyOf).join('\n'), words, lines } : [];
  });
  const examples = foldSites(sites, draft);
  foldSites(
    flatMap(hunks, (hunk) => replacementsIn(hunk, syntax)).filter(
      ({ lines }) => !lines.some((line) => barred.has(line)),
    ),
    draft,
  );
  pointOutStrays(pairs, examples, draft);
}

function editedLinesIn(hunk: Hunk, syntax: Syntax): Twins[] {
  const likely = findPairs(hunk);
  const paired = new Set(flatMap(likely, ({ removed, added }) => [removed, added]));
  // A short line with a long new name is too unlike its old self to pair by its words.
  const byPlace = flatMap(findChanges(hunk), ({ removed, added }) =>
    removed.length === added.length ? removed.map((row, index) => ({ removed: row, added: added[index] as Row })) : [],
  ).filter(({ removed, added }) => !paired.has(removed) && !paired.has(added));
  return [...likely, ...byPlace].flatMap(({ removed, added }): [Twins] | [] => {
    const [old, current] = [syntax.of(removed), syntax.of(added)];
    if (!old || !current?.passage.language || old.indent !== current.indent) return [];
    return old.kind === 'code' && removed.noNewline === added.noNewline ? [[old, current]] : [];
  });
}

/** Whole changes, known by the old and new text of every statement that they touch. */
function replacementsIn(hunk: Hunk, syntax: Syntax): Site[] {
  return findChanges(hunk).flatMap((change) => {
    const [removed = [], added = []] = [change.removed, change.added].map((rows) =>
      rows.flatMap((row) => syntax.of(row) ?? []).filter(({ kind }) => kind !== 'blank'),
    );
    // What a line that only comes or goes does depends on where it stands.
    if (removed.every(isTrivial) || added.every(isTrivial) || !added[0]?.passage.language) return [];
    const lines = [...removed, ...added];
    const [before, after] = [textAround(removed), textAround(added)];
    const indent = (added[0]?.indent ?? 0) - (removed[0]?.indent ?? 0);
    return before && after && mayRepeat(lines)
      ? { key: `${before}\n→${indent}\n${after}`, words: 'the same edit', lines }
      : [];
  });
}

/**
 * Outside a function a plain value is a setting or a field, and a test's edits are what it checks.
 * A site has to have a name, which for a line at the top is its file's.
 */
function mayRepeat(lines: readonly Line[]): boolean {
  const runs = ({ code, unit }: Line): boolean =>
    code.some(({ text }) => text === '(') || (!!unit && mayBeInFunction(unit));
  const isNamed = (line: Line): boolean => line.indent === 0 || symbolOf(line) !== undefined;
  const mayFold = (line: Line): boolean => line.kind === 'comment' || isTrivial(line) || (runs(line) && isNamed(line));
  return lines.every((line) => !isInTest(line) && !line.unit?.decorates && mayFold(line));
}

/** Undefined where a statement reaches beyond the hunk. */
function textAround(changed: readonly Line[]): string | undefined {
  const lines = new Set(changed);
  for (const unit of new Set(changed.flatMap((line) => (line.kind === 'code' && line.unit) || []))) {
    let outer: Unit | undefined = unit;
    while (outer && isEntry(outer)) outer = outer.parent;
    const isBlock = outer === unit && unit.children.some((child) => !isEntry(child));
    const own = !outer ? [] : isBlock ? headerOf(unit) : linesOf(outer);
    if (!outer || (!isBlock && !outer.complete) || own.length > MAX_STATEMENT_LINES) return undefined;
    for (const line of own) if (line.kind !== 'blank') lines.add(line);
  }
  const all = [...lines].sort((a, b) => a.index - b.index);
  const spell = (line: Line): string => `${line.indent - (all[0]?.indent ?? 0)} ${isChanged(line)} ${keyOf(line)}`;
  return all.map(spell).join('\n');
}

function headerOf({ own, children }: Unit): Line[] {
  return own.filter(({ index }) => index < (children[0]?.head.index ?? Infinity));
}

/** Returns the example of each edit that folds. */
function foldSites(all: readonly Site[], draft: Draft): (Site & { readonly sites: number })[] {
  const free = all.filter(({ lines }) => lines.every(draft.isFree));
  return [...groupBy(free, ({ key }) => key).values()].flatMap((sites) => {
    if (sites.length < (sites[0].lines.length >= LONG_SITE_LINES ? 2 : MIN_SITES)) return [];
    const inProduct = sites.filter((site) => !isInTest(lastLineOf(site)));
    const example = inProduct.find(({ declares }) => declares) ?? inProduct[0] ?? sites[0];
    const shown = lastLineOf(example);
    draft.keepLines(example.lines);
    for (const site of sites.filter((each) => each !== example)) {
      const line = lastLineOf(site);
      const symbol = symbolOf(line.unit?.decorates?.head ?? line);
      draft.fold(site.lines, {
        detail: `${example.words}, as at ${placeFrom(line, shown)}, in`,
        items: [symbol ?? `line ${numberOf(line)}`],
        repeats: true,
        examples: diffLines(example.lines),
        site: linkTo(line, [placeOf(line), symbol].filter(Boolean).join(' ')),
        links: [linkTo(shown)],
      });
    }
    return { ...example, sites: sites.length };
  });
}

/** A line that gives up a name like the others do, but for another name or with something else changed too. */
function pointOutStrays(pairs: readonly Twins[], examples: ReturnType<typeof foldSites>, draft: Draft): void {
  const byOldName = groupBy(examples, ({ words }) => /^(\S+) → \S+$/.exec(words)?.[1]);
  const uses = ({ code }: Line, name: string): number => code.filter(({ text }) => text === name).length;
  for (const [old, current] of byOldName.size > 0 ? pairs : []) {
    const name = old.code.find(({ text }) => byOldName.has(text) && uses(current, text) < uses(old, text))?.text;
    const [example] = byOldName.get(name ?? '') ?? [];
    if (!example || !draft.isFree(current) || old.code.length !== current.code.length) continue;
    const isAlike = swapsIn([old, current])?.every(({ from, to }) => `${from} → ${to}` === example.words);
    const text = `differs from the ${count(example.sites, 'site')} of ${example.words}`;
    if (!isAlike) draft.remark(current, { kind: 'odd', text, links: [linkTo(lastLineOf(example))] });
  }
}

function lastLineOf({ lines }: Site): Line {
  return lines.at(-1) as Line;
}
