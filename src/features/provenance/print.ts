// Lines are compared by a number, so that no file's text outlives the record that held it.

/** 53 bits, of a text without its whitespace, since a formatter often runs after an edit. Undefined for a blank one. */
export function printOf(text: string): number | undefined {
  let [low, high, isBlank] = [0x811c9dc5, 0x9e3779b9, true];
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

export function printsOf(lines: readonly string[]): number[] {
  return lines.flatMap((line) => printOf(line) ?? []);
}
