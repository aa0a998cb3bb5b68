// What a piece of work can be known by again, whatever its branch is called and however its commits are rewritten.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { asBuffer } from '../../core/diff/text.ts';
import { formerNames, reflogOf, type ReflogEntry } from '../../platform/git/reflog.ts';
import type { Branch, Refs } from '../../platform/git/refs.ts';
import { baseCandidates, isLongLived } from '../snapshot/base-candidates.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** A piece of work at one moment. */
export const workSchema = z.object({
  /** Without its remote. Null where it is on no branch. */
  name: z.string().nullable(),
  /** Null for an empty change, which is like any other empty one. */
  snapshot: z.string().nullable(),
  /** The latest entry of git's log of the branch, or of HEAD. */
  entry: z.string().nullable(),
  /** Its own commits, newest first. Each is its id, then digests that an amend or a rebase keeps. */
  commits: z.array(z.array(z.string())),
  /** Samples of its paths, of where its hunks start in the old blobs and of its changed lines, as ascending hashes. */
  files: z.array(z.number()),
  places: z.array(z.number()),
  lines: z.array(z.number()),
});
export type Work = z.infer<typeof workSchema>;

/** With what git says of its past, which is never stored. */
export interface PresentWork extends Work {
  readonly branch: Branch | undefined;
  readonly tip: string | undefined;
  /** Its branch's name, and the names that the branch had before. */
  readonly names: readonly string[];
  /** The entries that lead to the latest with no checkout or new start between, and whether a reset lies between. */
  readonly trail: ReadonlyMap<string, { readonly isReset: boolean }>;
  /** Every commit and tree that the branch has been at. */
  readonly past: ReadonlySet<string>;
  /** A topic branch holds one piece of work. A long-lived branch or a detached HEAD holds one after another. */
  readonly isTopic: boolean;
}

export const SAMPLE_SIZE = 128;
const MAX_COMMITS = 100;
const MAX_SAMPLED_BYTES = 2 ** 20;
const GOES_ON = /^(?:commit|reset|rebase|merge|pull|cherry-pick|revert|am\b|branch: renamed)/i;

export async function describeWork({ scope, snapshot, repository }: Capture, refs: Refs): Promise<PresentWork> {
  const branch = (await refs.read()).branches.find(({ label }) => label === scope.branch);
  const isCheckedOut = branch?.checkedOut ?? (!scope.head?.commit || /^(?:HEAD|@)(?:$|[~^])/.test(scope.head.label));
  const tip = branch?.commit ?? (isCheckedOut ? await refs.findCommit('HEAD') : (scope.head?.commit ?? undefined));
  const isTopic = !!branch && !isLongLived(await refs.read(), branch);
  const [own, ofBranch, ofHead] = await Promise.all([
    ownCommits(refs, tip, branch),
    branch && !branch.remote ? reflogOf(refs, branch.ref) : [],
    isCheckedOut && !isTopic ? reflogOf(refs, 'HEAD') : [],
  ]);
  const [log, owner] = isTopic ? [ofBranch, 'branch'] : [ofHead, repository?.cwd ?? ''];
  const trail = isCheckedOut || (isTopic && !branch.remote) ? trailIn(log, tip, owner) : [];
  // A wider range holds other people's lines too, and must not pass for their work.
  const base = scope.base?.commit ?? undefined;
  const isAllOwn = base === tip || own.commits.length === MAX_COMMITS || (!!base && own.parents.has(base));
  const { files, places, lines } = sampleOf(snapshot);
  return {
    name: branch?.name ?? null,
    snapshot: snapshot.bytes.length > 0 ? snapshot.id : null,
    entry: trail[0]?.[0] ?? null,
    commits: own.commits,
    files,
    places,
    lines: isAllOwn ? lines : [],
    branch,
    tip,
    names: branch ? [branch.name, ...formerNames(ofBranch)] : [],
    trail: new Map(trail),
    past: new Set(ofBranch.flatMap(({ commit, tree }) => [commit, tree])),
    isTopic,
  };
}

/** Those that no branch has which could be its base. */
export async function ownCommits(
  refs: Refs,
  tip: string | undefined,
  branch: Branch | undefined,
): Promise<{ commits: string[][]; parents: Set<string> }> {
  const bases = baseCandidates(await refs.read(), branch).candidates.map((each) => `^${each.branch.commit}`);
  const raw = [
    'log',
    '--pretty=raw',
    '--no-show-signature',
    '--no-notes',
    '--no-color',
    '--no-decorate',
    '--topo-order',
  ];
  const log =
    (tip && bases.length > 0 && (await refs.askOrNothing(...raw, `-${MAX_COMMITS}`, tip, ...bases, '--'))) || '';
  const commits = log
    .split(/^commit /m)
    .slice(1)
    .map((record) => {
      const field = (start: string): string => new RegExp(`^${start} (.*)`, 'm').exec(record)?.[1] ?? '';
      // The author's line holds the time of writing. Jujutsu names a change itself.
      const [author, change] = [field('author'), field('change-id')];
      return [
        record.slice(0, 16),
        short(author, field('   ')),
        short(author, field('tree')),
        ...(change ? [change] : []),
      ];
    });
  return { commits, parents: new Set([...log.matchAll(/^parent (\w+)/gm)].map(([, parent = '']) => parent)) };
}

/** Keeps the smallest hashes, so that two samples can be compared. */
export function sampleOf({ bytes }: Pick<Snapshot, 'bytes'>): Pick<Work, 'files' | 'places' | 'lines'> {
  const [files, places, lines] = [new Set<number>(), new Set<number>(), new Set<number>()];
  let [file, blob] = [0, 0];
  for (const line of asBuffer(bytes).toString('utf8', 0, MAX_SAMPLED_BYTES).split('\n')) {
    if (line.startsWith('diff --git ')) files.add((file = hashOf(line.slice(line.lastIndexOf(' b/') + 3))));
    else if (line.startsWith('index ')) blob = hashOf(line.slice(0, line.indexOf('.')), file);
    else if (line.startsWith('@@ ')) places.add(hashOf(/\d+/.exec(line)?.[0] ?? '', blob));
    else if (/^[-+].*\w/.test(line) && !/^(?:---|\+\+\+) /.test(line)) lines.add(hashOf(line, file));
  }
  const smallest = (hashes: Set<number>): number[] => [...Uint32Array.from(hashes).sort().subarray(0, SAMPLE_SIZE)];
  return { files: smallest(files), places: smallest(places), lines: smallest(lines) };
}

export function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0;
}

/** Where git keeps no log, or another tool has moved the ref without one, only the same commit goes on. */
function trailIn(
  log: readonly ReflogEntry[],
  tip: string | undefined,
  owner: string,
): [string, { isReset: boolean }][] {
  if (!tip || log[0]?.commit !== tip) return [[short(owner, tip ?? ''), { isReset: false }]];
  const trail: [string, { isReset: boolean }][] = [];
  let isReset = false;
  for (const [index, { commit, time, message }] of log.entries()) {
    trail.push([short(owner, commit, time, message), { isReset }]);
    if (!GOES_ON.test(message)) break;
    // A stash resets to the commit that is checked out already.
    isReset ||= message.startsWith('reset') && commit !== log[index + 1]?.commit;
  }
  return trail;
}

function short(...parts: string[]): string {
  return digest(...parts).slice(0, 12);
}
