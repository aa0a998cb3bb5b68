// Stores the user's attachments, decisions and consent. None of it is a transcript's text.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { refuse } from '../../../core/common/errors.ts';
import { createTimedName, Ledger } from '../../../platform/store/ledger.ts';
import { listStoreRoots, locateStore, nameOwnerFolder } from '../../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../../platform/store/records.ts';
import { listSubjects, nameDefaultSubject } from '../../review/ledgers.ts';
import type { Capture } from '../../snapshot/capture.ts';
import {
  attachmentSchema,
  describeResults,
  getHeadId,
  isSameCommit,
  type Attachment,
} from '../attachments/attachment.ts';
import { applyDecisions } from '../graph/decide.ts';
import type { Decision, Decisions, Trace } from '../trace.ts';

const MAX_NOTE = 4_000;

/** A field that a record leaves out keeps its earlier value. */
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

/** A ledger covers the whole repository, since a link is the same on any branch. */
function openLedger<T extends object>(
  { repository }: Capture,
  env: NodeJS.ProcessEnv,
  name: string,
  schema: z.ZodType<T>,
): Ledger<T> {
  const own = repository?.commonDir;
  const folders = listStoreRoots('data', own, env).map((root) =>
    path.join(root, 'trace', nameOwnerFolder(root, own), `${name}s`),
  );
  return new Ledger(folders, { name, version: 1, schema });
}

export function openAttachmentLedger(capture: Capture, env: NodeJS.ProcessEnv): Ledger<Attachment> {
  return openLedger(capture, env, 'attachment', attachmentSchema);
}

async function readDecisions(
  capture: Capture,
  env: NodeJS.ProcessEnv,
): Promise<{ decisions: Decisions; problems: readonly string[] }> {
  const { values, problems } = await openLedger(capture, env, 'decision', decisionSchema).read();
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

/** Applies the stored decisions, and adds a note for each one that could not be read. */
export async function applyStoredDecisions(trace: Trace, capture: Capture, env: NodeJS.ProcessEnv): Promise<Trace> {
  const { decisions, problems } = await readDecisions(capture, env);
  const notes = problems.map((message) => ({ code: 'decision_unreadable', message }));
  return applyDecisions({ ...trace, notes: [...trace.notes, ...notes] }, decisions);
}

/** An empty or null note removes the note. */
export async function saveDecision(
  capture: Capture,
  edge: string,
  { review, note }: Partial<Decision>,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (note && note.length > MAX_NOTE) refuse(`A note may have ${MAX_NOTE} characters. Shorten it.`);
  const ledger = openLedger(capture, env, 'decision', decisionSchema);
  const latest = [...(await ledger.read()).values.keys()].at(-1);
  await ledger.add(createTimedName(latest), {
    edge,
    review,
    note: note === undefined ? undefined : note?.trim() || null,
  });
}

/** Consent is never stored in the repository, which someone else may have prepared. */
function getConsentPath(commonDir: string, env: NodeJS.ProcessEnv): string {
  return path.join(locateStore(undefined, env).data, 'transcript-consent', `${digest(commonDir).slice(0, 32)}.json`);
}

export async function searchesLocally({ repository }: Capture, env: NodeJS.ProcessEnv): Promise<boolean> {
  const loaded = repository && (await loadRecord(getConsentPath(repository.commonDir, env), CONSENT));
  return loaded?.state === 'found' && loaded.value.allowed;
}

export async function setSearchesLocally(
  { repository }: Capture,
  allowed: boolean,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (!repository)
    refuse('A patch belongs to no repository, so there are no transcripts to find. Name a transcript instead.');
  await saveRecord(getConsentPath(repository.commonDir, env), CONSENT, { repository: repository.commonDir, allowed });
}

export interface ListedAttachment {
  readonly id: string;
  readonly kind: Attachment['content']['kind'];
  readonly label: string;
}

/** Loads the review's own attachments, and results for any of its commits that were attached in other reviews. */
export async function loadAttachments(
  capture: Capture,
  commits: readonly { readonly id: string }[],
  env: NodeJS.ProcessEnv,
): Promise<{ attached: (Attachment & { id: string })[]; problems: readonly string[] }> {
  const { values, problems } = await openAttachmentLedger(capture, env).read();
  const own = [...listSubjects(capture), nameDefaultSubject(capture)];
  const attached = [...values]
    .map(([id, attachment]) => ({ id, ...attachment }))
    .filter(
      ({ subject, content }) =>
        own.includes(subject) ||
        (content.kind !== 'transcript' && commits.some(({ id }) => isSameCommit(content.commit, id))),
    );
  return { attached, problems };
}

/** Given the change's commits, it also lists results that were attached for one of them in another review. */
export async function listAttachments(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  commits: readonly { readonly id: string }[] = [],
): Promise<ListedAttachment[]> {
  const head = getHeadId(capture);
  const { attached } = await loadAttachments(capture, [...commits, { id: head }], env);
  return attached.map(({ id, file, content }) => ({
    id,
    kind: content.kind,
    label:
      content.kind === 'transcript'
        ? `Transcript ${file}`
        : `${describeResults(content, head)} (${path.basename(file)})`,
  }));
}

export async function removeAttachment(capture: Capture, id: string, env: NodeJS.ProcessEnv): Promise<void> {
  const ledger = openAttachmentLedger(capture, env);
  if (!(await ledger.read()).values.has(id)) refuse(`Nothing is attached as ${id}. "abridge trace" lists what is.`);
  await ledger.remove(id);
}
