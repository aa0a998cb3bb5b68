// Folds one edit that is made in several places. The first stays as the example, and the marker names each of the others.
import { flatMap, groupBy } from '../../../common/collections.ts';
import { count } from '../../../common/words.ts';
import { findChanges } from '../../../diff/pairs.ts';
import { fileRole } from '../../../languages/paths.ts';
import type { FileSyntax, Line, LinePair, Unit } from '../../../syntax/model.ts';
import { headedUnit, isTrivial, mayBeInFunction, symbolName, unitLines } from '../../../syntax/queries.ts';
import { isInTest } from '../../../syntax/signals.ts';
import type { AnalyzedDiff } from '../../analyzed-diff.ts';
import { describeLine, describeLineFrom, linkTo, type Draft } from '../draft.ts';
import { findInsertion, ThreadedArguments, type Insertion } from './arguments.ts';
import { describeSwaps, findSwaps, Renames, type Swap } from './renames.ts';

interface Site {
  /** The same for sites that make the same edit. */
  readonly key: string;
  readonly lines: readonly Line[];
  readonly words: string;
  /** The site declares the name, so it is the best example. */
  readonly declares?: boolean;
}

/** A line in which only names changed, or whose brackets gained an item. */
interface LineEdit {
  readonly lines: LinePair;
  readonly swaps?: readonly Swap[];
  readonly insertion?: Insertion;
  /** Set if the same old and new text elsewhere is the same edit, whatever its names refer to. */
  readonly key?: string;
}

const MIN_SITES = 3;
/** Two sites are enough for an edit this long. */
const LONG_SITE_LINES = 4;
const MAX_STATEMENT_LINES = 60;

export function foldRepeats({ files }: AnalyzedDiff, draft: Draft): void {
  const edits = files.flatMap((file) => file.found(findEdits).lineEdits);
  const renames = new Renames(
    edits.flatMap(({ swaps }) => swaps ?? []),
    files,
  );
  const threaded = new ThreadedArguments(edits.flatMap(({ insertion }) => insertion ?? []));
  const barred = new Set<Line>();
  const sites: Site[] = [];
  for (const { lines, swaps, insertion, key } of edits) {
    const words = swaps ? describeSwaps(swaps) : insertion && threaded.describe(insertion);
    if (!words) continue;
    if (!swaps) sites.push({ key: words, words, lines });
    else if (!swaps.every((swap) => renames.isPlain(swap))) barred.add(lines[1]);
    else if (swaps.every((swap) => renames.isProved(swap)))
      sites.push({ key: words, words, lines, declares: swaps.some(({ declares }) => declares) });
    else if (key) sites.push({ key, words, lines });
  }
  const examples = foldSites(sites, draft);
  const replacements = files.flatMap((file) => file.found(findEdits).replacements);
  foldSites(
    replacements.filter(({ lines }) => !lines.some((line) => barred.has(line))),
    draft,
  );
  remarkOnStrays(files, examples, draft);
}

export function findEdits(syntax: FileSyntax): { lineEdits: LineEdit[]; replacements: Site[] } {
  const lineEdits = listEditedLines(syntax).flatMap((lines): LineEdit | [] => {
    const swaps = findSwaps(lines, syntax);
    const insertion = swaps ? undefined : findInsertion(lines);
    if (!swaps) return insertion ? { lines, insertion } : [];
    // What follows a statement's first line cannot change what another name means on it.
    const startsStatement = lines.every((line) => headedUnit(line)?.isEntry === false);
    return { lines, swaps, key: startsStatement && mayRepeat(lines) ? `${lines[0].key}\n${lines[1].key}` : undefined };
  });
  return { lineEdits, replacements: isCode(syntax) ? findReplacements(syntax) : [] };
}

function isCode({ file, new: source }: FileSyntax): boolean {
  return !!source.language && !['config', 'schema', 'docs'].includes(fileRole(file.path));
}

/** Lines pair by position too, because a short line with a long new name is too unlike its old self. */
function listEditedLines(syntax: FileSyntax): LinePair[] {
  const isEdited = ({ kind, indent, row, counterpart }: Line): boolean =>
    kind === 'code' && counterpart?.indent === indent && counterpart.row.noNewline === row.noNewline;
  return flatMap(isCode(syntax) ? syntax.old.hunks : [], ({ lines }) =>
    lines
      .filter(isEdited)
      .sort((a, b) => Number(b.isLikeCounterpart) - Number(a.isLikeCounterpart))
      .map((line): LinePair => [line, line.counterpart as Line]),
  );
}

