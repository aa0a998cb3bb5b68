// Decides which of the rules' folds share a marker, where it goes, and which folds are not worth one.
import { flatMap, groupBy, runsWhere, splitRuns } from '../common/collections.ts';
import { isBlank, isChange, type Hunk, type Row } from '../diff/model.ts';
import { MIN_FOLDED_LINES, type Edit } from '../plan/plan.ts';
import { countRows } from '../reading/inventory.ts';
import { findAnchorRow } from '../reading/omission.ts';
import { type FileSyntax, type Line, type Unit } from '../syntax/model.ts';
import { enclosingStatement } from '../syntax/queries.ts';
import { isReindentedCloser, type EditMap } from './edit-map.ts';

export interface Markers {
  readonly spacing: readonly Edit[];
  /** From each `whole` edit to the one that stands for all the edits under its marker. */
  readonly merged: ReadonlyMap<Edit, Edit>;
  /** The rows whose fold would cut a statement, or interrupt the code to save a line or two. */
  readonly tooSmall: readonly Row[];
}

const MAX_NAMES_IN_A_ROW = 12;

export function placeMarkers(syntax: FileSyntax, hidden: EditMap, spacing: readonly Edit[]): Markers {
  let surplus: ReadonlySet<number> | undefined;
  const isShown = (row: Row): boolean => {
    surplus ??= new Set(flatMap(spacing, ({ lines }) => lines));
    return hidden.isVisible(row) && !surplus.has(row.line);
  };
  const isSkipped = (row: Row): boolean => (!isChange(row) && !isShown(row)) || hidden.get(row)?.form === 'apart';
  const merged = new Map<Edit, Edit>();
  const tooSmall: Row[][] = [];
  const apart: Edit[] = [];
  const merge = (edits: readonly [Edit, ...Edit[]], form: Edit['form']): void => {
    const items = [...new Set(edits.flatMap((edit) => edit.items ?? []))].join(', ');
    const one = { ...edits[0], form, detail: [edits[0].detail, items].filter(Boolean).join(' ') };
    for (const edit of edits) merged.set(edit, one);
  };

  for (const hunk of syntax.file.hunks) {
    const folds = groupBy(hunk.rows, (row) => (hidden.get(row)?.form === 'whole' ? hidden.get(row) : undefined));
    if (folds.size === 0) continue;
    const cut = findCutStatements(hunk, [...folds.values()], syntax, isShown);
    tooSmall.push(cut.filter((row) => !isReindentedCloser(syntax.lineAt(row) as Line, hidden)));
    const anchored = new Map([...folds].map(([edit, rows]) => [findAnchorRow(rows), edit]));

    for (const stretch of runsWhere(hunk.rows, (row) => !isSkipped(row))) {
      const runs = splitRuns(stretch, (previous, next) => isShown(previous) === isShown(next));
      runs.forEach((run, index) => {
        if (isShown(run[0])) return;
        const [above, below] = [runs[index - 1]?.at(-1), runs[index + 1]?.[0]];
        const interrupts = (above && below) ?? [above, below].find((row) => row && isChange(row));
        const edits = run.map((row) => anchored.get(row)).filter((edit) => edit !== undefined);
        for (const alike of groupBy(edits, markerKey).values()) {
          const rows = flatMap(alike, (edit) => folds.get(edit) ?? []);
          // A line and its new version count as one line of the code.
          const { added, removed } = countRows(rows.filter((row) => !isBlank(row)));
          if (alike[0].mechanical && !interrupts) for (const edit of alike) apart.push(edit);
          else if (Math.max(added, removed) >= MIN_FOLDED_LINES) merge(alike, 'whole');
          else tooSmall.push(rows);
        }
      });
    }
  }

  for (const alike of groupBy(apart, markerKey).values()) {
    // No list is cut, so a long one takes several rows.
    const named = new Set<string>();
    const rows = groupBy(alike, ({ items = [] }) => {
      for (const item of items) named.add(item);
      return Math.ceil(named.size / MAX_NAMES_IN_A_ROW);
    });
    for (const edits of rows.values()) merge(edits, 'apart');
  }
  return { spacing, merged, tooSmall: tooSmall.flat() };
}

function markerKey({ reason, detail, mechanical }: Edit): string {
  return `${reason} ${mechanical} ${detail}`;
}

/** Finds the folded rows of each statement that also has a visible change. */
function findCutStatements(
  hunk: Hunk,
  folds: readonly Row[][],
  syntax: FileSyntax,
  isShown: (row: Row) => boolean,
): Row[] {
  const statementAt = (row: Row): Unit | undefined => {
    const unit = syntax.lineAt(row)?.unit;
    return unit && enclosingStatement(unit);
  };
  const visible = new Set(hunk.rows.filter((row) => isChange(row) && isShown(row)).map(statementAt));
  // The tail of a long comment is no part of a statement.
  return flatMap(folds, (rows) =>
    rows.filter((row) => syntax.lineAt(row)?.kind === 'code' && visible.has(statementAt(row))),
  );
}
