// The kinds of finding. Public, in JSON and as flags.

/** The gravest first. */
export const ROW_FINDINGS = [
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
export type Finding = (typeof FINDINGS)[number];
