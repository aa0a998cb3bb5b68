// From a citation to its line: in the reading diff if that holds it, and otherwise in the file as it was captured.
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { fileRows, isOnSide, pathOn, type DiffFile } from '../../../core/diff/model.ts';
import { decodeText } from '../../../core/diff/text.ts';
import type { CommandParts } from '../../../hosts/vscode/commands.ts';
import { goToLine } from '../../abridge/vscode/commands/links.ts';
import { stillHolds } from '../../abridge/vscode/on-disk.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { configuredSettings } from '../../abridge/vscode/settings.ts';
import { readCapture } from '../../reading/folding.ts';
import { readDiff } from '../../reading/reading.ts';
import { TreeReader } from '../../snapshot/trees.ts';
import type { OpenAudit } from '../kept.ts';
import { textOf } from '../sources.ts';
import type { Destination } from '../view/messages.ts';
import { folderOf } from './auditor.ts';

export type PlaceParts = Pick<CommandParts, 'reviews' | 'editors' | 'hosts' | 'documents'>;
type InCode = Extract<Destination, { kind: 'code' }>;

export async function openPlace(destination: Destination, open: OpenAudit, parts: PlaceParts): Promise<void> {
  if (destination.kind === 'code') return openCode(destination, open, parts);
  const { name, line } = destination;
  const source = open.audit.sources.find((each) => each.name === name);
  if (source?.kind === 'document') return openCode({ kind: 'code', path: name, tree: 'after', line }, open, parts);
  if (source) await parts.documents.show(name, textOf(source), line);
}

async function openCode(place: InCode, open: OpenAudit, parts: PlaceParts): Promise<void> {
  const side = place.tree === 'before' ? 'old' : 'new';
  const rowIn = (file: DiffFile): number | undefined =>
    fileRows(file).find((row) => isOnSide(row, side) && row[side] === place.line)?.line;
  const { files } = readDiff(open.capture.snapshot).diff;
  const index = files.findIndex((file) => pathOn(file, side) === place.path && (!place.line || rowIn(file)));
  if (index < 0) return openCaptured(place, open, parts);

  const review = await reviewOf(open, parts);
  if (review.narrowed) await parts.editors.narrow(review, undefined);
  const entry = review.abridged.files[index];
  const line = entry && rowIn(entry.file);
  await (line ? goToLine(review, line, parts.editors) : parts.editors.show(review, entry && { entry }));
}

async function reviewOf(open: OpenAudit, { reviews, hosts }: PlaceParts): Promise<Review> {
  const folder = folderOf(open);
  const loaded = [reviews.current, ...reviews.loadedKeys.map((key) => reviews.ifLoaded(key))].find(
    (review) => review?.reading.capture.snapshot.id === open.audit.snapshot && review.folder === folder,
  );
  if (loaded) return loaded;
  const options = { request: configuredSettings(folder), started: performance.now() };
  return reviews.add(await readCapture(open.capture, options, hosts.for(folder)), open.audit.selection);
}

async function openCaptured({ path, tree, line }: InCode, open: OpenAudit, parts: PlaceParts): Promise<void> {
  const { capture } = open;
  const trees = new TreeReader(capture, parts.hosts.for(folderOf(open)));
  const entry = await trees.entry(tree === 'before' ? 'old' : 'new', path);
  if (!('bytes' in entry)) throw new Refusal('context_unavailable', `${path} cannot be read from the snapshot.`);
  const root = capture.repository?.workTree;
  const onDisk = root !== undefined && entry.kind === 'file' && vscode.Uri.joinPath(vscode.Uri.file(root), path);
  if (!onDisk || !(await stillHolds(onDisk, entry.bytes)))
    return parts.documents.show(`${path} (as audited)`, decodeText(entry.bytes), line ?? 1);
  const row = (line ?? 1) - 1;
  await vscode.commands.executeCommand('vscode.open', onDisk, { selection: new vscode.Range(row, 0, row, 0) });
}
