// Orders things that use each other. Ties keep the order given, and nothing recurses.
import { groupBy } from '../../common/collections.ts';

/** For each user, how strongly it leans on each thing that it uses. */
export class Uses<T> {
  private readonly weights = new Map<T, Map<T, number>>();

  add(user: T, used: T, weight: number): void {
    if (user === used) return;
    const own = this.weights.get(user) ?? new Map<T, number>();
    this.weights.set(user, own.set(used, (own.get(used) ?? 0) + weight));
  }

  of(user: T): ReadonlyMap<T, number> {
    return this.weights.get(user) ?? new Map();
  }

  /** Of two that use each other, the one that leans more is the user. */
  needs(user: T): T[] {
    return [...this.of(user)].flatMap(([used, weight]) => (weight > (this.of(used).get(user) ?? 0) ? [used] : []));
  }
}

/** Puts each item after what it needs. A cycle is cut where it closes. */
export function usedFirst<T>(items: readonly T[], uses: Uses<T>): T[] {
  const ranks = new Map(items.map((item, rank) => [item, rank]));
  const seen = new Set<T>();
  const ordered: T[] = [];
  const stack = items.map((item) => ({ item, isReady: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { item, isReady } = top;
    if (isReady) ordered.push(item);
    if (seen.has(item)) continue;
    seen.add(item);
    stack.push({ item, isReady: true });
    const needed = uses.needs(item).filter((each) => ranks.has(each));
    needed.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0));
    for (const each of needed) stack.push({ item: each, isReady: false });
  }
  return ordered;
}

/** Groups the items that are connected, however indirectly. */
export function groupRelated<T>(items: readonly T[], uses: Uses<T>): T[][] {
  const neighbours = new Map(items.map((item): [T, T[]] => [item, []]));
  for (const item of items) {
    for (const used of uses.of(item).keys()) {
      if (!neighbours.has(used)) continue;
      neighbours.get(used)?.push(item);
      neighbours.get(item)?.push(used);
    }
  }
  const groups = new Map<T, number>();
  items.forEach((first, group) => {
    const waiting = [first];
    for (const item of waiting) {
      if (groups.has(item)) continue;
      groups.set(item, group);
      for (const next of neighbours.get(item) ?? []) waiting.push(next);
    }
  });
  return [...groupBy(items, (item) => groups.get(item)).values()];
}
