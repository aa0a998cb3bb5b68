// Chooses the commit that a branch is compared with, and remembers the user's own choice.
import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { refuse, type Note } from '../../core/common/errors.ts';
import { findLastMergedCommit } from '../../platform/git/merged-commits.ts';
import { shortenCommitId, type Branch, type Refs, type RefState } from '../../platform/git/refs.ts';
import { locateStore } from '../../platform/store/location.ts';
import { loadRecord, saveRecord } from '../../platform/store/records.ts';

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

interface Candidate {
  readonly branch: Branch;
  readonly kind: 'default' | 'recorded' | 'long-lived';
  readonly why: string;
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];
/** A team merges into these as well, or one of them is the default branch's new name. */
const LONG_LIVED = /^(?:main|master|trunk|dev|develop|development|next|staging|integration|release[/-]v?\d[\d.x]*)$/;
/** Other remotes are other people's forks, whose default branch may already hold the work under review. */
const USUAL_REMOTES = ['upstream', 'origin'];
/** A repository may keep every release's branch, so only those with the latest commits are tried. */
const MAX_LONG_LIVED = 8;

const choiceSchema = z.object({ branch: z.string(), base: z.string().nullable() });
const CHOICE_FORMAT = { name: 'base', version: 1, schema: choiceSchema };

/** Finds the merge base with a revision that the user named. */
export async function resolveNamedBase(refs: Refs, revision: string, head: Tip, why: string): Promise<Base> {
  const bases = await refs.findMergeBases(await refs.requireCommit(revision), head.commit);
  return pickMergeBase(revision, bases, why) ?? refuseUnrelated(refs, revision, head);
}

/** A remembered choice wins. Otherwise the latest merge base does, since an earlier one brings in other people's work. */
export async function chooseBase(refs: Refs, head: Tip): Promise<Base> {
  const { base: remembered, notes } = await recallBase(refs, head.branch);
  if (remembered !== null) {
    const commit = await refs.findCommit(remembered);
    const bases = commit ? await refs.findMergeBases(commit, head.commit) : [];
    const base = pickMergeBase(remembered, bases, 'you chose it for this branch');
    if (base) return base;
    const message = `The remembered base ${remembered} ${commit ? 'shares no history with this branch' : 'is gone'}.`;
    notes.push({ code: 'base_gone', message });
  }
  const base = await findLatestBase(refs, head);
  return { ...base, notes: [...notes, ...base.notes] };
}

/** A null base goes back to the automatic choice. Returns where an unreadable earlier choice was moved to. */
export async function rememberBase(refs: Refs, choice: z.infer<typeof choiceSchema>): Promise<string | undefined> {
  if (choice.base !== null) await refs.requireCommit(choice.base);
  return saveRecord(locateChoice(refs, choice.branch), CHOICE_FORMAT, choice);
}

/** A branch that was renamed keeps the choice that was made under its former name. */
async function recallBase(refs: Refs, branch: Branch | undefined): Promise<{ base: string | null; notes: Note[] }> {
  const hasChoices = branch && existsSync(path.dirname(locateChoice(refs, branch.label)));
  for (const name of hasChoices ? [branch.label, ...(await refs.listFormerNames(branch))] : []) {
    const file = locateChoice(refs, name);
    const loaded = await loadRecord(file, CHOICE_FORMAT);
    if (loaded.state === 'missing') continue;
    if (loaded.state === 'found') return { base: loaded.value.base, notes: [] };
    const message = `The remembered base was not used: ${file} ${loaded.why}.`;
    return { base: null, notes: [{ code: 'base_unreadable', message }] };
  }
  return { base: null, notes: [] };
}

/** Each branch has its own file, so that choices made at once in two windows cannot undo each other. */
function locateChoice({ repository: { commonDir }, host: { env } }: Refs, branch: string): string {
  // Under ABRIDGE_HOME, repositories share a store.
  const owner = env.ABRIDGE_HOME ? path.resolve(commonDir) : '';
  return path.join(locateStore(commonDir, env).data, 'bases', `${digest(owner, branch)}.json`);
}

