// Gets the analysis of each file of a diff: from the cache, from a worker thread, or from this thread.
import os from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { sumBy } from '../../core/common/collections.ts';
import { SIDES, sliceLines, type Diff, type DiffFile } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { encodeText } from '../../core/diff/text.ts';
import { analyzeFile, restoreSyntax } from '../../core/fold/analyze-file.ts';
import type { FileAnalysis } from '../../core/syntax/flatten.ts';
import type { FileSyntax } from '../../core/syntax/model.ts';
import type { LoadParser } from '../../core/syntax/parsers.ts';
import { sideLanguage, type FileInput } from '../../core/syntax/read-syntax.ts';
import { Cache, type CacheKey } from '../store/cache.ts';
import { startThread, type WorkerHandle } from './rpc.ts';

export interface FileWorker {
  /** The file comes as its section of the diff, since text crosses threads far faster than parsed rows do. */
  analyzeFile(section: string, status: DiffFile['status'], input: Omit<FileInput, 'file'>): Promise<string>;
  save(cacheRoots: readonly string[], entries: readonly (readonly [CacheKey, string])[]): Promise<void>;
}

interface AnalysisOptions {
  readonly loadParser: LoadParser;
  readonly workerScript: string;
  readonly cacheRoots: readonly string[];
  readonly signal?: AbortSignal;
  readonly onFile?: (done: number) => void;
}

interface Job {
  readonly input: FileInput;
  readonly section: string;
  readonly key: CacheKey;
  readonly size: number;
}

/** With less source than this for each, a thread costs more to start than it saves. */
const BYTES_PER_THREAD = 600_000;
const MAX_WORKERS = 3;
/** A worker gets its next job only when this thread has a moment, so it is kept several ahead. */
const JOBS_PER_WORKER = 4;
const PROGRESS_EVERY_MS = 100;

/** Hands the files to `use`. Meanwhile a worker, if there is one, writes their analyses to the cache. */
export async function withAnalyzedFiles<T>(
  diff: Diff,
  inputs: readonly FileInput[],
  { loadParser, workerScript, cacheRoots, signal, onFile }: AnalysisOptions,
  use: (files: FileSyntax[]) => T,
): Promise<T> {
  const cache = new Cache(cacheRoots);
  const results = new Map<FileInput, FileSyntax>();
  let reportedAt = performance.now();
  const restore = (input: FileInput, json: string): void => {
    results.set(input, restoreSyntax(JSON.parse(json) as FileAnalysis, input));
    if (performance.now() - reportedAt < PROGRESS_EVERY_MS) return;
    reportedAt = performance.now();
    onFile?.(results.size);
  };

  const queue: Job[] = [];
  for (const job of inputs.map((input) => createJob(diff, input))) {
    const cached = cache.load(job.key);
    if (cached) restore(job.input, cached);
    else queue.push(job);
  }
  const fresh: [CacheKey, string][] = [];
  const work = async (take: () => Job | undefined, run: (job: Job) => Promise<string>): Promise<void> => {
    for (let job = take(); job; job = take()) {
      const json = await run(job);
      signal?.throwIfAborted();
      fresh.push([job.key, json]);
      restore(job.input, json);
    }
  };
  const analyzeHere = async ({ input }: Job): Promise<string> => {
    await setImmediate();
    return JSON.stringify(await analyzeFile(input, loadParser));
  };

  const worthStarting = Math.floor(sumBy(queue, ({ size }) => size) / BYTES_PER_THREAD) - 1;
  const length = Math.min(MAX_WORKERS, os.availableParallelism() - 1, queue.length - 1, worthStarting);
  const workers = Array.from({ length }, () => startThread<FileWorker>(workerScript));
  // Workers take the large files, so that this thread often has a moment to hand out more.
  queue.sort((a, b) => b.size - a.size);
  const takeLargest = (): Job | undefined => (queue[0]?.section ? queue.shift() : undefined);
  const lanes = workers.flatMap((worker) => new Array<WorkerHandle<FileWorker>>(JOBS_PER_WORKER).fill(worker));
  try {
    await Promise.all([
      ...lanes.map((worker) => work(takeLargest, (job) => sendJob(worker, job))),
      work(() => queue.pop(), analyzeHere),
    ]);
    const saving = workers[0]?.call.save(cacheRoots, fresh) ?? cache.saveAll(fresh);
    const [result] = await Promise.all([
      setImmediate().then(() => use(inputs.map((input) => results.get(input) as FileSyntax))),
      saving,
    ]);
    return result;
  } finally {
    queue.length = 0;
    for (const worker of workers) worker.stop();
  }
}

export function createFileWorker(loadParser: LoadParser): FileWorker {
  return {
    async analyzeFile(section, status, input) {
      const file = { ...(parseDiff(section).files[0] as DiffFile), status };
      return JSON.stringify(await analyzeFile({ ...input, file }, loadParser));
    },
    save: (cacheRoots, entries) => new Cache(cacheRoots).saveAll(entries),
  };
}

function createJob(diff: Diff, input: FileInput): Job {
  const { file, sources, oversized, skipsParsing } = input;
  const section = file.span ? `${sliceLines(diff, file.span).join('\n')}\n` : '';
  // A section names its path and its blobs, and a blob's id stands for its content.
  const key = Cache.key(
    encodeText(section),
    JSON.stringify([file.status, skipsParsing, [...sources.keys()], [...oversized]]),
  );
  const isParsed = !skipsParsing && SIDES.some((side) => sideLanguage(file, side));
  const size = section.length + (isParsed ? sumBy([...sources.values()], (blob) => blob.length) / 2 : 0);
  return { input, section, key, size };
}

function sendJob({ call }: WorkerHandle<FileWorker>, { section, input: { file, ...input } }: Job): Promise<string> {
  // Blobs are views of one large buffer, all of which would be copied with each of them.
  const sources = new Map([...input.sources].map(([id, blob]) => [id, new Uint8Array(blob)]));
  return call.analyzeFile(section, file.status, { ...input, sources });
}
