// Lines of a file, described so that they can be found again in another version of it.
import * as z from 'zod';
import { memoized, sumBy } from '../../core/common/collections.ts';
import { findEnclosingLines } from '../../core/diff/enclosing.ts';
import type { Span } from '../../core/diff/model.ts';
import type { Shift } from './tracing.ts';

const LINES_AROUND = 4;
const FULL_FIT = 2 * LINES_AROUND;
/** A shorter text could be written again by chance. */
const MIN_DISTINCTIVE_CHARACTERS = 30;

export const anchorSchema = z.object({
  start: z.int().min(1),
  lines: z.array(z.string()).min(1),
  /** The neighbouring lines, nearest first. Null stands for a line that was not known, or lay beyond the file. */
  before: z.array(z.string().nullable()),
  after: z.array(z.string().nullable()),
  /** The less indented lines that enclosed them, such as a function's heading, trimmed and nearest first. */
  enclosing: z.array(z.string()).default([]),
  /** The best fit of any other occurrence of the lines within the same enclosing lines, or null if there was none. */
  rivalFit: z.int().nullable(),
  /** The same for the rest of the file. */
  outerRivalFit: z.int().nullable().default(null),
});
export type LineAnchor = z.infer<typeof anchorSchema>;

/** A file's lines from 0. Where only the hunks are known, the rest are holes. */
export type FileLines = readonly (string | undefined)[];

interface Occurrence {
  readonly start: number;
  /** How many of the anchor's neighbours it has. */
  readonly fit: number;
}

export function createAnchor(file: FileLines, { start, end }: Span): LineAnchor {
  const takeNeighbours = (from: number, step: number): (string | null)[] =>
    Array.from({ length: LINES_AROUND }, (_, offset) => file[from + offset * step] ?? null);
  const lines = Array.from({ length: end - start + 1 }, (_, offset) => file[start - 1 + offset] ?? '');
  const text = { start, lines, before: takeNeighbours(start - 2, -1), after: takeNeighbours(end, 1) };
  const enclosing = findEnclosingLines(file, start);
  const rivals = findOccurrences(file, text).filter((each) => each.start !== start);
  const isInner = (rival: Occurrence): boolean => listMissingEnclosers(file, rival, enclosing).length === 0;
  const outerRivalFit = findBestFit(rivals.filter((rival) => !isInner(rival)));
  return { ...text, enclosing, rivalFit: findBestFit(rivals.filter(isInner)), outerRivalFit };
}

export function toAnchorSpan({ start, lines }: LineAnchor): Span {
  return { start, end: start + lines.length - 1 };
}

/** Returns undefined if the lines are gone, or cannot be told from others. `shift` starts from the anchor's version. */
export function followAnchor(file: FileLines, anchor: LineAnchor, shift?: Shift): Span | undefined {
  const all = findOccurrences(file, anchor);
  const byShift = shift && applyShift(file, anchor, shift);
  const isShifted = ({ start }: Pick<Span, 'start'>): boolean => start === byShift?.start;
  if (byShift && !all.some(isShifted)) all.push({ start: byShift.start, fit: -1 });
  const candidates = filterByEnclosers(file, anchor, all);
  const bestFit = Math.max(0, findBestFit(candidates) ?? 0);
  const [best, rival] = candidates.filter(({ fit }) => fit === bestFit);
  const isClear = best && !rival && bestFit > (anchor.rivalFit ?? -1);
  const byFit = isClear ? toAnchorSpan({ ...anchor, start: best.start }) : undefined;
  // Git can pair a closing line with that of a new function, so a full fit wins over git.
  if (byFit && (bestFit === FULL_FIT || isShifted(byFit))) return byFit;
  if (candidates.some(isShifted)) return byShift;
  const isDistinctive = sumBy(anchor.lines, (line) => line.trim().length) >= MIN_DISTINCTIVE_CHARACTERS;
  return isDistinctive || bestFit >= LINES_AROUND ? byFit : undefined;
}

