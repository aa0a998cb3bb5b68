// Lays out the rows of a reading diff, each with its way back to the diff and the file. Views only style them.
import { flatMap, groupBy, splitRuns } from '../common/collections.ts';
import { escapeLabel } from '../diff/escape.ts';
import { fileRows, isChange, sliceLines, type Row } from '../diff/model.ts';
import { applyCuts, type Link, type Remark } from '../plan/plan.ts';
import { hasText, splitSections, toFilePart, type AbridgedDiff, type FilePart } from './abridged-diff.ts';
import { isInContext, listLinesAbove, listLinesBelow, nextNewLine, type FileContext } from './context.ts';
import { describeEncoding, describeFileFacts } from './describe.ts';
import { nameRows, type FileEntry, type HunkEntry } from './inventory.ts';
import { findAnchorRow, type Omission } from './omission.ts';

/** The part of an omission that lies at one place. */
export interface Gap {
  readonly omission: Omission;
  readonly rows: readonly [Row, ...Row[]];
  /** Its rows are shown. */
  readonly open: boolean;
}

interface InFile {
  readonly entry: FileEntry;
}

interface HeadingRow extends InFile {
  /** The unchanged and blank lines around it that have no row. */
  readonly hints: Gap[];
}

export type ReadingRow =
  | { readonly kind: 'envelope'; readonly line?: number; readonly text: string }
  | (HeadingRow & { readonly kind: 'file'; readonly part: FilePart })
  | (InFile & { readonly kind: 'fact'; readonly text: string })
  /** Something said of the line above. Its text starts with its sign. */
  | (InFile & { readonly kind: 'note'; readonly row: Row; readonly text: string; readonly links?: readonly Link[] })
  | (InFile & { readonly kind: 'raw'; readonly line: number; readonly text: string })
  /** `rows` are the ones under it: those shown, and the changed ones folded among them. */
  | (HeadingRow & {
      readonly kind: 'hunk';
      readonly hunk: HunkEntry;
      readonly rows: Row[];
      readonly symbol: string | undefined;
      /** It has the name of the heading above, so it only stands for lines that are passed over. */
      readonly continues: boolean;
    })
  | (InFile & { readonly kind: 'marker'; readonly gap: Gap })
  | (InFile & {
      readonly kind: 'line';
      readonly hunk: HunkEntry;
      readonly row: Row;
      readonly text: string;
      readonly remarks: readonly Remark[];
      /** It is context from beyond the diff. Its row has the diff line of the hunk's header. */
      readonly isOutside?: boolean;
    });

type Heading = Extract<ReadingRow, { kind: 'hunk' }>;

const NO_ROW: ReadonlySet<Omission['form'] | undefined> = new Set(['spacing', 'whole', 'apart']);

export interface LayoutOptions {
  /** Ids of the omissions to show, or `all` for the full diff with no markers. */
  readonly expanded?: ReadonlySet<string> | 'all';
  /** With `all`, the omissions that stay folded. */
  readonly collapsed?: ReadonlySet<string>;
  /** The context that the reader has asked for, by the file's index. */
  readonly context?: ReadonlyMap<number, FileContext>;
  /** If given, each remark gets a row, and so does each of these warnings. */
  readonly listWarnings?: (row: Row) => readonly string[];
  /** Lay out this file alone, with the envelopes next to it. */
  readonly only?: FileEntry;
}

export function layOut(abridged: AbridgedDiff, options: LayoutOptions = {}): ReadingRow[] {
  return flatMap([...layOutInParts(abridged, options)], (rows) => rows);
}

/** Yields one file or envelope at a time, so that a caller can pause. */
export function* layOutInParts(abridged: AbridgedDiff, options: LayoutOptions): Generator<ReadingRow[]> {
  const { diff, files } = abridged;
  const envelopesByEnd = new Map(diff.envelopes.map((span) => [span.end, span]));
  const envelopeEndingAt = (end: number): ReadingRow[] => {
    const span = envelopesByEnd.get(end);
    if (!span || !hasText(diff, span)) return [];
    return sliceLines(diff, span).map((text, offset) => ({ kind: 'envelope', line: span.start + offset, text }));
  };
  const shown = options.only ? [toFilePart(options.only)] : abridged.parts;
  const firsts = new Map(
    splitSections(diff, files).flatMap((section) => section.map((entry) => [entry, section[0]] as const)),
  );
  for (const section of splitRuns(shown, (previous, next) => firsts.get(previous.entry) === firsts.get(next.entry))) {
    yield envelopeEndingAt((firsts.get(section[0].entry)?.file.span?.start ?? 0) - 1);
    for (const part of section) yield new FileLayout(abridged, options, part).rows();
  }
  if (!options.only || options.only === abridged.order.at(-1)) {
    if (shown.length > 0) yield envelopeEndingAt(diff.lines.length);
    yield abridged.asides.atEnd.map((text) => ({ kind: 'envelope', text }));
  }
}

