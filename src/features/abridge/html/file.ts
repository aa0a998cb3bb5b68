// One file of the page: its hunks, with each omission where its lines are. Each line is drawn once.
import { groupBy, splitRuns } from '../../../core/common/collections.ts';
import { escapeLabel, escapeLine, type Escaped } from '../../../core/diff/escape.ts';
import {
  isChange,
  isOnSide,
  MARKERS,
  SIDES,
  spanLines,
  type Diff,
  type DiffFile,
  type Hunk,
  type Row,
} from '../../../core/diff/model.ts';
import { applyCuts } from '../../../core/plan/plan.ts';
import type { AbridgedDiff, FilePart } from '../../../core/reading/abridged-diff.ts';
import { changedWords, type Stretch } from '../../../core/reading/changed-words.ts';
import {
  describeEncoding,
  describeFileFacts,
  describeOmission,
  describePart,
  describeReason,
  describeStatus,
  signedCounts,
} from '../../../core/reading/describe.ts';
import { displayLine, gapSize } from '../../../core/reading/display.ts';
import type { FileEntry, HunkEntry } from '../../../core/reading/inventory.ts';
import type { News } from '../../../core/reading/news.ts';
import type { Omission } from '../../../core/reading/omission.ts';
import { joinGaps } from '../../../core/reading/text.ts';
import { describeProgress } from '../../review/text.ts';
import { drawThread, type Annotations } from './annotations.ts';
import { tag, type HtmlContent, type Markup } from './markup.ts';

export function toFileId({ entry, place }: Pick<FilePart, 'entry' | 'place'>): string {
  return `file-${entry.index}${place && place.number > 1 ? `-${place.number}` : ''}`;
}

export class FileSection {
  private readonly entry: FileEntry;

  constructor(
    private readonly abridged: AbridgedDiff,
    private readonly news: News | undefined,
    private readonly annotations: Annotations,
    private readonly part: FilePart,
  ) {
    this.entry = part.entry;
  }

  draw(): Markup {
    const { abridged, annotations, entry, part } = this;
    const { number = 1, of = 1 } = part.place ?? {};
    const { file } = entry;
    const progress = annotations.measureProgress(part);
    const isRead = progress.read.size === progress.items.length;
    const heading = [
      tag('h3', escapeLabel(file.path)),
      tag(
        'span.aside',
        [describeStatus(file), signedCounts(part), describePart(part.place)].filter(Boolean).join(' · '),
      ),
      drawBadge(this.news?.owners.get(file)),
      progress.items.length > 0 && tag(isRead ? 'span.end.read' : 'span.end', describeProgress(progress)),
    ];
    const opening = [
      [...describeFileFacts(file), ...describeEncoding(file)].map((fact) => tag('p.fact', fact)),
      annotations.threadsByFile
        .get(entry.id)
        ?.map((thread) => !annotations.underRows.has(thread) && drawThread(thread)),
      this.drawHeader(),
    ];
    const body = [
      number === 1 && opening,
      this.drawHunks(),
      number === of && drawGoneRows(abridged.asides.afterFile.get(entry)),
    ];
    return tag('details.file', [tag('summary', heading), body], { id: toFileId(part), open: true });
  }

  /** Draws the lines that are in no hunk. For a section that could not be abridged, that is the change itself. */
  private drawHeader(): HtmlContent {
    const { span, hunks, content } = this.entry.file;
    const inHunks = new Set(hunks.flatMap((hunk) => spanLines(hunk.span)));
    const rows = (span ? spanLines(span) : []).flatMap((line) =>
      inHunks.has(line) ? [] : drawRawRow(this.abridged.diff, line),
    );
    if (content === 'unsupported' || content === 'summary') return rows;
    return rows.length > 0 && tag('details.fold.slight', [tag('summary', 'diff header'), rows]);
  }

  /** Only a mechanical rule can make a hunk disappear. */
  private drawHunks(): HtmlContent {
    const isVisible = ({ hunk }: HunkEntry): boolean =>
      hunk.rows.some((row) => !this.findFold(row) || (isChange(row) && !this.findFold(row)?.mechanical));
    return splitRuns(this.part.hunks, (previous, next) => !isVisible(previous) && !isVisible(next)).map((run) => {
      if (isVisible(run[0])) return [this.drawHeading(run[0]), this.drawRows(run[0].hunk)];
      const content = run.map((each) => [
        this.drawHeading(each),
        groupChanges(each.hunk.rows, (row) => this.drawRow(each.hunk, row)),
      ]);
      const rows = run.flatMap(({ hunk }) => hunk.rows);
      return this.drawFold(rows, content);
    });
  }

  private drawHeading(entry: HunkEntry): Markup {
    const { span, heading } = entry.hunk;
    const isRead = this.annotations.isReadById.get(entry.id);
    const { hunks } = this.part;
    const continues = !!entry.symbol && hunks[hunks.indexOf(entry) - 1]?.symbol === entry.symbol;
    const parts = [
      tag('code', this.abridged.diff.lines[span.start - 1]),
      !!entry.symbol && !heading.includes(entry.symbol) && tag('b', entry.symbol),
      drawBadge(this.news?.owners.get(entry.hunk)),
      isRead !== undefined && tag(isRead ? 'span.end.read' : 'span.end', isRead ? '✓ read' : 'unread'),
    ];
    return tag(continues ? 'div.hunk.continues' : 'div.hunk', parts, { id: toLineId(span.start) });
  }

  private drawRows(hunk: Hunk): HtmlContent {
    return splitRuns(hunk.rows, (previous, next) => !this.findFold(previous) === !this.findFold(next)).map((run) => {
      if (!this.findFold(run[0])) return groupChanges(run, (row) => this.drawVisibleRow(hunk, row));
      return this.drawFold(
        run,
        groupChanges(run, (row) => this.drawRow(hunk, row)),
      );
    });
  }

