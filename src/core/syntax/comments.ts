// What the lines of a comment say, and whether a tool might read them.
import type { Line } from './model.ts';
import { isDirective } from './signals.ts';

const MARKS = /^\s*(?:\/\/[/!]?|#+:?|\/\*+|\*+(?!\/)|[rR]?"""|[rR]?''')? ?|\s*(?:\*+\/|"""|''')?\s*$/g;
/** A doctest, a code block, a command's option, YAML, or a tag other than the usual documentation's. */
const STRUCTURED =
  /^\s*(?:>>>|```|~~~|---|--?[a-z]|\+\w|[Uu]sage:|@(?!(?:param|returns?|throws|exception|see|author|since|template|example|link|var|property|description|brief)\b))/;

/** Without the marks that make it a comment. */
export function wordsOf({ row }: Line): string {
  return row.text.replace(MARKS, '');
}

export function isForTools(line: Line): boolean {
  return isDirective(line) || STRUCTURED.test(wordsOf(line));
}
