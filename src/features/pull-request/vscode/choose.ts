// Asks which pull request to open.
import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import type { ListedPull } from '../../../platform/forge/forge.ts';
import { openRepository, type Repository } from '../../../platform/git/repository.ts';
import { chooseRepository } from '../../abridge/vscode/reviews/repository.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { showPicker } from '../../abridge/vscode/workbench/window.ts';
import type { Host } from '../../reading/host.ts';
import { listPulls } from '../open.ts';

type PullItem = vscode.QuickPickItem & { readonly spec?: string };

/** The argument may be a number or a link. */
export async function choosePull(argument: unknown, { reviews, hosts, runner }: SharedServices): Promise<void> {
  const folder = await chooseRepository(reviews, argument);
  if (!folder) return;
  const host = hosts.for(folder);
  const isGiven = typeof argument === 'string' || typeof argument === 'number';
  const spec = isGiven ? String(argument) : await pickPull(await openRepository(folder, host), host);
  if (spec) await runner.run({ folder, selection: { kind: 'pull', spec } });
}

/** A link can be pasted at once, while the lists are still on their way. */
function pickPull(repository: Repository, host: Host): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<PullItem>();
  Object.assign(picker, { placeholder: "A pull request's number or link", busy: true, ignoreFocusOut: true });
  let listed: PullItem[] = [];
  const update = (): void => {
    const spec = picker.value.trim();
    const isComplete = /^#?\d+$|\/pull\/\d/.test(spec);
    picker.items = isComplete ? [{ label: inertLabel(`Open ${spec}`), alwaysShow: true, spec }] : listed;
  };
  const closed = new AbortController();
  void listItems(repository, { ...host, signal: closed.signal }).then((items) => {
    if (closed.signal.aborted) return;
    listed = items;
    picker.busy = false;
    update();
  });
  picker.onDidChangeValue(update);
  picker.onDidHide(() => closed.abort());
  return showPicker(picker, (finish) =>
    picker.onDidAccept(() => {
      const spec = picker.selectedItems[0]?.spec ?? picker.value.trim();
      if (spec) finish(spec);
    }),
  );
}

async function listItems(repository: Repository, host: Host): Promise<PullItem[]> {
  const group = (label: string, pulls: readonly ListedPull[]): PullItem[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...pulls.map(({ number, title, author }) => ({
      label: inertLabel(`#${number} ${title}`),
      description: inertLabel(author),
      spec: String(number),
    })),
  ];
  try {
    const { ofBranch, waiting } = await listPulls(repository, host);
    if (ofBranch.length + waiting.length === 0) return [{ label: 'No pull request waits for your review.' }];
    return [...group('of this branch', ofBranch), ...group('waiting for your review', waiting)];
  } catch (error) {
    return [{ label: 'The list could not be read.', detail: inertLabel(errorMessage(error)) }];
  }
}
