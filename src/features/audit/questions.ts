// Each step as a question: what is sent, and what becomes of the answer, whether a model or a packet brings it.
import type * as z from 'zod';
import { groupBy } from '../../core/common/collections.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { maskSecrets } from '../../core/secrets/find.ts';
import type { Screen } from '../../core/secrets/withheld.ts';
import type { Task } from '../../platform/llm/conversation/conversation.ts';
import { treeTools } from '../snapshot/tree-tools.ts';
import type { TreeReader } from '../snapshot/trees.ts';
import {
  codeRowSchema,
  listedSchema,
  remarkSchema,
  remarksIn,
  rulingRowSchema,
  stubsIn,
  submitTool,
  visionRowSchema,
  type Stub,
} from './answers.ts';
import { Card } from './card.ts';
import { Change } from './change.ts';
import { CitationChecker } from './citations.ts';
import { toAdjudicate } from './compare.ts';
import { Isolation } from './isolation.ts';
import * as prompts from './prompts.ts';
import type { Audit, Claim, CodeScore, Source, StepName, VisionScore } from './record.ts';
import { located } from './sources.ts';
import { NOTHING_WAS_RUN, saysTestsPass, withoutTestResults } from './test-results.ts';

export interface Material {
  readonly whole: AbridgedDiff;
  /** `checking` outlives a cancel, since an answer that was paid for is still checked and kept. */
  readonly trees: { readonly reading: TreeReader; readonly checking: TreeReader };
  readonly exclusions: Screen;
  /** For all that a request says at first. */
  readonly roomBytes: number;
}

export interface Question extends Omit<Task<void>, 'accept'> {
  /** Set where there is nothing to ask. */
  readonly foregone?: Partial<Audit>;
  /** Keeps what is usable of an answer, and names what is not. */
  take(input: unknown): string[];
  /** Undefined until something usable has been taken. */
  result(): Promise<{ changes: Partial<Audit>; isWhole: boolean } | undefined>;
}

const MAX_CODE_TURNS = 24;
const MAX_CHANGE_BYTES = 150_000;

