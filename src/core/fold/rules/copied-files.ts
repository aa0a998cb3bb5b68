// A new file that is mostly a copy of one in the base is shown against that source.
import { diffArrays } from 'diff';
import { count, truncate } from '../../common/words.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { countChangedLines, findWholeStatements } from '../../syntax/queries.ts';
import type { AnalyzedDiff, CopySource } from '../analyzed-diff.ts';
import type { Draft } from './draft.ts';

const MAX_DIFFERENCES = 1000;
const MAX_QUOTED_LENGTH = 200;

export function foldCopiedFiles({ files, copySources }: AnalyzedDiff, draft: Draft): void {
  for (const { new: source } of files) {
    const original = copySources.get(source.path);
    const lines = source.hunks[0]?.lines;
    if (original && lines?.every(draft.isFree)) foldSharedLines(original, lines, draft);
  }
}

function foldSharedLines({ path, text }: CopySource, lines: readonly Line[], draft: Draft): void {
  const own = lines.map(({ row }) => row.text);
  const parts = diffArrays(text.replace(/\n$/, '').split('\n'), own, { maxEditLength: MAX_DIFFERENCES }) ?? [];
  const numbersInSource = new Map<Line, number>();
  let [theirs, ours] = [1, 0];
  parts.forEach(({ added, removed, value }, index) => {
    const lacked = removed ? value.map((each) => each.trim()).filter(Boolean) : [];
    const next = lines[ours] ?? lines.at(-1);
    if (lacked.length > 0 && next) {
      const where = parts[index + 1]?.added ? 'instead' : ours < lines.length ? 'before this' : 'after this';
      const quoted = truncate(lacked.join(' ⏎ '), MAX_QUOTED_LENGTH);
      draft.remark(next, 'source', `${path}:${theirs} has ${count(lacked.length, 'line')} ${where}: ${quoted}`);
    }
    if (!added && !removed) value.forEach((_, at) => numbersInSource.set(lines[ours + at] as Line, theirs + at));
    if (!added) theirs += value.length;
    if (!removed) ours += value.length;
  });

  for (const piece of findWholeStatements([...numbersInSource.keys()].filter(draft.isFree))) {
    const [first, last] = [piece[0], piece.at(-1)].map((line) => line && numbersInSource.get(line));
    // What the same lines do in another file is not proved, so the file stays unread.
    if (countChangedLines(piece) >= MIN_FOLDED_LINES)
      draft.fold({ lines: piece, detail: `the same as ${path}:${first}-${last}`, mechanical: false, repeats: true });
  }
}
