export type TokenClass = 'word' | 'number' | 'string' | 'comment' | 'symbol';

export interface Token {
  readonly text: string;
  readonly kind: TokenClass;
  /** Its offset in the row's text. */
  readonly at: number;
}

/** A string or comment. Lines are 1-based file lines, columns are offsets, and the end column is exclusive. */
export interface Region {
  readonly kind: 'string' | 'comment' | 'docstring';
  readonly startLine: number;
  readonly startColumn: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Operators are read whole, so that `- -` differs from `--`. Only plain spaces separate: any other is a token. */
const TOKEN =
  /(\d[\w.]*)|([\p{L}_$][\p{L}\p{N}\p{M}_$]*)|\.{2,3}=?|[=!]==?|<=>|[-=]>|<-|::|:=|\?\.|(?:\*\*|<<|>>>?|&&|\|\||\?\?|\/\/)=?|\+\+|--|[-+*/%&|^<>]=|[^ \t\r]/uy;
/** Most tokens are plain words and brackets, which are found several times as fast without that pattern. */
const [SPACE, LONE_SYMBOL, LETTER, DIGIT] = [1, 2, 3, 4];
const ASCII = Uint8Array.from(
  { length: 128 },
  (_, code) =>
    1 + [/[ \t\r]/, /[(),{}[\];]/, /[A-Za-z_$]/, /\d/].findIndex((sort) => sort.test(String.fromCharCode(code))),
);

const CONSTANT = /^(?:true|false|null|nil|none|undefined|nullptr|nan|infinity)$/i;
const LOGIC_WORD = /^(?:not|and|or|is|in|unless|instanceof|await)$/;

/** `regions` are those that touch the line, in order. Each gives one token: its part of the line, exactly. */
export function tokenize(text: string, line: number, regions: readonly Region[]): Token[] {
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
  // An array that has grown has room to spare, and these are kept.
  return tokens.slice();
}

function addCode(tokens: Token[], code: string, offset: number): void {
  for (let at = 0, end; at < code.length; at = end) {
    const sort = ASCII[code.charCodeAt(at)];
    end = at + 1;
    if (sort === SPACE) continue;
    let next: number | undefined = 0;
    if (sort === LETTER)
      while (end < code.length && ((next = ASCII[code.charCodeAt(end)]) === LETTER || next === DIGIT)) end++;
    let kind: TokenClass = sort === LETTER ? 'word' : 'symbol';
    if (sort !== LONE_SYMBOL && (sort !== LETTER || next === undefined)) {
      TOKEN.lastIndex = at;
      const match = TOKEN.exec(code);
      end = at + (match?.[0].length ?? 1);
      kind = match?.[1] ? 'number' : match?.[2] ? 'word' : 'symbol';
    }
    tokens.push({ text: code.slice(at, end), kind, at: offset + at });
  }
}

export function isOpener({ kind, text }: Token): boolean {
  return kind === 'symbol' && (text === '(' || text === '[' || text === '{');
}

export function isCloser({ kind, text }: Token): boolean {
  return kind === 'symbol' && (text === ')' || text === ']' || text === '}');
}

export function isLiteral({ kind, text }: Token): boolean {
  return kind === 'string' || kind === 'number' || (kind === 'word' && CONSTANT.test(text));
}

/** Negations count as operators. Brackets and separators do not. */
export function isOperator({ kind, text }: Token): boolean {
  return kind === 'symbol' ? !/^(?:[()[\]{},;.:]|::|->)$/.test(text) : kind === 'word' && LOGIC_WORD.test(text);
}
