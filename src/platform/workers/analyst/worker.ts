import path from 'node:path';
import { parentPort } from 'node:worker_threads';
import { errorMessage } from '../../../core/common/errors.ts';
import { parseDiff } from '../../../core/diff/parse.ts';
import { LocalAnalyzer } from '../analyzer.ts';
import type { Answer, Question } from './protocol.ts';

const analyzer = new LocalAnalyzer(path.join(__dirname, 'wasm'));

function answer(message: Answer): void {
  parentPort?.postMessage(message);
}

async function work({ id, job }: Question): Promise<void> {
  try {
    const onFile = (done: number): void => answer({ id, kind: 'progress', done });
    const result =
      job.kind === 'analyze'
        ? await analyzer.fold({ ...job, diff: parseDiff(job.text) }, { onFile })
        : await analyzer.highlight(job);
    answer({ id, kind: 'result', result });
  } catch (error) {
    answer({ id, kind: 'error', message: errorMessage(error) });
  }
}

parentPort?.on('message', (question: Question) => void work(question));
