// Recognises a piece of work, whatever its branch is called and however its commits are rewritten.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { asBuffer } from '../../core/diff/text.ts';
import type { Branch, ReflogEntry, Refs } from '../../platform/git/refs.ts';
import { PLAIN_LOG } from '../../platform/git/run.ts';
import { isLongLived, listBaseCandidates } from '../snapshot/base.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** A piece of work at one moment. */
const workSchema = z.object({
  /** The branch's name without its remote, or null if the work is on no branch. */
  name: z.string().nullable(),
  /** The link of the pull request that it was opened as. */
  pull: z.string().optional(),
  /** Null for an empty change, which is like any other empty one. */
  snapshot: z.string().nullable(),
  /** A digest of the latest reflog entry of the branch, or of HEAD. */
  entry: z.string().nullable(),
  /** Its own commits, newest first. Each is its id, then digests that an amend or a rebase keeps. */
  commits: z.array(z.array(z.string())),
  /** Samples of its paths, of where its hunks start in the old blobs and of its changed lines, as ascending hashes. */
  files: z.array(z.number()),
  places: z.array(z.number()),
  lines: z.array(z.number()),
});
type Work = z.infer<typeof workSchema>;

/** A sighting records the work that a review belongs to, as it was last seen. */
export const sightingSchema = workSchema.extend({
  subject: z.string(),
  /** The branch's name as people write it. */
  label: z.string().nullable(),
  at: z.number(),
  /** The commits and trees that the review was made on. Only a review from version 0.1.0 has these, in place of `entry`. */
  past: z.array(z.string()).optional(),
});
export type Sighting = z.infer<typeof sightingSchema>;

/** What git says about a piece of work, apart from its diff. */
interface WorkHistory extends Pick<Work, 'name' | 'pull' | 'entry' | 'commits'> {
  readonly branch: Branch | undefined;
  readonly tip: string | undefined;
  /** The branch's name, and its former names. */
  readonly names: readonly string[];
  /** The reflog entries that lead to the latest with no checkout or new start between, and whether a reset lies between. */
  readonly trail: ReadonlyMap<string, { readonly isReset: boolean }>;
  /** Every commit and tree that the branch has been at. */
  readonly past: ReadonlySet<string>;
  /** A topic branch holds one piece of work. A long-lived branch or a detached HEAD holds one after another. */
  readonly isTopic: boolean;
  /** False for a wider range, which holds other people's lines too and must not be taken for their work. */
  readonly ownsAllLines: boolean;
}
export type PresentWork = Work & WorkHistory;

const SAMPLE_SIZE = 128;
const MAX_COMMITS = 100;
const MAX_SAMPLED_BYTES = 2 ** 20;
const CONTINUING_ENTRY = /^(?:commit|reset|rebase|merge|pull|cherry-pick|revert|am\b|branch: renamed)/i;
const RAW_LOG = [...PLAIN_LOG, '--pretty=raw', '--no-notes', '--no-decorate', '--topo-order', `-${MAX_COMMITS}`];

export async function readWorkHistory(
  refs: Refs,
  { branch: label, base, head, pull }: CaptureScope,
): Promise<WorkHistory> {
  const state = await refs.read();
  const branch = state.branches.find((each) => each.label === label);
  const isCheckedOut = branch?.checkedOut ?? (!head?.commit || (!pull && /^(?:HEAD|@)(?:$|[~^])/.test(head.label)));
  const tip = branch?.commit ?? (isCheckedOut ? await refs.findCommit('HEAD') : (head?.commit ?? undefined));
  const isTopic = !!branch && !isLongLived(state, branch);
  const isLocal = !!branch && !branch.remote;
  const [{ commits, parents }, branchLog, formerNames, headLog] = await Promise.all([
    pull ? listOwnCommits(refs, head?.commit ?? undefined, branch, pull.base) : listOwnCommits(refs, tip, branch),
    isLocal ? refs.readReflog(branch.ref) : [],
    isLocal ? refs.listFormerNames(branch) : [],
    isCheckedOut && !isTopic ? refs.readReflog('HEAD') : [],
  ]);
  const trail = isTopic ? traceReflog(branchLog, tip, 'branch') : traceReflog(headLog, tip, refs.repository.cwd);
  if (!isCheckedOut && !(isTopic && isLocal)) trail.clear();
  const start = base?.commit ?? undefined;
  return {
    name: branch?.name ?? pull?.branch ?? null,
    pull: pull?.url.toLowerCase(),
    entry: [...trail.keys()][0] ?? null,
    commits,
    branch,
    tip,
    names: branch ? [branch.name, ...formerNames] : pull ? [pull.branch] : [],
    trail,
    past: new Set(branchLog.flatMap(({ commit, tree }) => [commit, tree])),
    isTopic,
    ownsAllLines: start === tip || commits.length === MAX_COMMITS || (!!start && parents.has(start)),
  };
}

