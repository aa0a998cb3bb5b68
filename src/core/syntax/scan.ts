// Strings and comments in a hunk that has no whole file around it.
import type { Lexicon } from '../languages/language.ts';
import type { Region } from './tokens.ts';

export interface Scan {
  readonly regions: readonly Region[];
  /** The hunk starts or ends inside a string, which takes a guess to tell. */
  readonly guessed: boolean;
}

interface Open {
  readonly kind: 'string' | 'comment';
  /** Finds the end, from a position inside. */
  readonly end: RegExp;
}

const BLOCK_COMMENT: Open = { kind: 'comment', end: /\*\//g };
const NEVER = '(?!)';
const openers = new WeakMap<Lexicon, RegExp>();

export function scan(lines: readonly string[], firstLine: number, lexicon: Lexicon): Scan {
  const regions: Region[] = [];
  const inherited = firstLine > 1 ? openAtStart(lines, lexicon) : undefined;
  let open = inherited && { ...inherited, startLine: firstLine - 1, startColumn: 0 };
  const opener = openerOf(lexicon);

  lines.forEach((text, index) => {
    const line = firstLine + index;
    for (let at = 0; at <= text.length;) {
      if (open) {
        const end = findEnd(open.end, text, at);
        if (end < 0) return;
        regions.push({
          kind: open.kind,
          startLine: open.startLine,
          startColumn: open.startColumn,
          endLine: line,
          endColumn: end,
        });
        [open, at] = [undefined, end];
      }
      opener.lastIndex = at;
      const match = opener.exec(text);
      if (!match) return;
      const { comment, block, short, heredoc } = match.groups ?? {};
      const start = { startLine: line, startColumn: match.index };
      at = comment === undefined ? match.index + match[0].length : text.length;
      if (comment !== undefined || short !== undefined) {
        regions.push({ kind: short === undefined ? 'comment' : 'string', ...start, endLine: line, endColumn: at });
      } else if (heredoc !== undefined) {
        const word = lexicon.heredoc?.exec(heredoc)?.[1] ?? '';
        open = { kind: 'string', end: new RegExp(`^\\s*${word}\\b`, 'g'), ...start };
        return;
      } else {
        open = { ...(block === undefined ? quoted(match[0]) : BLOCK_COMMENT), ...start };
      }
    }
  });
  if (open)
    regions.push({
      kind: open.kind,
      startLine: open.startLine,
      startColumn: open.startColumn,
      endLine: firstLine + lines.length,
      endColumn: 0,
    });
  return { regions, guessed: inherited?.kind === 'string' || (firstLine > 1 && open?.kind === 'string') };
}

function openerOf(lexicon: Lexicon): RegExp {
  const { lineComment, blockComments, short, longQuotes = [], heredoc } = lexicon;
  const anyOf = (length: number): string => longQuotes.filter((quote) => quote.length === length).join('|') || NEVER;
  const parts = [
    `(?<comment>${lineComment?.source ?? NEVER})`,
    `(?<block>${blockComments ? '/\\*' : NEVER})`,
    `(?<heredoc>${heredoc?.source ?? NEVER})`,
    ...[anyOf(3), `(?<short>${short.source})`, anyOf(1)],
  ];
  const opener = openers.get(lexicon) ?? new RegExp(parts.join('|'), 'g');
  openers.set(lexicon, opener);
  return opener;
}

function quoted(quote: string): Open {
  return { kind: 'string', end: new RegExp(`\\\\.|${quote}`, 'g') };
}

function findEnd(end: RegExp, text: string, from: number): number {
  end.lastIndex = from;
  for (let match; (match = end.exec(text));) if (!match[0].startsWith('\\')) return end.lastIndex;
  return -1;
}

/** A hunk starts inside a comment or string if the first mark it holds looks like the end of one. */
function openAtStart(lines: readonly string[], { blockComments, longQuotes = [], short }: Lexicon): Open | undefined {
  const filled = lines.map((line) => line.trim()).filter((line) => line !== '');
  if (blockComments) {
    const mark = filled.map((line) => /\/\*|\*\//.exec(line.replace(new RegExp(short, 'g'), ''))?.[0]).find(Boolean);
    if (mark === '*/' || (mark === undefined && filled.every((line) => /^\*(?: |$)/.test(line)))) return BLOCK_COMMENT;
  }
  for (const [index, line] of filled.entries()) {
    const quote = longQuotes.find((each) =>
      (each.length > 1 || each === '`' ? line : line.replace(new RegExp(short, 'g'), '')).includes(each),
    );
    if (quote === undefined) continue;
    const [before = '', after = '', ...more] = line.split(quote);
    if (more.length % 2 === 1) return undefined;
    if (quote.length === 1 && /\/\/|#/.test(before)) continue;
    const leadsIn = /[=(,:[+]\s*\w{0,8}$|\breturn\s*$/.test(before || (filled[index - 1] ?? '').replace(/\w$/, '$&.'));
    const isLastWord = /^(?:[;,)\]}.]|$)/.test(after);
    return isLastWord && !(leadsIn && after === '') ? quoted(quote) : undefined;
  }
  return undefined;
}
