// npm run bench:rules [-- OWNER/NAME…]: rows on screen beside git's, and whether lines that were later fixed are visible.
import { fileRows } from '../src/core/diff/model.ts';
import { readRepo } from '../test/support/reading.ts';
import { borrow, requireClone } from './clones.ts';
import { agentCommits, laterFixed } from './history.ts';

const REPOSITORIES = [
  ...['alibaba/spring-ai-alibaba', 'astral-sh/uv', 'browser-use/browser-use', 'cline/cline', 'entireio/cli'],
  ...['gofr-dev/gofr', 'laravel/framework', 'linera-io/linera-protocol', 'sveltejs/svelte', 'wavetermdev/waveterm'],
];
const FROM_EACH = 12;
const COLUMNS = 160;
const GIT_HEADER = /^(?:index |--- |\+\+\+ |new file|deleted file|similarity|rename |old mode|new mode)/;
/** A forge collapses these too. */
const LOCKFILE = /lock|go\.sum/;

const rowsIn = (text, heading) =>
  text
    .split(heading)
    .flatMap((file) => (LOCKFILE.test(file.split('\n', 1)[0]) ? [] : file.split('\n').filter(Boolean)));
const heightOf = (rows) => rows.reduce((sum, row) => sum + Math.ceil(row.length / COLUMNS), 0);
const percentAt = (values, share) =>
  `${Math.round(100 * values.toSorted((a, b) => a - b)[Math.floor(share * values.length)])}%`;

function isCrumb(row, index, rows) {
  const [marker, added = 0, removed = 0] = /^~ (?:\+(\d+))? ?(?:-(\d+))?/.exec(row.replaceAll(',', '')) ?? [];
  return (
    marker &&
    Number(added) + Number(removed) < 3 &&
    [rows[index - 1], rows[index + 1]].every((each) => /^[-+ ]/.test(each))
  );
}

const lengths = { outline: [], mechanical: [] };
const [totals, byReason] = [{ rows: 0, crumbs: 0, bare: 0, places: 0, visible: 0 }, {}];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : REPOSITORIES) {
  const gitDir = requireClone(process.env.CLONES, name);
  const repo = borrow(gitDir);
  for (const commit of agentCommits(gitDir, FROM_EACH)) {
    const plain = rowsIn(repo.git('diff', '-M', `${commit}^`, commit), /^(?=diff --git )/m).filter(
      (row) => !GIT_HEADER.test(row),
    );
    for (const depth of plain.length > 0 ? Object.keys(lengths) : []) {
      const { json } = await readRepo(repo, `${commit}^..${commit}`, { depth });
      const rows = rowsIn(json.text, /^(?==== )/m);
      lengths[depth].push(heightOf(rows) / heightOf(plain));
      if (depth !== 'outline') continue;
      totals.rows += rows.length;
      totals.crumbs += rows.filter(isCrumb).length;
      totals.bare += rows.filter((row) => row.startsWith('~') && !row.includes(':')).length;
      for (const { reason, lines } of json.receipt.lines.omitted) byReason[reason] = (byReason[reason] ?? 0) + lines;
    }
  }
  for (const { commit, path, lines } of laterFixed(gitDir, FROM_EACH)) {
    const { abridged } = await readRepo(repo, commit);
    const file = abridged.diff.files.find((each) => each.path === path);
    const rows = (file ? fileRows(file) : []).filter((row) => row.kind === 'added' && lines.includes(row.new));
    const reasons = rows.flatMap((row) => abridged.omissionAt(row)?.reason ?? []);
    // The lines that a copied file shares with its source are in no row at all.
    const isVisible = 2 * (rows.length - reasons.length) >= (file?.status === 'copied' ? lines.length : rows.length);
    totals.places++;
    if (isVisible) totals.visible++;
    else
      console.log(`hidden as ${reasons[0] ?? 'part of a copied file'}: ${name} ${commit.slice(0, 8)} ${path}:${lines}`);
  }
}

console.log(
  `\n${lengths.outline.length} commits by agents, in ${totals.rows} rows: ${totals.crumbs} crumbs and ${totals.bare} bare markers.`,
);
const spread = (values) => ({
  "median of git's rows": percentAt(values, 0.5),
  'first quartile': percentAt(values, 0.25),
  'third quartile': percentAt(values, 0.75),
});
console.table(Object.fromEntries(Object.entries(lengths).map(([depth, values]) => [depth, spread(values)])));
console.table(
  Object.fromEntries(
    Object.entries(byReason)
      .sort((a, b) => b[1] - a[1])
      .map(([reason, lines]) => [reason, { 'lines folded': lines }]),
  ),
);
console.log(`Later fixed, and visible: ${totals.visible} of ${totals.places}.`);
