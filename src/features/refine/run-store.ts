// A run is a folder that is never evicted. It has run.json from its first attempt, and witness.json once it has ended.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import type * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { errorCode, Refusal, refuse } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import { encodeText } from '../../core/diff/text.ts';
import { toText } from '../../core/reading/text.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { INTERRUPTED } from '../../platform/llm/conversation/failure.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import { listStoreRoots } from '../../platform/store/location.ts';
import { loadLatest, saveLatest, type RecordFormat } from '../../platform/store/records.ts';
import type { Reading } from '../reading/reading.ts';
import { replaySchema, runIdSchema, runSchema, type RunRecord } from './run-record.ts';

const RUN_FORMAT: RecordFormat<RunRecord> = { name: 'run', version: 1, schema: runSchema };
const REPLAY_FORMAT: RecordFormat<z.infer<typeof replaySchema>> = {
  name: 'witness',
  version: 2,
  schema: replaySchema,
  earlier: { 1: replaySchema.transform((record) => ({ ...record, text: null })) },
};
const RUN_FILE = 'run.json';
const REPLAY_FILE = 'witness.json';
const SUCCESSOR_FILE = 'resumed-by';

const DEAD_AFTER_MS = 30_000;

export interface RunList {
  /** Newest first. */
  readonly runs: readonly RunRecord[];
  readonly unreadable: readonly { readonly id: string; readonly why: string }[];
}

interface ReplayRecord extends Pick<Reading, 'folds' | 'kept' | 'notes' | 'elapsedMs'> {
  readonly text: string | null;
}

export function digestReadingText({ abridged }: Reading): string {
  return digest(encodeText(toText(abridged).lines.join('\n')));
}

export function newRunId(now: number): string {
  const [day, time] = new Date(now).toISOString().replace(/[-:]/g, '').split(/[T.]/);
  return `${day}-${time}-${randomBytes(3).toString('hex')}`;
}

/** Returns the one item whose id starts or ends with `name`. */
export function findByPartialId<T extends { id: string }>(
  items: readonly T[],
  name: string,
  kind: { noun: string; listCommand: string },
): T {
  const found = items.filter(({ id }) => name !== '' && (id.startsWith(name) || id.endsWith(name)));
  if (found[0] && found.length === 1) return found[0];
  const ids = found.map(({ id }) => id);
  const problem = ids.length === 0 ? `There is no ${kind.noun} ${name} here.` : `${name} could be ${listSome(ids)}.`;
  return refuse(`${problem} "${kind.listCommand}" lists them.`);
}

export class RunStore {
  private readonly roots: readonly string[];

  constructor(
    private readonly repository: Repository | undefined,
    env: NodeJS.ProcessEnv,
  ) {
    this.roots = listStoreRoots('data', repository?.commonDir, env).map((root) => path.join(root, 'runs'));
  }

  /** Lists this repository's runs and those of patches. */
  async list(limit = Infinity): Promise<RunList> {
    const runs: RunRecord[] = [];
    const unreadable: { id: string; why: string }[] = [];
    for (const { id, folder } of await this.listFolders()) {
      // Ids order runs only to the second.
      if (runs.length >= limit && idTimestamp(id) !== idTimestamp(runs.at(-1)?.id)) break;
      const loaded = await loadLatest(this.listCopies(id, RUN_FILE), RUN_FORMAT);
      if (loaded.state === 'unreadable') unreadable.push({ id, why: loaded.why });
      if (loaded.state === 'found' && this.isOurs(loaded.value, folder)) runs.push(markIfKilled(loaded.value));
    }
    return { runs: runs.sort((a, b) => b.startedAt - a.startedAt).slice(0, limit), unreadable };
  }

  /** Returns the run's whole id. */
  async find(name: string): Promise<string> {
    return findByPartialId(await this.listFolders(), name, { noun: 'run', listCommand: 'abridge runs' }).id;
  }

  async has(id: string): Promise<boolean> {
    return (await this.listFolders()).some((each) => each.id === id);
  }

  async load(id: string): Promise<RunRecord> {
    const run = await this.loadFile(id, RUN_FILE, RUN_FORMAT);
    if (!run) throw new Refusal('artifact_invalid', `Run ${id} is no longer in the store. Refine the change again.`);
    return markIfKilled(run);
  }