/** For lines that are gone, finds the line that is now between their neighbours, or else returns their old number. */
export function findFormerLine(file: FileLines, { start, before, after }: LineAnchor): number {
  const texts = trimLines(file);
  let best = { line: start, fit: 1 };
  for (let line = 1; line <= file.length; line++) {
    const fit = Math.max(countMatches(texts, before, line - 2, -1), countMatches(texts, after, line, 1));
    const isNearer = Math.abs(line - start) < Math.abs(best.line - start);
    if (fit > best.fit || (fit === best.fit && isNearer)) best = { line, fit };
  }
  return best.line;
}

/** An occurrence within other enclosing lines is another function's, unless the anchor's function was clearly renamed. */
function filterByEnclosers(file: FileLines, anchor: LineAnchor, all: readonly Occurrence[]): Occurrence[] {
  const listMissing = (each: Occurrence): string[] => listMissingEnclosers(file, each, anchor.enclosing);
  const same = all.filter((each) => listMissing(each).length === 0);
  if (same.length > 0) return same;
  const rivalFit = Math.max(anchor.rivalFit ?? -1, anchor.outerRivalFit ?? -1);
  const gone = new Set(anchor.enclosing.filter((text) => !trimLines(file).includes(text)));
  // The same line in quite other surroundings is no rival to one that has kept all its neighbours but the heading.
  const isUnrivalled = (fit: number): boolean => rivalFit < 0 || (rivalFit < LINES_AROUND && fit >= FULL_FIT - 1);
  const renamed = all.filter((each) => isUnrivalled(each.fit) && listMissing(each).every((text) => gone.has(text)));
  return renamed.length === 1 ? renamed : [];
}

/** Extra enclosing lines, such as a new `if`, do not matter. */
function listMissingEnclosers(file: FileLines, { start }: Occurrence, enclosing: readonly string[]): string[] {
  const now = new Set(findEnclosingLines(file, start));
  return enclosing.filter((text) => !now.has(text));
}

function findBestFit(all: readonly Occurrence[]): number | null {
  return all.reduce<number | null>((best, { fit }) => Math.max(best ?? fit, fit), null);
}

/** A range grows with the lines that are put inside it. */
function applyShift(file: FileLines, { start, lines, before, after }: LineAnchor, shift: Shift): Span | undefined {
  const texts = trimLines(file);
  const numbers = lines.map((_, offset) => shift(start + offset) ?? 0);
  if (!trimLines(lines).every((text, offset) => texts[(numbers[offset] ?? 0) - 1] === text)) return undefined;
  const span = { start: numbers[0] ?? 0, end: numbers.at(-1) ?? 0 };
  const fit = countMatches(texts, before, span.start - 2, -1) + countMatches(texts, after, span.end, 1);
  // A lone bracket says nothing without its neighbours.
  return fit >= LINES_AROUND || lines.some((line) => /[\p{L}\d]/u.test(line)) ? span : undefined;
}

function findOccurrences(
  file: FileLines,
  { lines, before, after }: Pick<LineAnchor, 'lines' | 'before' | 'after'>,
): Occurrence[] {
  const texts = trimLines(file);
  const wanted = trimLines(lines);
  const found: Occurrence[] = [];
  for (let index = texts.indexOf(wanted[0]); index >= 0; index = texts.indexOf(wanted[0], index + 1)) {
    if (!wanted.every((line, offset) => texts[index + offset] === line)) continue;
    const fit = countMatches(texts, before, index - 1, -1) + countMatches(texts, after, index + wanted.length, 1);
    found.push({ start: index + 1, fit });
  }
  return found;
}

function countMatches(texts: FileLines, neighbours: readonly (string | null)[], from: number, step: number): number {
  return trimLines(neighbours).reduce((sum, text, offset) => sum + Number(texts[from + offset * step] === text), 0);
}

/** A line that was only indented is still the line that was meant. */
const trimLines = memoized((lines: readonly (string | null | undefined)[]): FileLines =>
  Array.from(lines, (line) => line?.trim()),
);