class FileLayout {
  private readonly entry: FileEntry;
  private readonly fileHints: Gap[] = [];
  private readonly out: ReadingRow[] = [];
  private readonly context: FileContext | undefined;
  private heading: Heading | undefined;
  /** The line of the new file that follows the last row. */
  private nextLine = 0;
  /** The rules' folds that have one marker for all their rows, by the row that it stands at. */
  private readonly anchored = new Map<Row, Gap>();

  constructor(
    private readonly abridged: AbridgedDiff,
    private readonly options: LayoutOptions,
    private readonly part: FilePart,
  ) {
    this.entry = part.entry;
    this.context = options.context?.get(part.entry.index);
  }

  rows(): ReadingRow[] {
    const { entry, part, out } = this;
    const { number = 1, of = 1 } = part.place ?? {};
    const { span, content } = entry.file;
    out.push({ kind: 'file', entry, part, hints: this.fileHints });
    if (number === 1) this.addFacts([...describeFileFacts(entry.file), ...describeEncoding(entry.file)]);
    if (span && (content === 'unsupported' || content === 'summary')) {
      sliceLines(this.abridged.diff, span).forEach((text, offset) => {
        out.push({ kind: 'raw', entry, line: span.start + offset, text });
      });
    }
    const gaps = this.listGaps(fileRows(entry.file));
    for (const gap of gaps) {
      if (gap.omission.form === 'apart' && number === 1) this.addMarker(gap);
      if (gap.omission.form === 'whole') this.anchored.set(findAnchorRow(gap.rows), gap);
    }
    const hunks = part.hunks.map((hunk) => ({ hunk, needsRow: this.needsRow(hunk) }));
    for (const run of splitRuns(hunks, (previous, next) => !previous.needsRow && !next.needsRow)) {
      if (run[0].needsRow) this.addHunk(run[0].hunk);
      else this.addFoldedHunks(run.flatMap(({ hunk }) => hunk.hunk.rows));
    }
    // With nothing else under its heading, a change of blank lines would look like no change.
    if (out.length === 1) for (const gap of this.fileHints.splice(0)) this.addMarker(gap);
    if (number === of) this.addFacts(this.abridged.asides.afterFile.get(entry));
    return out;
  }

  private addFacts(texts: readonly string[] = []): void {
    for (const text of texts) this.out.push({ kind: 'fact', entry: this.entry, text });
  }

  /** Only a mechanical rule can make a hunk disappear. */
  private needsRow({ hunk }: HunkEntry): boolean {
    return hunk.rows.some((row) => !this.hiddenBy(row) || (isChange(row) && !this.hiddenBy(row)?.mechanical));
  }

  private addFoldedHunks(rows: readonly Row[]): void {
    for (const gap of this.listMarkedGaps(rows)) if (gap.rows.some(isChange)) this.addMarker(gap);
    this.fileHints.push(...this.listSpacing(rows).filter((gap) => gap.rows.some(isChange)));
  }

  /** Lines that are passed over start a new heading, so that each heading's counts hold. */
  private addHunk(hunk: HunkEntry): void {
    const isSkipped = (row: Row): boolean => {
      const form = this.hiddenBy(row)?.form;
      return form === 'apart' || (form === 'spacing' && !isChange(row));
    };
    const hasRow = (row: Row): boolean => !NO_ROW.has(this.hiddenBy(row)?.form) || this.anchored.has(row);
    let heading: Heading | undefined;
    let passed: Row[] = [];
    for (const stretch of splitRuns(hunk.hunk.rows, (previous, next) => isSkipped(previous) === isSkipped(next))) {
      for (const row of stretch) passed.push(row);
      if (!stretch.some(hasRow)) continue;
      heading = this.addStretch(hunk, stretch);
      heading.hints.push(...this.listSpacing(passed));
      passed = [];
    }
    (heading?.hints ?? this.fileHints).push(...this.listSpacing(passed));
  }

  private addStretch(hunk: HunkEntry, stretch: readonly Row[]): Heading {
    // Context that a plan hid at either end needs no marker.
    const isInner = (row: Row): boolean => isChange(row) || !this.hiddenBy(row);
    const [from, to] = [stretch.findIndex(isInner), stretch.findLastIndex(isInner) + 1];
    const rows = from < 0 ? [...stretch] : stretch.slice(from, to);
    const hints = from < 0 ? [] : this.listGaps([...stretch.slice(0, from), ...stretch.slice(to)]);
    const symbol = nameRows(
      hunk,
      rows.filter((row) => isChange(row) && !this.hiddenBy(row)),
    );
    const [first, last] = [rows[0] as Row, rows.at(-1) as Row];
    const above = listLinesAbove(this.entry, hunk, first, this.context).filter((row) => row.new >= this.nextLine);
    const below = listLinesBelow(this.entry, hunk, last, this.context);
    const previous = this.heading;
    const continues = !!previous && previous.symbol === symbol && (!!symbol || previous.hunk === hunk);
    const isSeamless = !!this.context && continues && (above[0] ?? first).new === this.nextLine;
    const heading: Heading = isSeamless
      ? previous
      : { kind: 'hunk', entry: this.entry, hunk, rows, hints, symbol, continues };
    if (!isSeamless) this.out.push(heading);
    this.heading = heading;
    this.nextLine = nextNewLine(below.at(-1) ?? last);
    this.addOutsideLines(hunk, above);
    const runs = splitRuns(rows, (previous, next) => !this.hiddenBy(previous) === !this.hiddenBy(next));
    for (const run of runs) {
      if (!this.hiddenBy(run[0])) this.addLines(hunk, run);
      else for (const gap of this.listMarkedGaps(run)) this.addMarker(gap);
    }
    this.addOutsideLines(hunk, below);
    return heading;
  }

