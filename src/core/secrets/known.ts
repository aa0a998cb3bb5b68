// Finds the secrets that their own shape gives away, wherever they stand.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { anyOf } from '../languages/language.ts';
import { matchValues, type Secret } from './secret.ts';

type Rule = (typeof rules)[number];
type Context = Parameters<Rule['create']>[0];
type Source = Parameters<NonNullable<ReturnType<Rule['create']>['file']>>[0];

/** One of the preset's rules obeys `secretlint-disable` comments, which the change under review could write. */
const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));

/** A private key whose end was cut off is hidden to the end of the text. */
const PRIVATE_KEY =
  /(?<value>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[^]*?(?:-----END [A-Z0-9 ]{1,50}-----|$))/dg;
const KEY_BODY = /[A-Za-z0-9+/]{60}/;
/** Secretlint lacks these, or knows them at one length only. */
const TOKEN_SHAPES = [
  /sk-(?=[\w-]{0,40}[\dA-Z])[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{10,}/,
  /(?:gh[pousr]|github_pat|whsec|dop_v1|lin_api|shpat|sntrys|gsk|ph[cx])_\w{20,}/,
  /(?:hf|npm)_[A-Za-z0-9]{30,}/,
  /(?:glpat|xai|pypi)-[\w-]{20,}/,
  /(?:xox[a-z]|xapp)-[\w-]{10,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}/,
  /SG\.[\w-]{16,64}\.[\w-]{16,}/,
  /AGE-SECRET-KEY-\w{20,}/,
  /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];
/** In pasted JSON or a URL, the character before a token may be spelt as an escape. */
const WORD_START = /(?:(?<![\w-])|(?<=\\[nrt]|%[0-9A-F]{2}))/;
const ANY_SHAPE = anyOf(...TOKEN_SHAPES);
const TOKEN = new RegExp(`${WORD_START.source}(?<value>${ANY_SHAPE.source})`, 'dg');
/** Digits and then a path or a query are a port. */
const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:(?![${<]|%[s(]|\d+[/?#])(?<value>[^\s/]{1,500}|[^\s"'@]{1,100})@/dg;
const ON_THIS_MACHINE = /@(?:localhost|127\.0\.0\.1)\b/;

export function knownSecrets(text: string): Secret[] {
  // Without the look behind it, the search is several times quicker.
  const tokens = ANY_SHAPE.test(text) ? matchValues(text, TOKEN) : [];
  return [
    ...matchValues(text, PRIVATE_KEY).map((key) => ({ ...key, isLikely: KEY_BODY.test(key.value) })),
    ...tokens.map((token) => ({ ...token, isLikely: token.isLikely || /^A[KS]IA/.test(token.value) })),
    ...matchValues(text, URL_PASSWORD),
    ...bySecretlint(text),
  ];
}

/**
 * The rules are run directly. Secretlint's own runner is asynchronous, and keeps a hundred profiler marks for each
 * call for as long as the process lives. Given no file name, the rules use only these members.
 */
function bySecretlint(content: string): Secret[] {
  const found: Secret[] = [];
  const context = {
    createTranslator: () => (_: string, quoted: Record<string, unknown> | undefined) => Object.values(quoted ?? {}),
    report: ({ message, range }: { message: unknown[]; range: [number, number] }) =>
      found.push(...narrowed(content, range, message)),
  };
  const source = { content, filePath: '', ext: '' } as Source;
  for (const rule of SCANNERS) void rule.create(context as unknown as Context, {}).file?.(source);
  return found;
}

/** A rule's range can start at the secret's label, and for a URL it takes in much that is no secret. */
function narrowed(text: string, [from, to]: [number, number], quoted: readonly unknown[]): Secret[] {
  const value = quoted.find((each) => typeof each === 'string' && each.length === to - from);
  const start = typeof value === 'string' ? Math.max(from, text.indexOf(value, from)) : from;
  const reported = text.slice(start, start + to - from);
  const isLikely = !ON_THIS_MACHINE.test(reported);
  const passwords = matchValues(reported, URL_PASSWORD);
  return passwords.length > 0 && !reported.includes('x-oauth-basic')
    ? passwords.map((password) => ({ start: start + password.start, end: start + password.end, isLikely }))
    : [{ start, end: start + reported.length, isLikely }];
}
