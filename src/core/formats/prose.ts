// Markdown and other prose. A line is named by its heading, and only a plain paragraph may be wrapped again.
import type MarkdownIt from 'markdown-it';
import { runsWhere } from '../common/collections.ts';
import type { Span } from '../diff/model.ts';
import type { Atom, NamedSpan, Outline } from '../syntax/outline.ts';

interface Heading {
  readonly line: number;
  readonly text: string;
}

interface Blocks {
  readonly headings: readonly Heading[];
  readonly paragraphs: readonly Span[];
}

const MARKDOWN = /\.(?:md|mdx|mdc|markdown)$/i;
const FRONT_MATTER = /^\ufeff?(---|\+\+\+)\r?\n[^]*?\n\1(?=\r?\n|$)/;
/** The marks of quotations and lists that a line starts with. */
const PREFIX = /^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t])))*[ \t]*/;
/** To some tool, a line that starts like this is more than text: a directive, a table's row, a formula or an import. */
const NOT_RUNNING_TEXT = /^(?:[:!?$<{%|=~@#+/.]|\[[!^]|\[[^\]]*\]:|import |export |[\w-]+(?:::|: ))| \+$/;
const UNDERLINE = /^([-=~^"'`#*+])\1{2,}\s*$/;
/** AsciiDoc's marks around a block whose lines are kept as they are. */
const VERBATIM_FENCE = /^(?:([-.+/_])\1{3,}|`{3}|\|={3,})/;

export async function outlineProse(path: string, text: string, needsAtoms: boolean): Promise<Outline> {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const { headings, paragraphs } = MARKDOWN.test(path)
    ? await findMarkdownBlocks(text)
    : findPlainBlocks(lines, path.endsWith('.adoc'));
  const names = headings.map(({ line, text }, index): NamedSpan => ({
    start: line,
    end: (headings[index + 1]?.line ?? lines.length + 1) - 1,
    name: text,
  }));
  return { names, atoms: needsAtoms ? readProseAtoms(lines, paragraphs) : undefined };
}

let markdownParser: Promise<MarkdownIt> | undefined;

async function findMarkdownBlocks(text: string): Promise<Blocks> {
  markdownParser ??= import('markdown-it').then(({ default: Parser }) => new Parser({ html: true }));
  const parser = await markdownParser;
  const tokens: ReturnType<typeof parser.parse> = [];
  const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, '')).replace(/^\ufeff/, '');
  parser.block.parse(body.replaceAll('\r\n', '\n'), parser, {}, tokens);
  const headings: Heading[] = [];
  const paragraphs: Span[] = [];
  tokens.forEach(({ type, map }, index) => {
    const [from = 0, to = 0] = map ?? [];
    if (type === 'heading_open') headings.push({ line: from + 1, text: tokens[index + 1]?.content ?? '' });
    if (type === 'paragraph_open') paragraphs.push({ start: from + 1, end: to });
  });
  return { headings, paragraphs };
}

/** In reStructuredText, AsciiDoc and plain text, only lines that are not indented or fenced count as a paragraph. */
function findPlainBlocks(lines: readonly string[], isAsciiDoc: boolean): Blocks {
  const headings: Heading[] = [];
  const plain = new Set<number>();
  let fence: string | undefined;
  lines.forEach((text, index) => {
    const mark = isAsciiDoc || text.startsWith('```') ? VERBATIM_FENCE.exec(text)?.[0] : undefined;
    const isHeading = isAsciiDoc ? /^[=#]+ \S/.test(text) : isUnderline(lines[index + 1], text);
    if (mark && (fence ?? mark) === mark) fence = fence ? undefined : mark;
    else if (fence) return;
    else if (isHeading) headings.push({ line: index + 1, text: text.replace(/^[=#]+ /, '').trim() });
    else if (/^\S/.test(text) && !UNDERLINE.test(text)) plain.add(index + 1);
  });
  const runs = runsWhere(
    lines.map((_, index) => index + 1),
    (line) => plain.has(line),
  );
  // An attribute such as `[source]` makes the lines under it verbatim.
  const paragraphs = runs.filter(([first]) => !/^(?:\[.*\]\s*$|>>> )/.test(lines[first - 1] ?? ''));
  return { headings, paragraphs: paragraphs.map((run) => ({ start: run[0], end: run[0] + run.length - 1 })) };
}

function isUnderline(text = '', title = ''): boolean {
  return UNDERLINE.test(text) && /^\w/.test(title) && text.trim().length >= title.trim().length;
}

function readProseAtoms(lines: readonly string[], paragraphs: readonly Span[]): Atom[] {
  const atoms: Atom[] = [];
  const add = (text: string, line: number, continues: boolean): void => {
    atoms.push({ text, place: '', line, continues });
  };
  let next = 1;
  const addExactly = (end: number): void => {
    for (; next <= end; next++) add(`\n${lines[next - 1]}`, next, false);
  };
  for (const { start, end } of paragraphs) {
    addExactly(start - 1);
    const texts = lines.slice(start - 1, end).map((text) => text.replace(PREFIX, ''));
    // What follows a directive or stands between dollar signs may have a syntax of its own.
    if (texts.some((text) => NOT_RUNNING_TEXT.test(text.replace(/^[\w-]+: /, '')))) continue;
    for (const text of texts) {
      const prefix = PREFIX.exec(lines[next - 1] ?? '')?.[0] ?? '';
      // Such a line may be an item or a field of its own.
      const isOwnLine = next === start ? prefix !== '' : /[^ \t>]/.test(prefix) || NOT_RUNNING_TEXT.test(text);
      if (isOwnLine) add(`\n${prefix}`, next, next > start);
      // Two spaces or a backslash at the end break the line. Inside a code span, every space counts.
      const words = text.replace(/(?<! ) $/, '').replace(/\\$/, '\\\n');
      words.split(/(?<! ) (?! )/).forEach((word, index) => add(word, next, isOwnLine || index > 0 || next > start));
      next++;
    }
  }
  addExactly(lines.length);
  return atoms;
}
