// One model, one task: it may use tools, and ends by submitting something that code accepts.
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { listSome, truncate } from '../../../core/common/words.ts';
import type { Reply, ToolAnswer, ToolCall, ToolSpec, Turn } from '../backend.ts';
import { parseJson } from '../json.ts';
import type { Caller, CallWatcher } from './caller.ts';
import { BYTES_PER_TOKEN, tokensInRequest } from './estimate.ts';
import { ANOTHER_MODEL, CHECK_CONTEXT, Stop, type Failure } from './failure.ts';
import { renderResult, type Tool, type ToolResult, type ToolStatus } from './tool.ts';

export interface Task<T> {
  readonly system: string;
  readonly brief: string;
  readonly tools: readonly Tool[];
  readonly submit: ToolSpec;
  /** Throws a `Refusal`, whose faults go back to the model. */
  accept(input: unknown): T;
  readonly mostTurns?: number;
  /** Answers that may be refused before the task is given up. */
  readonly mostMisses?: number;
}

export interface ToolUse {
  readonly tool: string;
  readonly about: string;
  readonly status: ToolStatus;
  /** For a tool that reads context: what it was asked, and all that it found. */
  readonly context?: { readonly input: unknown; readonly result: ToolResult };
}

export interface TaskWatcher extends CallWatcher {
  onTool(use: ToolUse): void;
}

const objectSchema = z.record(z.string(), z.unknown());
const MAX_TURNS = 8;
const MAX_MISSES = 3;
const MAX_CALLS_PER_TURN = 12;
const MAX_ANSWER_BYTES = 16_000;
const MAX_FAULTS = 20;
const NOT_JSON = 'the input is not whole JSON';
/** Kept free for the short answers that every call is owed. */
const SPARE_TOKENS = 600;

export function openingRequest(task: Task<unknown>): { system: string; tools: ToolSpec[]; turns: Turn[] } {
  const tools = [...task.tools.map(({ spec }) => spec), task.submit];
  return { system: task.system, tools, turns: [{ role: 'user', text: task.brief }] };
}

/** Throws a `Stop`, or the reason of the caller's signal. */
export function converse<T>(task: Task<T>, caller: Caller, watcher: TaskWatcher): Promise<T> {
  return new Conversation(task, caller, watcher).run();
}

class Conversation<T> {
  private readonly request: ReturnType<typeof openingRequest>;
  private misses = 0;

  constructor(
    private readonly task: Task<T>,
    private readonly caller: Caller,
    private readonly watcher: TaskWatcher,
  ) {
    this.request = openingRequest(task);
  }

  async run(): Promise<T> {
    const { name } = this.task.submit;
    const { mostTurns = MAX_TURNS } = this.task;
    for (let turn = 1; turn <= mostTurns; turn++) {
      if (this.roomTokens() < 0)
        stop('provider_failure', "The request does not fit the model's context.", CHECK_CONTEXT);
      const reply = await this.caller.call({ ...this.request, turns: [...this.request.turns] }, this.watcher);
      if (reply.stop === 'refused') stop('provider_failure', 'The model declined to answer.', ANOTHER_MODEL);
      if (reply.stop === 'overflow') stop('provider_failure', "The model's context is full.", CHECK_CONTEXT);
      if (reply.stop === 'truncated') {
        this.miss('provider_failure', "The model's answer was cut off at the output limit, and was not used.");
        this.exchange('(cut off)', `Your answer was cut off, and none of it was used. Call ${name} with less.`);
        continue;
      }
      const outcome =
        reply.calls.length > 0 ? await this.answerCalls(reply, turn === mostTurns - 1) : this.readText(reply);
      if (outcome) return outcome.accepted;
    }
    return stop('invalid_plan', `The model submitted nothing usable in ${mostTurns} calls.`, ANOTHER_MODEL);
  }

