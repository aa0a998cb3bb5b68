// The ledger on disk: a numbered folder for each transaction, which one rename puts in place.
// A rename fails where the number is taken, so whoever succeeds has seen every earlier transaction, with no lock to outlive a kill.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { errorCode } from '../../../core/common/errors.ts';
import { removeFolder } from '../../../platform/store/content-store.ts';
import { storeLocation } from '../../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../../platform/store/records.ts';
import { rename } from '../../../platform/store/rename.ts';
import { eventSchema, type LedgerEvent } from './event.ts';

const headSchema = z.object(eventSchema.pick({ run_id: true, repository: true, revision: true, worktree: true }).shape);
const indexSchema = z.object({
  /** Whose events are in `events-0.json`, `events-1.json` and so on. */
  parts: z.array(headSchema),
  forgets: z.string().nullable(),
});
export type RunHead = z.infer<typeof headSchema>;

const INDEX: RecordFormat<z.infer<typeof indexSchema>> = { name: 'reads-index', version: 1, schema: indexSchema };
const PART: RecordFormat<{ events: LedgerEvent[] }> = {
  name: 'reads-events',
  version: 1,
  schema: z.object({ events: z.array(eventSchema).min(1) }),
};
const NUMBERED = /^\d{8}$/;
const DRAFT_PREFIX = 'draft-';
const DAY = 86_400_000;
const FILES_AT_ONCE = 32;

export interface StoredRun extends RunHead {
  readonly files: string[];
}

/** The ledger as it was after one transaction. */
export interface LedgerView {
  readonly root: string;
  readonly last: number;
  readonly runs: ReadonlyMap<string, StoredRun>;
  /** Files of forgotten runs, which a kill may have left behind. */
  readonly forgotten: readonly string[];
  /** Sentences about indexes that could not be read. Any run may lack events because of them. */
  readonly problems: readonly string[];
}

export class UnreadableFile extends Error {
  constructor(file: string, why: string) {
    super(`${file} ${why}, and is left as it is.`);
  }
}

export function ledgerRoot(env: NodeJS.ProcessEnv): string {
  return path.join(storeLocation(undefined, env).data, 'reads');
}

export async function viewLedger(root: string): Promise<LedgerView> {
  // A listing may skip what is added meanwhile. The second has everything up to the last that the first saw.
  const last = (await numbersIn(root)).at(-1) ?? 0;
  const folders = (await numbersIn(root)).filter((number) => number <= last).map((number) => folderOf(root, number));
  const runs = new Map<string, StoredRun>();
  const forgotten: string[][] = [];
  const problems: string[] = [];
  const indexes = await inBatches(folders, async (folder) => ({
    folder,
    index: await loadRecord(indexFile(folder), INDEX),
  }));
  for (const { folder, index } of indexes) {
    if (index.state !== 'found') {
      problems.push(
        new UnreadableFile(indexFile(folder), index.state === 'missing' ? 'is missing' : index.why).message,
      );
      continue;
    }
    const { parts, forgets } = index.value;
    if (forgets !== null) {
      forgotten.push(runs.get(forgets)?.files ?? []);
      runs.delete(forgets);
    }
    for (const [place, head] of parts.entries()) {
      const run = runs.get(head.run_id) ?? { ...head, files: [] };
      run.files.push(partFile(folder, place));
      runs.set(head.run_id, run);
    }
  }
  return { root, last, runs, forgotten: forgotten.flat(), problems };
}

/** A few thousand at a time, in their order. */
export async function* storedEvents({ run_id, files }: StoredRun): AsyncGenerator<LedgerEvent[]> {
  for (const file of files) {
    const part = await loadRecord(file, PART);
    if (part.state !== 'found') throw new UnreadableFile(file, part.state === 'missing' ? 'is missing' : part.why);
    if (part.value.events.some((event) => event.run_id !== run_id)) throw new UnreadableFile(file, 'is damaged');
    yield part.value.events;
  }
}

export async function allEventsOf(run: StoredRun): Promise<LedgerEvent[]> {
  const parts: LedgerEvent[][] = [];
  for await (const events of storedEvents(run)) parts.push(events);
  return parts.flat();
}

export async function isCurrent({ root, last }: LedgerView): Promise<boolean> {
  return ((await numbersIn(root)).at(-1) ?? 0) === last;
}

/** The transaction that follows a view. Nothing of it is seen before `commit`. */
export class Transaction {
  private readonly draft: string;
  private readonly parts: RunHead[] = [];

  constructor(private readonly after: LedgerView) {
    this.draft = path.join(after.root, DRAFT_PREFIX + randomUUID());
  }

  /** Each group is of one run, so that forgetting a run only deletes files. */
  async write(groups: readonly [LedgerEvent, ...LedgerEvent[]][]): Promise<void> {
    await inBatches(groups, (events) => {
      const place = this.parts.push(headSchema.parse(events[0])) - 1;
      return saveRecord(partFile(this.draft, place), PART, { events });
    });
  }

  /** False where another process got there first. */
  async commit(forgets: string | null = null): Promise<boolean> {
    await saveRecord(indexFile(this.draft), INDEX, { parts: this.parts, forgets });
    const folder = folderOf(this.after.root, this.after.last + 1);
    try {
      await rename(this.draft, folder, { replaces: false });
      return true;
    } catch (error) {
      // Systems differ in the code that they give for a name that is taken.
      if (await isCurrent(this.after)) throw error;
      return false;
    }
  }

  discard(): Promise<void> {
    return removeFolder(this.draft);
  }
}

/** Deletes what kills have left: the files of forgotten runs, and drafts too old to be anyone's. */
export async function sweep({ root, forgotten }: LedgerView): Promise<void> {
  await inBatches(forgotten, (file) => fs.rm(file, { force: true }));
  for (const name of (await namesIn(root)).filter((each) => each.startsWith(DRAFT_PREFIX))) {
    const draft = await fs.stat(path.join(root, name)).catch(() => undefined);
    if (draft && Date.now() - draft.mtimeMs > DAY) await removeFolder(path.join(root, name));
  }
}

async function namesIn(root: string): Promise<string[]> {
  return fs.readdir(root).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    return [];
  });
}

async function numbersIn(root: string): Promise<number[]> {
  return (await namesIn(root))
    .filter((name) => NUMBERED.test(name))
    .sort()
    .map(Number);
}

async function inBatches<T, Result>(items: readonly T[], work: (item: T) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let from = 0; from < items.length; from += FILES_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(from, from + FILES_AT_ONCE).map(work))));
  }
  return results;
}

function folderOf(root: string, number: number): string {
  return path.join(root, String(number).padStart(8, '0'));
}

function indexFile(folder: string): string {
  return path.join(folder, 'index.json');
}

function partFile(folder: string, place: number): string {
  return path.join(folder, `events-${place}.json`);
}
