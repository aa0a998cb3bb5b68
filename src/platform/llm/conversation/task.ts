// A task ends when the model submits something that code accepts. How it gets there depends on the backend.
import { Refusal } from '../../../core/common/errors.ts';
import { listSome, truncate } from '../../../core/common/words.ts';
import type { ToolCall, ToolSpec } from '../backend.ts';
import type { ModelToolResult, Tool, ToolStatus } from '../tool.ts';
import type { EffortTracker } from './caller.ts';
import { RunStopped, TRY_ANOTHER_MODEL, type RunFailure } from './failure.ts';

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

export const NOT_JSON = 'the input is not whole JSON';
const MAX_REJECTIONS = 3;
const MAX_FAULTS = 20;

/** Judges a task's submissions, and gives the task up after too many bad ones. */
export class Submissions<T> {
  private rejections = 0;

  constructor(
    private readonly task: ModelTask<T>,
    private readonly tracker: EffortTracker,
  ) {}

  /** Returns the accepted value, or else feedback for the model. */
  judge(input: unknown): { accepted: T } | string {
    try {
      return input === undefined ? this.reject([NOT_JSON]) : { accepted: this.task.accept(input) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.reject(error.faults);
    }
  }

  reject(faults: readonly string[]): string {
    const listed = faults.slice(0, MAX_FAULTS).map((fault) => truncate(fault, 200));
    recordToolCall(this.tracker, this.task.submit.name, listSome(listed, 1), 'error');
    this.countRejection('invalid_plan', `The model's answers were refused, the last because ${listSome(listed, 1)}.`);
    return ['error: Refused. Correct these faults and submit it all again.', ...listed].join('\n- ');
  }

  countRejection(code: RunFailure['code'], message: string): void {
    this.rejections++;
    if (this.rejections >= (this.task.maxRejections ?? MAX_REJECTIONS)) stopRun(code, message, TRY_ANOTHER_MODEL);
  }
}

export function recordToolCall(
  { effort, onChange }: EffortTracker,
  tool: string,
  about: string,
  status: ToolStatus,
): void {
  effort.toolCalls.push({ tool, about: truncate(about, 200), status });
  onChange();
}

export function stopRun(code: RunFailure['code'], message: string, next: string): never {
  throw new RunStopped({ code, message, next });
}
