// Tells a name that was renamed from one that gave way to another thing.
import { memoized } from '../../../common/collections.ts';
import type { Twins } from '../../../syntax/align.ts';
import type { Line, Scope, SourceFile, Syntax } from '../../../syntax/model.ts';
import { declaredBy, numberOf, scopesAround, textLinesOf } from '../../../syntax/queries.ts';
import { isCloser, isLiteral, isOpener, isOperator } from '../../../syntax/tokens.ts';
import { isMember, refersTo } from './referents.ts';

/** One token of a line that is another name now. */
export interface Swap {
  readonly from: string;
  readonly to: string;
  readonly old: Line;
  readonly current: Line;
  /** Its position in the line's code. */
  readonly at: number;
}

const MAX_NAMESAKES = 20;
const BINDS = /^(?:const|let|var|mut|for|as)$/;
const COMMENT = /^\s*(?:\/\/|#\s|\/?\*)/;

/** Undefined unless names are all that differs. */
export function swapsIn([old, current]: Twins): Swap[] | undefined {
  if (old.code.length !== current.code.length || commentOn(old) !== commentOn(current)) return undefined;
  const swaps: Swap[] = [];
  for (const [at, was] of old.code.entries()) {
    const is = current.code[at] ?? was;
    if (was.text === is.text) continue;
    if ([was, is].some((token) => token.kind !== 'word' || isLiteral(token) || isOperator(token))) return undefined;
    swaps.push({ from: was.text, to: is.text, old, current, at });
  }
  return swaps.length > 0 ? swaps : undefined;
}

export function commentOn({ tokens }: Line): string {
  return tokens.flatMap(({ kind, text }) => (kind === 'comment' ? text : [])).join();
}

export class Renames {
  /** The declarations of functions, types and top-level values, by "old new". */
  private readonly shared = new Map<string, Line[]>();
  /** Parameters and variables, by the function that has them. */
  private readonly local = new Map<Scope, Set<string>>();

  constructor(
    pairs: readonly Twins[],
    private readonly syntax: Syntax,
  ) {
    const swaps = pairs.flatMap((pair) => swapsIn(pair) ?? []);
    const added = syntax.passages.flatMap(({ side, lines }) => (side === 'new' ? lines : []));
    const declared = new Set(added.flatMap((line) => (line.unit?.head === line && nameDeclaredOn(line)) || []));
    for (const swap of swaps) {
      const scope = functionAround(swap.current);
      // If the old name is declared again, its users have turned from one thing to another.
      if (this.declares(swap) && !declared.has(swap.from))
        this.shared.set(keyOf(swap), [...(this.shared.get(keyOf(swap)) ?? []).slice(-MAX_NAMESAKES), swap.current]);
      else if (scope && bindsLocal(swap, scope) && !this.staysIn(scope, swap))
        this.local.set(scope, (this.local.get(scope) ?? new Set<string>()).add(keyOf(swap)));
    }
  }

  declares({ from, to, old, current }: Swap): boolean {
    return nameDeclaredOn(old) === from && nameDeclaredOn(current) === to;
  }

  /** It is no key or field, which others may know by name, and the new name meant nothing in the file before. */
  isPlain(swap: Swap): boolean {
    const { file } = swap.old.passage;
    const isField =
      isMember(swap.current, swap.at) && swap.current.code[swap.at + 1]?.text !== '(' && !this.isShared(swap);
    return !isField && !isKey(swap) && !wordsIn(this.syntax.source(file, 'old')).has(swap.to);
  }

  /** The change renames the declaration that it refers to. That takes the whole file to know. */
  isProved(swap: Swap): boolean {
    const { current, at } = swap;
    if (!current.passage.parsed) return false;
    const scope = functionAround(current);
    return this.isShared(swap) || (!isMember(current, at) && !!scope && !!this.local.get(scope)?.has(keyOf(swap)));
  }

  private isShared(swap: Swap): boolean {
    const declarations = this.shared.get(keyOf(swap)) ?? [];
    return declarations.some((line) => this.declares(swap) || refersTo(swap.current, swap.at, line, swap.from));
  }

  /** A use that the rename missed now refers to something else. */
  private staysIn({ start, end }: Scope, { from, current }: Swap): boolean {
    const lines = textLinesOf(this.syntax.source(current.passage.file, 'new')).slice(start - 1, end);
    const use = new RegExp(`(?<![\\w$.])${from.replaceAll('$', '\\$')}(?![\\w$]|\\s*:(?![=:]))`);
    return lines.some((text) => !COMMENT.test(text) && use.test(text));
  }
}

function keyOf({ from, to }: Swap): string {
  return `${from} ${to}`;
}

function functionAround(line: Line): Scope | undefined {
  return scopesAround(line).findLast(({ kind }) => kind === 'function');
}

/** A function, a type or a top-level value. */
function nameDeclaredOn(line: Line): string | undefined {
  const declared =
    line.unit?.head === line ? (line.unit.declares ?? declaredBy(line.passage, line.row.text)) : undefined;
  return declared?.kind !== 'value' || line.indent === 0 ? declared?.name.split('.').at(-1) : undefined;
}

function bindsLocal({ current, at }: Swap, { header }: Scope): boolean {
  const { code } = current;
  const assigns = code.findIndex(({ text }) => text === '=' || text === ':=');
  const isTarget = at < assigns && code.slice(0, assigns).every(({ text }) => !/^[.([]$/.test(text));
  return (
    isTarget || BINDS.test(code[at - 1]?.text ?? '') || (numberOf(current) <= header.end && code[at + 1]?.text !== '(')
  );
}

/** `{ name }`, `{ name: 1 }` and `f(name=1)` spell a name that is data. */
function isKey({ current, at }: Swap): boolean {
  const { code } = current;
  const [before, after] = [code[at - 1]?.text ?? ',', code[at + 1]?.text ?? ','];
  if (!/^[,({]$/.test(before) || current.passage.language?.imports?.start.test(current.row.text.trim())) return false;
  const opener = openerAround(current, at);
  if (opener === '{') return /^[,:}]$/.test(after) || (after === '=' && code.at(-1)?.text === ',');
  return opener === '(' && /^[=:]$/.test(after) && !current.unit?.declares;
}

/** The bracket that a token stands in, on its line or on the one that the line is under. */
function openerAround(line: Line, at: number): string | undefined {
  const earlier = [...(line.parent?.code ?? []), ...line.code.slice(0, at)];
  let depth = 0;
  return earlier.findLast((token) => (depth += isCloser(token) ? 1 : isOpener(token) ? -1 : 0) < 0)?.text;
}

const wordsIn = memoized((source: SourceFile): ReadonlySet<string> => {
  const whole = textLinesOf(source);
  const texts = whole.length > 0 ? whole : source.passages.flatMap(({ lines }) => lines.map(({ row }) => row.text));
  return new Set(texts.flatMap((text) => (COMMENT.test(text) ? [] : (text.match(/[\w$]+/g) ?? []))));
});
