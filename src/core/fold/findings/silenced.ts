// Code that was turned into a comment, and comments that were turned into code.
import { groupBy } from '../../common/collections.ts';
import { fileRole } from '../../languages/paths.ts';
import type { Line } from '../../syntax/model.ts';
import { isChanged } from '../../syntax/queries.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';
import { silencedCode } from '../guards/protected.ts';
import { ownerOf, within, type Changes } from './changes.ts';
import type { Fact } from './finding.ts';

export function silencedFacts({ lines, input: { syntax } }: Changes): Fact[] {
  const silenced = silencedCode(syntax.passages);
  return [...lines].flatMap(([file, changed]) => {
    if (fileRole(file.path) === 'docs') return [];
    const isSilenced = (line: Line): boolean => silenced.has(line);
    if (!changed.old.some(isSilenced) && !changed.new.some(isSilenced)) return [];
    const switchedAmong = (some: readonly Line[], opposite: readonly Line[]): Line[] => {
      // Code that stands on both sides was neither switched off nor on.
      const standing = new Set(opposite.map(({ row }) => row.text.trim()));
      // A comment in another hunk is an example that happens to match.
      const commented = groupBy(opposite.filter(isSilenced), (line) =>
        line.code === line.tokens ? undefined : line.passage.hunk,
      );
      const quotesIn = new Map([...commented].map(([hunk, comments]) => [hunk, quoteTest(comments)]));
      return some
        .filter(isSilenced)
        .filter((line) =>
          line.kind === 'code'
            ? !standing.has(line.row.text.trim()) && quotesIn.get(line.passage.hunk)?.(line)
            : opensAroundCode(line),
        );
    };
    const switched = [...switchedAmong(changed.old, changed.new), ...switchedAmong(changed.new, changed.old)];
    return [...groupBy(switched, ({ passage }) => passage).values()].map((group): Fact => {
      const [line] = group;
      const isOff = (line.kind === 'code') === (line.passage.side === 'old');
      const what = group.some(isPartOfAssertion) ? 'assertion' : 'code';
      const text = (isOff ? `${what} turned into a comment` : 'comment turned into code') + within(ownerOf(line));
      return { kind: 'silenced', file, row: line.row, text };
    });
  });
}

/** Returns whether one of these lines' comments holds a line's code. */
function quoteTest(lines: readonly Line[]): (line: Line) => boolean {
  const packed = (some: Line['tokens']): string => some.map(({ text }) => text.replace(/\s/g, '')).join('');
  const comments = lines.map(({ tokens }) => packed(tokens.filter(({ kind }) => kind === 'comment')));
  // Nearly always the code is all that a comment says, which spares a search.
  const bodies = new Set(comments.map((comment) => comment.replace(/^(?:\/\/+|#+|--|\/?\*+)|\*\/$/g, '')));
  const all = comments.join('\n');
  return ({ code }) => bodies.has(packed(code)) || all.includes(packed(code));
}

/** Both ends of a block comment are new, or gone, and what is between them is not. */
function opensAroundCode(line: Line): boolean {
  const { own = [] } = line.unit ?? {};
  const last = own.at(-1);
  const isBare = /^\s*(?:\/\*|"""|'''|=begin)\s*$/.test(line.row.text);
  return own[0] === line && isBare && !!last && isChanged(last) && own.some((each) => !isChanged(each));
}
