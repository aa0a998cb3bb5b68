// What a reviewer waits for in a new window with an empty store. The page's clock and the host's are this machine's.
import fs from 'node:fs';
import path from 'node:path';
import { findCodeServer } from '../scripts/lib/code-server.mjs';
import { runInHost } from '../test/support/extension-host.ts';
import { scratch } from '../test/support/scratch.ts';
import { largeRange, usualRange } from './clones.ts';
import { median } from './measure.ts';

const ROUNDS = Number(process.argv[2] ?? 3);

/** Runs in the page, and reports when each thing is first drawn. */
const WATCH = `
  const sights = {
    tree: () => document.querySelector('.part.sidebar .customview-tree .monaco-list-row .monaco-checkbox'),
    folded: () => [...document.querySelectorAll('.view-line')].some((row) => /changed.lines/.test(row.textContent)),
    activation: () =>
      [...document.querySelectorAll('.runtime-extensions-editor .extension')]
        .find((row) => row.querySelector('.name').textContent.toLowerCase().startsWith('abridge'))
        ?.querySelector('.activation-time').textContent,
  };
  // Only the rows in sight are drawn.
  const scrollDown = () =>
    document.querySelector('.runtime-extensions-editor .monaco-list-rows')
      ?.dispatchEvent(new WheelEvent('wheel', { deltaY: 100, wheelDeltaY: -100, bubbles: true }));
  setInterval(scrollDown, 200);
  setInterval(() => {
    for (const [name, look] of Object.entries(sights)) {
      const found = look();
      if (found) delete sights[name], sighted(name, Date.now(), String(found));
    }
  }, 10);`;

async function measure({ folder, range }) {
  const [report, seen] = [path.join(scratch(), 'report.json'), {}];
  const exitCode = await runInHost({
    entry: path.join(import.meta.dirname, 'editor-suite.ts'),
    folder,
    env: { BENCH_RANGE: range, BENCH_REPORT: report, ABRIDGE_HOME: scratch() },
    async watch(page) {
      await page.exposeFunction('sighted', (name, at, text) => (seen[name] = { at, text }));
      await page.addInitScript(WATCH);
    },
  });
  if (exitCode !== 0) throw new Error('The run in the extension host failed.');
  const { started, longestBlock } = JSON.parse(fs.readFileSync(report, 'utf8'));
  return {
    activation: Number(/\d+/.exec(seen.activation.text)[0]),
    tree: seen.tree.at - started,
    folded: seen.folded.at - started,
    'longest block': Math.round(longestBlock),
  };
}

if (!findCodeServer()) throw new Error('This benchmark needs code-server, or micromamba to install it.');
const rows = {};
for (const [name, change] of Object.entries({ flask: usualRange(), gofr: largeRange() })) {
  const runs = [];
  while (runs.length < ROUNDS) runs.push(await measure(change));
  rows[`${name}, in ms`] = Object.fromEntries(
    Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]),
  );
}
console.table(rows);