async function findLatestBase(refs: Refs, head: Tip): Promise<Base> {
  const state = await refs.read();
  const candidates = listBaseCandidates(state, head.branch);
  if (candidates.length === 0) {
    if (!isDefault(state, head.branch))
      refuse(`There is no default branch to compare ${head.label} with. Choose a base.`);
    return { label: head.label, commit: head.commit, why: 'it is the default branch', notes: [] };
  }
  const tried = candidates.map(async ({ branch, kind, why }) => {
    const base = pickMergeBase(branch.label, await refs.findMergeBases(branch.commit, head.commit), why);
    const isParent = base && (kind !== 'long-lived' || (await isForkPoint(refs, head, branch.commit, base.commit)));
    return isParent ? { base, kind, tip: branch.commit } : [];
  });
  const parents = (await Promise.all(tried)).flat();
  const mergeBases = parents.map(({ base }) => base.commit);
  const latest = await refs.findNearest(mergeBases, head.commit);
  const nearest = parents.filter(({ base }) => base.commit === latest);
  const [chosen] = nearest;
  if (!chosen) refuseUnrelated(refs, candidates.map(({ branch }) => branch.label).join(' or '), head);
  for (const { base, tip } of nearest.filter(({ kind }) => kind === chosen.kind || kind === 'default')) {
    const merged = await findLastMergedCommit(refs, { mergeBase: base.commit, head: head.commit, tip });
    const why = `${base.label} already has the work up to here`;
    if (merged) return { label: shortenCommitId(merged), commit: merged, why, notes: [] };
  }
  const earlier = parents.flatMap(({ base, kind }) =>
    base.commit === latest || kind === 'long-lived' ? [] : base.label,
  );
  if (earlier.length === 0) return chosen.base;
  return { ...chosen.base, why: `${chosen.base.why}, with a later merge base than ${earlier.join(' and ')}` };
}

/** Whether the branch started at the merge base. A long-lived branch that has merged part of it would hide that part. */
async function isForkPoint(refs: Refs, { branch }: Tip, tip: string, mergeBase: string): Promise<boolean> {
  const reflog = branch && !branch.remote ? await refs.readReflog(branch.ref) : [];
  const messages = reflog.flatMap(({ commit, message }) => (commit === mergeBase ? message : []));
  if (messages.some((message) => message.startsWith('commit'))) return false;
  const wasCreatedThere = messages.some(
    (each) => each.startsWith('branch: Created') && !each.endsWith(`/${branch?.name}`),
  );
  return wasCreatedThere || refs.isFirstParentAncestor(tip, mergeBase);
}

function pickMergeBase(label: string, [commit, ...others]: readonly string[], why: string): Base | undefined {
  if (commit === undefined) return undefined;
  const message =
    `There are ${others.length + 1} merge bases with ${label}. The newest, ${shortenCommitId(commit)}, is used, ` +
    `so work from ${others.map(shortenCommitId).join(' and ')} may show too.`;
  return { label, commit, why, notes: others.length > 0 ? [{ code: 'several_merge_bases', message }] : [] };
}

function refuseUnrelated({ repository }: Refs, base: string, head: Tip): never {
  refuse(
    repository.shallow
      ? `${head.label} and ${base} have no merge base in this shallow clone. Run "git fetch --unshallow".`
      : `${head.label} and ${base} have no merge base: their histories are unrelated. Choose another base, or use A..B.`,
  );
}

