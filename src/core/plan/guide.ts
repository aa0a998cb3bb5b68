// What a plan says besides its folds. None of it is checked, so it is always shown with its author.
import { groupBy } from '../common/collections.ts';
import type { Span } from '../diff/model.ts';
import type { Author } from './plan.ts';

export interface Guide {
  readonly by: Author;
  readonly summary?: string;
  /** Diff lines that a person should look at. They are never folded. */
  readonly notes: readonly { readonly line: number; readonly text: string }[];
  readonly chapters: readonly GuideChapter[];
  /** A rule's fold is undone if it holds one of these diff lines. */
  readonly unfolded: readonly number[];
}

export interface GuideChapter {
  readonly title: string;
  readonly summary: string;
  /** Diff lines. The chapter has the hunks that they lie in. */
  readonly lines: readonly number[];
}

export const GUIDE_LIMITS = { notes: 20, chapters: 20, title: 80, sentence: 300, summary: 800 };

export function hasContent({ summary, notes, chapters, unfolded }: Guide): boolean {
  return !!summary || notes.length + chapters.length + unfolded.length > 0;
}

/** The result gives the index of the chapter that has most of a hunk's lines, so that a hunk is in one at most. */
export function chapterFinder(chapters: readonly GuideChapter[]): (span: Span) => number | undefined {
  const owners: (number | undefined)[] = [];
  chapters.forEach(({ lines }, index) => {
    for (const line of lines) owners[line] ??= index;
  });
  return ({ start, end }) => {
    const votes = groupBy(owners.slice(start, end + 1), (owner) => owner);
    return [...votes].sort(([one, a], [other, b]) => b.length - a.length || one - other)[0]?.[0];
  };
}

/** Returns "model, unchecked". */
export function describeUnchecked(by: Author): string {
  return `${by}, unchecked`;
}
