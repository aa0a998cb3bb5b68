// Splits a line into tokens, given where its strings and comments are.

export interface Token {
  readonly text: string;
  readonly kind: 'word' | 'number' | 'string' | 'comment' | 'symbol';
  /** Its offset in the row's text. */
  readonly at: number;
}

export const REGION_KINDS = ['string', 'comment', 'docstring'] as const;
export type RegionKind = (typeof REGION_KINDS)[number];

/** A string or comment. Lines are 1-based file lines, columns are offsets, and the end column is exclusive. */
export interface Region {
  readonly kind: RegionKind;
  readonly startLine: number;
  readonly startColumn: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Longer lines are data or minified code, and are kept as one token. */
export const MAX_TOKENIZED_LENGTH = 5000;

/** Operators are read whole, so that `- -` differs from `--`. Only plain spaces separate: any other is a token. */
const TOKEN =
  /(\d[\w.]*)|([\p{L}_$][\p{L}\p{N}\p{M}_$]*)|\.{2,3}=?|[=!]==?|<=>|[-=]>|<-|::|:=|\?\.|(?:\*\*|<<|>>>?|&&|\|\||\?\?|\/\/)=?|\+\+|--|[-+*/%&|^<>]=|[^ \t\r]/uy;
/** Most tokens are plain words and brackets, which a table finds several times as fast as that pattern. */
const [SPACE, BRACKET, LETTER] = [1, 2, 3];
const ASCII_CLASSES = Uint8Array.from(
  { length: 128 },
  (_, code) =>
    1 + [/[ \t\r]/, /[(),{}[\];]/, /[A-Za-z_$]/, /\d/].findIndex((sort) => sort.test(String.fromCharCode(code))),
);
const CONSTANT = /^(?:true|false|null|nil|none|undefined|nullptr|nan|infinity)$/i;
const LOGIC_WORD = /^(?:not|and|or|is|in|unless|instanceof|await)$/;

/** `regions` are those that touch the line, in order. Each gives one token: its part of the line, exactly. */
export function tokenize(text: string, line: number, regions: readonly Region[]): Token[] {
  if (text.length > MAX_TOKENIZED_LENGTH) return [{ text, kind: 'string', at: 0 }];
  const tokens: Token[] = [];
  let at = 0;
  for (const region of regions) {
    const start = region.startLine === line ? region.startColumn : 0;
    const end = region.endLine === line ? region.endColumn : text.length;
    addCode(tokens, text.slice(at, start), at);
    const part = text.slice(start, end);
    if (region.kind === 'string') tokens.push({ text: part, kind: 'string', at: start });
    else if (part.trim() !== '') tokens.push({ text: part.trim(), kind: 'comment', at: start + part.search(/\S/) });
    at = end;
  }
  addCode(tokens, text.slice(at), at);
  return tokens;
}

function addCode(tokens: Token[], code: string, offset: number): void {
  for (let at = 0, end; at < code.length; at = end) {
    const sort = ASCII_CLASSES[code.charCodeAt(at)];
    end = at + 1;
    if (sort === SPACE) continue;
    if (sort === LETTER) while (end < code.length && (ASCII_CLASSES[code.charCodeAt(end)] ?? 0) >= LETTER) end++;
    let kind: Token['kind'] = sort === LETTER ? 'word' : 'symbol';
    const isPlainWord = sort === LETTER && (end === code.length || code.charCodeAt(end) < 128);
    if (sort !== BRACKET && !isPlainWord) {
      TOKEN.lastIndex = at;
      const match = TOKEN.exec(code);
      end = at + (match?.[0].length ?? 1);
      kind = match?.[1] ? 'number' : match?.[2] ? 'word' : 'symbol';
    }
    tokens.push({ text: code.slice(at, end), kind, at: offset + at });
  }
}

/** Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
export function bracketStep({ kind, text }: Token): number {
  if (kind !== 'symbol') return 0;
  return text === '(' || text === '[' || text === '{' ? 1 : text === ')' || text === ']' || text === '}' ? -1 : 0;
}

/** Returns the index of the innermost bracket that is still open after these tokens, or -1. */
export function findOpenBracket(tokens: readonly Token[]): number {
  let depth = 0;
  for (let index = tokens.length - 1; index >= 0; index--) {
    depth += bracketStep(tokens[index] as Token);
    if (depth > 0) return index;
  }
  return -1;
}

/** Counts the commas that are outside every bracket. */
export function countCommas(tokens: readonly Token[]): number {
  let [depth, commas] = [0, 0];
  for (const token of tokens) {
    if (depth === 0 && token.text === ',') commas++;
    depth += bracketStep(token);
  }
  return commas;
}

export function isLiteral({ kind, text }: Token): boolean {
  return kind === 'string' || kind === 'number' || (kind === 'word' && CONSTANT.test(text));
}

/** Negations count as operators. Brackets and separators do not. */
export function isOperator({ kind, text }: Token): boolean {
  return kind === 'symbol' ? !/^(?:[()[\]{},;.:]|::|->)$/.test(text) : kind === 'word' && LOGIC_WORD.test(text);
}
