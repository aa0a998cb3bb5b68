// Skopos's figures for each file that was read.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import type { Read } from './event.ts';
import { agentKeyOf, isRecordedExposure, keyOf, type Observation } from './observation.ts';

export interface CountedRead {
  readonly read: Read;
  /** The same text came back before, in this context and with no edit between. */
  readonly isReread: boolean;
}

export interface Totals {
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

export function readsByPath(events: Iterable<Observation>): Map<string, CountedRead[]> {
  return groupBy(countedReads(events), ({ read }) => read.path);
}

function* countedReads(events: Iterable<Observation>): Generator<CountedRead> {
  const textsByFile = new Map<string, Set<string>>();
  for (const event of events) {
    const { data } = event;
    if (data.kind !== 'read' && data.kind !== 'edit') continue;
    // Without the model, since an edit under one model outdates what another has read.
    const file = keyOf(agentKeyOf(event), event.epoch, data.path);
    if (data.kind === 'edit') textsByFile.delete(file);
    else if (!isRecordedExposure(data) || data.output_sha256 === null) yield { read: data, isReread: false };
    else {
      const { delivered, output_sha256, provenance } = data;
      const text = keyOf(
        event.model,
        delivered && `${delivered.start}-${delivered.end}`,
        output_sha256,
        provenance.exposure,
      );
      const texts = textsByFile.get(file) ?? new Set();
      yield { read: data, isReread: texts.has(text) };
      textsByFile.set(file, texts.add(text));
    }
  }
}

export function totalsOf(reads: readonly CountedRead[]): Totals {
  const where = (holds: (read: Read) => boolean): number => sumBy(reads, ({ read }) => Number(holds(read)));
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
