/** A stretch of a text. Offsets are UTF-16 units, and the end is exclusive. */
export interface Secret {
  readonly start: number;
  readonly end: number;
  /** It is almost surely a real secret, so a person should be told. Less likely ones are masked too. */
  readonly isLikely: boolean;
}

export interface SecretMatch extends Secret {
  readonly value: string;
  readonly match: RegExpExecArray;
}

/**
 * Finds the group `value` of each match. The pattern needs the flags `d` and `g`. If it is sticky too, it is tried only
 * at `starts`, which is far quicker than trying it everywhere.
 */
export function matchValues(text: string, pattern: RegExp, starts?: readonly number[]): SecretMatch[] {
  const found: SecretMatch[] = [];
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

/** Says whether a value is long, has no spaces, and mixes letters and digits as no name or version does. */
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

export const SECRET_WORDS = 'secret|pass|pwd|token|credential|key|salt|dsn';

const WORD =
  /(?:secret|pass(?:wor)?d|passphrase|token|credentials?|apikey|secretkey|accesskey)$|^(?:pass|pwd|salt|dsn)$/;
/** A name that ends in one of these holds a fact about a secret, not the secret. */
const ABOUT = new Set(
  `url uri path file dir name names type kind id ref field label header env var param prefix length size limit count regex
   pattern endpoint error message text title hint placeholder ttl expiry timeout policy format mode source provider usage
   budget required reset input changed cost class selector`.split(/\s+/),
);
const SECRET_KEYS = /^(?:api|access|account|private|secret|signing|encryption|master|auth)$/;
const PLAIN_KEYS = /^(?:primary|foreign|unique|cache|sort|partition|hash|range|public|object|group|short|hot)$/;

/** Code has many keys of maps and caches, so there only the well-known kinds of key count. */
export function isSecretName(name: string, where: 'code' | 'configuration'): boolean {
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
  if (ABOUT.has(words.at(-1) ?? '') || /^(?:max|min|is|has|num)$/.test(words[0] ?? '') || name === 'PWD') return false;
  return words.some((word, index) => {
    const before = words[index - 1];
    if (word !== 'key') return WORD.test(word) && (index === words.length - 1 || /_/.test(name));
    return !!before && (SECRET_KEYS.test(before) || (where === 'configuration' && !PLAIN_KEYS.test(before)));
  });
}
