// The ledger on disk has a numbered folder for each transaction, which one rename puts in place. The rename fails if the
// number is taken, so a writer that succeeds has seen every earlier transaction, and a killed one leaves no lock behind.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { errorCode, Refusal, refuse } from '../../../core/common/errors.ts';
import { removeFolder } from '../../../platform/store/content-store.ts';
import { rename } from '../../../platform/store/files.ts';
import { locateStore } from '../../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../../platform/store/records.ts';
import { eventSchema, type LedgerEvent } from './event.ts';
import type { RunEvents } from './report.ts';

const headSchema = z.object(eventSchema.pick({ run_id: true, repository: true, revision: true, worktree: true }).shape);
const indexSchema = z.object({
  /** The runs whose events are in `events-0.json`, `events-1.json` and so on. */
  parts: z.array(headSchema),
  forgets: z.string().nullable(),
});
type RunHead = z.infer<typeof headSchema>;

const INDEX: RecordFormat<z.infer<typeof indexSchema>> = { name: 'reads-index', version: 1, schema: indexSchema };
const PART: RecordFormat<{ events: LedgerEvent[] }> = {
  name: 'reads-events',
  version: 1,
  schema: z.object({ events: z.array(eventSchema).min(1) }),
};
const NUMBERED = /^\d{8}$/;
const DRAFT_PREFIX = 'draft-';
const DAY = 86_400_000;
const FILE_BATCH_SIZE = 32;

interface StoredRun extends RunHead {
  readonly files: string[];
}

/** The ledger as it was after one transaction. */
export interface LedgerView {
  readonly root: string;
  readonly last: number;
  readonly runs: ReadonlyMap<string, StoredRun>;
  /** Files of forgotten runs, which a killed process may have left behind. */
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
  return path.join(locateStore(undefined, env).data, 'reads');
}

export async function viewLedger(root: string): Promise<LedgerView> {
  // A listing may skip entries that are added meanwhile. A second one has everything up to the last that the first saw.
  const last = (await listTransactions(root)).at(-1) ?? 0;
  const folders = (await listTransactions(root))
    .filter((number) => number <= last)
    .map((number) => transactionFolder(root, number));
  const runs = new Map<string, StoredRun>();
  const forgotten: string[][] = [];
  const problems: string[] = [];
  const indexes = await mapInBatches(folders, async (folder) => ({
    folder,
    index: await loadRecord(indexFile(folder), INDEX),
  }));
  for (const { folder, index } of indexes) {
    if (index.state !== 'found') {
      const why = index.state === 'missing' ? 'is missing' : index.why;
      problems.push(new UnreadableFile(indexFile(folder), why).message);
      continue;
    }
    const { parts, forgets } = index.value;
    if (forgets !== null) {
      forgotten.push(runs.get(forgets)?.files ?? []);
      runs.delete(forgets);
    }
    for (const [part, head] of parts.entries()) {
      const run = runs.get(head.run_id) ?? { ...head, files: [] };
      run.files.push(partFile(folder, part));
      runs.set(head.run_id, run);
    }
  }
  return { root, last, runs, forgotten: forgotten.flat(), problems };
}

/** Yields the run's events in order, one file at a time. */
export async function* streamEvents({ run_id, files }: StoredRun): AsyncGenerator<LedgerEvent[]> {
  for (const file of files) {
    const part = await loadRecord(file, PART);
    if (part.state !== 'found') throw new UnreadableFile(file, part.state === 'missing' ? 'is missing' : part.why);
    if (part.value.events.some((event) => event.run_id !== run_id)) throw new UnreadableFile(file, 'is damaged');
    yield part.value.events;
  }
}

export async function loadEvents(run: StoredRun): Promise<LedgerEvent[]> {
  const parts: LedgerEvent[][] = [];
  for await (const events of streamEvents(run)) parts.push(events);
  return parts.flat();
}

export async function isCurrent({ root, last }: LedgerView): Promise<boolean> {
  return ((await listTransactions(root)).at(-1) ?? 0) === last;
}

/** The next transaction after a view. None of it is visible before `commit`. */
export class Transaction {
  private readonly draft: string;
  private readonly parts: RunHead[] = [];

