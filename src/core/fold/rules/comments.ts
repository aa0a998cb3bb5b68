// A long new comment shows its first paragraph, unless anything in it asks to be read.
import { flatMap, runsWhere } from '../../common/collections.ts';
import { count, truncate } from '../../common/words.ts';
import { pairedRow } from '../../diff/pairs.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import { isForTools, wordsOf } from '../../syntax/comments.ts';
import type { HunkSide, Line, Syntax } from '../../syntax/model.ts';
import { commentRunsIn, isChanged, isTrivial } from '../../syntax/queries.ts';
import type { Draft, RuleInput } from './rule.ts';

const WARNING =
  /\b(?:TODO|FIXME|XXX|HACK|BUG|SAFETY|SECURITY|NB)\b|\b(?:warning|important|note|caution|danger\w*|beware|careful|do not|don't|never|must|deprecated|insecure|unsafe|panics)\b/i;
const TAG = /^\s*(?:@\w+|:\w+[^:]*:)/;
const MAX_OPENING_LENGTH = 40;

export function longComments({ syntax }: RuleInput, draft: Draft): void {
  const passages = syntax.passages.filter(({ language }) => language);
  if (isMostlyComments(passages)) return;
  for (const run of flatMap(passages, (passage) => (passage.side === 'new' ? commentRunsIn(passage) : [])))
    if (run.every(draft.isFree) && comesWithCode(run) && !isRead(run, syntax)) foldRest(run, draft);
}

/** A new comment on old code is all that changes there. */
function comesWithCode(run: readonly [Line, ...Line[]]): boolean {
  const [{ passage, index, endsIn, unit }] = run;
  const below = passage.lines.slice(index + run.length, index + run.length + 3).find(({ kind }) => kind !== 'blank');
  const subject = (endsIn === 'docstring' && unit?.parent?.head) || below;
  return !!subject && isChanged(subject);
}

function isMostlyComments(passages: readonly HunkSide[]): boolean {
  const changed = flatMap(passages, ({ lines }) => lines.filter((line) => isChanged(line) && !isTrivial(line)));
  return changed.filter(({ kind }) => kind === 'comment').length > changed.length / 2;
}

/** It warns, it is an edit of an earlier one, or a program reads it. */
function isRead(run: readonly [Line, ...Line[]], syntax: Syntax): boolean {
  const [{ passage, endsIn, unit }] = run;
  const isEdit = (line: Line): boolean => /\w/.test(wordsOf(line)) && !!pairedRow(passage.hunk, line.row);
  // A framework makes help, routes and tools out of the docstrings of what it decorates.
  const isData =
    endsIn === 'docstring' &&
    (!!unit?.parent?.decorators.length || (syntax.source(passage.file, 'new').text ?? '__doc__').includes('__doc__'));
  return isData || run.some((line) => isForTools(line) || WARNING.test(wordsOf(line)) || isEdit(line));
}

function foldRest(run: readonly Line[], draft: Draft): void {
  const [first, ...others] = runsWhere(run, (line) => /[\p{L}\d]/u.test(wordsOf(line).replace('<p>', '')));
  const opening = first?.findIndex((line) => TAG.test(wordsOf(line))) ?? 0;
  const end = first?.[opening < 0 ? first.length - 1 : opening - 1];
  if (!first || !end) return;
  // The line that closes the comment stays, or the code below would seem to be inside it.
  const closer = run.findLast(({ startsIn, endsIn }) => startsIn && !endsIn);
  if (run.at(-1)?.endsIn || (closer && (closer !== run.at(-1) || wordsOf(closer) !== ''))) return;
  const rest = run.filter((line) => line.index > end.index && line !== closer);
  const paragraphs = [first.filter(({ index }) => index > end.index), ...others];
  const detail = `goes on with ${topicsOf(paragraphs)}`;
  if (paragraphs.flat().length >= MIN_FOLDED_LINES) draft.fold(rest, { detail });
}

/** How its next paragraph starts, how many follow, and its tags. */
function topicsOf(paragraphs: readonly (readonly Line[])[]): string {
  const [next, ...others] = paragraphs.flatMap(([line]) =>
    line && !TAG.test(wordsOf(line)) ? wordsOf(line).trim() : [],
  );
  const tags = new Set(paragraphs.flat().flatMap((line) => TAG.exec(wordsOf(line))?.[0].trim() ?? []));
  const more = others.length > 0 && count(others.length, 'more paragraph');
  return [next && `"${truncate(next, MAX_OPENING_LENGTH)}"`, more, ...tags].filter(Boolean).join(', ');
}
