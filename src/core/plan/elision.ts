import type { Cut } from './plan.ts';

const PLACEHOLDER = /(\.{3}|…)/;

/**
 * The stretches of `original` that `elided` leaves out, or undefined if it says anything that
 * `original` does not. Each placeholder stands for one character or more.
 */
export function findCuts(original: string, elided: string): Cut[] | undefined {
  const [head = '', ...rest] = elided.split(PLACEHOLDER);
  if (rest.length === 0 || !original.startsWith(head)) return undefined;
  const cuts: Cut[] = [];
  let start = head.length;
  for (let index = 0; index < rest.length; index += 2) {
    const [placeholder = '', kept = ''] = rest.slice(index, index + 2);
    const isLast = index === rest.length - 2;
    const end = isLast ? original.length - kept.length : original.indexOf(kept, start + 1);
    if (end <= start || !original.startsWith(kept, end)) return undefined;
    cuts.push({ start, end, placeholder });
    start = end + kept.length;
  }
  return cuts;
}

export function applyCuts(text: string, cuts: readonly Cut[]): string {
  let result = '';
  let from = 0;
  for (const { start, end, placeholder } of cuts) {
    result += text.slice(from, start) + placeholder;
    from = end;
  }
  return result + text.slice(from);
}
