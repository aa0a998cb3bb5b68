import { setImmediate } from 'node:timers/promises';

const PAUSE_EVERY_MS = 40;

export type SerialQueue = <T>(act: () => Promise<T>) => Promise<T>;

/** Runs tasks one after another, in the order that they were given. A failure does not stop the later ones. */
export function serialQueue(): SerialQueue {
  let last: Promise<unknown> = Promise.resolve();
  return (act) => {
    const result = last.then(act);
    last = result.catch(() => undefined);
    return result;
  };
}

/** Long work awaits the result between its steps. Now and then it lets other events in, and then resolves to true. */
export function pauser(): () => Promise<boolean> {
  let pausedAt = performance.now();
  return async () => {
    if (performance.now() - pausedAt < PAUSE_EVERY_MS) return false;
    await setImmediate();
    pausedAt = performance.now();
    return true;
  };
}

/** Like `Promise.all`, but waits for every task to end and clean up, and then throws the first failure in the list. */
export async function awaitAll<T extends readonly unknown[] | []>(
  tasks: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

/** Runs at most `size` tasks at once. */
export async function mapInBatches<T, U>(
  items: readonly T[],
  size: number,
  run: (item: T) => Promise<U>,
): Promise<U[]> {
  const results: U[] = [];
  for (let start = 0; start < items.length; start += size) {
    results.push(...(await awaitAll(items.slice(start, start + size).map(run))));
  }
  return results;
}
