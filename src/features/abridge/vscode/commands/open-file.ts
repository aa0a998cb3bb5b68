// Opens the file that a row belongs to, or its two versions side by side.
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { rowSide, sidePath, type Side } from '../../../../core/diff/model.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import { readNotebook } from '../../../../core/formats/notebook.ts';
import { isNotebookPath } from '../../../../core/languages/paths.ts';
import { readCapturedFile } from '../../../snapshot/trees.ts';
import { isImage } from '../document/reading-document.ts';
import type { SharedServices } from '../services.ts';
import { isSameUri, matchesCaptured, rowRange, toUri, toWorkTreeUri } from '../workbench/documents.ts';
import type { Hosts } from '../workbench/git.ts';
import { showStatus } from '../workbench/window.ts';
import type { CursorTarget } from './target.ts';

const STATUS_MS = 6000;
const REVEAL = { attempts: 6, everyMs: 150 };

interface FileVersion {
  readonly uri: vscode.Uri;
  /** Undefined unless the whole file is known. */
  readonly bytes?: Uint8Array;
  /** Why it is not the file on disk. */
  readonly remark?: string;
}

export async function openFile(target: CursorTarget, services: SharedServices): Promise<void> {
  const { file } = target.entry;
  if (isImage(file) && file.old.blob && file.new.blob) return openDiff(target, services);
  const side = file.status === 'deleted' ? 'old' : target.row ? rowSide(target.row) : 'new';
  const { uri, bytes, remark } = await findVersion(target, side, services.hosts);
  const notebook = bytes && isNotebookPath(file.path) ? readNotebook(decodeText(bytes)) : undefined;
  const cell = notebook?.lines[(target.row?.[side] ?? 0) - 1]?.cell;
  if (cell === undefined)
    await vscode.commands.executeCommand('vscode.open', uri, { selection: toFileRange(target, side) });
  else await openCell(uri, cell);
  if (remark) showStatus(remark, STATUS_MS);
}

async function openCell(uri: vscode.Uri, cell: number): Promise<void> {
  const range = new vscode.NotebookRange(cell, cell + 1);
  const notebook = await vscode.workspace.openNotebookDocument(uri);
  const editor = await vscode.window.showNotebookDocument(notebook, { selections: [range], preview: true });
  editor.revealRange(range, vscode.NotebookEditorRevealType.InCenterIfOutsideViewport);
}

export async function openDiff(target: CursorTarget, { hosts }: SharedServices): Promise<void> {
  const [before, after] = await Promise.all([findVersion(target, 'old', hosts), findVersion(target, 'new', hosts)]);
  const title = `${path.posix.basename(after.uri.path)} (Abridge)`;
  const selection = toFileRange(target, 'new');
  await vscode.commands.executeCommand('vscode.diff', before.uri, after.uri, title, { selection });
  if (target.row?.kind === 'removed') await revealOldLine(before.uri, toFileRange(target, 'old'));
  if (target.row && vscode.workspace.getConfiguration('diffEditor').get('ignoreTrimWhitespace'))
    showStatus('the diff editor is set to hide changes of indentation.', STATUS_MS);
}

/** The diff editor takes a line of the new side only, and scrolls again when it has compared the two. */
async function revealOldLine(uri: vscode.Uri, range: vscode.Range): Promise<void> {
  for (let attempt = 0; attempt < REVEAL.attempts; attempt++) {
    const editor = vscode.window.visibleTextEditors.find(({ document }) => isSameUri(document.uri, uri));
    if (editor && attempt === 0) editor.selection = new vscode.Selection(range.start, range.start);
    editor?.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    await delay(REVEAL.everyMs);
  }
}

/** Returns the file on disk if it still matches the snapshot, or else the captured version. */
async function findVersion({ review, entry }: CursorTarget, side: Side, hosts: Hosts): Promise<FileVersion> {
  const { capture } = review.reading;
  const { file } = entry;
  const onDisk = side === 'new' ? toWorkTreeUri(capture, file.path) : undefined;
  if (onDisk && file.status === 'conflicted' && file.hunks.length === 0) return { uri: onDisk };
  const { bytes, whole } = await readCapturedFile(capture, file, side, hosts.for(review.folder));
  if (onDisk && whole && (await matchesCaptured(onDisk, bytes, file.new.encoding))) return { uri: onDisk, bytes };

  const name = `${side === 'old' ? 'before' : 'after'}${whole ? '' : ' (hunks only)'}/${sidePath(file, side)}`;
  const uri = toUri({ kind: 'captured', review: review.key, file: entry.index, side }, name);
  if (!whole) return { uri, remark: 'only the lines in the diff are known; the rest are left empty.' };
  if (side === 'old') return { uri, bytes, remark: 'this is the file before the change.' };
  return { uri, bytes, remark: onDisk ? 'the file on disk is different, so this is the captured version.' : undefined };
}

function toFileRange({ row }: CursorTarget, side: Side): vscode.Range {
  return rowRange(Math.max((row?.[side] ?? 1) - 1, 0));
}
