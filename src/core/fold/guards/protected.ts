// Lines that no author may hide, unless they are shown to be a true repeat or move.
import { flatMap, groupBy, memoized } from '../../common/collections.ts';
import type { Hunk, Row, Side } from '../../diff/model.ts';
import { findChanges, findPairs } from '../../diff/pairs.ts';
import { isProsePath } from '../../languages/paths.ts';
import type { HunkSide, Line } from '../../syntax/model.ts';
import { isChanged, isTrivial, unitsAround } from '../../syntax/queries.ts';
import { directiveOn, isPartOfAssertion, skipsTest } from '../../syntax/signals.ts';
import { perWording } from '../../syntax/wording.ts';
import type { Survey } from '../survey.ts';

/** Returns the name of the guard that protects a line, if one does. `quoted` is what a rule's marker says of it. */
export function protector({ syntax, imports }: Survey): (line: Line, quoted: string) => string | undefined {
  const riskyImports = new Set(imports.flatMap(({ verdict, lines }) => (verdict === 'risky' ? lines : [])));
  const silenced = silencedCode(syntax.passages);
  const replacingAssertions = memoized((hunk: Hunk): ReadonlySet<Row> => {
    const changes = findChanges(hunk).filter(({ removed }) => removed.some(wasAssertion));
    return new Set([
      ...flatMap(changes.length > 0 ? findPairs(hunk) : [], ({ removed, added }) =>
        wasAssertion(removed) ? [added] : [],
      ),
      ...flatMap(changes, ({ removed, added }) => (added.length <= removed.length ? added : [])),
    ]);
  });

  /** An added assertion is a changed one if it replaces an assertion's line or joins an existing assertion. */
  const altersAssertion = (line: Line): boolean => {
    if (replacingAssertions(line.passage.hunk).has(line.row)) return true;
    return (
      isPartOfAssertion(line) && unitsAround(line.unit).some(({ head }) => !isChanged(head) && isPartOfAssertion(head))
    );
  };
  const wasAssertion = (row: Row): boolean => {
    const line = syntax.of(row);
    return !!line && isPartOfAssertion(line);
  };

  return (line, quoted) => {
    if (line.kind === 'blank') return undefined;
    if (riskyImports.has(line) || isUnreadImport(line)) return 'import with an effect or a new meaning';
    if (silenced.has(line) || /^=(?:begin|end)\b/.test(line.row.text)) return 'code turned into a comment, or back';
    const directive = directiveOn(line);
    if (directive && !quoted.includes(directive)) return 'tool directive';
    if (skipsTest(line)) return 'skipped test';
    const isAssertion = line.passage.side === 'old' ? isPartOfAssertion(line) : altersAssertion(line);
    return isAssertion ? 'removed or changed assertion' : undefined;
  };
}

/** In a language with no table, no import can be shown to be routine. */
function isUnreadImport({ passage, row }: Line): boolean {
  return (
    !passage.language &&
    /^\s*(?:@?import|#import|#include|using|use|require|open|alias) +\S+(?: as \w+)?;?\s*$/.test(row.text) &&
    !isProsePath(passage.file.path)
  );
}

/** Changed code that stands on the other side of the same file as a comment, and that comment. */
export const silencedCode = memoized(findSilenced);

function findSilenced(passages: readonly HunkSide[]): ReadonlySet<Line> {
  const silenced = new Set<Line>();
  for (const inFile of groupBy(passages, ({ file }) => file).values()) {
    const changedOn = (side: Side): Line[] =>
      flatMap(inFile, (passage) =>
        passage.side === side ? passage.lines.filter((line) => isChanged(line) && !isTrivial(line)) : [],
      );
    const [old, current] = [changedOn('old'), changedOn('new')];
    const found = [quotedIn(old, current), quotedIn(current, old), enclosing(old), enclosing(current)];
    for (const lines of found) for (const line of lines) silenced.add(line);
  }
  return silenced;
}

/** The code among `lines` that a comment among `others` spells out, and those comments. */
function quotedIn(lines: readonly Line[], others: readonly Line[]): Line[] {
  const comments = groupBy(lines.length > 0 ? others : [], commentOn);
  const quoted = (comments.size > 0 ? lines : []).filter(
    (line) => line.kind === 'code' && formsOf(line).some((form) => comments.has(form)),
  );
  return [...quoted, ...flatMap([...new Set(flatMap(quoted, formsOf))], (form) => comments.get(form) ?? [])];
}

/** With its comment and without. */
const formsOf = perWording(({ row, code, tokens }: Line): readonly string[] =>
  (code === tokens ? [row.text] : [row.text, code.map(({ text }) => text).join('')]).map(withoutSpaces),
);

function commentOn({ code, tokens }: Line): string | undefined {
  const comment = code === tokens ? undefined : tokens.findLast(({ kind }) => kind === 'comment');
  return comment && withoutSpaces(comment.text.replace(/^\s*(?:\/\/+|#+|--|\/?\*+|"""|''')|(?:\*\/|"""|''')\s*$/g, ''));
}

function withoutSpaces(text: string): string {
  return text.replace(/\s+/g, '');
}

/** The ends of each block comment that was opened or closed around lines that do not change. */
function enclosing(lines: readonly Line[]): Line[] {
  const inBlocks = lines.filter((line) => line.kind === 'comment' && (line.startsIn ?? line.endsIn));
  return [...new Set(inBlocks.flatMap(({ unit }) => unit ?? []))]
    .filter(({ own }) => own.some((line) => !isChanged(line) && /[;{)]\s*$/.test(line.row.text)))
    .flatMap(({ own }) => [...own.slice(0, 1), ...own.slice(-1)]);
}
