import { isChanged } from '../../syntax/queries.ts';
import { moduleOf } from '../imports/bindings.ts';
import type { Draft, RuleInput } from './rule.ts';

/** Imports that only bind names which the change starts or stops using. The modules are named in their place. */
export function routineImports({ imports }: RuleInput, draft: Draft): void {
  for (const { verdict, lines, bindings } of imports) {
    const hasComment = lines.some((line) => isChanged(line) && line.code !== line.tokens);
    if (verdict === 'routine' && !hasComment) draft.fold(lines, { items: bindings.map(moduleOf) });
  }
}
