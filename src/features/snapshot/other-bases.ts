// Says what a base that Abridge chose leaves out, and offers a wider or a nearer one.
import type { Note } from '../../core/common/note.ts';
import { count } from '../../core/common/words.ts';
import type { Refs } from '../../platform/git/refs.ts';
import { baseCandidates } from './base-candidates.ts';
import type { Tip } from './base.ts';
import type { GitSelection, Offer } from './selection.ts';

export interface ChosenBase {
  readonly selection: Extract<GitSelection, { kind: 'branch' }>;
  readonly head: Tip;
  readonly base: { readonly label: string; readonly commit: string };
}

interface OtherBase {
  readonly note: Note;
  readonly offer: Offer;
}

const MAX_BRANCHES_TRIED = 5;

export async function otherBases(refs: Refs, chosen: ChosenBase): Promise<OtherBase[]> {
  return (await Promise.all([wider(refs, chosen), nearer(refs, chosen)])).flatMap((each) => each ?? []);
}

/** Whatever is in the base and not in the default branch could still come along with this branch. */
async function wider(refs: Refs, { selection, head, base }: ChosenBase): Promise<OtherBase | undefined> {
  const defaults = baseCandidates(await refs.read(), head.branch).candidates.filter(({ kind }) => kind === 'default');
  const remote = defaults.filter(({ branch }) => branch.remote);
  const branches = (remote.length > 0 ? remote : defaults).map(({ branch }) => branch);
  if (!branches[0] || branches.some(({ label }) => label === base.label)) return undefined;
  const amount = await refs.countCommits(
    base.commit,
    branches.map(({ commit }) => commit),
  );
  if (amount === 0) return undefined;
  const { label } = branches[0];
  const message = `The base leaves out ${count(amount, 'earlier commit')} that ${amount === 1 ? 'is' : 'are'} not on ${label}.`;
  return {
    note: { code: 'commits_left_out', message },
    offer: { label: `Compare with ${label}`, selection: { ...selection, base: label } },
  };
}

/** Nothing says that such a branch is the parent, and it may as well be a copy of this one's own start. */
async function nearer(refs: Refs, { selection, head, base }: ChosenBase): Promise<OtherBase | undefined> {
  const commits = await refs.firstParents(head.commit, base.commit);
  const oldest = commits.length > 1 ? commits.at(-1) : undefined;
  const branches = (oldest ? await refs.branchesHolding(oldest, head.commit) : []).filter(
    (branch) => !head.branch || branch.name !== head.branch.name,
  );
  const found = await Promise.all(
    branches.slice(0, MAX_BRANCHES_TRIED).map(async ({ label, commit, remote }) => {
      const [mergeBase = ''] = await refs.mergeBases(commit, head.commit);
      return { label, remote, later: commits.indexOf(mergeBase) };
    }),
  );
  const [best] = found.filter(({ later }) => later > 0).sort((a, b) => a.later - b.later || +!!a.remote - +!!b.remote);
  if (!best) return undefined;
  const shared = commits.length - best.later;
  const message = `${shared} of these ${commits.length} commits ${shared === 1 ? 'is' : 'are'} also on ${best.label}.`;
  return {
    note: { code: 'nearer_branch', message },
    offer: { label: `Compare with ${best.label}`, selection: { ...selection, base: best.label } },
  };
}
