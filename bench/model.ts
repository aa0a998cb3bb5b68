// npm run bench:model [-- PATCH…]: what refinement sends, with a stand-in model on a loopback server.
import fs from 'node:fs';
import path from 'node:path';
import { code, statement } from '../test/support/made-up-code.ts';
import { readPatch, readRepo } from '../test/support/reading.ts';
import { Refiner } from '../test/support/refining.ts';
import { Repo } from '../test/support/repository.ts';

const FILES = 40;
const MIN_PARTITIONS = 6;
const MAX_SENT_AGAIN = 2;
const MAX_REQUEST_BYTES = 100_000;
/** About 16 KB. With the file itself, that is most of a partition. */
const GROWTH_FUNCTIONS = 40;
/** About 48 KB, which no two partitions can hold with the file's neighbours. */
const OUTGROWING_FUNCTIONS = 120;

function report(what, value, isMet, target) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${what}: ${value} (${target})`);
  if (!isMet) process.exitCode = 1;
}

/** Sources and their tests, of uneven sizes. Every other source is new. */
function branchFiles() {
  const entries = Array.from({ length: FILES }, (_, index) => {
    const subject = `area${index % 3}/part${index >> 1}`;
    const name = index % 2 === 0 ? `src/${subject}.ts` : `test/${subject.replace(/\d/, '')}.test.ts`;
    const before = index % 4 === 0 ? code(`base ${name}`, 3) : null;
    return [name, [before, (before ?? '') + code(name, 3 + ((index * 5) % 14))]];
  });
  return Object.fromEntries(entries);
}

async function measureReuse(refiner) {
  const files = branchFiles();
  const repo = Repo.withBranch(files);
  const refine = async () => refiner.refine(await readRepo(repo));
  const first = await refine();
  const { length } = first.partitions;
  report(`partitions of a ${FILES}-file branch`, length, length >= MIN_PARTITIONS, `at least ${MIN_PARTITIONS}`);
  const { calls } = (await refine()).receipt.usage;
  report('calls of an unchanged rerun', calls, calls === 0, 'none');

  /** Each commit is measured against the first run alone. */
  const sentAfter = async (name, text) => {
    repo.commit({ [name]: text });
    const { run, requests } = await refine();
    fs.rmSync(refiner.stored('runs', run), { recursive: true });
    repo.git('reset', '-q', '--hard', 'HEAD~');
    return requests.length;
  };
  const commits = {
    'one more line': (name, text) => text.replace(/\}\n$/, `  ${statement(`more ${name}`)}\n}\n`),
    [`${GROWTH_FUNCTIONS * 10} more lines`]: (name, text) => text + code(`growth ${name}`, GROWTH_FUNCTIONS),
  };
  for (const [what, change] of Object.entries(commits)) {
    const sent = [];
    for (const [name, [, text]] of Object.entries(files)) sent.push(await sentAfter(name, change(name, text)));
    const worst = Math.max(...sent);
    const isMet = worst <= MAX_SENT_AGAIN && Math.min(...sent) > 0;
    report(
      `partitions sent again for ${what} in one file, worst of ${FILES}`,
      worst,
      isMet,
      `at most ${MAX_SENT_AGAIN}`,
    );
  }

  const [[name, [, text]]] = Object.entries(files);
  const outgrown = await sentAfter(name, text + code('outgrown', OUTGROWING_FUNCTIONS));
  console.log(
    `       partitions sent again for ${OUTGROWING_FUNCTIONS * 10} more lines in one file: ${outgrown} (no target)`,
  );

  repo.git('checkout', '-q', 'main');
  const existing = Object.entries(files).filter(([, [before]]) => before);
  repo.commit(Object.fromEntries(existing.map(([name, [before]]) => [name, code(`above ${name}`) + before])));
  repo.git('rebase', '-q', 'main', 'topic');
  const rebased = (await refine()).requests.length;
  report(`partitions sent again after a rebase that shifts ${existing.length} files`, rebased, rebased === 0, 'none');
}

async function measureBytes(refiner, patches) {
  let total = 0;
  for (const patch of patches) {
    const { requests, receipt } = await refiner.refine(await readPatch(fs.readFileSync(patch)), { reuse: false });
    if (receipt.outcome !== 'complete') throw new Error(`${patch}: ${receipt.diagnostics[0].message}`);
    const bytes = requests.reduce((sum, request) => sum + request.bytes, 0);
    console.log(`       ${path.basename(patch)}: ${bytes} bytes, requests: ${requests.length}`);
    total += bytes;
  }
  report('request bytes in all', total, total <= MAX_REQUEST_BYTES, `at most ${MAX_REQUEST_BYTES}`);
}

const patches = process.argv.slice(2);
const refiner = await Refiner.start();
try {
  await measureReuse(refiner);
  if (patches.length > 0) await measureBytes(refiner, patches);
} finally {
  await refiner.server.close();
}
