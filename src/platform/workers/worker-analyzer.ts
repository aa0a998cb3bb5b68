import { diffText, type Span } from '../../core/diff/model.ts';
import type { Folds } from '../../core/reading/folds.ts';
import type { Analyzer, FoldRequest, Highlights, SourceRequest, Watcher } from './analyzer.ts';
import { startProcess, type WorkerHandle } from './rpc.ts';
import type { FoldClient, FoldWorker } from './worker.ts';

const REPLACED = new Error('The worker was replaced.');

/** Keeps parsing out of the extension host, which every extension shares. */
export class WorkerAnalyzer implements Analyzer {
  private readonly watchers = new Map<number, Watcher>();
  private worker: WorkerHandle<FoldWorker> | undefined;
  private nextId = 0;

  constructor(private readonly script: string) {}

  /** Call this early, so that the process starts while git is still at work. */
  start(): WorkerHandle<FoldWorker> {
    if (this.worker && !this.worker.call.$closed) return this.worker;
    const client: FoldClient = { onFile: (id, done) => this.watchers.get(id)?.onFile?.(done) };
    return (this.worker = startProcess(this.script, client));
  }

  async fold({ diff, ...request }: FoldRequest, watcher: Watcher): Promise<Folds> {
    const id = this.nextId++;
    this.watchers.set(id, watcher);
    try {
      return await this.ask(({ call }) => call.fold(diffText(diff), request, id), watcher.signal);
    } finally {
      this.watchers.delete(id);
    }
  }

  highlight(request: SourceRequest): Promise<Highlights> {
    return this.ask(({ call }) => call.highlight(request));
  }

  listDeclarations(request: SourceRequest): Promise<Span[]> {
    return this.ask(({ call }) => call.listDeclarations(request));
  }

  dispose(): void {
    this.worker?.stop();
  }

  /** A busy worker cannot be asked to stop, so a cancel replaces it, and the other calls are made again. */
  private async ask<T>(send: (worker: WorkerHandle<FoldWorker>) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const cancel = (): void => this.worker?.stop(REPLACED);
    signal?.addEventListener('abort', cancel);
    try {
      for (;;) {
        signal?.throwIfAborted();
        try {
          return await send(this.start());
        } catch (error) {
          if (error !== REPLACED) throw error;
        }
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }
}
