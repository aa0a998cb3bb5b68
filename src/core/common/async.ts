import { setImmediate } from 'node:timers/promises';

const PAUSE_EVERY_MS = 40;

export type SerialQueue = <T>(act: () => Promise<T>) => Promise<T>;

/** Runs acts one after another, in the order that they were given. One that fails holds up no other. */
export function serialQueue(): SerialQueue {
  let last: Promise<unknown> = Promise.resolve();
  return (act) => {
    const result = last.then(act);
    last = result.catch(() => undefined);
    return result;
  };
}

/** For long work to await between its steps. Now and then it lets other events in, and then resolves to true. */
export function pausing(): () => Promise<boolean> {
  let pausedAt = performance.now();
  return async () => {
    if (performance.now() - pausedAt < PAUSE_EVERY_MS) return false;
    await setImmediate();
    pausedAt = performance.now();
    return true;
  };
}
