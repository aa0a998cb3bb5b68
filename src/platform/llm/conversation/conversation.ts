// A conversation in which a model works on one task, and may use its tools.
import * as z from 'zod';
import { tryParseJson } from '../../../core/common/json.ts';
import { truncate } from '../../../core/common/words.ts';
import type { ModelReply, ModelTurn, ToolCall, ToolCallResult, ToolSpec } from '../backend.ts';
import { renderToolResult, runModelTool, toToolSpec, type ToolStatus } from '../tool.ts';
import { BYTES_PER_TOKEN, estimateRequestTokens } from './budget.ts';
import type { Caller, EffortTracker } from './caller.ts';
import { CHECK_CONTEXT, ONLY_THOUGHT, RunStopped, TRY_ANOTHER_MODEL } from './failure.ts';
import { NOT_JSON, recordToolCall, stopRun, Submissions, type ModelTask } from './task.ts';

const objectSchema = z.record(z.string(), z.unknown());
const MAX_TURNS = 8;
const MAX_CALLS_PER_TURN = 12;
const MAX_RESULT_BYTES = 16_000;
/** These are kept free, because every call must get at least a short result. */
const SPARE_TOKENS = 600;

export function buildFirstRequest(task: ModelTask<unknown>): { system: string; tools: ToolSpec[]; turns: ModelTurn[] } {
  const tools = [...task.tools.map(toToolSpec), task.submit];
  return { system: task.system, tools, turns: [{ role: 'user', text: task.brief }] };
}

export class Conversation<T> {
  private readonly request: ReturnType<typeof buildFirstRequest>;
  private readonly submissions: Submissions<T>;

  constructor(
    private readonly task: ModelTask<T>,
    private readonly caller: Caller,
    private readonly tracker: EffortTracker,
  ) {
    this.request = buildFirstRequest(task);
    this.submissions = new Submissions(task, tracker);
  }

  async run(): Promise<T> {
    const { name } = this.task.submit;
    const { maxTurns = MAX_TURNS } = this.task;
    for (let turn = 1; turn <= maxTurns; turn++) {
      if (this.freeTokens() < 0) {
        stopRun('provider_failure', "The request does not fit the model's context.", CHECK_CONTEXT);
      }
      const reply = await this.caller.call({ ...this.request, turns: [...this.request.turns] }, this.tracker);
      if (reply.stop === 'refused') stopRun('provider_failure', 'The model declined to answer.', TRY_ANOTHER_MODEL);
      if (reply.stop === 'overflow') stopRun('provider_failure', "The model's context is full.", CHECK_CONTEXT);
      if (reply.stop === 'thinking') throw new RunStopped(ONLY_THOUGHT);
      if (reply.stop === 'truncated') {
        this.submissions.countRejection(
          'provider_failure',
          "The model's answer was cut off at the output limit, and was not used.",
        );
        this.appendTurns(
          reply,
          '(cut off)',
          `Your answer was cut off, and none of it was used. Call ${name} with less.`,
        );
        continue;
      }
      const outcome =
        reply.calls.length > 0 ? await this.answerCalls(reply, turn === maxTurns - 1) : this.readText(reply);
      if (outcome) return outcome.accepted;
    }
    return stopRun('invalid_plan', `The model submitted nothing usable in ${maxTurns} calls.`, TRY_ANOTHER_MODEL);
  }

  /** Small models often write a tool's input, or the whole call, as their answer. */
  private readText(reply: ModelReply): { accepted: T } | undefined {
    const { text } = reply;
    const { name } = this.task.submit;
    const written = objectSchema.safeParse(tryParseJson(text.trim().replace(/^```\w*\n([^]*)\n```$/, '$1'))).data;
    const json = written?.name === name ? (written.arguments ?? written.parameters) : written;
    if (json === undefined)
      this.submissions.countRejection('invalid_plan', `The model answered without calling ${name}.`);
    const outcome = json === undefined ? `Answer by calling ${name}.` : this.submissions.judge(json);
    if (typeof outcome !== 'string') return outcome;
    this.appendTurns(reply, text.trim() || '(nothing)', outcome);
    return undefined;
  }

  private async answerCalls(
    { text, calls, native, reasoning }: ModelReply,
    isLastChance: boolean,
  ): Promise<{ accepted: T } | undefined> {
    const { name } = this.task.submit;
    const submissions = calls.filter((call) => call.name === name);
    // Taking one of several submissions would drop the others unseen.
    const outcome =
      submissions.length > 1
        ? this.submissions.reject([`${name} was called ${submissions.length} times; call it once, with everything`])
        : submissions[0] && this.submissions.judge(submissions[0].input);
    if (typeof outcome === 'object') return outcome;

    const answers: ToolCallResult[] = [];
    this.request.turns.push({ role: 'model', text, calls, native, reasoning }, { role: 'tools', answers });
    for (const [index, call] of calls.entries()) {
      const answer =
        outcome && call.name === name
          ? { text: outcome, isError: true }
          : await this.useTool(call, index < MAX_CALLS_PER_TURN);
      const reminder = isLastChance && index === calls.length - 1 ? `\n\nYour next call must be ${name}.` : '';
      answers.push({ callId: call.id, isError: answer.isError, text: answer.text + reminder });
    }
    return undefined;
  }

  private async useTool(call: ToolCall, isAllowed: boolean): Promise<Omit<ToolCallResult, 'callId'>> {
    const tool = this.task.tools.find(({ name }) => name === call.name);
    const decline = (status: ToolStatus, note: string, about = ''): Omit<ToolCallResult, 'callId'> => {
      recordToolCall(this.tracker, truncate(call.name, 40), about, status);
      return { text: `${status}: ${note}`, isError: true };
    };
    if (!tool) return decline('error', 'There is no such tool.');
    if (call.input === undefined) return decline('error', `The call was not made: ${NOT_JSON}.`);
    if (!isAllowed) return decline('unavailable', `Only ${MAX_CALLS_PER_TURN} calls are answered at once.`);

    const { budget } = this.caller.options;
    const result = budget.left('toolBytes') > 0 ? await runModelTool(tool, call.input) : undefined;
    const freeBytes = (this.freeTokens() - SPARE_TOKENS) * BYTES_PER_TOKEN;
    const answer = result && renderToolResult(result, Math.min(MAX_RESULT_BYTES, freeBytes, budget.left('toolBytes')));
    if (!answer) return decline('unavailable', 'There is no room left for answers. Submit now.', result?.about);
    budget.spendOnTool(Buffer.byteLength(answer.text));
    this.task.onToolResult?.(call, result);
    recordToolCall(this.tracker, call.name, result.about, answer.status);
    return { text: answer.text, isError: answer.status === 'error' };
  }

  private appendTurns({ reasoning }: ModelReply, modelText: string, answer: string): void {
    this.request.turns.push(
      { role: 'model', text: truncate(modelText, 2000), calls: [], reasoning },
      { role: 'user', text: answer },
    );
  }

  private freeTokens(): number {
    const { contextTokens, outputTokens } = this.caller.options.backend;
    return contextTokens - outputTokens - estimateRequestTokens(this.request);
  }
}