export const QUESTIONS: Readonly<Record<StepName, (audit: Audit, material: Material) => Question>> = {
  claims(audit, { exclusions }) {
    let listed: { stubs: Stub[]; isWhole: boolean } | undefined;
    return {
      system: prompts.listingRules(audit),
      brief: prompts.sourcesText(sendable(audit, exclusions)),
      tools: [],
      submit: submitTool('Submit the list of claims.', { claims: listedSchema }),
      take(input) {
        const { rows, faults } = stubsIn(input, listedSchema);
        if (rows && (rows.length > 0 || faults.length === 0)) listed = { stubs: rows, isWhole: faults.length === 0 };
        return faults;
      },
      result: () =>
        Promise.resolve(
          listed && { changes: { claims: toClaims(listed.stubs, audit.sources) }, isWhole: listed.isWhole },
        ),
    };
  },

  vision(audit, { exclusions }) {
    const card = new Card(audit.claims, audit.vision, visionRowSchema, lacksCriterion);
    return {
      system: prompts.visionRules(audit),
      brief: `${prompts.sourcesText(sendable(audit, exclusions))}\n\n${prompts.claimsText(audit.claims)}`,
      tools: [],
      submit: submitTool('Submit a score for every claim.', { claims: visionRowSchema }),
      foregone: audit.claims.length === 0 ? {} : undefined,
      take: (input) => card.take(input),
      async result() {
        const vision = await card.merged((row): VisionScore => {
          const citations = (row.citations ?? []).map((each) => located(each, audit.sources));
          return { ...scoreIn(row), citations };
        });
        return vision && { changes: { vision }, isWhole: card.isWhole };
      },
    };
  },

  implementation(audit, { whole, trees, exclusions, roomBytes }) {
    const isolation = new Isolation(audit, whole.diff.files, exclusions);
    const change = new Change(whole, isolation);
    const checker = new CitationChecker(whole.diff, trees.checking, isolation);
    const card = new Card(audit.claims, audit.implementation, codeRowSchema, lacksCriterion);
    const remarks = new Map(audit.unclaimed?.flatMap(({ id, does }) => (does ? [[id, does]] : [])));
    const ofChange = audit.subject === 'change';
    let lostRemarks: string[] = [];
    const code = ofChange
      ? prompts.block(
          'the change, with its lines numbered as in their files',
          change.text(Math.min(MAX_CHANGE_BYTES, roomBytes / 2)),
        )
      : 'Begin by listing the root folder.';
    return {
      system: prompts.codeRules(audit),
      brief: `${prompts.claimsText(audit.claims)}\n\n${code}`,
      tools: [
        ...(trees.reading.hasTrees ? treeTools(trees.reading, isolation) : []),
        ...(ofChange ? [change.tool()] : []),
      ],
      submit: submitTool('Submit a score for every claim.', {
        claims: codeRowSchema,
        ...(ofChange && { unclaimed: remarkSchema }),
      }),
      mostTurns: MAX_CODE_TURNS,
      foregone: audit.claims.length === 0 ? { unclaimed: change.unclaimed(audit, remarks) } : undefined,
      take(input) {
        const { rows, faults } = remarksIn(ofChange ? input : {});
        lostRemarks = faults;
        for (const [hunk, said] of groupBy(rows, (row) => row.hunk)) {
          const does = withoutTestResults(said.map((row) => row.does).join(' '));
          // The fault repeats the remark, which would otherwise be lost with its id.
          if (change.has(hunk)) remarks.set(hunk, does);
          else lostRemarks.push(`unclaimed: ${hunk} is not the id of a hunk (said of it: ${does})`);
        }
        return [...lostRemarks, ...card.take(input)];
      },
      async result() {
        const implementation = await card.merged(async (row, claim): Promise<CodeScore> => {
          const cited = (row.citations ?? []).map(({ path, tree, line, end_line: end, quote, against }) => ({
            ...{ path, tree: tree ?? 'after', line, endLine: Math.max(line, end ?? 0) },
            ...{ quote, against: against ?? false },
          }));
          const score = scoreIn(row);
          return {
            ...score,
            ...(row.status === 'done' &&
              saysTestsPass(claim.description) && {
                status: 'cannot-tell',
                evidence: `${NOTHING_WAS_RUN} ${score.evidence}`,
              }),
            citations: await checker.checkAll(cited, row.evidence),
            hunks: (row.hunks ?? []).filter((id) => change.shown.has(id)),
          };
        });
        const unclaimed = implementation && change.unclaimed({ ...audit, implementation }, remarks);
        const isWhole = card.isWhole && lostRemarks.length === 0;
        return implementation && { changes: { implementation, unclaimed }, isWhole };
      },
    };
  },

  adjudication(audit, { exclusions, roomBytes }) {
    const rows = toAdjudicate(audit);
    const card = new Card(rows, audit.rulings, rulingRowSchema, (row) =>
      typeof row.rules_out_substitute === 'boolean' ? undefined : 'rules_out_substitute',
    );
    return {
      system: prompts.RULING_RULES,
      brief: prompts.rowsText(rows, Math.min(MAX_CHANGE_BYTES, roomBytes * 0.8), exclusions),
      tools: [],
      submit: submitTool('Submit a ruling on every row.', { claims: rulingRowSchema }),
      foregone: rows.length === 0 ? {} : undefined,
      take: (input) => card.take(input),
      async result() {
        const rulings = await card.merged(({ id, verdict, reason, rules_out_substitute: rulesOut }, claim) => ({
          id,
          verdict: verdict === 'holds' && saysTestsPass(claim.description) ? 'cannot-tell' : verdict,
          // A headline claim has to be shown to be more than its label.
          rulesOutSubstitute: claim.headline ? (rulesOut ?? false) : null,
          reason: withoutTestResults(reason),
        }));
        return rulings && { changes: { rulings }, isWhole: card.isWhole };
      },
    };
  },
};

/** Code assigns the ids. */
export function toClaims(stubs: readonly Stub[], sources: readonly Source[]): Claim[] {
  return stubs.map(({ description, headline, source, quote }, index) => ({
    id: `claim-${String(index + 1).padStart(2, '0')}`,
    description,
    headline,
    quotation: quote ? located({ source: source ?? '', quote }, sources) : null,
  }));
}

/** An exclusion may be newer than the audit. */
function sendable({ sources }: Audit, exclusions: Screen): Source[] {
  return sources
    .filter(({ kind, name }) => kind === 'commit' || !exclusions.whyNot(name))
    .map((source) => ({
      ...source,
      name: maskSecrets(source.name, ''),
      passages: source.passages.map((passage) => ({ ...passage, text: maskSecrets(passage.text, source.name) })),
    }));
}

type ScoreRow = Omit<z.infer<typeof visionRowSchema>, 'citations'>;

function lacksCriterion(row: ScoreRow): string | undefined {
  return row.falsification_criterion ? undefined : 'falsification_criterion';
}

function scoreIn({
  id,
  status,
  evidence,
  falsification_criterion: criterion,
}: ScoreRow): Omit<VisionScore, 'citations'> {
  return {
    id,
    status,
    evidence: withoutTestResults(evidence),
    criterion: criterion ? withoutTestResults(criterion) : null,
  };
}
