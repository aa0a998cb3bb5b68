// What every export says about a thread.
import { truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Writer } from '../comments.ts';
import type { PlacedThread } from '../review-store.ts';

const MAX_NAME_LENGTH = 40;
const STANDINGS = {
  current: '',
  outside: 'outside this change',
  outdated: 'outdated: the code has changed or is gone',
  uncommitted: 'made on uncommitted work, which --include-uncommitted shows',
} as const;

export function describeStanding({ place }: PlacedThread): string {
  return STANDINGS[place.state];
}

/** A carriage return stays unless every line ends in one. */
export function quoteOf({ topic: { quote } }: PlacedThread): readonly string[] {
  return quote.every((line) => line.endsWith('\r')) ? quote.map((line) => line.slice(0, -1)) : quote;
}

/** An agent names itself, so the name never stands alone. Empty for the reviewer. */
export function describeWriter({ agent, cutShort }: Writer): string {
  if (agent === undefined) return '';
  return `Agent ${escapeLabel(truncate(agent, MAX_NAME_LENGTH))}${cutShort ? ` (${escapeLabel(cutShort)})` : ''}`;
}
