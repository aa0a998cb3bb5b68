// `abridge.audit/1` and `abridge.audits/1`. Public.
import { toJson } from '../reading/json.ts';
import { usageOf } from '../refine/account.ts';
import { countFindings, outcomeOf, rowsOf } from './compare.ts';
import type { ListedAudits } from './kept.ts';
import { nextStep, type Audit } from './record.ts';
import { bytesIn } from './sources.ts';

export function auditToJson(audit: Audit, stale: string | null, packet?: string): string {
  const { sources, leftOut, notes, steps, unclaimed, limits, spent, spending } = audit;
  return toJson({
    schema: 'abridge.audit/1',
    ...summaryOf(audit, stale),
    verdicts: { by: 'model', testsWereRun: false },
    sources: sources.map((source) => ({ kind: source.kind, name: source.name, bytes: bytesIn(source) })),
    ...{ leftOut, notes, steps, claims: rowsOf(audit), unclaimed },
    budget: { limits, spent },
    usage: spending.map((each) => ({ ...each.route, ...usageOf(each, 'current'), period: undefined })),
    packet,
  });
}

export function auditsToJson({ audits, unreadable }: ListedAudits): string {
  return toJson({
    schema: 'abridge.audits/1',
    audits: audits.map(({ audit, stale }) => summaryOf(audit, stale)),
    unreadable,
  });
}

function summaryOf(audit: Audit, stale: string | null): object {
  const { id, startedAt, snapshot, subject, scope } = audit;
  return {
    ...{ id, startedAt: new Date(startedAt).toISOString(), snapshot: { id: snapshot }, subject, scope, stale },
    ...{ outcome: outcomeOf(audit), next: nextStep(audit) ?? null, findings: countFindings(audit) },
  };
}
