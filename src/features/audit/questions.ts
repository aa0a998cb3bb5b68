// Each step as a question: what is sent, and what becomes of the answer, whether a model or a packet brings it.
import type * as z from 'zod';
import { groupBy } from '../../core/common/collections.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { maskSecrets } from '../../core/secrets/find.ts';
import type { PathGuard } from '../../core/secrets/withheld.ts';
import type { ModelTask } from '../../platform/llm/conversation/task.ts';
import { createSubject, maskSubject, type ExclusionOptions } from '../agents/evidence/subject.ts';
import type { Host } from '../reading/host.ts';
import { createTreeTools } from '../snapshot/tree-tools.ts';
import { TreeReader } from '../snapshot/trees.ts';
import {
  buildSubmitSpec,
  codeRowSchema,
  listedClaimSchema,
  NOTHING_WAS_RUN,
  parseClaimDrafts,
  parseRemarks,
  remarkSchema,
  rulingRowSchema,
  saysTestsPass,
  Scorecard,
  visionRowSchema,
  withoutTestResults,
  type ClaimDraft,
} from './answers.ts';
import { ChangeReader } from './change.ts';
import { CitationChecker } from './citations.ts';
import { selectForAdjudication } from './findings.ts';
import { Isolation } from './isolation.ts';
import {
  codeRules,
  formatClaims,
  formatRows,
  formatSources,
  listingRules,
  RULING_RULES,
  visionRules,
  wrapAsData,
} from './prompts.ts';
import {
  nextStep,
  type Audit,
  type AuditSource,
  type AuditStep,
  type Claim,
  type CodeScore,
  type StepName,
  type VisionScore,
} from './record.ts';
import { locateQuotation } from './sources.ts';
import type { OpenAudit } from './store.ts';

interface StepMaterial {
  readonly whole: AbridgedDiff;
  /** `checking` outlives a cancel, since an answer that was paid for is still checked and kept. */
  readonly trees: { readonly reading: TreeReader; readonly checking: TreeReader };
  readonly exclusions: PathGuard;
  /** The room for everything in a step's first request. */
  readonly roomBytes: number;
}

export interface StepQuestion extends Omit<ModelTask<void>, 'accept'> {
  /** Set if the step has nothing to ask. */
  readonly resultIfSkipped?: Partial<Audit>;
  /** Keeps what is usable of an answer, and names what is not. */
  take(input: unknown): string[];
  /** Returns undefined until something usable has been taken. */
  result(): Promise<{ changes: Partial<Audit>; isComplete: boolean } | undefined>;
}

const MAX_CODE_TURNS = 24;
const MAX_CHANGE_BYTES = 150_000;

