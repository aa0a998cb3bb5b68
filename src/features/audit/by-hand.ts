// An audit with no key: each step goes out as a packet, and its answer is read back. The list of claims can be edited too.
import * as z from 'zod';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { decodeSavedFile } from '../../core/diff/text.ts';
import { NOTHING_SPENT } from '../../platform/llm/conversation/limits.ts';
import type { ExclusionOptions } from '../agents/evidence/subject.ts';
import type { Host } from '../reading/host.ts';
import { newRunId } from '../refine/run-store.ts';
import { editedClaimSchema, parseClaimDrafts, parseSavedJson, toFaultsRefusal } from './answers.ts';
import { toPlainLine } from './prompts.ts';
import { findPendingStep, loadMaterial, toClaims, updateStep, type PendingStep } from './questions.ts';
import { emptyProgress, STEPS, type Audit, type AuditStep, type StepName } from './record.ts';
import { saveAudit, storeNewAudit, type OpenAudit } from './store.ts';

type Next = NonNullable<PendingStep['next']>;

/** This is fixed, so that an answer is checked against what its packet held. */
const PACKET_ROOM_BYTES = 300_000;
const PACKET_HEADING = '# Claim audit ';
const label = z.string().optional().catch(undefined);
/** A report in resection's format names its step as a role. */
const addressSchema = z.object({ audit: label, step: label, role: label });

/** Returns no packet if the remaining steps have nothing to ask, which ends the audit. */
export async function nextPacket(
  open: OpenAudit,
  excluding: ExclusionOptions,
  host: Host,
): Promise<{ open: OpenAudit; packet?: string }> {
  const { audit, next } = findPendingStep(open.audit, await loadMaterial(open, PACKET_ROOM_BYTES, excluding, host));
  return next ? { open, packet: formatPacket(audit, next) } : { open: await saveAudit({ ...open, audit }, host) };
}

/** A faulty answer is refused once, with its faults. From the corrected answer, whatever is usable is taken. */
export async function answerStep(
  open: OpenAudit,
  answer: { name: string; bytes: Uint8Array },
  excluding: ExclusionOptions,
  host: Host,
): Promise<OpenAudit> {
  // A packet may quote a block of JSON, which must not be taken for the answer.
  if (decodeSavedFile(answer.bytes).trimStart().startsWith(PACKET_HEADING))
    refuse(`${answer.name} holds the packet itself. Give it to an agent, and bring back the agent's answer.`);
  const input = parseSavedJson(answer.bytes, answer.name);
  const material = await loadMaterial(open, PACKET_ROOM_BYTES, excluding, host);
  const { audit, next } = findPendingStep(open.audit, material);
  if (!next) refuse(`Audit ${audit.id} has ended, so it takes no answer.`);
  const { name, question } = next;
  const address = addressSchema.safeParse(input).data;
  const forAudit = address?.audit ?? audit.id;
  const forStep = address?.step ?? address?.role ?? name;
  if (forAudit !== audit.id || forStep !== name)
    refuse(
      `${answer.name} answers the step "${forStep}" of audit ${forAudit}, but audit ${audit.id} is waiting for "${name}".`,
    );

  const isRepair = audit.steps[name].by === 'packet' && audit.steps[name].faults.length > 0;
  const faults = question.take(input);
  const result = await question.result();
  if (repeatsDocuments(audit, result?.changes?.implementation))
    refuse(
      `${answer.name} holds the answer from the documents again. This step needs one from the code: copy its packet.`,
    );
  const step = { by: 'packet', isolation: 'unobserved', route: null, failure: null, faults } as const;
  if (!result || (faults.length > 0 && !isRepair)) {
    await saveAudit({ ...open, audit: updateStep(audit, name, { ...step, state: 'waiting' }, result?.changes) }, host);
    const lines = [`${answer.name} has faults. Correct them and answer again:`, ...faults.map(toPlainLine)];
    throw new Refusal('invalid_request', lines.join('\n- '), faults);
  }
  const answered = updateStep(audit, name, { ...step, state: result.isComplete ? 'done' : 'short' }, result.changes);
  return saveAudit({ ...open, audit: findPendingStep(answered, material).audit }, host);
}

/** The two answers have the same form, but two readers never give the same evidence for every claim. */
function repeatsDocuments({ vision }: Audit, fromCode: Audit['implementation'] = []): boolean {
  const evidence = new Map(vision.map((score) => [score.id, score.evidence]));
  return (
    fromCode.length > 0 &&
    fromCode.every((score) => score.citations.length === 0 && score.evidence === evidence.get(score.id))
  );
}

/** Validates `list` and makes it the audit's claims. Scores belong to their list, so a scored audit gets a new id. */
export function replaceClaims(audit: Audit, list: unknown, name: string): Audit {
  const { rows = [], faults } = parseClaimDrafts(list, editedClaimSchema);
  if (faults.length > 0) throw toFaultsRefusal(`${name} is not a list of claims:`, faults);
  const now = Date.now();
  const restarted = audit.vision.length > 0 && {
    id: newRunId(now),
    startedAt: now,
    spent: NOTHING_SPENT,
    spending: [],
  };
  const blank = { ...audit, ...restarted, ...emptyProgress() };
  const step: AuditStep = { ...audit.steps.claims, state: 'done', by: 'user', faults: [], failure: null };
  return updateStep(blank, 'claims', step, { claims: toClaims(rows, audit.sources) });
}

export async function editClaims(open: OpenAudit, list: unknown, name: string, host: Host): Promise<OpenAudit> {
  const audit = replaceClaims(open.audit, list, name);
  return (audit.id === open.audit.id ? saveAudit : storeNewAudit)({ ...open, audit }, host);
}

/** Returns the claims in the form that `editClaims` takes. */
export function toEditableClaims({ claims }: Audit): z.infer<typeof editedClaimSchema>[] {
  return claims.map(({ description, headline, quotation }) => ({
    description,
    headline,
    source: quotation?.source,
    quote: quotation?.quote,
  }));
}

function formatPacket(audit: Audit, { name, question }: Next): string {
  const { faults } = audit.steps[name];
  return [
    `${PACKET_HEADING}${audit.id}, step ${STEPS.indexOf(name) + 1} of ${STEPS.length}: ${name}`,
    `Give this to an agent that has seen nothing else of the work or of this audit. ${describeToolRules(audit, name)}`,
    question.system,
    question.brief,
    ...(faults.length > 0 ? [['The last answer was refused:', ...faults.map(toPlainLine)].join('\n- ')] : []),
    `Answer with one JSON object and nothing else. ` +
      `It has "audit": "${audit.id}" and "step": "${name}", and otherwise follows this schema:`,
    `${JSON.stringify(question.submit.inputSchema)}\n`,
  ].join('\n\n');
}

function describeToolRules({ snapshot, repository, subject }: Audit, name: StepName): string {
  if (name !== 'implementation' || repository === null) return 'It must use no tool and open no file.';
  const id = snapshot.slice(0, 12);
  const hunks = subject === 'change' ? `, and a hunk with "abridge evidence --snapshot ${id} ID"` : '';
  return (
    `It can read code with "abridge file --snapshot ${id} PATH" and "abridge search --snapshot ${id} TEXT"${hunks}. ` +
    'It must open no documentation and no commit message.'
  );
}
