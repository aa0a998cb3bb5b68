import { globMatcher, SETTINGS_FILE } from '../../common/globs.ts';
import { fileRows, type DiffFile } from '../../diff/model.ts';
import type { Remark } from '../../plan/plan.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { moduleName } from '../imports/bindings.ts';
import type { RuleName, Settings } from '../settings.ts';
import { findLongComments, foldLongComments } from './comments.ts';
import { foldCopiedFiles } from './copied-files.ts';
import { findBlocksOfAlikeNeighbours, foldCopies } from './copies.ts';
import { findAdditions, findDeletions, foldDeletions } from './deleted.ts';
import { Draft } from './draft.ts';
import { findFormatting, foldFormatting } from './formatting/index.ts';
import { findPassages } from './formatting/outlined.ts';
import { findLockfileFold, foldLockfiles } from './lockfile/index.ts';
import { foldMoves } from './moves.ts';
import { findNotebookFold, foldNotebooks } from './notebook.ts';
import { findEdits, foldRepeats } from './repeats/index.ts';
import { findNewTests, foldNewTests } from './tests/index.ts';

type Turn = readonly [RuleName, 'mechanical' | 'outline', (analyzed: AnalyzedDiff, draft: Draft) => void];

/** These come first, and go by what a file is. */
const FILE_RULES: readonly Turn[] = [
  ['lockfile', 'mechanical', foldLockfiles],
  ['generated', 'mechanical', foldGenerated],
  ['notebook', 'mechanical', foldNotebooks],
];

/** In the order that they take turns. */
const CODE_RULES: readonly Turn[] = [
  ['copy', 'mechanical', foldCopiedFiles],
  ['import', 'mechanical', foldRoutineImports],
  ['formatting', 'mechanical', foldFormatting],
  ['move', 'mechanical', foldMoves],
  ['repeat', 'mechanical', foldRepeats],
  ['copy', 'mechanical', foldCopies],
  ['deleted', 'outline', foldDeletions],
  ['test', 'outline', foldNewTests],
  ['comment', 'outline', foldLongComments],
];

/** The halves of the rules that look at one file alone. */
export const RULE_FINDERS = [
  ...[findLockfileFold, findNotebookFold, findFormatting, findPassages, findEdits, findBlocksOfAlikeNeighbours],
  ...[findDeletions, findAdditions, findNewTests, findLongComments],
];

export function alwaysShown({ alwaysShow }: Settings): (file: DiffFile) => boolean {
  const matchers = alwaysShow.map(globMatcher);
  return ({ path, oldPath }) =>
    SETTINGS_FILE.test(path) || matchers.some((matches) => matches(path) || (oldPath !== null && matches(oldPath)));
}

/** Finds the generated files that will be folded whole, and so need no parsing. */
export function findFoldedWhole(generated: AnalyzedDiff['generated'], settings: Settings): Set<DiffFile> {
  const isShown = alwaysShown(settings);
  const isRuleOn = settings.depth !== 'none' && !settings.disabledRules.includes('generated');
  return new Set([...generated.keys()].filter((file) => isRuleOn && !isShown(file)));
}

export function runRules(analyzed: AnalyzedDiff, settings: Settings, notes: readonly Remark[]): Draft {
  const { diff, files } = analyzed;
  const draft = new Draft(diff, notes);
  if (settings.depth === 'none') return draft;
  draft.keepRows(diff.files.filter(alwaysShown(settings)).flatMap(fileRows));
  // The user's own word is enough for a hunk to go unread.
  draft.beginTurn('always fold', true);
  for (const glob of settings.alwaysFold) {
    const matches = globMatcher(glob);
    // Both names have to match, so that a file cannot be renamed out of sight.
    const folded = diff.files.filter(({ path, oldPath }) => matches(path) && matches(oldPath ?? path));
    for (const file of folded) draft.summarise(fileRows(file), glob);
  }

  const takeTurn = ([name, depth, rule]: Turn): void => {
    if (settings.disabledRules.includes(name) || (depth === 'outline' && settings.depth !== 'outline')) return;
    draft.beginTurn(name, depth === 'mechanical');
    rule(analyzed, draft);
  };
  FILE_RULES.forEach(takeTurn);
  for (const { file, unparsed } of files) if (unparsed === 'too complex') draft.keepRows(fileRows(file));
  CODE_RULES.forEach(takeTurn);
  return draft;
}

function foldGenerated({ generated }: AnalyzedDiff, draft: Draft): void {
  for (const [file, evidence] of generated) draft.summarise(fileRows(file), evidence);
}

/** Folds imports that only bind names which the change starts or stops using. The marker names their modules. */
function foldRoutineImports({ imports }: AnalyzedDiff, draft: Draft): void {
  for (const { verdict, lines, bindings } of imports) {
    const hasComment = lines.some((line) => line.isChanged && line.hasComment);
    if (verdict === 'routine' && !hasComment) draft.fold({ lines, items: bindings.map(moduleName) });
  }
}
