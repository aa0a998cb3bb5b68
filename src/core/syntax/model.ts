// What is known about the source of one changed file. A parsed file and a bare hunk give the same model.
import { partitionPoint } from '../common/collections.ts';
import {
  fileRows,
  isChange,
  rowSide,
  sidePath,
  type DiffFile,
  type Hunk,
  type Row,
  type Side,
  type Sources,
  type Span,
} from '../diff/model.ts';
import { decodeText } from '../diff/text.ts';
import type { Binding, Language } from '../languages/language.ts';
import { isTestPath } from '../languages/paths.ts';
import type { Unparsed } from '../reading/folds.ts';
import type { Outline } from './outline.ts';
import { tokenize, type Region, type RegionKind, type Token } from './tokens.ts';

/** Much work grows with a line's depth, and some of it recurses. A file that is nested deeper is too complex. */
export const MAX_DEPTH = 500;

/** Works something out from one file alone. The result may hold only what JSON can, and that file's lines and units. */
export type Finder<T> = (syntax: FileSyntax) => T;

export class FileSyntax {
  readonly old: SourceFile;
  readonly new: SourceFile;
  unparsed: Unparsed | undefined;
  /** Only finders may read these, since they are not kept with a file's analysis. */
  outlines: Partial<Record<Side, Outline>> = {};
  readonly results = new Map<Finder<unknown>, unknown>();

  constructor(
    readonly file: DiffFile,
    readonly sources: Sources,
  ) {
    this.old = new SourceFile(file, 'old', sources);
    this.new = new SourceFile(file, 'new', sources);
  }

  get parsed(): boolean {
    return this.old.parsed || this.new.parsed;
  }

  get hunkSides(): HunkSide[] {
    return [...this.old.hunks, ...this.new.hunks];
  }

  /** The old side of a hunk that removes nothing has no lines, and neither has the new side of one that adds nothing. */
  lineAt(row: Row, side = rowSide(row)): Line | undefined {
    return this[side].lineAt(row);
  }

  /** Returns a finder's result, which usually comes ready-made from a worker or from the cache. */
  found<T>(finder: Finder<T>): T {
    if (!this.results.has(finder)) this.results.set(finder, finder(this));
    return this.results.get(finder) as T;
  }
}

/** One side of a changed file. */
export class SourceFile {
  readonly path: string;
  readonly inTestFile: boolean;
  /** Undefined also for a file that defeats the parser, and for a side with no changed line. */
  language: Language | undefined;
  /** Its facts come from parsing the whole file. */
  parsed = false;
  readonly hunks: HunkSide[] = [];
  /** The lines of all its hunks. */
  readonly lines: Line[] = [];
  readonly changedLines: Line[] = [];
  /** All of them if the file was parsed, and otherwise those in its hunks. */
  imports: readonly Import[] = [];
  private readonly linesByOffset: (Line | undefined)[];
  private wholeText: { readonly text: string | undefined; lines?: readonly string[] } | undefined;

  constructor(
    readonly file: DiffFile,
    readonly side: Side,
    private readonly sources: Sources,
  ) {
    this.path = sidePath(file, side);
    this.inTestFile = isTestPath(file.path);
    this.linesByOffset = new Array<Line | undefined>(file.span ? file.span.end - file.span.start + 1 : 0);
  }

  /** The whole file, if it is known. */
  get text(): string | undefined {
    return (this.wholeText ??= { text: readWholeText(this.file, this.side, this.sources) }).text;
  }

  /** Empty if the whole file is not known. */
  get textLines(): readonly string[] {
    return this.text === undefined || !this.wholeText ? [] : (this.wholeText.lines ??= this.text.split('\n'));
  }

  /** The old side of a copied file is its source, from which nothing is removed. */
  get isCopySource(): boolean {
    return this.side === 'old' && this.file.status === 'copied';
  }

  /** The caller fills in the facts about the new lines, and their units. */
  addHunk(hunk: Hunk, regions: () => readonly Region[]): HunkSide {
    const hunkSide: HunkSide = { hunk, lines: [], units: [], regions };
    for (const row of hunk.rows) {
      if (isChange(row) && rowSide(row) !== this.side) continue;
      const line = new Line(row, this, hunkSide, hunkSide.lines.length);
      hunkSide.lines.push(line);
      this.lines.push(line);
      if (line.isChanged) this.changedLines.push(line);
      this.linesByOffset[row.line - (this.file.span?.start ?? 0)] = line;
    }
    this.hunks.push(hunkSide);
    return hunkSide;
  }

