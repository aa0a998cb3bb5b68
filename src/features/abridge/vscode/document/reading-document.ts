import { pausing } from '../../../../core/common/async.ts';
import { flatMap } from '../../../../core/common/collections.ts';
import type { Row } from '../../../../core/diff/model.ts';
import { rowText } from '../../../../core/reading/display.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import { layOutInParts, type Gap, type LayoutOptions, type ReadingRow } from '../../../../core/reading/layout.ts';
import { diffLineOf } from '../../../../core/reading/text.ts';
import type { Reading } from '../../../reading/reading.ts';
import { describeNotes, describeResult, describeScope, describeSettings } from '../../../reading/summary.ts';
import { describePartitions, describeRoute } from '../../../refine/text.ts';
import { describeSince } from '../../../review/text/progress.ts';
import { goneRowsAmong, type GoneChange, type GoneRows } from './gone.ts';

/** A place that survives rendering again, which a row's number does not. Within a snapshot a diff line names one file, side and line. */
export interface Anchor {
  readonly entry: FileEntry;
  readonly line?: number;
}

const MAX_NOTES = 4;
const PAST_LAST_LINE = Number.MAX_SAFE_INTEGER;
const WHOLLY_FOLDED = '# Wholly folded: mechanical rules account for every change below, so it needs no mark.';

/** One rendering of a reading diff: its text, and what each row of that text is. */
export class ReadingDocument {
  readonly text: string;
  /** Undefined for the preamble and the space between files. */
  readonly rows: readonly (ReadingRow | undefined)[];
  readonly preambleLength: number;
  /** The rows at which wholly folded files begin. A series of patches can have several. */
  readonly dividers: ReadonlySet<number>;
  /** Digits in the largest line number. */
  readonly numberWidth: number;
  readonly gone: GoneRows;

  /** The same as the constructor gives, without holding up other extensions for long. */
  static async withPauses(reading: Reading, asked: LayoutOptions): Promise<ReadingDocument> {
    const parts: ReadingRow[][] = [];
    const pause = pausing();
    for (const part of layOutInParts(reading.abridged, optionsFor(reading, asked))) {
      parts.push(part);
      await pause();
    }
    return new ReadingDocument(reading, asked, parts);
  }

  constructor(reading: Reading, asked: LayoutOptions, laidOut?: readonly ReadingRow[][]) {
    const options = optionsFor(reading, asked);
    const lines = preamble(reading, options).map((line) => `# ${line}`);
    const rows: (ReadingRow | undefined)[] = lines.map(() => undefined);
    this.preambleLength = lines.length;
    let largest = 99;
    const dividers = new Set<number>();
    const { abridged } = reading;
    let wasFolded = false;
    for (const row of flatMap(laidOut ?? [...layOutInParts(abridged, options)], (part) => part)) {
      if (row.kind === 'file') {
        const isFolded = options.expanded !== 'all' && abridged.isWhollyFolded(row.entry);
        if (isFolded && !wasFolded) {
          rows.push(undefined, undefined);
          dividers.add(lines.push('', WHOLLY_FOLDED) - 1);
        }
        wasFolded = isFolded;
      }
      if (row.kind === 'file' || (row.kind === 'envelope' && rows.at(-1)?.kind !== 'envelope')) {
        rows.push(undefined);
        lines.push('');
      }
      if (row.kind === 'line') largest = Math.max(largest, row.row.old, row.row.new);
      rows.push(row);
      lines.push(rowText(row));
    }
    this.text = lines.join('\n');
    this.rows = rows;
    this.dividers = dividers;
    this.gone = goneRowsAmong(rows, reading);
    this.numberWidth = String(largest).length;
  }

  anchorAt(index: number): Anchor | undefined {
    const isInFile = (row: ReadingRow | undefined): row is Exclude<ReadingRow, { kind: 'envelope' }> =>
      !!row && row.kind !== 'envelope';
    const own = this.rows[index];
    // What is gone is in no hunk, so a key pressed there must not mark the one above.
    if (own?.kind === 'fact' && this.gone.listed.has(index)) return { entry: own.entry, line: PAST_LAST_LINE };
    let start = index;
    // A fact belongs to the row above it, which may be in a hunk.
    while (this.rows[start]?.kind === 'fact') start--;
    const row = this.rows.find(
      (each, at): each is Exclude<ReadingRow, { kind: 'envelope' }> => at >= start && isInFile(each),
    );
    return row && { entry: row.entry, line: row.kind === 'file' ? undefined : diffLineOf(row) };
  }

  /** The row that shows a place, or that stands for it while it is folded. */
  indexOf({ entry, line }: Anchor): number {
    const heading = this.rows.findIndex((row) => row?.kind === 'file' && row.entry === entry);
    if (line === undefined || heading < 0) return Math.max(heading, 0);
    let nearest = Math.max(heading, 0);
    for (let index = heading, row; (row = this.rows[index]); index++) {
      const rowLine = diffLineOf(row) ?? 0;
      if (rowLine === line || gapsOn(row).some((gap) => !gap.open && gap.rows.some((each) => each.line === line)))
        return index;
      if (rowLine < line && row.kind !== 'hunk' && row.kind !== 'fact') nearest = index;
    }
    return nearest;
  }

  indexOfGone({ entry, index }: GoneChange): number {
    return this.gone.headings.get(entry)?.[index] ?? this.rows.length - 1;
  }
}

export function gapsOn(row: ReadingRow | undefined): readonly Gap[] {
  if (!row || row.kind === 'envelope') return [];
  return row.kind === 'marker' ? [row.gap, ...row.hints] : row.hints;
}

/** The source row that a document row shows or stands for. */
export function sourceRowOf(row: ReadingRow | undefined): Row | undefined {
  if (row?.kind === 'line') return row.row;
  if (row?.kind === 'marker') return row.gap.rows[0];
  return row?.kind === 'hunk' ? row.rows[0] : undefined;
}

/** With no file on show, the one document still has to list what is gone. */
function optionsFor({ abridged }: Reading, asked: LayoutOptions): LayoutOptions {
  return abridged.order.length > 0 ? asked : { ...asked, only: undefined };
}

function preamble({ capture, receipt, abridged, since }: Reading, { expanded, only }: LayoutOptions): string[] {
  const result = expanded === 'all' ? 'The full diff, with nothing folded' : describeResult(receipt);
  const part = only
    ? ` This is file ${abridged.order.indexOf(only) + 1} of ${abridged.order.length}; the tree leads to the others.`
    : '';
  const notes = describeNotes(receipt);
  const more = notes.length > MAX_NOTES ? ['The Abridge panel has more notes.'] : [];
  const outcome = receipt.outcome === 'complete' ? '' : 'Partial. ';
  const { model } = receipt;
  return [
    `${describeScope(capture.scope)}.`,
    `${outcome}${result}.${part}`,
    ...(since ? [describeSince(since)] : []),
    ...describeSettings(receipt.settings),
    ...(model ? [`Refined with ${describeRoute(model)}.`, describePartitions(model)] : []),
    ...notes.slice(0, MAX_NOTES),
    ...more,
  ];
}
