// Every document that Abridge serves. The query says what it is; the path only gives it a name and a language.
import * as vscode from 'vscode';
import * as z from 'zod';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { SCHEME } from './ids.ts';

export const LANGUAGE = 'abridge';
export const READING_DOCUMENTS: vscode.DocumentSelector = { scheme: SCHEME, language: LANGUAGE };

const review = z.string();
const file = z.coerce.number().int().min(0);
const addressSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('reading'), review, file: file.optional() }),
  z.object({ kind: z.literal('omission'), review, omission: z.string() }),
  /** A changed file by its index, or any other by its path. */
  z.object({
    kind: z.literal('captured'),
    review,
    file: file.optional(),
    path: z.string().optional(),
    side: z.enum(['old', 'new']),
  }),
  /** Carries a status badge in the tree, and has no content. */
  z.object({ kind: z.literal('entry'), review, status: z.string() }),
]);
export type Address = z.infer<typeof addressSchema>;

export function toUri(address: Address, name: string): vscode.Uri {
  const fields = Object.entries(address).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(fields.map(([key, value]): [string, string] => [key, String(value)])).toString();
  return vscode.Uri.from({ scheme: SCHEME, path: pathFor(name), query });
}

/** It titles a tab. A patch can name any path, such as "//host/../x". */
export function pathFor(name: string): string {
  const segments = escapeLabel(name)
    .split('/')
    .filter((segment) => !/^\.{0,2}$/.test(segment));
  return `/${segments.join('/')}`;
}

export function fromUri(uri: vscode.Uri): Address | undefined {
  if (uri.scheme !== SCHEME) return undefined;
  return addressSchema.safeParse(Object.fromEntries(new URLSearchParams(uri.query))).data;
}

export function isReadingOf(review: string, uri: vscode.Uri): boolean {
  const address = fromUri(uri);
  return address?.kind === 'reading' && address.review === review;
}
