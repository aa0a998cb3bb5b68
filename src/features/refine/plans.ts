// A model's plan as it is stored, indexed by its partition's rows, and which stored plans can be used again.
import * as z from 'zod';
import { groupBy, splitRuns } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { Refusal } from '../../core/common/errors.ts';
import { tryParseJson } from '../../core/common/json.ts';
import { listSome, toOneLine } from '../../core/common/words.ts';
import { spanLines, toSpans, type Diff, type Span } from '../../core/diff/model.ts';
import type { Edit } from '../../core/plan/plan.ts';
import type { Guide } from '../../core/plan/guide.ts';
import { describeExample, readPlan, type ReadPlan } from '../../core/plan/read-plan.ts';
import { RowIndex } from '../../core/plan/rows.ts';
import { runModelTool, type ModelToolResult, type Tool } from '../../platform/llm/tool.ts';
import { isNonBlankChange, listNumbers, listPaths, listRows, type FilePiece, type Partition } from './partitions.ts';
import { MAX_NOTES_IN_A_PLAN } from './rubric.ts';
import { cutSchema, type PartitionRecord, type RunIdentity, type RunRecord, type StoredPlan } from './run-record.ts';

const MAX_REASON_LENGTH = 120;
/** A plan that hides this share of its partition's lines counts as folding all of them. */
const NEARLY_ALL = 0.95;
/** Small models often write a list as a string that holds it. */
const listSchema = z
  .preprocess((value) => (typeof value === 'string' ? (tryParseJson(value) ?? value) : value), z.unknown())
  .optional();
const LISTS = ['fold', 'remove', 'replace', 'group', 'unfold', 'notes', 'chapters'];
const planSchema = z.looseObject(Object.fromEntries(LISTS.map((name) => [name, listSchema])));

/** Throws a `Refusal` with every fault. */
export function readModelPlan(input: unknown, diff: Diff, partition: Partition): ReadPlan {
  const plan = planSchema.safeParse(input).data;
  if (!plan || !LISTS.some((name) => plan[name])) {
    const fault = 'it has no "fold" list; give an empty one to fold nothing';
    throw new Refusal('invalid_plan', `The plan is refused: ${fault}.`, [fault]);
  }
  const lines = new Set(listRows(partition).map(({ line }) => line));
  return readPlan(plan, diff, 'model', { lines, spans: mergeSpans(partition), maxNotes: MAX_NOTES_IN_A_PLAN });
}

export function toStoredPlan(input: unknown, diff: Diff, partition: Partition): Omit<StoredPlan, 'consulted'> {
  const { edits, repairs, guide } = readModelPlan(input, diff, partition);
  const positions = new Map(listNumbers(partition).map((line, index) => [line, index]));
  const toPositions = (lines: readonly number[]): number[] => lines.flatMap((line) => positions.get(line) ?? []);
  const hidden = new Set(edits.flatMap(({ form, lines }) => (form === 'elide' ? [] : lines)));
  const judged = listRows(partition).filter(isNonBlankChange);
  return {
    edits: edits.flatMap(({ form, reason, lines, cuts, examples }) => {
      const rows = toSpans(toPositions(lines));
      if (rows.length === 0) return [];
      return {
        form: form === 'elide' || form === 'remove' ? form : 'fold',
        reason: toOneLine(reason, MAX_REASON_LENGTH),
        rows,
        cuts: cuts?.map((cut) => cutSchema.parse(cut)),
        examples: examples && toSpans(toPositions(examples)),
      };
    }),
    foldsAll: hidden.size > 0 && judged.filter(({ line }) => hidden.has(line)).length >= NEARLY_ALL * judged.length,
    summary: guide.summary || null,
    notes: guide.notes.flatMap(({ line, text }) => toPositions([line]).map((row) => ({ row, text }))),
    chapters: guide.chapters.map(({ lines, ...heading }) => ({ ...heading, rows: toSpans(toPositions(lines)) })),
    unfolded: toPositions(guide.unfolded),
    repairs: [...repairs],
  };
}

/** Returns what the compiler takes. With no outline, each plan's chapters follow those of the one before. */
export function collectPlans(diff: Diff, { partitions, outline }: RunRecord): { planned: Edit[]; guide: Guide } {
  const index = new RowIndex(diff);
  const plans = partitions.flatMap(({ rows, plan }) => (plan ? placePlan(plan, rows.flatMap(spanLines), index) : []));
  const sections = plans.flatMap(({ chapters }) => chapters);
  const joined = outline?.chapters.map(({ sections: numbers, ...heading }) => ({
    ...heading,
    lines: numbers.flatMap((number) => sections[number - 1]?.lines ?? []),
  }));
  const guide: Guide = {
    by: 'model',
    summary: outline?.summary ?? (partitions.length === 1 ? (partitions[0]?.plan?.summary ?? undefined) : undefined),
    notes: plans.flatMap(({ notes }) => notes),
    chapters: joined ?? sections,
    unfolded: plans.flatMap(({ unfolded }) => unfolded),
  };
  return { planned: plans.flatMap(({ edits }) => edits), guide };
}

/** Consecutive pieces of one file become one span. */
function mergeSpans(partition: Partition): Span[] {
  const runs = splitRuns(
    partition,
    (previous, next) => previous.entry === next.entry && previous.span.end + 1 === next.span.start,
  );
  return runs.map((run) => ({ start: run[0].span.start, end: (run.at(-1) ?? run[0]).span.end }));
}

