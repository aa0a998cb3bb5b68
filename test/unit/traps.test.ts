import assert from 'node:assert/strict';
import { rules as disguised } from '../fixtures/disguised-changes.mjs';
import { rules as moreDisguised } from '../fixtures/more-disguised-changes.mjs';
import { plans, rules } from '../fixtures/trap-cases.mjs';
import { readPatch, refusal } from '../support/reading.ts';
import { commitChange, patchOf } from './rules/sketch.ts';

/** Every changed row is either printed or listed as omitted. */
function assertAccounted({ json, shown, hidden }, diff) {
  const changed = diff.split('\n').filter((row) => /^[-+](?!-- |\+\+ )/.test(row));
  assert.deepEqual([...shown, ...hidden()].sort(), changed.sort());
  const printed = json.text.split('\n').map((row) => row.trimEnd());
  for (const row of shown.filter((each) => !/\p{Cf}/u.test(each))) {
    assert.ok(printed.includes(row.trimEnd()), `${row} is not printed`);
  }
  const listed = json.files.flatMap((file) => file.omitted).flatMap((omission) => [...omission.old, ...omission.new]);
  assert.equal(
    listed.reduce((sum, [start, end]) => sum + end - start + 1, 0),
    hidden().length,
  );
}

async function check({ files, show = [], says, plan, refused }) {
  const readInRepo = commitChange(files);
  const unplanned = await readInRepo();
  const diff = Buffer.from(patchOf(unplanned)).toString();
  const at = (start) => {
    const index = diff.split('\n').findIndex((row) => row.startsWith(start));
    assert.ok(index >= 0, `the diff has no row ${start}`);
    return index + 1;
  };
  const options = { plan: plan && { remove: [], replace: [], fold: [], ...plan(at) } };
  const sources = {
    repository: async () => (plan ? readInRepo(options) : unplanned),
    patch: () => readPatch(diff, options),
  };
  for (const [source, read] of Object.entries(sources)) {
    if (refused) {
      await assert.rejects(read, refusal('invalid_plan'));
      continue;
    }
    const reading = await read();
    assertAccounted(reading, diff);
    if (says) assert.match(reading.json.text, says);
    const hidden = show.filter((start) => !reading.shown.some((row) => row.startsWith(start)));
    assert.deepEqual(hidden, [], `hidden in the ${source}`);
  }
}

describe('a change that only looks mechanical', () => {
  for (const [name, trap] of Object.entries({ ...rules, ...disguised })) it(name, () => check(trap));
});

describe('a second such change', () => {
  for (const [name, trap] of Object.entries(moreDisguised)) it(name, () => check(trap));
});

describe('a plan that misleads', () => {
  for (const [name, trap] of Object.entries(plans)) it(name, () => check(trap));
});
