import { groupBy, partitionPoint, runsWhere, splitRuns, sumBy } from '../common/collections.ts';
import { contains, fileRows, isChange, sliceLines, type Diff, type Hunk, type Row, type Span } from '../diff/model.ts';
import type { Remark } from '../plan/plan.ts';
import { hasOwnChange } from './describe.ts';
import { noFacts, type ChangeFacts, type Chapter } from './facts.ts';
import type { Folds } from './folds.ts';
import { buildInventory, countChanged, type Counts, type FileEntry, type HunkEntry } from './inventory.ts';
import { toOmission, type Omission } from './omission.ts';

/** Abridge's own rows, which go among the diff's. Outside text in them is already escaped. */
export interface Asides {
  readonly afterLine: ReadonlyMap<number, readonly string[]>;
  readonly afterFile: ReadonlyMap<FileEntry, readonly string[]>;
  readonly atEnd: readonly string[];
  /** A label that makes a hunk stand out from the others. */
  readonly labels: ReadonlyMap<Hunk, string>;
}

interface Contents {
  readonly diff: Diff;
  readonly folds: Folds;
  readonly files: readonly FileEntry[];
  readonly omissions: readonly Omission[];
  readonly parts: readonly FilePart[];
  readonly toRead: ReadonlySet<HunkEntry>;
  readonly asides: Asides;
}

/** A file, or those of its hunks that one chapter has. */
export interface FilePart extends Counts {
  readonly entry: FileEntry;
  readonly hunks: readonly HunkEntry[];
  /** An index into the chapters. */
  readonly chapter?: number;
  /** Set if the file is in several parts. They are counted from 1. */
  readonly place?: { readonly number: number; readonly of: number };
}

const MAX_ROWS_OF_AN_EDIT = 20;
const NO_ASIDES: Asides = { afterLine: new Map(), afterFile: new Map(), atEnd: [], labels: new Map() };

/** A diff together with what is left out of it. Every view is drawn from this. */
export class AbridgedDiff {
  readonly diff: Diff;
  readonly folds: Folds;
  /** In the diff's order. */
  readonly files: readonly FileEntry[];
  /** What is shown, in reading order. */
  readonly parts: readonly FilePart[];
  /** The files that are shown, in the order of their first parts. */
  readonly order: readonly FileEntry[];
  readonly omissions: readonly Omission[];
  readonly asides: Asides;
  private readonly remarks: ReadonlyMap<number, readonly Remark[]>;
  private readonly byLine: (Omission | undefined)[];
  private readonly byId = new Map<string, Omission>();
  private readonly byFile: Omission[][];
  private readonly spanned: readonly { readonly span: Span; readonly entry: FileEntry }[];

  private constructor(private readonly contents: Contents) {
    ({ diff: this.diff, folds: this.folds, files: this.files, parts: this.parts } = contents);
    ({ omissions: this.omissions, asides: this.asides } = contents);
    this.order = [...new Set(this.parts.map(({ entry }) => entry))];
    this.remarks = groupBy(contents.folds.remarks, ({ line }) => line);
    this.byLine = new Array<Omission | undefined>(this.diff.lines.length + 1);
    this.byFile = this.files.map(() => []);
    this.spanned = this.files.flatMap((entry) => (entry.file.span ? { span: entry.file.span, entry } : []));
    for (const omission of this.omissions) {
      this.byId.set(omission.id, omission);
      this.byFile[omission.file]?.push(omission);
      for (const { start, end } of omission.spans) this.byLine.fill(omission, start, end + 1);
    }
  }

  /** Wholly folded files go last, and no file leaves the commit message that it is under. */
  static of(diff: Diff, folds: Folds): AbridgedDiff {
    const files = buildInventory(diff, folds.symbols);
    const toRead = new Set<HunkEntry>();
    const plain = new AbridgedDiff({
      diff,
      folds,
      files,
      omissions: folds.omissions,
      parts: [],
      toRead,
      asides: NO_ASIDES,
    });
    for (const hunk of files.flatMap(({ hunks }) => hunks)) {
      if (hunk.hunk.rows.some((row) => isChange(row) && !plain.omissionAt(row)?.mechanical)) toRead.add(hunk);
    }
    const sections = new Map(splitSections(diff, files).flatMap((own, index) => own.map((entry) => [entry, index])));
    const rankOf = ({ entry }: FilePart): number =>
      2 * (sections.get(entry) ?? 0) + Number(plain.isWhollyFolded(entry));
    const parts = listParts(files, plain.facts.chapters).sort((a, b) => rankOf(a) - rankOf(b));
    return new AbridgedDiff({ ...plain.contents, parts });
  }

  get facts(): ChangeFacts {
    return this.folds.facts ?? noFacts(this.folds.order);
  }

  /** Returns a copy with these diff lines shown in full. The order and what needs reading stay as they are. */
  showing(lines: ReadonlySet<number>): AbridgedDiff {
    const touched = new Set([...lines].flatMap((line) => this.omissionAt({ line }) ?? []));
    // One line of a folded test, or one half of an edit, would make no sense alone.
    const edits = [...new Set([...touched].flatMap(({ file }) => this.files[file] ?? []))]
      .flatMap(({ file }) => file.hunks.flatMap(({ rows }) => runsWhere(rows, isChange)))
      .filter((rows) => rows.length <= MAX_ROWS_OF_AN_EDIT && rows.some(({ line }) => lines.has(line)));
    const near = new Set(edits.flat());
    const isTaken = (row: Row): boolean => {
      const form = this.omissionAt(row)?.form;
      return lines.has(row.line) || form === 'whole' || (form === 'apart' && near.has(row));
    };
    return touched.size === 0
      ? this
      : new AbridgedDiff({ ...this.contents, omissions: this.without(touched, isTaken) });
  }