  private addOutsideLines(hunk: HunkEntry, rows: readonly Row[]): void {
    for (const row of rows)
      this.out.push({ kind: 'line', entry: this.entry, hunk, row, text: row.text, remarks: [], isOutside: true });
  }

  private addNotes(row: Row, remarks: readonly Remark[]): void {
    const warnings = this.options.listWarnings?.(row);
    const add = (text: string, links?: readonly Link[]): void =>
      void this.out.push({ kind: 'note', entry: this.entry, row, text, links });
    if (!warnings) return;
    if (row.noNewline) add('\\ no newline at end of file');
    for (const { kind, text, links } of remarks)
      if (kind !== 'commit') add(`${kind === 'odd' || kind === 'note' ? '⚠' : '◂'} ${escapeLabel(text)}`, links);
    for (const text of warnings) add(`⚠ ${escapeLabel(text)}`);
  }

  private addLines(hunk: HunkEntry, rows: readonly Row[]): void {
    const { abridged, entry } = this;
    for (const run of splitRuns(
      rows,
      (previous, next) => abridged.omissionAt(previous) === abridged.omissionAt(next),
    )) {
      const omission = abridged.omissionAt(run[0]);
      const open = !!omission && this.isExpanded(omission);
      const isMarked = open
        ? this.options.expanded !== 'all' && omission.form !== 'spacing'
        : omission?.form === 'elide';
      const gap = omission && isMarked ? { omission, rows: run, open } : undefined;
      if (gap?.open) this.addMarker(gap);
      for (const row of run) {
        const text = gap?.omission.cuts && !gap.open ? applyCuts(row.text, gap.omission.cuts) : row.text;
        const remarks = abridged.remarksOn(row);
        this.out.push({
          kind: 'line',
          remarks: remarks.length > 0 ? remarks.filter(({ kind }) => kind !== 'commit') : remarks,
          entry,
          hunk,
          row,
          text,
        });
        for (const { kind, text } of remarks) if (kind === 'commit') this.addFacts([escapeLabel(text)]);
        this.addFacts(abridged.asides.afterLine.get(row.line));
        this.addNotes(row, remarks);
      }
      if (gap && !gap.open) this.addMarker(gap);
    }
  }

  private addMarker(gap: Gap): void {
    this.out.push({ kind: 'marker', entry: this.entry, gap });
  }

  private listGaps(rows: readonly Row[]): Gap[] {
    return [...groupBy(rows, (row) => this.hiddenBy(row))].map(([omission, own]) => ({
      omission,
      rows: own,
      open: false,
    }));
  }

  /** Lists the folds whose marker belongs among these rows. */
  private listMarkedGaps(rows: readonly Row[]): Gap[] {
    const planned = this.listGaps(rows).filter(
      ({ omission }) => omission.form === 'fold' || omission.form === 'remove',
    );
    const gaps = [...planned, ...rows.map((row) => this.anchored.get(row)).filter((gap) => !!gap)];
    return gaps.sort((a, b) => a.rows[0].line - b.rows[0].line);
  }

  /** Open gaps are included, so that the key that showed them on a heading hides them again. */
  private listSpacing(rows: readonly Row[]): Gap[] {
    const spacing = groupBy(this.options.expanded === 'all' ? [] : rows, (row) => {
      const omission = this.abridged.omissionAt(row);
      return omission?.form === 'spacing' ? omission : undefined;
    });
    return [...spacing].map(([omission, own]) => ({ omission, rows: own, open: this.isExpanded(omission) }));
  }

  private hiddenBy(row: Row): Omission | undefined {
    const omission = this.abridged.omissionAt(row);
    if (!omission || omission.form === 'elide' || this.isExpanded(omission)) return undefined;
    // Context must have no hole in it, so lines with no marker at their place come with it.
    return (omission.form === 'spacing' || omission.form === 'apart') && isInContext(row, this.context)
      ? undefined
      : omission;
  }

  private isExpanded(omission: Omission): boolean {
    const { expanded, collapsed } = this.options;
    return expanded === 'all' ? !collapsed?.has(omission.id) : !!expanded?.has(omission.id);
  }
}
