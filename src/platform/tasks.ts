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
