// The branches that a reviewer might compare a branch with.
import type { Branch, RefState } from '../../platform/git/refs.ts';

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];
/** A team merges into these as well, or one of them is the default branch's new name. */
const LONG_LIVED = /^(?:main|master|trunk|dev|develop|development|next|staging|integration|release[/-]v?\d[\d.x]*)$/;
/** Other remotes are other people's forks, whose default branch may already hold the work under review. */
const USUAL_REMOTES = ['upstream', 'origin'];

/** The most recently committed to, since a repository may keep every release's branch. */
const MAX_LONG_LIVED = 8;

export interface BaseCandidate {
  readonly branch: Branch;
  readonly kind: 'default' | 'recorded' | 'long-lived';
  readonly role: string;
}

export interface BaseCandidates {
  readonly candidates: readonly BaseCandidate[];
  readonly headIsDefault: boolean;
}

export function baseCandidates(state: RefState, head: Branch | undefined): BaseCandidates {
  const defaults = defaultBranches(state, head);
  const headIsDefault = defaults.some((branch) => branch.name === head?.name) || isOnlyBranch(state, head);
  const notHead = defaults.filter((branch) => branch !== head && !(headIsDefault && (head?.remote || !branch.remote)));
  // On a fork, origin holds the default branch's own copy. Elsewhere that copy is all it can be ahead of.
  const onUpstream = notHead.filter((branch) => branch.remote === 'upstream');
  const others = headIsDefault && onUpstream.length > 0 ? onUpstream : notHead;
  const candidates: BaseCandidate[] = others.map((branch) => ({
    branch,
    kind: 'default',
    role: branch.remote ? 'the remote default branch' : 'the local default branch',
  }));
  const all = headIsDefault ? candidates : [...candidates, ...recordedParents(state, head), ...longLived(state, head)];
  return {
    candidates: all.filter(({ branch }, at) => all.findIndex((each) => each.branch === branch) === at),
    headIsDefault,
  };
}

/** Work comes and goes on such a branch, where a topic branch holds one piece of it. */
export function isLongLived(state: RefState, branch: Branch): boolean {
  return LONG_LIVED.test(branch.name) || defaultBranches(state, branch).some(({ name }) => name === branch.name);
}

/** Comparing with its own copy would hide everything that was already pushed. */
function isOwnCopy(branch: Branch, head: Branch): boolean {
  const isPushedTo = branch.remote !== undefined && branch.ref === head.upstream && !LONG_LIVED.test(branch.name);
  return branch.name === head.name || isPushedTo;
}

function recordedParents({ branches, config }: RefState, head: Branch | undefined): BaseCandidate[] {
  const fromEditor = head && config.get(`branch.${head.label}.vscode-merge-base`);
  return branches.flatMap((branch): BaseCandidate[] => {
    if (!head || isOwnCopy(branch, head)) return [];
    if (branch.ref === head.upstream) return [{ branch, kind: 'recorded', role: 'the branch that this one tracks' }];
    return branch.label === fromEditor
      ? [{ branch, kind: 'recorded', role: "VS Code's merge base for this branch" }]
      : [];
  });
}

/** A long-lived branch is compared with the default one. A default that was renamed has only its own copy. */
function longLived(state: RefState, head: Branch | undefined): BaseCandidate[] {
  const isParent = ({ name, remote }: Branch): boolean =>
    head && LONG_LIVED.test(head.name)
      ? name === head.name && !!remote && !head.remote && USUAL_DEFAULTS.slice(0, -1).includes(name)
      : LONG_LIVED.test(name) && (!head || name !== head.name);
  const found = nearby(state).branches.filter(isParent).slice(0, MAX_LONG_LIVED).sort(localFirst);
  return found.map((branch) => ({ branch, kind: 'long-lived', role: 'the nearest long-lived branch' }));
}

function nearby(state: RefState): { remotes: string[]; branches: Branch[] } {
  const allRemotes = [...new Set(state.branches.flatMap((branch) => branch.remote ?? []))];
  const usual = USUAL_REMOTES.filter((remote) => allRemotes.includes(remote));
  const remotes = usual.length > 0 ? usual : allRemotes;
  return { remotes, branches: state.branches.filter((branch) => !branch.remote || remotes.includes(branch.remote)) };
}

function localFirst(a: Branch, b: Branch): number {
  return Number(!!a.remote) - Number(!!b.remote) || a.label.localeCompare(b.label);
}

function isOnlyBranch(state: RefState, head: Branch | undefined): boolean {
  return state.branches.every((branch) => branch.name === head?.name);
}

function defaultBranches(state: RefState, head: Branch | undefined): Branch[] {
  const { remotes, branches } = nearby(state);
  const byConvention = [state.config.get('init.defaultbranch'), ...USUAL_DEFAULTS].find((name) =>
    branches.some((branch) => branch.name === name),
  );
  const declared = remotes
    .flatMap((remote) => branches.find((branch) => branch.ref === state.remoteHeads.get(remote))?.name ?? [])
    // A clone of someone's checkout takes whatever they had checked out as the remote's HEAD.
    .filter((name) => name !== head?.name || USUAL_DEFAULTS.includes(name) || !byConvention);
  const names = declared.length > 0 ? declared : [byConvention];
  return branches.filter((branch) => names.includes(branch.name)).sort(localFirst);
}