  lineAt(row: Pick<Row, 'line'>): Line | undefined {
    return this.linesByOffset[row.line - (this.file.span?.start ?? 0)];
  }

  /** Returns those of the file's lines in a span that the diff holds. */
  linesBetween({ start, end }: Span): Line[] {
    const from = partitionPoint(this.lines, ({ number }) => number < start);
    return this.lines.slice(
      from,
      partitionPoint(this.lines, ({ number }) => number <= end),
    );
  }
}

/** One side of one hunk. */
export interface HunkSide {
  readonly hunk: Hunk;
  readonly lines: Line[];
  readonly units: Unit[];
  /** Its strings and comments, in order. */
  readonly regions: () => readonly Region[];
}

/** One row, as a line of one side's file. Its tokens are worked out only if something asks for them. */
export class Line {
  /** Its line in that file. */
  readonly number: number;
  readonly isChanged: boolean;
  kind: 'blank' | 'comment' | 'code' = 'blank';
  indent = 0;
  /** The same for lines with the same `key`. It finds candidates, and only the key itself may prove two lines the same. */
  hash = 0;
  /** What the line starts and ends in the middle of. */
  startsIn: RegionKind | undefined;
  endsIn: RegionKind | undefined;
  /** Its strings and comments are known, not guessed. */
  sure = false;
  /** It holds nothing but brackets and separators. */
  isTrivial = false;
  hasComment = false;
  scope: CodeScope | undefined;
  /** Undefined for a blank line between units. */
  unit: Unit | undefined;
  /** The line that opens the block or branch that it is in, if the hunk holds that. */
  parent: Line | undefined;
  /** The line that it became or was: a similar one, or else the one in its position if lines were replaced one for one. */
  counterpart: Line | undefined;
  isLikeCounterpart = false;
  private read: { tokens: readonly Token[]; code: readonly Token[]; key?: string; codeText?: string } | undefined;

  constructor(
    readonly row: Row,
    readonly source: SourceFile,
    readonly hunkSide: HunkSide,
    /** Its position in `hunkSide.lines`. */
    readonly index: number,
  ) {
    this.number = source.side === 'old' ? row.old : row.new;
    this.isChanged = isChange(row);
  }

  get regions(): readonly Region[] {
    const all = this.hunkSide.regions();
    const from = partitionPoint(all, ({ endLine }) => endLine < this.number);
    let to = from;
    while (to < all.length && (all[to] as Region).startLine <= this.number) to++;
    return all.slice(from, to);
  }

  get tokens(): readonly Token[] {
    return this.tokenized().tokens;
  }

  /** The tokens that are not comments. */
  get code(): readonly Token[] {
    return this.tokenized().code;
  }

  /** The same for two lines that differ only in whitespace that has no meaning. Indentation is not part of it. */
  get key(): string {
    return (this.tokenized().key ??= computeKey(this));
  }

  /** The code as one string, with its strings emptied so that their words count for nothing. */
  get codeText(): string {
    return (this.tokenized().codeText ??= joinCode(this.code));
  }

  /** The counterpart, if their words are alike. */
  get similarLine(): Line | undefined {
    return this.isLikeCounterpart ? this.counterpart : undefined;
  }

  /** In a shell, a macro or markup, `a b` differs from `ab`. */
  get spacesMatter(): boolean {
    const { language, parsed } = this.source;
    return (
      language?.whitespace === 'spaces' ||
      this.code[0]?.text === '#' ||
      this.hasStrayQuote ||
      (!parsed && /<\/|\/>/.test(this.row.text))
    );
  }

  /** It quotes something that the grammar does not call a string, such as a name in SQL, or ends in PowerShell's backtick. */
  get hasStrayQuote(): boolean {
    return this.code.some(({ kind, text }) => kind === 'symbol' && (text === '"' || text === '`'));
  }

  tokenized(regions?: readonly Region[]): NonNullable<Line['read']> {
    if (this.read) return this.read;
    const tokens = tokenize(this.row.text, this.number, regions ?? this.regions);
    const hasComment = tokens.some(({ kind }) => kind === 'comment');
    const code = hasComment ? tokens.filter(({ kind }) => kind !== 'comment') : tokens;
    return (this.read = { tokens, code, key: undefined, codeText: undefined });
  }
}

