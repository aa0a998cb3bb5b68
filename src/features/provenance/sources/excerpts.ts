import { truncate } from '../../../core/common/words.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';

const PROMPT_LENGTH = 2000;
const SUMMARY_LENGTH = 180;
const RESULT_LENGTH = 300;
/** Masked along with what is kept, so that a secret across the cut is still seen whole. A private key fits. */
const MARGIN = 8192;
// eslint-disable-next-line no-control-regex -- a terminal's colours start with the escape character
const COLOURS = /\x1b\[[0-9;?]{0,20}[A-Za-z]/g;

/** A copy. V8 keeps the whole of a string alive for as long as any slice of it lives. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}

export function promptExcerpt(text: string): string {
  return detached(truncate(maskSecrets(text.trim().slice(0, PROMPT_LENGTH + MARGIN)), PROMPT_LENGTH));
}

export function summaryExcerpt(text: string): string {
  const masked = maskSecrets(text.slice(0, SUMMARY_LENGTH + MARGIN));
  return detached(truncate(masked.replace(/[\s\p{Cc}]+/gu, ' ').trim(), SUMMARY_LENGTH));
}

export function resultExcerpt(text: string): string {
  const masked = maskSecrets(text.slice(-RESULT_LENGTH - MARGIN).replace(COLOURS, '')).trim();
  if (masked.length <= RESULT_LENGTH) return detached(masked);
  return detached(`…${masked.slice(1 - RESULT_LENGTH).replace(/^[\udc00-\udfff]/, '')}`);
}
