// Says what a selection leaves out, and offers the one that would take it in.
import { count } from '../../core/common/words.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { UNCOMMITTED, type Resolved } from './resolve.ts';
import type { Scope } from './selection.ts';
import { countUncommitted } from './uncommitted.ts';

export async function describeLeftOut(
  repository: Repository,
  host: GitHost,
  { to, withUncommitted }: Resolved,
): Promise<Pick<Scope, 'notes' | 'offers'>> {
  if (!withUncommitted) return { notes: [], offers: [] };
  const unstagedOnly = 'uncommitted' in to;
  const work = unstagedOnly ? 'Unstaged' : 'Uncommitted';
  const paths = await countUncommitted(repository, host, unstagedOnly).catch(() => undefined);
  if (paths === 0) return { notes: [], offers: [] };
  const message = paths
    ? `${work} work in ${count(paths, 'file')} is left out.`
    : `${work} work is left out, and git could not say whether there is any.`;
  const label = withUncommitted.kind === UNCOMMITTED.selection.kind ? UNCOMMITTED.label : 'Include uncommitted work';
  return { notes: [{ code: 'uncommitted_left_out', message }], offers: [{ label, selection: withUncommitted }] };
}
