import type { Diff, DiffFile, Hunk, Row } from '../diff/model.ts';

export interface Place {
  readonly file: DiffFile;
  readonly hunk: Hunk;
  readonly row: Row;
  /** Its position in `hunk.rows`. */
  readonly index: number;
}

/** From a line of the diff to its row. */
export class RowIndex {
  private readonly places: (Place | undefined)[];

  constructor(diff: Diff) {
    this.places = new Array<Place | undefined>(diff.lines.length + 1);
    for (const file of diff.files) {
      for (const hunk of file.hunks) {
        hunk.rows.forEach((row, index) => (this.places[row.line] = { file, hunk, row, index }));
      }
    }
  }

  /** Undefined for a header or an envelope line. */
  at(line: number): Place | undefined {
    return this.places[line];
  }
}
