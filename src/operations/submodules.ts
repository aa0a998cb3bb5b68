// Says under a submodule's new id which commits it brings.
import type { Remark } from '../compiler/plan.ts';
import { rowsOf, type Diff } from '../diff/model.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { GitHost } from '../snapshot/git-process.ts';
import { commitsInSubmodule } from '../snapshot/submodules.ts';
import { count } from '../words.ts';

const MOST_COMMITS = 20;
const NOT_HERE = 'its commits are not in this clone; "git submodule update --init" fetches them';

export async function submoduleRemarks({ repository }: Capture, diff: Diff, host: GitHost): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for (const file of diff.files.filter(({ content, status }) => content === 'submodule' && status === 'modified')) {
    const line = rowsOf(file).at(-1)?.line;
    if (!repository || line === undefined) continue;
    const commits = await commitsInSubmodule(repository, file, host);
    const texts = commits?.map(({ subject, isDropped }) => `${isDropped ? 'drops' : 'adds'}: ${subject}`) ?? [NOT_HERE];
    const earlier = texts.length > MOST_COMMITS ? [count(texts.length - MOST_COMMITS, 'earlier commit')] : [];
    for (const text of [...earlier, ...texts.slice(-MOST_COMMITS)]) remarks.push({ line, kind: 'commit', text });
  }
  return remarks;
}
