// A sketch is a file's change, drawn as diff rows. The second column says what becomes of a changed row:
// a space for shown, `~` for folded, `?` for either, and `!` for hidden by a plan and put back by a guard.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileRows, isChange, rowSide } from '../../../src/core/diff/model.ts';
import { readPatch, readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { text } from '../../support/text.ts';

/** Rows with one prefix. An argument may hold several lines. */
const marked =
  (prefix) =>
  (...rows) =>
    rows.flat(Infinity).flatMap((row) => row.split('\n').map((line) => prefix + line));
export const same = marked('  ');
export const added = marked('+ ');
export const removed = marked('- ');
export const addedFolded = marked('+~');
export const removedFolded = marked('-~');

/** A row with no prefix of its own after a line break would be a slip in the sketch. */
function rowsOn(side, sketch) {
  const rows = [sketch].flat(Infinity).flatMap((row) => row.split('\n'));
  for (const row of rows) assert.match(row, /^(?: {2}|[-+][ ~?!])/);
  return rows.filter((row) => row[0] !== (side === 'old' ? '+' : '-'));
}

export function filesOf(sketches) {
  const textOf = (rows) => (rows.length > 0 ? text(rows.map((row) => row.slice(2))) : null);
  return Object.fromEntries(
    Object.entries(sketches).map(([path, sketch]) => [
      path,
      ['old', 'new'].map((side) => textOf(rowsOn(side, sketch))),
    ]),
  );
}

/** Each changed row of the sketches, with the row of the reading that it became. */
export function marksIn({ abridged }, sketches) {
  const marks = Object.entries(sketches).flatMap(([path, sketch]) =>
    ['old', 'new'].flatMap((side) => {
      const file = abridged.diff.files.find(
        (each) => (side === 'old' ? (each.oldPath ?? each.path) : each.path) === path,
      );
      const rows = file ? fileRows(file).filter((row) => isChange(row) && rowSide(row) === side) : [];
      return rowsOn(side, sketch).flatMap((drawn, index) => {
        if (drawn[0] === ' ' || drawn[1] === '?') return [];
        const row = rows.find((each) => each[side] === index + 1);
        assert.ok(row, `git does not see a change at ${path}: ${drawn}`);
        return { mark: drawn[1], label: `${path}: ${drawn}`, row };
      });
    }),
  );
  assert.notEqual(marks.length, 0, 'the sketch expects nothing');
  return marks;
}

/** With no reason, only checks that what should be shown is. */
export function assertAsDrawn(reading, sketches, reason) {
  const wrong = marksIn(reading, sketches).flatMap(({ mark, label, row }) => {
    const actual = reading.abridged.omissionAt(row)?.reason;
    const isRight = mark === '~' ? !reason || actual === reason : !actual;
    return isRight ? [] : `${label} is ${actual ? `folded as ${actual}` : 'shown'}`;
  });
  assert.deepEqual(wrong, [], `in the ${reading.capture.repository ? 'repository' : 'patch'}:\n${wrong.join('\n')}`);
}

const env = cleanEnv();
const sharedRepo = once(() => Repo.init(null));
let changes = 0;

/** Writes both commits with one call to git, since starting processes is most of these tests' time. */
export function commitChange(files) {
  const [repo, tip] = [sharedRepo(), `change${changes++}`];
  const commit = (side) => [
    `commit refs/heads/${tip}\ncommitter Example <dev@example.invalid> 1700000000 +0000\ndata 0\ndeleteall`,
    Object.entries(files).flatMap(([path, { [side]: content }]) =>
      content === null ? [] : `M 100644 inline ${path}\ndata ${Buffer.byteLength(content)}\n${content}`,
    ),
  ];
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.folder, env, input: text(commit(0), commit(1)) });
  return (options) => readRepo(repo, `${tip}~..${tip}`, options);
}

export const patchOf = ({ capture }) => capture.snapshot.bytes;

/** For what only whole files, or the base's other files, can show. */
export async function checkInRepo(reason, sketches, settings) {
  const reading = await commitChange(filesOf(sketches))(settings);
  assertAsDrawn(reading, sketches, reason);
  return reading;
}

/** A patch may fold less than its repository does, but not more. */
export async function check(reason, sketches, settings) {
  const reading = await checkInRepo(reason, sketches, settings);
  assertAsDrawn(await readPatch(patchOf(reading), settings), sketches);
  return reading;
}

/** Sketches by name, each in a folder of its own so that they can share a repository. */
export function inFolders(table) {
  return Object.entries(table).map(([name, sketches], index) => [
    name,
    Object.fromEntries(Object.entries(sketches).map(([path, sketch]) => [`case${index}/${path}`, sketch])),
  ]);
}

export const commitCases = (cases) => commitChange(filesOf(Object.assign({}, ...cases.map(([, each]) => each))));

export function once(make) {
  let made;
  return () => (made ??= make());
}

/** One test for each entry. They are read as one change, so they must not resemble each other. */
export function checkEach(reason, table) {
  const cases = inFolders(table);
  const read = once(async () => {
    const whole = await commitCases(cases)();
    return [whole, await readPatch(patchOf(whole))];
  });
  for (const [name, sketches] of cases) {
    it(name, async () => {
      const [whole, patch] = await read();
      assertAsDrawn(whole, sketches, reason);
      assertAsDrawn(patch, sketches);
    });
  }
}

export const fileIn = ({ json }, path) => json.files.find((file) => file.path === path);
export const remarksIn = ({ json }, kind) =>
  json.files.flatMap(({ path, remarks }) => remarks.flatMap((each) => (each.kind === kind ? { path, ...each } : [])));
