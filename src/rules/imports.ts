import { moduleOf } from '../inventory/bindings.ts';
import { isChanged, scopesAround } from '../syntax/queries.ts';
import type { Draft, RuleInput } from './rule.ts';

/** Imports that only bind names which the change starts or stops using. The modules are named in their place. */
export function routineImports({ imports }: RuleInput, draft: Draft): void {
  for (const { verdict, lines, bindings } of imports) {
    const hasComment = lines.some((line) => isChanged(line) && line.code !== line.tokens);
    // One inside a function is part of what that function does.
    const isNested = lines.some((line) => scopesAround(line).some(({ kind }) => kind === 'function'));
    if (verdict === 'routine' && !hasComment && !isNested) draft.fold(lines, { items: bindings.map(moduleOf) });
  }
}
