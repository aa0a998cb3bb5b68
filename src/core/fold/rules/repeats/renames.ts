// Tells a name that was renamed from one that gave way to another thing.
import { groupBy, memoized } from '../../../common/collections.ts';
import { fileStem, folderName } from '../../../languages/paths.ts';
import type { CodeScope, FileSyntax, Line, LinePair, SourceFile } from '../../../syntax/model.ts';
import { headedUnit, matchDeclaration, startsImport, withAncestors } from '../../../syntax/queries.ts';
import { findOpenBracket, isLiteral, isOperator } from '../../../syntax/tokens.ts';

/** One token of a line that is another name now. */
export interface Swap {
  readonly from: string;
  readonly to: string;
  /** The added line, and the token's position in its code. */
  readonly line: Line;
  readonly at: number;
  /** The line declares the name as a function, a type or a top-level value. */
  readonly declares: boolean;
  /** The line binds the name in a function, which no longer uses the old one. */
  readonly bindsLocal: boolean;
  readonly isMember: boolean;
  readonly isCalled: boolean;
  /** The name is a key, which others may know by name, or the new name already meant something in the file. */
  readonly isTaken: boolean;
}

const MAX_NAMESAKES = 21;
const BINDS = /^(?:const|let|var|mut|for|as)$/;
const COMMENT = /^\s*(?:\/\/|#\s|\/?\*)/;
const ACCESS = /^(?:\??\.|->|::)$/;
const OWN_OBJECT = /^\$?(?:self|this|cls|Self|static)$/;
/** A name of several words is unlikely to be a library's too, as `get` or `send` is. */
const DISTINCTIVE = /[a-z\d][A-Z]|[a-z\d]_[a-z]/;

/** Returns undefined unless names are all that differs. */
export function findSwaps([old, line]: LinePair, syntax: FileSyntax): Swap[] | undefined {
  if (old.code.length !== line.code.length || !haveSameComments(old, line)) return undefined;
  const positions = [...old.code.keys()].filter((at) => old.code[at]?.text !== line.code[at]?.text);
  const tokens = positions.flatMap((at) => [old.code[at], line.code[at]]);
  if (tokens.length === 0 || tokens.some((token) => token?.kind !== 'word' || isLiteral(token) || isOperator(token)))
    return undefined;
  return positions.map((at) => {
    const [from, to] = [old.code[at]?.text ?? '', line.code[at]?.text ?? ''];
    const scope = findOuterFunction(line);
    return {
      from,
      to,
      line,
      at,
      declares: findDeclaredName(old) === from && findDeclaredName(line) === to,
      bindsLocal: !!scope && bindsName(line, at, scope) && !isStillUsed(from, scope, line.source),
      isMember: ACCESS.test(line.code[at - 1]?.text ?? ''),
      isCalled: line.code[at + 1]?.text === '(',
      isTaken: isKey(line, at) || containsWord(syntax.old, to),
    };
  });
}

export function describeSwaps(swaps: readonly Swap[]): string {
  return [...new Set(swaps.map(({ from, to }) => `${from} → ${to}`))].join(' and ');
}

export function haveSameComments(one: Line, other: Line): boolean {
  const joinComments = ({ tokens, hasComment }: Line): string =>
    hasComment ? tokens.flatMap(({ kind, text }) => (kind === 'comment' ? text : [])).join() : '';
  return joinComments(one) === joinComments(other);
}

/** The renames of a whole change. */
export class Renames {
  /** The renamed declarations of functions, types and top-level values, by old and new name. */
  private readonly shared: ReadonlyMap<string, readonly Swap[]>;
  /** The renamed parameters and variables of each function. */
  private readonly local: ReadonlyMap<CodeScope | undefined, readonly Swap[]>;

  constructor(swaps: readonly Swap[], files: readonly FileSyntax[]) {
    const oldNames = new Set(swaps.flatMap(({ declares, from }) => (declares ? from : [])));
    const redeclared = findDeclaredAmong(oldNames, files);
    // If the old name is declared again, its users have turned from one thing to another.
    const isShared = ({ declares, from }: Swap): boolean => declares && !redeclared.has(from);
    this.shared = groupBy(swaps.filter(isShared), ({ from, to }) => `${from} ${to}`);
    const locals = swaps.filter((swap) => swap.bindsLocal && !isShared(swap));
    this.local = groupBy(locals, ({ line }) => findOuterFunction(line));
  }

  /** The name is no key or field, and was not in use. */
  isPlain(swap: Swap): boolean {
    const isField = swap.isMember && !swap.isCalled && !this.isShared(swap);
    return !isField && !swap.isTaken;
  }

  /** The change renames the declaration that the name refers to. Knowing that takes the whole file. */
  isProved(swap: Swap): boolean {
    if (!swap.line.source.parsed) return false;
    const locals = swap.isMember ? [] : (this.local.get(findOuterFunction(swap.line)) ?? []);
    return this.isShared(swap) || locals.some(({ from, to }) => from === swap.from && to === swap.to);
  }

  private isShared({ from, to, declares, line, at }: Swap): boolean {
    const declarations = this.shared.get(`${from} ${to}`)?.slice(-MAX_NAMESAKES) ?? [];
    return declarations.some((declaration) => declares || refersTo(line, at, declaration.line, from));
  }
}

/**
 * Says whether a name on a line can only mean this declaration, which had `name` before the change. With no types to go
 * by, most members could be anyone's.
 */
export function refersTo({ code, source }: Line, at: number, declaration: Line, name: string): boolean {
  const { file } = declaration.source;
  const isMethod =
    !!declaration.unit?.declares?.name.includes('.') || !!declaration.scope?.parent || declaration.indent > 0;
  if (!ACCESS.test(code[at - 1]?.text ?? '')) return !isMethod || source.file === file;
  const receiver = code[at - 2]?.text ?? '';
  if (!isMethod) return receiver === fileStem(file.path) || receiver === folderName(file.path).split('/').at(-1);
  return code[at + 1]?.text === '(' && (DISTINCTIVE.test(name) || (OWN_OBJECT.test(receiver) && source.file === file));
}

/** Finds those of the names that the new side of the diff declares. */
function findDeclaredAmong(names: ReadonlySet<string>, files: readonly FileSyntax[]): Set<string | undefined> {
  const mentions = new RegExp([...names].join('|').replaceAll('$', '\\$'));
  const lines =
    names.size > 0 ? files.flatMap((file) => file.new.lines.filter(({ row }) => mentions.test(row.text))) : [];
  return new Set(lines.map(findDeclaredName));
}

function findOuterFunction({ scope }: Line): CodeScope | undefined {
  return withAncestors(scope).findLast(({ kind }) => kind === 'function');
}

/** Finds the function, type or top-level value that a line declares. */
function findDeclaredName(line: Line): string | undefined {
  const unit = headedUnit(line);
  const declared = unit && (unit.declares ?? matchDeclaration(line.source.language, line.row.text));
  return declared?.kind !== 'value' || line.indent === 0 ? declared?.name.split('.').at(-1) : undefined;
}

function bindsName({ code, number }: Line, at: number, { header }: CodeScope): boolean {
  const assigns = code.findIndex(({ text }) => text === '=' || text === ':=');
  const isTarget = at < assigns && code.slice(0, assigns).every(({ text }) => !/^[.([]$/.test(text));
  return isTarget || BINDS.test(code[at - 1]?.text ?? '') || (number <= header.end && code[at + 1]?.text !== '(');
}

/** A use that the rename missed now refers to something else. */
function isStillUsed(name: string, { start, end }: CodeScope, { textLines }: SourceFile): boolean {
  const mentions = textLines.slice(start - 1, end).filter((text) => text.includes(name) && !COMMENT.test(text));
  if (mentions.length === 0) return false;
  const use = new RegExp(`(?<![\\w$.])${name.replaceAll('$', '\\$')}(?![\\w$]|\\s*:(?![=:]))`);
  return mentions.some((text) => use.test(text));
}

/** `{ name }`, `{ name: 1 }` and `f(name=1)` spell a name that is data. */
function isKey(line: Line, at: number): boolean {
  const { code } = line;
  const [before, after] = [code[at - 1]?.text ?? ',', code[at + 1]?.text ?? ','];
  if (!/^[,({]$/.test(before) || startsImport(line)) return false;
  // The bracket may be on the line that this one is under.
  const earlier = [...(line.parent?.code ?? []), ...code.slice(0, at)];
  const opener = earlier[findOpenBracket(earlier)]?.text;
  if (opener === '{') return /^[,:}]$/.test(after) || (after === '=' && code.at(-1)?.text === ',');
  return opener === '(' && /^[=:]$/.test(after) && !line.unit?.declares;
}

/** Searches outside comments, in the whole file or else in its hunks. */
function containsWord(source: SourceFile, word: string): boolean {
  return collectWords(source).has(word);
}

const collectWords = memoized((source: SourceFile): ReadonlySet<string> => {
  const texts = source.text === undefined ? source.lines.map(({ row }) => row.text) : source.textLines;
  return new Set(
    texts
      .filter((text) => !COMMENT.test(text))
      .join('\n')
      .split(/[^\w$]+/),
  );
});