/** Finds whole changes, each known by the old and new text of every statement that it touches. */
function findReplacements(syntax: FileSyntax): Site[] {
  return flatMap(syntax.file.hunks, findChanges).flatMap((change) => {
    if (change.removed.length === 0) return [];
    const [removed = [], added = []] = [change.removed, change.added].map((rows) =>
      rows.map((row) => syntax.lineAt(row) as Line).filter(({ kind }) => kind !== 'blank'),
    );
    const lines = [...removed, ...added];
    // What a line that only comes or goes does depends on where it stands.
    if (removed.every(isTrivial) || added.every(isTrivial) || !mayRepeat(lines)) return [];
    const [before, after] = [spellStatements(removed), spellStatements(added)];
    const indent = (added[0]?.indent ?? 0) - (removed[0]?.indent ?? 0);
    return before && after ? { key: `${before}\n→${indent}\n${after}`, words: 'the same edit', lines } : [];
  });
}

/**
 * Outside a function a plain value is a setting or a field, and a test's edits are what it checks, so neither repeats.
 * A site also has to have a name, which for a line at the top is its file's.
 */
function mayRepeat(lines: readonly Line[]): boolean {
  const runs = ({ code, unit }: Line): boolean =>
    code.some(({ text }) => text === '(') || (!!unit && mayBeInFunction(unit));
  const isNamed = (line: Line): boolean => line.indent === 0 || symbolName(line) !== undefined;
  const mayFold = (line: Line): boolean => line.kind === 'comment' || line.isTrivial || (runs(line) && isNamed(line));
  return lines.every((line) => !isInTest(line) && !line.unit?.decorates && mayFold(line));
}

/** Spells out the statements around some changed lines. Returns undefined if one reaches beyond the hunk. */
function spellStatements(changed: readonly Line[]): string | undefined {
  const lines = new Set(changed);
  for (const unit of new Set(changed.flatMap((line) => (line.kind === 'code' && line.unit) || []))) {
    let outer: Unit | undefined = unit;
    while (outer?.isEntry) outer = outer.parent;
    if (!outer) return undefined;
    const isBlock = outer === unit && unit.children.some((child) => !child.isEntry);
    const own = isBlock
      ? unit.own.filter(({ index }) => index < (unit.children[0]?.head.index ?? 0))
      : unitLines(outer);
    if ((!isBlock && !outer.complete) || own.length > MAX_STATEMENT_LINES) return undefined;
    for (const line of own) if (line.kind !== 'blank') lines.add(line);
  }
  const all = [...lines].sort((a, b) => a.index - b.index);
  return all.map(({ indent, isChanged, key }) => `${indent - (all[0]?.indent ?? 0)} ${isChanged} ${key}`).join('\n');
}

type Example = Site & { readonly sites: number };

/** Returns the example of each edit that folds. */
function foldSites(all: readonly Site[], draft: Draft): Example[] {
  const free = all.filter(({ lines }) => lines.every(draft.isFree));
  const examples: Example[] = [];
  for (const sites of groupBy(free, ({ key }) => key).values()) {
    if (sites.length < (sites[0].lines.length >= LONG_SITE_LINES ? 2 : MIN_SITES)) continue;
    const inProduct = sites.filter((site) => !isInTest(lastLine(site)));
    const example = inProduct.find(({ declares }) => declares) ?? inProduct[0] ?? sites[0];
    draft.keepLines(example.lines);
    for (const site of sites.filter((each) => each !== example)) {
      const line = lastLine(site);
      const symbol = symbolName(line.unit?.decorates?.head ?? line);
      draft.fold({
        lines: site.lines,
        detail: `${example.words}, as at ${describeLineFrom(line, lastLine(example))}, in`,
        items: [symbol ?? `line ${line.number}`],
        repeats: true,
        examples: example.lines,
        site: linkTo(line, [describeLine(line), symbol].filter(Boolean).join(' ')),
        link: lastLine(example),
      });
    }
    examples.push({ ...example, sites: sites.length });
  }
  return examples;
}

/** Points out a line that gives up a name like the others do, but for another name or with something else changed too. */
function remarkOnStrays(files: readonly FileSyntax[], examples: readonly Example[], draft: Draft): void {
  const byOldName = groupBy(examples, ({ words }) => /^(\S+) → \S+$/.exec(words)?.[1]);
  const oldNames = [...byOldName.keys()];
  const countUses = ({ code }: Line, name: string): number => code.filter(({ text }) => text === name).length;
  for (const syntax of oldNames.length > 0 ? files : []) {
    for (const [old, current] of listEditedLines(syntax)) {
      if (!draft.isFree(current) || !oldNames.some((name) => old.row.text.includes(name))) continue;
      const lost = old.code.find(({ text }) => byOldName.has(text) && countUses(current, text) < countUses(old, text));
      const [example] = byOldName.get(lost?.text ?? '') ?? [];
      if (!example || old.code.length !== current.code.length) continue;
      const swaps = findSwaps([old, current], syntax);
      const text = `differs from the ${count(example.sites, 'site')} of ${example.words}`;
      if (!swaps || describeSwaps(swaps) !== example.words) draft.remark(current, 'odd', text, lastLine(example));
    }
  }
}

function lastLine({ lines }: Site): Line {
  return lines.at(-1) as Line;
}
