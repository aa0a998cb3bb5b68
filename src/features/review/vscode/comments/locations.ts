// Converts between ranges in our documents and the lines of the diff that a comment is about.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { fileRows, isChange, spanLines, type Row, type Side } from '../../../../core/diff/model.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import type { ReadingDocument } from '../../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../../abridge/vscode/reviews/review.ts';
import {
  fromUri,
  isSameUri,
  resolveLinks,
  rowRange,
  toUri,
  type DocumentAddress,
} from '../../../abridge/vscode/workbench/documents.ts';
import { containsPath } from '../../../abridge/vscode/workbench/git.ts';
import { createAnchor, followAnchor } from '../../anchor.ts';
import type { Topic } from '../../comments.ts';
import { resolveLocation } from '../../location.ts';
import type { CommentTarget } from '../../placing.ts';
import type { PlacedThread } from '../../review-store.ts';

export interface CommentLocation {
  readonly uri: vscode.Uri;
  /** The range holds for as long as this is the same. Only a reading diff is ever rendered again. */
  readonly rendering?: ReadingDocument;
  readonly findRange: () => vscode.Range;
}

type PlacedTopic = Pick<PlacedThread, 'topic' | 'place'>;

/** Returns what a comment on this range is about. */
export function findTopic(review: Review, address: DocumentAddress, range: vscode.Range | undefined): Promise<Topic> {
  return review.store.createTopic(range ? findLines(review, address, range) : {});
}

function findLines(review: Review, address: DocumentAddress, { start, end }: vscode.Range): CommentTarget {
  if (address.kind === 'captured') {
    const lines = { start: start.line + 1, end: end.line + 1 };
    return resolveLocation(review.reading, { path: findCapturedPath(review, address), side: address.side, lines });
  }
  if (address.kind === 'omission') {
    const omission = review.findWholeOmission(address.omission);
    const entry = omission && review.abridged.files[omission.file];
    const lines = omission?.spans.flatMap(spanLines) ?? [];
    const [from = 0, to = 0] = [start, end].map(({ line }) => lines[Math.min(line, lines.length - 1)]);
    const isCovered = ({ line, noNewline }: Row): boolean => from <= line + Number(noNewline) && line <= to;
    return { entry, rows: entry && fileRows(entry.file).filter(isCovered) };
  }
  const { rows } = review.findDocument(address.kind === 'reading' ? address : {});
  const covered = rows.slice(start.line, end.line + 1).flatMap((row) => (row && row.kind !== 'envelope' ? row : []));
  // The thread stands at the range's last row, so a range across files is about the last of them.
  const entry = covered.at(-1)?.entry;
  const own = covered.filter((row) => row.entry === entry);
  const shown = own.flatMap((row) => (row.kind === 'line' ? row.row : []));
  if (entry && own.some((row) => row.kind === 'line' && row.isOutside)) {
    const numbers = shown.flatMap((row) => (row.kind === 'removed' ? [] : row.new));
    const lines = { start: Math.min(...numbers), end: Math.max(...numbers) };
    return resolveLocation(review.reading, { path: entry.file.path, side: 'new', lines });
  }
  const ends = shown.length > 0 ? shown : own.flatMap((row) => findFirstChange(row) ?? []).slice(0, 1);
  const [first] = ends;
  const last = ends.at(-1);
  if (!entry || !first || !last) return { entry };
  return { entry, rows: fileRows(entry.file).filter(({ line }) => first.line <= line && line <= last.line) };
}

/** A comment on a hunk's heading or an omission goes on its first change, and does not unfold the rest. */
function findFirstChange(row: ReadingRow): Row | undefined {
  if (row.kind === 'note') return row.row;
  const rows = row.kind === 'marker' ? row.gap.rows : row.kind === 'hunk' ? row.rows : [];
  return rows.find(isChange) ?? rows[0];
}

