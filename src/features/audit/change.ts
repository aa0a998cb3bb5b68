// The change as the code reader sees it, and the parts of it that no claim accounts for.
import * as z from 'zod';
import { count } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { isChange, MARKERS, sideOf, type Row } from '../../core/diff/model.ts';
import { contains } from '../../core/diff/spans.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeFileFacts, describeStatus, hasOwnChange, signedCounts } from '../../core/reading/describe.ts';
import type { FileEntry, HunkEntry } from '../../core/reading/inventory.ts';
import { badInput, type Tool } from '../../platform/llm/conversation/tool.ts';
import { shown } from '../snapshot/tree-tools.ts';
import type { Isolation } from './isolation.ts';
import type { Audit, Unclaimed } from './record.ts';

/** A hunk, or what changed about a file besides its lines. */
interface Piece {
  readonly id: string;
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

const MAX_ROWS_READ = 200;
/** Less than a tool may answer, since rows that are cut count as unread. */
const MAX_BYTES_READ = 14_000;
/** A wider citation is checked by one quotation, and vouches for nothing else in it. */
const MAX_LINES_VOUCHED = 24;
const readSchema = z.object({ id: z.string().max(20), skip_rows: z.int().min(0).nullish() });

export class Change {
  /** The ids of the pieces that the reader has been given whole. */
  readonly shown = new Set<string>();
  private readonly rowsRead = new Set<Row>();
  private readonly pieces: readonly Piece[];
  private readonly readable: ReadonlyMap<string, Piece>;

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

  /** As many pieces as fit, then the headings of the rest, as many as fit. */
  text(mostBytes: number): string {
    const rest: Piece[] = [];
    let room = mostBytes * 0.85;
    const given = [...this.readable.values()].flatMap((piece) => {
      const text = room > 0 ? [headingOf(piece), ...rowsOf(piece).map(rowText)].join('\n') : undefined;
      if (text === undefined || Buffer.byteLength(text) > room || this.isMechanical(piece)) rest.push(piece);
      if (text === undefined || rest.at(-1) === piece) return [];
      room -= Buffer.byteLength(text) + 2;
      this.shown.add(piece.id);
      return text;
    });
    room += mostBytes * 0.15;
    const headings = rest.map(headingOf).filter((heading) => (room -= Buffer.byteLength(heading) + 1) >= 0);
    const unlisted = rest.length - headings.length;
    const others = [
      'These are routine, or did not fit:',
      ...headings,
      ...(unlisted > 0 ? [`… and ${count(unlisted, 'other hunk')}.`] : []),
    ];
    return [...given, ...(rest.length > 0 ? [others.join('\n')] : [])].join('\n\n') || 'No code is changed.';
  }

  tool(): Tool {
    const properties = { id: { type: 'string' }, skip_rows: { type: 'integer' } };
    return {
      spec: {
        name: 'read_hunk',
        description: `Read up to ${MAX_ROWS_READ} rows of a hunk of the change, by its id.`,
        inputSchema: { type: 'object', properties, required: ['id'] },
      },
      readsContext: false,
      run: (input) => {
        const parsed = readSchema.safeParse(input);
        if (!parsed.success) return Promise.resolve(badInput(parsed.error));
        const { id: about, skip_rows: skipped } = parsed.data;
        const piece = this.readable.get(about);
        if (!piece) return Promise.resolve({ status: 'unavailable', about, note: 'You have no hunk of that id.' });
        const left = rowsOf(piece).slice(skipped ?? 0);
        let room = MAX_BYTES_READ;
        const rows = left.slice(0, MAX_ROWS_READ).filter((row) => (room -= Buffer.byteLength(rowText(row)) + 1) >= 0);
        const more = left.length - rows.length;
        const onGivenWhole = (): void => {
          for (const row of rows) this.rowsRead.add(row);
          if (rowsOf(piece).every((row) => !isChange(row) || this.rowsRead.has(row))) this.shown.add(about);
        };
        return Promise.resolve({
          status: more > 0 ? 'truncated' : 'complete',
          about,
          note: `${headingOf(piece)}${more > 0 ? `. ${count(more, 'more row')} follow these.` : ''}`,
          lines: rows.map(rowText),
          onGivenWhole,
        });
      },
    };
  }

  /** `remarks` say what pieces do unannounced, which outweighs any claim on them. */
  unclaimed({ claims, implementation }: Audit, remarks: ReadonlyMap<string, string>): Unclaimed[] {
    const named = new Set(implementation.flatMap(({ hunks }) => hunks));
    const cited = implementation
      .flatMap(({ citations }) => citations)
      .filter(({ quote, line, endLine }) => quote !== null && endLine - line < MAX_LINES_VOUCHED)
      .flatMap(({ against, problem, diffLines }) => (against || problem ? [] : diffLines));
    const quoted = new Set(claims.map(({ quotation }) => `${quotation?.line} ${quotation?.source}`));
    const isClaimed = (piece: Piece): boolean =>
      named.has(piece.id) ||
      rowsOf(piece).some(
        (row) =>
          isChange(row) &&
          ((this.shown.has(piece.id) && cited.some((span) => contains(span, row.line))) ||
            (row.kind === 'added' && this.isOnlyWords(piece) && quoted.has(`${row.new} ${piece.entry.file.path}`))),
      );
    return this.pieces.flatMap((piece): Unclaimed[] => {
      const does = (this.readable.has(piece.id) && remarks.get(piece.id)) || null;
      if (does === null && isClaimed(piece)) return [];
      const { id, entry, hunk } = piece;
      const row = rowsOf(piece).find(isChange);
      const at = row && { tree: versionOf(row), line: row[sideOf(row)], diffLine: row.line };
      const { added = 0, removed = 0, symbol = null } = hunk ?? {};
      const why = does === null ? this.whyUnclaimed(piece, claims.length > 0) : 'no claim';
      return [{ id, path: entry.file.path, symbol, added, removed, at: at ?? null, why, does }];
    });
  }

  private whyUnclaimed(piece: Piece, wasRead: boolean): Unclaimed['why'] {
    if (this.isMechanical(piece)) return 'mechanical';
    if (this.isOnlyWords(piece)) return 'document';
    return this.shown.has(piece.id) || !wasRead ? 'no claim' : 'not shown';
  }

  /** Code that is renamed to prose, or a document that becomes a program or a link, is no longer only words. */
  private isOnlyWords({ entry: { file }, hunk }: Piece): boolean {
    const isDocument = [file.path, file.oldPath ?? file.path].every((path) => this.isolation.isDocument(path));
    return isDocument && (!!hunk || describeFileFacts(file).length === 0);
  }

  private isMechanical({ hunk }: Piece): boolean {
    return !!hunk && !this.whole.needsReading(hunk);
  }
}

function versionOf(row: Row): 'before' | 'after' {
  return sideOf(row) === 'old' ? 'before' : 'after';
}

function rowsOf({ hunk }: Piece): readonly Row[] {
  return hunk?.hunk.rows ?? [];
}

function rowText(row: Row): string {
  return `${MARKERS[row.kind]}${row[sideOf(row)]}: ${shown(row.text.replace(/\r$/, ''))}`;
}

function headingOf({ id, entry: { file }, hunk }: Piece): string {
  const facts = hunk ? [hunk.symbol && escapeLabel(hunk.symbol), signedCounts(hunk)] : describeFileFacts(file);
  return [`@@ ${id} ${escapeLabel(file.path)}`, describeStatus(file), ...facts].filter(Boolean).join(' · ');
}
