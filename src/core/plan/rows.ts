import type { Diff, DiffFile, Hunk, Row } from '../diff/model.ts';

export interface RowPosition {
  readonly file: DiffFile;
  readonly hunk: Hunk;
  readonly row: Row;
  /** Its position in `hunk.rows`. */
  readonly index: number;
}

/** Finds the row at a line of the diff. */
export class RowIndex {
  private readonly places: (RowPosition | undefined)[];

  constructor(diff: Diff) {
    this.places = new Array<RowPosition | undefined>(diff.lines.length + 1);
    for (const file of diff.files) {
      for (const hunk of file.hunks) {
        hunk.rows.forEach((row, index) => (this.places[row.line] = { file, hunk, row, index }));
      }
    }
  }

  /** Undefined for a header or an envelope line. */
  at(line: number): RowPosition | undefined {
    return this.places[line];
  }
}
