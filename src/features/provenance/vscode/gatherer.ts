import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { FileReads } from '../reads/of-change.ts';
import type { Trace } from '../trace.ts';
import type { TraceSources } from '../trace/sources.ts';

export interface GatherJob {
  readonly sources: TraceSources;
  readonly text: string;
  readonly gitPath: string;
  readonly env: NodeJS.ProcessEnv;
}

export interface Gathered {
  readonly trace: Trace;
  readonly reads: readonly FileReads[];
}

/** A cancel asks the thread to stop, and does not end it, so that it can end its own git. */
export async function gatherOnThread(script: string, job: GatherJob, signal: AbortSignal): Promise<Gathered> {
  signal.throwIfAborted();
  const worker = new Worker(script, { workerData: job }).on('error', () => undefined);
  signal.addEventListener('abort', () => worker.postMessage('cancel'));
  const [answer] = (await once(worker, 'message', { signal })) as [Gathered | string];
  if (typeof answer === 'string') throw new Error(answer);
  return answer;
}
