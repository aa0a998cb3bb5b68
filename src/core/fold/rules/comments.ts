// A long new comment shows only its first paragraph, unless anything in it asks to be read.
import { runsWhere } from '../../common/collections.ts';
import { count, truncate } from '../../common/words.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { commentRuns, isChanged } from '../../syntax/queries.ts';
import { commentText, isCommentForTools } from '../../syntax/signals.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import type { Draft, Fold } from './draft.ts';

type Comment = readonly [Line, ...Line[]];

const WARNING =
  /\b(?:TODO|FIXME|XXX|HACK|BUG|SAFETY|SECURITY|NB)\b|\b(?:warning|important|note|caution|danger\w*|beware|careful|do not|don't|never|must|deprecated|insecure|unsafe|panics)\b/i;
const TAG = /^\s*(?:@\w+|:\w+[^:]*:)/;
const MAX_OPENING_LENGTH = 40;

export function foldLongComments({ files }: AnalyzedDiff, draft: Draft): void {
  if (isMostlyComments(files)) return;
  for (const { comment, fold } of files.flatMap((file) => file.found(findLongComments)))
    if (comment.every(draft.isFree)) draft.fold(fold);
}

export function findLongComments({ new: source }: FileSyntax): { comment: Comment; fold: Fold }[] {
  return (source.language ? source.hunks.flatMap(commentRuns) : []).flatMap((comment) => {
    const mayFold = comment.length > MIN_FOLDED_LINES && comment.every(isChanged) && comesWithCode(comment);
    const fold = mayFold && !mustBeRead(comment) && foldRest(comment);
    return fold ? { comment, fold } : [];
  });
}

function isMostlyComments(files: readonly FileSyntax[]): boolean {
  let lead = 0;
  for (const { language, changedLines } of files.flatMap((file) => [file.old, file.new]))
    for (const { isTrivial, kind } of language ? changedLines : []) if (!isTrivial) lead += kind === 'comment' ? 1 : -1;
  return lead > 0;
}

/** A new comment on old code is all that changes there, so it stays. */
function comesWithCode(comment: Comment): boolean {
  const [{ hunkSide, index, endsIn, unit }] = comment;
  const end = index + comment.length;
  const below = hunkSide.lines.slice(end, end + 3).find(({ kind }) => kind !== 'blank');
  return !!((endsIn === 'docstring' && unit?.parent?.head) || below)?.isChanged;
}

/** The comment warns, is an edit of an earlier one, or is read by a program. */
function mustBeRead(comment: Comment): boolean {
  const [{ source, endsIn, unit }] = comment;
  const isEdit = (line: Line): boolean => /\w/.test(commentText(line)) && !!line.similarLine;
  const mayReadDocstrings = (): boolean => source.text?.includes(source.language?.docstringVariable ?? '') ?? true;
  // A framework makes help, routes and tools out of the docstrings of what it decorates.
  const isData = endsIn === 'docstring' && (!!unit?.parent?.decorators.length || mayReadDocstrings());
  return isData || comment.some((line) => isCommentForTools(line) || WARNING.test(commentText(line)) || isEdit(line));
}

function foldRest(comment: Comment): Fold | undefined {
  const [first, ...others] = runsWhere(comment, (line) => /[\p{L}\d]/u.test(commentText(line).replace('<p>', '')));
  const firstTag = first?.findIndex((line) => TAG.test(commentText(line))) ?? 0;
  const end = first?.[firstTag < 0 ? first.length - 1 : firstTag - 1];
  if (!first || !end) return undefined;
  // The line that closes the comment stays, or the code below would seem to be inside it.
  const closer = comment.findLast(({ startsIn, endsIn }) => startsIn && !endsIn);
  if (comment.at(-1)?.endsIn || (closer && (closer !== comment.at(-1) || commentText(closer) !== ''))) return undefined;
  const paragraphs = [first.filter(({ index }) => index > end.index), ...others];
  if (paragraphs.flat().length < MIN_FOLDED_LINES) return undefined;
  const lines = comment.filter((line) => line.index > end.index && line !== closer);
  return { lines, detail: `goes on with ${describeParagraphs(paragraphs)}` };
}

/** Says how the next paragraph starts, how many follow it, and which tags there are. */
function describeParagraphs(paragraphs: readonly (readonly Line[])[]): string {
  const [next, ...others] = paragraphs.flatMap(([line]) =>
    line && !TAG.test(commentText(line)) ? commentText(line).trim() : [],
  );
  const tags = new Set(paragraphs.flat().flatMap((line) => TAG.exec(commentText(line))?.[0].trim() ?? []));
  const more = others.length > 0 && count(others.length, 'more paragraph');
  return [next && `"${truncate(next, MAX_OPENING_LENGTH)}"`, more, ...tags].filter(Boolean).join(', ');
}
