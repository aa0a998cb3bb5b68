// Commits to measure on, picked from a clone's history by rule and in the order of their ids, so that nobody chooses them.
import { execFileSync, spawnSync } from 'node:child_process';

const UNTIL = '--until=2026-09-01T00:00Z';
const AGENT = '^Co-authored-by:.*(claude|copilot|cursor|codex|devin|gemini|openhands)';
const SOURCE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|php)$/;

const git = (gitDir, ...args) =>
  execFileSync('git', ['--git-dir', gitDir, ...args], { maxBuffer: 2 ** 28, stdio: 'pipe' }).toString();
const commitsIn = (gitDir, ...filter) =>
  git(gitDir, 'rev-list', '--no-merges', '--min-parents=1', UNTIL, '-i', '-E', ...filter, 'HEAD')
    .split('\n')
    .filter(Boolean)
    .sort();

/** Empty where the clone lacks one of its files, as a filtered clone does. */
function filesOf(gitDir, commit) {
  const args = ['--git-dir', gitDir, 'diff-tree', '-r', '-M', '--numstat', '--no-commit-id', commit];
  const { status, stdout } = spawnSync('git', args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return (status === 0 ? stdout.split('\n').filter(Boolean) : [])
    .map((line) => line.split('\t'))
    .map(([added, removed, path]) => ({ path, size: Number(added) + Number(removed) || 0 }));
}

function hasSize(gitDir, commit, least, most) {
  const size = filesOf(gitDir, commit).reduce((sum, file) => sum + file.size, 0);
  return least <= size && size <= most;
}

function firstOf(items, most, pick) {
  const picked = [];
  for (const item of items) if (picked.length < most) picked.push(...[pick(item) ?? []].flat());
  return picked;
}

/** Of 200 to 2,500 changed lines, with a trailer that names a coding agent. */
export const agentCommits = (gitDir, most) =>
  firstOf(commitsIn(gitDir, `--grep=${AGENT}`), most, (commit) =>
    hasSize(gitDir, commit, 200, 2500) ? commit : undefined,
  );

/** Lines that a fix of at most ten lines rewrote, as they stood in the commit that added them. */
export function laterFixed(gitDir, most) {
  return firstOf(commitsIn(gitDir, '--grep=^fix'), most, (fix) => {
    const [file, ...others] = filesOf(gitDir, fix);
    if (!file || others.length > 0 || file.size > 10 || !SOURCE.test(file.path) || /test|spec|=>/i.test(file.path))
      return undefined;
    const hunks = [...git(gitDir, 'diff', '-U0', `${fix}^`, fix).matchAll(/^@@ -(\d+)(?:,([1-9]\d*))? /gm)];
    if (hunks.length === 0) return undefined;
    const ranges = hunks.map(([, start, length = 1]) => `-L${start},+${length}`);
    const blame = git(gitDir, 'blame', '--line-porcelain', ...ranges, `${fix}^`, '--', file.path);
    const lines = [...blame.matchAll(/^([0-9a-f]{40}) (\d+) [^]*?^filename (.*)\n\t(.*)/gm)].filter((line) =>
      line[4].trim(),
    );
    const [, commit, , path] = lines[0] ?? [];
    if (!commit || !hasSize(gitDir, commit, 50, 2500)) return undefined;
    return { commit, path, lines: lines.filter((line) => line[1] === commit).map((line) => Number(line[2])) };
  });
}
