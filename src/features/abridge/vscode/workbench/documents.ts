// The URIs of Abridge's documents, and helpers for any text document.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { escapeForTerminal, escapeLabel } from '../../../../core/diff/escape.ts';
import { SIDES } from '../../../../core/diff/model.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import { isImagePath } from '../../../../core/languages/paths.ts';
import type { Capture } from '../../../snapshot/capture.ts';
import { toUtf8 } from '../../../snapshot/encodings.ts';
import { SCHEME, TEXT_SCHEME } from '../ids.ts';
import { containsPath, listLocalFolders } from './git.ts';

export const LANGUAGE = 'abridge';
export const READING_DOCUMENTS: vscode.DocumentSelector = { scheme: SCHEME, language: LANGUAGE };
const EXPIRED_TEXT = 'This text was kept only until its window closed. Run its command again.';

const review = z.string();
const file = z.coerce.number().int().min(0).optional();
/** A URI's query says what the document is. Its path only gives it a name and a language. */
const addressSchema = z.discriminatedUnion('kind', [
  /** With a side, it is one column of a file's side-by-side view. */
  z.object({ kind: z.literal('reading'), review, file, side: z.enum(SIDES).optional() }),
  z.object({ kind: z.literal('omission'), review, omission: z.string() }),
  /** A changed file by its index, or any other by its path. */
  z.object({ kind: z.literal('captured'), review, file, path: z.string().optional(), side: z.enum(['old', 'new']) }),
  /** This one has no content. It carries a status badge in the tree. */
  z.object({ kind: z.literal('entry'), review, status: z.string() }),
]);
export type DocumentAddress = z.infer<typeof addressSchema>;

export function toUri(address: DocumentAddress, name: string): vscode.Uri {
  const fields = Object.entries(address).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(fields.map(([key, value]): [string, string] => [key, String(value)])).toString();
  // The editor's image preview refuses to load a URI that has a query, so an image's address is its first folder.
  if (address.kind === 'captured' && address.path === undefined && isImagePath(name))
    return vscode.Uri.from({ scheme: SCHEME, path: `/${query}${toUriPath(name)}` });
  return vscode.Uri.from({ scheme: SCHEME, path: toUriPath(name), query });
}

export function fromUri(uri: vscode.Uri): DocumentAddress | undefined {
  if (uri.scheme !== SCHEME) return undefined;
  const query = uri.query.includes('kind=') ? uri.query : uri.path.split('/')[1];
  return addressSchema.safeParse(Object.fromEntries(new URLSearchParams(query))).data;
}

/** The path titles a tab. It is cleaned because a patch can name any path, such as "//host/../x". */
function toUriPath(name: string): string {
  const segments = escapeLabel(name).split('/');
  return `/${segments.filter((segment) => !/^\.{0,2}$/.test(segment)).join('/')}`;
}

export function isReadingUri(uri: vscode.Uri, reviewKey: string): boolean {
  const address = fromUri(uri);
  return address?.kind === 'reading' && address.review === reviewKey;
}

export function isSameUri(a: vscode.Uri, b: vscode.Uri): boolean {
  return a.toString() === b.toString();
}

export function findOpenDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => isSameUri(document.uri, uri));
}

export function rowRange(first: number, last = first): vscode.Range {
  return new vscode.Range(first, 0, last, 0);
}

/** Returns undefined for a patch or a bare repository. Git gives real paths, and the workspace may be open through a link. */
export function toWorkTreeUri({ repository }: Capture, filePath: string): vscode.Uri | undefined {
  if (repository?.workTree === undefined) return undefined;
  const file = path.join(repository.workTree, filePath);
  const folder = listLocalFolders().find((each) => containsPath(resolveLinks(each), file));
  return vscode.Uri.file(folder ? path.join(folder, path.relative(resolveLinks(folder), file)) : file);
}

export function resolveLinks(folder: string): string {
  return fs.existsSync(folder) ? fs.realpathSync.native(folder) : folder;
}

/** Closes the tabs of a review's reading diff, or only those of its side-by-side views. */
export async function closeTabs(reviewKey: string, which: 'all' | 'side by side' = 'all'): Promise<void> {
  const isOwn = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff
      ? isReadingUri(input.modified, reviewKey)
      : which === 'all' && input instanceof vscode.TabInputText && isReadingUri(input.uri, reviewKey);
  await vscode.window.tabGroups.close(
    vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isOwn)),
    true,
  );
}

/** Unsaved edits count as a difference. Line ends do not, since git may convert them. */
export async function matchesCaptured(uri: vscode.Uri, captured: Uint8Array, encoding?: string): Promise<boolean> {
  const open = findOpenDocument(uri);
  const decode = async (bytes: Uint8Array): Promise<string> =>
    decodeText((encoding && (await toUtf8(bytes, encoding))) || bytes);
  const current = open?.isDirty
    ? open.getText()
    : await vscode.workspace.fs.readFile(uri).then(decode, () => undefined);
  return current?.replaceAll('\r\n', '\n') === decodeText(captured).replaceAll('\r\n', '\n');
}

/** Shows read-only text in a language with no grammar and no links, so that nothing it quotes can act. */
export class PlainDocuments implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();

  provideTextDocumentContent({ query }: vscode.Uri): string {
    return this.texts.get(query) ?? EXPIRED_TEXT;
  }

  /** The text opens beside the active editor. With a line to go to, it opens in place and has line numbers. */
  async show(title: string, text: string, line?: number): Promise<vscode.Uri> {
    const query = String(Date.now());
    // The editor would end a line at a lone carriage return, and so miscount the lines.
    this.texts.set(query, text.split('\n').map(escapeForTerminal).join('\n'));
    const uri = vscode.Uri.from({ scheme: TEXT_SCHEME, path: toUriPath(title), query });
    const opened = await vscode.workspace.openTextDocument(uri);
    const document = await vscode.languages.setTextDocumentLanguage(opened, TEXT_SCHEME);
    if (line === undefined) {
      await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preview: false });
      return uri;
    }
    const editor = await vscode.window.showTextDocument(document, { selection: rowRange(line - 1) });
    editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.On };
    return uri;
  }

  async close(uri: vscode.Uri): Promise<void> {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && isSameUri(input.uri, uri)),
    );
  }
}
