// Audits in a terminal. Outside text is on one line and indented, so it cannot pass for a heading.
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { ListedAudits } from '../kept.ts';
import { isFinding, type ReportDiff } from '../resection.ts';
import { squeezed } from '../sources.ts';
import type { AuditState, ClaimState, Place } from './messages.ts';
import { describeAudit } from './state.ts';

export function auditText({ title, outcome, notes, claims, groups, facts }: AuditState): string {
  return paragraphs([
    [title, `${outcome.label}: ${outcome.summary}`, ...notes],
    ...claims.map(claimLines),
    ...groups.map(({ title, places }) => [title, ...places.map((place) => `  ${placeText(place)}`)]),
    facts,
  ]);
}

export function auditsText({ audits, unreadable }: ListedAudits): string {
  const lines = [
    ...audits.map(({ audit, stale }) => {
      const { label, summary } = describeAudit(audit);
      return `${audit.id}  ${escapeLabel(audit.scope.title)}${stale ? ' (stale)' : ''}\n    ${label}: ${summary}`;
    }),
    ...unreadable.map(({ id, why }) => `${id}  Its record ${escapeLabel(why)}.`),
  ];
  return paragraphs([lines.length > 0 ? lines : ['There is no audit here yet.']]);
}

export function reportDiffText({ rows }: ReportDiff): string {
  const line = (text: string): string => escapeLabel(squeezed(text));
  return paragraphs([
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

function claimLines({ id, description, headline, findings, quotation, sides, ruling }: ClaimState): string[] {
  return [
    `${findings.length > 0 ? '!' : '·'} ${id}${headline ? ' (headline)' : ''}: ${description}`,
    ...(findings.length > 0 ? [`    Flagged: ${findings.join('; ')}.`] : []),
    ...(quotation ? [`    Rests on ${placeText(quotation)}`] : []),
    ...sides.flatMap(({ title, status, evidence, criterion, places }) => [
      `    ${title}, by a model: ${status}. ${evidence}`.trimEnd(),
      ...places.map((place) => `      ${placeText(place)}`),
      ...(criterion ? [`      Criterion: ${criterion}`] : []),
    ]),
    ...(ruling ? [`    A model's ruling: ${ruling}`] : []),
  ];
}

function placeText({ label, warning, text }: Place): string {
  return [label, warning && `[${warning}]`, text].filter(Boolean).join(' ');
}

function paragraphs(all: readonly (readonly string[])[]): string {
  return `${all.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
