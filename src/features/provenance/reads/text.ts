// The read ledger's documents as short text.
import { sumBy } from '../../../core/common/collections.ts';
import { count, formatNumber, listSome, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Gaps, Lines } from '../activity.ts';
import type { EventData } from '../ledger/event.ts';
import type { Comparison, Coverage, FileReport, Report } from '../ledger/report.ts';
import type { Splits } from '../ledger/splits.ts';
import type { Totals } from '../ledger/totals.ts';
import type { Imported } from './importing.ts';
import type { FeedbackPrompt, Graph, RunReads, Status } from './queries.ts';

const MAX_EDGES = 50;

export function importText({ inserted, duplicates }: Imported): string {
  return textOf([`${count(inserted, 'event')} imported, ${formatNumber(duplicates)} already there.`]);
}

/** Undefined where there are none. */
export function gapsSentence({
  unknownRecords,
  unreadableLines,
  halfWrittenEnd,
  callsWithoutResult,
}: Gaps): string | undefined {
  const unknown = sumBy(Object.values(unknownRecords), (amount) => amount);
  const types = listSome(Object.keys(unknownRecords).map((type) => truncate(type, 40)));
  const gaps = [
    unknown > 0 && `${count(unknown, 'unknown record')} (${types})`,
    unreadableLines > 0 && count(unreadableLines, 'unreadable line'),
    halfWrittenEnd && 'a half-written last line',
    callsWithoutResult > 0 && `${count(callsWithoutResult, 'call')} with no result`,
  ].filter(Boolean);
  return gaps.length > 0 ? `Gaps in the transcript: ${gaps.join(', ')}.` : undefined;
}

export function eventsText({ events }: RunReads): string {
  return textOf(
    events.map(({ agent_id, epoch, step, data }) => `${agent_id}  epoch ${epoch}  step ${step}  ${describe(data)}`),
  );
}

export function reportText(report: Report): string {
  return textOf([
    headingOf(report),
    `${totalsText(report.totals)}, in ${count(report.files.length, 'file')}.`,
    ...report.files.map((file) => `  ${file.path}  ${totalsText(file.totals)}${linesText(file)}`),
    ...report.import_coverage.map((coverage) => `Imported from ${coverageText(coverage)}.`),
    report.interpretation,
  ]);
}

export function comparisonText({
  before,
  after,
  known_returned_bytes_delta: delta,
  interpretation,
}: Comparison): string {
  return textOf([
    ...[before, after].flatMap((report) => [
      headingOf(report),
      `  ${totalsText(report.totals)}, in ${count(report.files.length, 'file')}`,
    ]),
    `Known bytes: ${delta > 0 ? '+' : ''}${formatNumber(delta)}.`,
    interpretation,
  ]);
}

export function statusText({ events, runs }: Status): string {
  if (runs.length === 0) return textOf(['No run to list. "abridge reads import" adds one.']);
  return textOf([
    `${count(runs.length, 'run')}, ${count(events, 'event')}.`,
    ...runs.map((run) => `  ${headingOf(run)}, ${count(run.reads, 'read')}`),
  ]);
}

export function graphText(graph: Graph): string {
  const { edges } = graph;
  return textOf([
    `${count(graph.samples, 'sample')} from ${count(graph.distinct_tasks, 'task')} in complete runs of ${graph.repository} at ${graph.revision}.`,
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

export function promptText({ prompt }: FeedbackPrompt): string {
  return textOf(prompt.trimEnd().split('\n'));
}

export function splitsText(splits: Splits): string {
  return textOf([
    `${count(splits.reports_considered, 'report')} from ${count(splits.distinct_tasks_reporting, 'task')}, ${splits.abstaining_reports} abstaining.`,
    `${count(splits.nominated_spans, 'span')} nominated, ${splits.eligible_spans} in ${count(splits.min_tasks, 'task')} or more.`,
    ...splits.candidates.map(({ path, range, distinct_tasks, best_rank, evidence }) => {
      const suggestions = [...new Set(evidence.map(({ suggestion }) => suggestion.replace('_', ' ')))].join(', ');
      return `  ${path}  lines ${rangeText(range)}  ${count(distinct_tasks, 'task')}, best rank ${best_rank}: ${suggestions}`;
    }),
    splits.interpretation,
  ]);
}

export function forgottenText({ run_id }: { readonly run_id: string }): string {
  return textOf([`Run ${run_id} is deleted from the read ledger.`]);
}

/** Every line is escaped here, so that no name from a transcript can be missed. */
function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${escapeLabel(line)}\n`).join('');
}

function headingOf(run: Pick<Report, 'run_id' | 'repository' | 'revision' | 'asserted_outcome'>): string {
  const state = run.asserted_outcome === null ? 'not complete' : `complete, outcome ${run.asserted_outcome}`;
  return `${run.run_id}: ${run.repository} at ${run.revision ?? 'an unknown revision'}, ${state}`;
}

function totalsText(totals: Totals): string {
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

function linesText({
  delivered_ranges,
  requested_ranges,
}: Pick<FileReport, 'delivered_ranges' | 'requested_ranges'>): string {
  const listed = (label: string, ranges: readonly Lines[]): string =>
    ranges.length > 0 ? `; ${label} ${listSome(ranges.map(rangeText))}` : '';
  return listed('asked for', requested_ranges) + listed('got', delivered_ranges);
}

function rangeText({ start, end }: Lines): string {
  return `${start}-${end ?? 'end'}`;
}

function coverageText(coverage: Coverage): string {
  const { selected_entries, recognized_reads, unsupported_tool_results, failed_tool_results } = coverage;
  return `${count(selected_entries, 'entry', 'entries')}: ${count(recognized_reads, 'read')}, ${count(unsupported_tool_results, 'other tool result')}, ${formatNumber(failed_tool_results)} failed`;
}

function describe(data: EventData): string {
  switch (data.kind) {
    case 'read': {
      const lines = linesText({
        requested_ranges: data.requested ? [data.requested] : [],
        delivered_ranges: data.delivered ? [data.delivered] : [],
      });
      return `${data.provenance.confidence === 'inferred' ? 'inferred read' : 'read'} ${data.path}${lines}`;
    }
    case 'edit':
      return `edit ${data.path}`;
    case 'context_reset':
      return 'context reset';
    case 'import_summary':
      return `imported from ${coverageText(data)}`;
    case 'run_end':
      return `end, outcome ${data.outcome}`;
  }
}
