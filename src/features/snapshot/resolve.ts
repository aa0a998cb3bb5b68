// Turns a selection into commits, once, and says how.
import { Refusal } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { EMPTY_TREES } from '../../platform/git/objects.ts';
import { renamedFrom } from '../../platform/git/reflog.ts';
import { shortId, type Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { chooseBase, namedBase, type Base, type History, type Tip } from './base.ts';
import type { ChosenBase } from './other-bases.ts';
import type { GitSelection, Offer, Scope, Uncommitted } from './selection.ts';

export interface Resolved {
  /** Null stands for the empty tree. */
  readonly from: string | null;
  readonly to: { readonly commit: string } | { readonly uncommitted: Uncommitted };
  readonly scope: Scope;
  /** The same selection with all uncommitted work, where that can be left out of this one. */
  readonly withUncommitted?: GitSelection;
  /** Set where the base was not named. */
  readonly chosen?: ChosenBase;
}

type BranchSelection = Extract<GitSelection, { kind: 'branch' }>;

const UNCOMMITTED_LABELS: Readonly<Record<Uncommitted, string>> = {
  staged: 'staged changes',
  worktree: 'working tree',
};
const LAST_COMMIT: Offer = { label: 'Abridge the last commit', selection: { kind: 'revision', spec: 'HEAD' } };
export const UNCOMMITTED: Offer = { label: 'Abridge uncommitted changes', selection: { kind: 'worktree' } };

export async function resolveSelection(history: History, selection: GitSelection): Promise<Resolved> {
  if (selection.kind === 'branch') return resolveBranch(history, selection);
  if (selection.kind !== 'revision') return resolveUncommitted(history, selection.kind);
  const { spec, base } = selection;
  const range = spec.startsWith(':/') ? null : /^(.*?)(\.\.\.?)(.*)$/s.exec(spec);
  if (range && base !== undefined) {
    throw new Refusal('invalid_request', `The range ${spec} already names its base. Give a range or a base, not both.`);
  }
  if (range) return resolveRange(history, spec, range[1] || 'HEAD', range[3] || 'HEAD', range[2] === '...');
  const isBranch = base !== undefined || (await history.refs.branchNamed(spec));
  return isBranch ? resolveBranch(history, { kind: 'branch', name: spec, base }) : resolveCommit(history, spec);
}

async function tipOf(history: History, name: string | undefined): Promise<Tip> {
  const isCurrent = name === undefined || name === 'HEAD';
  const branch = isCurrent
    ? (await history.refs.read()).branches.find((each) => each.checkedOut)
    : await history.refs.branchNamed(name);
  if (branch) return { label: branch.label, commit: branch.commit, branch };
  const renamed = !isCurrent && !(await history.refs.findCommit(name)) && (await renamedFrom(history.refs, name));
  if (renamed) return tipOf(history, renamed.ref);
  return { label: name ?? 'HEAD', commit: await history.refs.requireCommit(name ?? 'HEAD') };
}

/** HEAD, and a commit counted back from it, are the checked-out branch's. */
async function branchOf(history: History, name: string): Promise<string | null> {
  const [tip = ''] = name.split(/[~^]/);
  const branch = ['HEAD', '@'].includes(tip)
    ? (await history.refs.read()).branches.find((each) => each.checkedOut)
    : await history.refs.branchNamed(tip);
  return branch?.label ?? null;
}

async function resolveBranch(history: History, selection: BranchSelection): Promise<Resolved> {
  const head = await tipOf(history, selection.name);
  const checkedOut = head.branch?.checkedOut ?? head.label === 'HEAD';
  const { include } = selection;
  if (include && !checkedOut) {
    throw new Refusal(
      'invalid_request',
      `${head.label} is not checked out here, so it has no uncommitted work to include.`,
    );
  }
  const base =
    selection.base === undefined
      ? await chooseBase(history, head)
      : await namedBase(history, selection.base, head, 'you named it');
  const scope = { ...scopeBetween('branch', head.label, base, head), branch: head.branch?.label ?? null };
  const withUncommitted: GitSelection | undefined =
    checkedOut && include !== 'worktree' ? { ...selection, include: 'worktree' } : undefined;
  const chosen = selection.base === undefined ? { selection, head, base } : undefined;

  if (include) {
    const title = `${head.label} + ${UNCOMMITTED_LABELS[include]}`;
    const to = { uncommitted: include };
    return {
      from: base.commit,
      to,
      scope: { ...scope, title, head: { label: title, commit: null } },
      withUncommitted,
      chosen,
    };
  }
  if (base.commit !== head.commit) return { from: base.commit, to: head, scope, withUncommitted, chosen };

  const reason = base.label === head.label ? 'is the default branch' : `has no commits that ${base.label} lacks`;
  const notes = [...scope.notes, { code: 'nothing_ahead', message: `${head.label} ${reason}, so nothing is ahead.` }];
  const lastCommit: Offer = { ...LAST_COMMIT, selection: { kind: 'revision', spec: shortId(head.commit) } };
  return {
    from: base.commit,
    to: head,
    scope: { ...scope, notes, offers: [checkedOut ? LAST_COMMIT : lastCommit] },
    withUncommitted: checkedOut ? UNCOMMITTED.selection : undefined,
    chosen,
  };
}

async function resolveRange(
  history: History,
  spec: string,
  left: string,
  right: string,
  fromMergeBase: boolean,
): Promise<Resolved> {
  const head = { label: right, commit: await history.refs.requireCommit(right) };
  const why = 'the start of the range';
  const base = fromMergeBase
    ? await namedBase(history, left, head, 'the merge base of the range')
    : { label: left, commit: await history.refs.requireCommit(left), why, notes: [] };
  const endsAtCheckout = fromMergeBase && (right === 'HEAD' || !!(await history.refs.branchNamed(right))?.checkedOut);
  return {
    from: base.commit,
    to: head,
    scope: { ...scopeBetween('range', spec, base, head), branch: await branchOf(history, right) },
    withUncommitted: endsAtCheckout ? { kind: 'branch', base: left, include: 'worktree' } : undefined,
  };
}

async function resolveCommit(history: History, revision: string): Promise<Resolved> {
  const commit = await history.refs.commit(await history.refs.requireCommit(revision));
  const [parent = null] = commit.parents;
  if (parent && history.repository.shallow && !(await history.refs.findCommit(parent))) {
    throw new Refusal(
      'invalid_request',
      `This shallow clone lacks the parent of ${revision}. Run "git fetch --deepen=1".`,
    );
  }
  const why =
    commit.parents.length > 1 ? 'the first parent of a merge' : parent ? 'its parent' : 'this is a root commit';
  const base = { label: parent ? shortId(parent) : 'the empty tree', commit: parent, why };
  const title = `${shortId(commit.id)} ${truncate(commit.subject, 50)}`.trim();
  const head = { label: revision, commit: commit.id };
  const branch = await branchOf(history, revision);
  return { from: parent, to: head, scope: { kind: 'commit', title, base, head, branch, notes: [], offers: [] } };
}

async function resolveUncommitted(history: History, kind: Uncommitted): Promise<Resolved> {
  const commit = (await history.refs.findCommit('HEAD')) ?? null;
  const base = commit
    ? { label: 'HEAD', commit, why: 'the last commit' }
    : { label: 'the empty tree', commit, why: 'there are no commits yet' };
  const title = kind === 'staged' ? 'Staged changes' : 'Uncommitted changes';
  const head = { label: UNCOMMITTED_LABELS[kind], commit: null };
  return {
    from: commit,
    to: { uncommitted: kind },
    scope: { kind, title, base, head, branch: await branchOf(history, 'HEAD'), notes: [], offers: [] },
    withUncommitted: kind === 'staged' ? UNCOMMITTED.selection : undefined,
  };
}

function scopeBetween(kind: Scope['kind'], title: string, { notes, ...base }: Base, { label, commit }: Tip): Scope {
  return { kind, title, base, head: { label, commit }, branch: null, notes: [...notes], offers: [] };
}

/** With no commit, the empty tree. */
export async function treeOf(commit: string | null, { objectFormat }: Repository, refs: Refs): Promise<string> {
  return commit ? (await refs.commit(commit)).tree : EMPTY_TREES[objectFormat];
}
