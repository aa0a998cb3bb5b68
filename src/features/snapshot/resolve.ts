// Turns a selection into commits, and a scope that says how.
import { awaitAll } from '../../core/common/async.ts';
import { refuse } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { shortenCommitId, type Branch, type Refs } from '../../platform/git/refs.ts';
import { chooseBase, resolveNamedBase, type Base, type Tip } from './base.ts';
import { findPullBranch, loadPull, locatePull } from './pull-requests.ts';
import { createScope, type CaptureScope, type GitSelection, type Offer, type Uncommitted } from './selection.ts';

type BranchSelection = Extract<GitSelection, { kind: 'branch' }>;

export interface ChosenBase {
  readonly selection: BranchSelection;
  readonly head: Tip;
  readonly base: Base;
}

/** The comparison starts at the scope's base. */
export interface ResolvedSelection {
  readonly scope: CaptureScope;
  readonly to: { readonly commit: string } | { readonly uncommitted: Uncommitted };
  /** The same selection with all uncommitted work, if this one may leave some out. */
  readonly withUncommitted?: GitSelection;
  /** Set if the user named no base. */
  readonly chosen?: ChosenBase;
}

const UNCOMMITTED_LABELS = { staged: 'staged changes', worktree: 'working tree' };
const EMPTY_TREES = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};
export const UNCOMMITTED_OFFER: Offer = { label: 'Abridge uncommitted changes', selection: { kind: 'worktree' } };

export async function resolveSelection(refs: Refs, selection: GitSelection): Promise<ResolvedSelection> {
  const resolved = await resolveUnfiltered(refs, selection);
  const { filter } = selection;
  if (!filter) return resolved;
  // The selections that are offered instead keep the filter.
  const { scope, withUncommitted, chosen } = resolved;
  const offers = scope.offers.map((offer) => ({ ...offer, selection: { ...offer.selection, filter } }));
  return {
    ...resolved,
    scope: { ...scope, filter, offers },
    withUncommitted: withUncommitted && { ...withUncommitted, filter },
    chosen: chosen && { ...chosen, selection: { ...chosen.selection, filter } },
  };
}

/** Returns the empty tree if there is no commit. */
export async function findTree(refs: Refs, commit: string | null | undefined): Promise<string> {
  return commit ? (await refs.readCommit(commit)).tree : EMPTY_TREES[refs.repository.objectFormat];
}

async function resolveUnfiltered(refs: Refs, selection: GitSelection): Promise<ResolvedSelection> {
  if (selection.kind === 'branch') return resolveBranch(refs, selection);
  if (selection.kind === 'pull') return resolvePull(refs, selection.spec);
  if (selection.kind !== 'revision') return resolveUncommitted(refs, selection.kind);
  const { spec, base } = selection;
  const range = spec.startsWith(':/') ? null : /^(.*?)(\.\.\.?)(.*)$/s.exec(spec);
  if (range && base !== undefined)
    refuse(`The range ${spec} already names its base. Give a range or a base, not both.`);
  if (range) return resolveRange(refs, range);
  const isBranch = base !== undefined || (await refs.findBranch(spec));
  return isBranch ? resolveBranch(refs, { kind: 'branch', name: spec, base }) : resolveCommit(refs, spec);
}

async function resolveBranch(refs: Refs, selection: BranchSelection): Promise<ResolvedSelection> {
  const head = await resolveTip(refs, selection.name);
  const isCheckedOut = head.branch?.checkedOut ?? head.label === 'HEAD';
  const { include } = selection;
  if (include && !isCheckedOut)
    refuse(`${head.label} is not checked out here, so it has no uncommitted work to include.`);
  const base = await (selection.base === undefined
    ? chooseBase(refs, head)
    : resolveNamedBase(refs, selection.base, head, 'you named it'));
  const scope = describeSides('branch', head.label, base, head, head.branch);
  const resolved: ResolvedSelection = {
    scope,
    to: head,
    withUncommitted: isCheckedOut && include !== 'worktree' ? { ...selection, include: 'worktree' } : undefined,
    chosen: selection.base === undefined ? { selection, head, base } : undefined,
  };
  if (include) {
    const title = `${head.label} + ${UNCOMMITTED_LABELS[include]}`;
    return {
      ...resolved,
      to: { uncommitted: include },
      scope: { ...scope, title, head: { label: title, commit: null } },
    };
  }
  if (base.commit !== head.commit) return resolved;

  const reason = base.label === head.label ? 'is the default branch' : `has no commits that ${base.label} lacks`;
  const spec = isCheckedOut ? 'HEAD' : shortenCommitId(head.commit);
  scope.notes.push({ code: 'nothing_ahead', message: `${head.label} ${reason}, so nothing is ahead.` });
  scope.offers.push({ label: 'Abridge the last commit', selection: { kind: 'revision', spec } });
  return { ...resolved, withUncommitted: isCheckedOut ? UNCOMMITTED_OFFER.selection : undefined };
}

