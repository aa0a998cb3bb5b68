// What is known about the source in a diff. It is the same for a parsed file and for a bare hunk; `sure` tells them apart.
import { byLine, sideOf, type Diff, type DiffFile, type Hunk, type Row, type Side, type Span } from '../diff/model.ts';
import type { Binding, Language } from '../languages/language.ts';
import type { Unparsed } from '../reading/folds.ts';
import type { Token } from './tokens.ts';
import type { LineTokens } from './wording.ts';

/** Much work grows with a line's depth, and some of it recurses. A file that is nested deeper is too complex. */
export const MAX_DEPTH = 500;

/** A function, type or control statement of a parsed file. Its lines are the file's. */
export interface Scope extends Span {
  readonly kind: 'function' | 'type' | 'control';
  readonly name: string | undefined;
  /** The lines of its signature or condition. */
  readonly header: Span;
  readonly parent: Scope | undefined;
}

/** One row, as a line of one side's file. */
export interface Line {
  readonly row: Row;
  readonly passage: HunkSide;
  /** Its position in the passage. */
  readonly index: number;
  readonly kind: 'blank' | 'comment' | 'code';
  /** Without comments. */
  readonly code: readonly Token[];
  readonly tokens: readonly Token[];
  readonly indent: number;
  readonly wording: LineTokens;
  /** What the line starts and ends in the middle of. */
  readonly startsIn: 'string' | 'comment' | 'docstring' | undefined;
  readonly endsIn: 'string' | 'comment' | 'docstring' | undefined;
  /** Its strings and comments are known, not guessed. */
  readonly sure: boolean;
  readonly scope: Scope | undefined;
  /** Undefined for a blank line between units. */
  unit: Unit | undefined;
  /** The line that opens the block or branch that it is in, if the passage holds that. */
  parent: Line | undefined;
}

export interface Declaration {
  readonly kind: 'function' | 'type' | 'value';
  readonly name: string;
}

/** A statement, entry or comment, with all that is nested in it, found from brackets and indentation. */
export interface Unit {
  readonly head: Line;
  /** The lines that hold it together: its header, its `else` lines, its closing bracket. */
  readonly own: Line[];
  readonly children: Unit[];
  readonly parent: Unit | undefined;
  /** The decorators or attributes right above it. */
  readonly decorators: readonly Unit[];
  /** For a decorator, what it decorates. */
  decorates: Unit | undefined;
  /** The position of its last line. */
  last: number;
  /** It begins and ends within the passage. */
  complete: boolean;
  declares: Declaration | undefined;
  /** What `signals.ts` has worked out. */
  withinTest: boolean | undefined;
  withinAssertion: boolean | undefined;
}

/** One side of one hunk. */
export interface HunkSide {
  readonly file: DiffFile;
  readonly hunk: Hunk;
  readonly side: Side;
  readonly language: Language | undefined;
  /** Its facts come from parsing the whole file. */
  readonly parsed: boolean;
  readonly inTestFile: boolean;
  readonly lines: Line[];
  readonly units: Unit[];
  /** Its innermost units hold what is nested beyond `MAX_DEPTH` as their own lines. */
  isTooDeep: boolean;
}

export interface Import {
  /** Those of its lines that the diff holds. */
  readonly lines: readonly Line[];
  /** Undefined if the statement could not be read, or shares a line with other code. */
  readonly bindings: readonly Binding[] | undefined;
  /** Its depth and the code that it comes after, which decide when it runs. */
  readonly place: string;
}

/** One side of one file. */
export interface SourceFile {
  readonly passages: readonly HunkSide[];
  /** All of them where the file was parsed, otherwise those in its hunks. */
  readonly imports: readonly Import[];
  readonly text: string | undefined;
}

export class Syntax {
  private readonly files = new Map<DiffFile, Readonly<Record<Side, SourceFile>>>();
  private readonly lines: Readonly<Record<Side, (Line | undefined)[]>>;
  readonly passages: HunkSide[] = [];
  readonly parsed = new Set<DiffFile>();
  readonly unparsed = new Map<DiffFile, Unparsed>();

  constructor(diff: Diff) {
    this.lines = { old: byLine(diff), new: byLine(diff) };
  }

  add(file: DiffFile, sides: Readonly<Record<Side, SourceFile>>): void {
    this.files.set(file, sides);
    for (const passage of [...sides.old.passages, ...sides.new.passages]) {
      this.passages.push(passage);
      for (const line of passage.lines) this.lines[passage.side][line.row.line] = line;
    }
  }

  source(file: DiffFile, side: Side): SourceFile {
    return this.files.get(file)?.[side] ?? { passages: [], imports: [], text: undefined };
  }

  isTooComplex(file: DiffFile): boolean {
    return this.unparsed.get(file) === 'too complex';
  }

  /** The old side of a hunk that removes nothing has no lines. */
  of(row: Row, side = sideOf(row)): Line | undefined {
    return this.lines[side][row.line];
  }
}
