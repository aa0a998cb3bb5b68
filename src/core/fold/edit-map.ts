import type { Diff, Row } from '../diff/model.ts';
import type { Cut, Edit } from '../plan/plan.ts';
import type { Line } from '../syntax/model.ts';

/** Records which edit, if any, hides each row. The first edit to claim a row keeps it. */
export class EditMap {
  /** By diff line. On a large diff an array is several times quicker than a map. */
  private readonly edits: (Edit | undefined)[];

  constructor({ lines }: Diff) {
    this.edits = new Array<Edit | undefined>(lines.length + 2).fill(undefined);
  }

  apply(edit: Edit): void {
    for (const line of edit.lines) {
      const earlier = this.edits[line];
      if (!earlier) this.edits[line] = edit;
      else if (earlier.cuts && edit.cuts) this.edits[line] = { ...earlier, cuts: joinCuts(earlier.cuts, edit.cuts) };
    }
  }

  get(row: Pick<Row, 'line'>): Edit | undefined {
    return this.edits[row.line];
  }

  /** A shortened row counts as visible. */
  isVisible(row: Row): boolean {
    return (this.get(row)?.form ?? 'elide') === 'elide';
  }

  reveal(row: Row): void {
    this.edits[row.line] = undefined;
  }
}

/** A block whose header was only edited ends where it did, so its reformatted brace counts as an unchanged one. */
export function isReindentedCloser({ row, isTrivial, unit }: Line, hidden: EditMap): boolean {
  const edit = hidden.get(row);
  const isReformatted = edit?.by === 'rule' && edit.reason === 'formatting' && !edit.examples;
  return isReformatted && isTrivial && row.text.trim() === '}' && !!unit?.head.similarLine;
}

function joinCuts(earlier: readonly Cut[], later: readonly Cut[]): readonly Cut[] {
  const overlap = later.some((cut) => earlier.some((other) => cut.start < other.end && other.start < cut.end));
  return overlap ? earlier : [...earlier, ...later].sort((a, b) => a.start - b.start);
}
