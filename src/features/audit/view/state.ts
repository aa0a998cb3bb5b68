// All that the panel and the terminal say of an audit. Outside text is escaped here.
import { groupBy } from '../../../core/common/collections.ts';
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { CHECK_CONTEXT } from '../../../platform/llm/conversation/failure.ts';
import type { Outcome } from '../../abridge/panel-messages.ts';
import { describeScope } from '../../reading/summary.ts';
import { usageOf } from '../../refine/account.ts';
import { describeInabilities, describeRoute, describeUsage } from '../../refine/text.ts';
import { countFindings, outcomeOf, rowsOf } from '../compare.ts';
import { nextStep, STEPS, type Audit, type Step, type StepName } from '../record.ts';
import { NOTHING_WAS_RUN } from '../test-results.ts';
import { claimState, groupsOf } from './claims.ts';
import type { AuditState } from './messages.ts';

export const STEP_LABELS: Readonly<Record<StepName, string>> = {
  claims: 'List the claims',
  vision: 'Score from the documents',
  implementation: 'Score from the code',
  adjudication: 'Adjudicate',
};
const LEFT_OUT: Readonly<Record<Audit['leftOut'][number]['why'], string>> = {
  size: 'Left out for size',
  cut: 'Cut short for size',
  withheld: 'Never sent',
  unreadable: 'Left out, as not readable',
};
const SOURCE_NOUNS = { description: 'description', commit: 'commit message', document: 'document' } as const;
const MAX_NAMES = 20;

/** `going` is the step that a model is answering now. */
export function auditState(audit: Audit, stale: string | null, going?: StepName): AuditState {
  const isScored = audit.vision.length > 0;
  return {
    title: describeScope(audit.scope),
    outcome: going ? { kind: 'running', label: 'Auditing', summary: '' } : describeAudit(audit),
    notes: [...(stale ? [`Stale: ${stale}`] : []), ...notesOn(audit)].map(escapeLabel),
    steps: STEPS.map((name) => stepState(name, audit.steps[name], name === going)),
    claims: rowsOf(audit).map((row) => claimState(row, isScored)),
    groups: groupsOf(audit.unclaimed ?? []),
    facts: [
      `Claims, scores and rulings are a model's judgement. Code checked each citation against the snapshot. ${NOTHING_WAS_RUN}`,
      `Read: ${describeSources(audit)}.`,
      ...audit.spending.flatMap((each) => [
        `${describeRoute(each.route)}: ${describeUsage(usageOf(each, 'current'))}`,
        ...describeInabilities(each.abilities),
      ]),
      `Audit ${audit.id}, of snapshot ${audit.snapshot.slice(0, 12)}.`,
    ],
  };
}

export function describeAudit(audit: Audit): Outcome {
  const [outcome, next] = [outcomeOf(audit), nextStep(audit)];
  const flagged = rowsOf(audit).filter(({ findings }) => findings.length > 0).length;
  const { unclaimed } = countFindings(audit);
  const claims = count(audit.claims.length, 'claim');
  const parts = [
    next !== 'claims' &&
      (audit.implementation.length > 0 || flagged > 0 ? `${formatNumber(flagged)} of ${claims} flagged` : claims),
    unclaimed > 0 && count(unclaimed, 'unclaimed change'),
  ].filter(Boolean);
  const summary = [parts.length > 0 && `${parts.join(', and ')}.`, next && `Next: ${STEP_LABELS[next].toLowerCase()}.`];
  const isWaiting = !!next && audit.steps[next].state === 'waiting';
  const hasFindings = flagged + unclaimed > 0;
  const label = isWaiting
    ? 'Unfinished'
    : { complete: hasFindings ? 'Findings' : 'No findings', partial: 'Partial', cancelled: 'Cancelled' }[outcome];
  return {
    kind: outcome === 'complete' && hasFindings ? 'failed' : outcome,
    label,
    summary: summary.filter(Boolean).join(' '),
  };
}

export function describeSources({ sources }: Audit): string {
  return [...groupBy(sources, ({ kind }) => kind)]
    .map(([kind, group]) => {
      const names =
        kind === 'commit'
          ? ''
          : ` (${escapeLabel(
              listSome(
                group.map(({ name }) => name),
                5,
              ),
            )})`;
      return count(group.length, SOURCE_NOUNS[kind]) + names;
    })
    .join(', ');
}

function notesOn({ steps, leftOut, notes }: Audit): string[] {
  const ofSteps = STEPS.flatMap((name) => {
    const { failure, faults, mayBeCut, state } = steps[name];
    const label = `"${STEP_LABELS[name]}"`;
    return [
      failure &&
        `The audit is partial: it stopped at ${label}. ${failure.message} ${failure.code === 'invalid_plan' ? 'Resume it, perhaps with another model.' : failure.next}`,
      faults.length > 0 &&
        `The ${state === 'waiting' ? 'last' : 'repaired'} answer to ${label} had faults: ${listSome(faults)}.`,
      mayBeCut &&
        `The server counted far fewer tokens than were sent for ${label}, so the model may not have seen it all. ${CHECK_CONTEXT}`,
    ];
  });
  const byPacket = STEPS.some((name) => steps[name].isolation === 'unobserved');
  return [
    ...ofSteps,
    ...[...groupBy(leftOut, ({ why }) => why)].map(
      ([why, group]) =>
        `${LEFT_OUT[why]}: ${listSome(
          group.map(({ name }) => name),
          MAX_NAMES,
        )}.`,
    ),
    byPacket && 'Isolation is unobserved: Abridge cannot know what else was seen by whoever answered a packet.',
    ...notes.map(({ message }) => message),
  ].filter((note) => typeof note === 'string');
}

function stepState(name: StepName, step: Step, isGoing: boolean): AuditState['steps'][number] {
  const { state, by, pause, calls, toolCalls } = step;
  const label = STEP_LABELS[name];
  const reads = toolCalls.filter(({ tool }) => tool !== 'submit').length;
  const effort = [count(calls, 'call'), ...(reads > 0 ? [count(reads, 'tool call')] : [])].join(', ');
  if (isGoing) return { label, mark: 'running', state: pause ? escapeLabel(pause) : calls > 0 ? effort : '' };
  if (state === 'waiting') return { label, mark: 'waiting', state: '' };
  const how = by === null ? 'nothing to ask' : { model: effort, packet: 'by packet', user: 'edited by you' }[by];
  return {
    label,
    mark: state === 'done' ? 'done' : 'stopped',
    state: state === 'done' ? how : `${state === 'short' ? 'in part' : 'stopped'}, ${how}`,
  };
}
