// The command on a large range, beside git diff and delta in the same run.
import { execFileSync } from 'node:child_process';
import which from 'which';
import { cleanEnv, scratch } from '../test/support/scratch.ts';
import { largeRange, usualRange } from './clones.ts';
import { measureCommand, median, megabytes } from './measure.ts';

const ROUNDS = 7;

const { folder, range } = largeRange();
const flask = usualRange();
const delta = which.sync('delta', { nothrow: true });
if (!delta) throw new Error('Put delta on PATH: it is git-delta on conda-forge.');

const [base, head] = range.split('..');
const git = (...args) => execFileSync('git', args, { cwd: folder, env: cleanEnv(), encoding: 'utf8' });
/** The latest earlier commit that differs from the head in a few files. */
const earlier = git('rev-list', head)
  .split('\n')
  .find((commit) => /^ [1-9] files? changed/.test(git('diff', '--shortstat', commit, head)));

function inShell(script) {
  const started = performance.now();
  execFileSync('sh', ['-c', script, 'sh', range, delta], { cwd: folder, env: cleanEnv(), maxBuffer: 2 ** 30 });
  return { ms: performance.now() - started };
}

const rounds = Array.from({ length: ROUNDS }, () => {
  const store = scratch();
  const behind = scratch();
  measureCommand([`${base}..${earlier}`], folder, behind);
  return {
    'git diff': inShell('git diff -M "$1"'),
    'git diff | delta': inShell('git diff -M "$1" | "$2"'),
    inventory: measureCommand(['inventory', '--json', range], folder),
    'reading diff': measureCommand([range], folder, store),
    'after one more commit': measureCommand([range], folder, behind),
    'the same again': measureCommand([range], folder, store),
    flask: measureCommand([flask.range], flask.folder),
  };
});

const rowOf = (name) => ({
  ms: Math.round(median(rounds.map((round) => round[name].ms))),
  'times git diff': Number(median(rounds.map((round) => round[name].ms / round['git diff'].ms)).toFixed(1)),
  ...(rounds[0][name].bytes && { 'peak MB': megabytes(Math.max(...rounds.map((round) => round[name].bytes))) }),
});
console.table(Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, rowOf(name)])));
