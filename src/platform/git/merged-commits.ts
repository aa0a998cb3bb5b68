// A branch's first commits can already be in its base under other ids, after a squash or a rebase into it.
import type { Refs } from './refs.ts';
import { ignoreGitError, PLAIN_LOG, runInRepository } from './run.ts';

interface CommitChanges {
  readonly commit: string;
  readonly parents: string;
  /** `before` and `after` are each a mode and a blob. */
  readonly changes: readonly Readonly<Record<'path' | 'before' | 'after', string>>[];
}

const MAX_PATHS = 200;
const MAX_SQUASHES_TRIED = 12;
const RAW_LOG = [...PLAIN_LOG, '-z', '--raw', '--no-abbrev', '--no-renames', '--first-parent', '-300'];

/** Finds the last commit after `mergeBase` whose files all reached `tip`, exactly or as one squash, and were not reverted. */
export async function findLastMergedCommit(
  refs: Refs,
  { mergeBase, head, tip }: Record<'mergeBase' | 'head' | 'tip', string>,
): Promise<string | undefined> {
  if (mergeBase === tip || mergeBase === head) return undefined;
  const ours = await listChanges(refs, `${mergeBase}..${head}`, []);
  if (ours.length < 2 || ours[0]?.parents !== mergeBase) return undefined;
  const paths = [...new Set(ours.flatMap(({ changes }) => changes.map(({ path }) => path)))].slice(0, MAX_PATHS);
  const theirs = await listChanges(refs, `${mergeBase}..${tip}`, paths);
  const theirChanges = theirs.flatMap(({ changes }) => changes);
  const reached = new Set(theirChanges.map(({ path, after }) => `${after} ${path}`));
  const latest = new Map(theirChanges.map(({ path, after }) => [path, after]));

  const original = new Map<string, string>();
  const missing = new Set<string>();
  const hasSameFiles = ({ changes }: CommitChanges): boolean =>
    changes.length === original.size &&
    changes.every(({ path, before }) => original.has(path) && latest.get(path) !== before);
  let squashes: { commit: string; squash: string }[] = [];
  let merged: string | undefined;
  for (const { commit, changes } of ours) {
    for (const { path, before, after } of changes) {
      const first = original.get(path) ?? before;
      original.set(path, first);
      if (after === first || (reached.has(`${after} ${path}`) && latest.get(path) !== first)) missing.delete(path);
      else missing.add(path);
    }
    if (missing.size === 0 && changes.some(({ path }) => latest.has(path))) {
      merged = commit;
      squashes = [];
    } else {
      squashes.push(...theirs.filter(hasSameFiles).map((squash) => ({ commit, squash: squash.commit })));
    }
  }
  // Where the base had edited the same files, a squash has the same lines but other blobs.
  for (const { commit, squash } of squashes.slice(-MAX_SQUASHES_TRIED)) {
    const [own, squashed] = await Promise.all([
      diffLines(refs, mergeBase, commit),
      diffLines(refs, `${squash}^`, squash),
    ]);
    if (own && own === squashed) merged = commit;
  }
  // A branch that is merged as a whole is still shown, since nothing else would be left to see.
  return merged === head ? undefined : merged;
}

/** Returns a diff without positions, or undefined if a binary file could make two changes look alike. */
async function diffLines({ repository, host }: Refs, from: string, to: string): Promise<string | undefined> {
  const args = ['diff-tree', '-r', '-p', '-U0', '--no-renames', '--no-ext-diff', '--no-textconv', from, to];
  const output = await runInRepository(repository, host, args, { env: { GIT_NO_LAZY_FETCH: '1' } }).catch(
    ignoreGitError,
  );
  const diff = output?.toString('latin1');
  return diff?.includes('\nBinary files ') ? undefined : diff?.replace(/^(?:index|@@) .*\n/gm, '');
}

/** Returns the oldest commit first. */
async function listChanges(refs: Refs, range: string, paths: readonly string[]): Promise<CommitChanges[]> {
  const pathspecs = paths.map((path) => `:(top,literal)${path}`);
  const records = (await refs.tryAsk(...RAW_LOG, '--format=%x01%H %P', range, '--', ...pathspecs))
    .split('\x01')
    .slice(1);
  return records.reverse().map((record) => {
    const [commit = '', ...parents] = (record.split(/[\0\n]/, 1)[0] ?? '').trim().split(' ');
    const changes = [...record.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)/g)].map(
      ([, oldMode, newMode, oldId, newId, path = '']) => ({
        path,
        before: `${oldMode} ${oldId}`,
        after: `${newMode} ${newId}`,
      }),
    );
    return { commit, parents: parents.join(' '), changes };
  });
}
