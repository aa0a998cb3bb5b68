import { Worker } from 'node:worker_threads';
import { diffText } from '../../../core/diff/model.ts';
import type { Folds } from '../../../core/reading/folds.ts';
import type { Analyzer, FoldRequest, HighlightRequest, Highlights, Watcher } from '../analyzer.ts';
import type { Answer, Job, Question, Results } from './protocol.ts';

interface Pending {
  readonly question: Question;
  readonly settle: (answer: Answer) => void;
}

/** Keeps parsing off the extension host's thread, which every extension shares. */
export class WorkerAnalyzer implements Analyzer {
  private readonly pending = new Map<number, Pending>();
  private worker: Worker | undefined;
  private nextId = 0;

  constructor(private readonly script: string) {}

  /** Lets the thread start while git is still at work. */
  start(): Worker {
    if (this.worker) return this.worker;
    const worker = new Worker(this.script);
    worker.on('message', (answer: Answer) => this.pending.get(answer.id)?.settle(answer));
    worker.on('error', ({ message }: Error) => {
      this.worker = undefined;
      for (const [id, { settle }] of this.pending) settle({ id, kind: 'error', message });
    });
    return (this.worker = worker);
  }

  fold({ diff, ...request }: FoldRequest, watcher: Watcher): Promise<Folds> {
    return this.ask({ kind: 'analyze', text: diffText(diff), ...request }, watcher);
  }

  highlight(request: HighlightRequest): Promise<Highlights> {
    return this.ask({ kind: 'highlight', ...request }, {});
  }

  dispose(): void {
    void this.worker
      ?.removeAllListeners('error')
      .on('error', () => undefined)
      .terminate();
    this.worker = undefined;
  }

  private ask<Kind extends Job['kind']>(
    job: Job & { kind: Kind },
    { signal, onFile }: Watcher,
  ): Promise<Results[Kind]> {
    signal?.throwIfAborted();
    const question = { id: this.nextId++, job };
    return new Promise((resolve, reject) => {
      const finish = (): void => {
        this.pending.delete(question.id);
        signal?.removeEventListener('abort', cancel);
      };
      // A busy thread cannot be asked to stop, so it is replaced and its other work is sent again.
      const cancel = (): void => {
        finish();
        this.dispose();
        for (const other of this.pending.values()) this.start().postMessage(other.question);
        reject(new DOMException('Cancelled', 'AbortError'));
      };
      const settle = (answer: Answer): void => {
        if (answer.kind === 'progress') return onFile?.(answer.done);
        finish();
        if (answer.kind === 'result') resolve(answer.result as Results[Kind]);
        else reject(new Error(answer.message));
      };
      signal?.addEventListener('abort', cancel);
      this.pending.set(question.id, { question, settle });
      this.start().postMessage(question);
    });
  }
}
