// Finds the values of secret-named keys in a configuration file, and all that a Kubernetes Secret holds.
import { isReference } from './labelled.ts';
import { isSecretName, looksRandom, matchValues, unquoted, type Secret } from './secret.ts';

const DATA = /\.(?:json[c5]?|ya?ml|toml|ini|cfg|cnf|conf|config|properties|env|xml|plist|tf|hcl)$/i;
const TEMPLATE_ENDING = /\.(?:example|sample|template|tmpl|tpl|j2|dist|local|in)$/;
/** Such as `.envs/.production/.django`, or `env.production`. */
const OF_VARIABLES = /(?:^|\/)(?:\.[^./]+|env(?:\.local|\.prod\w*|\.dev\w*|\.staging)?)$|(?:^|\/)\.?envs?\/[^./]+$/;

const KEY = /(?:["']?(?<key>[\w.:/-]{1,200}?)["']?[ \t]*(?:=|:(?=\s|["']|$))[ \t]*)?/;
const ENTRY = new RegExp(`^(?<indent>[ \\t\\ufeff]*(?:- +)?)(?:export +|# *)?${KEY.source}`);
/** Switches, small numbers and versions, as in `"jsonwebtoken": "^9.0.2"`. */
const HARMLESS =
  /^(?:true|false|null|none|yes|no|on|off|read|write|inherit|~|\d{1,3}|[~^>=]*\d+\.\d+\.\d+[\w.-]*|[[\]{}\s]*)$/i;
const BLOCK = /^(?:[|>][-+\d]*|"""|''')$/;
const COLLECTION = /(?:secrets|tokens|passwords|credentials|api[_-]?keys)$/i;
const WITHIN_A_LINE = [
  /\b(?:key|name)="(?<key>[^"\n]{1,200})"(?:\s{1,40}value="|>)(?<value>[^"<\n]+)/dg,
  /<(?<key>[\w.-]{1,80})>(?<value>[^<\n]{1,2000})<\//dg,
  /"(?<key>[^"\n]{1,200})"[ \t]{0,4}:[ \t]{0,4}"(?<value>(?:[^"\\\n]|\\.){1,2000})"/dg,
  /[{,] ?(?<key>[\w-]{1,80}): (?<value>[^\s"'{[][^,}\n]{0,2000})/dg,
  /\bvariable "(?<key>[\w-]{1,80})" \{[^}]{0,500}?\bdefault *= *"(?<value>[^"\n]+)/dg,
  /^(?<key>requirepass|masterauth) +(?<value>\S+)/dgm,
];
const SECRET_OBJECT = /\bkind"?: *["']?Secret["']?\s*(?:[,}#]|$)/m;
const DATA_IN_A_LINE = /\b(?:data|stringData)"?: *\{(?<value>[^}\n]+)/dg;

export function isConfiguration(path: string): boolean {
  return DATA.test(path.replace(TEMPLATE_ENDING, '')) || OF_VARIABLES.test(path);
}

export function secretValues(text: string): Secret[] {
  const inline = WITHIN_A_LINE.flatMap((pattern) => matchValues(text, pattern)).filter(
    ({ match, value }) => isSecretKey(match.groups?.key ?? '') && !isReference(value) && !HARMLESS.test(value),
  );
  let offset = 0;
  const documents = text.split(/^(?=---)/m).flatMap((document) => {
    const from = offset;
    offset += document.length;
    return findDocumentSecrets(document).map(({ start, end, isLikely }) => ({
      start: from + start,
      end: from + end,
      isLikely,
    }));
  });
  return [...inline, ...documents];
}

function isSecretKey(key: string): boolean {
  return isSecretName(key, 'configuration') || /^(?:requirepass|masterauth)$/.test(key);
}

/** What is secret among the lines that are indented under a key: all their text, all their values, or a lone value. */
interface Nested {
  readonly depth: number;
  readonly holds: 'text' | 'values' | 'value';
}

function findDocumentSecrets(document: string): Secret[] {
  const isSecretObject = SECRET_OBJECT.test(document);
  const found: Secret[] = isSecretObject
    ? matchValues(document, DATA_IN_A_LINE).map((data) => ({ ...data, isLikely: true }))
    : [];
  let under: Nested | undefined;
  let nameAbove = '';
  let next = 0;
  for (const line of document.split('\n')) {
    const start = next;
    next += line.length + 1;
    const entry = ENTRY.exec(line);
    const { indent = '', key = '' } = entry?.groups ?? {};
    const isComment = line.trimStart().startsWith('#');
    if (line.trim() === '' || (isComment && key === '' && under?.holds !== 'text')) continue;
    if (under && indent.length <= under.depth && !isComment) under = undefined;
    const from = under?.holds === 'text' ? indent.length : (entry?.[0].length ?? 0);
    const value = readValue(line.slice(from));
    const isNested = !!under && (under.holds !== 'value' || /^(?:value|default)?$/i.test(key));
    // A list of variables gives each one's name on the line before its value.
    const isSecret = isNested || isSecretKey(key.toLowerCase() === 'value' ? nameAbove : key);
    nameAbove = /^(?:name|key)$/i.test(key) ? unquoted(value) : '';

    const opens = /^(?:[[{]|#.*)?$/.test(value);
    const isCollection = COLLECTION.test(key) || (isSecretObject && /^(?:data|stringData)$/.test(key));
    const holds = opens && isCollection ? 'values' : isSecret && (opens ? 'value' : BLOCK.test(value) && 'text');
    if (holds) {
      if (!under || under.holds === 'value') under = { depth: indent.length, holds };
    } else if (isSecret && !isReference(value) && !HARMLESS.test(unquoted(value))) {
      const at = start + from + value.indexOf(unquoted(value));
      found.push({
        start: at,
        end: at + unquoted(value).length,
        isLikely: looksRandom(value) || (isSecretObject && isNested),
      });
    }
  }
  return found;
}

/** A quoted value ends at its quote. Any other takes the whole line, since a password can hold `#` and `;`. */
function readValue(rest: string): string {
  return /^(?:"""|'''|"(?:[^"\\]|\\.){0,20000}"|'[^']*')/.exec(rest)?.[0] ?? rest.trimEnd().replace(/,$/, '');
}
