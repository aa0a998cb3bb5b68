import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import { omittedBytes } from '../../../core/reading/omission.ts';
import type { FilesChanged } from '../../../hosts/vscode/entry/files.ts';
import { capturedFile } from '../../snapshot/captured-file.ts';
import { TreeReader } from '../../snapshot/trees.ts';
import type { Hosts } from './hosts.ts';
import type { Review } from './review.ts';
import type { Reviews } from './reviews.ts';
import { fromUri, isReadingOf, type Address } from './uris.ts';

export class SnapshotFiles {
  constructor(
    private readonly reviews: Reviews,
    private readonly hosts: Hosts,
  ) {}

  register(changed: FilesChanged): vscode.Disposable {
    return this.reviews.onDidChange(({ key }) => {
      const uris = vscode.workspace.textDocuments.map(({ uri }) => uri);
      changed(uris.filter((uri) => isReadingOf(key, uri)));
    });
  }

  stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    return this.serve(uri, async (review, address) => {
      const mtime = address.kind === 'reading' ? review.modifiedTime : 0;
      return {
        type: vscode.FileType.File,
        ctime: 0,
        mtime,
        size: (await this.contentOf(review, address))?.length ?? 0,
      };
    });
  }

  readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return this.serve(uri, (review, address) => this.contentOf(review, address));
  }

  private async serve<T>(
    uri: vscode.Uri,
    read: (review: Review, address: Address) => Promise<T | undefined>,
  ): Promise<T> {
    const address = fromUri(uri);
    let result: T | undefined;
    try {
      result = address && (await read(await this.reviews.get(address.review), address));
    } catch (error) {
      throw vscode.FileSystemError.Unavailable(errorMessage(error));
    }
    if (result === undefined) throw vscode.FileSystemError.FileNotFound(uri);
    return result;
  }

  private async contentOf(review: Review, address: Address): Promise<Uint8Array | undefined> {
    const { abridged, capture } = review.reading;
    if (address.kind === 'reading') return Buffer.from(review.documentFor(abridged.files[address.file ?? 0]).text);
    if (address.kind === 'omission') {
      const omission = review.omittedAs(address.omission);
      return omission && omittedBytes(abridged.diff, omission);
    }
    if (address.kind !== 'captured') return undefined;
    const host = this.hosts.for(review.folder);
    const entry = abridged.files[address.file ?? -1];
    if (entry) return (await capturedFile(capture, entry.file, address.side, host)).bytes;
    const found = await new TreeReader(capture, host).entry(address.side, address.path ?? '');
    return found.kind === 'file' ? found.bytes : undefined;
  }
}
