/** A stretch of a text. Offsets are UTF-16 units, and the end is exclusive. */
export interface Secret {
  readonly start: number;
  readonly end: number;
  /** It is almost surely a real one, so a person should be told. Masking does not wait for that. */
  readonly isLikely: boolean;
}

export interface Match extends Secret {
  readonly value: string;
  readonly match: RegExpExecArray;
}

/**
 * Finds the group `value` of each match. The pattern needs the flags `d` and `g`. If it is sticky too, it is tried only
 * at `starts`, which is far quicker than trying it everywhere.
 */
export function matchValues(text: string, pattern: RegExp, starts?: readonly number[]): Match[] {
  const found: Match[] = [];
  const add = (match: RegExpExecArray | null): void => {
    const [start, end] = match?.indices?.groups?.value ?? [];
    if (!match || start === undefined || end === undefined) return;
    const value = text.slice(start, end);
    found.push({ start, end, isLikely: looksRandom(value), value, match });
  };
  if (!starts) for (const match of text.matchAll(pattern)) add(match);
  for (const start of starts ?? []) {
    const last = found.at(-1)?.match;
    pattern.lastIndex = start;
    if (!last || start >= last.index + last[0].length) add(pattern.exec(text));
  }
  return found;
}

/** Long, with no spaces, and with letters and digits mixed as no name or version mixes them. */
export function looksRandom(value: string): boolean {
  const text = unquoted(value);
  return (
    text.length >= 16 &&
    !/\s|\$\{|\{\{/.test(text) &&
    (text.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z]{2})/g)?.length ?? 0) >= 3
  );
}

export function unquoted(value: string): string {
  return value.replace(/^\\?["'`]|\\?["'`]$/g, '');
}
