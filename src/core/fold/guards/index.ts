// Guards only ever reveal, and they apply to every author. Each line that they put back may call for others.
import { flatMap } from '../../common/collections.ts';
import { hasUnseenCharacters } from '../../diff/escape.ts';
import { fileRows, isChange, SIDES, type DiffFile, type Row } from '../../diff/model.ts';
import type { Author, Edit } from '../../plan/plan.ts';
import type { Restored } from '../../reading/folds.ts';
import type { CodeScope, FileSyntax, Line, Unit } from '../../syntax/model.ts';
import { unitLines } from '../../syntax/queries.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { isReindentedCloser, type EditMap } from '../edit-map.ts';
import { addressesModel } from './addressed.ts';
import { differInValue, findObjectionToCuts } from './halves.ts';
import { findProtectedLines, RISKY_IMPORT } from './protected.ts';

const STRUCTURE = 'conditions, signatures and brackets around a visible line';
/** These authors read the change, so they can overlook a line or be talked into hiding it. */
const PLANNERS: ReadonlySet<Author | undefined> = new Set(['plan', 'model']);

export class Guards {
  readonly restored: Restored[] = [];
  /** Each changed line, by diff line. */
  private readonly changed: (Line | undefined)[];
  private readonly filesByDiffFile: ReadonlyMap<DiffFile, FileSyntax>;
  private readonly surroundings = new Surroundings();
  /** The visible lines whose needs have not been met yet. */
  private readonly waiting: Line[] = [];

  constructor(
    private readonly analyzed: AnalyzedDiff,
    private readonly hidden: EditMap,
  ) {
    const { diff, files, moves } = analyzed;
    this.filesByDiffFile = new Map(files.map((syntax) => [syntax.file, syntax]));
    this.changed = new Array<Line | undefined>(diff.lines.length + 2).fill(undefined);
    for (const syntax of files) {
      const lines = [...syntax.old.changedLines, ...syntax.new.changedLines];
      // In a file with nothing hidden, only the end of a move can need a line that is.
      const hidesAny = lines.some(({ row }) => hidden.get(row));
      for (const line of lines.sort((a, b) => a.row.line - b.row.line)) {
        this.changed[line.row.line] = line;
        if (hidden.isVisible(line.row) && (hidesAny || moves.otherEnds.has(line))) this.waiting.push(line);
      }
    }
  }

  /** `remarked` are the diff lines that a rule points out. */
  apply(edits: readonly Edit[], alwaysShown: ReadonlySet<DiffFile>, remarked: ReadonlySet<number>): void {
    for (const row of [...alwaysShown].flatMap(fileRows)) this.reveal(row, 'a file that is always shown');
    const hasPlan = edits.some(({ by }) => PLANNERS.has(by));
    if (hasPlan) this.distrustPlans(remarked);
    this.protectLines();
    for (const line of flatMap(edits, (edit) => edit.examples ?? []))
      this.reveal(this.changed[line]?.row, 'the example of a repeat');
    if (hasPlan) this.surroundContext();
    this.settle();
  }

  /** Shows folds that are not worth a marker. Returns the files in which anything came back. */
  show(rows: readonly Row[]): FileSyntax[] {
    for (const row of rows) this.reveal(row);
    return [...this.settle()].flatMap((file) => this.filesByDiffFile.get(file) ?? []);
  }

  private reveal(row: Row | undefined, guard?: string): void {
    const edit = row && this.hidden.get(row);
    if (!edit) return;
    if (guard && isChange(row)) this.restored.push({ guard, by: edit.by, line: row.line });
    if (!isChange(row)) this.hidden.reveal(row);
    for (const number of edit.form === 'whole' ? edit.lines : [row.line]) {
      const line = this.changed[number];
      if (!line) continue;
      this.hidden.reveal(line.row);
      this.waiting.push(line);
    }
  }

  /** For a changed line that only has to be visible, so that a shortened one will do. */
  private bringBack({ row, isChanged }: Line, guard: string): void {
    if (isChanged && !this.hidden.isVisible(row)) this.reveal(row, guard);
  }

  private readonly isPlanned = (row: Row): boolean => PLANNERS.has(this.hidden.get(row)?.by);

