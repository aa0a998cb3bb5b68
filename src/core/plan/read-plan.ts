// Reads an edit plan from outside. What is malformed, out of range or invented is refused; the rest is repaired.
import * as z from 'zod';
import { errorMessage, Refusal } from '../common/errors.ts';
import { count } from '../common/words.ts';
import { contains, spanLines, type Diff, type DiffFile, type Hunk, type Row, type Span } from '../diff/model.ts';
import { findCuts, rangeSchema, replacementSchema, type Author, type Edit, type EditPlan } from './plan.ts';

export interface ReadPlan {
  readonly edits: readonly Edit[];
  readonly repairs: readonly string[];
}

/** The part of the diff that a plan's author saw. The plan can neither hide nor learn about any other line. */
export interface VisibleLines {
  readonly lines: ReadonlySet<number>;
  /** The stretches that they lie in, each within one file. */
  readonly spans: readonly Span[];
}

const entries = z.array(z.unknown()).nullish();
const outlineSchema = z.strictObject({
  remove: entries,
  fold: entries,
  replace: entries,
  summary: z.string().optional(),
});
const NOT_SHOWN = 'its lines were not on show';
const NO_REASON = 'no reason given';

export function parsePlanJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    return refuse([`it is not JSON (${errorMessage(error)})`]);
  }
}

export function readPlan(json: unknown, diff: Diff, by: Author, within?: VisibleLines): ReadPlan {
  const reader = new PlanReader(diff, by, within);
  reader.check(outlineSchema, json, 'plan');
  const lists = z.record(z.string(), z.unknown()).safeParse(json).data ?? {};
  const each = <T>(name: keyof EditPlan, schema: z.ZodType<T>, read: (entry: T, where: string) => void): void => {
    entries.safeParse(lists[name]).data?.forEach((entry, index) => {
      const checked = reader.check(schema, entry, `${name}[${index}]`);
      if (checked) read(checked, `${name}[${index}]`);
    });
  };
  each('fold', rangeSchema, (range, where) => reader.readRange('fold', range, where));
  each('remove', rangeSchema, (range, where) => reader.readRange('remove', range, where));
  each('replace', replacementSchema, (replacement, where) => reader.readReplacement(replacement, where));
  return reader.faults.length > 0 ? refuse(reader.faults) : { edits: reader.edits, repairs: reader.repairs };
}

function refuse(faults: readonly string[]): never {
  const next = 'Correct it and try again; lines are those of the original diff.';
  const message = [
    `The edit plan has ${count(faults.length, 'fault')}. ${next}`,
    ...faults.map((fault) => `- ${fault}`),
  ];
  throw new Refusal('invalid_plan', message.join('\n'), faults);
}

class PlanReader {
  readonly faults: string[] = [];
  readonly repairs: string[] = [];
  readonly edits: Edit[] = [];
  private readonly taken = new Set<number>();
  private readonly rows: RowIndex;

  constructor(
    private readonly diff: Diff,
    private readonly by: Author,
    private readonly within: VisibleLines | undefined,
  ) {
    this.rows = new RowIndex(diff);
  }

  check<T>(schema: z.ZodType<T>, value: unknown, where: string): T | undefined {
    const result = schema.safeParse(value);
    for (const { path, message } of result.error?.issues ?? []) {
      this.faults.push(`${[where, ...path.map(String)].join('.')}: ${message}`);
    }
    return result.data;
  }

  readRange(form: 'remove' | 'fold', range: EditPlan['fold'][number], where: string): void {
    const { start_line: start, end_line: end } = range;
    if (start > end) this.faults.push(`${where}: start_line ${start} is after end_line ${end}`);
    if (!this.isInRange(Math.max(start, end), where) || start > end) return;
    if (!this.isWithin(start, end, where)) return;
    const rows = spanLines({ start, end }).filter((line) => this.within?.lines.has(line) ?? this.rows.at(line));
    const lines = rows.filter((line) => !this.taken.has(line));
    if (rows.length === 0)
      this.repairs.push(`${where}: ignored, since ${this.within ? NOT_SHOWN : 'only source lines can be hidden'}`);
    else if (lines.length < rows.length) this.repairs.push(`${where}: trimmed where it overlaps an earlier edit`);
    for (const line of lines) this.taken.add(line);
    this.edits.push({ by: this.by, reason: range.reason || NO_REASON, mechanical: false, form, lines });
  }

  readReplacement({ line, old, new: elided, reason }: EditPlan['replace'][number], where: string): void {
    if (!this.isInRange(line, where)) return;
    if (!this.isWithin(line, line, where)) return;
    if (this.within?.lines.has(line) === false) return void this.repairs.push(`${where}: ignored, since ${NOT_SHOWN}`);
    const row = this.rows.at(line)?.row;
    const text = row?.text ?? this.diff.lines[line - 1] ?? '';
    const at = text.indexOf(old);
    const cuts = old === elided ? [] : findCuts(old, elided);
    if (at < 0) this.faults.push(`${where}: "old" does not occur on line ${line}, after its + or -`);
    if (!cuts) this.faults.push(`${where}: "new" invents text; it may only put ... or … in place of parts of "old"`);
    if (at < 0 || !cuts) return;

    const ignore = (why: string): void => void this.repairs.push(`${where}: ignored, since ${why}`);
    if (!row) return ignore('only source lines can be shortened');
    if (cuts.length === 0) return ignore('it changes nothing');
    if (text.includes(old, at + 1)) return ignore('"old" occurs more than once on the line');
    if (this.taken.has(line)) return ignore('the line is already hidden');
    const placed = cuts.map((cut) => ({ ...cut, start: at + cut.start, end: at + cut.end }));
    this.edits.push({
      by: this.by,
      reason: reason || NO_REASON,
      mechanical: false,
      form: 'elide',
      lines: [line],
      cuts: placed,
    });
  }

  /** A range that ran on into another file would fold it under this one's reason. */
  private isWithin(start: number, end: number, where: string): boolean {
    if (!this.within) return true;
    const [first, last] = [start, end].map((line) => this.within?.spans.find((span) => contains(span, line)));
    if (!first || !last) this.faults.push(`${where}: you were not given line ${first ? end : start}`);
    else if (first !== last)
      this.faults.push(`${where}: lines ${start} and ${end} are under two === headings; give each its own range`);
    return !!first && first === last;
  }

  private isInRange(line: number, where: string): boolean {
    const { length } = this.diff.lines;
    if (line > length)
      this.faults.push(`${where}: line ${line} is past the end of the diff, which has ${count(length, 'line')}`);
    return line <= length;
  }
}

export interface RowPosition {
  readonly file: DiffFile;
  readonly hunk: Hunk;
  readonly row: Row;
  /** Its position in `hunk.rows`. */
  readonly index: number;
}

/** Finds the row at a line of the diff. */
export class RowIndex {
  private readonly places: (RowPosition | undefined)[];

  constructor(diff: Diff) {
    this.places = new Array<RowPosition | undefined>(diff.lines.length + 1);
    for (const file of diff.files) {
      for (const hunk of file.hunks) {
        hunk.rows.forEach((row, index) => (this.places[row.line] = { file, hunk, row, index }));
      }
    }
  }

  /** Undefined for a header or an envelope line. */
  at(line: number): RowPosition | undefined {
    return this.places[line];
  }
}
