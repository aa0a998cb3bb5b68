/** Groups keep the order of their first items. An item with no key is left out. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key | undefined): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  let lastKey: Key | undefined;
  let group: T[] | undefined;
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    if (key !== lastKey) group = groups.get(key);
    lastKey = key;
    if (group) group.push(item);
    else groups.set(key, (group = [item] as [T]));
  }
  return groups;
}

/** V8's `flatMap` is several times slower, which matters for lists with an item for every line. */
export function flatMap<T, U>(items: readonly T[], expand: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (const item of items) for (const each of expand(item)) all.push(each);
  return all;
}

/** Splits items into the longest runs whose neighbours belong together. */
export function splitRuns<T>(items: Iterable<T>, together: (previous: T, next: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  let run: [T, ...T[]] | undefined;
  for (const item of items) {
    if (run && together(run[run.length - 1] as T, item)) run.push(item);
    else runs.push((run = [item]));
  }
  return runs;
}

/** Returns the longest runs of neighbours that all pass. */
export function runsWhere<T>(items: readonly T[], passes: (item: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  let run: [T, ...T[]] | undefined;
  for (const item of items) {
    if (!passes(item)) run = undefined;
    else if (run) run.push(item);
    else runs.push((run = [item]));
  }
  return runs;
}

/** Counts the items that pass, by binary search. All that pass must come first. */
export function partitionPoint<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function sumBy<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

/** Computes once for each object, and keeps the answer for as long as the object lives. */
export function memoized<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const answers = new WeakMap<K, V>();
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) answers.set(key, (answer = compute(key)));
    return answer;
  };
}

/** Keeps the first item with each key. */
export function uniqueBy<T>(items: Iterable<T>, getKey: (item: T) => unknown): T[] {
  return Array.from(groupBy(items, getKey).values(), ([first]) => first);
}

export function getOrCreate<Key, Value>(map: Map<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = create();
  map.set(key, value);
  return value;
}

export function pick<T, Key extends keyof T>(object: T, ...keys: Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, object[key]])) as Pick<T, Key>;
}

/** A set that can hold an item several times. */
export class Multiset<T> {
  readonly counts = new Map<T, number>();

  constructor(items: Iterable<T> = []) {
    for (const item of items) this.add(item);
  }

  add(item: T, times = 1): void {
    this.counts.set(item, (this.counts.get(item) ?? 0) + times);
  }

  /** Removes one copy of the item. Returns false if none was left. */
  take(item: T): boolean {
    const left = this.counts.get(item) ?? 0;
    if (left > 0) this.counts.set(item, left - 1);
    return left > 0;
  }
}
