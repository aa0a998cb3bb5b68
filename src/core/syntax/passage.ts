import { isOnSide, type DiffFile, type Hunk, type Row, type Side, type Span } from '../diff/model.ts';
import type { Language, Lexicon } from '../languages/language.ts';
import { isProsePath, isTestPath } from '../languages/paths.ts';
import type { HunkSide, Line, Scope, Unit } from './model.ts';
import { declaredBy, everyLineOf, numberOf, visitUnits } from './queries.ts';
import { scan } from './scan.ts';
import type { Region } from './tokens.ts';
import type { TreeFacts } from './tree-facts.ts';
import { buildUnits } from './units.ts';
import { MAX_TOKENISED_LENGTH, perWording, type LineTokens, type WordingOf } from './wording.ts';

export interface PassageSource {
  readonly file: DiffFile;
  readonly side: Side;
  readonly language: Language | undefined;
  readonly tree: TreeFacts | undefined;
  /** The number of the file's last line, where that is known. */
  readonly lastLine: number | undefined;
  readonly wordingOf: WordingOf;
}

interface FactsByLine {
  readonly regionsAt: (line: number) => readonly Region[];
  readonly scopeAt: (line: number) => Scope | undefined;
  readonly errorsAt: (line: number) => readonly Span[];
}

/** A guess at an unknown language. Only guards lean on it, and they only ever show more. */
const ANY_CODE: Lexicon = { lineComment: /(?<!\S)(?:\/\/|#(?= )|--(?= ))/, short: /"(?:[^"\\\n]|\\.)*"/ };
const USUAL_CONTEXT = 3;

export function spanOfSide(hunk: Hunk, side: Side): Span | undefined {
  const [first, last] = [
    hunk.rows.find((row) => isOnSide(row, side)),
    hunk.rows.findLast((row) => isOnSide(row, side)),
  ];
  return first && last && { start: first[side], end: last[side] };
}

export function readPassages(hunks: readonly Hunk[], source: PassageSource): HunkSide[] {
  const { tree } = source;
  const facts = tree && {
    regionsAt: sweep(tree.regions, spanOfRegion),
    scopeAt: innermost(tree.scopes),
    errorsAt: sweep(
      tree.errors.toSorted((a, b) => a.start - b.start),
      (error) => error,
    ),
  };
  return hunks.map((hunk) => readPassage(hunk, source, facts));
}

function spanOfRegion({ startLine, endLine }: Region): Span {
  return { start: startLine, end: endLine };
}

/** The items that hold each line, for items in the order of their starts and lines that are asked for in order. */
function sweep<T>(items: readonly T[], spanOf: (item: T) => Span): (line: number) => readonly T[] {
  let next = 0;
  let held: readonly T[] = [];
  return (line) => {
    const startsByNow = (): boolean => next < items.length && spanOf(items[next] as T).start <= line;
    if (held.length === 0 && !startsByNow()) return held;
    const holding = held.filter((item) => spanOf(item).end >= line);
    for (; startsByNow(); next++) if (spanOf(items[next] as T).end >= line) holding.push(items[next] as T);
    return (held = holding);
  };
}

/** The last of the scopes that hold each line, on the same terms. */
function innermost(scopes: readonly Scope[]): (line: number) => Scope | undefined {
  const open: Scope[] = [];
  let next = 0;
  return (line) => {
    while (next < scopes.length && (scopes[next] as Scope).start <= line) open.push(scopes[next++] as Scope);
    while ((open.at(-1)?.end ?? line) < line) open.pop();
    return open.at(-1);
  };
}

function readPassage(hunk: Hunk, source: PassageSource, facts: FactsByLine | undefined): HunkSide {
  const { file, side, language, tree, lastLine, wordingOf } = source;
  const inTestFile = isTestPath(file.path);
  const passage: HunkSide = {
    file,
    hunk,
    side,
    language,
    parsed: !!tree,
    inTestFile,
    lines: [],
    units: [],
    isTooDeep: false,
  };
  const rows = hunk.rows.filter((row) => isOnSide(row, side));
  const first = rows[0]?.[side] ?? 1;
  const isProse = isProsePath(file.path);
  const lexicon = tree ? undefined : (language?.lexicon ?? (isProse ? undefined : ANY_CODE));
  const texts = lexicon ? rows.map(({ text }) => (text.length > MAX_TOKENISED_LENGTH ? '' : text)) : [];
  const scanned = lexicon && scan(texts, first, lexicon);
  const regionsAt =
    facts?.regionsAt ?? sweep(markDocstrings(scanned?.regions ?? [], texts, first, language), spanOfRegion);
  rows.forEach((row, index) => {
    const number = first + index;
    const sure = !!language && row.text.length <= MAX_TOKENISED_LENGTH && !facts?.errorsAt(number).length;
    const regions = regionsAt(number);
    const wording = wordingOf(row.text, number, regions);
    passage.lines.push(toLine(passage, row, wording, regions, facts?.scopeAt(number), sure));
  });
  if (language && !tree && first > 1 && (scanned?.guessed || !looksLikeCode(passage))) {
    passage.lines.forEach((line, index) => (passage.lines[index] = { ...line, sure: false }));
  }

  const trailingContext = hunk.rows.length - 1 - hunk.rows.findLastIndex((row) => row.kind !== 'context');
  const endsFile = lastLine === undefined ? trailingContext < USUAL_CONTEXT : lastLine < first + rows.length;
  buildUnits(passage, { useBrackets: !isProse, endsFile });
  if (language) visitUnits(passage.units, noteDeclaration);
  return passage;
}

function toLine(
  passage: HunkSide,
  row: Row,
  wording: LineTokens,
  regions: readonly Region[],
  scope: Scope | undefined,
  sure: boolean,
): Line {
  const { tokens, code, indent } = wording;
  const number = row[passage.side];
  const head = regions.at(0);
  const tail = regions.at(-1);
  return {
    row,
    passage,
    index: passage.lines.length,
    tokens,
    code,
    scope,
    sure,
    kind: code.length > 0 ? 'code' : tokens.length > 0 || regions.length > 0 ? 'comment' : 'blank',
    indent,
    wording,
    startsIn: head && head.startLine < number ? head.kind : undefined,
    endsIn: tail && tail.endLine > number ? tail.kind : undefined,
    unit: undefined,
    parent: undefined,
  };
}

function markDocstrings(
  regions: readonly Region[],
  texts: readonly string[],
  first: number,
  language: Language | undefined,
): readonly Region[] {
  if (!language?.docstrings) return regions;
  return regions.map((region) => {
    const index = region.startLine - first;
    const standsAlone =
      /^\s*[rR]?(?:"""|''')/.test(texts[index] ?? '') &&
      texts[region.endLine - first]?.slice(region.endColumn).trim() === '';
    const above = texts.slice(Math.max(0, index - 3), Math.max(0, index)).findLast((text) => text.trim() !== '');
    const isStatement = above === undefined ? first === 1 : !/[(,=[{+%\\"']\s*$/.test(above);
    return region.kind === 'string' && standsAlone && isStatement ? { ...region, kind: 'docstring' } : region;
  });
}

/** A hunk could lie wholly inside a long string. It is taken for code only if it reads as code throughout. */
function looksLikeCode({ lines, hunk }: HunkSide): boolean {
  if (/(?:`|"""|'''|<<[-~<]? ?['"]?\w+['"]?)[^`"']*$/.test(hunk.heading)) return false;
  const code = lines.filter((line) => line.kind === 'code' && !line.startsIn);
  const isPunctuated = (line: Line): boolean =>
    /^(?:[;{}()[\],:]|=>|end|fi|done|then|do)$/.test(line.code.at(-1)?.text ?? '') ||
    line.code.some(({ text }) => /^(?::?=|return|import|\()$/.test(text));
  return code.filter(isPunctuated).length >= 0.7 * code.length;
}

const declaredOn = perWording(({ passage, row }: Line) => declaredBy(passage, row.text) ?? false);

function noteDeclaration(unit: Unit): void {
  const { head } = unit;
  if (head.kind !== 'code' || head.startsIn || unit.decorates) return;
  const byPattern = declaredOn(head) || undefined;
  if (!head.passage.parsed) return void (unit.declares = byPattern);

  const top = numberOf((unit.decorators[0] ?? unit).head);
  let scope: Scope | undefined;
  for (let each = head.scope; each && each.start >= top; each = each.parent) if (each.kind !== 'control') scope = each;
  if (scope?.name && scope.kind !== 'control') {
    unit.declares = { kind: scope.kind, name: scope.name };
    // The tree knows where it ends, which indentation can only suggest.
    const last = head.passage.lines[unit.last];
    unit.complete =
      !!last &&
      head.sure &&
      scope.end <= numberOf(last) &&
      everyLineOf(unit, (line) => line.index < head.index || line.kind !== 'code' || numberOf(line) <= scope.end);
  } else if (byPattern?.kind === 'value') {
    unit.declares = byPattern;
  }
}