  private distrustPlans(remarked: ReadonlySet<number>): void {
    for (const file of this.analyzed.diff.files) {
      const planned = fileRows(file).filter(this.isPlanned);
      const isSuspect = planned.length > 0 && addressesModel(file);
      for (const row of planned.filter(({ line }) => isSuspect || remarked.has(line)))
        this.reveal(row, isSuspect ? 'a file with text addressed to a model' : 'a line that a rule points out');
    }
  }

  private protectLines(): void {
    const { files, imports } = this.analyzed;
    const protections = new Map(
      flatMap(files, (syntax) => syntax.found(findProtectedLines)).map((each) => [each.line, each]),
    );
    for (const { verdict, lines } of imports)
      for (const line of verdict === 'risky' ? lines : [])
        if (line.kind !== 'blank') protections.set(line, { line, guard: RISKY_IMPORT });

    for (const line of this.changed) {
      const edit = line && this.hidden.get(line.row);
      if (!edit) continue;
      const { guard, directive } = (!edit.repeats && protections.get(line)) || {};
      // A rule's marker may quote the directive in place of showing it.
      const isQuoted = !directive || (edit.form === 'whole' && edit.detail?.includes(directive));
      const objection =
        (hasUnseenCharacters(line.row.text) && 'invisible characters') ||
        (isQuoted ? guard : 'tool directive') ||
        (edit.cuts && findObjectionToCuts(line, edit.cuts));
      if (objection) this.reveal(line.row, objection);
    }
  }

  /** A rule trims the context around what it hides. A plan leaves context standing, which needs its surroundings too. */
  private surroundContext(): void {
    const surroundings = new Surroundings();
    for (const syntax of this.analyzed.files) {
      for (const row of fileRows(syntax.file).filter((each) => !isChange(each) && this.hidden.isVisible(each))) {
        const around = SIDES.flatMap((side) => syntax.lineAt(row, side) ?? []).flatMap((line) =>
          surroundings.take(line),
        );
        for (const line of around) if (this.isPlanned(line.row)) this.bringBack(line, STRUCTURE);
      }
    }
  }

  private settle(): Set<DiffFile> {
    const files = new Set<DiffFile>();
    // A line that is proved to be the same as another already has its true counterpart.
    const isHiddenUnproved = (other: Line | undefined): other is Line => {
      const edit = other && this.hidden.get(other.row);
      return !!edit && !edit.repeats;
    };
    for (let line = this.waiting.pop(); line; line = this.waiting.pop()) {
      files.add(line.source.file);
      const end = this.analyzed.moves.otherEnds.get(line);
      if (isHiddenUnproved(end)) this.bringBack(end, 'both ends of a move or an edit');
      const half = line.counterpart;
      if (isHiddenUnproved(half) && differInValue(line, half))
        this.bringBack(half, 'two halves that differ in a value');
      for (const each of this.surroundings.take(line))
        if (!isReindentedCloser(each, this.hidden)) this.bringBack(each, STRUCTURE);
    }
    return files;
  }
}

/** Gives the lines that a visible line cannot be understood without. It gives each only once. */
class Surroundings {
  private readonly done = new Set<Unit | CodeScope>();

  take({ unit, scope: innermost, source }: Line): Line[] {
    const lines: Line[] = [];
    this.addUnits(unit, lines);
    // The parser also knows of headers that lie in an earlier hunk, or that indentation disguises.
    for (let scope = innermost; scope && !this.done.has(scope); scope = scope.parent) {
      this.done.add(scope);
      for (const line of source.linesBetween(scope.header)) if (line.kind === 'code') lines.push(line);
    }
    return lines;
  }

  /** Adds headers, branches, closing brackets and decorators. The inside of a long string or comment may stay folded. */
  private addUnits(innermost: Unit | undefined, lines: Line[]): void {
    for (let unit = innermost; unit && !this.done.has(unit); unit = unit.parent) {
      this.done.add(unit);
      for (const line of unit.own) {
        const isInside = line.startsIn && (line.endsIn || (line.startsIn === 'comment' && line.kind === 'comment'));
        if (!isInside) lines.push(line);
      }
      for (const decorator of unit.decorators) for (const line of unitLines(decorator)) lines.push(line);
      this.addUnits(unit.decorates, lines);
    }
  }
}
