// What is known about a file in a format that has a structure but no statements, such as YAML or Markdown.
import type { Span } from '../diff/model.ts';

/** The smallest piece of a file's meaning. Two files with the same atoms in the same order mean the same. */
export interface Atom {
  readonly text: string;
  /** Stands for all that it is nested in. */
  readonly place: string;
  readonly line: number;
  /** It is part of the same value or paragraph as the atom before it. */
  readonly continues: boolean;
}

export interface NamedSpan extends Span {
  readonly name: string;
}

/** What is known about one side of a file in some format. */
export interface Outline {
  /** A span comes before those that are nested in it. */
  readonly names: readonly NamedSpan[];
  /** Undefined if the file has an error, or nothing suggests that it was reformatted. */
  readonly atoms: readonly Atom[] | undefined;
}
