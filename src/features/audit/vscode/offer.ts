// Offers another audit after enough new commits, once for each audit. Nothing starts unless the user says so.
import * as vscode from 'vscode';
import * as z from 'zod';
import { count } from '../../../core/common/words.ts';
import { repositoriesFoundByEditor } from '../../abridge/vscode/git-extension.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { inertLabel, showError } from '../../abridge/vscode/inert.ts';
import { configurationFor } from '../../abridge/vscode/settings.ts';
import { poll } from '../../review/vscode/polling.ts';
import { auditDue } from '../kept.ts';
import type { Auditor } from './auditor.ts';
import { startAgain } from './start.ts';

const SETTING = 'offerAuditAfterCommits';
const OFFERED = 'audit.offered';
const MAX_REMEMBERED = 50;
const EVERY_MS = 30_000;

export function registerAuditOffer(
  auditor: Auditor,
  hosts: Hosts,
  memento: vscode.Memento,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  const offerIn = async (folder: string, commits: number): Promise<void> => {
    const due = await auditDue(folder, commits, { ...hosts.for(folder), log: undefined });
    const offered = z.array(z.string()).catch([]).parse(memento.get(OFFERED));
    if (!due || offered.includes(due.id)) return;
    await memento.update(OFFERED, [due.id, ...offered].slice(0, MAX_REMEMBERED));
    const message = `${due.scope.title} was audited at least ${count(commits, 'commit')} ago.`;
    vscode.window
      .showInformationMessage(inertLabel(message), 'Audit Again')
      .then((answer) => answer && startAgain(due, folder, auditor, hosts.for(folder)))
      .then(undefined, showError);
  };
  const check = async (commits: number): Promise<void> => {
    for (const folder of await repositoriesFoundByEditor()) await offerIn(folder, commits);
  };
  const subject = (): number | undefined =>
    vscode.workspace.isTrusted ? z.int().min(1).safeParse(configurationFor(null).get(SETTING)).data : undefined;
  return poll({ subject, check, everyMs: EVERY_MS, wakers: [vscode.workspace.onDidChangeConfiguration] }, log);
}
