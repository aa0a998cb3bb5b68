// Compares the two scorecards and says what stands out. Code does this, not a model.
import type { CitedLines } from '../review/ledgers.ts';
import { STEPS, type Audit, type Claim, type CodeScore, type Ruling, type VisionScore } from './record.ts';

/** The kinds of finding, gravest first. They are public, in JSON and as flags. */
const ROW_FINDINGS = [
  'disagreement',
  'contradicted',
  'label_only',
  'overruled',
  'unverified',
  'undecided',
  'unscored',
] as const;
export type RowFinding = (typeof ROW_FINDINGS)[number];
export const FINDINGS = [...ROW_FINDINGS, 'unclaimed'] as const;
type AuditFinding = (typeof FINDINGS)[number];

export interface ClaimRow extends Claim {
  readonly vision: VisionScore | null;
  readonly implementation: CodeScore | null;
  readonly ruling: Ruling | null;
  readonly findings: readonly RowFinding[];
}

/** Puts disagreements first. A claim's text and headline flag come from the list, whatever a scorer echoed. */
export function listClaimRows(audit: Audit): ClaimRow[] {
  const rows = audit.claims.map((claim): ClaimRow => {
    const pick = <T extends { id: string }>(all: readonly T[]): T | null =>
      all.find(({ id }) => id === claim.id) ?? null;
    const row = {
      ...claim,
      vision: pick(audit.vision),
      implementation: pick(audit.implementation),
      ruling: pick(audit.rulings),
    };
    return { ...row, findings: detectFindings(row, audit) };
  });
  if (audit.vision.length === 0) return rows;
  const weigh = ({ findings, headline }: ClaimRow): number =>
    ROW_FINDINGS.reduce((weight, each) => weight * 2 + Number(findings.includes(each)), 0) * 2 + Number(headline);
  return rows.sort((a, b) => weigh(b) - weigh(a));
}

function detectFindings(row: Omit<ClaimRow, 'findings'>, { steps }: Audit): RowFinding[] {
  const { quotation, headline, vision, implementation: code, ruling } = row;
  const isClaimedDone = code?.status === 'done' || code?.status === 'partial';
  const found: Record<RowFinding, boolean> = {
    disagreement: !!vision && !!code && vision.status !== code.status,
    contradicted: vision?.status === 'contradicted' || code?.status === 'contradicted',
    label_only: isClaimedDone && (ruling?.rulesOutSubstitute === false || (headline && code.criterion === null)),
    overruled: code?.status === 'done' && !!ruling && ruling.verdict === 'fails',
    unverified:
      [quotation, ...(vision?.citations ?? []), ...(code?.citations ?? [])].some((each) => each?.problem) ||
      (!!code && isUncited(code)),
    undecided: code?.status === 'cannot-tell' || ruling?.verdict === 'cannot-tell',
    unscored: (!vision && steps.vision.state === 'short') || (!code && steps.implementation.state === 'short'),
  };
  return ROW_FINDINGS.filter((each) => found[each]);
}

/** Only `not-started` and `cannot-tell` need no citation. */
export function isUncited({ status, citations }: CodeScore): boolean {
  return status !== 'not-started' && status !== 'cannot-tell' && citations.length === 0;
}

/** Returns the flagged rows and every headline claim, where the code has been scored. */
export function selectForAdjudication(audit: Audit): ClaimRow[] {
  return listClaimRows({ ...audit, rulings: [] }).filter(
    ({ headline, findings, implementation }) => implementation && (headline || findings.length > 0),
  );
}

export function countFindings(audit: Audit): Record<AuditFinding, number> {
  const counts = Object.fromEntries(FINDINGS.map((each) => [each, 0])) as Record<AuditFinding, number>;
  for (const finding of listClaimRows(audit).flatMap(({ findings }) => findings)) counts[finding]++;
  counts.unclaimed = audit.unclaimed?.filter(({ why }) => why === 'no claim' || why === 'not shown').length ?? 0;
  return counts;
}

export function getAuditOutcome({ steps, leftOut, notes }: Audit): 'complete' | 'partial' | 'cancelled' {
  if (STEPS.some((name) => steps[name].failure?.code === 'cancelled')) return 'cancelled';
  const lacksSome = leftOut.some(({ why }) => why !== 'withheld') || notes.some(({ partial }) => partial);
  return lacksSome || STEPS.some((name) => steps[name].state !== 'done') ? 'partial' : 'complete';
}

/** Lists the diff lines that are cited against each claim. If a claim is in any doubt, those cited for it count too. */
export function listCitedLines(audit: Audit): CitedLines['spans'] {
  return listClaimRows(audit).flatMap(({ id, implementation, findings }) => {
    const { citations = [], status } = implementation ?? {};
    // A model that finds fault and marks no citation has not said which side any of them is on.
    const isSorted = status === 'done' || citations.some(({ against }) => against);
    return citations
      .filter(({ against }) => against || findings.length > 0 || status !== 'done')
      .flatMap(({ diffLines, against }) =>
        diffLines.map((span) => ({ claim: id, ...span, ...(isSorted && { against }) })),
      );
  });
}
