// Between a model's plan in diff lines and a stored one, which counts among its partition's rows.
import * as z from 'zod';
import { splitRuns } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import type { Diff, Span } from '../../core/diff/model.ts';
import { spanLines, toSpans } from '../../core/diff/spans.ts';
import type { Edit } from '../../core/plan/plan.ts';
import { readPlan, type ReadPlan } from '../../core/plan/read-plan.ts';
import { parseJson } from '../../platform/llm/json.ts';
import { rowsIn, type Partition } from './partitions.ts';
import { isJudged } from './pieces.ts';
import { cutSchema, type PartitionRecord, type StoredPlan } from './run-record.ts';

const MAX_REASON_LENGTH = 120;
const MAX_SUMMARY_LENGTH = 800;
/** A share of a partition's lines. */
const NEARLY_ALL = 0.95;
/** Small models often write a list as a string that holds it. */
const list = z
  .preprocess((value) => (typeof value === 'string' ? (parseJson(value) ?? value) : value), z.unknown())
  .optional();
const planSchema = z.looseObject({ fold: list, remove: list, replace: list });
const summarySchema = z.object({ summary: z.string() });

/** Throws a `Refusal` with every fault. */
export function readModelPlan(input: unknown, diff: Diff, partition: Partition): ReadPlan {
  const plan = planSchema.safeParse(input).data;
  if (!plan || !(plan.fold ?? plan.remove ?? plan.replace)) {
    const fault = 'it has no "fold" list; give an empty one to fold nothing';
    throw new Refusal('invalid_plan', `The plan is refused: ${fault}.`, [fault]);
  }
  const lines = new Set(rowsIn(partition).map(({ line }) => line));
  return readPlan(plan, diff, 'model', { lines, spans: stretchesOf(partition) });
}

export function toStoredPlan(input: unknown, diff: Diff, partition: Partition): Omit<StoredPlan, 'consulted'> {
  const { edits, repairs } = readModelPlan(input, diff, partition);
  const positions = new Map(rowsIn(partition).map(({ line }, index) => [line, index]));
  const summary = summarySchema.safeParse(input).data?.summary;
  const hidden = new Set(edits.flatMap(({ form, lines }) => (form === 'elide' ? [] : lines)));
  const judged = rowsIn(partition).filter(isJudged);
  return {
    edits: edits.flatMap(({ form, reason, lines, cuts }) => {
      const rows = toSpans(lines.flatMap((line) => positions.get(line) ?? []));
      if (rows.length === 0) return [];
      return {
        form: form === 'elide' || form === 'remove' ? form : 'fold',
        reason: oneLine(reason, MAX_REASON_LENGTH),
        rows,
        cuts: cuts?.map((cut) => cutSchema.parse(cut)),
      };
    }),
    foldsAll: judged.filter(({ line }) => hidden.has(line)).length >= NEARLY_ALL * judged.length,
    summary: oneLine(summary ?? '', MAX_SUMMARY_LENGTH) || null,
    repairs: [...repairs],
  };
}

/** What the compiler takes: the edits of the accepted plans, and the stretches of the diff that they cover. */
export function plannedBy(partitions: readonly PartitionRecord[]): { planned: Edit[]; modelled: Span[] } {
  const accepted = partitions.filter(({ plan }) => plan);
  return {
    planned: accepted.flatMap(editsOf),
    modelled: accepted.flatMap(({ pieces }) => pieces.map(({ span }) => span)),
  };
}

/** Pieces of one file that follow each other are one stretch. */
function stretchesOf(partition: Partition): Span[] {
  const runs = splitRuns(
    partition,
    (previous, next) => previous.entry === next.entry && previous.span.end + 1 === next.span.start,
  );
  return runs.map((run) => ({ start: run[0].span.start, end: (run.at(-1) ?? run[0]).span.end }));
}

function editsOf({ rows, plan }: PartitionRecord): Edit[] {
  const diffLines = rows.flatMap(spanLines);
  return (plan?.edits ?? []).map(({ form, reason, cuts, rows: positions }) => {
    const lines = positions.flatMap(({ start, end }) => diffLines.slice(start, end + 1)).sort((a, b) => a - b);
    return { by: 'model', reason, mechanical: false, form, cuts, lines };
  });
}

function oneLine(text: string, most: number): string {
  return truncate(text.replace(/\s+/g, ' ').trim(), most);
}