function placePlan(
  plan: StoredPlan,
  diffLines: readonly number[],
  index: RowIndex,
): Omit<Guide, 'by'> & { edits: Edit[] } {
  const toLines = (spans: readonly Span[]): number[] =>
    spans.flatMap(({ start, end }) => diffLines.slice(start, end + 1)).sort((a, b) => a - b);
  const { edits, notes = [], chapters = [], unfolded = [] } = plan;
  return {
    edits: edits.map(({ rows, examples = [], ...edit }) => ({
      ...edit,
      ...describeExample(index, toLines(examples)),
      by: 'model',
      mechanical: false,
      lines: toLines(rows),
    })),
    notes: notes.map(({ row, text }) => ({ line: diffLines[row] ?? 0, text })),
    chapters: chapters.map(({ rows, ...heading }) => ({ ...heading, lines: toLines(rows) })),
    unfolded: unfolded.flatMap((row) => diffLines[row] ?? []),
  };
}

interface ReusedPlan {
  readonly partition: Partition;
  readonly plan: StoredPlan;
  readonly from: RunRecord;
}

export function digestToolResult({ status, note, lines = [] }: ModelToolResult): string {
  return digest(status, note, lines.join('\n'));
}

/** Returns undefined if both runs asked the same thing of the same model. */
export function describeDifference(now: RunIdentity, before: RunIdentity): string | undefined {
  const { backend, endpoint, model } = before.route;
  if (now.route.backend !== backend || now.route.endpoint !== endpoint) return 'it was sent to another provider before';
  if (now.route.model !== model) return `it was sent to another model before, ${model}`;
  if (now.question !== before.question) return 'the question is not the same';
  return now.policy === before.policy ? undefined : "Abridge's instructions to the model have changed";
}

export class PlanReuse {
  private readonly answers = new Map<string, Promise<string | undefined>>();
  /** By a piece's digest, the read or search whose result differs from what an earlier plan saw. */
  private readonly stale = new Map<string, string>();

  /** `runs` are newest first. */
  constructor(
    private readonly runs: readonly RunRecord[],
    private readonly identity: RunIdentity,
    private readonly tools: readonly Tool[],
  ) {}

  /** Keeps each earlier partition whose pieces are all unchanged, so that one changed file disturbs no other. */
  async match(pieces: readonly FilePiece[]): Promise<{ kept: ReusedPlan[]; rest: FilePiece[] }> {
    const free = groupBy(pieces, (piece) => piece.digest);
    const kept: ReusedPlan[] = [];
    for (const from of this.runs.filter((run) => !describeDifference(this.identity, run))) {
      for (const { pieces: earlier, plan } of from.partitions) {
        const wanted = groupBy(earlier, (piece) => piece.digest);
        if (!plan || [...wanted].some(([key, { length }]) => (free.get(key)?.length ?? 0) < length)) continue;
        const changed = await this.findChangedLookup(plan);
        if (changed === undefined) {
          const partition: FilePiece[] = [];
          for (const piece of earlier) partition.push(...(free.get(piece.digest)?.splice(0, 1) ?? []));
          kept.push({ partition, plan, from });
        } else {
          for (const key of wanted.keys()) this.stale.set(key, changed);
        }
      }
    }
    const rest = new Set([...free.values()].flat());
    return { kept, rest: pieces.filter((piece) => rest.has(piece)) };
  }

  explainMiss(partition: Partition): string {
    const stale = partition.map((piece) => this.stale.get(piece.digest)).find((about) => about !== undefined);
    if (stale !== undefined) return `what the model looked up has changed: ${stale}`;
    const paths = new Set(listPaths(partition));
    const overlaps = ({ pieces }: PartitionRecord): boolean => pieces.some(({ path }) => paths.has(path));
    const related = this.runs.filter((run) => run.partitions.some(overlaps));
    const run = related.find((each) => !describeDifference(this.identity, each)) ?? related[0];
    if (!run) return 'it was not sent before';

    const difference = describeDifference(this.identity, run);
    if (difference) return difference;
    const earlier = run.partitions.filter(overlaps);
    const known = new Set(earlier.flatMap(({ pieces }) => pieces.map((piece) => piece.digest)));
    const changed = listPaths(partition.filter((piece) => !known.has(piece.digest)));
    if (changed.length > 0) return `new or changed: ${listSome(changed)}`;
    const stopped = earlier.find(({ plan }) => !plan);
    if (!stopped) return 'a file that it was sent with has changed or gone';
    return stopped.state === 'fallback' ? 'it fell back last time' : 'it was not finished last time';
  }

  private async findChangedLookup({ consulted }: StoredPlan): Promise<string | undefined> {
    for (const { tool, input, about, digest: seen } of consulted) {
      const key = JSON.stringify([tool, input]);
      const answer = this.answers.get(key) ?? this.repeatLookup(tool, input);
      this.answers.set(key, answer);
      if ((await answer) !== seen) return about;
    }
    return undefined;
  }

  private async repeatLookup(name: string, input: unknown): Promise<string | undefined> {
    const tool = this.tools.find((each) => each.name === name);
    return tool && digestToolResult(await runModelTool(tool, input));
  }
}
