// Where the lines of one version of a file stand in another.
import type { Replacement, Versions } from '../../platform/git/versions.ts';

/** Undefined for a line that was removed or rewritten. */
export type Shift = (line: number) => number | undefined;

/** By `shiftKey`. Versions that could not be compared have none. */
export type Shifts = ReadonlyMap<string, Shift>;

export const NO_SHIFTS: Shifts = new Map();

export function shiftKey({ from, to }: Versions): string {
  return `${from} ${to}`;
}

export function toShift(replacements: readonly Replacement[]): Shift {
  return (line) => {
    let [low, high] = [0, replacements.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((replacements[middle]?.start ?? 0) <= line) low = middle + 1;
      else high = middle;
    }
    const { end = 0, offset = 0 } = replacements[low - 1] ?? {};
    return line < end ? undefined : line + offset;
  };
}
