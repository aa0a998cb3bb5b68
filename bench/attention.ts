// npm run bench:comments [-- OWNER/NAME…]: how much is hidden, and how many places that drew a review comment stay visible.
import fc from 'fast-check';
import { fileRows, isBlank, isChange, rowSide } from '../src/core/diff/model.ts';
import { parseDiff } from '../src/core/diff/parse.ts';
import { readRepo } from '../test/support/reading.ts';
import { loadPulls } from './dataset.ts';

const RANDOM_ROUNDS = 20;
const RANDOM_RUN_LINES = 10;

const keyOf = ({ path, side, line }) => `${path} ${side} ${line}`;
const percent = (part, whole) => (whole === 0 ? '' : `${((100 * part) / whole).toFixed(1)}%`);

/** Changed lines that are not blank. */
function linesOf(diff) {
  return diff.files.flatMap((file) =>
    fileRows(file).flatMap((row) =>
      isChange(row) && !isBlank(row) ? { path: file.path, side: rowSide(row), line: row[rowSide(row)], row } : [],
    ),
  );
}

class Score {
  totals = { hidden: [0, 0], bytes: [0, 0], serious: [0, 0], all: [0, 0] };

  add(name, part, whole = 1) {
    this.totals[name] = [this.totals[name][0] + Number(part), this.totals[name][1] + whole];
  }

  /** A place is visible when at least half of its changed lines are. Returns the comments that are not. */
  record({ comments }, lines, isShown) {
    this.add('hidden', lines.filter((line) => !isShown(line)).length, lines.length);
    return comments.filter(({ path, side, from_line: from, to_line: to, category }) => {
      const wanted = side === 'left' ? 'old' : 'new';
      const place = lines.filter(
        (line) => line.path === path && line.side === wanted && from <= line.line && line.line <= to,
      );
      if (place.length === 0) return false;
      const visible = 2 * place.filter(isShown).length >= place.length;
      this.add('all', visible);
      if (!category.startsWith('Maintainability')) this.add('serious', visible);
      return !visible;
    });
  }

  get row() {
    const { hidden, bytes, serious, all } = this.totals;
    return {
      'lines hidden': percent(...hidden),
      'bytes left': percent(...bytes),
      'serious visible': percent(...serious),
      'all visible': percent(...all),
    };
  }
}

const only = process.argv.slice(2);
const { pulls: available, missing } = loadPulls(process.env.CLONES);
const pulls = available.filter(({ name }) => only.length === 0 || only.includes(name));
const scores = Object.fromEntries(
  ['outline', 'mechanical', 'git diff -w', 'random'].map((name) => [name, new Score()]),
);
const byReason = {};
const measured = [];

for (const pull of pulls) {
  const rawBytes = Buffer.byteLength(pull.repo.git('diff', '-M', pull.range));
  let lines;
  for (const depth of ['mechanical', 'outline']) {
    const { abridged, json } = await readRepo(pull.repo, pull.range, { depth });
    lines = linesOf(abridged.diff);
    const lost = scores[depth].record(pull, lines, ({ row }) => !abridged.omissionAt(row));
    scores[depth].add('bytes', Buffer.byteLength(json.text), rawBytes);
    if (depth !== 'outline') continue;
    for (const reason of lines.flatMap(({ row }) => abridged.omissionAt(row)?.reason ?? []))
      byReason[reason] = (byReason[reason] ?? 0) + 1;
    for (const { path, from_line: from, to_line: to, category } of lost)
      console.log(`hidden: ${pull.name}#${pull.number} ${path}:${from}-${to} (${category})`);
  }
  const ignoringSpace = pull.repo.git('diff', '-M', '-w', pull.range);
  const left = new Set(linesOf(parseDiff(ignoringSpace)).map(keyOf));
  scores['git diff -w'].record(pull, lines, (line) => left.has(keyOf(line)));
  scores['git diff -w'].add('bytes', Buffer.byteLength(ignoringSpace), rawBytes);
  measured.push({ pull, lines });
}

// The same share of lines, in runs, at random.
const [hidden, total] = scores.outline.totals.hidden;
for (let seed = 0; seed < RANDOM_ROUNDS; seed++) {
  measured.forEach(({ pull, lines }, index) => {
    const numRuns = Math.ceil(lines.length / RANDOM_RUN_LINES) || 1;
    const draws = fc.sample(fc.nat(total - 1), { seed: seed * 1000 + index, numRuns, unbiased: true });
    const gone = new Set(lines.filter((_, at) => draws[Math.floor(at / RANDOM_RUN_LINES)] < hidden));
    scores.random.record(pull, lines, (line) => !gone.has(line));
  });
}

const { serious, all } = scores.outline.totals;
console.log(
  `\n${pulls.length} pull requests from ${new Set(pulls.map(({ name }) => name)).size} repositories (${missing} others have no clone or commits here).`,
);
console.log(
  `${total} changed lines that are not blank; ${all[1]} comments on them, ${serious[1]} about defects, security or performance.`,
);
console.table(Object.fromEntries(Object.entries(scores).map(([name, score]) => [name, score.row])));
console.table(
  Object.fromEntries(
    Object.entries(byReason)
      .sort((a, b) => b[1] - a[1])
      .map(([reason, lines]) => [reason, { 'share of lines': percent(lines, total) }]),
  ),
);
