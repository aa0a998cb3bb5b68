// Which earlier plans still hold, and for the rest, why not.
import { groupBy } from '../../core/common/collections.ts';
import { digest } from '../../core/common/digest.ts';
import { listSome } from '../../core/common/words.ts';
import type { Tool, ToolResult } from '../../platform/llm/conversation/tool.ts';
import { pathsIn, type Partition } from './partitions.ts';
import type { Piece } from './pieces.ts';
import type { Asking, PartitionRecord, RunRecord, StoredPlan } from './run-record.ts';

export interface Kept {
  readonly partition: Partition;
  readonly plan: StoredPlan;
  readonly from: RunRecord;
}

export function digestOfResult({ status, note, lines = [] }: ToolResult): string {
  return digest(status, note, lines.join('\n'));
}

/** Undefined when both asked the same of the same model. */
export function differenceBetween(now: Asking, before: Asking): string | undefined {
  const [route, was] = [now.route, before.route];
  if (route.backend !== was.backend || route.endpoint !== was.endpoint) return 'it was sent to another provider before';
  if (route.model !== was.model) return `it was sent to another model before, ${was.model}`;
  if (now.question !== before.question) return 'the question is not the same';
  return now.policy === before.policy ? undefined : "Abridge's instructions to the model have changed";
}

export class Reuse {
  private readonly answers = new Map<string, Promise<string | undefined>>();
  /** By piece, the read or search whose answer is no longer what an earlier plan saw. */
  private readonly stale = new Map<string, string>();

  /** `runs` are newest first. */
  constructor(
    private readonly runs: readonly RunRecord[],
    private readonly asking: Asking,
    private readonly tools: readonly Tool[],
  ) {}

  /** Earlier partitions stay as they were wherever all their pieces do, so one changed file moves no other. */
  async keep(pieces: readonly Piece[]): Promise<{ kept: Kept[]; rest: Piece[] }> {
    const free = groupBy(pieces, (piece) => piece.digest);
    const kept: Kept[] = [];
    for (const from of this.runs.filter((run) => !differenceBetween(this.asking, run))) {
      for (const { pieces: earlier, plan } of from.partitions) {
        const wanted = groupBy(earlier, (piece) => piece.digest);
        if (!plan || [...wanted].some(([key, { length }]) => (free.get(key)?.length ?? 0) < length)) continue;
        const changed = await this.changedContext(plan);
        if (changed === undefined) {
          kept.push({ partition: earlier.flatMap((piece) => free.get(piece.digest)?.shift() ?? []), plan, from });
        } else {
          for (const key of wanted.keys()) this.stale.set(key, changed);
        }
      }
    }
    const rest = new Set([...free.values()].flat());
    return { kept, rest: pieces.filter((piece) => rest.has(piece)) };
  }

  whyMissed(partition: Partition): string {
    const stale = partition.map((piece) => this.stale.get(piece.digest)).find((about) => about !== undefined);
    if (stale !== undefined) return `what the model looked up has changed: ${stale}`;
    const paths = new Set(pathsIn(partition));
    const overlaps = ({ pieces }: PartitionRecord): boolean => pieces.some(({ path }) => paths.has(path));
    const related = this.runs.filter((run) => run.partitions.some(overlaps));
    const run = related.find((each) => !differenceBetween(this.asking, each)) ?? related[0];
    if (!run) return 'it was not sent before';

    const earlier = run.partitions.filter(overlaps);
    const known = new Set(earlier.flatMap(({ pieces }) => pieces.map((piece) => piece.digest)));
    const changed = pathsIn(partition.filter((piece) => !known.has(piece.digest)));
    if (changed.length > 0 && !differenceBetween(this.asking, run)) return `new or changed: ${listSome(changed)}`;
    const stopped = earlier.find(({ plan }) => !plan);
    const lastTime = stopped?.state === 'fallback' ? 'it fell back last time' : 'it was not finished last time';
    return (
      differenceBetween(this.asking, run) ?? (stopped ? lastTime : 'a file that it was sent with has changed or gone')
    );
  }

  private async changedContext({ consulted }: StoredPlan): Promise<string | undefined> {
    for (const { tool, input, about, digest: seen } of consulted) {
      const key = JSON.stringify([tool, input]);
      const answer = this.answers.get(key) ?? this.askAgain(tool, input);
      this.answers.set(key, answer);
      if ((await answer) !== seen) return about;
    }
    return undefined;
  }

  private async askAgain(name: string, input: unknown): Promise<string | undefined> {
    const result = await this.tools.find(({ spec }) => spec.name === name)?.run(input);
    return result && digestOfResult(result);
  }
}