/** A changed file has the path that the diff gives it. */
function findCapturedPath({ abridged }: Review, address: DocumentAddress & { kind: 'captured' }): string {
  return abridged.files[address.file ?? -1]?.file.path ?? address.path ?? '';
}

/** Locates a comment in the reading diff, and in each visible omission or captured file that holds its lines. */
export function locateComment(review: Review, placed: PlacedTopic, visible: readonly vscode.Uri[]): CommentLocation[] {
  const others = visible.flatMap((uri) => {
    const range = findRangeOutsideDiff(review, placed, fromUri(uri));
    return range ? { uri, findRange: () => range } : [];
  });
  const { entry, rows, near, lines } = placed.place;
  // A narrowed review leaves out a file that has not changed, and its comments with it.
  if (entry && !review.abridged.order.includes(entry)) return others;
  const outside = rows.length === 0 && placed.topic.lines?.side === 'new' ? lines?.end : undefined;
  const locate = (side?: Side): CommentLocation => {
    const rendering = review.getDocument(entry, side);
    const findRow = (row = near): number => (entry ? rendering.findRow({ entry, line: row?.line, outside }) : 0);
    return {
      uri: review.getDocumentUri(entry, side),
      rendering,
      findRange: () => rowRange(findRow(rows[0]), findRow(rows.at(-1))),
    };
  };
  const side = placed.topic.lines?.side === 'old' ? 'old' : 'new';
  const isColumnInView = entry && visible.some((uri) => isSameUri(uri, review.getDocumentUri(entry, side)));
  return [locate(), ...(isColumnInView ? [locate(side)] : []), ...others];
}

function findRangeOutsideDiff(
  review: Review,
  { topic, place }: PlacedTopic,
  address: DocumentAddress | undefined,
): vscode.Range | undefined {
  if (address?.review !== review.key) return undefined;
  if (address.kind === 'omission') {
    const own = new Set(place.rows.map(({ line }) => line));
    const isOwn = review
      .findWholeOmission(address.omission)
      ?.spans.flatMap(spanLines)
      .map((line) => own.has(line));
    return isOwn?.includes(true) ? rowRange(isOwn.indexOf(true), isOwn.lastIndexOf(true)) : undefined;
  }
  if (address.kind !== 'captured' || !place.lines || address.side !== topic.lines?.side) return undefined;
  const { start, end } = place.lines;
  return findCapturedPath(review, address) === place.path ? rowRange(start - 1, end - 1) : undefined;
}

export function moveThread(view: vscode.CommentThread, range: vscode.Range): void {
  // The editor has dragged the thread along with the text, and hears of a range only if it differs from the last.
  view.range = undefined;
  view.range = range;
}

/** Opens the snapshot's version of a workspace file at the selected lines, since a comment can only stand there. */
export async function openSnapshotVersion(review: Review, editor: vscode.TextEditor): Promise<vscode.TextEditor> {
  const { document, selection } = editor;
  const root = review.reading.capture.repository?.workTree;
  const file = path.join(resolveLinks(path.dirname(document.uri.fsPath)), path.basename(document.uri.fsPath));
  if (!root || document.uri.scheme !== 'file' || !containsPath(root, file))
    refuse('This file is not in the repository under review.');
  const name = path.relative(root, file).replaceAll(path.sep, '/');
  const uri = toUri({ kind: 'captured', review: review.key, path: name, side: 'new' }, `after/${name}`);
  const captured = (await vscode.workspace.fs.readFile(uri).then(decodeText, () => undefined))?.split(/\r?\n/);
  const current = document.getText().split(/\r?\n/);
  const span = { start: selection.start.line + 1, end: selection.end.line + 1 };
  const lines =
    captured &&
    (current.join('\n') === captured.join('\n') ? span : followAnchor(captured, createAnchor(current, span)));
  if (!lines) refuse('The snapshot under review does not have these lines. Refresh it, or include uncommitted work.');
  return vscode.window.showTextDocument(uri, { selection: rowRange(lines.start - 1, lines.end - 1) });
}
