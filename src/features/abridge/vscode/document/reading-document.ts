import { pauser } from '../../../../core/common/async.ts';
import { flatMap, groupBy, sumBy } from '../../../../core/common/collections.ts';
import { count } from '../../../../core/common/words.ts';
import { isBlank, isOnSide, type DiffFile, type Row, type Side } from '../../../../core/diff/model.ts';
import { isImagePath } from '../../../../core/languages/paths.ts';
import type { FilePart } from '../../../../core/reading/abridged-diff.ts';
import { rowText } from '../../../../core/reading/display.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import { layOutInParts, type Gap, type LayoutOptions, type ReadingRow } from '../../../../core/reading/layout.ts';
import { goneAfterFile, goneAtEnd, type Gone } from '../../../../core/reading/news.ts';
import { findDiffLine } from '../../../../core/reading/text.ts';
import { describeChapter, layOutOverview, type OverviewRow } from '../../../reading/overview-rows.ts';
import { buildOverview } from '../../../reading/overview.ts';
import type { Reading } from '../../../reading/reading.ts';
import { describeNotes, describeResult, describeScope, describeSettings } from '../../../reading/summary.ts';
import { describePartitions, describeRoute } from '../../../refine/text.ts';
import { describeSince } from '../../../review/text.ts';

/** A place that survives rendering again, unlike a row's index. In one snapshot, a diff line names a file, side and line. */
export interface ReadingAnchor {
  readonly entry: FileEntry;
  readonly line?: number;
  /** On the heading of one part of a file, the ids of that part's hunks. */
  readonly hunks?: readonly string[];
  /** On context from beyond the diff, its line in the new file. */
  readonly outside?: number;
}

export interface DocumentOptions extends LayoutOptions {
  /** Makes one column of a side-by-side view. */
  readonly side?: Side;
}

/** A change that is gone since the last visit. It has no line of this diff to stand beside, so it gets rows of its own. */
export interface GoneChange {
  readonly gone: Gone;
  /** The file after which it is listed. Undefined when that file has left the change, and it is listed at the end. */
  readonly entry: FileEntry | undefined;
  /** Its position in that list. */
  readonly index: number;
}

/** The indexes of the rows that show what is gone. */
interface GoneRows {
  /** Every row of a list, whether that follows a file or ends the document. */
  readonly listed: ReadonlySet<number>;
  /** The rows that quote a line that is gone, in a list or in a hunk. */
  readonly quoted: ReadonlySet<number>;
  /** The first row of each change, by the file after which it is listed. */
  readonly headings: ReadonlyMap<FileEntry | undefined, readonly number[]>;
}

/** The manifest sets this for the language. */
const TAB_SIZE = 4;
/** This fits a window of 1,280 pixels. */
const OVERVIEW_WIDTH = 98;
const MAX_NOTES = 4;
const ROWS_ON_A_SCREEN = 60;
/** A file takes at least a gap, a heading, and a hunk's heading or a marker. */
const ROWS_AROUND_LINES = 3;
const PAST_LAST_LINE = Number.MAX_SAFE_INTEGER;
const WHOLLY_FOLDED = '# Wholly folded: mechanical rules account for every change below, so it needs no mark.';

/** One rendering of a reading diff: its text, and what each row of that text is. */
export class ReadingDocument {
  readonly text: string;
  /** A row is undefined in the preamble and between files. */
  readonly rows: readonly (ReadingRow | undefined)[];
  /** The preamble ends with the overview, if there is one. */
  readonly preambleLength: number;
  /** The overview's rows, by their index. */
  readonly overview = new Map<number, OverviewRow>();
  /** The rows at which a chapter or the wholly folded files begin. A series of patches can have several. */
  readonly dividers = new Set<number>();
  /** The digits in the largest line number. */
  readonly numberWidth: number;
  /**
   * The tabs before each row of a file, over which its line numbers are drawn. The editor counts no decoration when it
   * wraps a line, but it does count these, and it indents the rest of the line past them.
   */
  readonly margin: number;
  readonly side: Side | undefined;
  readonly gone: GoneRows;

