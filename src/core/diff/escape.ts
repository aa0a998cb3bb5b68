// One diff line must stay one row and never act on a terminal, so views spell such characters out.
import { encodeText } from './text.ts';

/** Controls, format and direction characters, line separators, fillers, and bytes that are not UTF-8. */
const UNSEEN = /(?!\t)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const anyScript = (names: string): string => `[${names.replace(/(\w+) ?/g, '\\p{sc=$1}')}]`;
const JOINING = anyScript('Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh');
const UNSPACED = anyScript('Thai Laoo Khmr Mymr');
/** Each of these only shapes the letter or the emoji beside it. */
const SPELLING = new RegExp(
  [
    String.raw`(?<=\p{Extended_Pictographic})\ufe0f|(?<=[\d#*])\ufe0f(?=\u20e3)`,
    String.raw`(?<=\p{Extended_Pictographic}\ufe0f?|\p{Emoji_Modifier})\u200d(?=\p{Extended_Pictographic})`,
    String.raw`(?<=${JOINING}\p{Mn}?)[\u200c\u200d]`,
    String.raw`(?<=${UNSPACED})[\u200b-\u200d](?=${UNSPACED})`,
    String.raw`(?<=(?=\p{L})\p{sc=Mong})[\u180b-\u180f]|(?<=\p{sc=Han})[\ufe00-\ufe02\u{e0100}-\u{e011f}]`,
  ].join('|'),
  'uy',
);
const PLAIN_ASCII = /^[\t -~]*$/;

export interface Escaped {
  readonly text: string;
  /** Where the spelled-out characters are in `text`: start and exclusive end. */
  readonly marks: readonly (readonly [number, number])[];
}

export function escapeLine(line: string): Escaped {
  if (PLAIN_ASCII.test(line)) return { text: line, marks: [] };
  const marks: [number, number][] = [];
  let growth = 0;
  const text = line.replace(UNSEEN, (character: string, at: number) => {
    SPELLING.lastIndex = at;
    if (SPELLING.test(line)) return character;
    const spelled = spell(character);
    marks.push([at + growth, at + growth + spelled.length]);
    growth += spelled.length - character.length;
    return spelled;
  });
  return { text, marks };
}

/** Escapes a path, a ref or any other outside text that goes into a label. */
export function escapeLabel(text: string): string {
  return escapeLine(text).text.replaceAll('\t', '‹TAB›');
}

export function hasUnseenCharacters(line: string): boolean {
  return escapeLine(line.replace(/\r$/, '')).marks.length > 0;
}

function spell(character: string): string {
  if (character === '\r') return '‹CR›';
  if (character === '\n') return '‹LF›';
  if (character === '\x1b') return '‹ESC›';
  if (/[\udc80-\udcff]/u.test(character)) return `‹0x${encodeText(character).toString('hex').toUpperCase()}›`;
  return `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`;
}

/** Control sequences are escaped for a pipe too, since a terminal may be at its end. */
export function escapeForTerminal(line: string): string {
  if (PLAIN_ASCII.test(line)) return line;
  return escapeLine(line.replace(/\r$/, '')).text + (line.endsWith('\r') ? '\r' : '');
}
