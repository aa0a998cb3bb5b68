// The change as the code reader sees it, and the parts of it that no claim accounts for.
import * as z from 'zod';
import { count } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { contains, isChange, MARKERS, rowSide, type Row } from '../../core/diff/model.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeFileFacts, describeStatus, hasOwnChange, signedCounts } from '../../core/reading/describe.ts';
import type { FileEntry, HunkEntry } from '../../core/reading/inventory.ts';
import { defineTool, takeFittingLines, type ModelToolResult, type Tool } from '../../platform/llm/tool.ts';
import { formatLine } from '../snapshot/tree-tools.ts';
import type { Isolation } from './isolation.ts';
import type { Audit, Unclaimed } from './record.ts';

/** A hunk, or what changed about a file besides its lines. */
interface ChangePiece {
  readonly id: string;
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

const MAX_ROWS_READ = 200;
/** This is less than a tool may return, since rows that are cut count as unread. */
const MAX_BYTES_READ = 14_000;
/** A wider citation is checked by only one quotation, so it does not account for the hunks in it. */
const MAX_CITED_LINES = 24;
const readSchema = z.object({ id: z.string().max(20), skip_rows: z.int().min(0).nullish() });

export class ChangeReader {
  /** The ids of the pieces that the reader has been given whole. */
  readonly shown = new Set<string>();
  private readonly rowsRead = new Set<Row>();
  private readonly pieces: readonly ChangePiece[];
  private readonly readable: ReadonlyMap<string, ChangePiece>;

  constructor(
    private readonly whole: AbridgedDiff,
    private readonly isolation: Isolation,
  ) {
    this.pieces = whole.order.flatMap((entry) => [
      ...(hasOwnChange(entry.file) ? [{ id: entry.id, entry, hunk: undefined }] : []),
      ...entry.hunks.map((hunk) => ({ id: hunk.id, entry, hunk })),
    ]);
    const hidden = new Set(whole.files.filter(({ file }) => isolation.hides(file)));
    this.readable = new Map(this.pieces.flatMap((piece) => (hidden.has(piece.entry) ? [] : [[piece.id, piece]])));
  }

  has(id: string): boolean {
    return this.readable.has(id);
  }

  /** Returns as many pieces as fit, and then as many headings of the rest as fit. */
  format(maxBytes: number): string {
    const sections: string[] = [];
    const rest: ChangePiece[] = [];
    let room = maxBytes * 0.85;
    for (const piece of this.readable.values()) {
      const text =
        room > 0 &&
        !this.isMechanical(piece) &&
        [formatHeading(piece), ...listPieceRows(piece).map(formatRow)].join('\n');
      if (text && Buffer.byteLength(text) <= room) {
        sections.push(text);
        room -= Buffer.byteLength(text) + 2;
        this.shown.add(piece.id);
      } else rest.push(piece);
    }
    const headings = takeFittingLines(rest, room + maxBytes * 0.15, formatHeading).map(formatHeading);
    const unlisted = rest.length - headings.length;
    if (unlisted > 0) headings.push(`… and ${count(unlisted, 'other hunk')}.`);
    if (rest.length > 0) sections.push(['These are routine, or did not fit:', ...headings].join('\n'));
    return sections.join('\n\n') || 'No code is changed.';
  }

  tool(): Tool {
    return defineTool({
      name: 'read_hunk',
      description: `Read up to ${MAX_ROWS_READ} rows of a hunk of the change, by its id.`,
      input: readSchema,
      run: (input) => this.readHunk(input.id, input.skip_rows ?? 0),
    });
  }

