// An audit with no key: each step goes out as a packet and its answer is read back. The list can be edited too.
import * as z from 'zod';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { decodeSavedFile } from '../../core/diff/text.ts';
import { NOTHING_SPENT } from '../../platform/llm/conversation/limits.ts';
import type { Excluding } from '../agents/evidence/trees.ts';
import type { Host } from '../reading/host.ts';
import { newRunId } from '../refine/run-store.ts';
import { editedSchema, parseSaved, stubsIn } from './answers.ts';
import { keepAudit, saveAudit, type OpenAudit } from './kept.ts';
import { plain } from './prompts.ts';
import { toClaims } from './questions.ts';
import { blankWork, STEPS, type Audit, type Step, type StepName } from './record.ts';
import { materialFor, pendingIn, withStep, type Pending } from './steps.ts';

type Next = NonNullable<Pending['next']>;

/** Fixed, so that an answer is checked against what its packet held. */
const PACKET_ROOM_BYTES = 300_000;
const PACKET_HEADING = '# Claim audit ';
const label = z.string().optional().catch(undefined);
/** A report in resection's format names its step as a role. */
const addressSchema = z.object({ audit: label, step: label, role: label });

/** There is none if all the steps that are left have nothing to ask, which ends the audit. */
export async function nextPacket(
  open: OpenAudit,
  excluding: Excluding,
  host: Host,
): Promise<{ open: OpenAudit; packet?: string }> {
  const { audit, next } = pendingIn(open.audit, await materialFor(open, PACKET_ROOM_BYTES, excluding, host));
  return next ? { open, packet: packetText(audit, next) } : { open: await saveAudit({ ...open, audit }, host) };
}

/** A faulty answer is refused once, with its faults. Of its repair, what is usable is taken. */
export async function answerStep(
  open: OpenAudit,
  answer: { name: string; bytes: Uint8Array },
  excluding: Excluding,
  host: Host,
): Promise<OpenAudit> {
  // A packet may quote a block of JSON, which must not be taken for the answer.
  if (decodeSavedFile(answer.bytes).trimStart().startsWith(PACKET_HEADING))
    refuse(`${answer.name} holds the packet itself. Give it to an agent, and bring back the agent's answer.`);
  const input = parseSaved(answer.bytes, answer.name);
  const material = await materialFor(open, PACKET_ROOM_BYTES, excluding, host);
  const { audit, next } = pendingIn(open.audit, material);
  if (!next) refuse(`Audit ${audit.id} has ended, so it takes no answer.`);
  const { name, question } = next;
  const address = addressSchema.safeParse(input).data;
  const [forAudit, forStep] = [address?.audit ?? audit.id, address?.step ?? address?.role ?? name];
  if (forAudit !== audit.id || forStep !== name)
    refuse(
      `${answer.name} answers the step "${forStep}" of audit ${forAudit}, but audit ${audit.id} is waiting for "${name}".`,
    );

  const isRepair = audit.steps[name].by === 'packet' && audit.steps[name].faults.length > 0;
  const faults = question.take(input);
  const result = await question.result();
  const step = { by: 'packet', isolation: 'unobserved', route: null, failure: null, faults } as const;
  if (!result || (faults.length > 0 && !isRepair)) {
    await saveAudit({ ...open, audit: withStep(audit, name, { ...step, state: 'waiting' }, result?.changes) }, host);
    throw new Refusal(
      'invalid_request',
      [`${answer.name} has faults. Correct them and answer again:`, ...faults.map(plain)].join('\n- '),
      faults,
    );
  }
  const answered = withStep(audit, name, { ...step, state: result.isWhole ? 'done' : 'short' }, result.changes);
  return saveAudit({ ...open, audit: pendingIn(answered, material).audit }, host);
}

/** `list` is checked here. Scores belong to their list, so an audit that has any is left as it is, and another begins. */
export function withClaims(audit: Audit, list: unknown, name: string): Audit {
  const { rows = [], faults } = stubsIn(list, editedSchema);
  if (faults.length > 0)
    throw new Refusal('invalid_request', [`${name} is not a list of claims:`, ...faults].join('\n- '), faults);
  const now = Date.now();
  const anew = audit.vision.length > 0 && { id: newRunId(now), startedAt: now, spent: NOTHING_SPENT, spending: [] };
  const blank = { ...audit, ...anew, ...blankWork() };
  const step: Step = { ...audit.steps.claims, state: 'done', by: 'user', faults: [], failure: null };
  return withStep(blank, 'claims', step, { claims: toClaims(rows, audit.sources) });
}

export async function editClaims(open: OpenAudit, list: unknown, name: string, host: Host): Promise<OpenAudit> {
  const audit = withClaims(open.audit, list, name);
  return (audit.id === open.audit.id ? saveAudit : keepAudit)({ ...open, audit }, host);
}

/** In the form that `editClaims` takes. */
export function claimsOf({ claims }: Audit): z.infer<typeof editedSchema>[] {
  return claims.map(({ description, headline, quotation }) => ({
    description,
    headline,
    source: quotation?.source,
    quote: quotation?.quote,
  }));
}

function packetText(audit: Audit, { name, question }: Next): string {
  const { faults } = audit.steps[name];
  return [
    `${PACKET_HEADING}${audit.id}, step ${STEPS.indexOf(name) + 1} of ${STEPS.length}: ${name}`,
    `Give this to an agent that has seen nothing else of the work or of this audit. ${rulesFor(audit, name)}`,
    question.system,
    question.brief,
    ...(faults.length > 0 ? [['The last answer was refused:', ...faults.map(plain)].join('\n- ')] : []),
    `Answer with one JSON object and nothing else. It has "audit": "${audit.id}" and "step": "${name}", and otherwise follows this schema:`,
    `${JSON.stringify(question.submit.inputSchema)}\n`,
  ].join('\n\n');
}

function rulesFor({ snapshot, repository, subject }: Audit, name: StepName): string {
  if (name !== 'implementation' || repository === null) return 'It must use no tool and open no file.';
  const id = snapshot.slice(0, 12);
  const hunks = subject === 'change' ? `, and a hunk with "abridge evidence --snapshot ${id} ID"` : '';
  return `It can read code with "abridge file --snapshot ${id} PATH" and "abridge search --snapshot ${id} TEXT"${hunks}. It must open no documentation and no commit message.`;
}
