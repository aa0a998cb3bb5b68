// Lines of a file, described so that they can be found again in another version of it.
import * as z from 'zod';
import { memoized, sumBy } from '../../core/common/collections.ts';
import { enclosingOf } from '../../core/diff/enclosing.ts';
import type { Span } from '../../core/diff/model.ts';
import type { Shift } from './shift.ts';

const LINES_AROUND = 4;
const FULL_FIT = 2 * LINES_AROUND;
/** Fewer could be written again by chance. */
const MIN_TELLING_CHARACTERS = 30;

export const anchorSchema = z.object({
  start: z.int().min(1),
  lines: z.array(z.string()).min(1),
  /** Nearest first. Null stands for a line that was not known, or lay beyond the file. */
  before: z.array(z.string().nullable()),
  after: z.array(z.string().nullable()),
  /** The lines that they stood under, trimmed and nearest first. */
  enclosing: z.array(z.string()).default([]),
  /** The best fit that the same lines had anywhere else under those. Null if they were nowhere else. */
  rivalFit: z.int().nullable(),
  /** The same for the rest of the file. */
  outerRivalFit: z.int().nullable().default(null),
});
export type Anchor = z.infer<typeof anchorSchema>;

/** A file's lines from 0. Where only the hunks are known, the rest are holes. */
export type FileLines = readonly (string | undefined)[];

interface Candidate {
  readonly start: number;
  readonly fit: number;
}

export function anchorAt(file: FileLines, { start, end }: Span): Anchor {
  const around = (from: number, step: number): (string | null)[] =>
    Array.from({ length: LINES_AROUND }, (_, offset) => file[from + offset * step] ?? null);
  const lines = Array.from({ length: end - start + 1 }, (_, offset) => file[start - 1 + offset] ?? '');
  const described = { start, lines, before: around(start - 2, -1), after: around(end, 1) };
  const enclosing = enclosingOf(file, start);
  const rivals = placesOf(file, described).filter((place) => place.start !== start);
  const isInner = (place: Candidate): boolean => missingAt(file, place.start, enclosing).length === 0;
  return {
    ...described,
    enclosing,
    rivalFit: bestFitOf(rivals.filter(isInner)),
    outerRivalFit: bestFitOf(rivals.filter((place) => !isInner(place))),
  };
}

/** Undefined when the lines are gone, or cannot be told from others like them. `shift` is from the anchor's version. */
export function follow(file: FileLines, anchor: Anchor, shift?: Shift): Span | undefined {
  const all = placesOf(file, anchor);
  const byShift = shift && shifted(file, anchor, shift);
  const grown = byShift && !all.some(({ start }) => start === byShift.start) ? [byShift] : [];
  const places = underSameLines(file, anchor, [...all, ...grown.map(({ start }) => ({ start, fit: -1 }))]);
  const bestFit = Math.max(0, bestFitOf(places) ?? 0);
  const [best, ...others] = places.filter(({ fit }) => fit === bestFit);
  const isClear = best && others.length === 0 && bestFit > (anchor.rivalFit ?? -1);
  const byFit = isClear ? { start: best.start, end: best.start + anchor.lines.length - 1 } : undefined;
  // Git can pair a closing line with that of a new function, which all its neighbours together cannot.
  if (byFit && (bestFit === FULL_FIT || byFit.start === byShift?.start)) return byFit;
  if (places.some(({ start }) => start === byShift?.start)) return byShift;
  const isTelling = sumBy(anchor.lines, (line) => line.trim().length) >= MIN_TELLING_CHARACTERS;
  return isTelling || bestFit >= LINES_AROUND ? byFit : undefined;
}

/** Under other lines they are another function's, unless theirs was clearly renamed. */
function underSameLines(file: FileLines, anchor: Anchor, places: readonly Candidate[]): Candidate[] {
  const missing = ({ start }: Candidate): string[] => missingAt(file, start, anchor.enclosing);
  const same = places.filter((place) => missing(place).length === 0);
  if (same.length > 0) return same;
  const rivalFit = Math.max(anchor.rivalFit ?? -1, anchor.outerRivalFit ?? -1);
  const gone = new Set(anchor.enclosing.filter((text) => !trimmed(file).includes(text)));
  // The same line in quite other surroundings is no rival to one that has kept all its neighbours but the heading.
  const isUnrivalled = ({ fit }: Candidate): boolean =>
    rivalFit < 0 || (rivalFit < LINES_AROUND && fit >= FULL_FIT - 1);
  const renamed = places.filter((place) => isUnrivalled(place) && missing(place).every((text) => gone.has(text)));
  return renamed.length === 1 ? renamed : [];
}

/** Those of `enclosing` that the line does not stand under. It may stand under more, as in a new `if`. */
function missingAt(file: FileLines, line: number, enclosing: readonly string[]): string[] {
  const now = new Set(enclosingOf(file, line));
  return enclosing.filter((text) => !now.has(text));
}

function bestFitOf(places: readonly Candidate[]): number | null {
  return places.reduce<number | null>((best, { fit }) => Math.max(best ?? fit, fit), null);
}

/** For lines that are gone: the line that now stands between their neighbours, or else their old number. */
export function formerPlace(file: FileLines, { start, before, after }: Anchor): number {
  const [texts, above, below] = [trimmed(file), trimmed(before), trimmed(after)];
  let best = { line: start, fit: 1 };
  for (let line = 1; line <= file.length; line++) {
    const fit = Math.max(fitOf(texts, above, line - 2, -1), fitOf(texts, below, line, 1));
    if (fit > best.fit || (fit === best.fit && Math.abs(line - start) < Math.abs(best.line - start)))
      best = { line, fit };
  }
  return best.line;
}

/** A range grows with the lines that are put inside it. */
function shifted(file: FileLines, { start, lines, before, after }: Anchor, shift: Shift): Span | undefined {
  const texts = trimmed(file);
  const numbers = lines.map((_, offset) => shift(start + offset) ?? 0);
  if (!trimmed(lines).every((text, offset) => texts[(numbers[offset] ?? 0) - 1] === text)) return undefined;
  const span = { start: numbers[0] ?? 0, end: numbers.at(-1) ?? 0 };
  const fit = fitOf(texts, trimmed(before), span.start - 2, -1) + fitOf(texts, trimmed(after), span.end, 1);
  // A lone bracket says nothing without its neighbours.
  return fit >= LINES_AROUND || lines.some((line) => /[\p{L}\d]/u.test(line)) ? span : undefined;
}

function placesOf(file: FileLines, { lines, before, after }: Pick<Anchor, 'lines' | 'before' | 'after'>): Candidate[] {
  const [texts, own, above, below] = [trimmed(file), trimmed(lines), trimmed(before), trimmed(after)];
  const places: Candidate[] = [];
  for (let index = texts.indexOf(own[0]); index >= 0; index = texts.indexOf(own[0], index + 1)) {
    if (!own.every((line, offset) => texts[index + offset] === line)) continue;
    const fit = fitOf(texts, above, index - 1, -1) + fitOf(texts, below, index + own.length, 1);
    places.push({ start: index + 1, fit });
  }
  return places;
}

function fitOf(texts: FileLines, neighbours: FileLines, from: number, step: number): number {
  let fit = 0;
  for (let offset = 0; offset < neighbours.length; offset++) {
    if (texts[from + offset * step] === neighbours[offset]) fit++;
  }
  return fit;
}

/** A line that was only indented is still the line that was meant. */
const trimmed = memoized((lines: readonly (string | null | undefined)[]): FileLines =>
  Array.from(lines, (line) => line?.trim()),
);