  /** Gives the same as the constructor, without holding up other extensions for long. */
  static async renderWithPauses(reading: Reading, requested: DocumentOptions): Promise<ReadingDocument> {
    const parts: ReadingRow[][] = [];
    const pause = pauser();
    for (const part of layOutInParts(reading.abridged, resolveOptions(reading, requested))) {
      parts.push(part);
      await pause();
    }
    return new ReadingDocument(reading, requested, parts);
  }

  constructor(reading: Reading, requested: DocumentOptions, parts?: readonly ReadingRow[][]) {
    const { abridged } = reading;
    const options = resolveOptions(reading, requested);
    const { side } = options;
    const laidOut = flatMap(parts ?? [...layOutInParts(abridged, options)], (part) => part);
    const largest = laidOut.reduce(
      (most, row) => (row.kind === 'line' ? Math.max(most, row.row.old, row.row.new) : most),
      99,
    );
    this.side = side;
    this.numberWidth = String(largest).length;
    this.margin = Math.ceil(((this.numberWidth + 1) * (side ? 1 : 2)) / TAB_SIZE);

    const lines = side ? [] : buildPreamble(reading, options).map((line) => `# ${line}`);
    const rows: (ReadingRow | undefined)[] = lines.map(() => undefined);
    const add = (text: string, row?: ReadingRow): void => {
      lines.push(row && row.kind !== 'file' ? '\t'.repeat(this.margin) + text : text);
      rows.push(row);
    };
    const hasChapters = !side && needsOverview(reading);
    const hasOverview = hasChapters && (!options.only || options.only === abridged.order[0]);
    const isExpanded = (title: string): boolean =>
      options.expanded !== 'all' && !!options.expanded?.has(`overview:${title}`);
    for (const row of hasOverview ? layOutOverview(buildOverview(reading), isExpanded, OVERVIEW_WIDTH) : []) {
      this.overview.set(lines.length, row);
      // Without the mark, a long row wraps under its own text.
      add(`${row.text.startsWith(' ') ? ' ' : '#'} ${row.text}`);
    }
    this.preambleLength = lines.length;
    let chapterAbove: string | undefined;
    let wasFolded = false;
    for (const row of side ? laidOut.filter((each) => isInColumn(each, side)) : laidOut) {
      if (row.kind === 'file' && !side) {
        const isFolded = options.expanded !== 'all' && abridged.isWhollyFolded(row.entry);
        const chapter = hasChapters && !isFolded ? describeChapter(abridged, row.part) : undefined;
        if ((isFolded && !wasFolded) || (chapter && chapter !== chapterAbove)) {
          add('');
          this.dividers.add(lines.length);
          add(isFolded ? WHOLLY_FOLDED : `# ${chapter}`);
        } else add('');
        chapterAbove = chapter;
        wasFolded = isFolded;
      }
      if (row.kind === 'envelope' && rows.at(-1)?.kind !== 'envelope') add('');
      add(rowText(row), row);
    }
    this.text = lines.join('\n');
    this.rows = rows;
    this.gone = findGoneRows(rows, reading);
  }

  findAnchor(index: number): ReadingAnchor | undefined {
    const own = this.rows[index];
    // What is gone is in no hunk, so a key pressed there must not mark the hunk above.
    if (own?.kind === 'fact' && this.gone.listed.has(index)) return { entry: own.entry, line: PAST_LAST_LINE };
    let start = index;
    // A fact belongs to the row above it, which may be in a hunk.
    while (this.rows[start]?.kind === 'fact') start--;
    const row = this.rows.find((each, at) => at >= start && each && each.kind !== 'envelope');
    if (!row || row.kind === 'envelope') return undefined;
    if (row.kind === 'file') return toPartAnchor(row.part);
    return {
      entry: row.entry,
      line: findDiffLine(row),
      outside: row.kind === 'line' && row.isOutside ? row.row.new : undefined,
    };
  }

