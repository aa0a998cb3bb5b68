// The script of the threads that analyse files, and of the one on which the editor folds.
import path from 'node:path';
import { parseDiff } from '../../core/diff/parse.ts';
import type { Folds } from '../../core/reading/folds.ts';
import { createFileWorker, type FileWorker } from './analyze-files.ts';
import { LocalAnalyzer, type Analyzer, type FoldRequest } from './analyzer.ts';
import { serve } from './rpc.ts';

export interface FoldWorker extends Omit<Analyzer, 'fold'> {
  /** The diff comes as text, which crosses threads far faster than parsed rows do. `id` is passed back to `onFile`. */
  fold(text: string, request: Omit<FoldRequest, 'diff'>, id: number): Promise<Folds>;
}

export interface FoldClient {
  onFile(id: number, done: number): void;
}

const analyzer = new LocalAnalyzer(path.join(__dirname, 'wasm'));
const client = serve<FoldClient>({
  ...createFileWorker(analyzer.loadParser),
  highlight: (request) => analyzer.highlight(request),
  listDeclarations: (request) => analyzer.listDeclarations(request),
  fold: (text, request, id): Promise<Folds> =>
    analyzer.fold({ ...request, diff: parseDiff(text) }, { onFile: (done) => void client.onFile.asEvent(id, done) }),
} satisfies FileWorker & FoldWorker);
