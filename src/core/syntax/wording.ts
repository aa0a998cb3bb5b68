// Lines that read the same are tokenised once and share all that is worked out from their text. Half of a diff's lines are repeats.
import type { Language } from '../languages/language.ts';
import { tokenize, type Region, type Token } from './tokens.ts';

export interface LineTokens {
  readonly tokens: readonly Token[];
  /** Without comments. */
  readonly code: readonly Token[];
  readonly indent: number;
  /** Nothing but brackets and separators. */
  readonly isTrivial: boolean;
  readonly answers: unknown[];
}

/** Longer lines are data or minified code, and are kept as one token. */
export const MAX_TOKENISED_LENGTH = 5000;
const TAB_WIDTH = 4;

let questions = 0;

/** `compute` may look at a line's text and tokens, what it starts and ends in, its language and whether that was parsed. */
export function perWording<Line extends { readonly wording: LineTokens }, T>(
  compute: (line: Line) => T,
): (line: Line) => T {
  const slot = questions++;
  return (line) => (line.wording.answers[slot] ??= compute(line)) as T;
}

export type WordingOf = (text: string, line: number, regions: readonly Region[]) => LineTokens;

export class Wordings {
  private readonly byKind = new Map<string, Map<string, LineTokens>>();

  in(language: Language | undefined, isParsed: boolean): WordingOf {
    const kind = `${language?.grammar} ${isParsed}`;
    const known = this.byKind.get(kind) ?? new Map<string, LineTokens>();
    this.byKind.set(kind, known);
    return (text, line, regions) => {
      let key = text;
      for (const { kind, startLine, startColumn, endLine, endColumn } of regions)
        key += `\n${kind}${startLine === line ? startColumn : ''}-${endLine === line ? endColumn : ''}`;
      let wording = known.get(key);
      if (!wording) known.set(key, (wording = readWording(text, line, regions)));
      return wording;
    };
  }
}

function readWording(text: string, line: number, regions: readonly Region[]): LineTokens {
  const tokens: readonly Token[] =
    text.length > MAX_TOKENISED_LENGTH ? [{ text, kind: 'string', at: 0 }] : tokenize(text, line, regions);
  const hasComment = regions.length > 0 && tokens.some(({ kind }) => kind === 'comment');
  return {
    tokens,
    code: hasComment ? tokens.filter(({ kind }) => kind !== 'comment') : tokens,
    indent: indentOf(text),
    isTrivial: tokens.every(({ kind, text }) => kind === 'symbol' && text.length === 1 && '()[]{},;'.includes(text)),
    answers: new Array<unknown>(questions),
  };
}

function indentOf(text: string): number {
  let width = 0;
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) width += text[at] === ' ' ? 1 : TAB_WIDTH;
  return width;
}
