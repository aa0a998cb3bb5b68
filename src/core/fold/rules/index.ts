import { globMatcher, SETTINGS_FILE } from '../../common/globs.ts';
import { fileRows, type DiffFile, type Span } from '../../diff/model.ts';
import { contains } from '../../diff/spans.ts';
import type { Edit, Remark } from '../../plan/plan.ts';
import type { RuleName, Settings } from '../settings.ts';
import { longComments } from './comments.ts';
import { copiedFiles } from './copied-files.ts';
import { copies } from './copies.ts';
import { deletedDeclarations } from './deleted.ts';
import { formatting } from './formatting/index.ts';
import { generatedFiles } from './generated.ts';
import { routineImports } from './imports.ts';
import { lockfiles } from './lockfile/index.ts';
import { moves } from './moves/index.ts';
import { repeats } from './repeats/index.ts';
import { Draft, type Rule, type RuleInput } from './rule.ts';
import { newTests } from './tests/index.ts';

type Turn = readonly [RuleName, 'mechanical' | 'outline', Rule];

/** These come first, and go by what a file is. */
const FILE_RULES: readonly Turn[] = [
  ['lockfile', 'mechanical', lockfiles],
  ['generated', 'mechanical', generatedFiles],
];

/** In the order that they take turns. */
const CODE_RULES: readonly Turn[] = [
  ['copy', 'mechanical', copiedFiles],
  ['import', 'mechanical', routineImports],
  ['formatting', 'mechanical', formatting],
  ['move', 'mechanical', moves],
  ['repeat', 'mechanical', repeats],
  ['copy', 'mechanical', copies],
  ['deleted', 'outline', deletedDeclarations],
  ['test', 'outline', newTests],
  ['comment', 'outline', longComments],
];

export function alwaysShown({ alwaysShow }: Settings): (file: DiffFile) => boolean {
  const matchers = alwaysShow.map(globMatcher);
  return ({ path, oldPath }) =>
    SETTINGS_FILE.test(path) || matchers.some((matches) => matches(path) || (oldPath !== null && matches(oldPath)));
}

export function runRules(
  input: RuleInput,
  settings: Settings,
  modelled: readonly Span[],
): { edits: readonly Edit[]; remarks: readonly Remark[] } {
  const draft = new Draft(input.diff, ({ line }) => modelled.some((span) => contains(span, line)));
  if (settings.depth === 'none') return draft;
  const { files } = input.diff;
  draft.keep(files.filter(alwaysShown(settings)).flatMap(fileRows));

  // The user's own word is enough for a hunk to go unread.
  draft.beginTurn('always fold', true);
  for (const glob of settings.alwaysFold) {
    const matches = globMatcher(glob);
    // Both names, so that a file cannot be renamed out of sight.
    const folded = files.filter(({ path, oldPath }) => matches(path) && matches(oldPath ?? path));
    for (const file of folded) draft.summarise(fileRows(file), glob);
  }
  const takeTurn = ([name, depth, rule]: Turn): void => {
    if (settings.disabledRules.includes(name) || (depth === 'outline' && settings.depth !== 'outline')) return;
    draft.beginTurn(name, depth === 'mechanical');
    rule(input, draft);
  };
  FILE_RULES.forEach(takeTurn);
  for (const file of files) if (input.syntax.isTooComplex(file)) draft.keep(fileRows(file));
  CODE_RULES.forEach(takeTurn);
  return draft;
}