  private drawVisibleRow(hunk: Hunk, row: Row): HtmlContent {
    const omission = this.abridged.omissionAt(row);
    if (!omission) return this.drawRow(hunk, row);
    const text =
      MARKERS[row.kind] + displayLine(this.entry.file, hunk, row, applyCuts(row.text, omission.cuts ?? [])).text;
    const why = tag('span.why', `shortened · ${describeOmission(omission)}`);
    const summary = tag(`summary.row.${row.kind}`, [drawLineNumbers(row), tag('code', [tag('span.short', text), why])]);
    return [
      tag('details.elided', [summary, drawSourceRow(this.abridged.diff, this.entry.file, hunk, row)]),
      this.drawNotes(row),
    ];
  }

  private drawRow(hunk: Hunk, row: Row): HtmlContent {
    return [drawSourceRow(this.abridged.diff, this.entry.file, hunk, row), this.drawNotes(row)];
  }

  private drawNotes(row: Row): HtmlContent {
    const { abridged, annotations } = this;
    const remarks = abridged.remarksOn(row);
    const findings = annotations.findingsByLine.get(row.line) ?? [];
    return [
      remarks.map(({ kind, text }) =>
        kind === 'odd' || kind === 'note' ? tag('p.remark.odd', `⚠ ${text}`) : tag('p.remark', `◂ ${text}`),
      ),
      findings.map(
        ({ kind, text }) => !remarks.some((remark) => remark.kind === kind) && tag('p.remark.odd', `⚠ ${text}`),
      ),
      drawGoneRows(abridged.asides.afterLine.get(row.line)),
      annotations.threadsByLine.get(row.line)?.map(drawThread),
    ];
  }

  /** Neighbouring omissions share a fold. */
  private drawFold(rows: readonly Row[], content: HtmlContent): Markup {
    const byOmission = groupBy(rows, (row) => this.findFold(row));
    const gaps = [...byOmission].map(([omission, own]) => ({ omission, rows: own, open: false }));
    const isSlight = gaps.every(({ omission }) => omission.form === 'spacing');
    const named = gaps.filter((gap) => isSlight || gap.omission.form !== 'spacing' || gap.rows.some(isChange));
    const alike = groupBy(named, ({ omission }) =>
      omission.form === 'spacing' ? describeReason(omission) : describeOmission(omission),
    );
    const labels = [...alike].map(([words, group]) => tag('span', [tag('b', gapSize(joinGaps(group))), ` ${words}`]));
    const open = rows.some((row) => this.annotations.threadsByLine.has(row.line));
    return tag(isSlight ? 'details.fold.slight' : 'details.fold', [tag('summary', labels), content], { open });
  }

  private findFold(row: Row): Omission | undefined {
    const omission = this.abridged.omissionAt(row);
    return omission?.form === 'elide' ? undefined : omission;
  }
}

/** Side by side, each block of changed rows is a grid, with its removed rows beside its added ones. */
function groupChanges(rows: readonly Row[], draw: (row: Row) => HtmlContent): HtmlContent {
  return splitRuns(rows, (previous, next) => isChange(previous) === isChange(next)).map((run) =>
    isChange(run[0]) ? tag('div.change', run.map(draw)) : run.map(draw),
  );
}

export function drawGoneRows(texts: readonly string[] = []): HtmlContent {
  return texts.map((text) => tag('div.row.gone', tag('code', text)));
}

function drawBadge(text: string | undefined): HtmlContent {
  return text && tag('span.badge.news', text);
}

export function toLineId(line: number): string {
  return `L${line}`;
}

function drawSourceRow(diff: Diff, file: DiffFile, hunk: Hunk, row: Row): HtmlContent {
  const line = displayLine(file, hunk, row);
  const text = emphasise(line, isChange(row) ? changedWords(file, hunk, row) : []);
  return [
    tag(`div.row.${row.kind}`, [drawLineNumbers(row), tag('code', [MARKERS[row.kind], text])], {
      id: toLineId(row.line),
      // The style draws it again in the other column.
      'data-code': !isChange(row) && ` ${line.text}`,
    }),
    row.noNewline && drawRawRow(diff, row.line + 1),
  ];
}

/** Draws a header, a message, or any other line that is not source. */
export function drawRawRow({ lines }: Diff, line: number): Markup {
  return tag('div.row.raw', tag('code', emphasise(escapeLine(lines[line - 1] ?? ''), [])), { id: toLineId(line) });
}

function drawLineNumbers(row: Row): HtmlContent {
  return SIDES.map((side) => tag('i', isOnSide(row, side) && String(row[side])));
}

/** A spelled-out character is set apart, so that it cannot be taken for source that reads the same. */
function emphasise({ text, marks }: Escaped, words: readonly Stretch[]): HtmlContent {
  if (marks.length + words.length === 0) return text;
  const cuts = [...new Set([0, ...marks.flat(), ...words.flat(), text.length])].sort((a, b) => a - b);
  const [isUnseen, isChanged] = [toMask(marks, text.length), toMask(words, text.length)];
  return cuts.slice(0, -1).map((start, index) => {
    const piece = text.slice(start, cuts[index + 1]);
    const marked = isUnseen[start] ? tag('span.unseen', piece) : piece;
    return isChanged[start] ? tag('mark', marked) : marked;
  });
}

function toMask(stretches: readonly Stretch[], length: number): Uint8Array {
  const cover = new Uint8Array(length);
  for (const [start, end] of stretches) cover.fill(1, start, end);
  return cover;
}
