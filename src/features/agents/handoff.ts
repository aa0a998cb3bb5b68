// Comments that the reviewer sent to an agent. The message names only this record's id, and the agent fetches the rest.
import { randomBytes } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import { SIDES } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import { isConfiguration } from '../../core/secrets/configuration.ts';
import { MASK, maskSecrets } from '../../core/secrets/find.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { inFirstWritable } from '../../platform/store/first-writable.ts';
import { storeRoots } from '../../platform/store/location.ts';
import { loadRecord, saveRecord } from '../../platform/store/records.ts';
import { bookmarkOf, bookmarkSchema, reopen } from '../abridge/abridge.ts';
import type { Host } from '../reading/host.ts';
import type { Reading } from '../reading/reading.ts';
import { repositoryAt } from '../refine/runs.ts';
import type { PlacedThread, ReviewState } from '../review/review-store.ts';
import { openReview, type OpenReview } from '../review/reviewing.ts';
import { pin } from '../snapshot/pins.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { exclusionsFor } from './evidence/trees.ts';

export const handoffIdSchema = z.string().regex(/^ho_[0-9a-f]{12}$/, 'must be ho_ and 12 hexadecimal digits');

const handoffSchema = z.object({
  bookmark: bookmarkSchema,
  threads: z.array(z.string()),
  /** The reviewer's exclusions, which the agent's own command would not know. */
  neverSend: z.array(z.string()),
  at: z.number(),
});
const FORMAT = { name: 'handoff', version: 1, schema: handoffSchema };
const HOLDER = 'comments';

/** Returns its id. */
export async function recordHandoff(
  reading: Reading,
  { threads, neverSend }: { readonly threads: readonly PlacedThread[]; readonly neverSend: readonly string[] },
  host: Host,
): Promise<string> {
  const id = `ho_${randomBytes(6).toString('hex')}`;
  const handoff = { bookmark: bookmarkOf(reading), threads: threads.map(({ id }) => id), neverSend, at: Date.now() };
  await pin(reading.capture, reading.whole.diff, HOLDER, host);
  await inFirstWritable(filesOf(id, reading.capture.repository, host), (file) => saveRecord(file, FORMAT, handoff));
  return id;
}

/** The review at the snapshot that the reviewer had before them, with the comments that were sent, as they are now. */
export async function openHandoff(
  id: string,
  { folder, neverSend = [] }: { readonly folder: string | null; readonly neverSend?: readonly string[] },
  host: Host,
): Promise<OpenReview> {
  for (const file of filesOf(handoffIdSchema.parse(id), await repositoryAt(folder, host), host)) {
    const loaded = await loadRecord(file, FORMAT);
    if (loaded.state === 'missing') continue;
    if (loaded.state === 'unreadable')
      throw new Refusal('artifact_invalid', `Hand-off ${id} ${loaded.why}. Ask the reviewer to send it again.`);
    const { bookmark, threads: sent, neverSend: theirs } = loaded.value;
    // The agent may be in another worktree, or see the same one under another path.
    const reading = await reopen({ ...bookmark, folder: bookmark.folder && folder }, host);
    const review = await openReview(reading, host);
    return { ...review, state: await stateForAgent(review, { sent, neverSend: [...neverSend, ...theirs] }, host) };
  }
  throw new Refusal('artifact_invalid', `Hand-off ${id} is not in the store. Run this in the repository under review.`);
}

/** The comments as an agent may have them: perhaps only some, with secrets masked and no code of withheld files. */
export async function stateForAgent(
  { reading, state }: Pick<OpenReview, 'reading' | 'state'>,
  { sent, neverSend }: { readonly sent?: readonly string[]; readonly neverSend: readonly string[] },
  host: Host,
): Promise<ReviewState> {
  const exclusions = await exclusionsFor({ capture: reading.capture, diff: reading.whole.diff }, { neverSend }, host);
  const trees = new TreeReader(reading.capture, host);
  const threads: PlacedThread[] = [];
  for (const thread of state.threads.filter(({ id }) => sent?.includes(id) ?? true)) {
    const { topic, place } = thread;
    const isWithheld = [topic.path, place.path].some((name) => name && exclusions.whyNot(name, topic.quote.join()));
    const quote = isWithheld ? [] : await maskedQuote(thread, trees);
    const comments = thread.comments.map((comment) => ({ ...comment, body: maskSecrets(comment.body, '') }));
    threads.push({ ...thread, topic: { ...topic, quote }, comments });
  }
  return { ...state, threads };
}

/** A value's key may lie above the quote, so data that holds secrets is quoted only as its masked file has it. */
async function maskedQuote({ topic, place }: PlacedThread, trees: TreeReader): Promise<string[]> {
  const path = place.path ?? '';
  const texts = maskSecrets(topic.quote.map((row) => row.slice(1)).join('\n'), path).split('\n');
  const versions = isConfiguration(path) ? await Promise.all(SIDES.map((side) => trees.entry(side, path))) : [];
  const masked = versions
    .map((entry) => ('bytes' in entry ? maskSecrets(decodeText(entry.bytes), path) : ''))
    .join('\n');
  const safe = masked.includes(MASK) ? new Set(masked.split('\n')) : undefined;
  return topic.quote.map((row, index) => {
    const text = texts[index] ?? '';
    return row.slice(0, 1) + (!safe || safe.has(text) ? text : MASK);
  });
}

function filesOf(id: string, repository: Repository | undefined, { env }: Host): string[] {
  return storeRoots('data', repository?.commonDir, env).map((root) => path.join(root, 'handoffs', `${id}.json`));
}
