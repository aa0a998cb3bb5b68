// All that the panel and the terminal say about an audit. Outside text is escaped here.
import { groupBy } from '../../../core/common/collections.ts';
import { count, formatNumber, listSome, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { signedCounts } from '../../../core/reading/describe.ts';
import { CHECK_CONTEXT } from '../../../platform/llm/conversation/failure.ts';
import type { PanelOutcome } from '../../abridge/panel-messages.ts';
import { describeScope } from '../../reading/summary.ts';
import { summarizeUsage } from '../../refine/account.ts';
import { describeInabilities, describeRoute, describeUsage } from '../../refine/text.ts';
import { NOTHING_WAS_RUN } from '../answers.ts';
import {
  countFindings,
  getAuditOutcome,
  isUncited,
  listClaimRows,
  type ClaimRow,
  type RowFinding,
} from '../findings.ts';
import {
  nextStep,
  STEPS,
  type Audit,
  type AuditStep,
  type Citation,
  type ClaimStatus,
  type Quotation,
  type Ruling,
  type StepName,
  type Unclaimed,
} from '../record.ts';
import { normalizeWhitespace } from '../sources.ts';
import type { AuditPlace, AuditState, ClaimSide, ClaimState } from './messages.ts';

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
const SOURCE_NOUNS = {
  description: 'description',
  pull: 'pull request description',
  commit: 'commit message',
  document: 'document',
} as const;
const MAX_NAMES = 20;

/** `activeStep` is the step that a model is answering now. */
export function buildAuditState(audit: Audit, stale: string | null, activeStep?: StepName): AuditState {
  const isScored = audit.vision.length > 0;
  return {
    title: describeScope(audit.scope),
    outcome: activeStep ? { kind: 'running', label: 'Auditing', summary: '' } : describeAudit(audit),
    notes: [...(stale ? [`Stale: ${stale}`] : []), ...collectNotes(audit)].map(escapeLabel),
    steps: STEPS.map((name) => toStepState(name, audit.steps[name], name === activeStep)),
    claims: listClaimRows(audit).map((row) => toClaimState(row, isScored)),
    groups: groupUnclaimed(audit.unclaimed ?? []),
    facts: [
      `Claims, scores and rulings are a model's judgement. Code checked each citation against the snapshot. ${NOTHING_WAS_RUN}`,
      `Read: ${describeSources(audit)}.`,
      ...audit.spending.flatMap((each) => [
        `${describeRoute(each.route)}: ${describeUsage(summarizeUsage(each, 'current'))}`,
        ...describeInabilities(each.route, each.abilities),
      ]),
      `Audit ${audit.id}, of snapshot ${audit.snapshot.slice(0, 12)}.`,
    ],
  };
}

export function describeAudit(audit: Audit): PanelOutcome {
  const outcome = getAuditOutcome(audit);
  const next = nextStep(audit);
  const flagged = listClaimRows(audit).filter(({ findings }) => findings.length > 0).length;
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
  const kinds = [...groupBy(sources, ({ kind }) => kind)].map(([kind, group]) => {
    const names = kind === 'commit' || kind === 'pull' ? '' : ` (${escapeLabel(joinNames(group, 5))})`;
    return count(group.length, SOURCE_NOUNS[kind]) + names;
  });
  return kinds.join(', ');
}

function joinNames(items: readonly { name: string }[], max: number): string {
  const names = items.map(({ name }) => name);
  return listSome(names, max);
}

function collectNotes({ steps, leftOut, notes }: Audit): string[] {
  const lines: string[] = [];
  for (const name of STEPS) {
    const { failure, faults, mayBeCut, state } = steps[name];
    const label = `"${STEP_LABELS[name]}"`;
    if (failure) {
      const next = failure.code === 'invalid_plan' ? 'Resume it, perhaps with another model.' : failure.next;
      lines.push(`The audit is partial: it stopped at ${label}. ${failure.message} ${next}`);
    }
    const which = state === 'waiting' ? 'last' : 'repaired';
    if (faults.length > 0) lines.push(`The ${which} answer to ${label} had faults: ${listSome(faults)}.`);
    if (mayBeCut) {
      const cause = `The server counted far fewer tokens than were sent for ${label}`;
      lines.push(`${cause}, so the model may not have seen it all. ${CHECK_CONTEXT}`);
    }
  }
  for (const [why, group] of groupBy(leftOut, ({ why }) => why)) {
    lines.push(`${LEFT_OUT[why]}: ${joinNames(group, MAX_NAMES)}.`);
  }
  if (STEPS.some((name) => steps[name].isolation === 'unobserved')) {
    lines.push(
      'Isolation is unobserved: Abridge cannot know what else was seen by Codex, or by whoever answered a packet.',
    );
  }
  return [...lines, ...notes.map(({ message }) => message)];
}

function toStepState(name: StepName, step: AuditStep, isActive: boolean): AuditState['steps'][number] {
  const { state, by, pause, calls, toolCalls } = step;
  const label = STEP_LABELS[name];
  const reads = toolCalls.filter(({ tool }) => tool !== 'submit').length;
  const effort = [count(calls, 'call'), ...(reads > 0 ? [count(reads, 'tool call')] : [])].join(', ');
  if (isActive) return { label, mark: 'running', state: pause ? escapeLabel(pause) : calls > 0 ? effort : '' };
  if (state === 'waiting') return { label, mark: 'waiting', state: '' };
  const how = by === null ? 'nothing to ask' : { model: effort, packet: 'by packet', user: 'edited by you' }[by];
  return {
    label,
    mark: state === 'done' ? 'done' : 'stopped',
    state: state === 'done' ? how : `${state === 'short' ? 'in part' : 'stopped'}, ${how}`,
  };
}

const FINDING_LABELS: Readonly<Record<RowFinding, string>> = {
  disagreement: 'the sides disagree',
  contradicted: 'contradicted',
  label_only: 'may be only a label',
  overruled: 'overruled',
  unverified: 'unverified evidence',
  undecided: 'cannot tell',
  unscored: 'not scored',
};
const GROUPS: Readonly<Record<Unclaimed['why'], { title: string; isFinding: boolean }>> = {
  'no claim': { title: 'Changed without saying so', isFinding: true },
  'not shown': { title: 'Changed, and not read by the model', isFinding: true },
  document: { title: 'Documentation that no claim rests on', isFinding: false },
  mechanical: { title: 'Mechanical changes that no claim covers', isFinding: false },
};
const MAX_QUOTE_LENGTH = 300;

function toClaimState(row: ClaimRow, isScored: boolean): ClaimState {
  const { id, description, headline, findings, quotation, vision, implementation: code, ruling } = row;
  const uncited: AuditPlace[] =
    code && isUncited(code)
      ? [{ label: '', text: '', warning: 'unverified: it cites no line', destination: null }]
      : [];
  return {
    id,
    description: escapeProse(description),
    headline,
    findings: findings.map((each) => FINDING_LABELS[each]),
    quotation: quotation && quotationToPlace(quotation),
    sides: isScored
      ? [
          toSide('From the documents', vision, vision?.citations.map(quotationToPlace)),
          toSide('From the code', code, code ? [...code.citations.map(citationToPlace), ...uncited] : []),
        ]
      : [],
    ruling: ruling ? describeRuling(ruling) : '',
  };
}

function groupUnclaimed(unclaimed: readonly Unclaimed[]): AuditState['groups'] {
  const byReason = groupBy(unclaimed, ({ why }): string => why);
  return Object.entries(GROUPS).flatMap(([why, { title, isFinding }]) => {
    const places = byReason.get(why)?.map(unclaimedToPlace);
    return places ? { title: `${title} (${formatNumber(places.length)})`, isFinding, places } : [];
  });
}

function toSide(
  title: string,
  score: { status: ClaimStatus; evidence: string; criterion: string | null } | null,
  places: AuditPlace[] = [],
): ClaimSide {
  const status = score?.status.replace('-', ' ') ?? 'not scored';
  return {
    title,
    status,
    evidence: escapeProse(score?.evidence ?? ''),
    criterion: escapeProse(score?.criterion ?? ''),
    places,
  };
}

function describeRuling({ verdict, rulesOutSubstitute, reason }: Ruling): string {
  const substitute =
    rulesOutSubstitute === null ? '' : ` The easier substitute is ${rulesOutSubstitute ? '' : 'not '}ruled out.`;
  return `${verdict.replace('-', ' ')}.${substitute} ${escapeProse(reason)}`;
}

function quotationToPlace({ source, quote, line, problem }: Quotation): AuditPlace {
  return {
    label: escapeLabel(line === null ? source : `${source}:${line}`),
    text: formatQuote(quote),
    warning: problem ? `unverified: ${problem}` : '',
    destination: line === null ? null : { kind: 'source', name: source, line },
  };
}

function citationToPlace({ path, tree, line, endLine, quote, against, problem, excerpt: found }: Citation): AuditPlace {
  return {
    label: `${escapeLabel(path)}:${line}${endLine > line ? `-${endLine}` : ''}${tree === 'before' ? ' (before)' : ''}`,
    text: formatQuote(quote ?? ''),
    warning: problem ? `unverified: ${problem}` : against ? 'against' : '',
    destination: found === null ? null : { kind: 'code', path, tree, line },
  };
}

function unclaimedToPlace({ path, symbol, at, does, ...counts }: Unclaimed): AuditPlace {
  const parts = [
    symbol && escapeLabel(truncate(symbol, 100)),
    signedCounts(counts),
    does && `model: ${escapeProse(does)}`,
  ];
  return {
    label: `${escapeLabel(path)}${at ? `:${at.line}` : ''}${at?.tree === 'before' ? ' (before)' : ''}`,
    text: parts.filter(Boolean).join(' · '),
    warning: '',
    destination: { kind: 'code', path, tree: at?.tree ?? 'after', line: at?.line ?? null },
  };
}

function escapeProse(text: string): string {
  return escapeLabel(normalizeWhitespace(text));
}

function formatQuote(text: string): string {
  return text && `“${escapeProse(truncate(text, MAX_QUOTE_LENGTH))}”`;
}
