// How one version of a file or tree became another. An object that git has pruned gives no answer.
import { decodeText } from '../../core/diff/text.ts';
import { DIFF_OPTIONS, withNeutralGit, type ObjectSource } from './objects.ts';
import { GitError, type GitHost } from './run.ts';

/** Each is a blob's id or `TREE:PATH`. */
export interface Versions {
  readonly from: string;
  readonly to: string;
}

/** Lines from `start` up to but not including `end` were replaced, and those after them moved by `offset` in all. */
export interface Replacement {
  readonly start: number;
  readonly end: number;
  readonly offset: number;
}

/** Aligned as git's own merge aligns them, so that a line is found where a rebase put it. */
const ALIGNMENT = ['--histogram', '--no-indent-heuristic', '-U0', '--text', '--no-color', '--no-ext-diff'];
const HEADER = /\n@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/g;

export async function replacementsBetween(
  source: ObjectSource,
  host: GitHost,
  pairs: readonly Versions[],
  spacing: 'counts' | 'ignored',
): Promise<(Replacement[] | undefined)[]> {
  if (pairs.length === 0) return [];
  const options = spacing === 'ignored' ? [...ALIGNMENT, '--ignore-all-space'] : ALIGNMENT;
  return withNeutralGit(source, host, async (git) => {
    const answers: (Replacement[] | undefined)[] = [];
    for (const { from, to } of pairs) {
      const output = await git(['diff', ...options, '--end-of-options', from, to, '--']).catch(unlessMissing);
      answers.push(output && replacementsIn(output.toString('latin1')));
    }
    return answers;
  });
}

/** The hunks between two blobs, aligned as a snapshot's are. With no `from`, one hunk adds every line. */
export async function hunksBetween(
  source: ObjectSource,
  host: GitHost,
  { from, to }: { readonly from: string | null; readonly to: string },
): Promise<string | undefined> {
  const args = from
    ? ['diff', ...DIFF_OPTIONS, '--end-of-options', from, to, '--']
    : ['cat-file', 'blob', '--end-of-options', to];
  const output = await withNeutralGit(source, host, (git) => git(args)).catch(unlessMissing);
  const text = output && decodeText(output);
  if (from || !text) return text && /^@@ [^]*/m.exec(text)?.[0];
  const lines = text.replace(/\n$/, '').split('\n');
  const ending = text.endsWith('\n') ? [] : ['\\ No newline at end of file'];
  return [`@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`), ...ending, ''].join('\n');
}

/** New paths by old. */
export async function renamesBetween(
  source: ObjectSource,
  host: GitHost,
  { from, to }: Versions,
): Promise<Map<string, string>> {
  const args = ['diff-tree', '-r', '-z', '-M50%', '-l1000', '--diff-filter=R', '--name-status', from, to, '--'];
  const output = await withNeutralGit(source, host, (git) => git(args)).catch(unlessMissing);
  const renames = decodeText(output ?? new Uint8Array()).matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g);
  return new Map([...renames].map(([, before = '', after = '']) => [before, after]));
}

function replacementsIn(diff: string): Replacement[] {
  let offset = 0;
  return [...diff.matchAll(HEADER)].map(([, line, removed = '1', added = '1']) => {
    // An empty range names the line before it.
    const start = Number(line) + (removed === '0' ? 1 : 0);
    offset += Number(added) - Number(removed);
    return { start, end: start + Number(removed), offset };
  });
}

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}
