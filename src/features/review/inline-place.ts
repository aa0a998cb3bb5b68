// Finds where a comment can stand in a forge's diff. A forge refuses a whole review for one line that it does not show.
import { contains, isChange, isOnSide, sidePath, type Diff, type Row } from '../../core/diff/model.ts';
import { makeFence } from '../../core/reading/markdown.ts';
import type { InlineComment, LinePlace } from '../../platform/forge/forge.ts';
import type { PlacedThread } from './review-store.ts';

const FORGE_CONTEXT = 3;
const SUGGESTION = /^ *(?:`{3,}|~{3,}) *suggestion\b/m;

/** `onForge` is the change as the forge aligns it. Returns undefined if the comment has to go in the review's body. */
export function findInlinePlace(
  onForge: Diff,
  { topic, place: { entry, lines, rows }, comments }: PlacedThread,
): Omit<InlineComment, 'body'> | undefined {
  if (!entry || !lines || !topic.lines || entry.file.status === 'typechange') return undefined;
  const { side, anchor } = topic.lines;
  const [file, again] = onForge.files.filter(
    (each) =>
      sidePath(each, side) === sidePath(entry.file, side) && each.status !== (side === 'old' ? 'added' : 'deleted'),
  );
  if (!file || again || file.content !== 'text') return undefined;
  // A patch may have more context than the forge shows.
  const shown = file.hunks
    .map(({ rows: all }) =>
      all.filter((row, at) => isOnSide(row, side) && contains(lines, row[side]) && isNear(all, at)),
    )
    .find(({ length }) => length === lines.end - lines.start + 1);
  const first = shown?.[0];
  const last = shown?.at(-1);
  if (!shown || !first || !last || rows.length === 0) return undefined;
  // A suggestion replaces its lines, so it must not stand on others than it was written for.
  const isAsWritten = side === 'new' && shown.map(({ text }) => text).join('\n') === anchor.lines.join('\n');
  if (!isAsWritten && comments.some(({ body }) => SUGGESTION.test(body))) return undefined;
  return { path: file.path, ...(first !== last && { start: toPlace(first) }), end: toPlace(last) };
}

/** Returns the Markdown that proposes `code` in place of a comment's lines. With no code, it proposes to delete them. */
export function formatSuggestion(code: string): string {
  const fence = makeFence(code, 3);
  return `${fence}suggestion\n${code === '' ? '' : code.replace(/\n?$/, '\n')}${fence}`;
}

function isNear(rows: readonly Row[], at: number): boolean {
  return rows.slice(Math.max(0, at - FORGE_CONTEXT), at + FORGE_CONTEXT + 1).some(isChange);
}

/** An unchanged line counts as new. */
function toPlace(row: Row): LinePlace {
  return row.kind === 'removed' ? { side: 'old', line: row.old } : { side: 'new', line: row.new };
}
