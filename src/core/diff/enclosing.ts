// Finds the lines that enclose a line, such as its function's heading, by indentation alone.
import { memoized } from '../common/collections.ts';

/** A file's lines from 0. Where only the hunks are known, the rest are holes. */
type FileLines = readonly (string | undefined)[];

const CLOSING = /^(?:[)\]}]|<\/|(?:end|fi|done|esac)\W*$)/;
/** Comments and directives are often not indented, whatever encloses them. */
const ASIDE = /^(?:#|\/\/)/;

/** The lines come trimmed, nearest first. A blank line is enclosed as the next other line is. */
export function findEnclosingLines(file: FileLines, line: number): string[] {
  const parents = findParents(file);
  let index = line - 1;
  while (file[index]?.trim() === '') index++;
  const found: string[] = [];
  for (let at = parents[index]; at !== undefined; at = parents[at]) found.push(file[at]?.trim() ?? '');
  return found;
}

const findParents = memoized((file: FileLines): (number | undefined)[] => {
  const open: { index: number; indent: number; text: string }[] = [];
  return Array.from(file, (line, index) => {
    if (line === undefined) open.length = 0;
    const text = line?.trim();
    if (!line || !text) return undefined;
    const indent = line.slice(0, line.indexOf(text)).replaceAll('\t', '    ').length;
    const isAside = ASIDE.test(text);
    const depth = open.findLastIndex(
      (above) => above.indent < indent || (above.indent === indent && continues(text, above.text)),
    );
    const parent = open[depth]?.index;
    if (!isAside) open.splice(depth + 1, Infinity, { index, indent, text });
    return parent;
  });
});

/** A closing line, or a brace on its own line, belongs to the heading that it is level with. */
function continues(text: string, above: string): boolean {
  const isClosed = CLOSING.test(above) && !above.startsWith(')') && !/[{[(]$/.test(above);
  return !isClosed && (text === '{' || CLOSING.test(text));
}