const QUESTIONS: Readonly<Record<StepName, (audit: Audit, material: StepMaterial) => StepQuestion>> = {
  claims(audit, { exclusions }) {
    let listed: { drafts: ClaimDraft[]; isComplete: boolean } | undefined;
    return {
      system: listingRules(audit),
      brief: formatSources(listSendableSources(audit, exclusions)),
      tools: [],
      submit: buildSubmitSpec('Submit the list of claims.', { claims: listedClaimSchema }),
      take(input) {
        const { rows, faults } = parseClaimDrafts(input, listedClaimSchema);
        if (rows && (rows.length > 0 || faults.length === 0))
          listed = { drafts: rows, isComplete: faults.length === 0 };
        return faults;
      },
      result: () =>
        Promise.resolve(
          listed && { changes: { claims: toClaims(listed.drafts, audit.sources) }, isComplete: listed.isComplete },
        ),
    };
  },

  vision(audit, { exclusions }) {
    const scorecard = new Scorecard(audit.claims, audit.vision, visionRowSchema, findMissingCriterion);
    return {
      system: visionRules(audit),
      brief: `${formatSources(listSendableSources(audit, exclusions))}\n\n${formatClaims(audit.claims)}`,
      tools: [],
      submit: buildSubmitSpec('Submit a score for every claim.', { claims: visionRowSchema }),
      resultIfSkipped: audit.claims.length === 0 ? {} : undefined,
      take: (input) => scorecard.take(input),
      async result() {
        const vision = await scorecard.merge((row): VisionScore => {
          const citations = (row.citations ?? []).map((each) => locateQuotation(each, audit.sources));
          return { ...toScore(row), citations };
        });
        return vision && { changes: { vision }, isComplete: scorecard.isComplete };
      },
    };
  },

  implementation(audit, { whole, trees, exclusions, roomBytes }) {
    const isolation = new Isolation(audit, whole.diff.files, exclusions);
    const change = new ChangeReader(whole, isolation);
    const checker = new CitationChecker(whole.diff, trees.checking, isolation);
    const scorecard = new Scorecard(audit.claims, audit.implementation, codeRowSchema, findMissingCriterion);
    const remarks = new Map(audit.unclaimed?.flatMap(({ id, does }) => (does ? [[id, does]] : [])));
    const isChangeAudit = audit.subject === 'change';
    let lostRemarks: string[] = [];
    const code = isChangeAudit
      ? wrapAsData(
          'the change, with its lines numbered as in their files',
          change.format(Math.min(MAX_CHANGE_BYTES, roomBytes / 2)),
        )
      : 'Begin by listing the root folder.';
    return {
      system: codeRules(audit),
      brief: `${formatClaims(audit.claims)}\n\n${code}`,
      tools: [
        ...(trees.reading.hasTrees ? createTreeTools(trees.reading, isolation) : []),
        ...(isChangeAudit ? [change.tool()] : []),
      ],
      submit: buildSubmitSpec('Submit a score for every claim.', {
        claims: codeRowSchema,
        ...(isChangeAudit && { unclaimed: remarkSchema }),
      }),
      maxTurns: MAX_CODE_TURNS,
      resultIfSkipped: audit.claims.length === 0 ? { unclaimed: change.listUnclaimed(audit, remarks) } : undefined,
      take(input) {
        const { rows, faults } = parseRemarks(isChangeAudit ? input : {});
        lostRemarks = faults;
        for (const [hunk, group] of groupBy(rows, (row) => row.hunk)) {
          const does = withoutTestResults(group.map((row) => row.does).join(' '));
          // The fault repeats the remark, which would otherwise be lost with its id.
          if (change.has(hunk)) remarks.set(hunk, does);
          else lostRemarks.push(`unclaimed: ${hunk} is not the id of a hunk (said of it: ${does})`);
        }
        return [...lostRemarks, ...scorecard.take(input)];
      },
      async result() {
        const implementation = await scorecard.merge(async (row, claim): Promise<CodeScore> => {
          const cited = (row.citations ?? []).map(({ path, tree, line, end_line: end, quote, against }) => ({
            path,
            tree: tree ?? 'after',
            line,
            endLine: Math.max(line, end ?? 0),
            quote,
            against: against ?? false,
          }));
          const score = toScore(row);
          if (score.status === 'done' && saysTestsPass(claim.description)) {
            score.status = 'cannot-tell';
            score.evidence = `${NOTHING_WAS_RUN} ${score.evidence}`;
          }
          const citations = await checker.checkAll(cited, row.evidence);
          return { ...score, citations, hunks: (row.hunks ?? []).filter((id) => change.shown.has(id)) };
        });
        const unclaimed = implementation && change.listUnclaimed({ ...audit, implementation }, remarks);
        const isComplete = scorecard.isComplete && lostRemarks.length === 0;
        return implementation && { changes: { implementation, unclaimed }, isComplete };
      },
    };
  },

  adjudication(audit, { exclusions, roomBytes }) {
    const rows = selectForAdjudication(audit);
    const scorecard = new Scorecard(rows, audit.rulings, rulingRowSchema, (row) =>
      typeof row.rules_out_substitute === 'boolean' ? undefined : 'rules_out_substitute',
    );
    return {
      system: RULING_RULES,
      brief: formatRows(rows, Math.min(MAX_CHANGE_BYTES, roomBytes * 0.8), exclusions),
      tools: [],
      submit: buildSubmitSpec('Submit a ruling on every row.', { claims: rulingRowSchema }),
      resultIfSkipped: rows.length === 0 ? {} : undefined,
      take: (input) => scorecard.take(input),
      async result() {
        const rulings = await scorecard.merge(({ id, verdict, reason, rules_out_substitute: rulesOut }, claim) => ({
          id,
          verdict: verdict === 'holds' && saysTestsPass(claim.description) ? 'cannot-tell' : verdict,
          // A headline claim has to be shown to be more than its label.
          rulesOutSubstitute: claim.headline ? (rulesOut ?? false) : null,
          reason: withoutTestResults(reason),
        }));
        return rulings && { changes: { rulings }, isComplete: scorecard.isComplete };
      },
    };
  },
};

