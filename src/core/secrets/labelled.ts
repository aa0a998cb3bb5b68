// Finds the secrets that only the words before them give away.
// Every pattern starts at a fixed word, and either bounds its repeats or consumes them, so time is linear.
import { matchValues, type Secret } from './secret.ts';

const AFTER_A_LABEL = [
  /authorization\\?["']?[ \t]{0,4}[:=][ \t]{0,4}\\?["']?(?:(?:bearer|basic|token|digest) {1,4})?(?<value>[^\s"'\\]+)/dgi,
  /\bbearer {1,4}(?<value>[\w.~+/=-]{16,})/dgi,
  /\bcookie: {0,4}(?<value>[\w.-]{1,80}=[^\r\n"']+)/dgi,
  /(?:hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)(?<value>[\w/-]+)/dg,
  /:\/\/(?<value>[\w-]{20,200})(?=@)/dg,
  /\bpassword is:? {1,4}(?=\S{0,40}\d)(?<value>\S+)/dgi,
];
/** Whatever follows these is a password, in any kind of text. */
const IN_A_COMMAND = [
  /\bcurl\b[^\n]{0,200}? (?:-u|--user) {1,4}["']?[^\s:]{1,100}:(?!\$)(?<value>[^\s"']+)/dg,
  /--(?:[a-z]{1,20}-){0,2}(?:password|token|secret|api-key) {1,4}(?!["']?[-$<{])(?<value>"[^"\n]*"?|'[^'\n]*'?|\S+)/dg,
  /\b(?:(?:mysql|mariadb)[\w-]{0,10} (?:[^\n|;&]{0,200}? )?-p|sshpass -p ?)(?!["']?[-$])(?<value>"[^"\n]*"?|'[^'\n]*'?|\S+)/dg,
  /\b(?:(?:docker|podman) login (?:[^\n|;&]{0,200}? )?-p |redis-cli (?:[^\n|;&]{0,200}? )?-a )(?!["']?[-$])(?<value>\S+)/dg,
  /; ?(?:pwd|password|(?:account|sharedaccess)key)=(?![${])(?<value>[^\s;"']+)/dgi,
  /<(?:password|secret|token|api-?key)>(?!\$)(?<value>[^<\s]{1,500})(?=<\/)/dgi,
];
/** These labels also name what is no secret, so the value must be long and mix letters with digits. */
const AFTER_A_COMMON_WORD =
  /(?<![a-z])(?:key|pat|sig|signature|token|secret)(?:["']?(?:[:=] ?| = )| is:? | )["'`]?(?<value>[\w+/%-][\w+/%=-]{15,})/dgi;
const MIXED = /^(?=.{0,100}\d)(?=.{0,100}[a-z])(?=.{0,100}?[a-z\d]{16})/i;

const KEY_WORDS = 'api|access|account|private|secret|signing|encryption|master|auth';
const SECRET_WORDS = `secret|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|token|credentials?|(?:${KEY_WORDS})[ _-]?key`;
const NAME = `(?:${SECRET_WORDS})(?:[_-](?:base|value|prod|dev|test|\\d{1,3}))?`;
/** This includes what may close the name, in code or Markdown, and a type that comes before the value. */
const SIGN = /\\?["'`]?(?:\]|\*\*)?[ \t]{0,8}(?::[ \t]?\w{1,20} = |:=|=>|=(?!=)|[:：](?!:)(?:\*\*(?= ))?)[ \t]{0,8}/;
const VALUE = /\\?"[^"\n]*"?|'[^'\n]*'?|`[^`\n]{1,200}`|[^\s"'&;,]+/;
const ASSIGNMENT = new RegExp(`(?<name>${NAME})(?<sign>${SIGN.source})(?<value>${VALUE.source})`, 'dgi');
const REFERENCE = /^\\?["'`]?(?:\$(?:[{(]|[A-Z_][A-Z_\d]*\b)|\{\{|\[redacted\]|["']?$)/;
const WORD_OR_CODE = /^[A-Za-z_.]{1,40}(?:$|[([)])/;
const PASSWORD = /pass|pwd/i;

/** Searches what people and agents write, where a secret can be any word. */
export function labelledInProse(text: string): Secret[] {
  const assigned = findAssignments(text).filter(
    // `token: string` and `token = next()` are prose or code, but a password can be any word.
    ({ name, sign, value }) => sign === '=' || PASSWORD.test(name) || !WORD_OR_CODE.test(value),
  );
  return [...AFTER_A_LABEL.flatMap((pattern) => matchValues(text, pattern)), ...inAnyText(text), ...assigned];
}

/** Searches a file, where what follows a label is mostly code. */
export function labelledInCode(text: string): Secret[] {
  const labelled = AFTER_A_LABEL.flatMap((pattern) => matchValues(text, pattern));
  return [...labelled.filter(({ isLikely }) => isLikely), ...inAnyText(text)];
}

export function isReference(value: string): boolean {
  return REFERENCE.test(value);
}

function inAnyText(text: string): Secret[] {
  const afterWords = matchValues(text, AFTER_A_COMMON_WORD).filter(({ value }) => MIXED.test(value));
  return [
    ...IN_A_COMMAND.flatMap((pattern) => matchValues(text, pattern)),
    ...afterWords.map(({ start, end }) => ({ start, end, isLikely: false })),
  ];
}

function findAssignments(text: string): (Secret & Record<'name' | 'sign' | 'value', string>)[] {
  return matchValues(text, ASSIGNMENT).flatMap(({ match: { groups }, ...secret }) =>
    isReference(secret.value) ? [] : { ...secret, name: groups?.name ?? '', sign: groups?.sign ?? '' },
  );
}
