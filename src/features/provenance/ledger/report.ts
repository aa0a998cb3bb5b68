// Skopos's figures for the files that a run read, as `skopos.report.v1` and `skopos.compare.v1`.
import { groupBy, sumBy, uniqueBy } from '../../../core/common/collections.ts';
import type { LineRange } from '../activity.ts';
import {
  compareText,
  getAgentKey,
  isRecordedExposure,
  joinKey,
  type EventData,
  type LedgerEvent,
  type LedgerRead,
  type Observation,
} from './event.ts';

type RunOutcome = Extract<EventData, { kind: 'run_end' }>['outcome'];
export type ImportCoverage = Omit<Extract<EventData, { kind: 'import_summary' }>, 'kind'>;
export type RunEvents = readonly [LedgerEvent, ...LedgerEvent[]];

interface FileReport {
  readonly path: string;
  readonly totals: ReadTotals;
  readonly grund_refs: readonly NonNullable<LedgerRead['grund']>[];
  readonly requested_ranges: readonly LineRange[];
  readonly delivered_ranges: readonly LineRange[];
  readonly provenance: readonly { readonly provenance: LedgerRead['provenance']; readonly reads: number }[];
}

export interface RunReport {
  readonly schema: 'skopos.report.v1';
  readonly run_id: string;
  readonly task_id: string;
  readonly repository: string;
  readonly revision: string | null;
  readonly complete: boolean;
  readonly asserted_outcome: RunOutcome | null;
  readonly interpretation: string;
  readonly totals: ReadTotals;
  readonly files: readonly FileReport[];
  readonly import_coverage: readonly ImportCoverage[];
}

export interface RunComparison {
  readonly schema: 'skopos.compare.v1';
  readonly before: RunReport;
  readonly after: RunReport;
  readonly known_returned_bytes_delta: number;
  readonly interpretation: string;
}

/** Returns null for a run that is not complete. */
export function getRunOutcome(events: readonly LedgerEvent[]): RunOutcome | null {
  const last = events.at(-1)?.data;
  return last?.kind === 'run_end' ? last.outcome : null;
}

export function buildRunReport(events: RunEvents): RunReport {
  const [{ run_id, task_id, repository, revision }] = events;
  const files = [...groupReadsByPath(events)].sort(([a], [b]) => compareText(a, b));
  const outcome = getRunOutcome(events);
  return {
    schema: 'skopos.report.v1',
    run_id,
    task_id,
    repository,
    revision,
    complete: outcome !== null,
    asserted_outcome: outcome,
    interpretation: 'This counts what tools returned. It does not show what was used, needed or paid for.',
    totals: sumReads(files.flatMap(([, reads]) => reads)),
    files: files.map(([path, reads]) => buildFileReport(path, reads)),
    import_coverage: events.flatMap(({ data }) => {
      if (data.kind !== 'import_summary') return [];
      const { kind, ...coverage } = data;
      return coverage;
    }),
  };
}

export function compareReports(before: RunReport, after: RunReport): RunComparison {
  return {
    schema: 'skopos.compare.v1',
    before,
    after,
    known_returned_bytes_delta: after.totals.known_returned_bytes - before.totals.known_returned_bytes,
    interpretation: 'A difference may come from the task or from what was recorded. It is not a saving or a cost.',
  };
}

function buildFileReport(path: string, counted: readonly CountedRead[]): FileReport {
  const provenances = counted.map(({ read }) => read.provenance);
  const distinct = <T>(getValue: (read: LedgerRead) => T | null): T[] =>
    uniqueBy(
      counted.flatMap(({ read }) => getValue(read) ?? []),
      (value) => JSON.stringify(value),
    );
  const byProvenance = [...groupBy(provenances, (value) => JSON.stringify(value)).values()];
  return {
    path,
    totals: sumReads(counted),
    grund_refs: distinct((read) => read.grund).sort(
      (a, b) => compareText(a.id, b.id) || compareText(a.section ?? '', b.section ?? ''),
    ),
    requested_ranges: distinct((read) => read.requested).sort(compareRanges),
    delivered_ranges: distinct((read) => read.delivered).sort(compareRanges),
    provenance: byProvenance.map((group) => ({ provenance: group[0], reads: group.length })),
  };
}

export function compareRanges(a: LineRange, b: LineRange): number {
  return a.start - b.start || (a.end ?? 0) - (b.end ?? 0);
}

interface CountedRead {
  readonly read: LedgerRead;
  /** The same text came back before, in this context and with no edit between. */
  readonly isReread: boolean;
}

export interface ReadTotals {
  readonly reads: number;
  readonly recorded_exposures: number;
  readonly known_returned_bytes: number;
  readonly missing_byte_counts: number;
  readonly reported_estimated_tokens: number;
  readonly missing_token_estimates: number;
  readonly identical_reread_candidates: number;
  readonly identical_returned_bytes: number;
  readonly known_truncated_reads: number;
  readonly unknown_truncation_reads: number;
}

export function groupReadsByPath(events: Iterable<Observation>): Map<string, CountedRead[]> {
  return groupBy(markRereads(events), ({ read }) => read.path);
}

function* markRereads(events: Iterable<Observation>): Generator<CountedRead> {
  const textsByFile = new Map<string, Set<string>>();
  for (const event of events) {
    const { data } = event;
    if (data.kind !== 'read' && data.kind !== 'edit') continue;
    // The key leaves out the model, since an edit under one model outdates what another has read.
    const file = joinKey(getAgentKey(event), event.epoch, data.path);
    if (data.kind === 'edit') textsByFile.delete(file);
    else if (!isRecordedExposure(data) || data.output_sha256 === null) yield { read: data, isReread: false };
    else {
      const { delivered, output_sha256, provenance } = data;
      const lines = delivered && `${delivered.start}-${delivered.end}`;
      const text = joinKey(event.model, lines, output_sha256, provenance.exposure);
      const texts = textsByFile.get(file) ?? new Set();
      yield { read: data, isReread: texts.has(text) };
      textsByFile.set(file, texts.add(text));
    }
  }
}

export function sumReads(reads: readonly CountedRead[]): ReadTotals {
  const where = (passes: (read: LedgerRead) => boolean): number => sumBy(reads, ({ read }) => Number(passes(read)));
  const rereads = reads.filter(({ isReread }) => isReread);
  return {
    reads: reads.length,
    recorded_exposures: where(isRecordedExposure),
    known_returned_bytes: sumBy(reads, ({ read }) => read.bytes ?? 0),
    missing_byte_counts: where(({ bytes }) => bytes === null),
    reported_estimated_tokens: sumBy(reads, ({ read }) => read.estimated_tokens ?? 0),
    missing_token_estimates: where(({ estimated_tokens }) => estimated_tokens === null),
    identical_reread_candidates: rereads.length,
    identical_returned_bytes: sumBy(rereads, ({ read }) => read.bytes ?? 0),
    known_truncated_reads: where(({ truncated }) => truncated === true),
    unknown_truncation_reads: where(({ truncated }) => truncated === null),
  };
}
