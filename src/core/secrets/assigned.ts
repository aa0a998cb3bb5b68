// Finds the strings that code assigns to secret names. Most of what follows such a name is code that a reader needs.
import { isReference } from './labelled.ts';
import { isSecretName, matchValues, SECRET_WORDS, type Secret } from './secret.ts';

const NAME = `(?<![\\w-])(?=[\\w-]{0,60}?(?:${SECRET_WORDS}))(?<name>[\\w-]{3,80})`;
const TYPE = /(?:[ \t]?:[ \t]?[&\w[\]<>|?. ]{1,40}| \w{1,20})?/;
/** An assignment, perhaps typed or on the next line; a fallback; a second argument; or only a space, as in C and SQL. */
const GLUE = [
  `(?:\\\\?["'\`])?\\]?${TYPE.source}[ \\t]{0,8}(?::=|=>|=|:)\\s{0,40}(?:\\(\\s{0,40})?`,
  /["']?[\])]?\s{0,40}(?:\|\||\?\?|\bor\b)\s{0,40}/.source,
  /(?<loose>["'], ?(?:default=)?| {1,8})/.source,
];
const LITERAL = /[bru]?(?<quote>\\?["'`])(?<value>[^\n]{0,2000}?)\k<quote>/;
const QUOTED = new RegExp(`${NAME}(?:${GLUE.join('|')})${LITERAL.source}`, 'dgiy');
/** Matches an assignment in a shell, a Dockerfile or a default such as `${NAME:-value}`. */
const BARE = new RegExp(`${NAME}(?<sign>=|:-?| )(?<value>[^\\s"'\`&;,(){}[\\]]+)(?![^\\s"'\`&;,)}])`, 'dgiy');
const SECRET_WORD = new RegExp(SECRET_WORDS, 'gi');
const STARTS_VARIABLE = /(?:\b(?:export|ENV|ARG) +|\$\{)$/;

export function assignedSecrets(text: string): Secret[] {
  const starts = findNameStarts(text);
  const quoted = matchValues(text, QUOTED, starts).filter(({ value, isLikely, match: { groups } }) => {
    const { name = '', loose } = groups ?? {};
    if (!isSecretName(name, 'code') || isReference(value) || value.includes('${')) return false;
    if (loose && name !== name.toUpperCase()) return false;
    const isLabel = /^[A-Z]+(?:_[A-Z]+)+$/.test(value) || /^(?:.* )?(?:password|token|secret)(?: .*)?$/i.test(value);
    // A lexer's tokens are words too.
    const mayBeAnyWord = !/token/i.test(name) || /[a-z].*\d|\d.*[a-z]/i.test(value);
    return isLikely || (mayBeAnyWord && !isLabel);
  });
  const bare = matchValues(text, BARE, starts).filter(({ value, match: { groups, index } }) => {
    const { name = '', sign } = groups ?? {};
    const isVariable =
      (sign === '=' && name === name.toUpperCase()) || STARTS_VARIABLE.test(text.slice(Math.max(0, index - 12), index));
    return isVariable && isSecretName(name, 'configuration') && !/^[$?=+]|^\d{1,3}$/.test(value);
  });
  return [...quoted, ...bare];
}

/** Finds where each name that holds a secret word starts. */
function findNameStarts(text: string): number[] {
  const starts = [...text.matchAll(SECRET_WORD)].map(({ index }) => {
    let start = index;
    while (start > index - 61 && /[\w-]/.test(text[start - 1] ?? '')) start--;
    return start;
  });
  return [...new Set(starts)];
}
