// A new file that is mostly a copy of one in the base is shown against that source.
import { diffArrays } from 'diff';
import { count, truncate } from '../../common/words.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { wholeStatementsIn } from '../../syntax/statements.ts';
import { sizeOf, type Draft, type RuleInput } from './rule.ts';

export interface CopySource {
  readonly path: string;
  readonly text: string;
}

const MAX_DIFFERENCES = 1000;
const MAX_QUOTED_LENGTH = 200;

export function copiedFiles({ diff, syntax, copySources }: RuleInput, draft: Draft): void {
  for (const file of diff.files) {
    const [source, passage] = [copySources.get(file.path), syntax.source(file, 'new').passages[0]];
    if (source && passage?.lines.every(draft.isFree)) showAgainst(source, passage.lines, draft);
  }
}

function showAgainst({ path, text }: CopySource, lines: readonly Line[], draft: Draft): void {
  const own = lines.map(({ row }) => row.text);
  const parts = diffArrays(text.replace(/\n$/, '').split('\n'), own, { maxEditLength: MAX_DIFFERENCES }) ?? [];
  /** The lines that it shares, each with its number in the source. */
  const shared = new Map<Line, number>();
  let [theirs, ours] = [1, 0];
  parts.forEach(({ added, removed, value }, index) => {
    const lacked = removed ? value.map((each) => each.trim()).filter(Boolean) : [];
    const next = lines[ours] ?? lines.at(-1);
    if (lacked.length > 0 && next) {
      const where = parts[index + 1]?.added ? 'instead' : ours < lines.length ? 'before this' : 'after this';
      const quoted = truncate(lacked.join(' ⏎ '), MAX_QUOTED_LENGTH);
      draft.remark(next, {
        kind: 'source',
        text: `${path}:${theirs} has ${count(lacked.length, 'line')} ${where}: ${quoted}`,
      });
    }
    if (!added && !removed) value.forEach((_, offset) => shared.set(lines[ours + offset] as Line, theirs + offset));
    if (!added) theirs += value.length;
    if (!removed) ours += value.length;
  });
  for (const piece of wholeStatementsIn([...shared.keys()].filter(draft.isFree))) {
    const [first, last] = [piece[0], piece.at(-1)].map((line) => line && shared.get(line));
    // What the same lines do in another file is not proved, so the file stays unread.
    if (sizeOf(piece) >= MIN_FOLDED_LINES)
      draft.fold(piece, { detail: `the same as ${path}:${first}-${last}`, mechanical: false, repeats: true });
  }
}
