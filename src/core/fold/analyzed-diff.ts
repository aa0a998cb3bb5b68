import type { Diff, DiffFile } from '../diff/model.ts';
import type { FileSyntax } from '../syntax/model.ts';
import type { ImportChange } from './imports/bindings.ts';
import type { Moves } from './moves.ts';

/** The file of the base that a new file is mostly a copy of. */
export interface CopySource {
  readonly path: string;
  readonly text: string;
}

/** What is true of a diff, whoever folds it. Rules, guards and findings all read the same one. */
export interface AnalyzedDiff {
  readonly diff: Diff;
  /** One for each of the diff's files. */
  readonly files: readonly FileSyntax[];
  /** The files that the base says are not written by hand, with the evidence. */
  readonly generated: ReadonlyMap<DiffFile, string>;
  /** By the path of the new file. */
  readonly copySources: ReadonlyMap<string, CopySource>;
  readonly moves: Moves;
  readonly imports: readonly ImportChange[];
}