export function describeWork(history: WorkHistory, { id, bytes }: Snapshot): PresentWork {
  const { files, places, lines } = sampleDiff(bytes);
  return {
    ...history,
    snapshot: bytes.length > 0 ? id : null,
    files,
    places,
    lines: history.ownsAllLines ? lines : [],
  };
}

/** Lists the commits of `tip` that none of the branch's possible bases has, or that a known `base` lacks. */
export async function listOwnCommits(
  refs: Refs,
  tip: string | undefined,
  branch: Branch | undefined,
  base?: string,
): Promise<{ commits: string[][]; parents: Set<string> }> {
  const bases = base
    ? [`^${base}`]
    : listBaseCandidates(await refs.read(), branch).map((each) => `^${each.branch.commit}`);
  const log = tip && bases.length > 0 ? await refs.tryAsk(...RAW_LOG, tip, ...bases, '--') : '';
  const [, ...records] = log.split(/^commit /m);
  const commits = records.map((record) => {
    const readField = (start: string): string => new RegExp(`^${start} (.*)`, 'm').exec(record)?.[1] ?? '';
    // The author's line holds the time of writing, and the subject is indented. Jujutsu gives each change an id.
    const digests = ['   ', 'tree'].map((field) => digestShort(readField('author'), readField(field)));
    return [record.slice(0, 16), ...digests, readField('change-id')].filter(Boolean);
  });
  return { commits, parents: new Set([...log.matchAll(/^parent (\w+)/gm)].map(([, parent = '']) => parent)) };
}

/** Keeps the smallest hashes, so that two samples can be compared. */
export function sampleDiff(bytes: Uint8Array): Pick<Work, 'files' | 'places' | 'lines'> {
  const hashes = { files: [] as number[], places: [] as number[], lines: [] as number[] };
  let file = 0;
  let blob = 0;
  for (const line of asBuffer(bytes).toString('utf8', 0, MAX_SAMPLED_BYTES).split('\n')) {
    if (line.startsWith('diff --git ')) {
      file = hashText(line.slice(line.lastIndexOf(' b/') + 3));
      hashes.files.push(file);
    } else if (line.startsWith('index ')) blob = hashText(line.slice(0, line.indexOf('.')), file);
    else if (line.startsWith('@@ ')) hashes.places.push(hashText(/\d+/.exec(line)?.[0] ?? '', blob));
    else if (/^(?!--- |\+\+\+ )[-+].*?\w/.test(line)) hashes.lines.push(hashText(line, file));
  }
  return { files: takeSmallest(hashes.files), places: takeSmallest(hashes.places), lines: takeSmallest(hashes.lines) };
}

function takeSmallest(hashes: readonly number[]): number[] {
  const smallest = new Set<number>();
  for (const hash of new Uint32Array(hashes).sort()) {
    if (smallest.size === SAMPLE_SIZE) break;
    smallest.add(hash);
  }
  return [...smallest];
}

export function hashText(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 0;
}

/** If git keeps no reflog, or another tool has moved the ref without one, only the same commit continues the work. */
function traceReflog(
  log: readonly ReflogEntry[],
  tip: string | undefined,
  owner: string,
): Map<string, { isReset: boolean }> {
  if (!tip || log[0]?.commit !== tip) return new Map([[digestShort(owner, tip ?? ''), { isReset: false }]]);
  const trail = new Map<string, { isReset: boolean }>();
  let isReset = false;
  for (const [index, { commit, time, message }] of log.entries()) {
    trail.set(digestShort(owner, commit, time, message), { isReset });
    if (!CONTINUING_ENTRY.test(message)) break;
    // A stash resets to the commit that is checked out already.
    isReset ||= message.startsWith('reset') && commit !== log[index + 1]?.commit;
  }
  return trail;
}

