// One-line descriptions of sessions, turns and actions. Text from outside is escaped in them.
import { count, formatNumber, listSome, truncate } from '../../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../../core/diff/escape.ts';
import { describeHost } from '../../agents/text.ts';
import type { AgentAction, Session, Turn } from '../activity.ts';
import { toEntityKey, type TraceLookup } from '../lookup.ts';
import type { EntityRef, Trace } from '../trace.ts';

export const TEST_RESULTS = {
  passed: 'tests passed',
  failed: 'tests failed',
  piped: 'tests piped, so the result is unknown',
  backgrounded: 'tests run in the background, so the result is unknown',
  unknown: 'tests run, with no recorded result',
} as const;

export function oneLine(text: string, max = 200): string {
  return escapeLabel(truncate(text.replace(/\s+/g, ' ').trim(), max));
}

export function escapeLines(text: string): string[] {
  return text.split(/\r?\n/).map((line) => escapeLine(line).text);
}

export function describeSession({ agent, nativeId }: Session): string {
  return escapeLabel(`${describeHost(agent)} ${nativeId.slice(0, 8)}`);
}

export function describeTurn({ prompt }: Turn): string {
  return prompt ? `“${oneLine(prompt)}”` : 'A turn with no recorded prompt';
}

export function describeAction({ tool, summary, edits, reads, operation }: AgentAction): string {
  const paths = [...new Set([...edits, ...reads].map(({ path }) => path))];
  const isFileTool = (operation === 'edit' || operation === 'read') && !reads.some(({ inferred }) => inferred);
  return oneLine(`${tool} ${isFileTool && paths.length > 0 ? listSome(paths) : summary}`);
}

/** Returns an empty string for an ordinary success. */
export function describeOutcome({ outcome, tests, actor }: AgentAction): string {
  const result = tests
    ? TEST_RESULTS[tests]
    : ({ success: '', unknown: 'no recorded result' }[outcome as string] ?? outcome);
  return [actor === 'primary-agent' ? '' : actor, result].filter(Boolean).join(' · ');
}

export function describeEntity(lookup: TraceLookup, ref: EntityRef): string {
  const session = ref.kind === 'session' && lookup.sessions.get(ref.id);
  const turn = ref.kind === 'turn' && lookup.turns.get(ref.id)?.turn;
  const action = ref.kind === 'action' && lookup.actions.get(ref.id)?.action;
  if (session) return describeSession(session);
  if (turn) return describeTurn(turn);
  return action ? describeAction(action) : oneLine(lookup.entities.get(toEntityKey(ref))?.label ?? ref.id);
}

export function describeCoverage({ coverage: { addedLines, linkedLines } }: Trace): string {
  return `${formatNumber(linkedLines)} of ${count(addedLines, 'added line')} traced`;
}

export function describeDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Uses the local time zone. It formats by hand, since `Intl` is slow for ten thousand rows. */
export function formatDay(at: number | null): string {
  const date = new Date(at ?? NaN);
  return isNaN(date.getTime())
    ? ''
    : [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join('-');
}

export function formatClock(at: number | null): string {
  const date = new Date(at ?? NaN);
  return isNaN(date.getTime()) ? '' : [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':');
}

export function formatDateTime(at: number | null): string {
  return `${formatDay(at)} ${formatClock(at).slice(0, 5)}`.trim();
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0');
}
