// What every export says about a thread.
import { escapeLabel } from '../diff/escape.ts';
import type { PlacedThread } from '../operations/notebook.ts';
import type { Writer } from '../review/comments.ts';
import { shortened } from '../words.ts';

const MOST_NAME_LENGTH = 40;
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
  return `Agent ${escapeLabel(shortened(agent, MOST_NAME_LENGTH))}${cutShort ? ` (${escapeLabel(cutShort)})` : ''}`;
}
