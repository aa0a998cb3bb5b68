import { groupBy } from '../common/collections.ts';
import { count } from '../common/words.ts';
import { byLine, fileRows, type Diff, type DiffFile, type Row } from '../diff/model.ts';
import type { Cut, Edit, Remark } from '../plan/plan.ts';
import type { Restored } from '../reading/folds.ts';
import { toOmission, type Omission } from '../reading/omission.ts';
import { Guards } from './guards/index.ts';
import { markersIn, type Markers } from './markers.ts';
import type { Survey } from './survey.ts';

export interface Compiled {
  /** In diff order. No line is in two of them, and every other line is shown. */
  readonly omissions: readonly Omission[];
  readonly restored: readonly Restored[];
  readonly remarks: readonly Remark[];
}

export interface CompileRequest {
  readonly survey: Survey;
  /** From rules and settings. Where two edits claim a row, the earlier has it. */
  readonly edits: readonly Edit[];
  /** From a plan, which gets the rows that the rules end up showing. */
  readonly planned: readonly Edit[];
  readonly alwaysShown: readonly DiffFile[];
  readonly remarks: readonly Remark[];
  /** Which blank lines and context are surplus depends on which changes stay. */
  readonly spacingIn: (file: DiffFile, editOf: (row: Row) => Edit | undefined) => readonly Edit[];
}

export function compile({ survey, edits, planned, alwaysShown, remarks, spacingIn }: CompileRequest): Compiled {
  const { files } = survey.diff;
  const verdicts = new Verdicts(survey.diff);
  const markers = new Map<DiffFile, Markers>();
  const markersFor = (file: DiffFile): Markers => {
    const spacing = spacingIn(file, (row) => verdicts.editOf(row));
    const found = markersIn(file, survey.syntax, verdicts, spacing);
    markers.set(file, found);
    return found;
  };
  const restored = [edits, ...(planned.length > 0 ? [planned] : [])].flatMap((some) => {
    for (const edit of some) verdicts.apply(edit);
    const guards = new Guards(survey, verdicts);
    guards.apply([...edits, ...some], alwaysShown, remarks);
    // Showing a fold that is too small can leave another too small.
    for (
      let open: Iterable<DiffFile> = files, crumbs;
      (crumbs = [...open].flatMap((file) => markersFor(file).crumbs)).length > 0;
    )
      open = guards.show(crumbs);
    return guards.restored;
  });

  const omissions = files.flatMap((file, index) => {
    const { spacing, folds } = markers.get(file) as Markers;
    for (const edit of spacing) verdicts.apply(edit);
    const byEdit = groupBy(fileRows(file), (row) => {
      const edit = verdicts.editOf(row);
      return edit && (folds.get(edit) ?? edit);
    });
    return [...byEdit].map(([edit, rows]) => toOmission(edit, rows, index));
  });
  const standing = files.flatMap((file) => [...(markers.get(file)?.folds.keys() ?? [])]);
  return {
    omissions,
    restored: restored.sort((a, b) => a.line - b.line),
    remarks: [...remarks, ...remarksOnExamples(standing)],
  };
}

/** Only now is it known how many sites stay folded. */
function remarksOnExamples(edits: readonly Edit[]): Remark[] {
  return [...groupBy(edits, ({ site, examples }) => site && examples?.at(-1))].map(([line, sites]) => ({
    line,
    kind: 'example',
    text: `the same edit is folded at ${count(sites.length, 'other site')}`,
    links: sites.flatMap(({ site }) => site ?? []),
  }));
}

/** Which edit, if any, hides each row. The first edit to claim a row keeps it. */
export class Verdicts {
  /** By diff line. */
  private readonly edits: (Edit | undefined)[];

  constructor(diff: Diff) {
    this.edits = byLine(diff);
  }

  apply(edit: Edit): void {
    for (const line of edit.lines) {
      const earlier = this.edits[line];
      if (!earlier) this.edits[line] = edit;
      else if (earlier.cuts && edit.cuts) this.edits[line] = { ...earlier, cuts: joinCuts(earlier.cuts, edit.cuts) };
    }
  }

  editOf(row: Row): Edit | undefined {
    return this.edits[row.line];
  }

  /** In full or in part. */
  isVisible(row: Row): boolean {
    return (this.editOf(row)?.form ?? 'elide') === 'elide';
  }

  reveal(row: Row): void {
    this.edits[row.line] = undefined;
  }
}

function joinCuts(earlier: readonly Cut[], later: readonly Cut[]): readonly Cut[] {
  const overlap = later.some((cut) => earlier.some((other) => cut.start < other.end && other.start < cut.end));
  return overlap ? earlier : [...earlier, ...later].sort((a, b) => a.start - b.start);
}
