import type { Diff, Row } from '../../diff/model.ts';
import type { Edit, Link, Remark } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import type { RuleName } from '../settings.ts';

/** What a rule asks to fold, and what its marker says. */
export interface Fold extends Partial<Pick<Edit, 'detail' | 'items' | 'mechanical' | 'repeats' | 'site'>> {
  readonly lines: readonly Line[];
  /** The lines that stand in for these, which have to stay visible. */
  readonly examples?: readonly Line[];
  /** Where the marker leads. */
  readonly link?: Line;
}

/** The edits so far. Rules take turns, and a row that one has folded or kept is not the next one's to take. */
export class Draft {
  readonly edits: Edit[] = [];
  readonly remarks: Remark[] = [];
  /** By diff line. */
  private readonly taken: Uint8Array;
  private author: Pick<Edit, 'by' | 'reason' | 'mechanical'> = { by: 'rule', reason: '', mechanical: false };

  /** No rule folds a line that a plan has a note on. */
  constructor(diff: Diff, notes: readonly Remark[]) {
    this.taken = new Uint8Array(diff.lines.length + 1);
    for (const { line } of notes) this.taken[line] = 1;
    this.remarks.push(...notes);
  }

  beginTurn(reason: RuleName | 'always fold', mechanical: boolean): void {
    this.author = { by: reason === 'always fold' ? 'setting' : 'rule', reason, mechanical };
  }

  readonly isFree = (line: Line): boolean => line.isChanged && !this.taken[line.row.line];

  readonly isFreeOrUnchanged = (line: Line): boolean => !line.isChanged || !this.taken[line.row.line];

  keepRows(rows: readonly Row[]): void {
    for (const { line } of rows) this.taken[line] = 1;
  }

  keepLines(lines: readonly Line[]): void {
    for (const { row, kind } of lines) if (kind !== 'blank') this.taken[row.line] = 1;
  }

  /** Folds all of the changed lines, or none if one is already taken. Returns whether it did. */
  fold({ lines, examples, link, ...account }: Fold): boolean {
    const rows = lines.filter((line) => line.isChanged).map(({ row }) => row);
    if (!lines.every(this.isFreeOrUnchanged)) return false;
    const links = link && [linkTo(link)];
    return this.add(rows, { ...account, form: 'whole', links, examples: examples?.map(({ row }) => row.line) });
  }

  /** Folds whichever of these rows of a file are free, under one marker below its heading. */
  summarise(rows: readonly Row[], detail: string): void {
    const free = rows.filter(({ line }) => !this.taken[line]);
    this.add(free, { detail, form: 'apart' });
  }

  /** Points something out about a line, which then stays visible. */
  remark(line: Line, kind: Remark['kind'], text: string, link?: Line): void {
    this.keepRows([line.row]);
    this.remarks.push({ line: line.row.line, kind, text, ...(link && { links: [linkTo(link)] }) });
  }

  private add(rows: readonly Row[], account: Partial<Edit> & Pick<Edit, 'form'>): boolean {
    this.keepRows(rows);
    const lines = rows.map(({ line }) => line).sort((a, b) => a - b);
    if (lines.length > 0) this.edits.push({ ...this.author, ...account, lines });
    return lines.length > 0;
  }
}

export function describeLine({ source, number }: Line): string {
  return `${source.file.path}:${number}`;
}

/** Describes a line as seen from another: with no path when the file is the same, and only the end of a long path. */
export function describeLineFrom(here: Line, there: Line): string {
  if (here.source.file === there.source.file) return `line ${there.number}`;
  return describeLine(there).replace(/^.{30,}?(?=(?:\/[^/]+){2}$)/, '…');
}

export function linkTo(line: Line, label = describeLine(line)): Link {
  return { label, line: line.row.line };
}
