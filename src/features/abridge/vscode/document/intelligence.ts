// Hover and Go to Definition, answered by the real file. A file that has changed since would answer about other code.
import * as vscode from 'vscode';
import { memoized } from '../../../../core/common/collections.ts';
import type { DiffFile } from '../../../../core/diff/model.ts';
import { capturedFile, type CapturedFile } from '../../../snapshot/captured-file.ts';
import type { Hosts } from '../hosts.ts';
import { stillHolds, uriOnDisk } from '../on-disk.ts';
import type { Review } from '../review.ts';
import { READING_DOCUMENTS } from '../uris.ts';
import type { Editors } from './editors.ts';

interface RealPlace {
  readonly uri: vscode.Uri;
  readonly position: vscode.Position;
  /** From the file's line to the reading diff's row. */
  readonly back: (range: vscode.Range | undefined) => vscode.Range | undefined;
}

const MARKER_WIDTH = 1;

export function registerIntelligence(editors: Editors, hosts: Hosts): vscode.Disposable {
  const capturedOf = memoized((review: Review) =>
    memoized((file: DiffFile): Promise<CapturedFile | undefined> =>
      capturedFile(review.reading.capture, file, 'new', hosts.for(review.folder)).catch(() => undefined),
    ),
  );

  const realPlace = async (
    document: vscode.TextDocument,
    { line, character }: vscode.Position,
  ): Promise<RealPlace | undefined> => {
    const open = editors.lookUp(document);
    const row = open?.rendered.rows[line];
    if (!open || row?.kind !== 'line' || row.row.kind === 'removed') return undefined;
    const { text } = document.lineAt(line);
    // Columns do not hold in a row that was shortened or has characters spelled out.
    const isVerbatim = text.slice(MARKER_WIDTH) === row.row.text.replace(/\r$/, '');
    const uri = uriOnDisk(open.review, row.entry.file);
    if (!isVerbatim || !uri || character < MARKER_WIDTH) return undefined;
    const captured = await capturedOf(open.review)(row.entry.file);
    if (!captured?.whole || !(await stillHolds(uri, captured.bytes))) return undefined;
    // Opening it starts its language's extension.
    await vscode.workspace.openTextDocument(uri);
    const position = new vscode.Position(row.row.new - 1, character - MARKER_WIDTH);
    const back: RealPlace['back'] = (range) =>
      range?.isSingleLine
        ? new vscode.Range(line, range.start.character + MARKER_WIDTH, line, range.end.character + MARKER_WIDTH)
        : undefined;
    return { uri, position, back };
  };
  const ask = async <T>(command: string, place: RealPlace | undefined): Promise<T[]> =>
    place ? vscode.commands.executeCommand<T[]>(command, place.uri, place.position) : [];

  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(READING_DOCUMENTS, {
      async provideHover(document, position) {
        const place = await realPlace(document, position);
        const hovers = await ask<vscode.Hover>('vscode.executeHoverProvider', place);
        const contents = hovers.flatMap((hover) => hover.contents);
        return contents.length > 0 ? new vscode.Hover(contents, place?.back(hovers[0]?.range)) : undefined;
      },
    }),
    vscode.languages.registerDefinitionProvider(READING_DOCUMENTS, {
      async provideDefinition(document, position) {
        const place = await realPlace(document, position);
        const found = await ask<vscode.Location | vscode.LocationLink>('vscode.executeDefinitionProvider', place);
        return found.map((each) =>
          'targetUri' in each
            ? { ...each, originSelectionRange: place?.back(each.originSelectionRange) }
            : { targetUri: each.uri, targetRange: each.range },
        );
      },
    }),
  );
}
