// Serves the bytes of reading diffs, omissions and captured files.
import * as vscode from 'vscode';
import { errorMessage } from '../../../../core/common/errors.ts';
import { omittedBytes } from '../../../../core/reading/omission.ts';
import { readCapturedFile, TreeReader } from '../../../snapshot/trees.ts';
import type { ContentProviders, EntryPoints } from '../entry.ts';
import type { Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';
import { fromUri, isReadingUri, type DocumentAddress } from '../workbench/documents.ts';
import type { Hosts } from '../workbench/git.ts';

export function createFileSystem(
  { context, reviews, hosts }: SharedServices,
  { filesChanged }: EntryPoints,
): ContentProviders['files'] {
  context.subscriptions.push(
    reviews.onDidChangeText(({ key }) => {
      const changed = vscode.workspace.textDocuments.filter(({ uri }) => isReadingUri(uri, key));
      filesChanged.fire(changed.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
    }),
  );

  const load = async (uri: vscode.Uri): Promise<{ bytes: Uint8Array | undefined; mtime: number }> => {
    const address = fromUri(uri);
    if (!address) throw vscode.FileSystemError.FileNotFound(uri);
    try {
      const review = await reviews.get(address.review);
      const mtime = address.kind === 'reading' ? review.modifiedTime : 0;
      return { mtime, bytes: await readContent(review, address, hosts) };
    } catch (error) {
      throw vscode.FileSystemError.Unavailable(errorMessage(error));
    }
  };
  return {
    async stat(uri) {
      const { bytes, mtime } = await load(uri);
      return { type: vscode.FileType.File, ctime: 0, mtime, size: bytes?.length ?? 0 };
    },
    async readFile(uri) {
      const { bytes } = await load(uri);
      if (!bytes) throw vscode.FileSystemError.FileNotFound(uri);
      return bytes;
    },
  };
}

async function readContent(review: Review, address: DocumentAddress, hosts: Hosts): Promise<Uint8Array | undefined> {
  const { abridged, capture } = review.reading;
  if (address.kind === 'reading') return Buffer.from(review.findDocument(address).text);
  if (address.kind === 'omission') {
    const omission = review.findWholeOmission(address.omission);
    return omission && omittedBytes(abridged.diff, omission);
  }
  if (address.kind !== 'captured') return undefined;
  const host = hosts.for(review.folder);
  const entry = abridged.files[address.file ?? -1];
  if (entry) return (await readCapturedFile(capture, entry.file, address.side, host)).bytes;
  const found = await new TreeReader(capture, host).readEntry(address.side, address.path ?? '');
  return found.kind === 'file' ? found.bytes : undefined;
}
