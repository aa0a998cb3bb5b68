// Notes on what a selection leaves out, and offers of the selections that would include it.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Note } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import type { Refs } from '../../platform/git/refs.ts';
import { listBaseCandidates } from './base.ts';
import { UNCOMMITTED_OFFER, type ChosenBase, type ResolvedSelection } from './resolve.ts';
import type { CaptureScope, Offer } from './selection.ts';
import { countUncommitted } from './uncommitted.ts';

interface Alternative {
  readonly note: Note;
  readonly offer: Offer;
}

const MAX_BRANCHES_TRIED = 5;

/** Midway through a rebase, HEAD lacks the commits that are still to be applied. */
export async function checkRebase({ repository }: Refs, { kind, head }: CaptureScope): Promise<Note[]> {
  if ((kind !== 'branch' && kind !== 'range') || !/^(?:HEAD|@)(?: |$)/.test(head?.label ?? '')) return [];
  for (const folder of ['rebase-merge', 'rebase-apply']) {
    const file = path.join(path.dirname(repository.indexFile), folder, 'head-name');
    const ref = await fs.readFile(file, 'utf8').catch(() => '');
    if (ref === '') continue;
    const name = ref.trim().replace(/^refs\/heads\//, '');
    const message = `A rebase of ${name} is in progress, so the commits still to be applied are left out. Finish or abort it.`;
    return [{ code: 'rebasing', message, partial: true }];
  }
  return [];
}

export async function offerUncommitted(refs: Refs, { to, withUncommitted }: ResolvedSelection): Promise<Alternative[]> {
  if (!withUncommitted) return [];
  const unstagedOnly = 'uncommitted' in to;
  const work = unstagedOnly ? 'Unstaged' : 'Uncommitted';
  const paths = await countUncommitted(refs.repository, refs.host, unstagedOnly).catch(() => undefined);
  if (paths === 0) return [];
  const message = paths
    ? `${work} work in ${count(paths, 'file')} is left out.`
    : `${work} work is left out, and git could not say whether there is any.`;
  const label =
    withUncommitted.kind === UNCOMMITTED_OFFER.selection.kind ? UNCOMMITTED_OFFER.label : 'Include uncommitted work';
  return [{ note: { code: 'uncommitted_left_out', message }, offer: { label, selection: withUncommitted } }];
}

/** Commits that are in the base and not in the default branch could still be merged along with this branch. */
export async function offerWiderBase(refs: Refs, { selection, head, base }: ChosenBase): Promise<Alternative[]> {
  const candidates = listBaseCandidates(await refs.read(), head.branch);
  const defaults = candidates.flatMap(({ kind, branch }) => (kind === 'default' ? branch : []));
  const branches = defaults.some(({ remote }) => remote) ? defaults.filter(({ remote }) => remote) : defaults;
  if (!branches[0] || branches.some(({ label }) => label === base.label)) return [];
  const tips = branches.map(({ commit }) => commit);
  const amount = await refs.countCommits(base.commit, tips);
  if (amount === 0) return [];
  const { label } = branches[0];
  const message = `The base leaves out ${count(amount, 'earlier commit that is', 'earlier commits that are')} not on ${label}.`;
  return [offerBase(selection, label, { code: 'commits_left_out', message })];
}

/** A branch that shares this one's first commits is only offered, since it may be a copy and not the parent. */
export async function offerNearerBase(refs: Refs, { selection, head, base }: ChosenBase): Promise<Alternative[]> {
  const commits = await refs.listFirstParents(head.commit, base.commit);
  const oldest = commits.at(-1);
  if (!oldest || commits.length === 1) return [];
  const branches = (await refs.filterBranches(oldest, head.commit)).filter(({ name }) => name !== head.branch?.name);
  const found = await Promise.all(
    branches.slice(0, MAX_BRANCHES_TRIED).map(async ({ label, commit, remote }) => {
      const [mergeBase = ''] = await refs.findMergeBases(commit, head.commit);
      return { label, remote, ahead: commits.indexOf(mergeBase) };
    }),
  );
  const [best] = found.filter(({ ahead }) => ahead > 0).sort((a, b) => a.ahead - b.ahead || +!!a.remote - +!!b.remote);
  if (!best) return [];
  const shared = commits.length - best.ahead;
  const message = `${shared} of these ${commits.length} commits ${shared === 1 ? 'is' : 'are'} also on ${best.label}.`;
  return [offerBase(selection, best.label, { code: 'nearer_branch', message })];
}

function offerBase(selection: ChosenBase['selection'], base: string, note: Note): Alternative {
  return { note, offer: { label: `Compare with ${base}`, selection: { ...selection, base } } };
}
