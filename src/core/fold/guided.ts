// Puts a plan's chapters, summary and notes beside what the rules found.
import { groupBy } from '../common/collections.ts';
import { contains, type Diff } from '../diff/model.ts';
import { chapterFinder, describeUnchecked, type Guide } from '../plan/guide.ts';
import type { Edit, Remark } from '../plan/plan.ts';
import type { ChangeFacts, Chapter } from '../reading/facts.ts';
import type { Finding } from '../reading/folds.ts';

/** A hunk, or a file that has none. */
interface Unit {
  readonly file: number;
  readonly hunk?: number;
}

export function toNoteRemarks({ by, notes }: Guide): Remark[] {
  return notes.map(({ line, text }) => ({ line, kind: 'note', text: `${describeUnchecked(by)}: ${text}` }));
}

export function toNoteFindings({ files }: Diff, remarks: readonly Remark[]): Finding[] {
  return remarks.flatMap(({ line, kind, text }) =>
    kind === 'note' ? { kind, file: files.findIndex(({ span }) => span && contains(span, line)), line, text } : [],
  );
}

/** Undoes the rules' folds that hold one of `lines`. The plan's own edits do not hide what it has unfolded. */
export function applyUnfolding(
  edits: readonly Edit[],
  planned: readonly Edit[],
  lines: readonly number[],
): { edits: readonly Edit[]; planned: readonly Edit[] } {
  if (lines.length === 0) return { edits, planned };
  const named = new Set(lines);
  const undone = new Set(edits.filter((edit) => edit.by === 'rule' && edit.lines.some((line) => named.has(line))));
  const shown = new Set([...undone].flatMap((edit) => edit.lines));
  return {
    edits: edits.filter((edit) => !undone.has(edit)),
    planned: planned
      .map((edit) => ({ ...edit, lines: edit.lines.filter((line) => !shown.has(line)) }))
      .filter((edit) => edit.lines.length > 0),
  };
}

export function applyGuide(diff: Diff, facts: ChangeFacts, guide: Guide): ChangeFacts {
  const summary = guide.summary ? { text: guide.summary, by: guide.by } : undefined;
  return { ...facts, summary, chapters: arrangeChapters(diff, facts.chapters, guide) };
}

/** Each hunk goes to exactly one chapter, and keeps its order from the rules. */
function arrangeChapters(diff: Diff, own: readonly Chapter[], { by, chapters }: Guide): Chapter[] {
  const findChapter = chapterFinder(chapters);
  const findOwner = ({ file, hunk }: Unit): number => {
    const span = hunk === undefined ? diff.files[file]?.span : diff.files[file]?.hunks[hunk]?.span;
    return (span && findChapter(span)) ?? chapters.length;
  };
  const units = own
    .flatMap(({ parts }) => parts)
    .flatMap(({ file, hunks = [...(diff.files[file]?.hunks.keys() ?? [])] }): Unit[] =>
      hunks.length > 0 ? hunks.map((hunk) => ({ file, hunk })) : [{ file }],
    );
  const byOwner = groupBy(units, findOwner);
  if ([...byOwner.keys()].every((owner) => owner === chapters.length)) return [...own];
  const headings = [...chapters.map(({ title, summary }) => ({ title, summary, by })), { title: 'Other changes' }];
  return headings.flatMap((heading, index): Chapter | [] => {
    const parts = [...groupBy(byOwner.get(index) ?? [], ({ file }) => file)].map(([file, all]) => {
      const hunks = all.flatMap(({ hunk }) => hunk ?? []).sort((a, b) => a - b);
      return hunks.length === diff.files[file]?.hunks.length ? { file } : { file, hunks };
    });
    return parts.length > 0 ? { ...heading, kind: 'code', parts } : [];
  });
}
