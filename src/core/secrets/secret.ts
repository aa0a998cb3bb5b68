/** A stretch of a text. Offsets are UTF-16 units, and the end is exclusive. */
export interface Secret {
  readonly start: number;
  readonly end: number;
  /** It is almost surely a real one, so a person should be told. Masking does not wait for that. */
  readonly isLikely: boolean;
}

/** Where each match has its group `value`. The pattern needs the flags `d` and `g`. */
export function valuesOf(text: string, pattern: RegExp): (Secret & { value: string; match: RegExpExecArray })[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.value ?? [];
    if (start === undefined || end === undefined) return [];
    const value = text.slice(start, end);
    return { start, end, isLikely: looksRandom(value), value, match };
  });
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
