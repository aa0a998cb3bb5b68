// Collects what is worth a look: facts about the change, with no score. Only `odd` ones depend on what the rules fold.
import type { Remark } from '../../plan/plan.ts';
import { lastName, type ChangedDeclaration } from '../../reading/facts.ts';
import type { Finding } from '../../reading/folds.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { findLockfileFormat } from '../rules/lockfile/formats.ts';
import { findChangedAssertions } from './assertion-fates.ts';
import { reportAssertions } from './assertions.ts';
import { findNewDependencies } from './dependencies.ts';
import { findDirectives, reportDirectives } from './directives.ts';
import { findEmptyTests } from './empty-tests.ts';
import type { FindingsByFile } from './finding.ts';
import { findEffectImports, findImportSwaps, reportImportSwaps } from './imports.ts';
import { reportOddLines } from './odd.ts';
import { findRenames } from './renames.ts';
import {
  findRemovedChecks,
  findSwallowedErrors,
  findTestedNames,
  findUnfinished,
  findWorkflowRights,
  reportRemovedChecks,
} from './risks.ts';
import { findSkips, reportSkips } from './skips.ts';
import { findAddressedText, findExecutable, findInvisibleText, findSecrets, findSilencedCode } from './text.ts';

/** These need nothing but the file. The first apply to any file, and the second only to one that is written by hand. */
const FOR_ANY_FILE = [findExecutable, findInvisibleText, findSecrets];
const FOR_HAND_WRITTEN = [
  ...[findNewDependencies, findEffectImports, findSilencedCode, findAddressedText],
  ...[findEmptyTests, findSwallowedErrors, findUnfinished, findWorkflowRights],
];

export const FINDING_FINDERS = [
  ...[...FOR_ANY_FILE, ...FOR_HAND_WRITTEN],
  ...[
    findChangedAssertions,
    findRenames,
    findSkips,
    findImportSwaps,
    findDirectives,
    findRemovedChecks,
    findTestedNames,
  ],
];

/** Findings on one line come in this order. */
const KINDS: readonly Finding['kind'][] = [
  ...(['executable', 'dependency', 'assertion', 'skipped_test', 'import', 'silenced'] as const),
  ...(['directive', 'invisible', 'secret', 'addressed', 'odd'] as const),
];

/** Returns them in the diff's order. */
export function collectFindings(
  analyzed: AnalyzedDiff,
  remarks: readonly Remark[],
  declarations: readonly ChangedDeclaration[],
): Finding[] {
  const { files, generated, moves } = analyzed;
  const handWritten = files.filter(({ file }) => {
    const format = findLockfileFormat(file);
    return !generated.has(file) && (!format || format.onlyLines);
  });
  const listNames = (isRemoved: boolean): string[] =>
    declarations.flatMap(({ name, change }) => ((change === 'removed') === isRemoved ? lastName(name) : []));
  const living = new Set(listNames(false));
  const removed = new Set(listNames(true).filter((name) => !living.has(name)));
  const found: FindingsByFile = [
    ...reportAssertions(handWritten, moves, removed),
    ...reportImportSwaps(handWritten, analyzed),
    ...reportRemovedChecks(handWritten, moves),
    ...reportOddLines(handWritten, remarks),
    ...handWritten.map((file) => [file, [...reportSkips(file, moves), ...reportDirectives(file, moves)]] as const),
    ...handWritten.map((file) => [file, FOR_HAND_WRITTEN.flatMap((finder) => file.found(finder))] as const),
    ...files.map((file) => [file, FOR_ANY_FILE.flatMap((finder) => file.found(finder))] as const),
  ];
  const indexes = new Map(files.map((file, index) => [file, index]));
  return found
    .flatMap(([file, findings]) =>
      findings.map(({ kind, line, text }) => ({
        kind,
        file: indexes.get(file) ?? 0,
        line: line?.row.line ?? null,
        text,
      })),
    )
    .sort((a, b) => a.file - b.file || (a.line ?? 0) - (b.line ?? 0) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}
