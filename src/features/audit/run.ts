// Puts an audit's open steps to a model, one after another and each in a conversation of its own, under one budget.
import { isDeepStrictEqual } from 'node:util';
import { errorMessage, Refusal, refuse } from '../../core/common/errors.ts';
import type { Backend, BackendFacts } from '../../platform/llm/backend.ts';
import { addTallies, Budget } from '../../platform/llm/conversation/budget.ts';
import type { Caller } from '../../platform/llm/conversation/caller.ts';
import { failureFrom, withCaller } from '../../platform/llm/conversation/calling.ts';
import { converse, type Task } from '../../platform/llm/conversation/conversation.ts';
import { countInto } from '../../platform/llm/conversation/effort.ts';
import { BYTES_PER_TOKEN } from '../../platform/llm/conversation/estimate.ts';
import { Journal } from '../../platform/llm/conversation/journal.ts';
import {
  DEFAULT_QUIET_SECONDS,
  LIMIT_NAMES,
  withLimits,
  type Amounts,
} from '../../platform/llm/conversation/limits.ts';
import type { Excluding } from '../agents/evidence/trees.ts';
import type { Host } from '../reading/host.ts';
import { saveAudit, type OpenAudit } from './kept.ts';
import type { Question } from './questions.ts';
import type { Audit, Step, StepName } from './record.ts';
import { fitted } from './sources.ts';
import { materialFor, pendingIn, withStep } from './steps.ts';

export interface Running extends Excluding {
  readonly backend: BackendFacts;
  readonly connect: () => Promise<Backend>;
  /** One that is not given stays as the audit has it. */
  readonly limits: Partial<Amounts>;
  readonly quietSeconds?: number;
  /** Stops once there is a list, so that the user can edit it. */
  readonly claimsOnly?: boolean;
  readonly onChange?: (audit: Audit, step: StepName) => void;
}

/** An answer, and one repair. */
const MAX_ANSWERS = 2;
/** An answer is cut at a line, so a spent limit may leave this much. */
const MIN_TOOL_BYTES = 1000;
/** The rest is for the instructions and the claims. */
const SOURCES_SHARE_OF_ROOM = 0.6;

/** A cancel, a failure or the end of the budget still gives an audit, which says where it stopped. */
export async function runAudit(open: OpenAudit, running: Running, host: Host): Promise<OpenAudit> {
  const { backend, quietSeconds = DEFAULT_QUIET_SECONDS } = running;
  const limits = withLimits(open.audit.limits, running.limits);
  const budget = new Budget(limits, open.audit.spent, performance.now());
  const roomBytes = (backend.contextTokens - backend.outputTokens) * BYTES_PER_TOKEN;
  const material = await materialFor(open, roomBytes, running, host);
  const neverSend = [...new Set([...open.audit.neverSend, ...(running.neverSend ?? [])])];
  let { audit, next } = pendingIn({ ...refitted(open.audit, roomBytes), limits, neverSend }, material);

  const current = (): Audit => ({ ...audit, spent: budget.spent, spending: spendingWith(open.audit, backend, budget) });
  let saved = open;
  const journal = new Journal(async () => void (saved = await saveAudit({ ...saved, audit: current() }, host)));
  const work = async (caller: Caller): Promise<void> => {
    while (next && (next.name === 'claims' || !running.claimsOnly)) {
      const { name, question } = next;
      audit = withStep(audit, name, askedOf(audit.steps[name], backend));
      const answered = await ask(question, audit.steps[name], caller, () => running.onChange?.(current(), name));
      audit = withStep(audit, name, answered.step, answered.changes);
      if (answered.step.state === 'stopped') return;
      audit = { ...audit, notes: [...audit.notes, ...unreadIn(audit.steps[name], budget)] };
      ({ audit, next } = pendingIn(audit, material));
    }
  };
  try {
    if (next) {
      const calling = { backend: await running.connect(), budget, quietMs: quietSeconds * 1000, cancel: host.signal };
      await withCaller({ ...calling, journal: () => journal.write() }, work);
    }
    journal.failure = undefined;
    await journal.write();
  } finally {
    await journal.close();
  }
  const message = `This audit could not be stored, so it cannot be opened again: ${errorMessage(journal.failure)}`;
  const notes = journal.failure === undefined ? audit.notes : [...audit.notes, { code: 'store_unwritable', message }];
  return { ...saved, audit: { ...current(), notes } };
}

/** Rows that a packet brought stay in the step, so it stays unobserved. */
function askedOf(step: Step, { route }: BackendFacts): Partial<Step> {
  const isolation = step.isolation ?? 'enforced';
  return { state: 'waiting', by: 'model', route, isolation, failure: null, toolCalls: [...step.toolCalls] };
}

/** What it takes is counted into `step` as it goes. */
async function ask(
  question: Question,
  step: Step,
  caller: Caller,
  onChange: () => void,
): Promise<{ step: Partial<Step>; changes?: Partial<Audit> }> {
  let faults: string[] = [];
  const task: Task<void> = {
    ...question,
    mostMisses: MAX_ANSWERS,
    accept(input) {
      faults = question.take(input);
      if (faults.length > 0) throw new Refusal('invalid_plan', 'The answer was refused.', faults);
    },
  };
  onChange();
  const failure = await converse(task, caller, countInto(step, onChange)).then(
    () => null,
    (error: unknown) => failureFrom(error, caller.parts.signal),
  );
  const result = await question.result();
  const ended = { pause: null, faults };
  if (!result || (failure && failure.code !== 'invalid_plan'))
    return { step: { ...ended, state: 'stopped', failure }, changes: result?.changes };
  return { step: { ...ended, state: result.isWhole ? 'done' : 'short' }, changes: result.changes };
}

/** This limit stops no step: the reader is told to answer from what it has. */
function unreadIn({ toolCalls }: Step, budget: Budget): Audit['notes'] {
  const wasCut = toolCalls.some(({ status }) => status === 'truncated' || status === 'unavailable');
  if (!wasCut || budget.left('toolBytes') >= MIN_TOOL_BYTES) return [];
  const { label, flag, setting } = LIMIT_NAMES.toolBytes;
  const message = `The audit is partial: the limit on ${label} kept the code reader from reading all that it asked for. Raise it (${flag}, abridge.${setting}) and audit again.`;
  return [{ code: 'budget_exhausted', message, partial: true }];
}

/** For a model whose context is smaller than what was gathered, until the documents have been scored. */
function refitted(audit: Audit, roomBytes: number): Audit {
  if (audit.vision.length > 0) return audit;
  const { sources, leftOut } = fitted(audit.sources, roomBytes * SOURCES_SHARE_OF_ROOM);
  if (sources.length === 0) refuse("None of the documents fits in this model's context. Choose a larger one.");
  const earlier = audit.leftOut.filter(({ name }) => !leftOut.some((each) => each.name === name));
  return { ...audit, sources, leftOut: [...earlier, ...leftOut] };
}

function spendingWith({ spending }: Audit, { route, abilities }: BackendFacts, { tally }: Budget): Audit['spending'] {
  const earlier = spending.find((each) => isDeepStrictEqual(each.route, route));
  const own = { route, abilities, tally: earlier ? addTallies(earlier.tally, tally) : tally };
  return [...spending.filter((each) => each !== earlier), own];
}
