import { isChange, type Diff, type DiffFile, type Row, type Sources } from '../../diff/model.ts';
import type { Edit, Link, Remark } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { isChanged, numberOf } from '../../syntax/queries.ts';
import type { RuleName } from '../settings.ts';
import type { Survey } from '../survey.ts';
import type { CopySource } from './copied-files.ts';

export interface RuleInput extends Survey {
  readonly sources: Sources;
  /** Files that the base says are not written by hand, with the evidence. */
  readonly generated: ReadonlyMap<DiffFile, string>;
  /** By the path of a new file. */
  readonly copySources: ReadonlyMap<string, CopySource>;
}

export type Rule = (input: RuleInput, draft: Draft) => void;

type Account = Partial<Omit<Edit, 'by' | 'reason' | 'form' | 'lines'>>;

const [FREE, TAKEN] = [0, 1];

/** The edits so far. Rules take turns, and a row that one has folded or kept is not the next one's to take. */
export class Draft {
  readonly edits: Edit[] = [];
  readonly remarks: Remark[] = [];
  /** By diff line. */
  private readonly states: Uint8Array;
  private author: Pick<Edit, 'by' | 'reason' | 'mechanical'> = { by: 'rule', reason: '', mechanical: false };

  /** Where a model has judged, its plan takes the place of the rules' own judgement. */
  constructor(
    diff: Diff,
    private readonly isModelled: (row: Row) => boolean,
  ) {
    this.states = new Uint8Array(diff.lines.length + 1);
  }

  beginTurn(reason: RuleName | 'always fold', mechanical: boolean): void {
    this.author = { by: reason === 'always fold' ? 'setting' : 'rule', reason, mechanical };
  }

  readonly isFree = (line: Line): boolean => isChanged(line) && this.states[line.row.line] === FREE;

  hasFree(rows: readonly Row[]): boolean {
    return rows.some((row) => isChange(row) && this.states[row.line] === FREE);
  }

  keep(rows: readonly Row[]): void {
    for (const { line } of rows) this.states[line] = TAKEN;
  }

  keepLines(lines: readonly Line[]): void {
    for (const { row, kind } of lines) if (kind !== 'blank') this.states[row.line] = TAKEN;
  }

  /** All of these lines, or none if one is already taken. */
  fold(lines: readonly Line[], account: Account): boolean {
    const rows = lines.filter(isChanged).map(({ row }) => row);
    const isFree = rows.every(({ line }) => this.states[line] === FREE);
    return isFree && (this.author.mechanical || !rows.some(this.isModelled)) && this.add(rows, 'whole', account);
  }

  /** Whichever of these rows of a file are free, under one marker below its heading. */
  summarise(rows: readonly Row[], detail: string): void {
    this.add(
      rows.filter(({ line }) => this.states[line] === FREE),
      'apart',
      { detail },
    );
  }

  private add(rows: readonly Row[], form: Edit['form'], account: Account): boolean {
    const lines = rows.map(({ line }) => line).sort((a, b) => a - b);
    for (const line of lines) this.states[line] = TAKEN;
    if (lines.length > 0) this.edits.push({ ...this.author, ...account, form, lines });
    return lines.length > 0;
  }

  /** The line stays visible. */
  remark(line: Line, remark: Omit<Remark, 'line'>): void {
    this.keep([line.row]);
    this.remarks.push({ line: line.row.line, ...remark });
  }
}

/** Changed lines that are not blank: what a marker would save. */
export function sizeOf(lines: readonly Line[]): number {
  return lines.filter((line) => isChanged(line) && line.kind !== 'blank').length;
}

export function placeOf(line: Line): string {
  return `${line.passage.file.path}:${numberOf(line)}`;
}

export function linkTo(line: Line, label = placeOf(line)): Link {
  return { label, line: line.row.line };
}

/** A place as seen from another line: with no path when the file is the same, and only the end of a long one. */
export function placeFrom(here: Line, there: Line): string {
  return here.passage.file === there.passage.file
    ? `line ${numberOf(there)}`
    : placeOf(there).replace(/^.{30,}?(?=(?:\/[^/]+){2}$)/, '…');
}

export function diffLines(lines: readonly Line[]): number[] {
  return lines.map(({ row }) => row.line);
}
