// Long texts as compressed parts that are named by their content, so that versions of one text share most of them.
import fs from 'node:fs/promises';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { digest } from '../../core/common/digest.ts';
import { OWNER_ONLY, type ContentStore } from './content-store.ts';
import { writeAtomically } from './records.ts';

const [gzip, gunzip] = [promisify(zlib.gzip), promisify(zlib.gunzip)];
const MIN_PART_BYTES = 4096;
const LINE_FEED = 0x0a;

/** Returns the parts' names, in order. One that is there but damaged is written again. */
export function saveParts(shelf: ContentStore, bytes: Uint8Array): Promise<string[]> {
  return Promise.all(
    split(bytes).map(async (part) => {
      const name = digest(part).slice(0, 32);
      const stored = await loadPart(shelf, name).catch(() => undefined);
      if (!stored?.equals(part))
        await writeAtomically(shelf.folderOf(name), await gzip(part, { level: 3 }), OWNER_ONLY);
      return name;
    }),
  );
}

export async function loadParts(shelf: ContentStore, names: readonly string[]): Promise<Buffer> {
  return Buffer.concat(await Promise.all(names.map((name) => loadPart(shelf, name))));
}

async function loadPart(shelf: ContentStore, name: string): Promise<Buffer> {
  const part = await gunzip(await fs.readFile(shelf.folderOf(name)));
  await shelf.markUsed(name);
  return part;
}

/** A line's own text decides whether a part ends with it, so an edit elsewhere moves no cut. There are 30 to 60. */
function split(bytes: Uint8Array): Uint8Array[] {
  const usual = Math.max(MIN_PART_BYTES, 2 ** Math.floor(Math.log2(bytes.length / 32)));
  const parts: Uint8Array[] = [];
  let [start, lineStart, hash] = [0, 0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    hash = Math.imul(hash ^ byte, 0x01000193);
    if (byte !== LINE_FEED) continue;
    if ((hash >>> 8) % usual <= at - lineStart && at - start >= usual / 4)
      parts.push(bytes.subarray(start, (start = at + 1)));
    [lineStart, hash] = [at + 1, 0];
  }
  return start < bytes.length ? [...parts, bytes.subarray(start)] : parts;
}
