// Gets the analysis of each file of a diff: from the cache, from a worker thread, or from this thread.
import os from 'node:os';
import { setImmediate } from 'node:timers/promises';
import v8 from 'node:v8';
import { sumBy } from '../../core/common/collections.ts';
import { SIDES, sliceLines, type Diff, type DiffFile } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { analyzeFile, restoreSyntax } from '../../core/fold/analyze-file.ts';
import type { FileAnalysis } from '../../core/syntax/flatten.ts';
import type { FileSyntax } from '../../core/syntax/model.ts';
import type { LoadParser } from '../../core/syntax/parsers.ts';
import { sideLanguage, type FileInput } from '../../core/syntax/read-syntax.ts';
import type { Cache } from '../store/cache.ts';
import { startWorker } from './rpc.ts';

/** A file's input in a form that crosses threads quickly. Text does, and parsed rows do not. */
interface Job extends Omit<FileInput, 'file'> {
  readonly section: string;
  readonly status: DiffFile['status'];
}

export interface FileWorker {
  analyzeFile(job: Job): Promise<Uint8Array>;
}

export interface AnalysisTools {
  readonly loadParser: LoadParser;
  readonly workerScript: string;
  readonly cache: Cache<Uint8Array>;
  readonly signal?: AbortSignal;
  readonly onFile?: (done: number) => void;
}

/** With less source than this for each, a thread costs more to start than it saves. */
const BYTES_PER_THREAD = 300_000;
const MAX_WORKERS = 3;
/** A worker gets its next job only when this thread has a moment, so it is kept several ahead. */
const JOBS_PER_WORKER = 4;
const PROGRESS_EVERY_MS = 100;

export async function analyzeFiles(
  diff: Diff,
  inputs: readonly FileInput[],
  tools: AnalysisTools,
): Promise<FileSyntax[]> {
  const { cache, signal, onFile } = tools;
  const results = new Map<FileInput, FileSyntax>();
  let reportedAt = performance.now();
  const restore = (input: FileInput, analysis: Uint8Array): void => {
    results.set(input, restoreSyntax(v8.deserialize(analysis) as FileAnalysis, input));
    if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = performance.now();
    onFile?.(results.size);
  };

  const queue: { input: FileInput; job: Job; key: string[]; size: number }[] = [];
  for (const input of inputs) {
    const { file, ...rest } = input;
    const job = { ...rest, status: file.status, section: file.span ? sliceLines(diff, file.span).join('\n') : '' };
    // A section names its path and its blobs, and a blob's id stands for its content.
    const key = [
      JSON.stringify([job.section, job.status, job.skipsParsing, [...job.sources.keys()], [...job.oversized]]),
    ];
    const cached = cache.load(key);
    if (cached) restore(input, cached);
    else queue.push({ input, job, key, size: estimateWork(input, job) });
  }

  const work = async (
    take: () => (typeof queue)[number] | undefined,
    run: (job: Job, input: FileInput) => Promise<Uint8Array>,
  ): Promise<void> => {
    for (let next = take(); next; next = take()) {
      const analysis = await run(next.job, next.input);
      signal?.throwIfAborted();
      cache.save(next.key, analysis);
      restore(next.input, analysis);
    }
  };
  const analyzeHere = async (_: Job, input: FileInput): Promise<Uint8Array> => {
    await setImmediate();
    return v8.serialize(await analyzeFile(input, tools.loadParser));
  };

  const worthStarting = Math.floor(sumBy(queue, ({ size }) => size) / BYTES_PER_THREAD) - 1;
  const count = Math.min(MAX_WORKERS, os.availableParallelism() - 1, queue.length - 1, worthStarting);
  const workers = Array.from({ length: count }, () => startWorker<FileWorker>(tools.workerScript));
  // Workers take the large files, so that this thread often has a moment to hand out more.
  queue.sort((a, b) => b.size - a.size);
  const takeLargest = (): (typeof queue)[number] | undefined => (queue[0]?.job.section ? queue.shift() : undefined);
  try {
    await Promise.all([
      ...workers.flatMap(({ call }) =>
        Array.from({ length: JOBS_PER_WORKER }, () => work(takeLargest, (job) => call.analyzeFile(copyBlobs(job)))),
      ),
      work(() => queue.pop(), analyzeHere),
    ]);
  } finally {
    queue.length = 0;
    for (const worker of workers) worker.stop();
  }
  return inputs.map((input) => results.get(input) as FileSyntax);
}

/** Runs on a worker thread. */
export async function runJob({ section, status, ...rest }: Job, loadParser: LoadParser): Promise<Uint8Array> {
  const [file] = parseDiff(section).files;
  return v8.serialize(await analyzeFile({ ...rest, file: { ...(file as DiffFile), status } }, loadParser));
}

/** Blobs are views of one large buffer, all of which would be copied with each of them. */
function copyBlobs(job: Job): Job {
  return { ...job, sources: new Map([...job.sources].map(([id, blob]) => [id, new Uint8Array(blob)])) };
}

function estimateWork({ file, sources, skipsParsing }: FileInput, { section }: Job): number {
  const isParsed = !skipsParsing && SIDES.some((side) => sideLanguage(file, side));
  return section.length + (isParsed ? sumBy([...sources.values()], ({ length }) => length) / 2 : 0);
}
