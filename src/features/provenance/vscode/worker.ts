// Reads one change's transcripts, off the thread that every extension shares, and then ends.
import { parentPort, workerData } from 'node:worker_threads';
import { errorMessage } from '../../../core/common/errors.ts';
import { parseDiff } from '../../../core/diff/parse.ts';
import { readsOfChange } from '../reads/of-change.ts';
import { gather } from '../trace/gather.ts';
import type { Gathered, GatherJob } from './gatherer.ts';

const cancel = new AbortController();
parentPort?.once('message', () => cancel.abort()).unref();

async function work({ sources, text, gitPath, env }: GatherJob): Promise<Gathered> {
  const diff = parseDiff(text);
  const trace = await gather(sources, diff, { gitPath, env, signal: cancel.signal });
  const paths = [...new Set(diff.files.map(({ path }) => path))];
  return { trace, reads: await readsOfChange({ sessions: trace.sessions, paths, worktrees: sources.worktrees }, env) };
}

work(workerData as GatherJob).then(
  (gathered) => parentPort?.postMessage(gathered),
  (error: unknown) => parentPort?.postMessage(errorMessage(error)),
);
