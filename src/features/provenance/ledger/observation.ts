// What the analyses need of an event, so that they also serve sessions that were never imported.
import type { LedgerEvent, Read } from './event.ts';

export type Observation = Pick<
  LedgerEvent,
  'run_id' | 'task_id' | 'agent_id' | 'session_id' | 'model' | 'epoch' | 'step' | 'data'
>;

/** A tool is recorded to have returned the text. Guesses and bare file accesses are not exposures. */
export function isRecordedExposure({ provenance }: Read): boolean {
  return provenance.confidence === 'recorded' && provenance.exposure !== 'filesystem_only';
}

/** Names hold no control character, so a line feed keeps them apart. */
export function keyOf(...parts: readonly (string | number | null)[]): string {
  return parts.join('\n');
}

export function agentKeyOf(event: Pick<Observation, 'run_id' | 'agent_id' | 'session_id'>): string {
  return keyOf(event.run_id, event.agent_id, event.session_id);
}

/** By code point, as Skopos sorts, where `<` would go by UTF-16 unit. */
export function byText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
