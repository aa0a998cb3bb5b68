// No command makes a model choose the same again, so the case for its wrong fold holds its choices as a plan.
import { spanLines, toSpans, type Diff } from '../../core/diff/model.ts';
import { applyCuts, type EditPlan } from '../../core/plan/plan.ts';
import type { Omission } from '../../core/reading/omission.ts';

/** `excerpt` lists the diff lines that the case keeps, and `linesAbove` counts what precedes them in its file. */
export function toCasePlan(
  diff: Diff,
  omissions: readonly Omission[],
  excerpt: readonly number[],
  linesAbove: number,
): Partial<EditPlan> {
  const places = new Map(excerpt.map((line, index) => [line, linesAbove + index + 1]));
  const placed = ({ spans }: Omission): number[] => spans.flatMap(spanLines).flatMap((line) => places.get(line) ?? []);
  const fold = omissions
    .flatMap((omission) => (omission.cuts ? [] : toSpans(placed(omission))))
    .map(({ start, end }) => ({ start_line: start, end_line: end }));
  const replace = omissions.flatMap((omission) => {
    const { cuts, spans } = omission;
    const old = diff.lines[(spans[0]?.start ?? 0) - 1]?.slice(1) ?? '';
    return cuts ? placed(omission).map((line) => ({ line, old, new: applyCuts(old, cuts) })) : [];
  });
  return { ...(fold.length > 0 && { fold }), ...(replace.length > 0 && { replace }) };
}
