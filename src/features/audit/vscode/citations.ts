// Opens a cited line: in the reading diff if that holds it, and otherwise in the file as it was captured.
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { fileRows, isOnSide, sidePath, type DiffFile } from '../../../core/diff/model.ts';
import { decodeText } from '../../../core/diff/text.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { matchesCaptured, rowRange, toWorkTreeUri } from '../../abridge/vscode/workbench/documents.ts';
import { readFoldSettings } from '../../abridge/vscode/workbench/settings.ts';
import { readCapture } from '../../reading/folding.ts';
import { readDiff } from '../../reading/reading.ts';
import { TreeReader } from '../../snapshot/trees.ts';
import { getSourceText } from '../sources.ts';
import type { OpenAudit } from '../store.ts';
import type { AuditDestination } from '../view/messages.ts';
import { getFolder } from './auditor.ts';

type CodeLocation = Omit<Extract<AuditDestination, { kind: 'code' }>, 'kind'>;

export async function openCitation(cited: AuditDestination, open: OpenAudit, services: SharedServices): Promise<void> {
  if (cited.kind === 'code') return openCode(cited, open, services);
  const { name, line } = cited;
  const source = open.audit.sources.find((each) => each.name === name);
  if (source?.kind === 'document') return openCode({ path: name, tree: 'after', line }, open, services);
  if (source) await services.documents.show(name, getSourceText(source), line);
}

async function openCode({ path, tree, line }: CodeLocation, open: OpenAudit, services: SharedServices): Promise<void> {
  const { editors, hosts, documents } = services;
  const side = tree === 'before' ? 'old' : 'new';
  const findDiffLine = (file: DiffFile): number | undefined =>
    fileRows(file).find((row) => isOnSide(row, side) && row[side] === line)?.line;
  const { files } = readDiff(open.capture.snapshot).diff;
  const index = files.findIndex((file) => sidePath(file, side) === path && (!line || findDiffLine(file)));
  if (index >= 0) {
    const review = await loadReview(open, services);
    if (review.narrowed) await editors.narrow(review, undefined);
    const entry = review.abridged.files[index];
    const diffLine = entry && findDiffLine(entry.file);
    await (diffLine ? editors.goToLine(review, diffLine) : editors.show(review, entry && { entry }));
    return;
  }

  const entry = await new TreeReader(open.capture, hosts.for(getFolder(open))).readEntry(side, path);
  if (!('bytes' in entry)) throw new Refusal('context_unavailable', `${path} cannot be read from the snapshot.`);
  const onDisk = entry.kind === 'file' && toWorkTreeUri(open.capture, path);
  if (!onDisk || !(await matchesCaptured(onDisk, entry.bytes)))
    await documents.show(`${path} (as audited)`, decodeText(entry.bytes), line ?? 1);
  else await vscode.commands.executeCommand('vscode.open', onDisk, { selection: rowRange((line ?? 1) - 1) });
}

async function loadReview(open: OpenAudit, { reviews, hosts }: SharedServices): Promise<Review> {
  const folder = getFolder(open);
  const loaded = [reviews.current, ...reviews.listLoaded()].find(
    (review) => review?.reading.capture.snapshot.id === open.audit.snapshot && review.folder === folder,
  );
  if (loaded) return loaded;
  const options = { request: readFoldSettings(folder), started: performance.now() };
  return reviews.add(await readCapture(open.capture, options, hosts.for(folder)), open.audit.selection);
}