  /** Returns the index of the row that shows the anchor, or that stands for it while it is folded. */
  findRow({ entry, line, outside, hunks: [first] = [] }: ReadingAnchor): number {
    const isOutsideLine = (row?: ReadingRow): boolean =>
      row?.kind === 'line' && row.entry === entry && !!row.isOutside && row.row.new === outside;
    if (outside && this.rows.some(isOutsideLine)) return this.rows.findIndex(isOutsideLine);
    const hunk = entry.hunks.findLast((each) =>
      line === undefined ? each.id === first : each.hunk.span.start <= line,
    );
    const holdsHunk = ({ hunks }: FilePart): boolean => !hunk || hunks.includes(hunk);
    const heading = this.rows.findIndex((row) => row?.kind === 'file' && row.entry === entry && holdsHunk(row.part));
    if (line === undefined || heading < 0) return Math.max(heading, 0);
    const hidesLine = (gap: Gap): boolean => !gap.open && gap.rows.some((each) => each.line === line);
    let nearest = heading;
    for (let index = heading; index < this.rows.length; index++) {
      const row = this.rows[index];
      if (!row || (index > heading && row.kind === 'file')) break;
      const rowLine = findDiffLine(row) ?? 0;
      // A hunk that runs on from the one above has no heading.
      const startsHunk = row.kind === 'line' && row.hunk.hunk.span.start === line;
      if (rowLine === line || startsHunk || listGaps(row).some(hidesLine)) return index;
      if (rowLine < line && (row.kind === 'line' ? !row.isOutside : row.kind === 'marker' || row.kind === 'raw'))
        nearest = index;
    }
    return nearest;
  }

  findGoneRow({ entry, index }: GoneChange): number {
    return this.gone.headings.get(entry)?.[index] ?? this.rows.length - 1;
  }
}

/** Both columns have every heading and marker, so that the diff editor lines them up. */
function isInColumn(row: ReadingRow, side: Side): boolean {
  return row.kind === 'line' || row.kind === 'note' ? isOnSide(row.row, side) : row.kind !== 'envelope';
}

/** After the margin, a line of the diff has `+`, `-` or a space. */
export function findCodeColumn({ margin }: ReadingDocument): number {
  return margin + 1;
}

export function toPartAnchor({ entry, hunks, place }: FilePart): ReadingAnchor {
  return { entry, hunks: place && hunks.map(({ id }) => id) };
}

/** A change that fits on one screen needs none, unless something outside it is worth a look. */
export function needsOverview({ whole, folds, staleReferences = [], since, pull }: Reading): boolean {
  const countRows = (entry: FileEntry): number => ROWS_AROUND_LINES + whole.shownInFile(entry);
  const isLong = sumBy(whole.files, countRows) > ROWS_ON_A_SCREEN;
  const isGuided = !!folds.facts?.summary || !!folds.facts?.chapters.some(({ by }) => by);
  return !!folds.facts && !since && (isLong || staleReferences.length > 0 || !!pull || isGuided);
}

export function listGaps(row: ReadingRow | undefined): readonly Gap[] {
  return row?.kind === 'marker' ? [row.gap] : row && 'hints' in row ? row.hints : [];
}

/** Returns the diff's row that a document's row shows or stands for. */
export function findSourceRow(row: ReadingRow | undefined): Row | undefined {
  if (row?.kind === 'line' || row?.kind === 'note') return row.row;
  if (row?.kind === 'marker') return row.gap.rows[0];
  return row?.kind === 'hunk'
    ? (row.rows.find((each) => each.kind === 'added' && !isBlank(each)) ?? row.rows[0])
    : undefined;
}

