// The only text that is kept from a transcript: short excerpts, with secrets masked.
import { truncate } from '../../../core/common/words.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';

const PROMPT_LENGTH = 2000;
const SUMMARY_LENGTH = 180;
const RESULT_LENGTH = 300;
/** This much text beyond the cut is masked too, so that a secret across the cut is seen whole. A private key fits. */
const MARGIN = 8192;
// eslint-disable-next-line no-control-regex -- a terminal's colours start with the escape character
const COLOURS = /\x1b\[[0-9;?]{0,20}[A-Za-z]/g;

/** Copies a string, because V8 keeps a whole string alive for as long as any slice of it lives. */
export function copyString(text: string): string {
  return Buffer.from(text).toString();
}

export function promptExcerpt(text: string): string {
  return copyString(truncate(maskSecrets(text.trim().slice(0, PROMPT_LENGTH + MARGIN)), PROMPT_LENGTH));
}

export function summaryExcerpt(text: string): string {
  const masked = maskSecrets(text.slice(0, SUMMARY_LENGTH + MARGIN));
  return copyString(truncate(masked.replace(/[\s\p{Cc}]+/gu, ' ').trim(), SUMMARY_LENGTH));
}

export function resultExcerpt(text: string): string {
  const masked = maskSecrets(text.slice(-RESULT_LENGTH - MARGIN).replace(COLOURS, '')).trim();
  if (masked.length <= RESULT_LENGTH) return copyString(masked);
  return copyString(`…${masked.slice(1 - RESULT_LENGTH).replace(/^[\udc00-\udfff]/, '')}`);
}

export function labelExcerpt(text: string, maxLength = 120): string {
  return truncate(maskSecrets(text.slice(0, 2000)).replace(/\s+/g, ' ').trim(), maxLength);
}
