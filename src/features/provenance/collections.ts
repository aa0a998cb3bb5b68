import { groupBy } from '../../core/common/collections.ts';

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