/** Lists the branches that a reviewer might compare `head` with. */
export function listBaseCandidates(state: RefState, head: Branch | undefined): Candidate[] {
  const defaults = listDefaultBranches(state, head).map((branch): Candidate => {
    return { branch, kind: 'default', why: `the ${branch.remote ? 'remote' : 'local'} default branch` };
  });
  if (isDefault(state, head)) {
    // The default branch can only be ahead of its remote copy. On a fork, the one that counts is upstream's.
    const copies = head?.remote ? [] : defaults.filter(({ branch }) => branch.remote);
    const upstream = copies.filter(({ branch }) => branch.remote === 'upstream');
    return upstream.length > 0 ? upstream : copies;
  }
  const all = [...defaults, ...listRecordedParents(state, head), ...listLongLived(state, head)];
  return all.filter(({ branch }, index) => all.findIndex((each) => each.branch === branch) === index);
}

/** A long-lived branch holds one piece of work after another, and a topic branch holds only one. */
export function isLongLived(state: RefState, branch: Branch): boolean {
  return LONG_LIVED.test(branch.name) || listDefaultBranches(state, branch).some(({ name }) => name === branch.name);
}

function isDefault(state: RefState, head: Branch | undefined): boolean {
  const hasHeadsName = ({ name }: Branch): boolean => name === head?.name;
  return listDefaultBranches(state, head).some(hasHeadsName) || state.branches.every(hasHeadsName);
}

function listDefaultBranches(state: RefState, head: Branch | undefined): Branch[] {
  const { remotes, branches } = excludeForks(state);
  const usualNames = [state.config.get('init.defaultbranch'), ...USUAL_DEFAULTS];
  const byConvention = usualNames.find((name) => branches.some((branch) => branch.name === name));
  const declared = remotes
    .flatMap((remote) => branches.find((branch) => branch.ref === state.remoteHeads.get(remote))?.name ?? [])
    // A clone of someone's checkout takes whatever they had checked out as the remote's HEAD.
    .filter((name) => name !== head?.name || USUAL_DEFAULTS.includes(name) || !byConvention);
  const names = declared.length > 0 ? declared : [byConvention];
  return branches.filter((branch) => names.includes(branch.name)).sort(compareLocalFirst);
}

function listRecordedParents({ branches, config }: RefState, head: Branch | undefined): Candidate[] {
  if (!head) return [];
  const editorsChoice = config.get(`branch.${head.label}.vscode-merge-base`);
  return branches.flatMap((branch): Candidate | [] => {
    const isTracked = branch.ref === head.upstream;
    // Comparing a branch with its own remote copy would hide everything that was already pushed.
    const isOwnCopy = branch.name === head.name || (isTracked && !!branch.remote && !LONG_LIVED.test(branch.name));
    if (isOwnCopy || (!isTracked && branch.label !== editorsChoice)) return [];
    const why = isTracked ? 'the branch that this one tracks' : "VS Code's merge base for this branch";
    return { branch, kind: 'recorded', why };
  });
}

/** A head that is itself long-lived gets none, unless it may be a renamed default branch, which gets its remote copy. */
function listLongLived(state: RefState, head: Branch | undefined): Candidate[] {
  const isParent = ({ name, remote }: Branch): boolean =>
    head && LONG_LIVED.test(head.name)
      ? name === head.name && !!remote && !head.remote && USUAL_DEFAULTS.slice(0, -1).includes(name)
      : LONG_LIVED.test(name);
  const found = excludeForks(state).branches.filter(isParent).slice(0, MAX_LONG_LIVED).sort(compareLocalFirst);
  return found.map((branch) => ({ branch, kind: 'long-lived', why: 'the nearest long-lived branch' }));
}

function excludeForks({ branches }: RefState): { remotes: string[]; branches: Branch[] } {
  const allRemotes = [...new Set(branches.flatMap((branch) => branch.remote ?? []))];
  const usual = USUAL_REMOTES.filter((remote) => allRemotes.includes(remote));
  const remotes = usual.length > 0 ? usual : allRemotes;
  return { remotes, branches: branches.filter((branch) => !branch.remote || remotes.includes(branch.remote)) };
}

function compareLocalFirst(a: Branch, b: Branch): number {
  return Number(!!a.remote) - Number(!!b.remote) || a.label.localeCompare(b.label);
}
