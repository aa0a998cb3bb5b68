// Audits as the command prints them: as text, or as the public `abridge.audit/1` and `abridge.audits/1`.
// In text, outside words are on one line and indented, so that they cannot pass for a heading.
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { toJson } from '../../reading/json.ts';
import { summarizeUsage } from '../../refine/account.ts';
import { countFindings, getAuditOutcome, listClaimRows } from '../findings.ts';
import { nextStep, type Audit } from '../record.ts';
import { isFinding, type ReportDiff } from '../resection.ts';
import { measureSource, normalizeWhitespace } from '../sources.ts';
import type { ListedAudits } from '../store.ts';
import type { AuditPlace, AuditState, ClaimState } from './messages.ts';
import { describeAudit } from './state.ts';

export function formatAudit({ title, outcome, notes, claims, groups, facts }: AuditState): string {
  return joinParagraphs([
    [title, `${outcome.label}: ${outcome.summary}`, ...notes],
    ...claims.map(formatClaim),
    ...groups.map(({ title, places }) => [title, ...places.map((place) => `  ${formatPlace(place)}`)]),
    facts,
  ]);
}

export function formatAuditList({ audits, unreadable }: ListedAudits): string {
  const lines = [
    ...audits.map(({ audit, stale }) => {
      const { label, summary } = describeAudit(audit);
      return `${audit.id}  ${escapeLabel(audit.scope.title)}${stale ? ' (stale)' : ''}\n    ${label}: ${summary}`;
    }),
    ...unreadable.map(({ id, why }) => `${id}  Its record ${escapeLabel(why)}.`),
  ];
  return joinParagraphs([lines.length > 0 ? lines : ['There is no audit here yet.']]);
}

export function formatReportDiff({ rows }: ReportDiff): string {
  const line = (text: string): string => escapeLabel(normalizeWhitespace(text));
  return joinParagraphs([
    [`${formatNumber(rows.filter(isFinding).length)} of ${count(rows.length, 'claim')} flagged.`],
    ...rows
      .toSorted((a, b) => Number(a.match) - Number(b.match) || Number(isFinding(b)) - Number(isFinding(a)))
      .map((row) => [
        `${isFinding(row) ? '!' : '·'} ${line(row.id)}${row.headline ? ' (headline)' : ''}: ${line(row.description)}`,
        `    From the documents: ${row.vision_status}. ${line(row.vision_evidence)}`,
        `    From the code: ${row.impl_status}. ${line(row.impl_evidence)}`,
      ]),
  ]);
}

function formatClaim({ id, description, headline, findings, quotation, sides, ruling }: ClaimState): string[] {
  return [
    `${findings.length > 0 ? '!' : '·'} ${id}${headline ? ' (headline)' : ''}: ${description}`,
    ...(findings.length > 0 ? [`    Flagged: ${findings.join('; ')}.`] : []),
    ...(quotation ? [`    Rests on ${formatPlace(quotation)}`] : []),
    ...sides.flatMap(({ title, status, evidence, criterion, places }) => [
      `    ${title}, by a model: ${status}. ${evidence}`.trimEnd(),
      ...places.map((place) => `      ${formatPlace(place)}`),
      ...(criterion ? [`      Criterion: ${criterion}`] : []),
    ]),
    ...(ruling ? [`    A model's ruling: ${ruling}`] : []),
  ];
}

function formatPlace({ label, warning, text }: AuditPlace): string {
  return [label, warning && `[${warning}]`, text].filter(Boolean).join(' ');
}

function joinParagraphs(all: readonly (readonly string[])[]): string {
  return `${all.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

export function auditToJson(audit: Audit, stale: string | null, packet?: string): string {
  const { sources, leftOut, notes, steps, unclaimed, limits, spent, spending } = audit;
  return toJson({
    schema: 'abridge.audit/1',
    ...summarize(audit, stale),
    verdicts: { by: 'model', testsWereRun: false },
    sources: sources.map((source) => ({ kind: source.kind, name: source.name, bytes: measureSource(source) })),
    leftOut,
    notes,
    steps,
    claims: listClaimRows(audit),
    unclaimed,
    budget: { limits, spent },
    usage: spending.map((each) => ({ ...each.route, ...summarizeUsage(each, 'current'), period: undefined })),
    packet,
  });
}

export function auditsToJson({ audits, unreadable }: ListedAudits): string {
  return toJson({
    schema: 'abridge.audits/1',
    audits: audits.map(({ audit, stale }) => summarize(audit, stale)),
    unreadable,
  });
}

function summarize(audit: Audit, stale: string | null): object {
  const { id, startedAt, snapshot, subject, scope } = audit;
  return {
    id,
    startedAt: new Date(startedAt).toISOString(),
    snapshot: { id: snapshot },
    subject,
    scope,
    stale,
    outcome: getAuditOutcome(audit),
    next: nextStep(audit) ?? null,
    findings: countFindings(audit),
  };
}
