// `skopos.report.v1` and `skopos.compare.v1`.
import { groupBy } from '../../../core/common/collections.ts';
import type { Lines } from '../activity.ts';
import type { EventData, LedgerEvent, Read } from './event.ts';
import { byText } from './observation.ts';
import { readsByPath, totalsOf, type CountedRead, type Totals } from './totals.ts';

export type Outcome = Extract<EventData, { kind: 'run_end' }>['outcome'];
export type Coverage = Omit<Extract<EventData, { kind: 'import_summary' }>, 'kind'>;
export type RunEvents = readonly [LedgerEvent, ...LedgerEvent[]];

export interface FileReport {
  readonly path: string;
  readonly totals: Totals;
  readonly grund_refs: readonly NonNullable<Read['grund']>[];
  readonly requested_ranges: readonly Lines[];
  readonly delivered_ranges: readonly Lines[];
  readonly provenance: readonly { readonly provenance: Read['provenance']; readonly reads: number }[];
}

export interface Report {
  readonly schema: 'skopos.report.v1';
  readonly run_id: string;
  readonly task_id: string;
  readonly repository: string;
  readonly revision: string | null;
  readonly complete: boolean;
  readonly asserted_outcome: Outcome | null;
  readonly interpretation: string;
  readonly totals: Totals;
  readonly files: readonly FileReport[];
  readonly import_coverage: readonly Coverage[];
}

export interface Comparison {
  readonly schema: 'skopos.compare.v1';
  readonly before: Report;
  readonly after: Report;
  readonly known_returned_bytes_delta: number;
  readonly interpretation: string;
}

/** Null for a run that is not sealed. */
export function outcomeOf(events: readonly LedgerEvent[]): Outcome | null {
  const last = events.at(-1)?.data;
  return last?.kind === 'run_end' ? last.outcome : null;
}

export function reportOf(events: RunEvents): Report {
  const [{ run_id, task_id, repository, revision }] = events;
  const files = [...readsByPath(events)].sort(([a], [b]) => byText(a, b));
  const outcome = outcomeOf(events);
  return {
    schema: 'skopos.report.v1',
    run_id,
    task_id,
    repository,
    revision,
    complete: outcome !== null,
    asserted_outcome: outcome,
    interpretation: 'This counts what tools returned. It does not show what was used, needed or paid for.',
    totals: totalsOf(files.flatMap(([, reads]) => reads)),
    files: files.map(([path, reads]) => fileReportOf(path, reads)),
    import_coverage: events.flatMap(({ data }) => {
      if (data.kind !== 'import_summary') return [];
      const { kind, ...coverage } = data;
      return coverage;
    }),
  };
}

export function comparisonOf(before: Report, after: Report): Comparison {
  return {
    schema: 'skopos.compare.v1',
    before,
    after,
    known_returned_bytes_delta: after.totals.known_returned_bytes - before.totals.known_returned_bytes,
    interpretation: 'A difference may come from the task or from what was recorded. It is not a saving or a cost.',
  };
}

function fileReportOf(path: string, counted: readonly CountedRead[]): FileReport {
  const equal = <T>(valueOf: (read: Read) => T | null): [T, ...T[]][] => [
    ...groupBy(
      counted.flatMap(({ read }) => valueOf(read) ?? []),
      (value) => JSON.stringify(value),
    ).values(),
  ];
  const distinct = <T>(valueOf: (read: Read) => T | null): T[] => equal(valueOf).map(([value]) => value);
  return {
    path,
    totals: totalsOf(counted),
    grund_refs: distinct((read) => read.grund).sort(
      (a, b) => byText(a.id, b.id) || byText(a.section ?? '', b.section ?? ''),
    ),
    requested_ranges: distinct((read) => read.requested).sort(byLines),
    delivered_ranges: distinct((read) => read.delivered).sort(byLines),
    provenance: equal((read) => read.provenance).map((group) => ({ provenance: group[0], reads: group.length })),
  };
}

export function byLines(a: Lines, b: Lines): number {
  return a.start - b.start || (a.end ?? 0) - (b.end ?? 0);
}