/** Returns the changes in the order of their rows. */
export function listGoneChanges({ since, abridged }: Reading): GoneChange[] {
  const byPath = groupBy(since?.news.gone.filter(({ after }) => !after) ?? [], ({ file }) => file.path);
  const listed = abridged.order.filter((entry) => abridged.asides.afterFile.has(entry));
  const paths = new Set(listed.map(({ file }) => file.path));
  const atEnd = [...byPath].flatMap(([path, own]) => (paths.has(path) ? [] : own));
  return [
    ...listed.flatMap((entry) => (byPath.get(entry.file.path) ?? []).map((gone, index) => ({ gone, entry, index }))),
    ...atEnd.map((gone, index) => ({ gone, entry: undefined, index })),
  ];
}

/** A list ends its file or the document, so its rows are found by counting back from there. */
function findGoneRows(rows: readonly (ReadingRow | undefined)[], reading: Reading): GoneRows {
  const changes = groupBy(listGoneChanges(reading), ({ entry }) => entry ?? 'end');
  const listed = new Set<number>();
  const quoted = new Set<number>();
  const headings = new Map<FileEntry | undefined, number[]>();
  const addList = (entry: FileEntry | undefined, lastRow: number): void => {
    const list = (entry ? goneAfterFile : goneAtEnd)(changes.get(entry ?? 'end')?.map(({ gone }) => gone) ?? []);
    const starts: number[] = [];
    list.forEach(({ role }, offset) => {
      const index = lastRow + 1 - list.length + offset;
      listed.add(index);
      if (role === 'line') quoted.add(index);
      if (role === 'heading') starts.push(index);
    });
    headings.set(entry, starts);
  };
  rows.forEach((row, index) => {
    if (row?.kind === 'line')
      reading.abridged.asides.afterLine.get(row.row.line)?.forEach((_, offset) => quoted.add(index + 1 + offset));
    if (rows[index + 1]) return;
    if (row?.kind === 'fact' && row.text === reading.abridged.asides.afterFile.get(row.entry)?.at(-1))
      addList(row.entry, index);
    if (row?.kind === 'envelope' && row.line === undefined) addList(undefined, index);
  });
  return { listed, quoted, headings };
}

/** With no file to show, the one document still has to list what is gone. */
function resolveOptions({ abridged }: Reading, requested: DocumentOptions): DocumentOptions {
  return abridged.order.length > 0 ? requested : { ...requested, only: undefined };
}

function buildPreamble(
  { capture, receipt, abridged, since }: Reading,
  { expanded, collapsed, only }: LayoutOptions,
): string[] {
  const { model, outcome } = receipt;
  const opened = expanded === 'all' ? 0 : [...(expanded ?? [])].filter((id) => abridged.omission(id)).length;
  const result =
    expanded === 'all'
      ? `The full diff, with ${collapsed?.size ? count(collapsed.size, 'omission') : 'nothing'} folded`
      : describeResult(receipt) + (opened > 0 ? `, and ${count(opened, 'omission')} expanded` : '');
  const part = only
    ? ` This is file ${abridged.order.indexOf(only) + 1} of ${abridged.order.length}; the tree leads to the others.`
    : '';
  const notes = describeNotes(receipt);
  return [
    `${describeScope(capture.scope)}.`,
    `${outcome === 'complete' ? '' : 'Partial. '}${result}.${part} Press ? for the keys.`,
    ...(since ? [describeSince(since)] : []),
    ...describeSettings(receipt.settings),
    ...(model ? [`Refined with ${describeRoute(model)}.`, describePartitions(model)] : []),
    ...notes.slice(0, MAX_NOTES),
    ...(notes.length > MAX_NOTES ? ['The Review view has more notes.'] : []),
  ];
}

export function isImage({ content, path }: DiffFile): boolean {
  return content === 'binary' && isImagePath(path);
}

/** The row that stands where an image's lines would. */
export function isImageRow(row: ReadingRow | undefined): boolean {
  return row?.kind === 'fact' && isImage(row.entry.file);
}
