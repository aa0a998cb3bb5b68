// Lines are compared by hash, so that no file's text is kept after its record has been read.
import { createHash } from 'node:crypto';

/** Returns a 53-bit hash, or undefined for blank text. It ignores whitespace, since a formatter often runs after an edit. */
export function hashText(text: string): number | undefined {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  let isBlank = true;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit <= 0x20 || unit === 0xfeff) continue;
    isBlank = false;
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x85ebca6b);
    high ^= high >>> 15;
  }
  return isBlank ? undefined : (high >>> 11) * 2 ** 32 + (low >>> 0);
}

export function hashLines(lines: readonly string[]): number[] {
  return lines.flatMap((line) => hashText(line) ?? []);
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
