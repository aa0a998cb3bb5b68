// Sends a job's partitions, several at a time, under one budget. However it ends, each partition has a state.
import { truncate } from '../../core/common/words.ts';
import type { Caller } from '../../platform/llm/conversation/caller.ts';
import { failureFrom, withCaller, type Calling } from '../../platform/llm/conversation/calling.ts';
import { converse, type TaskWatcher } from '../../platform/llm/conversation/conversation.ts';
import { countInto } from '../../platform/llm/conversation/effort.ts';
import type { Job, Part } from './job.ts';
import { digestOfResult } from './reuse.ts';
import type { PartitionRecord, StoredPlan } from './run-record.ts';

export interface RunParts extends Calling {
  readonly job: Job;
  readonly parallel: number;
  readonly onChange: () => void;
}

/** The parts' records are changed in place. */
export function sendParts(parts: readonly Part[], run: RunParts): Promise<void> {
  return withCaller(run, (caller) => sendWith(caller, parts, run));
}

async function sendWith(caller: Caller, parts: readonly Part[], run: RunParts): Promise<void> {
  const { job, journal, onChange } = run;
  const { signal } = caller.parts;
  const send = async ({ partition, record }: Part): Promise<void> => {
    const consulted: StoredPlan['consulted'] = [];
    try {
      signal.throwIfAborted();
      const plan = await converse(job.taskFor(partition, signal), caller, watch(record, consulted, onChange));
      Object.assign(record, { state: 'accepted', plan: { ...plan, consulted } } satisfies Partial<PartitionRecord>);
    } catch (error) {
      record.failure = failureFrom(error, signal);
      record.state = record.failure.code === 'cancelled' ? 'unfinished' : 'fallback';
    }
    record.pause = null;
    if (record.attempts > 0) await journal();
    onChange();
  };
  const waiting = parts.filter(({ record }) => record.state === 'waiting');
  const work = async (): Promise<void> => {
    for (let part; (part = waiting.shift());) await send(part);
  };
  await Promise.all(Array.from({ length: run.parallel }, work));
}

function watch(record: PartitionRecord, consulted: StoredPlan['consulted'], onChange: () => void): TaskWatcher {
  const counting = countInto(record, onChange);
  return {
    ...counting,
    onAttempt(isRetry) {
      record.state = 'running';
      counting.onAttempt(isRetry);
    },
    onTool(use) {
      const { tool, context } = use;
      const about = truncate(use.about, 200);
      if (context) consulted.push({ tool, about, input: context.input, digest: digestOfResult(context.result) });
      counting.onTool(use);
    },
  };
}
