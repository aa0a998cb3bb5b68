/** Stands in where a protocol refuses empty text and the turn cannot be left out. */
export const NOTHING_SAID = '(empty)';

export function isBlank(text: string): boolean {
  return text.trim() === '';
}

export function neverBlank(text: string): string {
  return isBlank(text) ? NOTHING_SAID : text;
}