/** The title holds nothing that the pull request's author wrote, since it also goes into prompts. */
async function resolvePull(refs: Refs, spec: string): Promise<ResolvedSelection> {
  const { url } = await locatePull(refs, spec);
  const pull = (await loadPull(refs.repository, url, refs.host.env)) ?? refuse(`${url} has not been opened here.`);
  const head = { label: pull.head.label, commit: await refs.requireCommit(pull.head.commit) };
  const base = await resolveNamedBase(refs, pull.base.commit, head, "the pull request's base");
  const branch = await findPullBranch(refs, pull, base.commit);
  const scope = describeSides(
    'branch',
    `Pull request #${pull.number}`,
    { ...base, label: pull.base.branch },
    head,
    branch,
  );
  scope.notes.push(...pull.gaps.map((message) => ({ code: 'forge_partial', message, partial: true })));
  return { scope: { ...scope, pull: { url: pull.url, base: pull.base.commit, branch: pull.head.branch } }, to: head };
}

async function resolveRange(refs: Refs, [spec, before, dots, after]: RegExpExecArray): Promise<ResolvedSelection> {
  const left = before || 'HEAD';
  const right = after || 'HEAD';
  const [end, start, branch] = await awaitAll([
    refs.requireCommit(right),
    refs.requireCommit(left),
    findOwningBranch(refs, right),
  ]);
  const head = { label: right, commit: end };
  const isFromMergeBase = dots === '...';
  const base = isFromMergeBase
    ? await resolveNamedBase(refs, left, head, 'the merge base of the range')
    : { label: left, commit: start, why: 'the start of the range', notes: [] };
  const endsAtCheckout = isFromMergeBase && (right === 'HEAD' || (await refs.findBranch(right))?.checkedOut);
  return {
    scope: describeSides('range', spec, base, head, branch),
    to: head,
    withUncommitted: endsAtCheckout ? { kind: 'branch', base: left, include: 'worktree' } : undefined,
  };
}

async function resolveCommit(refs: Refs, revision: string): Promise<ResolvedSelection> {
  const head = { label: revision, commit: await refs.requireCommit(revision) };
  const { parents, subject } = await refs.readCommit(head.commit);
  const [parent] = parents;
  if (parent && refs.repository.shallow && !(await refs.findCommit(parent))) {
    refuse(`This shallow clone lacks the parent of ${revision}. Run "git fetch --deepen=1".`);
  }
  const base = parent
    ? {
        label: shortenCommitId(parent),
        commit: parent,
        why: parents.length > 1 ? 'the first parent of a merge' : 'its parent',
      }
    : { label: 'the empty tree', commit: null, why: 'this is a root commit' };
  const title = `${shortenCommitId(head.commit)} ${truncate(subject, 50)}`.trim();
  const branch = (await findOwningBranch(refs, revision))?.label ?? null;
  return { scope: createScope('commit', title, { base, head, branch }), to: head };
}

async function resolveUncommitted(refs: Refs, kind: Uncommitted): Promise<ResolvedSelection> {
  const [commit, branch] = await awaitAll([refs.findCommit('HEAD'), findOwningBranch(refs, 'HEAD')]);
  const base = commit
    ? { label: 'HEAD', commit, why: 'the last commit' }
    : { label: 'the empty tree', commit: null, why: 'there are no commits yet' };
  const title = kind === 'staged' ? 'Staged changes' : 'Uncommitted changes';
  const head = { label: UNCOMMITTED_LABELS[kind], commit: null };
  return {
    scope: createScope(kind, title, { base, head, branch: branch?.label ?? null }),
    to: { uncommitted: kind },
    withUncommitted: kind === 'staged' ? UNCOMMITTED_OFFER.selection : undefined,
  };
}

async function resolveTip(refs: Refs, name = 'HEAD'): Promise<Tip> {
  let branch = await (name === 'HEAD' ? findOwningBranch(refs, name) : refs.findBranch(name));
  if (!branch && name !== 'HEAD' && !(await refs.findCommit(name))) branch = await refs.findRenamedBranch(name);
  if (branch) return { label: branch.label, commit: branch.commit, branch };
  return { label: name, commit: await refs.requireCommit(name) };
}

/** A revision such as `topic~2` belongs to `topic`, and HEAD to the branch that is checked out. */
async function findOwningBranch(refs: Refs, revision: string): Promise<Branch | undefined> {
  const [name = ''] = revision.split(/[~^]/);
  if (name !== 'HEAD' && name !== '@') return refs.findBranch(name);
  return (await refs.read()).branches.find(({ checkedOut }) => checkedOut);
}

function describeSides(
  kind: CaptureScope['kind'],
  title: string,
  { notes, ...base }: Base,
  { label, commit }: Tip,
  branch?: Branch,
): CaptureScope {
  return createScope(kind, title, { base, head: { label, commit }, branch: branch?.label ?? null, notes: [...notes] });
}