  /** `remarks` say what pieces do that no claim says. A piece with a remark is unclaimed, whatever cites it. */
  listUnclaimed({ claims, implementation }: Audit, remarks: ReadonlyMap<string, string>): Unclaimed[] {
    const named = new Set(implementation.flatMap(({ hunks }) => hunks));
    const cited = implementation
      .flatMap(({ citations }) => citations)
      .filter(({ quote, line, endLine }) => quote !== null && endLine - line < MAX_CITED_LINES)
      .flatMap(({ against, problem, diffLines }) => (against || problem ? [] : diffLines));
    const quoted = new Set(claims.map(({ quotation }) => `${quotation?.line} ${quotation?.source}`));
    const isClaimed = (piece: ChangePiece): boolean =>
      named.has(piece.id) ||
      listPieceRows(piece).some(
        (row) =>
          isChange(row) &&
          ((this.shown.has(piece.id) && cited.some((span) => contains(span, row.line))) ||
            (row.kind === 'added' && this.isProseOnly(piece) && quoted.has(`${row.new} ${piece.entry.file.path}`))),
      );
    return this.pieces.flatMap((piece): Unclaimed[] => {
      const does = (this.readable.has(piece.id) && remarks.get(piece.id)) || null;
      if (does === null && isClaimed(piece)) return [];
      const { id, entry, hunk } = piece;
      const row = listPieceRows(piece).find(isChange);
      const at = row && {
        tree: rowSide(row) === 'old' ? ('before' as const) : ('after' as const),
        line: row[rowSide(row)],
        diffLine: row.line,
      };
      const { added = 0, removed = 0, symbol = null } = hunk ?? {};
      const why = does === null ? this.classifyUnclaimed(piece, claims.length > 0) : 'no claim';
      return [{ id, path: entry.file.path, symbol, added, removed, at: at ?? null, why, does }];
    });
  }

  private readHunk(id: string, skipRows: number): ModelToolResult {
    const piece = this.readable.get(id);
    if (!piece) return { status: 'unavailable', about: id, note: 'You have no hunk of that id.' };
    const remaining = listPieceRows(piece).slice(skipRows);
    const rows = takeFittingLines(remaining.slice(0, MAX_ROWS_READ), MAX_BYTES_READ, formatRow);
    const more = remaining.length - rows.length;
    const onSentInFull = (): void => {
      for (const row of rows) this.rowsRead.add(row);
      if (listPieceRows(piece).every((row) => !isChange(row) || this.rowsRead.has(row))) this.shown.add(id);
    };
    const note = `${formatHeading(piece)}${more > 0 ? `. ${count(more, 'more row')} follow these.` : ''}`;
    return { status: more > 0 ? 'truncated' : 'complete', about: id, note, lines: rows.map(formatRow), onSentInFull };
  }

  private classifyUnclaimed(piece: ChangePiece, wasRead: boolean): Unclaimed['why'] {
    if (this.isMechanical(piece)) return 'mechanical';
    if (this.isProseOnly(piece)) return 'document';
    return this.shown.has(piece.id) || !wasRead ? 'no claim' : 'not shown';
  }

  /** Code that is renamed to prose, or a document that becomes a program or a link, is more than prose. */
  private isProseOnly({ entry: { file }, hunk }: ChangePiece): boolean {
    const isDocument = [file.path, file.oldPath ?? file.path].every((path) => this.isolation.isDocument(path));
    return isDocument && (!!hunk || describeFileFacts(file).length === 0);
  }

  private isMechanical({ hunk }: ChangePiece): boolean {
    return !!hunk && !this.whole.needsReading(hunk);
  }
}

function listPieceRows({ hunk }: ChangePiece): readonly Row[] {
  return hunk?.hunk.rows ?? [];
}

function formatRow(row: Row): string {
  return `${MARKERS[row.kind]}${row[rowSide(row)]}: ${formatLine(row.text.replace(/\r$/, ''))}`;
}

function formatHeading({ id, entry: { file }, hunk }: ChangePiece): string {
  const facts = hunk ? [hunk.symbol && escapeLabel(hunk.symbol), signedCounts(hunk)] : describeFileFacts(file);
  return [`@@ ${id} ${escapeLabel(file.path)}`, describeStatus(file), ...facts].filter(Boolean).join(' · ');
}