function digestShort(...parts: string[]): string {
  return digest(...parts).slice(0, 12);
}

/**
 * `same`: git says that it is the same branch. `moved`: it has the same commits or lines, which may have been copied and
 * not moved. `unsure`: it has something in common.
 */
export function compareWork(now: PresentWork, seen: Sighting): 'same' | 'moved' | 'unsure' | 'other' {
  const verdict = compareHistories(now, seen);
  if (now.pull && now.pull === seen.pull) return 'same';
  if (now.pull && seen.pull) return verdict === 'other' || now.name !== seen.name ? 'other' : 'unsure';
  if (verdict !== 'moved' || !(now.pull ?? seen.pull) || now.name === null || seen.name === null) return verdict;
  // A branch that is stacked on a pull request has its commits too.
  const isSameTip = now.commits[0]?.[0] === seen.commits[0]?.[0];
  return isSameTip || now.names.includes(seen.name) ? 'same' : 'unsure';
}

function compareHistories(now: PresentWork, seen: Sighting): ReturnType<typeof compareWork> {
  if (continuesBranch(now, seen)) return 'same';
  const hasSameName = seen.name !== null && now.names.includes(seen.name);
  const sharesFile = measureShare(seen.files, now.files) > 0;
  // A script can make two commits in one second with one message, so a rewritten one has to share a file too.
  const hasCommit = (work: Work, commit: readonly string[] = []): boolean =>
    work.commits.some((each) => each[0] === commit[0] || (sharesFile && each.some((key) => commit.includes(key))));
  const isNested = hasCommit(now, seen.commits[0]) || hasCommit(seen, now.commits[0]);
  if (isNested && hasSameName) return 'same';
  const sharesCommit = seen.commits.some((commit) => hasCommit(now, commit));
  const lineShare = measureShare(seen.lines, now.lines);
  // Two pieces of work that start from one unmerged commit share its lines, and are still not the same work.
  const hasItsLines = lineShare > 0.5 && (hasSameName || !sharesCommit);
  if (isNested || hasItsLines || (now.snapshot !== null && now.snapshot === seen.snapshot)) return 'moved';
  const isRelatedByName = hasSameName && (sharesFile || (!!seen.past && now.isTopic));
  return sharesCommit || lineShare > 0.25 || isRelatedByName ? 'unsure' : 'other';
}

/** Whether the reflog leads from the sighting to now, either on a topic branch or with an edit in common. */
function continuesBranch(now: PresentWork, seen: Sighting): boolean {
  const isSameBranch = seen.name === null ? now.name === null && !seen.past : now.names.includes(seen.name);
  if (!isSameBranch) return false;
  // An empty change is not other work, so it shows the branch's review.
  const hasSameEdit =
    now.snapshot === null || measureShare(seen.lines, now.lines) + measureShare(seen.places, now.places) > 0;
  const mayBeSame = now.isTopic || hasSameEdit;
  if (!seen.past) {
    const step = now.trail.get(seen.entry ?? '');
    return !!step && (step.isReset ? hasSameEdit : mayBeSame);
  }
  const mayShareFile = seen.files.length === 0 || measureShare(seen.files, now.files) > 0;
  const wasHere = seen.past.length > 0 ? seen.past.some((id) => now.past.has(id)) : mayShareFile;
  return wasHere && (mayBeSame || (seen.places.length === 0 && mayShareFile));
}

/** Returns the share of the earlier sample that is in the later. A full sample says nothing of hashes above its last. */
function measureShare(earlier: readonly number[], later: readonly number[]): number {
  const limit = later.length < SAMPLE_SIZE ? Infinity : (later.at(-1) ?? 0);
  const comparable = earlier.filter((hash) => hash <= limit);
  return comparable.filter((hash) => later.includes(hash)).length / Math.max(1, comparable.length);
}
