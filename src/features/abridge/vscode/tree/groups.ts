// The ways to group a review's files in the tree: by chapter, by commit, or by the prompt that made them.
import { groupBy } from '../../../../core/common/collections.ts';
import { truncate } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Review } from '../reviews/review.ts';

export const GROUPINGS = ['chapter', 'commit', 'prompt'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface FileGroup {
  readonly title: string;
  readonly entries: readonly FileEntry[];
}

/** A file that several commits or prompts touched is in each. One group alone is not worth a row, so it gives none. */
export function groupFiles(review: Review, entries: readonly FileEntry[], grouping: Grouping): FileGroup[] {
  const wanted = new Set(entries);
  const group = { chapter: byChapter, commit: byCommit, prompt: byPrompt }[grouping];
  const groups = group(review)
    .map(({ title, entries: own }) => ({
      title: escapeLabel(title),
      entries: own.filter((entry) => wanted.has(entry)),
    }))
    .filter((each) => each.entries.length > 0);
  const placed = new Set(groups.flatMap((each) => each.entries));
  const rest = entries.filter((entry) => !placed.has(entry));
  if (groups.length === 0) return [];
  return rest.length > 0 ? [...groups, { title: `No ${grouping} is known`, entries: rest }] : groups;
}

function byChapter({ reading: { whole }, hasOverview }: Review): FileGroup[] {
  const chapters = whole.chapters.filter(({ kind }) => kind !== 'mechanical');
  return hasOverview && chapters.length > 1
    ? chapters.map(({ title, entries }, at) => ({ title: `${at + 1} ${title}`, entries }))
    : [];
}

function byCommit({ reading: { whole, commits = [] }, pathsByCommit }: Review): FileGroup[] {
  return commits.map(({ id, subject }) => {
    const paths = new Set(pathsByCommit?.get(id ?? ''));
    return {
      title: subject,
      entries: whole.order.filter(({ file }) => paths.has(file.path) || paths.has(file.oldPath ?? '')),
    };
  });
}

function byPrompt({ reading: { whole }, provenance }: Review): FileGroup[] {
  const lookup = provenance?.found?.lookup;
  const made = whole.order.flatMap((entry) =>
    entry.hunks.flatMap(({ id }) => lookup?.getHunkTurns(id) ?? []).map(({ turn }) => ({ turn, entry })),
  );
  const byTurn = groupBy(made, ({ turn }) => turn.id);
  return [...(lookup?.turns.values() ?? [])].map(({ turn }) => ({
    title: truncate(turn.prompt?.replace(/\s+/g, ' ') ?? 'A turn with no prompt', 100),
    entries: [...new Set(byTurn.get(turn.id)?.map(({ entry }) => entry))],
  }));
}
