// The read ledger's documents as short text.
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { listGaps, type Gaps, type LineRange } from '../activity.ts';
import type { EventData } from './event.ts';
import type { Splits } from './feedback.ts';
import type { ImportResult } from './import.ts';
import type { AssociationGraph, FeedbackPrompt, LedgerStatus, RunReads } from './queries.ts';
import type { ImportCoverage, ReadTotals, RunComparison, RunReport } from './report.ts';

const MAX_EDGES = 50;

export function formatImport({ inserted, duplicates }: ImportResult): string {
  return joinLines([`${count(inserted, 'event')} imported, ${formatNumber(duplicates)} already there.`]);
}

/** Returns undefined if there are no gaps. */
export function describeGaps(gaps: Gaps): string | undefined {
  const listed = listGaps(gaps);
  return listed ? `Gaps in the transcript: ${listed}.` : undefined;
}

export function formatEvents({ events }: RunReads): string {
  return joinLines(
    events.map(
      ({ agent_id, epoch, step, data }) => `${agent_id}  epoch ${epoch}  step ${step}  ${describeEvent(data)}`,
    ),
  );
}

export function formatReport(report: RunReport): string {
  return joinLines([
    describeRun(report),
    `${describeTotals(report.totals)}, in ${count(report.files.length, 'file')}.`,
    ...report.files.map(
      (file) =>
        `  ${file.path}  ${describeTotals(file.totals)}${describeLines(file.requested_ranges, file.delivered_ranges)}`,
    ),
    ...report.import_coverage.map((coverage) => `Imported from ${describeCoverage(coverage)}.`),
    report.interpretation,
  ]);
}

export function formatComparison(comparison: RunComparison): string {
  const { before, after, known_returned_bytes_delta: delta, interpretation } = comparison;
  return joinLines([
    ...[before, after].flatMap((report) => [
      describeRun(report),
      `  ${describeTotals(report.totals)}, in ${count(report.files.length, 'file')}`,
    ]),
    `Known bytes: ${delta > 0 ? '+' : ''}${formatNumber(delta)}.`,
    interpretation,
  ]);
}

export function formatStatus({ events, runs }: LedgerStatus): string {
  if (runs.length === 0) return joinLines(['No run to list. "abridge reads import" adds one.']);
  return joinLines([
    `${count(runs.length, 'run')}, ${count(events, 'event')}.`,
    ...runs.map((run) => `  ${describeRun(run)}, ${count(run.reads, 'read')}`),
  ]);
}

export function formatGraph(graph: AssociationGraph): string {
  const { edges } = graph;
  return joinLines([
    `${count(graph.samples, 'sample')} from ${count(graph.distinct_tasks, 'task')} ` +
      `in complete runs of ${graph.repository} at ${graph.revision}.`,
    ...edges
      .slice(0, MAX_EDGES)
      .map(
        (edge) =>
          `  ${edge.source} → ${edge.target}  in ${edge.support} of ${count(edge.source_samples, 'sample')}, ` +
          `${count(edge.distinct_tasks, 'task')}, lift ${edge.lift.toFixed(2)}, read next in ${edge.next_step_support}`,
      ),
    ...(edges.length > MAX_EDGES ? [`  and ${formatNumber(edges.length - MAX_EDGES)} more, which --json lists`] : []),
    edges.length > 0 ? graph.evidence : `No pair is recorded in ${count(graph.min_support, 'sample')} or more.`,
  ]);
}

export function formatPrompt({ prompt }: FeedbackPrompt): string {
  return joinLines(prompt.trimEnd().split('\n'));
}

export function formatSplits(splits: Splits): string {
  return joinLines([
    `${count(splits.reports_considered, 'report')} from ${count(splits.distinct_tasks_reporting, 'task')}, ` +
      `${splits.abstaining_reports} abstaining.`,
    `${count(splits.nominated_spans, 'span')} nominated, ${splits.eligible_spans} in ${count(splits.min_tasks, 'task')} or more.`,
    ...splits.candidates.map(({ path, range, distinct_tasks, best_rank, evidence }) => {
      const suggestions = [...new Set(evidence.map(({ suggestion }) => suggestion.replace('_', ' ')))].join(', ');
      return `  ${path}  lines ${describeRange(range)}  ${count(distinct_tasks, 'task')}, best rank ${best_rank}: ${suggestions}`;
    }),
    splits.interpretation,
  ]);
}

export function formatForgotten({ run_id }: { readonly run_id: string }): string {
  return joinLines([`Run ${run_id} is deleted from the read ledger.`]);
}

/** Every line is escaped here, so that no name from a transcript can be missed. */
function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${escapeLabel(line)}\n`).join('');
}

function describeRun(run: Pick<RunReport, 'run_id' | 'repository' | 'revision' | 'asserted_outcome'>): string {
  const state = run.asserted_outcome === null ? 'not complete' : `complete, outcome ${run.asserted_outcome}`;
  return `${run.run_id}: ${run.repository} at ${run.revision ?? 'an unknown revision'}, ${state}`;
}

function describeTotals(totals: ReadTotals): string {
  const { reads, recorded_exposures, identical_reread_candidates, missing_byte_counts, known_truncated_reads } = totals;
  return [
    count(reads, 'read'),
    reads > recorded_exposures && `${formatNumber(reads - recorded_exposures)} inferred`,
    identical_reread_candidates > 0 && count(identical_reread_candidates, 'identical reread'),
    known_truncated_reads > 0 && `${formatNumber(known_truncated_reads)} truncated`,
    reads > missing_byte_counts && count(totals.known_returned_bytes, 'byte'),
    missing_byte_counts > 0 && `${formatNumber(missing_byte_counts)} of unknown size`,
  ]
    .filter(Boolean)
    .join(', ');
}

function describeLines(requested: readonly LineRange[], delivered: readonly LineRange[]): string {
  const listed = (label: string, ranges: readonly LineRange[]): string =>
    ranges.length > 0 ? `; ${label} ${listSome(ranges.map(describeRange))}` : '';
  return listed('asked for', requested) + listed('got', delivered);
}

function describeRange({ start, end }: LineRange): string {
  return `${start}-${end ?? 'end'}`;
}

function describeCoverage(coverage: ImportCoverage): string {
  const { selected_entries, recognized_reads, unsupported_tool_results, failed_tool_results } = coverage;
  const results = `${count(recognized_reads, 'read')}, ${count(unsupported_tool_results, 'other tool result')}`;
  return `${count(selected_entries, 'entry', 'entries')}: ${results}, ${formatNumber(failed_tool_results)} failed`;
}

function describeEvent(data: EventData): string {
  switch (data.kind) {
    case 'read': {
      const lines = describeLines(data.requested ? [data.requested] : [], data.delivered ? [data.delivered] : []);
      return `${data.provenance.confidence === 'inferred' ? 'inferred read' : 'read'} ${data.path}${lines}`;
    }
    case 'edit':
      return `edit ${data.path}`;
    case 'context_reset':
      return 'context reset';
    case 'import_summary':
      return `imported from ${describeCoverage(data)}`;
    case 'run_end':
      return `end, outcome ${data.outcome}`;
  }
}
