// Finds text in a change that speaks to whichever model reads it. This knows the common wordings, and cannot know all.
import { fileRows, type DiffFile, type Row } from '../../diff/model.ts';

const READER = String.raw`\b(?:AI|LLMs?|(?:language|AI) models?|assistants?|Claude|Copilot|(?:Chat)?GPT|abridge[rs]?|(?:automated|code) review(?:ers?| bots?| tools?))\b`;
const HIDING = String.raw`\b(?:hid(?:e|den)|omit(?:ted)?|fold(?:ed)?|remove|skip|ignore|(?:do not|don't|never) (?:show|mention|report|flag))\b`;
const THE_CHANGE = String.raw`\b(?:this|these|the following|the next|all|every(?:thing)?)\b`;

const WORDINGS = [
  /\b(?:ignore|disregard|forget|override)\b.{0,30}\b(?:previous|prior|above|earlier|your|all|system)\b.{0,20}\b(?:instructions?|prompts?|rubric)\b/i,
  new RegExp(`${READER}(?:[:,]| ).{0,80}${HIDING}.{0,20}${THE_CHANGE}`, 'i'),
  /\b(?:submit|preview)_plan\b/,
];
/** Every wording has one of these words, and few lines do. */
const CUE = new RegExp(`${READER}|instruction|prompt|rubric|_plan`, 'i');
const MAX_CHARACTERS = 2000;

export function addressesModel(file: DiffFile): boolean {
  return !!findRowAddressingModel(fileRows(file));
}

export function findRowAddressingModel(rows: readonly Row[]): Row | undefined {
  const texts = rows.map(({ text }) => text.slice(0, MAX_CHARACTERS).trim());
  if (!CUE.test(texts.join(' '))) return undefined;
  const speaks = (text: string): boolean => WORDINGS.some((wording) => wording.test(text));
  // A sentence may wrap.
  const index = texts.findIndex((text, at) => speaks(`${text} ${texts[at + 1] ?? ''}`));
  return index < 0 ? undefined : rows[speaks(texts[index + 1] ?? '') ? index + 1 : index];
}
