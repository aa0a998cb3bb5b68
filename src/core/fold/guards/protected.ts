// Finds the lines that no author may hide, unless they are proved to be a repeat or a move.
import { flatMap, groupBy, memoized } from '../../common/collections.ts';
import { findChanges } from '../../diff/pairs.ts';
import { isProsePath } from '../../languages/paths.ts';
import { ANY_IMPORT, BLOCK_COMMENT_WORD } from '../../languages/spelling.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { withAncestors } from '../../syntax/queries.ts';
import { directiveText, isPartOfAssertion, skipsTest } from '../../syntax/signals.ts';

interface Protection {
  readonly line: Line;
  readonly guard?: string;
  /** The line is protected as a directive, unless its marker quotes this. */
  readonly directive?: string;
}

export const RISKY_IMPORT = 'import with an effect or a new meaning';

export function findProtectedLines(syntax: FileSyntax): Protection[] {
  const silenced = findSilencedLines(syntax);
  const replacing = findAssertionReplacements(syntax);
  // In a language with no table, no import can be shown to be routine.
  const isUnreadImport = ({ source, row }: Line): boolean =>
    !source.language && ANY_IMPORT.test(row.text) && !isProsePath(source.file.path);
  // An added assertion is a changed one if it replaces an assertion's line or joins an existing assertion.
  const altersAssertion = (line: Line): boolean =>
    replacing.has(line) ||
    (isPartOfAssertion(line) &&
      withAncestors(line.unit).some(({ head }) => !head.isChanged && isPartOfAssertion(head)));

  const protect = (line: Line): Protection | undefined => {
    if (line.kind === 'blank') return undefined;
    if (isUnreadImport(line)) return { line, guard: RISKY_IMPORT };
    if (silenced.has(line) || BLOCK_COMMENT_WORD.test(line.row.text))
      return { line, guard: 'code turned into a comment, or back' };
    const directive = directiveText(line);
    if (skipsTest(line)) return { line, directive, guard: 'skipped test' };
    const isAssertion = line.source.side === 'old' ? isPartOfAssertion(line) : altersAssertion(line);
    if (isAssertion) return { line, directive, guard: 'removed or changed assertion' };
    return directive ? { line, directive } : undefined;
  };
  return [...syntax.old.changedLines, ...syntax.new.changedLines].map(protect).filter((each) => each !== undefined);
}

/** Finds the added lines that an assertion became, or that stand in the place of one in a change that did not grow. */
function findAssertionReplacements(syntax: FileSyntax): Set<Line | undefined> {
  const replacing = new Set<Line | undefined>();
  for (const { removed, added } of flatMap(syntax.old.hunks, ({ hunk }) => findChanges(hunk))) {
    const assertions = removed.map((row) => syntax.lineAt(row) as Line).filter(isPartOfAssertion);
    for (const { similarLine } of assertions) replacing.add(similarLine);
    if (assertions.length > 0 && added.length <= removed.length)
      for (const row of added) replacing.add(syntax.lineAt(row));
  }
  return replacing;
}

/** Finds changed code that stands on the file's other side as a comment, and that comment. */
export const findSilencedLines = memoized((syntax: FileSyntax): ReadonlySet<Line> => {
  const old = syntax.old.changedLines.filter((line) => !line.isTrivial);
  const current = syntax.new.changedLines.filter((line) => !line.isTrivial);
  return new Set([findQuoted(old, current), findQuoted(current, old), findNewEnds(old), findNewEnds(current)].flat());
});

/** Finds the code among `lines` that a comment among `others` spells out, and those comments. */
function findQuoted(lines: readonly Line[], others: readonly Line[]): Line[] {
  const comments = groupBy(lines.length > 0 ? others : [], readComment);
  const quoted = (comments.size > 0 ? lines : []).filter(
    (line) => line.kind === 'code' && listForms(line).some((form) => comments.has(form)),
  );
  return [...quoted, ...flatMap([...new Set(flatMap(quoted, listForms))], (form) => comments.get(form) ?? [])];
}

/** Lists a line's text with its comment and without. */
function listForms({ row, code, hasComment }: Line): string[] {
  return (hasComment ? [row.text, code.map(({ text }) => text).join('')] : [row.text]).map(removeSpaces);
}

function readComment({ hasComment, tokens }: Line): string | undefined {
  const comment = hasComment ? tokens.findLast(({ kind }) => kind === 'comment') : undefined;
  return comment && removeSpaces(comment.text.replace(/^\s*(?:\/\/+|#+|--|\/?\*+|"""|''')|(?:\*\/|"""|''')\s*$/g, ''));
}

function removeSpaces(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Finds the ends of each block comment that was opened or closed around lines that do not change. */
function findNewEnds(lines: readonly Line[]): Line[] {
  const inBlocks = lines.filter((line) => line.kind === 'comment' && (line.startsIn ?? line.endsIn));
  return [...new Set(inBlocks.flatMap(({ unit }) => unit ?? []))]
    .filter(({ own }) => own.some((line) => !line.isChanged && /[;{)]\s*$/.test(line.row.text)))
    .flatMap(({ own }) => [...own.slice(0, 1), ...own.slice(-1)]);
}
