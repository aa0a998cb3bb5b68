// Whole, or one row: decides which of the rules' folds share a marker, where it goes, and which are not worth one.
import { flatMap, groupBy, runsWhere, splitRuns } from '../common/collections.ts';
import { isBlank, isChange, type DiffFile, type Hunk, type Row } from '../diff/model.ts';
import { MIN_FOLDED_LINES, type Edit } from '../plan/plan.ts';
import { countRows } from '../reading/inventory.ts';
import { anchorOf } from '../reading/omission.ts';
import type { Syntax, Unit } from '../syntax/model.ts';
import { statementOf } from '../syntax/statements.ts';
import type { Verdicts } from './compile.ts';

export interface Markers {
  readonly spacing: readonly Edit[];
  /** For each `whole` edit, the account that it shares with the others under its marker. */
  readonly folds: ReadonlyMap<Edit, Edit>;
  /** Rows whose fold would cut a statement, or interrupt the code to save a line or two. */
  readonly crumbs: readonly Row[];
}

const MAX_NAMES_IN_A_ROW = 12;

type Folds = ReadonlyMap<Edit, readonly [Row, ...Row[]]>;

export function markersIn(file: DiffFile, syntax: Syntax, verdicts: Verdicts, spacing: readonly Edit[]): Markers {
  const surplus = new Set(flatMap(spacing, ({ lines }) => lines));
  const isShown = (row: Row): boolean => verdicts.isVisible(row) && !surplus.has(row.line);
  const isSkipped = (row: Row): boolean => (!isChange(row) && !isShown(row)) || verdicts.editOf(row)?.form === 'apart';
  const folds = new Map<Edit, Edit>();
  const crumbs: Row[] = [];
  const apart: Edit[] = [];
  const share = (edits: readonly [Edit, ...Edit[]], form: Edit['form']): void => {
    const items = [...new Set(edits.flatMap((edit) => edit.items ?? []))].join(', ');
    const account = { ...edits[0], form, detail: [edits[0].detail, items].filter(Boolean).join(' ') };
    for (const edit of edits) folds.set(edit, account);
  };

  for (const hunk of file.hunks) {
    const inHunk: Folds = groupBy(hunk.rows, (row) => {
      const edit = verdicts.editOf(row);
      return edit?.form === 'whole' ? edit : undefined;
    });
    if (inHunk.size === 0) continue;
    for (const row of cutStatements(hunk, inHunk, syntax, isShown)) crumbs.push(row);
    const anchored = new Map([...inHunk].map(([edit, rows]) => [anchorOf(rows), edit]));
    // A line and its new version are one line of the code.
    const sizeOf = (edits: readonly Edit[]): number => {
      const { added, removed } = countRows(
        flatMap(edits, (edit) => inHunk.get(edit) ?? []).filter((row) => !isBlank(row)),
      );
      return Math.max(added, removed);
    };

    for (const stretch of runsWhere(hunk.rows, (row) => !isSkipped(row))) {
      const runs = splitRuns(stretch, (previous, next) => isShown(previous) === isShown(next));
      runs.forEach((run, index) => {
        const [above, below] = [runs[index - 1]?.at(-1), runs[index + 1]?.[0]];
        const interrupts = (above && below) ?? [above, below].find((row) => row && isChange(row));
        const edits = run.flatMap((row) => anchored.get(row) ?? []);
        for (const alike of groupBy(edits, accountOf).values()) {
          if (alike[0].mechanical && !interrupts) for (const edit of alike) apart.push(edit);
          else if (sizeOf(alike) >= MIN_FOLDED_LINES) share(alike, 'whole');
          else for (const edit of alike) crumbs.push(...(inHunk.get(edit) ?? []));
        }
      });
    }
  }
  for (const alike of groupBy(apart, accountOf).values()) {
    // No list is cut, so a long one takes several rows.
    const named = new Set<string>();
    const rows = groupBy(alike, ({ items = [] }) => {
      for (const item of items) named.add(item);
      return Math.ceil(named.size / MAX_NAMES_IN_A_ROW);
    });
    for (const edits of rows.values()) share(edits, 'apart');
  }
  return { spacing, folds, crumbs };
}

function accountOf({ reason, detail, mechanical }: Edit): string {
  return `${reason} ${mechanical} ${detail}`;
}

/** The folded rows of each statement that has a change on show. */
function cutStatements({ rows }: Hunk, folds: Folds, syntax: Syntax, isShown: (row: Row) => boolean): Row[] {
  const statementAt = (row: Row): Unit | undefined => {
    const unit = syntax.of(row)?.unit;
    return unit && statementOf(unit);
  };
  const onShow = new Set(rows.filter((row) => isChange(row) && isShown(row)).map(statementAt));
  // The tail of a long comment is no part of a statement.
  const isCut = (row: Row): boolean => syntax.of(row)?.kind === 'code' && onShow.has(statementAt(row));
  return flatMap([...folds.values()], (own) => own.filter(isCut));
}