  save(run: RunRecord): Promise<void> {
    return saveLatest(this.listCopies(run.id, RUN_FILE), RUN_FORMAT, run);
  }

  saveReplay(id: string, reading: Reading): Promise<void> {
    const { folds, kept = [], notes, elapsedMs } = reading;
    const record = { ...folds, kept, notes, elapsedMs, text: digestReadingText(reading) };
    return saveLatest(this.listCopies(id, REPLAY_FILE), REPLAY_FORMAT, replaySchema.parse(record));
  }

  /** Returns undefined for a run that was killed or has not ended. */
  async loadReplay(id: string): Promise<ReplayRecord | undefined> {
    const stored = await this.loadFile(id, REPLAY_FILE, REPLAY_FORMAT);
    if (!stored) return undefined;
    const { text, kept, notes, elapsedMs, ...folds } = stored;
    return { text, kept, notes, elapsedMs, folds };
  }

  private async loadFile<T>(id: string, name: string, format: RecordFormat<T>): Promise<T | undefined> {
    const loaded = await loadLatest(this.listCopies(id, name), format);
    if (loaded.state === 'unreadable') {
      throw new Refusal('artifact_invalid', `The ${name} of run ${id} ${loaded.why}. It is left as it is.`);
    }
    return loaded.state === 'found' ? loaded.value : undefined;
  }

  /** What is left of a stopped run's budget goes to one successor, even if two start at once. */
  async claim(stopped: string, successor: string): Promise<void> {
    const folder = (await this.listFolders()).find(({ id }) => id === stopped)?.folder;
    if (!folder) return;
    const file = path.join(folder, SUCCESSOR_FILE);
    const isTaken = await fs.writeFile(file, successor, { flag: 'wx' }).then(
      () => false,
      (error: unknown) => errorCode(error) === 'EEXIST',
    );
    if (!isTaken) return;
    const isFresh = Date.now() - (await fs.stat(file)).mtimeMs < DEAD_AFTER_MS;
    if (isFresh || (await this.has(await fs.readFile(file, 'utf8')))) {
      refuse(`Run ${stopped} has just been resumed elsewhere. Wait for that, then try again.`);
    }
    // The earlier successor left no record, so this one takes its place.
    await fs.writeFile(file, successor);
  }

  async remove(id: string): Promise<void> {
    for (const root of this.roots) await removeFolder(path.join(root, id));
  }

  private listCopies(id: string, name: string): string[] {
    return this.roots.map((root) => path.join(root, id, name));
  }

  /** Lists the runs' folders, newest first, taking each from the first store that has it. */
  private async listFolders(): Promise<{ id: string; folder: string }[]> {
    const listRoot = async (root: string): Promise<{ id: string; folder: string }[]> => {
      const names = await fs.readdir(root).catch(() => []);
      return names.flatMap((id) => (runIdSchema.safeParse(id).success ? { id, folder: path.join(root, id) } : []));
    };
    const all = (await Promise.all(this.roots.map(listRoot))).flat().sort((a, b) => b.id.localeCompare(a.id));
    return all.filter(({ id }, index) => id !== all[index - 1]?.id);
  }

  /** A repository's own store stays its own when the repository is moved. */
  private isOurs({ repository }: RunRecord, folder: string): boolean {
    const own = this.repository?.commonDir;
    return repository === null || repository === own || (!!own && folder.startsWith(own + path.sep));
  }
}

function idTimestamp(id: string | undefined): string | undefined {
  return id?.slice(0, id.lastIndexOf('-'));
}

/** A killed run reads as a cancelled one. */
function markIfKilled(run: RunRecord): RunRecord {
  if (run.state !== 'running' || isAlive(run)) return run;
  const partitions = run.partitions.map((partition) =>
    partition.state === 'waiting' || partition.state === 'running'
      ? { ...partition, state: 'unfinished' as const, pause: null, failure: INTERRUPTED }
      : partition,
  );
  return { ...run, state: 'cancelled', partitions };
}

/** A process id may be given out again, so the heartbeat has to agree. */
function isAlive({ pid, updatedAt }: RunRecord): boolean {
  if (Date.now() - updatedAt > DEAD_AFTER_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
