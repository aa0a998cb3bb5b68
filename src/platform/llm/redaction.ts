import { truncate } from '../../core/common/words.ts';
import type { Connection } from './providers.ts';

const HIDDEN = '[redacted]';
const MAX_CHARACTERS = 300;
/** A shorter secret is hidden only where it stands alone, or `?v=1` would take a digit out of every number. */
const DISTINCTIVE_LENGTH = 8;

/** Text from a server or the network as one short sentence, with neither the key nor a value of the query in it. */
export function quotable(text: string, connection: Connection): string {
  const plain = withoutSecrets(text, connection)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    // OpenAI echoes both ends of a key around a row of stars.
    .replace(/[\w-]{1,20}\*{4,}[\w-]*/g, HIDDEN)
    .trim();
  const short = truncate(plain, MAX_CHARACTERS);
  return short === '' || /[.!?…]$/.test(short) ? short : `${short}.`;
}

function withoutSecrets(text: string, { key, url }: Connection): string {
  const valuesAsSent = url.search.split(/[?&]/).map((pair) => pair.slice(pair.indexOf('=') + 1));
  const patterns = [key?.trim() ?? '', ...url.searchParams.values(), ...valuesAsSent]
    .filter((secret) => secret !== '')
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .map(patternFor);
  return patterns.length === 0 ? text : text.replace(new RegExp(patterns.join('|'), 'g'), HIDDEN);
}

function patternFor(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return secret.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
}
