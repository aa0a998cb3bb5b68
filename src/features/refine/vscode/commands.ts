import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { formatNumber } from '../../../core/common/words.ts';
import type { CommandParts } from '../../../hosts/vscode/commands.ts';
import { pickOrDelete, type Choice } from '../../abridge/vscode/commands/pick.ts';
import { repositoryFor } from '../../abridge/vscode/commands/repository.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import { MAX_QUESTION_LENGTH } from '../prepare.ts';
import type { RunRecord } from '../run-record.ts';
import { forgetRun, listRuns, replay } from '../runs.ts';
import { describeRun } from '../text.ts';

/** Undefined when the user left. */
export async function questionFrom(argument: unknown): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined =>
    text.trim() === '' || text.length > MAX_QUESTION_LENGTH
      ? `Give 1 to ${formatNumber(MAX_QUESTION_LENGTH)} characters.`
      : undefined;
  if (typeof argument === 'string') {
    const problem = validateInput(argument);
    if (problem) throw new Refusal('invalid_request', problem);
    return argument;
  }
  return vscode.window.showInputBox({
    title: 'Abridge: what do you want to know about this change?',
    prompt: 'The model is asked to fold nothing that bears on it, and to answer in its summary.',
    ignoreFocusOut: true,
    validateInput,
  });
}

/** The argument may name a run. */
export async function openEarlierRun(argument: unknown, { reviews, refiner, hosts }: CommandParts): Promise<void> {
  const canUseGit = vscode.workspace.isTrusted && !!vscode.workspace.workspaceFolders?.length;
  const folder = reviews.current?.folder ?? (canUseGit ? await repositoryFor(undefined, reviews) : null);
  if (folder === undefined) return;
  const host = hosts.for(folder);
  const choose = async (): Promise<{ value: string; isToDelete: boolean } | undefined> => {
    const { runs, unreadable } = await listRuns(folder, host);
    const items = [
      ...runs.map(toItem),
      ...unreadable.map(({ id, why }) => ({ value: id, label: id, detail: inertLabel(`Its record ${why}.`) })),
    ];
    if (items.length === 0)
      throw new Refusal('invalid_request', 'There are no earlier runs. Run "Abridge: Refine with Model".');
    const choices = items.map((item) => ({ ...item, isDeletable: true }));
    return pickOrDelete('A run to open again, with no call to a model', choices, 'Delete this run');
  };
  const picked = typeof argument === 'string' ? { value: argument, isToDelete: false } : await choose();
  if (!picked) return;
  if (!picked.isToDelete) return refiner.showEarlier(await replay(folder, picked.value, host));
  const detail = 'It can then not be opened again. Later runs that reused its plans keep their own copies.';
  if (await vscode.window.showWarningMessage(`Delete run ${picked.value}?`, { modal: true, detail }, 'Delete')) {
    await forgetRun(folder, picked.value, host);
  }
}

function toItem(run: RunRecord): Choice<string> {
  const description = `${new Date(run.startedAt).toLocaleString(vscode.env.language)} · snapshot ${run.snapshot.slice(0, 8)}`;
  return { value: run.id, label: inertLabel(run.scope.title), description, detail: inertLabel(describeRun(run)) };
}
