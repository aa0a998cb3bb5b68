// The second of the two steps: joins the files' analyses, runs the rules and applies a plan. It parses nothing.
import type { Guide } from '../plan/guide.ts';
import type { Edit } from '../plan/plan.ts';
import type { Folds } from '../reading/folds.ts';
import type { AnalyzedDiff } from './analyzed-diff.ts';
import { compile } from './compile.ts';
import { collectFindings } from './findings/index.ts';
import { applyGuide, applyUnfolding, toNoteFindings, toNoteRemarks } from './guided.ts';
import { judgeImports } from './imports/bindings.ts';
import { findMoves, listMoves } from './moves.ts';
import { findSymbols } from './names.ts';
import { collectFacts } from './overview/index.ts';
import { runRules } from './rules/index.ts';
import type { Settings } from './settings.ts';

export interface FoldOptions {
  readonly settings: Settings;
  /** The edits of a plan, which gets the rows that the rules leave visible. */
  readonly planned: readonly Edit[];
  readonly guide?: Guide;
}

export function foldDiff(input: Omit<AnalyzedDiff, 'moves' | 'imports'>, options: FoldOptions): Folds {
  const { files } = input;
  const analyzed = { ...input, moves: findMoves(files), imports: judgeImports(files) };
  const { guide } = options;
  const draft = runRules(analyzed, options.settings, guide ? toNoteRemarks(guide) : []);
  const { edits, planned } = applyUnfolding(draft.edits, options.planned, guide?.unfolded ?? []);
  const { remarks } = draft;
  const symbols = files.flatMap((syntax) =>
    syntax.found(findSymbols).map(([offset, name]) => [(syntax.file.span?.start ?? 0) + offset, name] as const),
  );
  const compiled = compile(analyzed, { edits, remarks, planned, settings: options.settings });
  const found = collectFacts(analyzed, edits, compiled.omissions);
  const facts = guide ? applyGuide(input.diff, found, guide) : found;
  return {
    ...compiled,
    facts,
    symbols,
    moves: listMoves(analyzed.moves),
    order: [...new Set(facts.chapters.flatMap(({ parts }) => parts.map(({ file }) => file)))],
    findings: [...collectFindings(analyzed, remarks, facts.declarations), ...toNoteFindings(input.diff, remarks)],
    parsedFiles: files.filter(({ parsed, unparsed }) => parsed && !unparsed).length,
    unparsed: files.flatMap(({ file, unparsed }) => (unparsed ? { path: file.path, why: unparsed } : [])),
  };
}
