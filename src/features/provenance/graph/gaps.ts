import { sumBy } from '../../../core/common/collections.ts';
import { count, listSome } from '../../../core/common/words.ts';
import type { Session } from '../activity.ts';
import type { TraceNote } from '../trace.ts';

export function gapNotes(sessions: readonly Session[]): TraceNote[] {
  return sessions.flatMap(({ id, gaps: { unknownRecords, unreadableLines, halfWrittenEnd, callsWithoutResult } }) => {
    const unknown = sumBy(Object.values(unknownRecords), (amount) => amount);
    const parts = [
      unknown > 0 && `${count(unknown, 'unknown record')} (${listSome(Object.keys(unknownRecords))})`,
      unreadableLines > 0 && count(unreadableLines, 'unreadable line'),
      halfWrittenEnd && 'a half-written last line',
      callsWithoutResult > 0 && `${count(callsWithoutResult, 'call')} without a result`,
    ].filter(Boolean);
    return parts.length > 0 ? { code: 'transcript_gaps', message: `Session ${id} has ${parts.join(', ')}.` } : [];
  });
}
