// Parses a large change on other threads, while this one reads what they have finished.
import os from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ParsedFile, ParseJob } from '../../core/syntax/parse-file.ts';

/** Below this much source for each, a thread costs more to start than it saves. */
const BYTES_PER_THREAD = 400_000;
const MAX_THREADS = 3;

export class ParseThreads {
  private readonly workers: Worker[] = [];
  private readonly waiting = new Map<Worker, { resolve(file: ParsedFile): void; reject(error: Error): void }[]>();
  private sent = 0;

  /** Undefined if this thread had better do it all. */
  static for(bytes: number, distDir: string): ParseThreads | undefined {
    const count = Math.min(MAX_THREADS, os.availableParallelism() - 1, Math.floor(bytes / BYTES_PER_THREAD));
    return count > 0 ? new ParseThreads(count, path.join(distDir, 'parse-worker.cjs')) : undefined;
  }

  private constructor(count: number, script: string) {
    while (this.workers.length < count) {
      const worker = new Worker(script);
      this.workers.push(worker);
      this.waiting.set(worker, []);
      worker.on('message', (file: ParsedFile) => this.waiting.get(worker)?.shift()?.resolve(file));
      worker.on('error', (error: Error) => this.waiting.get(worker)?.forEach((job) => job.reject(error)));
    }
  }

  parse(job: ParseJob): Promise<ParsedFile> {
    const worker = this.workers[this.sent++ % this.workers.length] as Worker;
    const parsed = new Promise<ParsedFile>((resolve, reject) => this.waiting.get(worker)?.push({ resolve, reject }));
    // Only the first failure is awaited.
    parsed.catch(() => undefined);
    worker.postMessage(job);
    return parsed;
  }

  close(): void {
    for (const worker of this.workers) void worker.terminate();
  }
}