/** A removed line and an added one. */
export type LinePair = readonly [removed: Line, added: Line];

/** A statement, entry or comment, with all that is nested in it, found from brackets and indentation. */
export class Unit {
  /** The lines that hold it together: its header, its `else` lines, its closing bracket. */
  own: Line[];
  children: Unit[] = NO_UNITS;
  /** The decorators or attributes right above it. */
  decorators: readonly Unit[] = NO_UNITS;
  /** For a decorator, what it decorates. */
  decorates: Unit | undefined;
  /** The position of its last line. */
  last: number;
  /** It begins and ends within the hunk. */
  complete = true;
  declares: Declaration | undefined;
  isTest = false;
  /** It is an argument of its parent, or a link in its parent's chain of calls. */
  continuesParent = false;
  /** It is an argument, or a field or row of a literal. */
  isEntry = false;

  /** Joins the children of the unit that the head's parent line belongs to, or else the hunk's own units. */
  constructor(
    readonly head: Line,
    readonly parent = head.parent?.unit,
  ) {
    this.last = head.index;
    this.own = [head];
    head.unit = this;
    // Most units have no child or one, and an array that has grown has room for sixteen.
    if (parent?.children === NO_UNITS) parent.children = [this];
    else (parent?.children ?? head.hunkSide.units).push(this);
  }

  addLine(line: Line): void {
    this.own.push(line);
    line.unit = this;
    line.parent = this.head.parent;
  }

  /** Makes the last few units before this new one, apart from comments, its decorators. */
  takeDecorators(count: number): void {
    const siblings = this.parent?.children ?? this.head.hunkSide.units;
    const decorators: Unit[] = [];
    for (let index = siblings.length - 2; decorators.length < count; index--) {
      const sibling = siblings[index] as Unit;
      if (sibling.head.kind !== 'comment') decorators.unshift(sibling);
    }
    for (const decorator of decorators) decorator.decorates = this;
    this.decorators = decorators;
  }
}
const NO_UNITS: Unit[] = [];

export interface Declaration {
  readonly kind: 'function' | 'type' | 'value';
  readonly name: string;
}

/** A function, type or control statement of a parsed file. Its lines are the file's. */
export interface CodeScope extends Span {
  readonly kind: 'function' | 'type' | 'control';
  readonly name: string | undefined;
  /** The lines of its signature or condition. */
  readonly header: Span;
  readonly parent: CodeScope | undefined;
}

export interface Import {
  /** Those of its lines that the diff holds. */
  readonly lines: readonly Line[];
  /** Undefined if the statement could not be read, or shares a line with other code. */
  readonly bindings: readonly Binding[] | undefined;
  /** Its depth and the code that it comes after, which decide when it runs. */
  readonly place: string;
}

/** Returns one side's whole text. The hunk of a new or deleted file is the whole file, even in a patch. */
export function readWholeText(file: DiffFile, side: Side, sources: Sources): string | undefined {
  const blob = sources.get(file[side].blob ?? '');
  if (blob) return decodeText(blob);
  if (file.status !== (side === 'new' ? 'added' : 'deleted')) return undefined;
  const rows = fileRows(file);
  if (!rows.every((row, index) => row[side] === index + 1 && rowSide(row) === side)) return undefined;
  return rows.map((row) => (row.noNewline ? row.text : `${row.text}\n`)).join('');
}

function computeKey({ source, row: { text }, tokens, endsIn, spacesMatter, hasStrayQuote }: Line): string {
  if (!source.language || hasStrayQuote) return text.replace(/^[ \t]+/, '');
  // The line end is part of a string that runs over it, and a backslash continues a line only as its last character.
  const end = endsIn === 'string' ? '\n' : (/\\[ \t\r]+$/.exec(text)?.[0] ?? '');
  const words = tokens.map((token, index) =>
    spacesMatter && index > 0 && /[ \t]/.test(text[token.at - 1] ?? '') ? ` ${token.text}` : token.text,
  );
  return words.join('\0') + end;
}

function joinCode(code: readonly Token[]): string {
  let text = '';
  let end = code[0]?.at;
  for (const token of code) {
    text += (token.at === end ? '' : ' ') + (token.kind === 'string' ? '""' : token.text);
    end = token.at + token.text.length;
  }
  return text;
}
