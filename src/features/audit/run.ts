// Puts an audit's open steps to a model, one after another and each in a conversation of its own, under one budget.
import { isDeepStrictEqual } from 'node:util';
import { errorMessage, Refusal, refuse } from '../../core/common/errors.ts';
import { AGENTS } from '../../platform/agents/agents.ts';
import { isAgentName } from '../../platform/llm/agent-backend.ts';
import type { Backend, BackendInfo } from '../../platform/llm/backend.ts';
import { addTallies, Budget, BYTES_PER_TOKEN } from '../../platform/llm/conversation/budget.ts';
import { Journal, withCaller, type Caller } from '../../platform/llm/conversation/caller.ts';
import { runTask } from '../../platform/llm/conversation/run-task.ts';
import type { ModelTask } from '../../platform/llm/conversation/task.ts';
import { LIMIT_NAMES, mergeLimits, type BudgetAmounts } from '../../platform/llm/conversation/limits.ts';
import type { ExclusionOptions } from '../agents/evidence/subject.ts';
import type { Host } from '../reading/host.ts';
import { findPendingStep, loadMaterial, updateStep, type StepQuestion } from './questions.ts';
import type { Audit, AuditStep, StepName } from './record.ts';
import { fitSources } from './sources.ts';
import { saveAudit, type OpenAudit } from './store.ts';

interface AuditRunOptions extends ExclusionOptions {
  readonly backend: BackendInfo;
  readonly connect: () => Promise<Backend>;
  /** A limit that is not given stays as the audit has it. */
  readonly limits: Partial<BudgetAmounts>;
  readonly quietSeconds?: number;
  /** Stops once there is a list, so that the user can edit it. */
  readonly claimsOnly?: boolean;
  readonly onChange?: (audit: Audit, step: StepName) => void;
}

const NO_TOOLS = { code: 'no_tools', message: 'The code reader had no tools, so it saw the change and no other code.' };
/** This allows an answer and one correction. */
const MAX_ANSWERS = 2;
/** A tool's result is cut at a line, so a spent limit may leave this much. */
const MIN_TOOL_BYTES = 1000;
/** The rest is for the instructions and the claims. */
const SOURCES_SHARE_OF_ROOM = 0.6;

/** A cancel, a failure or the end of the budget still gives an audit, which says where it stopped. */
export async function runAudit(open: OpenAudit, options: AuditRunOptions, host: Host): Promise<OpenAudit> {
  const { backend, quietSeconds } = options;
  if (!backend.abilities.takesTools && open.audit.subject === 'project')
    refuse(
      'A project is audited by reading its files, and this backend gets no tools. Choose another, or use the packets.',
    );
  const limits = mergeLimits(open.audit.limits, options.limits);
  const budget = new Budget(limits, open.audit.spent, performance.now());
  const roomBytes = (backend.contextTokens - backend.outputTokens) * BYTES_PER_TOKEN;
  const material = await loadMaterial(open, roomBytes, options, host);
  const neverSend = [...new Set([...open.audit.neverSend, ...(options.neverSend ?? [])])];
  let { audit, next } = findPendingStep({ ...refitSources(open.audit, roomBytes), limits, neverSend }, material);

  const current = (): Audit => ({ ...audit, spent: budget.spent, spending: addSpending(open.audit, backend, budget) });
  let saved = open;
  const journal = new Journal(async () => {
    saved = await saveAudit({ ...saved, audit: current() }, host);
  });
  const work = async (caller: Caller): Promise<void> => {
    while (next && (next.name === 'claims' || !options.claimsOnly)) {
      const { name, question } = next;
      audit = updateStep(audit, name, startStep(audit.steps[name], backend));
      const answered = await ask(question, audit.steps[name], caller, () => options.onChange?.(current(), name));
      audit = updateStep(audit, name, answered.step, answered.changes);
      if (answered.step.state === 'stopped') return;
      audit = {
        ...audit,
        notes: [
          ...audit.notes,
          ...noteToolLimit(audit.steps[name], budget),
          ...(name === 'implementation' && !backend.abilities.takesTools ? [NO_TOOLS] : []),
        ],
      };
      ({ audit, next } = findPendingStep(audit, material));
    }
  };
  try {
    if (next) {
      await withCaller({ backend: await options.connect(), budget, quietSeconds, journal, cancel: host.signal }, work);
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

/** Rows that came from a packet stay in the step, so its isolation stays `unobserved`. */
function startStep(step: AuditStep, { route }: BackendInfo): Partial<AuditStep> {
  const mayRead = isAgentName(route.backend) && AGENTS[route.backend].restraints.noFileReads !== 'supported';
  const isolation = mayRead ? 'unobserved' : (step.isolation ?? 'enforced');
  return { state: 'waiting', by: 'model', route, isolation, failure: null, toolCalls: [...step.toolCalls] };
}

/** The effort is counted into `step` in place. */
async function ask(
  question: StepQuestion,
  step: AuditStep,
  caller: Caller,
  onChange: () => void,
): Promise<{ step: Partial<AuditStep>; changes?: Partial<Audit> }> {
  let faults: string[] = [];
  const task: ModelTask<void> = {
    ...question,
    maxRejections: MAX_ANSWERS,
    accept(input) {
      faults = question.take(input);
      if (faults.length > 0) throw new Refusal('invalid_plan', 'The answer was refused.', faults);
    },
  };
  onChange();
  const failure = await runTask(task, caller, { effort: step, onChange }).then(
    () => null,
    (error: unknown) => caller.toFailure(error),
  );
  const result = await question.result();
  const ended = { pause: null, faults };
  if (!result || (failure && failure.code !== 'invalid_plan'))
    return { step: { ...ended, state: 'stopped', failure }, changes: result?.changes };
  return { step: { ...ended, state: result.isComplete ? 'done' : 'short' }, changes: result.changes };
}

/** The limit on tool bytes stops no step, since the reader is told to answer from what it has. So it gets a note. */
function noteToolLimit({ toolCalls }: AuditStep, budget: Budget): Audit['notes'] {
  const wasCut = toolCalls.some(({ status }) => status === 'truncated' || status === 'unavailable');
  if (!wasCut || budget.left('toolBytes') >= MIN_TOOL_BYTES) return [];
  const { label, flag, setting } = LIMIT_NAMES.toolBytes;
  const cause = `The audit is partial: the limit on ${label} kept the code reader from reading all that it asked for.`;
  const message = `${cause} Raise it (${flag}, abridge.${setting}) and audit again.`;
  return [{ code: 'budget_exhausted', message, partial: true }];
}

/** Cuts the sources down for a model with a small context, unless the documents have already been scored. */
function refitSources(audit: Audit, roomBytes: number): Audit {
  if (audit.vision.length > 0) return audit;
  const { sources, leftOut } = fitSources(audit.sources, roomBytes * SOURCES_SHARE_OF_ROOM);
  if (sources.length === 0) refuse("None of the documents fits in this model's context. Choose a larger one.");
  const earlier = audit.leftOut.filter(({ name }) => !leftOut.some((each) => each.name === name));
  return { ...audit, sources, leftOut: [...earlier, ...leftOut] };
}

function addSpending({ spending }: Audit, { route, abilities }: BackendInfo, { tally }: Budget): Audit['spending'] {
  const earlier = spending.find((each) => isDeepStrictEqual(each.route, route));
  const own = { route, abilities, tally: earlier ? addTallies(earlier.tally, tally) : tally };
  return [...spending.filter((each) => each !== earlier), own];
}
