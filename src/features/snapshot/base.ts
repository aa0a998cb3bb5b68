import { Refusal } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { lastMergedCommit } from '../../platform/git/merged-commits.ts';
import { reflogOf } from '../../platform/git/reflog.ts';
import { shortId, type Branch, type Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { baseCandidates } from './base-candidates.ts';
import { recallBase } from './remembered-base.ts';

export interface History {
  readonly repository: Repository;
  readonly refs: Refs;
  readonly env: NodeJS.ProcessEnv;
}

export interface Tip {
  readonly label: string;
  readonly commit: string;
  readonly branch?: Branch;
}

export interface Base {
  readonly label: string;
  /** The merge base. */
  readonly commit: string;
  readonly why: string;
  readonly notes: readonly Note[];
}

/** The merge base with a revision that the user named. */
export async function namedBase(history: History, revision: string, head: Tip, why: string): Promise<Base> {
  const bases = await history.refs.mergeBases(await history.refs.requireCommit(revision), head.commit);
  return fromMergeBases(revision, bases, why) ?? refuseUnrelated(history, revision, head);
}

/** A remembered choice wins. Otherwise the latest merge base does, since an earlier one brings in other people's work. */
export async function chooseBase(history: History, head: Tip): Promise<Base> {
  const { base: remembered, note } = head.branch ? await recallBase(history, head.branch) : {};
  const notes = note ? [note] : [];
  if (remembered !== undefined) {
    const commit = await history.refs.findCommit(remembered);
    const bases = commit ? await history.refs.mergeBases(commit, head.commit) : [];
    const base = fromMergeBases(remembered, bases, 'you chose it for this branch');
    if (base) return base;
    const message = `The remembered base ${remembered} ${commit ? 'shares no history with this branch' : 'is gone'}.`;
    notes.push({ code: 'base_gone', message });
  }
  const base = await latestBase(history, head);
  return { ...base, notes: [...notes, ...base.notes] };
}

async function latestBase(history: History, head: Tip): Promise<Base> {
  const { refs } = history;
  const { candidates, headIsDefault } = baseCandidates(await refs.read(), head.branch);
  if (candidates.length === 0) {
    if (headIsDefault) return { label: head.label, commit: head.commit, why: 'it is the default branch', notes: [] };
    throw new Refusal('invalid_request', `There is no default branch to compare ${head.label} with. Choose a base.`);
  }
  const found = await Promise.all(
    candidates.map(async ({ branch, kind, role }) => {
      const base = fromMergeBases(branch.label, await refs.mergeBases(branch.commit, head.commit), role);
      const isParent = base && (kind !== 'long-lived' || (await isCutFrom(refs, head, branch.commit, base.commit)));
      return isParent ? { base, kind, tip: branch.commit } : [];
    }),
  ).then((bases) => bases.flat());
  const latest = await refs.nearestOf(
    found.map(({ base }) => base.commit),
    head.commit,
  );
  const [nearest, others] = [
    found.filter(({ base }) => base.commit === latest),
    found.filter(({ base }) => base.commit !== latest),
  ];
  const chosen = nearest[0]?.base;
  if (!chosen) return refuseUnrelated(history, candidates.map(({ branch }) => branch.label).join(' or '), head);
  for (const { base, tip } of nearest.filter(({ kind }) => kind === nearest[0]?.kind || kind === 'default')) {
    const merged = await lastMergedCommit(refs, { mergeBase: base.commit, head: head.commit, tip });
    const why = `${base.label} already has the work up to here`;
    if (merged) return { label: shortId(merged), commit: merged, why, notes: [] };
  }
  const earlier = others.flatMap(({ base, kind }) => (kind === 'long-lived' ? [] : base.label));
  if (earlier.length === 0) return chosen;
  return { ...chosen, why: `${chosen.why}, with a later merge base than ${earlier.join(' and ')}` };
}

/** A long-lived branch that has merged part of this one would hide that part. */
async function isCutFrom(refs: Refs, { branch }: Tip, tip: string, mergeBase: string): Promise<boolean> {
  const log = branch && !branch.remote ? await reflogOf(refs, branch.ref) : [];
  const messages = log.flatMap(({ commit, message }) => (commit === mergeBase ? message : []));
  if (messages.some((message) => message.startsWith('commit'))) return false;
  const isStart = (message: string): boolean =>
    message.startsWith('branch: Created') && !message.endsWith(`/${branch?.name}`);
  return messages.some(isStart) || refs.isOnLineOf(tip, mergeBase);
}

function fromMergeBases(label: string, [commit, ...others]: readonly string[], why: string): Base | undefined {
  if (commit === undefined) return undefined;
  if (others.length === 0) return { label, commit, why, notes: [] };
  const message =
    `There are ${others.length + 1} merge bases with ${label}. The newest, ${shortId(commit)}, is used, ` +
    `so work from ${others.map(shortId).join(' and ')} may show too.`;
  return { label, commit, why, notes: [{ code: 'several_merge_bases', message }] };
}

function refuseUnrelated(history: History, base: string, head: Tip): never {
  throw new Refusal(
    'invalid_request',
    history.repository.shallow
      ? `${head.label} and ${base} have no merge base in this shallow clone. Run "git fetch --unshallow".`
      : `${head.label} and ${base} have no merge base: their histories are unrelated. Choose another base, or use A..B.`,
  );
}
