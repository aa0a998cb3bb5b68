// The ways to group a review's hunks in the tree: by chapter, by commit, or by the prompt that made them.
import { groupBy } from '../../../../core/common/collections.ts';
import { truncate } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { toFilePart, type FilePart } from '../../../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import { nameChapter } from '../../../reading/overview.ts';
import type { Review } from '../reviews/review.ts';

export const GROUPINGS = ['chapter', 'commit', 'prompt'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface FileGroup {
  readonly title: string;
  readonly parts: readonly FilePart[];
}

/** What several commits or prompts touched is in each. One chapter alone is not worth a row, so it gives no group. */
export function groupFiles(review: Review, entries: readonly FileEntry[], grouping: Grouping): FileGroup[] {
  const wanted = new Set(entries);
  const listGroups = { chapter: byChapter, commit: byCommit, prompt: byPrompt }[grouping];
  const groups = listGroups(review)
    .map(({ title, parts }) => ({ title: escapeLabel(title), parts: parts.filter(({ entry }) => wanted.has(entry)) }))
    .filter(({ parts }) => parts.length > 0);
  const placed = new Set(groups.flatMap(({ parts }) => parts.flatMap(({ entry, hunks }) => [entry, ...hunks])));
  const rest = entries.flatMap((entry) => {
    const hunks = entry.hunks.filter((hunk) => !placed.has(hunk));
    return !placed.has(entry) || hunks.some((hunk) => review.abridged.needsReading(hunk))
      ? toFilePart(entry, hunks)
      : [];
  });
  return groups.length > 0 && rest.length > 0 ? [...groups, { title: `No ${grouping} is known`, parts: rest }] : groups;
}

function byChapter({ reading: { whole }, hasOverview }: Review): FileGroup[] {
  const { chapters } = whole.facts;
  const parts = groupBy(whole.parts, ({ chapter }) => chapter);
  return hasOverview && chapters.filter(({ kind }) => kind !== 'mechanical').length > 1
    ? chapters.map((chapter, index) => ({
        title: `${index + 1} ${nameChapter(chapter)}`,
        parts: parts.get(index) ?? [],
      }))
    : [];
}

function byCommit({ reading: { whole, commits = [] }, pathsByCommit }: Review): FileGroup[] {
  return commits.map(({ id, subject }) => {
    const paths = new Set(pathsByCommit?.get(id ?? ''));
    const entries = whole.order.filter(({ file }) => paths.has(file.path) || paths.has(file.oldPath ?? ''));
    return { title: subject, parts: entries.map((entry) => toFilePart(entry)) };
  });
}

function byPrompt({ reading: { whole }, provenance }: Review): FileGroup[] {
  const lookup = provenance?.found?.lookup;
  const made = whole.order.flatMap((entry) =>
    entry.hunks.flatMap((hunk) => (lookup?.getHunkTurns(hunk.id) ?? []).map(({ turn }) => ({ turn, entry, hunk }))),
  );
  const byTurn = groupBy(made, ({ turn }) => turn.id);
  return [...(lookup?.turns.values() ?? [])].map(({ turn }) => ({
    title: truncate(turn.prompt?.replace(/\s+/g, ' ') ?? 'A turn with no prompt', 100),
    parts: [...groupBy(byTurn.get(turn.id) ?? [], ({ entry }) => entry)].map(([entry, own]) =>
      toFilePart(entry, [...new Set(own.map(({ hunk }) => hunk))]),
    ),
  }));
}
