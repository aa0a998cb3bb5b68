// The values of secret-named keys in a configuration file, and all that a Kubernetes Secret holds.
import { insideQuotes, isReference, SECRET_WORDS } from './labelled.ts';
import { looksRandom, unquoted, valuesOf, type Secret } from './secret.ts';

const DATA = /\.(?:json[c5]?|ya?ml|toml|ini|cfg|cnf|conf|config|properties|env|xml|plist|tf|hcl)$/i;
const TEMPLATE_ENDING = /\.(?:example|sample|template|tmpl|tpl|j2|dist|local|in)$/;
/** Such as `.envs/.production/.django`, or `env.production`. */
const OF_VARIABLES = /(?:^|\/)(?:\.[^./]+|env(?:\.local|\.prod\w*|\.dev\w*|\.staging)?)$|(?:^|\/)\.?envs?\/[^./]+$/;

const SECRET_KEY = new RegExp(
  `(?:${SECRET_WORDS}|^pass|^pwd|.[_.-]key|salt|dsn|secrets|passwords)(?:[_.-]?(?:base|value|prod|dev|test|\\d+))?$`,
  'i',
);
const ENTRY =
  /^(?<indent>[ \t]*(?:- +)?)(?:export +|# *)?(?:["']?(?<key>[\w.:/-]{1,200}?)["']?[ \t]*(?:=|:(?=\s|["']|$))[ \t]*)?/;
/** Switches, small numbers and versions, as in `"jsonwebtoken": "^9.0.2"`. */
const HARMLESS =
  /^(?:true|false|null|none|yes|no|on|off|read|write|~|\d{1,3}|[~^>=]*\d+\.\d+\.\d+[\w.-]*|[[{]\s*[\]}]?)$/i;
const BLOCK = /^(?:[|>][-+\d]*|"""|''')$/;
const IN_ATTRIBUTES = /\b(?:key|name)="(?<key>[^"\n]{1,200})"\s{1,40}value="(?<value>[^"\n]+)"/dg;
const IN_JSON = /"(?<key>[^"\n]{1,200})"[ \t]{0,4}:[ \t]{0,4}"(?<value>(?:[^"\\\n]|\\.){1,2000})"/dg;

export function isConfiguration(path: string): boolean {
  return DATA.test(path.replace(TEMPLATE_ENDING, '')) || OF_VARIABLES.test(path);
}

export function secretValues(text: string): Secret[] {
  const inline = [IN_ATTRIBUTES, IN_JSON]
    .flatMap((pattern) => valuesOf(text, pattern))
    .filter(
      ({ match, value }) => SECRET_KEY.test(match.groups?.key ?? '') && !isReference(value) && !HARMLESS.test(value),
    );
  let offset = 0;
  const documents = text.split(/^(?=---)/m).flatMap((document) => {
    offset += document.length;
    return valuesIn(document, offset - document.length);
  });
  return [...inline, ...documents];
}

function valuesIn(document: string, offset: number): Secret[] {
  const isSecretObject = /^[ \t-]*"?kind"?: *["']?Secret["']?,?\s*$/m.test(document);
  const found: Secret[] = [];
  /** The lines that are indented further than this are secret: whole for a text, or else their values. */
  let under: { depth: number; isText: boolean } | undefined;
  let nameAbove = '';
  let next = offset;
  for (const line of document.split('\n')) {
    const start = next;
    next += line.length + 1;
    if (line.trim() === '') continue;
    const entry = ENTRY.exec(line);
    const { indent = '', key = '' } = entry?.groups ?? {};
    if (under && indent.length <= under.depth) under = undefined;
    const from = under?.isText ? indent.length : (entry?.[0].length ?? 0);
    const value = valueIn(line.slice(from));
    // A list of variables gives each one's name on the line before its value.
    const isSecret = !!under || SECRET_KEY.test(key.toLowerCase() === 'value' ? nameAbove : key);
    nameAbove = /^(?:name|key)$/i.test(key) ? unquoted(value) : '';
    if (!under && isSecretObject && /^(?:data|stringData)$/.test(key) && /^\{?$/.test(value)) {
      under = { depth: indent.length, isText: false };
    } else if (!under && isSecret && BLOCK.test(value)) {
      under = { depth: indent.length, isText: true };
    } else if (isSecret && value !== '' && !BLOCK.test(value) && !isReference(value)) {
      const isLikely = looksRandom(value) || (isSecretObject && !!under);
      const secret = { start: start + from, end: start + from + value.length, isLikely };
      if (under || !HARMLESS.test(unquoted(value))) found.push(insideQuotes(secret, value));
    }
  }
  return found;
}

/** A quoted value ends at its quote. Any other takes the whole line, since a password can hold `#` and `;`. */
function valueIn(rest: string): string {
  return /^(?:"""|'''|"(?:[^"\\]|\\.){0,20000}"|'[^']*')/.exec(rest)?.[0] ?? rest.trimEnd().replace(/,$/, '');
}
