/** "1 line", "1,200 lines". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? singular : plural}`;
}

export function formatNumber(amount: number): string {
  return amount < 1000 ? String(amount) : String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "a, b and 3 more". */
export function listSome(items: readonly string[], most = 3): string {
  if (items.length <= most) return items.join(', ');
  return `${items.slice(0, most).join(', ')} and ${formatNumber(items.length - most)} more`;
}

export function truncate(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Quotes a text as one word of a shell's command line. */
export function shellWord(word: string): string {
  return /^[\w./~^@-]+$/.test(word) ? word : singleQuoted(word);
}

export function singleQuoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The end of a qualified name says the most. */
export function keepEnd(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, '')}`;
}

/** Cuts each whole commit id in a name to eight characters. */
export function shortenIds(text: string): string {
  return text.replace(/\b([0-9a-f]{8})[0-9a-f]{32}(?:[0-9a-f]{24})?\b/g, '$1');
}

/** Breaks a line into rows at spaces, and within a word only if that is longer than a row. */
export function wrapWords(line: string, width: number): string[] {
  return line.match(new RegExp(`\\S.{0,${width}}(?= |$)|\\S{${width}}`, 'gsu')) ?? [];
}

export function toOneLine(text: string, most: number): string {
  return truncate(text.replace(/\s+/g, ' ').trim(), most);
}
