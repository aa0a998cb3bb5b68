// Turns the blobs of a file that is not UTF-8 into text.
import { memoized } from '../../core/common/collections.ts';
import { SIDES } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { asBuffer, decodeText } from '../../core/diff/text.ts';
import { splitSections } from './similarity.ts';
import type { Snapshot } from './snapshot.ts';

/** Returns a file's text as UTF-8, or undefined unless that encodes back to the same bytes and so hides no difference. */
export async function toUtf8(bytes: Uint8Array, encoding: string): Promise<Buffer | undefined> {
  const { decode, encode, encodingExists } = await import('iconv-lite');
  if (!encodingExists(encoding)) return undefined;
  const text = decode(bytes, encoding, { stripBOM: false });
  const isExact = Buffer.from(encode(text, encoding, { addBOM: false })).equals(bytes);
  return isExact && !/[\0\p{Cs}]/u.test(text) ? Buffer.from(text.replace(/^\ufeff/, '')) : undefined;
}

/** The encoding of each blob whose rows were decoded, by its id. */
export const listEncodings = memoized(({ bytes, trees }: Snapshot): ReadonlyMap<string, string> => {
  const isDecoded = (diff: Buffer): boolean => SIDES.some((side) => diff.includes(`\n${side} encoding `));
  const sections = trees && isDecoded(asBuffer(bytes)) ? splitSections(asBuffer(bytes)).filter(isDecoded) : [];
  const sides = sections
    .flatMap((section) => parseDiff(decodeText(section)).files)
    .flatMap((file) => [file.old, file.new]);
  return new Map(sides.flatMap(({ blob, encoding }) => (blob && encoding ? [[blob, encoding]] : [])));
});
