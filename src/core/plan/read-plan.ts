// Reads an edit plan from outside. What is malformed, out of range or invented is refused; the rest is repaired.
import * as z from 'zod';
import { errorMessage, Refusal } from '../common/errors.ts';
import { count, toOneLine } from '../common/words.ts';
import { contains, rowSide, spanLines, type Diff, type Span } from '../diff/model.ts';
import { chapterFinder, GUIDE_LIMITS, type Guide, type GuideChapter } from './guide.ts';
import {
  chapterSchema,
  findCuts,
  groupSchema,
  planNoteSchema,
  rangeSchema,
  replacementSchema,
  unfoldSchema,
  type Author,
  type Edit,
  type EditPlan,
} from './plan.ts';
import { RowIndex } from './rows.ts';

export interface ReadPlan {
  readonly edits: readonly Edit[];
  readonly guide: Guide;
  readonly repairs: readonly string[];
}

/** The part of the diff that a plan's author saw. The plan can neither hide nor learn about any other line. */
export interface VisibleLines {
  readonly lines: ReadonlySet<number>;
  /** The stretches that they lie in, each within one file. */
  readonly spans: readonly Span[];
  readonly maxNotes?: number;
}

type Range = Pick<EditPlan['fold'][number], 'start_line' | 'end_line'>;

