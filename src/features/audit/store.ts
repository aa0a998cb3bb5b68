// One file for each audit, which is never evicted.
import fs from 'node:fs/promises';
import path from 'node:path';
import { digest } from '../../core/common/digest.ts';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { listSome } from '../../core/common/words.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { loadLatest, saveLatest } from '../../platform/store/copies.ts';
import { whileLocked } from '../../platform/store/lock.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import { runIdSchema } from '../refine/run-record.ts';
import { auditFolders, citedLedger } from '../review/cited.ts';
import { citedAgainst } from './compare.ts';
import { auditSchema, type Audit } from './record.ts';

const FORMAT: RecordFormat<Audit> = { name: 'audit', version: 1, schema: auditSchema };

export interface Audits {
  /** Newest first. */
  readonly audits: readonly Audit[];
  readonly unreadable: readonly { readonly id: string; readonly why: string }[];
}

export function versionOf(audit: Audit): string {
  return digest(JSON.stringify(audit));
}

export class AuditStore {
  private readonly folders: readonly string[];

  constructor(
    private readonly repository: Repository | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.folders = auditFolders(repository, env);
  }

  /** This repository's audits and those of patches. */
  async list(): Promise<Audits> {
    const audits: Audit[] = [];
    const unreadable: { id: string; why: string }[] = [];
    const seen = new Set<string>();
    const own = this.repository?.commonDir;
    for (const folder of this.folders) {
      // A repository's own store stays its own when the repository is moved.
      const isOwn = !!own && folder.startsWith(own + path.sep);
      for (const name of await fs.readdir(folder).catch(() => [])) {
        const id = runIdSchema.safeParse(name.replace(/\.json$/, '')).data;
        if (!id || seen.has(id)) continue;
        seen.add(id);
        const loaded = await loadLatest(this.filesOf(id), FORMAT);
        if (loaded.state === 'unreadable') unreadable.push({ id, why: loaded.why });
        if (loaded.state === 'found' && (isOwn || [null, own].includes(loaded.value.repository)))
          audits.push(loaded.value);
      }
    }
    return { audits: audits.sort((a, b) => b.startedAt - a.startedAt), unreadable };
  }

  /** By its id, or a start or an end of it. With no name, the latest. */
  async find(name: string | undefined): Promise<Audit> {
    const found = await this.named(name);
    if ('why' in found) throw new Refusal('artifact_invalid', `Audit ${found.id} ${found.why}. It is left as it is.`);
    return found;
  }

  /** By its whole id, reading no other. Undefined if it is gone or unreadable. */
  async load(id: string): Promise<Audit | undefined> {
    const loaded = await loadLatest(this.filesOf(id), FORMAT);
    return loaded.state === 'found' ? loaded.value : undefined;
  }

  /** Refused if the stored audit is no longer the version `replaced`. Returns the new version. */
  async save(changing: Audit, replaced: string | undefined): Promise<string> {
    // A copy, since a run goes on counting into its audit.
    const audit = auditSchema.parse(changing);
    const files = this.filesOf(audit.id);
    const write = async (): Promise<void> => {
      await this.setCited(audit, citedAgainst(audit));
      await saveLatest(files, FORMAT, audit);
    };
    const replace = async (): Promise<void> => {
      const stored = await loadLatest(files, FORMAT);
      if (stored.state === 'found' && versionOf(stored.value) !== replaced)
        throw new Refusal('source_changed', `Audit ${audit.id} was changed elsewhere. Look at it again, then retry.`);
      await write();
    };
    await (replaced === undefined ? write() : whileLocked(files, replace));
    return versionOf(audit);
  }

  /** Returns its id. */
  async remove(name: string): Promise<string> {
    const found = await this.named(name);
    if (!('why' in found)) await this.setCited(found, []);
    for (const file of this.filesOf(found.id)) await fs.rm(file, { force: true });
    return found.id;
  }

  private filesOf(id: string): string[] {
    return this.folders.map((folder) => path.join(folder, `${id}.json`));
  }

  private async named(name: string | undefined): Promise<Audit | Audits['unreadable'][number]> {
    const { audits, unreadable } = await this.list();
    if (name === undefined) {
      // An earlier one must not pass for the latest.
      const [latest] = audits;
      const later = unreadable.find(({ id }) => id > (latest?.id ?? ''));
      return later ?? latest ?? refuse('There is no audit here yet. Start one with "abridge audit".');
    }
    const all = [...audits, ...unreadable].filter(
      ({ id }) => name !== '' && (id.startsWith(name) || id.endsWith(name)),
    );
    if (all[0] && all.length === 1) return all[0];
    const problem = all[0]
      ? `${name} could be ${listSome(all.map(({ id }) => id))}.`
      : `There is no audit ${name} here.`;
    return refuse(`${problem} "abridge audit list" lists them.`);
  }

  private async setCited({ id, snapshot, repository }: Audit, spans: ReturnType<typeof citedAgainst>): Promise<void> {
    const ledger = citedLedger(snapshot, repository === null ? undefined : this.repository, this.env);
    const wanted = spans.length > 0 ? `${id}-${digest(JSON.stringify(spans)).slice(0, 8)}` : undefined;
    const { values } = await ledger.read();
    if (wanted && !values.has(wanted)) await ledger.add(wanted, { spans });
    for (const name of values.keys()) if (name.startsWith(id) && name !== wanted) await ledger.remove(name);
  }
}