  constructor(private readonly after: LedgerView) {
    this.draft = path.join(after.root, DRAFT_PREFIX + randomUUID());
  }

  /** Each group holds one run's events, so that forgetting a run only has to delete files. */
  async write(groups: readonly [LedgerEvent, ...LedgerEvent[]][]): Promise<void> {
    await mapInBatches(groups, (events) => {
      const file = partFile(this.draft, this.parts.length);
      this.parts.push(headSchema.parse(events[0]));
      return saveRecord(file, PART, { events });
    });
  }

  /** Returns false if another process committed first. */
  async commit(forgets: string | null = null): Promise<boolean> {
    await saveRecord(indexFile(this.draft), INDEX, { parts: this.parts, forgets });
    const folder = transactionFolder(this.after.root, this.after.last + 1);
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

/** Deletes what killed processes left behind: the files of forgotten runs, and drafts too old to be in use. */
export async function sweep({ root, forgotten }: LedgerView): Promise<void> {
  await mapInBatches(forgotten, (file) => fs.rm(file, { force: true }));
  for (const name of (await listNames(root)).filter((each) => each.startsWith(DRAFT_PREFIX))) {
    const draft = await fs.stat(path.join(root, name)).catch(() => undefined);
    if (draft && Date.now() - draft.mtimeMs > DAY) await removeFolder(path.join(root, name));
  }
}

async function listNames(root: string): Promise<string[]> {
  return fs.readdir(root).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    return [];
  });
}

async function listTransactions(root: string): Promise<number[]> {
  return (await listNames(root))
    .filter((name) => NUMBERED.test(name))
    .sort()
    .map(Number);
}

async function mapInBatches<T, Result>(items: readonly T[], work: (item: T) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let from = 0; from < items.length; from += FILE_BATCH_SIZE) {
    results.push(...(await Promise.all(items.slice(from, from + FILE_BATCH_SIZE).map(work))));
  }
  return results;
}

const transactionFolder = (root: string, number: number): string => path.join(root, String(number).padStart(8, '0'));
const indexFile = (folder: string): string => path.join(folder, 'index.json');
const partFile = (folder: string, index: number): string => path.join(folder, `events-${index}.json`);

export function refuseUnknownRun(run: string): never {
  refuse(`The read ledger has no run ${run}. "abridge reads status" lists its runs.`);
}

export function createUnreadableRunError(run: string, { message }: UnreadableFile): Refusal {
  return new Refusal('artifact_invalid', `${message} Restore it, or drop its run with "abridge reads forget ${run}".`);
}

/** Reads the ledger as it was when it was opened, and lists what it had to leave out. */
export class LedgerReader {
  /** One sentence for each problem. If there are any, an answer is partial. */
  readonly problems: string[];

  private constructor(private readonly view: LedgerView) {
    this.problems = [...view.problems];
  }

  static async open(root: string): Promise<LedgerReader> {
    return new LedgerReader(await viewLedger(root));
  }

  async run(id: string): Promise<RunEvents> {
    const stored = this.view.runs.get(id);
    const [problem] = this.view.problems;
    if (!stored && problem) throw new Refusal('artifact_invalid', `Run ${id} was not found. ${problem}`);
    const events = stored && (await this.load(stored));
    if (events instanceof Refusal) throw events;
    return events ?? refuseUnknownRun(id);
  }

  /** Yields one run at a time. A run that cannot be read whole is left out. */
  async *runs(isWanted: (run: RunHead) => boolean): AsyncGenerator<RunEvents> {
    for (const stored of this.view.runs.values()) {
      const events = isWanted(stored) ? await this.load(stored) : undefined;
      if (events instanceof Refusal) this.problems.push(events.message);
      else if (events) yield events;
    }
  }

  /** Returns undefined if the run has been forgotten since the ledger was opened. */
  private async load(stored: StoredRun): Promise<RunEvents | Refusal | undefined> {
    try {
      const [first, ...rest] = await loadEvents(stored);
      return first && [first, ...rest];
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const { forgotten } = await viewLedger(this.view.root);
      return stored.files.some((file) => forgotten.includes(file))
        ? undefined
        : createUnreadableRunError(stored.run_id, error);
    }
  }
}
