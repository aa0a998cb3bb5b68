// What is worth a look: facts about the change, with no score. Only `odd` ones depend on what the rules fold.
import type { DiffFile } from '../../diff/model.ts';
import type { Remark } from '../../plan/plan.ts';
import type { Finding } from '../../reading/folds.ts';
import type { RuleInput } from '../rules/rule.ts';
import { assertionFacts } from './assertions.ts';
import { Changes } from './changes.ts';
import { dependencyFacts } from './dependencies.ts';
import { directiveFacts } from './directives.ts';
import type { Fact } from './finding.ts';
import { importFacts } from './imports.ts';
import { oddFacts } from './odd.ts';
import { secretFacts } from './secrets.ts';
import { silencedFacts } from './silenced.ts';
import { skipFacts } from './skips.ts';
import { addressedFacts, invisibleFacts } from './text.ts';

/** In the diff's order. */
export function findingsIn(input: RuleInput, remarks: readonly Remark[]): Finding[] {
  const { files } = input.diff;
  const changes = new Changes(input);
  const indexes = new Map(files.map((file, index) => [file, index]));
  return [
    ...files.flatMap(executableFacts),
    ...changes.files.flatMap((file) => dependencyFacts(file, input.sources)),
    ...assertionFacts(changes),
    ...skipFacts(changes),
    ...importFacts(changes),
    ...silencedFacts(changes),
    ...directiveFacts(changes),
    ...files.flatMap(invisibleFacts),
    ...files.flatMap((file) => secretFacts(file, input.sources)),
    ...changes.files.flatMap(addressedFacts),
    ...oddFacts(changes, remarks),
  ]
    .map(({ kind, file, row, text }) => ({ kind, file: indexes.get(file) ?? 0, line: row?.line ?? null, text }))
    .sort((a, b) => a.file - b.file || (a.line ?? 0) - (b.line ?? 0));
}

function executableFacts(file: DiffFile): Fact[] {
  if (file.new.mode !== '100755' || file.old.mode === '100755') return [];
  return [{ kind: 'executable', file, text: file.status === 'added' ? 'new executable file' : 'now executable' }];
}
