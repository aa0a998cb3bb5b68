// Adds a remark under a submodule's new id, which lists the commits that it brings.
import { count } from '../../core/common/words.ts';
import { fileRows, type Diff } from '../../core/diff/model.ts';
import type { Remark } from '../../core/plan/plan.ts';
import { listSubmoduleCommits } from '../../platform/git/history-objects.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Capture } from '../snapshot/capture.ts';

const MAX_COMMITS = 20;
const NOT_HERE = 'its commits are not in this clone; "git submodule update --init" fetches them';

export async function submoduleRemarks({ repository }: Capture, diff: Diff, host: GitHost): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for (const file of diff.files.filter(({ content, status }) => content === 'submodule' && status === 'modified')) {
    const line = fileRows(file).at(-1)?.line;
    if (!repository || line === undefined) continue;
    const commits = await listSubmoduleCommits(repository, file, host);
    const texts = commits?.map(({ subject, isDropped }) => `${isDropped ? 'drops' : 'adds'}: ${subject}`) ?? [NOT_HERE];
    const earlier = texts.length > MAX_COMMITS ? [count(texts.length - MAX_COMMITS, 'earlier commit')] : [];
    for (const text of [...earlier, ...texts.slice(-MAX_COMMITS)]) remarks.push({ line, kind: 'commit', text });
  }
  return remarks;
}
