import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { count } from '../../../core/common/words.ts';
import { globsSchema } from '../../../core/fold/settings.ts';
import { chooseRepository } from '../../abridge/vscode/reviews/repository.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import { registerCommands, type SharedServices } from '../../abridge/vscode/services.ts';
import { poll } from '../../abridge/vscode/workbench/events.ts';
import { listRepositories } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { getConfiguration, parseSettings } from '../../abridge/vscode/workbench/settings.ts';
import {
  confirm,
  pickOrDelete,
  pickOrType,
  showError,
  toBranchItem,
  type PickItem,
} from '../../abridge/vscode/workbench/window.ts';
import type { Host } from '../../reading/host.ts';
import type { ModelAccess } from '../../refine/vscode/access.ts';
import { readExclusions } from '../../refine/vscode/settings.ts';
import { listBranches } from '../../snapshot/history.ts';
import { beginAudit, captureProject, type AuditDescription, type AuditTarget } from '../begin.ts';
import { findDueAudit, forgetAudit, listAudits, openAudit, storeNewAudit } from '../store.ts';
import { describeAudit } from '../view/state.ts';
import { AUDIT_VIEW, Auditor, getFolder } from './auditor.ts';
import { AuditView } from './view.ts';

const OFFERED_KEY = 'audit.offered';
const MAX_REMEMBERED_OFFERS = 50;
const CHECK_OFFER_EVERY_MS = 30_000;

type AuditKind = 'change' | 'file' | 'clipboard' | 'project';
/** A new audit, or an earlier one. */
type AuditChoice = PickItem<AuditKind | { readonly id: string }>;

/** Sets up "Audit Claims", the Claims panel and the offer to audit again. */
export function activateAudit(services: SharedServices, access: ModelAccess): Auditor {
  const auditor = new Auditor(services.hosts, access, services.context.workspaceState);
  services.context.subscriptions.push(
    new AuditView(services, auditor).register(AUDIT_VIEW),
    offerAudits(services, auditor),
  );
  registerCommands(services, { audit: () => chooseAudit(services, auditor), closeAudit: () => auditor.close() });
  auditor.restore().catch(() => auditor.close());
  return auditor;
}

async function chooseAudit({ reviews, hosts, runner }: SharedServices, auditor: Auditor): Promise<void> {
  auditor.refuseIfBusy();
  const folder = reviews.current ? reviews.current.folder : await chooseRepository(reviews);
  if (folder === undefined) return;
  const host = hosts.for(folder);
  const choices = [...listNewAudits(reviews.current, folder), ...(await listEarlierAudits(folder, host))];
  const picked = await pickOrDelete('What to audit', choices, 'Delete this audit');
  if (!picked) return;
  const choice = picked.value;
  if (typeof choice === 'object') {
    if (!picked.isToDelete) return auditor.show(await openAudit(folder, choice.id, host));
    if (!(await confirm(`Delete audit ${choice.id}?`, 'Delete'))) return;
    auditor.refuseIfBusy();
    return auditor.hide(await forgetAudit(folder, choice.id, host));
  }

  const descriptions = await askForDescriptions(choice);
  if (!descriptions) return;
  const target = choice === 'project' ? await pickProject(folder ?? '', host) : toTarget(await runner.ensureReview());
  if (!target) return;
  const documents = choice === 'project' ? readAuditDocuments(folder) : undefined;
  const audit = await beginAudit(target, { ...readExclusions(getFolder(target)), descriptions, documents }, host);
  await auditor.start(await storeNewAudit({ audit, capture: target.capture }, host));
}

function listNewAudits(review: Review | undefined, folder: string | null): AuditChoice[] {
  const description = review ? inertLabel(review.reading.capture.scope.title) : 'the current branch';
  const choices: AuditChoice[] = [
    { value: 'change', label: 'This change', description, detail: 'Against its commit messages and changed documents' },
    { value: 'clipboard', label: 'With the description on the clipboard', detail: "Such as an agent's summary" },
    { value: 'file', label: 'With a description or spec in a file…' },
    { value: 'project', label: 'The whole project…', detail: 'Against its README and other vision documents' },
  ];
  return choices.filter(({ value }) => value !== 'project' || folder !== null);
}

