// The one way to call functions on a worker, which is a thread or a process.
import { fork } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';

export interface WorkerHandle<Remote extends object> {
  readonly call: BirpcReturn<Remote, object>;
  /** Ends the worker at once. Calls that are under way fail with `reason`. */
  stop(reason?: Error): void;
}

type Post = (message: object) => void;

interface Port {
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

export function startThread<Remote extends object>(script: string): WorkerHandle<Remote> {
  const thread = new Worker(script);
  const call = connect<Remote>(thread, (message) => thread.postMessage(message), {});
  return supervise(thread, call, () => void thread.terminate());
}

/** A process has its own V8 flags and its own memory to run out of. `local` are the functions that it may call back. */
export function startProcess<Remote extends object>(script: string, local: object): WorkerHandle<Remote> {
  // In a desktop editor, `fork` runs Electron as Node. A debugger's flags must not be passed on.
  const child = fork(script, { execArgv: [], serialization: 'advanced', stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  const call = connect<Remote>(child, (message) => child.send(message), local);
  return supervise(child, call, () => child.kill('SIGKILL'));
}

/** For a worker's own script. Returns the way to call back. */
export function serve<Remote extends object>(local: object): BirpcReturn<Remote, object> {
  const port = parentPort;
  if (port) return connect<Remote>(port, (message) => port.postMessage(message), local);
  process.on('disconnect', () => process.exit());
  return connect<Remote>(process, (message) => process.send?.(message), local);
}

function supervise<Remote extends object>(
  worker: EventEmitter,
  call: BirpcReturn<Remote, object>,
  end: () => void,
): WorkerHandle<Remote> {
  worker.on('error', (error: Error) => call.$close(error));
  worker.on('exit', (code: number | null, signal?: string) =>
    call.$close(new Error(`A worker ended with ${signal ?? `code ${code}`}, perhaps for lack of memory.`)),
  );
  return {
    call,
    stop(reason) {
      call.$close(reason);
      end();
    },
  };
}

function connect<Remote extends object>(port: Port, post: Post, local: object): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post,
    on: (listener) => port.on('message', listener),
    // A large change takes as long as it takes. The caller can cancel.
    timeout: -1,
  });
}
