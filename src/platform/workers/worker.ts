// The script of the threads that analyse files, and of the process in which the editor folds.
import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { parseDiff } from '../../core/diff/parse.ts';
import type { Folds } from '../../core/reading/folds.ts';
import { createFileWorker, type FileWorker } from './analyze-files.ts';
import { LocalAnalyzer, type Analyzer, type FoldRequest } from './analyzer.ts';
import { serve } from './rpc.ts';
import { tuneForDiff, tuneForGrammars } from './tuning.ts';

export interface FoldWorker extends Omit<Analyzer, 'fold'> {
  /** The diff comes as text, which is sent far faster than parsed rows are. `id` is passed back to `onFile`. */
  fold(text: string, request: Omit<FoldRequest, 'diff'>, id: number): Promise<Folds>;
}

export interface FoldClient {
  onFile(id: number, done: number): void;
}

const analyzer = new LocalAnalyzer(path.join(__dirname, 'wasm'), isMainThread ? tuneForGrammars : undefined);
const client = serve<FoldClient>({
  ...createFileWorker(analyzer.loadParser),
  highlight: (request) => analyzer.highlight(request),
  listDeclarations: (request) => analyzer.listDeclarations(request),
  fold(text, request, id): Promise<Folds> {
    tuneForDiff(text.length);
    const onFile = (done: number): void => void client.onFile.asEvent(id, done);
    return analyzer.fold({ ...request, diff: parseDiff(text) }, { onFile });
  },
} satisfies FileWorker & FoldWorker);
