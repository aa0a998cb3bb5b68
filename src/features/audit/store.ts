// Stored audits, one file each and never evicted: saving, listing, opening and forgetting them. None of this needs a key.
import fs from 'node:fs/promises';
import path from 'node:path';
import { digest } from '../../core/common/digest.ts';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { withLock } from '../../platform/store/files.ts';
import { loadLatest, saveLatest, type RecordFormat } from '../../platform/store/records.ts';
import type { Host } from '../reading/host.ts';
import { readDiff } from '../reading/reading.ts';
import { runIdSchema } from '../refine/run-record.ts';
import { findByPartialId } from '../refine/run-store.ts';
import { findOptionalRepository } from '../refine/runs.ts';
import { listAuditFolders, openCitedLedger, type CitedLines } from '../review/ledgers.ts';
import type { Capture } from '../snapshot/capture.ts';
import { listCommitRange } from '../snapshot/history.ts';
import { pin, unpin } from '../snapshot/pins.ts';
import { resolveSelection } from '../snapshot/resolve.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import { explainStaleness } from '../snapshot/staleness.ts';
import { listCitedLines } from './findings.ts';
import { auditSchema, type Audit } from './record.ts';

const FORMAT: RecordFormat<Audit> = { name: 'audit', version: 1, schema: auditSchema };

interface Audits {
  /** Newest first. */
  readonly audits: readonly Audit[];
  readonly unreadable: readonly { readonly id: string; readonly why: string }[];
}

function digestAudit(audit: Audit): string {
  return digest(JSON.stringify(audit));
}

export class AuditStore {
  private readonly folders: readonly string[];

  constructor(
    private readonly repository: Repository | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.folders = listAuditFolders(repository, env);
  }

  /** Lists this repository's audits and those of patches. */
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
        const loaded = await loadLatest(this.listCopies(id), FORMAT);
        if (loaded.state === 'unreadable') unreadable.push({ id, why: loaded.why });
        if (loaded.state === 'found' && (isOwn || [null, own].includes(loaded.value.repository)))
          audits.push(loaded.value);
      }
    }
    return { audits: audits.sort((a, b) => b.startedAt - a.startedAt), unreadable };
  }

  /** Finds the audit whose id starts or ends with `name`, or the latest if no name is given. */
  async find(name: string | undefined): Promise<Audit> {
    const found = await this.findByName(name);
    if ('why' in found) throw new Refusal('artifact_invalid', `Audit ${found.id} ${found.why}. It is left as it is.`);
    return found;
  }

  /** Loads one audit by its whole id. Returns undefined if it is gone or unreadable. */
  async load(id: string): Promise<Audit | undefined> {
    const loaded = await loadLatest(this.listCopies(id), FORMAT);
    return loaded.state === 'found' ? loaded.value : undefined;
  }

  /** Refuses if the stored audit is no longer the version `replaced`. Returns the new version. */
  async save(changing: Audit, replaced: string | undefined): Promise<string> {
    // This makes a copy, since a run goes on updating its audit.
    const audit = auditSchema.parse(changing);
    const files = this.listCopies(audit.id);
    const write = async (): Promise<void> => {
      await this.setCited(audit, listCitedLines(audit));
      await saveLatest(files, FORMAT, audit);
    };
    const replace = async (): Promise<void> => {
      const stored = await loadLatest(files, FORMAT);
      if (stored.state === 'found' && digestAudit(stored.value) !== replaced)
        throw new Refusal('source_changed', `Audit ${audit.id} was changed elsewhere. Look at it again, then retry.`);
      await write();
    };
    await (replaced === undefined ? write() : withLock(files, replace));
    return digestAudit(audit);
  }

  /** Returns the audit's id. */
  async remove(name: string): Promise<string> {
    const found = await this.findByName(name);
    if (!('why' in found)) await this.setCited(found, []);
    for (const file of this.listCopies(found.id)) await fs.rm(file, { force: true });
    return found.id;
  }

  private listCopies(id: string): string[] {
    return this.folders.map((folder) => path.join(folder, `${id}.json`));
  }

  private async findByName(name: string | undefined): Promise<Audit | Audits['unreadable'][number]> {
    const { audits, unreadable } = await this.list();
    if (name === undefined) {
      // If the latest audit is unreadable, an earlier one must not pass for it.
      const [latest] = audits;
      const later = unreadable.find(({ id }) => id > (latest?.id ?? ''));
      return later ?? latest ?? refuse('There is no audit here yet. Start one with "abridge audit".');
    }
    return findByPartialId([...audits, ...unreadable], name, { noun: 'audit', listCommand: 'abridge audit list' });
  }

  private async setCited({ id, snapshot, repository }: Audit, spans: CitedLines['spans']): Promise<void> {
    const ledger = openCitedLedger(snapshot, repository === null ? undefined : this.repository, this.env);
    const wanted = spans.length > 0 ? `${id}-${digest(JSON.stringify(spans)).slice(0, 8)}` : undefined;
    const { values } = await ledger.read();
    if (wanted && !values.has(wanted)) await ledger.add(wanted, { spans });
    for (const name of values.keys()) if (name.startsWith(id) && name !== wanted) await ledger.remove(name);
  }
}

