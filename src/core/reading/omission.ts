import { flatMap } from '../common/collections.ts';
import { sliceLines, toSpans, type Diff, type Row, type Span } from '../diff/model.ts';
import { encodeText } from '../diff/text.ts';
import type { Edit } from '../plan/plan.ts';
import { countRows } from './inventory.ts';

type Account = Pick<Edit, 'by' | 'reason' | 'detail' | 'mechanical' | 'form' | 'cuts' | 'links'>;

/** Lines of one file that are not shown in full, with who left them out and why. */
export interface Omission extends Account {
  /** Valid within its snapshot. */
  readonly id: string;
  /** An index into the diff's files. */
  readonly file: number;
  /** Diff lines. A no-newline marker goes with its row. */
  readonly spans: readonly Span[];
  readonly added: number;
  readonly removed: number;
  readonly context: number;
}

export function toOmission(edit: Account, rows: readonly Row[], file: number): Omission {
  const { by, reason, detail, mechanical, form, cuts, links } = edit;
  const { added, removed } = countRows(rows);
  return {
    by,
    reason,
    detail,
    mechanical,
    form,
    cuts,
    links,
    id: `o:${rows[0]?.line}`,
    file,
    spans: toSpans(flatMap(rows, (row) => (row.noNewline && !cuts ? [row.line, row.line + 1] : [row.line]))),
    added,
    removed,
    context: rows.length - added - removed,
  };
}

export function omittedBytes(diff: Diff, omission: Omission): Buffer {
  const text = omission.spans.flatMap((span) => sliceLines(diff, span)).join('\n');
  const isCutShort = !diff.endsWithNewline && omission.spans.at(-1)?.end === diff.lines.length;
  return encodeText(isCutShort ? text : `${text}\n`);
}

/** A marker stands where its lines are in the new file. Removed lines have no place there, and go with it. */
export function findAnchorRow(rows: readonly [Row, ...Row[]]): Row {
  return rows.find(({ kind }) => kind === 'added') ?? rows[0];
}
