// One file of the page: its hunks, with each omission where its lines are.
import { groupBy, splitRuns } from '../../../core/common/collections.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { isChange, MARKERS, type Hunk, type Row } from '../../../core/diff/model.ts';
import { spanLines } from '../../../core/diff/spans.ts';
import { applyCuts } from '../../../core/plan/elision.ts';
import type { AbridgedDiff } from '../../../core/reading/abridged-diff.ts';
import {
  describeFileFacts,
  describeOmission,
  describeReason,
  describeStatus,
  signedCounts,
} from '../../../core/reading/describe.ts';
import { displayOf, gapSize } from '../../../core/reading/display.ts';
import type { FileEntry, HunkEntry } from '../../../core/reading/inventory.ts';
import type { Gap } from '../../../core/reading/layout.ts';
import type { News } from '../../../core/reading/news.ts';
import type { Omission } from '../../../core/reading/omission.ts';
import { joinGaps } from '../../../core/reading/text.ts';
import { describeProgress } from '../../review/text/progress.ts';
import type { Annotations } from './annotations.ts';
import { tag, type Content, type Markup } from './markup.ts';
import { idOfLine, numbersOf, rawRow, sourceRow } from './rows.ts';
import { threadBox } from './thread.ts';

export function idOfFile({ index }: FileEntry): string {
  return `file-${index}`;
}

export class FileSection {
  constructor(
    private readonly abridged: AbridgedDiff,
    private readonly news: News | undefined,
    private readonly annotations: Annotations,
    private readonly entry: FileEntry,
  ) {}

  draw(): Markup {
    const { abridged, annotations, entry } = this;
    const { file } = entry;
    const progress = annotations.progressIn(entry);
    const isRead = progress.read.size === progress.stops.length;
    const heading = [
      tag('h3', escapeLabel(file.path)),
      tag('span.aside', [describeStatus(file), signedCounts(entry)].filter(Boolean).join(' · ')),
      badge(this.news?.owners.get(file)),
      progress.stops.length > 0 && tag(isRead ? 'span.end.read' : 'span.end', describeProgress(progress)),
    ];
    const body = [
      describeFileFacts(file).map((fact) => tag('p.fact', fact)),
      annotations.threadsAtTopOf(entry).map(threadBox),
      this.header(),
      this.hunks(),
      goneRows(abridged.asides.afterFile.get(entry)),
    ];
    return tag('details.file', [tag('summary', heading), body], { id: idOfFile(entry), open: true });
  }

  /** All that is in no hunk. For a section that could not be abridged, that is the change itself. */
  private header(): Content {
    const { span, hunks, content } = this.entry.file;
    const inHunks = new Set(hunks.flatMap((hunk) => spanLines(hunk.span)));
    const rows = (span ? spanLines(span) : []).flatMap((line) =>
      inHunks.has(line) ? [] : rawRow(this.abridged.diff, line),
    );
    if (content === 'unsupported' || content === 'summary') return rows;
    return rows.length > 0 && tag('details.fold.slight', [tag('summary', 'diff header'), rows]);
  }

  /** Only a mechanical rule can make a hunk disappear. */
  private hunks(): Content {
    const isOnShow = ({ hunk }: HunkEntry): boolean =>
      hunk.rows.some((row) => !this.hiddenBy(row) || (isChange(row) && !this.hiddenBy(row)?.mechanical));
    return splitRuns(this.entry.hunks, (previous, next) => !isOnShow(previous) && !isOnShow(next)).map((run) => {
      if (isOnShow(run[0])) return [this.heading(run[0]), this.rowsOf(run[0].hunk)];
      const whole = run.map((each) => [this.heading(each), each.hunk.rows.map((row) => this.line(each.hunk, row))]);
      return this.fold(
        run.flatMap(({ hunk }) => hunk.rows),
        whole,
      );
    });
  }

  private heading(entry: HunkEntry): Markup {
    const { span, heading } = entry.hunk;
    const isRead = this.annotations.isRead(entry);
    const parts = [
      tag('code', this.abridged.diff.lines[span.start - 1]),
      !!entry.symbol && !heading.includes(entry.symbol) && tag('b', entry.symbol),
      badge(this.news?.owners.get(entry.hunk)),
      isRead !== undefined && tag(isRead ? 'span.end.read' : 'span.end', isRead ? '✓ read' : 'unread'),
    ];
    return tag('div.hunk', parts, { id: idOfLine(span.start) });
  }

  private rowsOf(hunk: Hunk): Content {
    return splitRuns(hunk.rows, (previous, next) => !this.hiddenBy(previous) === !this.hiddenBy(next)).map((run) =>
      this.hiddenBy(run[0])
        ? this.fold(
            run,
            run.map((row) => this.line(hunk, row)),
          )
        : run.map((row) => this.shownLine(hunk, row)),
    );
  }

  private shownLine(hunk: Hunk, row: Row): Content {
    const omission = this.abridged.omissionAt(row);
    if (!omission) return this.line(hunk, row);
    const text = MARKERS[row.kind] + displayOf(hunk, row, applyCuts(row.text, omission.cuts ?? [])).text;
    const why = tag('span.why', `shortened · ${describeOmission(omission)}`);
    const summary = tag(`summary.row.${row.kind}`, [numbersOf(row), tag('code', [tag('span.short', text), why])]);
    return [tag('details.elided', [summary, sourceRow(this.abridged.diff, hunk, row)]), this.below(row)];
  }

  private line(hunk: Hunk, row: Row): Content {
    return [sourceRow(this.abridged.diff, hunk, row), this.below(row)];
  }

  private below(row: Row): Content {
    const { abridged, annotations } = this;
    const remarks = abridged.remarksOn(row);
    const findings = annotations.findingsOn(row).filter(({ kind }) => !remarks.some((remark) => remark.kind === kind));
    return [
      remarks.map(({ kind, text }) =>
        kind === 'odd' ? tag('p.remark.odd', `⚠ ${text}`) : tag('p.remark', `◂ ${text}`),
      ),
      findings.map(({ text }) => tag('p.remark.odd', `⚠ ${text}`)),
      goneRows(abridged.asides.afterLine.get(row.line)),
      annotations.threadsUnder(row).map(threadBox),
    ];
  }

  /** Neighbouring omissions share a fold. */
  private fold(rows: readonly Row[], content: Content): Markup {
    const gaps = [...groupBy(rows, (row) => this.hiddenBy(row))].map(([omission, own]): Gap => ({
      omission,
      rows: own,
      open: false,
    }));
    const isSlight = gaps.every(({ omission }) => omission.form === 'spacing');
    const named = gaps.filter((gap) => isSlight || gap.omission.form !== 'spacing' || gap.rows.some(isChange));
    const alike = groupBy(named, ({ omission }) =>
      omission.form === 'spacing' ? describeReason(omission) : describeOmission(omission),
    );
    const labels = [...alike].map(([words, group]) => tag('span', [tag('b', gapSize(joinGaps(group))), ` ${words}`]));
    const open = rows.some((row) => this.annotations.threadsUnder(row).length > 0);
    return tag(isSlight ? 'details.fold.slight' : 'details.fold', [tag('summary', labels), content], { open });
  }

  private hiddenBy(row: Row): Omission | undefined {
    const omission = this.abridged.omissionAt(row);
    return omission?.form === 'elide' ? undefined : omission;
  }
}

export function goneRows(texts: readonly string[] = []): Content {
  return texts.map((text) => tag('div.row.gone', tag('code', text)));
}

function badge(text: string | undefined): Content {
  return text && tag('span.badge.news', text);
}
