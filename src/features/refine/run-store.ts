// A run is a folder that is never evicted: run.json from its first attempt, and witness.json once it has ended.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode, Refusal } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { INTERRUPTED } from '../../platform/llm/conversation/failure.ts';
import { removeFolder } from '../../platform/store/content-store.ts';
import { loadLatest, saveLatest } from '../../platform/store/copies.ts';
import { storeRoots } from '../../platform/store/location.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import { runIdSchema, runSchema, type RunRecord } from './run-record.ts';

const FORMAT: RecordFormat<RunRecord> = { name: 'run', version: 1, schema: runSchema };
const RECORD = 'run.json';
const SUCCESSOR = 'resumed-by';

const SILENT_FOR_DEAD_MS = 30_000;

export interface Runs {
  /** Newest first. */
  readonly runs: readonly RunRecord[];
  readonly unreadable: readonly { readonly id: string; readonly why: string }[];
}

export function newRunId(now: number): string {
  const [day, time] = new Date(now).toISOString().replace(/[-:]/g, '').split(/[T.]/);
  return `${day}-${time}-${randomBytes(3).toString('hex')}`;
}

export class RunStore {
  private readonly roots: readonly string[];

  constructor(
    private readonly repository: Repository | undefined,
    env: NodeJS.ProcessEnv,
  ) {
    this.roots = storeRoots('data', repository?.commonDir, env).map((root) => path.join(root, 'runs'));
  }

  /** This repository's runs and those of patches. */
  async list(most = Infinity): Promise<Runs> {
    const runs: RunRecord[] = [];
    const unreadable: { id: string; why: string }[] = [];
    for (const { id, folder } of await this.folders()) {
      // Ids order runs only to the second.
      if (runs.length >= most && secondOf(id) !== secondOf(runs.at(-1)?.id)) break;
      const loaded = await loadLatest(this.filesOf(id, RECORD), FORMAT);
      if (loaded.state === 'unreadable') unreadable.push({ id, why: loaded.why });
      if (loaded.state === 'found' && this.isOurs(loaded.value, folder)) runs.push(asFound(loaded.value));
    }
    return { runs: runs.sort((a, b) => b.startedAt - a.startedAt).slice(0, most), unreadable };
  }

  /** By its id, or a start or an end of it that no other run has. */
  async find(name: string): Promise<string> {
    const all = (await this.folders()).map(({ id }) => id);
    const ids = all.filter((id) => name !== '' && (id.startsWith(name) || id.endsWith(name)));
    if (ids[0] && ids.length === 1) return ids[0];
    const problem = ids.length === 0 ? `There is no run ${name} here.` : `${name} could be ${listSome(ids)}.`;
    throw new Refusal('invalid_request', `${problem} "abridge runs" lists them.`);
  }

  async has(id: string): Promise<boolean> {
    return (await this.folders()).some((each) => each.id === id);
  }

  async load(id: string): Promise<RunRecord> {
    const run = await this.loadFile(id, RECORD, FORMAT);
    if (!run) throw new Refusal('artifact_invalid', `Run ${id} is no longer in the store. Refine the change again.`);
    return asFound(run);
  }

  save(run: RunRecord): Promise<void> {
    return this.saveFile(run.id, RECORD, FORMAT, run);
  }

  async loadFile<T>(id: string, name: string, format: RecordFormat<T>): Promise<T | undefined> {
    const loaded = await loadLatest(this.filesOf(id, name), format);
    if (loaded.state === 'unreadable') {
      throw new Refusal('artifact_invalid', `The ${name} of run ${id} ${loaded.why}. It is left as it is.`);
    }
    return loaded.state === 'found' ? loaded.value : undefined;
  }

  saveFile<T extends object>(id: string, name: string, format: RecordFormat<T>, value: T): Promise<void> {
    return saveLatest(this.filesOf(id, name), format, value);
  }

  /** What is left of a stopped run's budget goes to one successor, even if two start at once. */
  async claim(stopped: string, successor: string): Promise<void> {
    const folder = (await this.folders()).find(({ id }) => id === stopped)?.folder;
    if (!folder) return;
    const file = path.join(folder, SUCCESSOR);
    const isTaken = await fs.writeFile(file, successor, { flag: 'wx' }).then(
      () => false,
      (error: unknown) => errorCode(error) === 'EEXIST',
    );
    if (!isTaken) return;
    const isFresh = Date.now() - (await fs.stat(file)).mtimeMs < SILENT_FOR_DEAD_MS;
    if (isFresh || (await this.has(await fs.readFile(file, 'utf8')))) {
      throw new Refusal(
        'invalid_request',
        `Run ${stopped} has just been resumed elsewhere. Wait for that, then try again.`,
      );
    }
    // Its successor left no record.
    await fs.writeFile(file, successor);
  }

  async remove(id: string): Promise<void> {
    for (const root of this.roots) await removeFolder(path.join(root, id));
  }

  private filesOf(id: string, name: string): string[] {
    return this.roots.map((root) => path.join(root, id, name));
  }

  /** Newest first, and for each run the first store that has it. */
  private async folders(): Promise<{ id: string; folder: string }[]> {
    const inRoot = async (root: string): Promise<{ id: string; folder: string }[]> => {
      const names = await fs.readdir(root).catch(() => []);
      return names.flatMap((id) => (runIdSchema.safeParse(id).success ? { id, folder: path.join(root, id) } : []));
    };
    const all = (await Promise.all(this.roots.map(inRoot))).flat().sort((a, b) => b.id.localeCompare(a.id));
    return all.filter(({ id }, index) => id !== all[index - 1]?.id);
  }

  /** A repository's own store stays its own when the repository is moved. */
  private isOurs({ repository }: RunRecord, folder: string): boolean {
    const own = this.repository?.commonDir;
    return repository === null || repository === own || (!!own && folder.startsWith(own + path.sep));
  }
}

function secondOf(id: string | undefined): string | undefined {
  return id?.slice(0, id.lastIndexOf('-'));
}

/** A killed run reads as a cancelled one. */
function asFound(run: RunRecord): RunRecord {
  return run.state === 'running' && !isAlive(run) ? asInterrupted(run) : run;
}

function asInterrupted(run: RunRecord): RunRecord {
  const partitions = run.partitions.map((partition) =>
    partition.state === 'waiting' || partition.state === 'running'
      ? { ...partition, state: 'unfinished' as const, pause: null, failure: INTERRUPTED }
      : partition,
  );
  return { ...run, state: 'cancelled', partitions };
}

/** A process id may be given out again, so the heartbeat has to agree. */
function isAlive({ pid, updatedAt }: RunRecord): boolean {
  if (Date.now() - updatedAt > SILENT_FOR_DEAD_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
