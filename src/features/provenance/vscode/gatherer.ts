import { startThread } from '../../../platform/workers/rpc.ts';
import type { Gathered, GatherJob, TraceWorker } from './worker.ts';

/** A cancel asks the thread to stop, and does not end it, so that it can end its own git. */
export async function gatherOnThread(script: string, job: GatherJob, signal: AbortSignal): Promise<Gathered> {
  signal.throwIfAborted();
  const worker = startThread<TraceWorker>(script);
  signal.addEventListener('abort', () => void worker.call.cancel.asEvent().catch(() => undefined));
  return worker.call.gather(job).finally(() => worker.stop());
}
