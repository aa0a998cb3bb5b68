import path from 'node:path';
import { parentPort } from 'node:worker_threads';
import { parseFile, type ParseJob } from '../../core/syntax/parse-file.ts';
import { Parsers } from '../../core/syntax/parsers.ts';

const parsers = new Parsers(path.join(__dirname, 'wasm'));
let turn = Promise.resolve();

// Answers go back in the order of their jobs. A failure is unhandled, and so ends the thread with an error.
parentPort?.on('message', (job: ParseJob) => {
  turn = turn.then(async () => parentPort?.postMessage(await parseFile(job, parsers)));
});