/** The ids are assigned here, never by the model. */
export function toClaims(drafts: readonly ClaimDraft[], sources: readonly AuditSource[]): Claim[] {
  return drafts.map(({ description, headline, source, quote }, index) => ({
    id: `claim-${String(index + 1).padStart(2, '0')}`,
    description,
    headline,
    quotation: quote ? locateQuotation({ source: source ?? '', quote }, sources) : null,
  }));
}

/** An exclusion may be newer than the audit. */
function listSendableSources({ sources }: Audit, exclusions: PathGuard): AuditSource[] {
  return sources
    .filter(({ kind, name }) => kind === 'commit' || kind === 'pull' || !exclusions.whyNot(name))
    .map((source) => ({
      ...source,
      name: maskSecrets(source.name, ''),
      passages: source.passages.map((passage) => ({ ...passage, text: maskSecrets(passage.text, source.name) })),
    }));
}

type ScoreRow = Omit<z.infer<typeof visionRowSchema>, 'citations'>;

function findMissingCriterion(row: ScoreRow): string | undefined {
  return row.falsification_criterion ? undefined : 'falsification_criterion';
}

function toScore(row: ScoreRow): Omit<VisionScore, 'citations'> {
  const criterion = row.falsification_criterion ? withoutTestResults(row.falsification_criterion) : null;
  return { id: row.id, status: row.status, evidence: withoutTestResults(row.evidence), criterion };
}

export interface PendingStep {
  readonly audit: Audit;
  /** Undefined once every step has ended. */
  readonly next: { readonly name: StepName; readonly question: StepQuestion } | undefined;
}

/** The rules run with their defaults, so that no setting can pass a hunk off as routine. */
export async function loadMaterial(
  { audit, capture }: OpenAudit,
  roomBytes: number,
  excluding: ExclusionOptions,
  host: Host,
): Promise<StepMaterial> {
  const subject = createSubject(capture, { depth: 'mechanical' }, host);
  const neverSend = [...audit.neverSend, ...(excluding.neverSend ?? [])];
  const screened = await maskSubject(subject, { ...excluding, neverSend }, host);
  const { whole } = await screened.read();
  const trees = {
    reading: new TreeReader(capture, host),
    checking: new TreeReader(capture, { ...host, signal: undefined }),
  };
  return { whole, exclusions: screened.exclusions, trees, roomBytes };
}

export function updateStep(audit: Audit, name: StepName, step: Partial<AuditStep>, changes?: Partial<Audit>): Audit {
  return { ...audit, ...changes, steps: { ...audit.steps, [name]: { ...audit.steps[name], ...step } } };
}

/** Also ends the steps that have nothing to ask. */
export function findPendingStep(audit: Audit, material: StepMaterial): PendingStep {
  const name = nextStep(audit);
  if (!name) return { audit, next: undefined };
  const question = QUESTIONS[name](audit, material);
  return question.resultIfSkipped
    ? findPendingStep(updateStep(audit, name, { state: 'done' }, question.resultIfSkipped), material)
    : { audit, next: { name, question } };
}
