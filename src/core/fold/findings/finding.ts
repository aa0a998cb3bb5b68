import type { DiffFile, Row } from '../../diff/model.ts';
import type { Finding } from '../../reading/folds.ts';

/** A finding that has yet to be given its file's index. */
export interface Fact {
  readonly kind: Finding['kind'];
  readonly file: DiffFile;
  readonly row?: Row;
  readonly text: string;
}

/** More facts than this of one kind in one file are told as one. */
export const MAX_IN_FILE = 3;
