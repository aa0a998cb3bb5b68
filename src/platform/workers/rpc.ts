// The one way to call functions on a worker thread.
import { parentPort, Worker, type MessagePort } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';

export interface WorkerThread<Remote extends object> {
  readonly call: BirpcReturn<Remote, object>;
  /** Ends the thread at once. Calls that are under way fail with `reason`. */
  stop(reason?: Error): void;
}

/** `local` are the functions that the worker may call back. */
export function startWorker<Remote extends object>(script: string, local: object = {}): WorkerThread<Remote> {
  const worker = new Worker(script);
  const call = connect<Remote>(worker, local);
  worker.on('error', (error: Error) => call.$close(error));
  worker.on('exit', (code) => call.$close(new Error(`A worker thread ended with code ${code}.`)));
  return {
    call,
    stop(reason) {
      call.$close(reason);
      void worker.terminate();
    },
  };
}

/** For a worker's own script. Returns the way to call back. */
export function serve<Remote extends object>(local: object): BirpcReturn<Remote, object> {
  return connect<Remote>(parentPort as MessagePort, local);
}

function connect<Remote extends object>(port: Worker | MessagePort, local: object): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    // A large change takes as long as it takes. The caller can cancel.
    timeout: -1,
  });
}
