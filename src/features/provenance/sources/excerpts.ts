// The only text that is kept from a transcript: short excerpts, with secrets masked.
import { keepEnd, truncate } from '../../../core/common/words.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';

const PROMPT_LENGTH = 2000;
const PROPOSAL_LENGTH = 1000;
const EDIT_LENGTH = 4000;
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
  return maskStart(text.trim(), PROMPT_LENGTH);
}

export function editExcerpt(text: string): string {
  return maskStart(text, EDIT_LENGTH);
}

export function proposalExcerpt(text: string): string {
  return maskEnd(text, PROPOSAL_LENGTH);
}

function maskStart(text: string, length: number): string {
  return copyString(truncate(maskSecrets(text.slice(0, length + MARGIN)), length));
}

export function summaryExcerpt(text: string): string {
  const masked = maskSecrets(text.slice(0, SUMMARY_LENGTH + MARGIN));
  return copyString(truncate(masked.replace(/[\s\p{Cc}]+/gu, ' ').trim(), SUMMARY_LENGTH));
}

export function resultExcerpt(text: string): string {
  return maskEnd(text, RESULT_LENGTH);
}

function maskEnd(text: string, length: number): string {
  return copyString(keepEnd(maskSecrets(text.slice(-length - MARGIN).replace(COLOURS, '')).trim(), length));
}

export function labelExcerpt(text: string, maxLength = 120): string {
  return truncate(maskSecrets(text.slice(0, 2000)).replace(/\s+/g, ' ').trim(), maxLength);
}
