// A branch's first commits can be in its base already, under other ids, once their branch is squashed or rebased into it.
import type { Refs } from './refs.ts';

interface Step {
  readonly commit: string;
  readonly parents: string;
  /** By path, the mode and blob before and after. */
  readonly changes: readonly (readonly [path: string, before: string, after: string])[];
}

const MAX_PATHS = 200;
const MAX_SQUASHES_TRIED = 12;
const RAW_LOG = ['log', '-z', '--raw', '--no-abbrev', '--no-renames', '--first-parent', '--no-show-signature'];

/** The last of the commits after `mergeBase` whose files all came to `tip` byte for byte or as one squash, and were not put back. */
export async function lastMergedCommit(
  refs: Refs,
  { mergeBase, head, tip }: Record<'mergeBase' | 'head' | 'tip', string>,
): Promise<string | undefined> {
  if (mergeBase === tip || mergeBase === head) return undefined;
  const own = await stepsIn(refs, `${mergeBase}..${head}`, []);
  if (own.length < 2 || own[0]?.parents !== mergeBase) return undefined;
  const paths = [...new Set(own.flatMap(({ changes }) => changes.map(([path]) => path)))].slice(0, MAX_PATHS);
  const steps = await stepsIn(refs, `${mergeBase}..${tip}`, paths);
  const theirs = steps.flatMap(({ changes }) => changes);
  const reached = new Set(theirs.map(([path, , after]) => `${after} ${path}`));
  const latest = new Map(theirs.map(([path, , after]) => [path, after]));

  const first = new Map<string, string>();
  const missing = new Set<string>();
  const squashes: { commit: string; squash: Step }[] = [];
  let merged: string | undefined;
  for (const { commit, changes } of own) {
    for (const [path, before, after] of changes) {
      if (!first.has(path)) first.set(path, before);
      const isThere =
        after === first.get(path) || (reached.has(`${after} ${path}`) && latest.get(path) !== first.get(path));
      missing[isThere ? 'delete' : 'add'](path);
    }
    if (missing.size === 0 && changes.some(([path]) => latest.has(path))) {
      merged = commit;
      squashes.length = 0;
    } else {
      const hasSameFiles = ({ changes: its }: Step): boolean =>
        its.length === first.size && its.every(([path, before]) => first.has(path) && latest.get(path) !== before);
      squashes.push(...steps.filter(hasSameFiles).map((squash) => ({ commit, squash })));
    }
  }
  // Where the base had edited the same files, a squash has the same lines and other blobs.
  for (const { commit, squash } of squashes.slice(-MAX_SQUASHES_TRIED)) {
    const [ours, its] = await Promise.all([
      changedLines(refs, mergeBase, commit),
      changedLines(refs, `${squash.commit}^`, squash.commit),
    ]);
    if (ours && ours === its) merged = commit;
  }
  // A branch that is merged as a whole is still shown, since nothing else would be left to see.
  return merged === head ? undefined : merged;
}

/** Undefined where a binary file would make two changes look alike. */
async function changedLines(refs: Refs, from: string, to: string): Promise<string | undefined> {
  const diff = await refs.askOrNothing(
    'diff-tree',
    '-r',
    '-p',
    '-U0',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    from,
    to,
  );
  return diff?.includes('\nBinary files ') ? undefined : diff?.replace(/^(?:index|@@) .*\n/gm, '');
}

/** Oldest first. */
async function stepsIn(refs: Refs, range: string, paths: readonly string[]): Promise<Step[]> {
  const within = paths.map((path) => `:(top,literal)${path}`);
  const log = await refs.askOrNothing(...RAW_LOG, '--no-color', '-300', '--format=%x01%H %P', range, '--', ...within);
  const records = (log ?? '').split('\x01').slice(1);
  return records.reverse().map((record) => {
    const [commit = '', ...parents] = (record.split(/[\0\n]/, 1)[0] ?? '').trim().split(' ');
    const changes = [...record.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)/g)].map(
      ([, oldMode, newMode, before, after, path = '']) =>
        [path, `${oldMode} ${before}`, `${newMode} ${after}`] as const,
    );
    return { commit, parents: parents.join(' '), changes };
  });
}
