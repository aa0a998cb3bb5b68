// From a row of the reading diff to the file, the diff editor or an omission's bytes.
import path from 'node:path';
import * as vscode from 'vscode';
import { pathOn, sideOf, type Side } from '../../../../core/diff/model.ts';
import { capturedFile } from '../../../snapshot/captured-file.ts';
import type { Hosts } from '../hosts.ts';
import { stillHolds, uriOnDisk } from '../on-disk.ts';
import { toUri } from '../uris.ts';
import { mainOmissionOf, type CursorTarget } from './target.ts';

const STATUS_MS = 6000;

interface Version {
  readonly uri: vscode.Uri;
  /** Why it is not the file on disk. */
  readonly remark?: string;
}

export async function openFile(spot: CursorTarget, hosts: Hosts): Promise<void> {
  const side = spot.entry.file.status === 'deleted' ? 'old' : spot.row ? sideOf(spot.row) : 'new';
  const { uri, remark } = await versionOf(spot, side, hosts);
  await vscode.commands.executeCommand('vscode.open', uri, { selection: selectionAt(spot, side) });
  if (remark) vscode.window.setStatusBarMessage(`Abridge: ${remark}`, STATUS_MS);
}

export async function openDiff(spot: CursorTarget, hosts: Hosts): Promise<void> {
  const [before, after] = await Promise.all([versionOf(spot, 'old', hosts), versionOf(spot, 'new', hosts)]);
  const title = `${path.posix.basename(before.uri.path)} (Abridge)`;
  await vscode.commands.executeCommand('vscode.diff', before.uri, after.uri, title, {
    selection: selectionAt(spot, 'new'),
  });
  if (vscode.workspace.getConfiguration('diffEditor').get('ignoreTrimWhitespace')) {
    vscode.window.setStatusBarMessage('Abridge: the diff editor is set to hide changes of indentation.', STATUS_MS);
  }
}

export async function openOmission(spot: CursorTarget): Promise<void> {
  const { review, entry } = spot;
  const omission = mainOmissionOf(spot);
  const name = `omitted from/${entry.file.path}.diff`;
  await vscode.commands.executeCommand(
    'vscode.open',
    toUri({ kind: 'omission', review: review.key, omission: omission.id }, name),
  );
}

async function versionOf({ review, entry }: CursorTarget, side: Side, hosts: Hosts): Promise<Version> {
  const { capture } = review.reading;
  const { file } = entry;
  const onDisk = side === 'new' ? uriOnDisk(review, file) : undefined;
  if (onDisk && file.status === 'conflicted' && file.hunks.length === 0) return { uri: onDisk };
  const { bytes, whole } = await capturedFile(capture, file, side, hosts.for(review.folder));
  if (onDisk && whole && (await stillHolds(onDisk, bytes))) return { uri: onDisk };

  const label = `${side === 'old' ? 'before' : 'after'}${whole ? '' : ' (hunks only)'}`;
  const uri = toUri(
    { kind: 'captured', review: review.key, file: entry.index, side },
    `${label}/${pathOn(file, side)}`,
  );
  if (!whole) return { uri, remark: 'only the lines in the diff are known; the rest are left empty.' };
  if (side === 'old') return { uri, remark: 'this is the file before the change.' };
  return { uri, remark: onDisk ? 'the file on disk is different, so this is the captured version.' : undefined };
}

function selectionAt({ row }: CursorTarget, side: Side): vscode.Range {
  const line = Math.max((row?.[side] ?? 1) - 1, 0);
  return new vscode.Range(line, 0, line, 0);
}
