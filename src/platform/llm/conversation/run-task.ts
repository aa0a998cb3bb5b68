// Puts a task to a backend: in a conversation with tools, or whole to one that runs its own turns.
import type { ModelTurn } from '../backend.ts';
import { estimateRequestTokens } from './budget.ts';
import type { Caller, EffortTracker } from './caller.ts';
import { Conversation } from './conversation.ts';
import { CHECK_CONTEXT } from './failure.ts';
import { stopRun, Submissions, type ModelTask } from './task.ts';

/** Throws a `RunStopped`, or the reason of the caller's signal. */
export function runTask<T>(task: ModelTask<T>, caller: Caller, tracker: EffortTracker): Promise<T> {
  const { takesTools } = caller.options.backend.abilities;
  return takesTools ? new Conversation(task, caller, tracker).run() : delegate(task, caller, tracker);
}

/** Each call starts afresh, so a correction is sent with the task and the answer that was refused. */
async function delegate<T>(task: ModelTask<T>, caller: Caller, tracker: EffortTracker): Promise<T> {
  const { contextTokens, outputTokens } = caller.options.backend;
  const submissions = new Submissions(task, tracker);
  for (let correction = ''; ;) {
    const turns: ModelTurn[] = [{ role: 'user', text: task.brief + correction }];
    const request = { system: task.system, tools: [task.submit], turns };
    if (estimateRequestTokens(request) > contextTokens - outputTokens)
      stopRun('provider_failure', "The request does not fit the model's context.", CHECK_CONTEXT);
    const input = (await caller.call(request, tracker)).calls[0]?.input;
    const outcome = submissions.judge(input);
    if (typeof outcome !== 'string') return outcome.accepted;
    correction = `\n\nYou answered:\n${JSON.stringify(input) ?? 'something else than JSON'}\n\n${outcome}`;
  }
}
