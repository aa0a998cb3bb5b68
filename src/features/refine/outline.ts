// Each partition's plan knows only its own part. One more call joins their chapters, and sums up the whole change.
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { Refusal } from '../../core/common/errors.ts';
import { listSome, toOneLine } from '../../core/common/words.ts';
import { GUIDE_LIMITS } from '../../core/plan/guide.ts';
import type { ModelTask } from '../../platform/llm/conversation/task.ts';
import { DISTRUST, toList } from './rubric.ts';
import type { Outline, PartitionRecord } from './run-record.ts';

const SYSTEM = `You guide a person who must review a code change and has little time. The change was read in parts, and each \
reader summed up its part and listed numbered sections of it.

Join the sections into a few chapters by purpose, the core of the change first. Each has a title of a few words and one sentence \
on what it does, and every section is in exactly one. The summary is one or two plain sentences on what the whole change does, \
and answers the reviewer's question if there is one. Never call code correct, safe or tested.

${DISTRUST}`;

const TEXT = { type: 'string' };
const properties = {
  summary: TEXT,
  chapters: toList({ title: TEXT, summary: TEXT, sections: { type: 'array', items: { type: 'integer' } } }),
};
const answerSchema = z.object({
  summary: z.string(),
  chapters: z.array(z.object({ title: z.string().trim().min(1), summary: z.string(), sections: z.array(z.int()) })),
});

/** Returns undefined if there is nothing to join. `key` is the same whenever the question is. */
export function createOutlineTask(
  partitions: readonly PartitionRecord[],
  question: string | null,
): (ModelTask<Outline> & { readonly key: string }) | undefined {
  if (partitions.filter(({ plan }) => plan?.chapters?.length).length < 2) return undefined;
  let total = 0;
  const parts = partitions.flatMap(({ plan, pieces }) => {
    const sections =
      plan?.chapters?.map(({ title, summary }) => `${++total}. ${JSON.stringify([title, summary])}`) ?? [];
    const paths = listSome([...new Set(pieces.map(({ path }) => JSON.stringify(path)))], 12);
    return plan ? [`Part with ${paths}: ${JSON.stringify(plan.summary ?? '')}`, ...sections].join('\n') : [];
  });
  const brief = [...(question === null ? [] : [`The reviewer asks: ${JSON.stringify(question)}`]), ...parts].join(
    '\n\n',
  );
  const key = digest(SYSTEM, brief);
  return {
    key,
    system: SYSTEM,
    brief,
    tools: [],
    submit: {
      name: 'submit_outline',
      description: 'Hand in the summary and the chapters.',
      inputSchema: { type: 'object', properties, required: Object.keys(properties) },
    },
    accept: (input) => ({ key, ...readOutline(input, total) }),
  };
}

function readOutline(input: unknown, total: number): Omit<Outline, 'key'> {
  const { data, error } = answerSchema.safeParse(input);
  const unknown = data?.chapters.flatMap(({ sections }) => sections.filter((each) => each < 1 || each > total)) ?? [];
  const faults = [
    ...(error?.issues.map(({ path, message }) => `${path.map(String).join('.')}: ${message}`) ?? []),
    ...unknown.map((section) => `there is no section ${section}`),
  ];
  if (!data || faults.length > 0) throw new Refusal('invalid_plan', 'The outline is refused.', faults);
  return {
    summary: toOneLine(data.summary, GUIDE_LIMITS.summary),
    chapters: data.chapters.slice(0, GUIDE_LIMITS.chapters).map(({ title, summary, sections }) => ({
      title: toOneLine(title, GUIDE_LIMITS.title),
      summary: toOneLine(summary, GUIDE_LIMITS.sentence),
      sections,
    })),
  };
}