const entries = z.array(z.unknown()).nullish();
const outlineSchema = z.strictObject({
  remove: entries,
  fold: entries,
  replace: entries,
  group: entries,
  unfold: entries,
  notes: entries,
  chapters: entries,
  summary: z.string().nullish(),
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
  const summary = toOneLine(reader.check(outlineSchema, json, 'plan')?.summary ?? '', GUIDE_LIMITS.summary);
  const lists = z.record(z.string(), z.unknown()).safeParse(json).data ?? {};
  const each = <T>(
    name: keyof z.infer<typeof outlineSchema>,
    schema: z.ZodType<T>,
    read: (entry: T, where: string) => void,
  ): void => {
    entries.safeParse(lists[name]).data?.forEach((entry, index) => {
      const checked = reader.check(schema, entry, `${name}[${index}]`);
      if (checked) read(checked, `${name}[${index}]`);
    });
  };
  each('notes', planNoteSchema, (note, where) => reader.readNote(note, where));
  each('unfold', unfoldSchema, (line, where) => reader.readUnfold(line, where));
  each('chapters', chapterSchema, (chapter, where) => reader.readChapter(chapter, where));
  reader.reportEmptyChapters();
  each('group', groupSchema, (group, where) => reader.readGroup(group, where));
  each('fold', rangeSchema, (range, where) => reader.readRange('fold', range, where));
  each('remove', rangeSchema, (range, where) => reader.readRange('remove', range, where));
  each('replace', replacementSchema, (replacement, where) => reader.readReplacement(replacement, where));
  const { faults, edits, repairs, notes, chapters, unfolded } = reader;
  return faults.length > 0 ? refuse(faults) : { edits, repairs, guide: { by, summary, notes, chapters, unfolded } };
}

function refuse(faults: readonly string[]): never {
  const next = 'Correct it and try again; lines are those of the original diff.';
  const message = [
    `The edit plan has ${count(faults.length, 'fault')}. ${next}`,
    ...faults.map((fault) => `- ${fault}`),
  ];
  throw new Refusal('invalid_plan', message.join('\n'), faults);
}

/** Each marker of a group names the example, and leads to it. The guards keep that visible. */
export function describeExample(rows: RowIndex, examples: readonly number[]): Partial<Edit> {
  const first = rows.at(examples[0] ?? 0);
  if (!first) return {};
  const label = `${first.file.path}:${first.row[rowSide(first.row)]}`;
  return { examples, detail: `as at ${label}`, links: [{ label, line: first.row.line }] };
}

class PlanReader {
  readonly faults: string[] = [];
  readonly repairs: string[] = [];
  readonly edits: Edit[] = [];
  readonly notes: Guide['notes'][number][] = [];
  readonly chapters: GuideChapter[] = [];
  readonly unfolded: number[] = [];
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

  readNote({ line, text }: z.infer<typeof planNoteSchema>, where: string): void {
    if (!this.isInRange(line, where) || !this.isWithin(line, line, where)) return;
    const most = this.within?.maxNotes ?? GUIDE_LIMITS.notes;
    if (!this.rows.at(line)) this.faults.push(`${where}: line ${line} is not a numbered line of code`);
    else if (this.notes.length === most) this.repairs.push(`${where}: ignored, since ${most} notes are the most`);
    else this.notes.push({ line, text: toOneLine(text, GUIDE_LIMITS.sentence) });
    if (this.notes.at(-1)?.line === line) this.taken.add(line);
  }

  readUnfold(line: number, where: string): void {
    if (this.isInRange(line, where) && this.isWithin(line, line, where)) this.unfolded.push(line);
  }

  /** A chapter hides nothing, so its ranges may run from one file into another. */
  readChapter({ title, summary, ranges }: z.infer<typeof chapterSchema>, where: string): void {
    const spans = ranges.flatMap((range, index) => this.toSpan(range, `${where}.ranges[${index}]`) ?? []);
    const lines = spans
      .flatMap(spanLines)
      .filter((line) => this.within?.spans.some((span) => contains(span, line)) ?? true);
    if (this.chapters.length === GUIDE_LIMITS.chapters)
      return void this.repairs.push(`${where}: ignored, since ${GUIDE_LIMITS.chapters} chapters are the most`);
    this.chapters.push({
      title: toOneLine(title, GUIDE_LIMITS.title),
      summary: toOneLine(summary ?? '', GUIDE_LIMITS.sentence),
      lines,
    });
  }

  reportEmptyChapters(): void {
    if (this.chapters.length === 0) return;
    const spans = this.diff.files.flatMap(({ span, hunks }) =>
      hunks.length > 0 ? hunks.map((hunk) => hunk.span) : (span ?? []),
    );
    const filled = new Set(spans.map(chapterFinder(this.chapters)));
    for (const index of this.chapters.keys())
      if (!filled.has(index)) this.repairs.push(`chapters[${index}]: ignored, since it has the most lines of no hunk`);
  }

  readGroup({ example, ranges, reason }: z.infer<typeof groupSchema>, where: string): void {
    const examples = this.listShown(example, `${where}.example`)?.filter(
      (line) => this.rows.at(line)?.row.kind !== 'context',
    );
    if (examples?.length === 0) this.faults.push(`${where}.example: it has no changed line that is on show`);
    for (const line of examples ?? []) this.taken.add(line);
    const account = describeExample(this.rows, examples ?? []);
    ranges.forEach((range, index) =>
      this.readRange('fold', { ...range, reason }, `${where}.ranges[${index}]`, account),
    );
  }

  readRange(form: 'remove' | 'fold', range: EditPlan['fold'][number], where: string, account?: Partial<Edit>): void {
    const rows = this.listShown(range, where);
    if (!rows) return;
    const lines = rows.filter((line) => !this.taken.has(line));
    if (rows.length === 0)
      this.repairs.push(`${where}: ignored, since ${this.within ? NOT_SHOWN : 'only source lines can be hidden'}`);
    else if (lines.length < rows.length)
      this.repairs.push(`${where}: trimmed where it overlaps a note, an example or an earlier edit`);
    for (const line of lines) this.taken.add(line);
    this.edits.push({ by: this.by, reason: range.reason || NO_REASON, mechanical: false, form, lines, ...account });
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

  private toSpan({ start_line: start, end_line: end }: Range, where: string): Span | undefined {
    if (start > end) this.faults.push(`${where}: start_line ${start} is after end_line ${end}`);
    return this.isInRange(Math.max(start, end), where) && start <= end ? { start, end } : undefined;
  }

  /** Returns undefined for a range with a fault. */
  private listShown(range: Range, where: string): number[] | undefined {
    const span = this.toSpan(range, where);
    if (!span || !this.isWithin(span.start, span.end, where)) return undefined;
    return spanLines(span).filter((line) => this.isShown(line));
  }

  private isShown(line: number): boolean {
    return this.within?.lines.has(line) ?? !!this.rows.at(line);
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
