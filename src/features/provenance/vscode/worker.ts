// Reads one change's transcripts, off the thread that every extension shares.
import { parseDiff } from '../../../core/diff/parse.ts';
import { serve } from '../../../platform/workers/rpc.ts';
import { summarizeChangeReads, type FileReads } from '../ledger/change-reads.ts';
import type { Trace } from '../trace.ts';
import { gatherTrace } from '../trace/gather.ts';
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

export interface TraceWorker {
  gather(job: GatherJob): Promise<Gathered>;
  cancel(): void;
}

const cancel = new AbortController();
serve({ gather: work, cancel: () => cancel.abort() } satisfies TraceWorker);

async function work({ sources, text, gitPath, env }: GatherJob): Promise<Gathered> {
  const diff = parseDiff(text);
  const trace = await gatherTrace(sources, diff, { gitPath, env, signal: cancel.signal });
  const paths = [...new Set(diff.files.map(({ path }) => path))];
  return {
    trace,
    reads: await summarizeChangeReads({ sessions: trace.sessions, paths, worktrees: sources.worktrees }, env),
  };
}
