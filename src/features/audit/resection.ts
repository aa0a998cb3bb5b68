// Resection's two formats: a report, and the diff of a pair.
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import { faultsOf, parseSaved } from './answers.ts';
import { rowsOf } from './compare.ts';
import { statusSchema, type Audit, type Status } from './record.ts';

export type Role = 'vision' | 'implementation';

const words = z.string().regex(/\S/, 'must not be empty');
const claimSchema = z
  .object({
    id: words,
    description: words,
    headline: z.boolean().default(false),
    status: statusSchema,
    evidence: words,
    falsification_criterion: z.string().nullish(),
    notes: z.string().optional().catch(undefined),
  })
  .refine((claim) => !claim.headline || claim.falsification_criterion?.trim(), {
    path: ['falsification_criterion'],
    message: 'a headline claim must have one',
  });
const reportSchemaFor = (role: Role): z.ZodType<Report> =>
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

export interface Report {
  readonly schema_version: 1;
  readonly role: Role;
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
    readonly vision_status: Status;
    readonly vision_evidence: string;
    readonly impl_status: Status;
    readonly impl_evidence: string;
    readonly match: boolean;
    readonly flag?: 'status_mismatch';
  }[];
  readonly flagged_count: number;
}

export function readReport(bytes: Uint8Array, role: Role, name: string): Report {
  const parsed = reportSchemaFor(role).safeParse(parseSaved(bytes, name));
  if (parsed.success) return parsed.data;
  const faults = faultsOf(parsed.error);
  throw new Refusal('invalid_request', [`${name} is not a valid ${role} report:`, ...faults].join('\n- '), faults);
}

export function diffReports(vision: Report, implementation: Report, now: number): ReportDiff {
  const { project } = vision;
  if (implementation.project !== project) {
    const both = `"${project}" and "${implementation.project}"`;
    throw new Refusal('invalid_request', `The reports are of different projects, ${both}. Give two of the same.`);
  }
  const [said, found] = [vision, implementation].map(({ claims }) => new Map(claims.map((each) => [each.id, each])));
  const ids = [...new Set([...vision.claims, ...implementation.claims].map(({ id }) => id))].sort();
  const rows = ids.flatMap((id) => {
    const [one, other] = [said?.get(id), found?.get(id)];
    if (!one || !other) return [];
    const match = one.status === other.status;
    return {
      ...{ id, description: one.description, headline: one.headline || other.headline },
      ...{ vision_status: one.status, vision_evidence: one.evidence },
      ...{ impl_status: other.status, impl_evidence: other.evidence },
      ...(match ? { match } : { match, flag: 'status_mismatch' as const }),
    };
  });
  if (rows.length < ids.length) {
    const alone = ids.filter((id) => !said?.has(id) || !found?.has(id));
    throw new Refusal(
      'invalid_request',
      `Only one of the reports has ${listSome(alone)}. Both must score the same claims.`,
    );
  }
  const flagged = rows.filter(({ match }) => !match).length;
  return { schema_version: 1, project, generated_at: timeOf(now), rows, flagged_count: flagged };
}

/** The format flags only a mismatch, but two sides that agree on `contradicted` have found something too. */
export function isFinding({ match, impl_status: status }: ReportDiff['rows'][number]): boolean {
  return !match || status === 'contradicted';
}

export function reportOf(audit: Audit, role: Role): Report {
  const claims = rowsOf(audit).map(({ id, description, headline, [role]: score }) => {
    if (!score) throw new Refusal('invalid_request', `${id} has no ${role} score, so there is no whole report.`);
    const criterion = score.criterion ?? (headline ? 'None was given.' : undefined);
    const problems = score.citations.flatMap((each) =>
      each.problem ? `${'path' in each ? `${each.path}:${each.line}` : each.source} (${each.problem})` : [],
    );
    return {
      id,
      description,
      headline,
      status: score.status,
      evidence: score.evidence,
      falsification_criterion: criterion,
      notes: problems.length > 0 ? `Unverified: ${problems.join('; ')}.` : undefined,
    };
  });
  if (claims.length === 0) throw new Refusal('invalid_request', 'This audit has no claims, so there is no report.');
  claims.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { schema_version: 1, role, project: audit.scope.title, generated_at: timeOf(audit.startedAt), claims };
}

function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+/, '');
}
