// npx tsx bench/transcript-memory.ts [SHAPE…]: the command's peak memory on a 200 MB transcript.
import fs from 'node:fs';
import path from 'node:path';
import { Repo } from '../test/support/repository.ts';
import { scratch } from '../test/support/scratch.ts';
import { claudeCode, codex, copilotRequest, pi } from '../test/support/transcripts.ts';
import { measureCommand } from './measure.ts';

const MB = 2 ** 20;
const FILE_BYTES = 200 * MB;
const MAX_RSS = 300 * MB;

/** The arrow makes V8 keep two bytes for each character. */
const code = (bytes, round) =>
  Array.from(
    { length: Math.ceil(bytes / 48) },
    (_, line) => `const value${line} = compute(${round}, ${line}); // → a note\n`,
  )
    .join('')
    .slice(0, bytes);

const drained = (builder) => {
  const text = builder.toString();
  builder.records = [];
  return text;
};

const smallCalls = (builder) => (round) => {
  if (round % 20 === 0) builder.prompt(`Make change ${round}.`);
  builder.read(`src/part${round % 5000}.ts`, `const a = ${round};\n`);
  builder.edit(`src/part${round % 5000}.ts`, `const a = ${round};`, `const a = ${round + 1};`);
  return drained(builder.bash(`npm test -- part${round}`, { output: `${round} passing` }));
};
const request = (round) =>
  JSON.stringify(
    copilotRequest(round, 'Add it.', [['create_file', { filePath: `/shop/${round}.ts`, content: code(4000, round) }]]),
  );

/** Each makes a function that gives the next piece of the file. */
const SHAPES = {
  'claude-small': () => smallCalls(claudeCode()),
  'claude-outputs':
    (builder = claudeCode()) =>
    (round) =>
      drained(builder.prompt(code(20_000, round)).bash(`make step${round}`, { output: code(20_000, round) })),
  'claude-huge-reads':
    (builder = claudeCode()) =>
    (round) =>
      drained(builder.read('big.ts', code(10 * MB, round))),
  'claude-huge-writes':
    (builder = claudeCode()) =>
    (round) =>
      drained(builder.write('big.ts', code(11 * MB, round))),
  'claude-over-long':
    (builder = claudeCode()) =>
    (round) =>
      drained(builder.bash('make', { output: code(50 * MB, round) })),
  'codex-small':
    (builder = codex()) =>
    (round) =>
      drained(builder.exec(`sed -n 1,${round + 1}p src/part${round % 5000}.ts`, 0, 'text')),
  'pi-small': () => smallCalls(pi()),
  'copilot-log': () => (round) =>
    `${round === 0 ? '{"kind":0,"v":{"sessionId":"s","requests":[]}}\n' : ''}{"kind":2,"k":["requests"],"v":[${request(round)}]}\n`,
  'copilot-document': () => (round) =>
    `${round === 0 ? '{"version":3,"sessionId":"s","requests":[' : ','}${request(round)}`,
};

function generate(file, next, ending) {
  const handle = fs.openSync(file, 'w');
  let size = 0;
  for (let round = 0; size < FILE_BYTES; round++) size += fs.writeSync(handle, next(round));
  fs.writeSync(handle, ending);
  fs.closeSync(handle);
}

const file = path.join(scratch(), 'transcript.jsonl');
const repo = Repo.withBranch({ 'a.ts': ['const a = 0;\n', 'const a = 1;\n'] });
const IMPORT = ['reads', 'import', file, '--repository', 'shop', '--revision', 'v1', '--run', 'run'];

const chosen = process.argv.slice(2);
const rows = {};
for (const [shape, start] of Object.entries(SHAPES)) {
  if (chosen.length > 0 && !chosen.includes(shape)) continue;
  generate(file, start(), shape === 'copilot-document' ? ']}' : '');
  const imported = measureCommand(IMPORT, repo.folder);
  const traced = measureCommand(['trace', '--transcript', file], repo.folder);
  rows[shape] = {
    'import MB': Math.round(imported.bytes / MB),
    'import s': Math.round(imported.ms / 1000),
    'trace MB': Math.round(traced.bytes / MB),
    'trace s': Math.round(traced.ms / 1000),
  };
}
console.table(rows);
if (Object.values(rows).some((row) => row['import MB'] * MB > MAX_RSS)) process.exitCode = 1;