async function listEarlierAudits(folder: string | null, host: Host): Promise<AuditChoice[]> {
  const { audits, unreadable } = await listAudits(folder, host);
  const readable = audits.map(({ audit, stale }) => {
    const { label, summary } = describeAudit(audit);
    return {
      value: { id: audit.id },
      label: inertLabel(audit.scope.title),
      description: `${new Date(audit.startedAt).toLocaleString(vscode.env.language)}${stale ? ' · stale' : ''}`,
      detail: `${label}. ${summary}`,
    };
  });
  const damaged = unreadable.map(({ id, why }) => ({
    value: { id },
    label: id,
    detail: inertLabel(`Its record ${why}.`),
  }));
  return [
    { value: 'change', label: 'earlier audits', kind: vscode.QuickPickItemKind.Separator },
    ...[...readable, ...damaged].map((choice) => ({ ...choice, isDeletable: true })),
  ];
}

/** Resolves to undefined if the user backs out. */
async function askForDescriptions(kind: AuditKind): Promise<AuditDescription[] | undefined> {
  if (kind === 'clipboard')
    return [{ name: 'from the clipboard', bytes: Buffer.from(await vscode.env.clipboard.readText()) }];
  if (kind !== 'file') return [];
  const uris = await vscode.window.showOpenDialog({ openLabel: 'Audit Against', canSelectMany: true });
  const read = async (uri: vscode.Uri): Promise<AuditDescription> => ({
    name: path.posix.basename(uri.path),
    bytes: await vscode.workspace.fs.readFile(uri),
    file: uri.scheme === 'file' ? uri.fsPath : undefined,
  });
  return uris && Promise.all(uris.map(read));
}

function toTarget(review: Review | undefined): AuditTarget | undefined {
  return review && { subject: 'change', capture: review.reading.capture, selection: review.selection };
}

async function pickProject(folder: string, host: Host): Promise<AuditTarget | undefined> {
  const branches = (await listBranches(folder, host)).toSorted((a, b) => Number(b.checkedOut) - Number(a.checkedOut));
  const revision = await pickOrType('Pick a branch, or type a tag or commit', branches.map(toBranchItem));
  return revision === undefined ? undefined : captureProject(folder, revision, host);
}

function readAuditDocuments(folder: string | null): string[] {
  const schema = z.object({ auditDocuments: globsSchema });
  return parseSettings(schema, (name) => getConfiguration(folder).get(name)).auditDocuments;
}

/** Offers another audit after enough new commits, once for each audit. Nothing starts unless the user says so. */
function offerAudits({ context, hosts, log }: SharedServices, auditor: Auditor): vscode.Disposable {
  const offer = async (folder: string, commits: number): Promise<void> => {
    const due = await findDueAudit(folder, commits, hosts.forPolling(folder));
    const offered = z.array(z.string()).catch([]).parse(context.workspaceState.get(OFFERED_KEY));
    if (!due || offered.includes(due.id)) return;
    await context.workspaceState.update(OFFERED_KEY, [due.id, ...offered].slice(0, MAX_REMEMBERED_OFFERS));
    const message = `${due.scope.title} was audited at least ${count(commits, 'commit')} ago.`;
    vscode.window
      .showInformationMessage(inertLabel(message), 'Audit Again')
      .then((answer) => answer && auditor.startAgain(due, folder))
      .then(undefined, showError);
  };
  const check = async (commits: number): Promise<void> => {
    for (const folder of await listRepositories()) await offer(folder, commits);
  };
  const subject = (): number | undefined => {
    const setting = getConfiguration(null).get('offerAuditAfterCommits');
    return vscode.workspace.isTrusted ? z.int().min(1).safeParse(setting).data : undefined;
  };
  return poll(
    { subject, check, everyMs: CHECK_OFFER_EVERY_MS, wakeOn: [vscode.workspace.onDidChangeConfiguration] },
    log,
  );
}
