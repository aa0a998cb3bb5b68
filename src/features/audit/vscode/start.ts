// "Audit Claims": what to audit, or which earlier audit to open.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { globsSchema } from '../../../core/fold/settings.ts';
import type { CommandParts } from '../../../hosts/vscode/commands.ts';
import { branchChoice, pickOrDelete, pickOrType, type Choice } from '../../abridge/vscode/commands/pick.ts';
import { repositoryFor } from '../../abridge/vscode/commands/repository.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { configurationFor, parseSettings } from '../../abridge/vscode/settings.ts';
import type { Host } from '../../reading/host.ts';
import { modelSettings } from '../../refine/vscode/settings.ts';
import { listBranches } from '../../snapshot/history.ts';
import { auditAgain } from '../again.ts';
import { beginAudit, projectAt, type Description, type Target } from '../begin.ts';
import { forgetAudit, keepAudit, listAudits, openAudit, type OpenAudit } from '../kept.ts';
import type { Audit } from '../record.ts';
import { describeAudit } from '../view/state.ts';
import { excludingIn, folderOf, type Auditor } from './auditor.ts';

type Subject = 'change' | 'file' | 'clipboard' | 'project';
type Wish = Subject | { readonly id: string };

export async function auditClaims(
  { auditor, reviews, hosts }: CommandParts,
  shownOrBranch: () => Promise<Review | undefined>,
): Promise<void> {
  auditor.refuseIfGoing();
  const folder = reviews.current ? reviews.current.folder : await repositoryFor(undefined, reviews);
  if (folder === undefined) return;
  const host = hosts.for(folder);
  const choices = [...subjectChoices(reviews.current, folder), ...(await earlierChoices(folder, host))];
  const picked = await pickOrDelete('What to audit', choices, 'Delete this audit');
  if (!picked) return;
  const wish = picked.value;
  if (typeof wish === 'object')
    return picked.isToDelete
      ? forget(wish.id, folder, auditor, host)
      : auditor.show(await openAudit(folder, wish.id, host));

  const descriptions = await descriptionsFor(wish);
  if (!descriptions) return;
  const target = wish === 'project' ? await pickProject(folder ?? '', host) : changeIn(await shownOrBranch());
  if (!target) return;
  const documents = wish === 'project' ? visionDocuments(folder) : undefined;
  const audit = await beginAudit(target, { ...excludingIn(folderOf(target)), descriptions, documents }, host);
  await start(await keepAudit({ audit, capture: target.capture }, host), auditor);
}

export async function startAgain(earlier: Audit, folder: string, auditor: Auditor, host: Host): Promise<void> {
  auditor.refuseIfGoing();
  await start(await auditAgain(earlier, folder, excludingIn(folder), host), auditor);
}

/** With no model chosen, the panel offers both a model and packets. */
async function start(open: OpenAudit, auditor: Auditor): Promise<void> {
  await auditor.show(open);
  if (modelSettings().backend) await auditor.run();
}

function subjectChoices(review: Review | undefined, folder: string | null): Choice<Wish>[] {
  const description = review ? inertLabel(review.reading.capture.scope.title) : 'the current branch';
  const project: Choice<Wish> = {
    value: 'project',
    label: 'The whole project…',
    detail: 'Against its README and other vision documents',
  };
  return [
    { value: 'change', label: 'This change', description, detail: 'Against its commit messages and changed documents' },
    { value: 'clipboard', label: 'With the description on the clipboard', detail: "Such as an agent's summary" },
    { value: 'file', label: 'With a description or spec in a file…' },
    ...(folder === null ? [] : [project]),
  ];
}

async function earlierChoices(folder: string | null, host: Host): Promise<Choice<Wish>[]> {
  const { audits, unreadable } = await listAudits(folder, host);
  const listed = audits.map(({ audit, stale }) => {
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
    ...[...listed, ...damaged].map((choice) => ({ ...choice, isDeletable: true })),
  ];
}

async function forget(id: string, folder: string | null, auditor: Auditor, host: Host): Promise<void> {
  if (!(await vscode.window.showWarningMessage(`Delete audit ${id}?`, { modal: true }, 'Delete'))) return;
  auditor.refuseIfGoing();
  await auditor.hide(await forgetAudit(folder, id, host));
}

/** Undefined when the user left. */
async function descriptionsFor(subject: Subject): Promise<Description[] | undefined> {
  if (subject === 'clipboard')
    return [{ name: 'from the clipboard', bytes: Buffer.from(await vscode.env.clipboard.readText()) }];
  if (subject !== 'file') return [];
  const uris = await vscode.window.showOpenDialog({ openLabel: 'Audit Against', canSelectMany: true });
  const read = async (uri: vscode.Uri): Promise<Description> => ({
    name: path.posix.basename(uri.path),
    bytes: await vscode.workspace.fs.readFile(uri),
    file: uri.scheme === 'file' ? uri.fsPath : undefined,
  });
  return uris && Promise.all(uris.map(read));
}

function changeIn(review: Review | undefined): Target | undefined {
  return review && { subject: 'change', capture: review.reading.capture, selection: review.selection };
}

async function pickProject(folder: string, host: Host): Promise<Target | undefined> {
  const branches = (await listBranches(folder, host)).toSorted((a, b) => Number(b.checkedOut) - Number(a.checkedOut));
  const revision = await pickOrType('Pick a branch, or type a tag or commit', branches.map(branchChoice));
  return revision === undefined ? undefined : projectAt(folder, revision, host);
}

function visionDocuments(folder: string | null): string[] {
  const configured = (name: string): unknown => configurationFor(folder).get(name);
  return parseSettings(z.object({ auditDocuments: globsSchema }), configured).auditDocuments;
}
