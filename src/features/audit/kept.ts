// Audits in the store: kept with their snapshot, listed, opened again and forgotten. None of this needs a key.
import { Refusal } from '../../core/common/errors.ts';
import { Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { Host } from '../reading/host.ts';
import { readDiff } from '../reading/reading.ts';
import { repositoryAt } from '../refine/runs.ts';
import type { Capture } from '../snapshot/capture.ts';
import { commitsBetween } from '../snapshot/commit-log.ts';
import { pin, unpin } from '../snapshot/pins.ts';
import { resolveSelection } from '../snapshot/resolve.ts';
import { loadSnapshot } from '../snapshot/snapshot-store.ts';
import { whyStale } from '../snapshot/staleness.ts';
import type { Audit } from './record.ts';
import { AuditStore, versionOf, type Audits } from './store.ts';

export interface OpenAudit {
  readonly audit: Audit;
  readonly capture: Capture;
  /** Of the stored audit that this one comes from, so that saving it cannot undo what another window did. */
  readonly version?: string;
}

export interface ListedAudits {
  /** Newest first, each with why it no longer describes its branch. */
  readonly audits: readonly { readonly audit: Audit; readonly stale: string | null }[];
  readonly unreadable: Audits['unreadable'];
}

function holderOf(id: string): string {
  return `audit-${id}`;
}

/** For an audit that is not in the store yet. */
export async function keepAudit(open: OpenAudit, host: Host): Promise<OpenAudit> {
  await pin(open.capture, readDiff(open.capture.snapshot).diff, holderOf(open.audit.id), host);
  return saveAudit(open, host);
}

export async function saveAudit(open: OpenAudit, { env }: Host): Promise<OpenAudit> {
  return { ...open, version: await new AuditStore(open.capture.repository, env).save(open.audit, open.version) };
}

/** With no name, the latest. */
export async function openAudit(folder: string | null, name: string | undefined, host: Host): Promise<OpenAudit> {
  const here = await repositoryAt(folder, host);
  return withSnapshot(await new AuditStore(here, host.env).find(name), here, host);
}

/** As the store has it now, which the command or another window may have changed. */
export async function storedAudit(
  { audit: { id }, capture }: OpenAudit,
  { env }: Host,
): Promise<OpenAudit | undefined> {
  const audit = await new AuditStore(capture.repository, env).load(id);
  return audit && { audit, capture, version: versionOf(audit) };
}

export async function staleness({ audit, capture }: OpenAudit, host: Host): Promise<string | null> {
  return (await whyStale(capture, audit.selection, host)) ?? null;
}

export async function listAudits(folder: string | null, host: Host): Promise<ListedAudits> {
  const here = await repositoryAt(folder, host);
  const { audits, unreadable } = await new AuditStore(here, host.env).list();
  const listed = [];
  for (const audit of audits) {
    const stale = await withSnapshot(audit, here, host).then(
      (open) => staleness(open, host),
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
  const here = await repositoryAt(folder, host);
  const id = await new AuditStore(here, host.env).remove(name);
  await unpin(holderOf(id), here, host.env);
  return id;
}

/** The latest audit of the checked-out branch or of the project, if that many commits have been made since. */
export async function auditDue(folder: string, commits: number, host: Host): Promise<Audit | undefined> {
  const repository = await repositoryAt(folder, host);
  if (!repository) return undefined;
  const refs = new Refs(repository, host);
  const { scope } = await resolveSelection({ repository, refs, env: host.env }, { kind: 'worktree' });
  const { audits } = await new AuditStore(repository, host.env).list();
  const latest = audits.find((each) => each.selection && each.scope.branch === scope.branch);
  if (!latest || !scope.base?.commit) return undefined;
  const base = latest.scope.head?.commit ?? null;
  const recent = await commitsBetween(repository, host, { base, head: 'HEAD', most: commits });
  // An audit of uncommitted work has no commit to count from.
  return recent.filter(({ committedAt }) => base !== null || committedAt > latest.startedAt).length >= commits
    ? latest
    : undefined;
}

async function withSnapshot(audit: Audit, here: Repository | undefined, host: Host): Promise<OpenAudit> {
  const open = await loadSnapshot(audit.snapshot, audit.repository === null ? undefined : here, host.env);
  return { audit, capture: { ...open, scope: audit.scope }, version: versionOf(audit) };
}
