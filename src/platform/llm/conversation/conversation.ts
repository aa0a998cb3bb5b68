// One model works on one task. It may use tools, and it ends by submitting something that code accepts.
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import { listSome, truncate } from '../../../core/common/words.ts';
import type { ModelReply, ModelTurn, ToolCall, ToolCallResult, ToolSpec } from '../backend.ts';
import {
  renderToolResult,
  runModelTool,
  toToolSpec,
  type ModelToolResult,
  type Tool,
  type ToolStatus,
} from '../tool.ts';
import { BYTES_PER_TOKEN, estimateRequestTokens } from './budget.ts';
import type { Caller, EffortTracker } from './caller.ts';
import { CHECK_CONTEXT, RunStopped, TRY_ANOTHER_MODEL, type RunFailure } from './failure.ts';

export interface ModelTask<T> {
  readonly system: string;
  readonly brief: string;
  readonly tools: readonly Tool[];
  readonly submit: ToolSpec;
  /** Throws a `Refusal`, whose faults go back to the model. */
  accept(input: unknown): T;
  /** Called with each tool result that the model is sent, even in part. */
  onToolResult?(call: ToolCall, result: ModelToolResult): void;
  readonly maxTurns?: number;
  /** How many answers may be rejected before the task is given up. */
  readonly maxRejections?: number;
}

const objectSchema = z.record(z.string(), z.unknown());
const MAX_TURNS = 8;
const MAX_REJECTIONS = 3;
const MAX_CALLS_PER_TURN = 12;
const MAX_RESULT_BYTES = 16_000;
const MAX_FAULTS = 20;
const NOT_JSON = 'the input is not whole JSON';
/** These are kept free, because every call must get at least a short result. */
const SPARE_TOKENS = 600;

export function buildFirstRequest(task: ModelTask<unknown>): { system: string; tools: ToolSpec[]; turns: ModelTurn[] } {
  const tools = [...task.tools.map(toToolSpec), task.submit];
  return { system: task.system, tools, turns: [{ role: 'user', text: task.brief }] };
}

/** Throws a `RunStopped`, or the reason of the caller's signal. */
export function runTask<T>(task: ModelTask<T>, caller: Caller, tracker: EffortTracker): Promise<T> {
  return new Conversation(task, caller, tracker).run();
}

class Conversation<T> {
  private readonly request: ReturnType<typeof buildFirstRequest>;
  private rejections = 0;

  constructor(
    private readonly task: ModelTask<T>,
    private readonly caller: Caller,
    private readonly tracker: EffortTracker,
  ) {
    this.request = buildFirstRequest(task);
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
      if (reply.stop === 'truncated') {
        this.countRejection(
          'provider_failure',
          "The model's answer was cut off at the output limit, and was not used.",
        );
        this.appendTurns('(cut off)', `Your answer was cut off, and none of it was used. Call ${name} with less.`);
        continue;
      }
      const outcome =
        reply.calls.length > 0 ? await this.answerCalls(reply, turn === maxTurns - 1) : this.readText(reply);
      if (outcome) return outcome.accepted;
    }
    return stopRun('invalid_plan', `The model submitted nothing usable in ${maxTurns} calls.`, TRY_ANOTHER_MODEL);
  }

  /** Small models often write a tool's input, or the whole call, as their answer. */
  private readText({ text }: ModelReply): { accepted: T } | undefined {
    const { name } = this.task.submit;
    const written = objectSchema.safeParse(tryParseJson(text.trim().replace(/^```\w*\n([^]*)\n```$/, '$1'))).data;
    const json = written?.name === name ? (written.arguments ?? written.parameters) : written;
    if (json === undefined) this.countRejection('invalid_plan', `The model answered without calling ${name}.`);
    const outcome = json === undefined ? `Answer by calling ${name}.` : this.trySubmission(json);
    if (typeof outcome !== 'string') return outcome;
    this.appendTurns(text.trim() || '(nothing)', outcome);
    return undefined;
  }

  private async answerCalls(
    { text, calls, native }: ModelReply,
    isLastChance: boolean,
  ): Promise<{ accepted: T } | undefined> {
    const { name } = this.task.submit;
    const submissions = calls.filter((call) => call.name === name);
    // Taking one of several submissions would drop the others unseen.
    const outcome =
      submissions.length > 1
        ? this.rejectSubmission([`${name} was called ${submissions.length} times; call it once, with everything`])
        : submissions[0] && this.trySubmission(submissions[0].input);
    if (typeof outcome === 'object') return outcome;

    const answers: ToolCallResult[] = [];
    this.request.turns.push({ role: 'model', text, calls, native }, { role: 'tools', answers });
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
      this.recordToolCall(truncate(call.name, 40), about, status);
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
    this.recordToolCall(call.name, result.about, answer.status);
    return { text: answer.text, isError: answer.status === 'error' };
  }

  private recordToolCall(tool: string, about: string, status: ToolStatus): void {
    this.tracker.effort.toolCalls.push({ tool, about: truncate(about, 200), status });
    this.tracker.onChange();
  }

  /** Returns the accepted value, or else feedback for the model. */
  private trySubmission(input: unknown): { accepted: T } | string {
    try {
      return input === undefined ? this.rejectSubmission([NOT_JSON]) : { accepted: this.task.accept(input) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.rejectSubmission(error.faults);
    }
  }

  private rejectSubmission(faults: readonly string[]): string {
    const listed = faults.slice(0, MAX_FAULTS).map((fault) => truncate(fault, 200));
    this.recordToolCall(this.task.submit.name, listSome(listed, 1), 'error');
    this.countRejection('invalid_plan', `The model's answers were refused, the last because ${listSome(listed, 1)}.`);
    return ['error: Refused. Correct these faults and submit it all again.', ...listed].join('\n- ');
  }

  private countRejection(code: RunFailure['code'], message: string): void {
    this.rejections++;
    if (this.rejections >= (this.task.maxRejections ?? MAX_REJECTIONS)) stopRun(code, message, TRY_ANOTHER_MODEL);
  }

  private appendTurns(modelText: string, answer: string): void {
    this.request.turns.push(
      { role: 'model', text: truncate(modelText, 2000), calls: [] },
      { role: 'user', text: answer },
    );
  }

  private freeTokens(): number {
    const { contextTokens, outputTokens } = this.caller.options.backend;
    return contextTokens - outputTokens - estimateRequestTokens(this.request);
  }
}

function stopRun(code: RunFailure['code'], message: string, next: string): never {
  throw new RunStopped({ code, message, next });
}