export interface OpenAudit {
  readonly audit: Audit;
  readonly capture: Capture;
  /** The version of the stored audit that this came from, so that saving cannot undo what another window did. */
  readonly version?: string;
}

export interface ListedAudits {
  /** Newest first. `stale` says why an audit no longer describes its branch. */
  readonly audits: readonly { readonly audit: Audit; readonly stale: string | null }[];
  readonly unreadable: Audits['unreadable'];
}

function auditPinName(id: string): string {
  return `audit-${id}`;
}

/** Stores a new audit, and pins its snapshot. */
export async function storeNewAudit(open: OpenAudit, host: Host): Promise<OpenAudit> {
  await pin(open.capture, readDiff(open.capture.snapshot).diff, auditPinName(open.audit.id), host);
  return saveAudit(open, host);
}

export async function saveAudit(open: OpenAudit, { env }: Host): Promise<OpenAudit> {
  return { ...open, version: await new AuditStore(open.capture.repository, env).save(open.audit, open.version) };
}

/** Opens the latest audit if no name is given. */
export async function openAudit(folder: string | null, name: string | undefined, host: Host): Promise<OpenAudit> {
  const repository = await findOptionalRepository(folder, host);
  return openWithSnapshot(await new AuditStore(repository, host.env).find(name), repository, host);
}

/** Reloads the audit, which the command or another window may have changed. */
export async function reloadAudit(
  { audit: { id }, capture }: OpenAudit,
  { env }: Host,
): Promise<OpenAudit | undefined> {
  const audit = await new AuditStore(capture.repository, env).load(id);
  return audit && { audit, capture, version: digestAudit(audit) };
}

export async function checkAuditStaleness({ audit, capture }: OpenAudit, host: Host): Promise<string | null> {
  return (await explainStaleness(capture, audit.selection, host)) ?? null;
}

export async function listAudits(folder: string | null, host: Host): Promise<ListedAudits> {
  const repository = await findOptionalRepository(folder, host);
  const { audits, unreadable } = await new AuditStore(repository, host.env).list();
  const listed = [];
  for (const audit of audits) {
    const stale = await openWithSnapshot(audit, repository, host).then(
      (open) => checkAuditStaleness(open, host),
      (error: unknown) => {
        if (error instanceof Refusal) return error.message;
        throw error;
      },
    );
    listed.push({ audit, stale });
  }
  return { audits: listed, unreadable };
}

/** Returns the audit's id. Its snapshot stays only if something else refers to it. */
export async function forgetAudit(folder: string | null, name: string, host: Host): Promise<string> {
  const repository = await findOptionalRepository(folder, host);
  const id = await new AuditStore(repository, host.env).remove(name);
  await unpin(auditPinName(id), repository, host.env);
  return id;
}

/** Returns the latest audit of the checked-out branch or of the project, if that many commits have been made since. */
export async function findDueAudit(folder: string, commits: number, host: Host): Promise<Audit | undefined> {
  const repository = await findOptionalRepository(folder, host);
  if (!repository) return undefined;
  const refs = new Refs(repository, host);
  const { scope } = await resolveSelection(refs, { kind: 'worktree' });
  const { audits } = await new AuditStore(repository, host.env).list();
  const latest = audits.find((each) => each.selection && each.scope.branch === scope.branch);
  if (!latest || !scope.base?.commit) return undefined;
  const base = latest.scope.head?.commit ?? null;
  const recent = await listCommitRange(repository, host, { base, head: 'HEAD', max: commits });
  // An audit of uncommitted work has no commit to count from.
  const since = recent.filter(({ committedAt }) => base !== null || committedAt > latest.startedAt);
  return since.length >= commits ? latest : undefined;
}

async function openWithSnapshot(audit: Audit, repository: Repository | undefined, host: Host): Promise<OpenAudit> {
  const open = await loadSnapshot(audit.snapshot, audit.repository === null ? undefined : repository, host.env);
  return { audit, capture: { ...open, scope: audit.scope }, version: digestAudit(audit) };
}