  /** Small models often write a tool's input, or the whole call, as their answer. */
  private readText({ text }: Reply): { accepted: T } | undefined {
    const { name } = this.task.submit;
    const written = objectSchema.safeParse(parseJson(text.trim().replace(/^```\w*\n([^]*)\n```$/, '$1'))).data;
    const json = written?.name === name ? (written.arguments ?? written.parameters) : written;
    if (json === undefined) this.miss('invalid_plan', `The model answered without calling ${name}.`);
    const outcome = json === undefined ? `Answer by calling ${name}.` : this.trySubmission(json);
    if (typeof outcome !== 'string') return outcome;
    this.exchange(text.trim() || '(nothing)', outcome);
    return undefined;
  }

  private async answerCalls(
    { text, calls, native }: Reply,
    isLastChance: boolean,
  ): Promise<{ accepted: T } | undefined> {
    const { name } = this.task.submit;
    const submissions = calls.filter((call) => call.name === name);
    // Taking one of several would drop the others unseen.
    const outcome =
      submissions.length > 1
        ? this.refuse([`${name} was called ${submissions.length} times; call it once, with everything`])
        : submissions[0] && this.trySubmission(submissions[0].input);
    if (typeof outcome === 'object') return outcome;

    const answers: ToolAnswer[] = [];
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

  private async useTool({ name, input }: ToolCall, isAllowed: boolean): Promise<Omit<ToolAnswer, 'callId'>> {
    const tool = this.task.tools.find(({ spec }) => spec.name === name);
    const decline = (status: ToolStatus, note: string, about = ''): Omit<ToolAnswer, 'callId'> => {
      this.watcher.onTool({ tool: truncate(name, 40), about, status });
      return { text: `${status}: ${note}`, isError: true };
    };
    if (!tool) return decline('error', 'There is no such tool.');
    if (input === undefined) return decline('error', `The call was not made: ${NOT_JSON}.`);
    if (!isAllowed) return decline('unavailable', `Only ${MAX_CALLS_PER_TURN} calls are answered at once.`);

    const { budget } = this.caller.parts;
    const result = budget.left('toolBytes') > 0 ? await tool.run(input) : undefined;
    const room = Math.min(
      MAX_ANSWER_BYTES,
      (this.roomTokens() - SPARE_TOKENS) * BYTES_PER_TOKEN,
      budget.left('toolBytes'),
    );
    const answer = result && renderResult(result, room);
    if (!result || !answer)
      return decline('unavailable', 'There is no room left for answers. Submit now.', result?.about);
    budget.spendOnTool(Buffer.byteLength(answer.text));
    const context = tool.readsContext ? { input, result } : undefined;
    this.watcher.onTool({ tool: name, about: result.about, status: answer.status, context });
    return { text: answer.text, isError: answer.status === 'error' };
  }

  /** A string is the feedback for the model. */
  private trySubmission(input: unknown): { accepted: T } | string {
    try {
      return input === undefined ? this.refuse([NOT_JSON]) : { accepted: this.task.accept(input) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.refuse(error.faults);
    }
  }

  private refuse(faults: readonly string[]): string {
    const listed = faults.slice(0, MAX_FAULTS).map((fault) => truncate(fault, 200));
    this.watcher.onTool({ tool: this.task.submit.name, about: listSome(listed, 1), status: 'error' });
    this.miss('invalid_plan', `The model's answers were refused, the last because ${listSome(listed, 1)}.`);
    return ['error: Refused. Correct these faults and submit it all again.', ...listed].join('\n- ');
  }

  private miss(code: Failure['code'], message: string): void {
    if (++this.misses >= (this.task.mostMisses ?? MAX_MISSES)) stop(code, message, ANOTHER_MODEL);
  }

  private exchange(said: string, answer: string): void {
    this.request.turns.push({ role: 'model', text: truncate(said, 2000), calls: [] }, { role: 'user', text: answer });
  }

  private roomTokens(): number {
    const { contextTokens, outputTokens } = this.caller.parts.backend;
    return contextTokens - outputTokens - tokensInRequest(this.request);
  }
}

function stop(code: Failure['code'], message: string, next: string): never {
  throw new Stop({ code, message, next });
}
