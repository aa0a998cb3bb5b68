import { createHash } from 'node:crypto';

/** SHA-256 in hex. Each part is framed by its length, so ("ab", "c") and ("a", "bc") differ. */
export function digest(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${Buffer.byteLength(part)}:`).update(part);
  return hash.digest('hex');
}
