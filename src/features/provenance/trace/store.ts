// The user's own data about provenance. None of it is a transcript's text.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { refuse } from '../../../core/common/errors.ts';
import { Ledger, timedName } from '../../../platform/store/ledger.ts';
import { ownerFolder, storeLocation, storeRoots } from '../../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../../platform/store/records.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { attachmentSchema, type Attachment } from '../attachments/attachment.ts';
import { decided } from '../graph/decide.ts';
import type { Decision, Decisions, Trace } from '../trace.ts';

const MAX_NOTE = 4_000;

/** What it leaves out stays as it was. */
const decisionSchema = z.object({
  edge: z.string(),
  review: z.enum(['accepted', 'rejected', 'pending']).optional(),
  note: z.string().nullable().optional(),
});
const consentSchema = z.object({ repository: z.string(), allowed: z.boolean() });
const CONSENT: RecordFormat<z.infer<typeof consentSchema>> = {
  name: 'transcript-consent',
  version: 1,
  schema: consentSchema,
};

/** For the whole repository, since a link is the same link on any branch. */
function ledgerOf<T extends object>(
  { repository }: Capture,
  env: NodeJS.ProcessEnv,
  name: string,
  schema: z.ZodType<T>,
): Ledger<T> {
  const own = repository?.commonDir;
  const folders = storeRoots('data', own, env).map((root) =>
    path.join(root, 'trace', ownerFolder(root, own), `${name}s`),
  );
  return new Ledger(folders, { name, version: 1, schema });
}

export function attachmentLedger(capture: Capture, env: NodeJS.ProcessEnv): Ledger<Attachment> {
  return ledgerOf(capture, env, 'attachment', attachmentSchema);
}

async function readDecisions(
  capture: Capture,
  env: NodeJS.ProcessEnv,
): Promise<{ decisions: Decisions; problems: readonly string[] }> {
  const { values, problems } = await ledgerOf(capture, env, 'decision', decisionSchema).read();
  const decisions = new Map<string, Decision>();
  for (const { edge, review, note } of values.values()) {
    const before = decisions.get(edge) ?? { review: 'pending', note: null };
    decisions.set(edge, { review: review ?? before.review, note: note === undefined ? before.note : note });
  }
  return { decisions, problems };
}

export async function loadDecisions(capture: Capture, env: NodeJS.ProcessEnv): Promise<Decisions> {
  return (await readDecisions(capture, env)).decisions;
}

/** Also says which decisions could not be read. */
export async function withDecisions(trace: Trace, capture: Capture, env: NodeJS.ProcessEnv): Promise<Trace> {
  const { decisions, problems } = await readDecisions(capture, env);
  const notes = problems.map((message) => ({ code: 'decision_unreadable', message }));
  return decided({ ...trace, notes: [...trace.notes, ...notes] }, decisions);
}

/** An empty or null note takes the note away. */
export async function decide(
  capture: Capture,
  edge: string,
  { review, note }: Partial<Decision>,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (note && note.length > MAX_NOTE) refuse(`A note may have ${MAX_NOTE} characters. Shorten it.`);
  const ledger = ledgerOf(capture, env, 'decision', decisionSchema);
  const latest = [...(await ledger.read()).values.keys()].at(-1);
  await ledger.add(timedName(latest), { edge, review, note: note === undefined ? undefined : note?.trim() || null });
}

/** Never in the repository, which someone else may have prepared. */
function consentFile(commonDir: string, env: NodeJS.ProcessEnv): string {
  return path.join(storeLocation(undefined, env).data, 'transcript-consent', `${digest(commonDir).slice(0, 32)}.json`);
}

export async function searchesLocally({ repository }: Capture, env: NodeJS.ProcessEnv): Promise<boolean> {
  const loaded = repository && (await loadRecord(consentFile(repository.commonDir, env), CONSENT));
  return loaded?.state === 'found' && loaded.value.allowed;
}

export async function setSearchesLocally(
  { repository }: Capture,
  allowed: boolean,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (!repository)
    refuse('A patch belongs to no repository, so there are no transcripts to find. Name a transcript instead.');
  await saveRecord(consentFile(repository.commonDir, env), CONSENT, { repository: repository.commonDir, allowed });
}
