// Guards only ever reveal, and they apply to every author. Each line that they put back may call for others.
import { flatMap } from '../../common/collections.ts';
import { hasUnseenCharacters } from '../../diff/escape.ts';
import { byLine, fileRows, isChange, SIDES, type DiffFile, type Row } from '../../diff/model.ts';
import type { Author, Edit, Remark } from '../../plan/plan.ts';
import type { Restored } from '../../reading/folds.ts';
import type { Line } from '../../syntax/model.ts';
import type { Verdicts } from '../compile.ts';
import type { Survey } from '../survey.ts';
import { addressesModel } from './addressed.ts';
import { differInValue, objectionToCuts, otherHalf } from './halves.ts';
import { protector } from './protected.ts';
import { Surroundings } from './structure.ts';

const STRUCTURE = 'conditions, signatures and brackets around a visible line';
/** The authors who read the change, and so can overlook a line or be talked into hiding it. */
const PLANNERS: ReadonlySet<Author | undefined> = new Set(['plan', 'model']);

export class Guards {
  readonly restored: Restored[] = [];
  private readonly changed: readonly Row[];
  private readonly rowAt: (Row | undefined)[];
  private readonly surroundings: Surroundings;
  private readonly otherEnds = new Map<Line, Line>();
  /** Visible rows whose needs have not been met yet. */
  private readonly waiting: Row[];

  constructor(
    private readonly survey: Survey,
    private readonly verdicts: Verdicts,
  ) {
    const { diff, syntax, moves } = survey;
    this.changed = flatMap(diff.files, fileRows).filter(isChange);
    this.rowAt = byLine(diff);
    for (const row of this.changed) this.rowAt[row.line] = row;
    this.waiting = this.changed.filter((row) => verdicts.isVisible(row));
    this.surroundings = new Surroundings(syntax);
    for (const [from, to] of [...moves.runs.flat(), ...moves.declarations.flatMap(({ twins }) => twins)])
      this.otherEnds.set(from, to).set(to, from);
  }

  apply(edits: readonly Edit[], alwaysShown: readonly DiffFile[], remarks: readonly Remark[]): void {
    for (const row of alwaysShown.flatMap(fileRows)) this.reveal(row, 'a file that is always shown');
    const hasPlan = edits.some(({ by }) => PLANNERS.has(by));
    if (hasPlan) this.distrustPlans(remarks);
    this.protectLines();
    for (const line of flatMap(edits, (edit) => edit.examples ?? []))
      this.reveal(this.rowAt[line], 'the example of a repeat');
    if (hasPlan) this.surroundContext();
    this.settle();
  }

  /** For folds that are not worth a marker. Returns the files in which anything came back. */
  show(rows: readonly Row[]): Set<DiffFile> {
    for (const row of rows) this.reveal(row);
    return this.settle();
  }

  private reveal(row: Row | undefined, guard?: string): void {
    const edit = row && this.verdicts.editOf(row);
    if (!edit) return;
    if (guard && isChange(row)) this.restored.push({ guard, by: edit.by, line: row.line });
    for (const each of edit.form === 'whole' ? edit.lines.flatMap((line) => this.rowAt[line] ?? []) : [row]) {
      this.verdicts.reveal(each);
      if (isChange(each)) this.waiting.push(each);
    }
  }

  /** For a changed line that only has to be visible, where a shortened one will do. */
  private bringBack({ row }: Line, guard: string): void {
    if (isChange(row) && !this.verdicts.isVisible(row)) this.reveal(row, guard);
  }

  private readonly isPlanned = (row: Row): boolean => PLANNERS.has(this.verdicts.editOf(row)?.by);

  private distrustPlans(remarks: readonly Remark[]): void {
    const remarked = new Set(remarks.map(({ line }) => line));
    for (const file of this.survey.diff.files) {
      const planned = fileRows(file).filter(this.isPlanned);
      const isSuspect = planned.length > 0 && addressesModel(file);
      for (const row of planned.filter(({ line }) => isSuspect || remarked.has(line)))
        this.reveal(row, isSuspect ? 'a file with text addressed to a model' : 'a line that a rule points out');
    }
  }

  private protectLines(): void {
    const protects = protector(this.survey);
    for (const row of this.changed) {
      const edit = this.verdicts.editOf(row);
      const line = this.survey.syntax.of(row);
      if (edit && hasUnseenCharacters(row.text)) this.reveal(row, 'invisible characters');
      if (!edit || !line) continue;
      const guard =
        (edit.repeats ? undefined : protects(line, (edit.form === 'whole' && edit.detail) || '')) ??
        (edit.cuts && objectionToCuts(line, this.halfOf(line), edit.cuts));
      if (guard) this.reveal(row, guard);
    }
  }

  /** A rule trims the context around what it hides. A plan leaves context standing, which needs its surroundings too. */
  private surroundContext(): void {
    const { diff, syntax } = this.survey;
    const surroundings = new Surroundings(syntax);
    for (const row of flatMap(diff.files, fileRows).filter(
      (each) => !isChange(each) && this.verdicts.isVisible(each),
    )) {
      const around = SIDES.flatMap((side) => syntax.of(row, side) ?? []).flatMap((line) => surroundings.of(line));
      for (const line of around) if (this.isPlanned(line.row)) this.bringBack(line, STRUCTURE);
    }
  }

  private settle(): Set<DiffFile> {
    const files = new Set<DiffFile>();
    // A line that is shown to be the same as another already has its true counterpart.
    const isUnaccounted = (other: Line | undefined): other is Line => {
      const edit = other && this.verdicts.editOf(other.row);
      return !!edit && !edit.repeats;
    };
    for (let row; (row = this.waiting.pop());) {
      const line = this.survey.syntax.of(row);
      if (!line) continue;
      files.add(line.passage.file);
      const [end, half] = [this.otherEnds.get(line), this.halfOf(line)];
      if (isUnaccounted(end)) this.bringBack(end, 'both ends of a move or an edit');
      if (isUnaccounted(half) && differInValue(line, half)) this.bringBack(half, 'two halves that differ in a value');
      for (const each of this.surroundings.of(line)) this.bringBack(each, STRUCTURE);
    }
    return files;
  }

  private halfOf(line: Line): Line | undefined {
    const row = otherHalf(line);
    return row && this.survey.syntax.of(row);
  }
}
