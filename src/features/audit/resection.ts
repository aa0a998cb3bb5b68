// Resection's two formats: a report, and the diff of a pair.
import * as z from 'zod';
import { refuse } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import { listFaults, parseSavedJson, toFaultsRefusal } from './answers.ts';
import { listClaimRows } from './findings.ts';
import { statusSchema, type Audit, type ClaimStatus } from './record.ts';

type ReportRole = 'vision' | 'implementation';

const nonEmpty = z.string().regex(/\S/, 'must not be empty');
const claimSchema = z
  .object({
    id: nonEmpty,
    description: nonEmpty,
    headline: z.boolean().default(false),
    status: statusSchema,
    evidence: nonEmpty,
    falsification_criterion: z.string().nullish(),
    notes: z.string().optional().catch(undefined),
  })
  .refine((claim) => !claim.headline || claim.falsification_criterion?.trim(), {
    path: ['falsification_criterion'],
    message: 'a headline claim must have one',
  });
const buildReportSchema = (role: ReportRole): z.ZodType<ResectionReport> =>
  z.object({
    schema_version: z.literal(1),
    role: z.literal(role),
    project: z.string().default(''),
    generated_at: z.string().optional(),
    claims: z
      .array(claimSchema)
      .min(1)
      .refine((claims) => new Set(claims.map(({ id }) => id)).size === claims.length, 'two claims have the same id'),
  });

interface ResectionReport {
  readonly schema_version: 1;
  readonly role: ReportRole;
  readonly project: string;
  readonly generated_at?: string;
  readonly claims: readonly z.infer<typeof claimSchema>[];
}

export interface ReportDiff {
  readonly schema_version: 1;
  readonly project: string;
  readonly generated_at: string;
  readonly rows: readonly {
    readonly id: string;
    readonly description: string;
    readonly headline: boolean;
    readonly vision_status: ClaimStatus;
    readonly vision_evidence: string;
    readonly impl_status: ClaimStatus;
    readonly impl_evidence: string;
    readonly match: boolean;
    readonly flag?: 'status_mismatch';
  }[];
  readonly flagged_count: number;
}

export function readReport(bytes: Uint8Array, role: ReportRole, name: string): ResectionReport {
  const parsed = buildReportSchema(role).safeParse(parseSavedJson(bytes, name));
  if (parsed.success) return parsed.data;
  throw toFaultsRefusal(`${name} is not a valid ${role} report:`, listFaults(parsed.error));
}

export function diffReports(vision: ResectionReport, implementation: ResectionReport, now: number): ReportDiff {
  const { project } = vision;
  if (implementation.project !== project) {
    const both = `"${project}" and "${implementation.project}"`;
    refuse(`The reports are of different projects, ${both}. Give two of the same.`);
  }
  const visionClaims = new Map(vision.claims.map((claim) => [claim.id, claim]));
  const codeClaims = new Map(implementation.claims.map((claim) => [claim.id, claim]));
  const ids = [...new Set([...visionClaims.keys(), ...codeClaims.keys()])].sort();
  const alone = ids.filter((id) => !visionClaims.has(id) || !codeClaims.has(id));
  if (alone.length > 0) refuse(`Only one of the reports has ${listSome(alone)}. Both must score the same claims.`);
  const rows = ids.flatMap((id) => {
    const one = visionClaims.get(id);
    const other = codeClaims.get(id);
    if (!one || !other) return [];
    const match = one.status === other.status;
    return {
      id,
      description: one.description,
      headline: one.headline || other.headline,
      vision_status: one.status,
      vision_evidence: one.evidence,
      impl_status: other.status,
      impl_evidence: other.evidence,
      match,
      ...(!match && { flag: 'status_mismatch' as const }),
    };
  });
  const flagged = rows.filter(({ match }) => !match).length;
  return { schema_version: 1, project, generated_at: formatTime(now), rows, flagged_count: flagged };
}

/** The format flags only a mismatch, but two sides that agree on `contradicted` have found something too. */
export function isFinding({ match, impl_status: status }: ReportDiff['rows'][number]): boolean {
  return !match || status === 'contradicted';
}

export function buildReport(audit: Audit, role: ReportRole): ResectionReport {
  const claims = listClaimRows(audit).map(({ id, description, headline, [role]: score }) => {
    if (!score) refuse(`${id} has no ${role} score, so there is no whole report.`);
    const criterion = score.criterion ?? (headline ? 'None was given.' : undefined);
    const problems = score.citations.flatMap((each) =>
      each.problem ? `${'path' in each ? `${each.path}:${each.line}` : each.source} (${each.problem})` : [],
    );
    const { status, evidence } = score;
    const notes = problems.length > 0 ? `Unverified: ${problems.join('; ')}.` : undefined;
    return { id, description, headline, status, evidence, falsification_criterion: criterion, notes };
  });
  if (claims.length === 0) refuse('This audit has no claims, so there is no report.');
  claims.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { schema_version: 1, role, project: audit.scope.title, generated_at: formatTime(audit.startedAt), claims };
}

function formatTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, '');
}
