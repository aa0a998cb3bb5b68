// Code, not a model, sets the two scorecards side by side and says what stands out.
import { FINDINGS, ROW_FINDINGS, type Finding, type RowFinding } from './findings.ts';
import { STEPS, type Audit, type Claim, type CodeScore, type Ruling, type VisionScore } from './record.ts';

export interface Row extends Claim {
  readonly vision: VisionScore | null;
  readonly implementation: CodeScore | null;
  readonly ruling: Ruling | null;
  readonly findings: readonly RowFinding[];
}

/** Disagreements first. A claim's words and its headline flag are the list's, whatever a scorer echoed. */
export function rowsOf(audit: Audit): Row[] {
  const rows = audit.claims.map((claim): Row => {
    const of = <T extends { id: string }>(all: readonly T[]): T | null => all.find(({ id }) => id === claim.id) ?? null;
    const row = {
      ...claim,
      vision: of(audit.vision),
      implementation: of(audit.implementation),
      ruling: of(audit.rulings),
    };
    return { ...row, findings: findingsOn(row, audit) };
  });
  if (audit.vision.length === 0) return rows;
  const weightOf = ({ findings, headline }: Row): number =>
    ROW_FINDINGS.reduce((weight, each) => weight * 2 + Number(findings.includes(each)), 0) * 2 + Number(headline);
  return rows.sort((a, b) => weightOf(b) - weightOf(a));
}

function findingsOn(row: Omit<Row, 'findings'>, { steps }: Audit): RowFinding[] {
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

/** Only an absence or a doubt can do without a place. */
export function isUncited({ status, citations }: CodeScore): boolean {
  return status !== 'not-started' && status !== 'cannot-tell' && citations.length === 0;
}

/** The flagged rows and every headline claim, where the code has been scored. */
export function toAdjudicate(audit: Audit): Row[] {
  return rowsOf({ ...audit, rulings: [] }).filter(
    ({ headline, findings, implementation }) => implementation && (headline || findings.length > 0),
  );
}

export function countFindings(audit: Audit): Record<Finding, number> {
  const counts = Object.fromEntries(FINDINGS.map((each) => [each, 0])) as Record<Finding, number>;
  for (const finding of rowsOf(audit).flatMap(({ findings }) => findings)) counts[finding]++;
  counts.unclaimed = audit.unclaimed?.filter(({ why }) => why === 'no claim' || why === 'not shown').length ?? 0;
  return counts;
}

export function outcomeOf({ steps, leftOut, notes }: Audit): 'complete' | 'partial' | 'cancelled' {
  if (STEPS.some((name) => steps[name].failure?.code === 'cancelled')) return 'cancelled';
  const lacksSome = leftOut.some(({ why }) => why !== 'withheld') || notes.some(({ partial }) => partial);
  return lacksSome || STEPS.some((name) => steps[name].state !== 'done') ? 'partial' : 'complete';
}

/** The diff lines that are cited against each claim. Where a claim is in any doubt, all its citations count. */
export function citedAgainst(audit: Audit): { claim: string; start: number; end: number }[] {
  return rowsOf(audit).flatMap(({ id, implementation, findings }) =>
    (implementation?.citations ?? [])
      .filter(({ against }) => against || findings.length > 0 || implementation?.status !== 'done')
      .flatMap(({ diffLines }) => diffLines.map((span) => ({ claim: id, ...span }))),
  );
}
