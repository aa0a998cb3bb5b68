// `abridge.proposal/1`: what an agent's plan would do. It is public, so fields may be added but never removed.
import { groupBy, sumBy } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import { formatNumber } from '../../core/common/words.ts';
import { fileRows, toSpans } from '../../core/diff/model.ts';
import { hasContent } from '../../core/plan/guide.ts';
import { readPlan, type VisibleLines } from '../../core/plan/read-plan.ts';
import { createTimedName } from '../../platform/store/ledger.ts';
import { readCapture } from '../reading/folding.ts';
import type { Host } from '../reading/host.ts';
import { openProposals, proposalSchema } from '../reading/proposals.ts';
import type { EvidenceSubject } from './evidence/subject.ts';

interface PlanCheck {
  readonly schema: 'abridge.proposal/1';
  readonly snapshot: { readonly id: string };
  /** Null when the plan was only checked. */
  readonly proposal: string | null;
  /** Changed lines. `folded` counts those that the plan hides beyond what the rules do. */
  readonly lines: { readonly changed: number; readonly shown: number; readonly folded: number };
  readonly putBack: readonly { readonly guard: string; readonly diffLines: readonly (readonly number[])[] }[];
  readonly repairs: readonly string[];
}

const MAX_PLAN_LENGTH = 500_000;
/** Older proposals are dropped. One that is applied stays in the reviewer's bookmark. */
const MAX_PROPOSALS = 10;

export async function checkPlan(subject: EvidenceSubject, plan: unknown, host: Host): Promise<PlanCheck> {
  if (JSON.stringify(plan).length > MAX_PLAN_LENGTH) {
    const message = `A plan has at most ${formatNumber(MAX_PLAN_LENGTH)} characters. Use fewer ranges.`;
    throw new Refusal('invalid_plan', message);
  }
  const { capture, diff, settings } = subject;
  readPlan(plan, diff, 'plan', listVisibleLines(subject));
  const proposal = { id: '', agent: '', at: 0, plan: proposalSchema.shape.plan.parse(plan), folds: 0 };
  const options = { request: { inForce: settings }, proposal, started: performance.now() };
  const { lines, guards, repairs } = (await readCapture(capture, options, host)).receipt;
  const putBack = groupBy(guards, ({ by, guard }) => (by === 'plan' ? guard : undefined));
  return {
    schema: 'abridge.proposal/1',
    snapshot: { id: capture.snapshot.id },
    proposal: null,
    lines: {
      changed: lines.changed,
      shown: lines.shown,
      folded: sumBy(lines.omitted, (total) => (total.by === 'plan' ? total.lines : 0)),
    },
    putBack: [...putBack].map(([guard, [{ diffLines }]]) => ({
      guard,
      diffLines: toSpans(diffLines.toSorted((a, b) => a - b)).map(({ start, end }) => [start, end]),
    })),
    repairs,
  };
}

export async function proposePlan(
  subject: EvidenceSubject,
  plan: unknown,
  agent: string,
  host: Host,
): Promise<PlanCheck> {
  const check = await checkPlan(subject, plan, host);
  if (check.lines.folded === 0 && !hasContent(readPlan(plan, subject.diff, 'plan').guide))
    throw new Refusal(
      'invalid_plan',
      'This plan folds nothing beyond the rules and guards, and says nothing, so it was not proposed.',
    );
  const ledger = openProposals(subject.capture, host.env);
  const earlier = [...(await ledger.read()).values.keys()];
  const id = createTimedName(earlier.at(-1));
  await ledger.add(id, proposalSchema.parse({ id, agent, at: Date.now(), plan, folds: check.lines.folded }));
  for (const name of earlier.slice(0, 1 - MAX_PROPOSALS)) await ledger.remove(name);
  return { ...check, proposal: id };
}

/** A plan is held to these lines, or its faults would reveal a withheld or masked line, one guess at a time. Each range stays in one file. */
function listVisibleLines({ diff, withheld }: EvidenceSubject): VisibleLines {
  const visible = diff.files.filter((file) => !withheld.has(file.path));
  return {
    lines: new Set(visible.flatMap(fileRows).map(({ line }) => line)),
    spans: visible.flatMap(({ span }) => span ?? []),
  };
}
