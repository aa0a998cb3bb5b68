import { diffArrays } from 'diff';
import type { Line } from './model.ts';

export type Twins = readonly [removed: Line, added: Line];

/** Beyond this the two sides have too little in common to be worth aligning. */
const MAX_DIFFERENCES = 1500;

/** The longest in-order matching of lines with equal keys. */
export function alignLines(before: readonly Line[], after: readonly Line[], keyOf: (line: Line) => string): Twins[] {
  const oldKeys = before.map(keyOf);
  const newKeys = after.map(keyOf);
  const left = sharedWith(oldKeys, newKeys);
  if (left.length === 0) return [];
  const right = sharedWith(newKeys, oldKeys);
  const parts = diffArrays(
    left.map((index) => oldKeys[index]),
    right.map((index) => newKeys[index]),
    { maxEditLength: MAX_DIFFERENCES },
  );
  const twins: Twins[] = [];
  let [i, j] = [0, 0];
  for (const { count, added, removed } of parts ?? []) {
    for (let step = 0; step < count; step++) {
      const old = added ? undefined : before[left[i++] as number];
      const current = removed ? undefined : after[right[j++] as number];
      if (old && current) twins.push([old, current]);
    }
  }
  return twins;
}

/** The positions of the keys that the others have too. */
function sharedWith(keys: readonly string[], others: readonly string[]): number[] {
  const known = new Set(others);
  return keys.map((key, index) => (known.has(key) ? index : -1)).filter((index) => index >= 0);
}