  /** Returns a copy with more omissions laid over its own, and only some files shown. */
  overlaid(omissions: readonly Omission[], order: readonly FileEntry[], asides: Asides): AbridgedDiff {
    const top = new AbridgedDiff({ ...this.contents, omissions });
    const own = this.without(new Set(this.omissions), (row) => !!top.omissionAt(row));
    const shown = new Set(order);
    const parts = this.parts.filter(({ entry }) => shown.has(entry));
    return new AbridgedDiff({ ...this.contents, omissions: inDiffOrder([...own, ...omissions]), parts, asides });
  }

  /** False for a hunk that mechanical rules wholly folded. */
  needsReading(hunk: HunkEntry): boolean {
    return this.contents.toRead.has(hunk);
  }

  isWhollyFolded({ file, hunks }: FileEntry): boolean {
    return !hunks.some((hunk) => this.needsReading(hunk)) && !hasOwnChange(file);
  }

  omission(id: string): Omission | undefined {
    return this.byId.get(id);
  }

  omissionAt(row: Pick<Row, 'line'>): Omission | undefined {
    return this.byLine[row.line];
  }

  fileAt(line: number): FileEntry | undefined {
    const next = this.spanned[partitionPoint(this.spanned, ({ span }) => span.end < line)];
    return next && contains(next.span, line) ? next.entry : undefined;
  }

  remarksOn(row: Pick<Row, 'line'>): readonly Remark[] {
    return this.remarks.get(row.line) ?? [];
  }

  omissionsInFile(entry: FileEntry): readonly Omission[] {
    return this.byFile[entry.index] ?? [];
  }

  omissionsInHunk({ hunk }: HunkEntry): Omission[] {
    return [...new Set(hunk.rows.flatMap((row) => this.omissionAt(row) ?? []))];
  }

  /** Groups a file's rows by their omission. */
  omittedRows({ file }: FileEntry): Map<Omission, [Row, ...Row[]]> {
    return groupBy(fileRows(file), (row) => this.omissionAt(row));
  }

  /** Counts the changed lines that are shown in full. */
  shownInFile(entry: FileEntry): number {
    return this.omissionsInFile(entry).reduce((shown, omission) => shown - countChanged(omission), countChanged(entry));
  }

  shownInPart({ entry, hunks }: FilePart): number {
    return hunks.length < entry.hunks.length ? sumBy(hunks, (hunk) => this.shownInHunk(hunk)) : this.shownInFile(entry);
  }

  shownInHunk({ hunk }: HunkEntry): number {
    return hunk.rows.filter((row) => isChange(row) && !this.omissionAt(row)).length;
  }

  /** Each omission keeps its id, so that one that was expanded stays expanded. */
  private without(touched: ReadonlySet<Omission>, isTaken: (row: Row) => boolean): Omission[] {
    const entries = new Set([...touched].flatMap(({ file }) => this.files[file] ?? []));
    const rest = [...entries].flatMap((entry) =>
      [...this.omittedRows(entry)].flatMap(([omission, rows]) => {
        const left = touched.has(omission) ? rows.filter((row) => !isTaken(row)) : [];
        return left.length > 0 ? { ...toOmission(omission, left, entry.index), id: omission.id } : [];
      }),
    );
    return inDiffOrder([...this.omissions.filter((omission) => !touched.has(omission)), ...rest]);
  }
}

export function toFilePart(entry: FileEntry, hunks = entry.hunks): FilePart {
  return { entry, hunks, added: sumBy(hunks, ({ added }) => added), removed: sumBy(hunks, ({ removed }) => removed) };
}

function listParts(files: readonly FileEntry[], chapters: readonly Chapter[]): FilePart[] {
  const parts = chapters.flatMap(({ parts }, chapter) =>
    parts.flatMap(({ file, hunks }) => {
      const entry = files[file];
      return entry
        ? {
            ...toFilePart(
              entry,
              hunks?.flatMap((index) => entry.hunks[index] ?? []),
            ),
            chapter,
          }
        : [];
    }),
  );
  const byFile = groupBy(parts, ({ entry }) => entry);
  return parts.map((part) => {
    const own = byFile.get(part.entry) ?? [part];
    return own.length > 1 ? { ...part, place: { number: own.indexOf(part) + 1, of: own.length } } : part;
  });
}

/** Splits the files wherever a patch has text of its own, such as a commit message. */
export function splitSections(diff: Diff, files: readonly FileEntry[]): FileEntry[][] {
  const ends = new Set(diff.envelopes.flatMap((span) => (hasText(diff, span) ? span.end : [])));
  return splitRuns(files, (_, next) => !ends.has((next.file.span?.start ?? 0) - 1));
}

export function hasText(diff: Diff, span: Span): boolean {
  return sliceLines(diff, span).some((text) => text.trim() !== '');
}

function inDiffOrder(omissions: Omission[]): Omission[] {
  return omissions.sort((a, b) => (a.spans[0]?.start ?? 0) - (b.spans[0]?.start ?? 0));
}
