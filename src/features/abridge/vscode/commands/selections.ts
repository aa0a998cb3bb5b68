// The commands that ask what to abridge.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { shortenIds } from '../../../../core/common/words.ts';
import { DIFF_LIMIT } from '../../../../core/diff/parse.ts';
import type { Host } from '../../../reading/host.ts';
import { describeFilter } from '../../../reading/summary.ts';
import { listBranches, listCommits, setBase } from '../../../snapshot/history.ts';
import { toFilter, type PathFilter } from '../../../snapshot/selection.ts';
import { fixSelectionBranch } from '../../../snapshot/staleness.ts';
import { chooseRepository } from '../reviews/repository.ts';
import type { Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';
import { findOpenDocument } from '../workbench/documents.ts';
import { inertLabel } from '../workbench/inert.ts';
import { pickOrType, toBranchItem, type PickItem } from '../workbench/window.ts';

/** A caller may pass a revision and then a repository, or only a repository. */
export async function abridgeRevision(first: unknown, second: unknown, services: SharedServices): Promise<void> {
  const given = typeof first === 'string' ? first : undefined;
  const folder = await chooseRepository(services.reviews, given ? second : first);
  const spec = folder && (given ?? (await pickRevision(folder, services.hosts.for(folder))));
  if (folder && spec) await services.runner.run({ folder, selection: { kind: 'revision', spec } });
}

export async function abridgePatch(argument: unknown, { runner }: SharedServices): Promise<void> {
  const uri = argument instanceof vscode.Uri ? argument : await pickPatch();
  if (!uri) return;
  const open = findOpenDocument(uri);
  const isUnsaved = open && (open.isDirty || open.isUntitled);
  if (!isUnsaved && (await vscode.workspace.fs.stat(uri)).size > DIFF_LIMIT.bytes) throw DIFF_LIMIT.refusal;
  const bytes = isUnsaved ? Buffer.from(open.getText()) : await vscode.workspace.fs.readFile(uri);
  await runner.run({ folder: null, selection: { kind: 'patch', name: path.posix.basename(uri.path), bytes } });
}

export async function changeBase(argument: unknown, services: SharedServices): Promise<void> {
  const given = typeof argument === 'string' ? argument : undefined;
  const { runner, reviews, hosts } = services;
  const last = runner.lastBranchRequest();
  const replaces = runner.panelReview;
  if (replaces && !last) return changeRangeBase(replaces, given, services);
  const folder = last?.folder ?? (await chooseRepository(reviews));
  if (!folder) return;
  const host = hosts.for(folder);
  const branches = await listBranches(folder, host);
  const selection = last?.selection ?? { kind: 'branch' };
  const { name } = selection;
  const branch = branches.find((each) => (name === undefined ? each.checkedOut : each.label === name));
  const items: PickItem<string | null>[] = [
    { label: 'Automatic', description: 'its recorded parent, or the nearest long-lived branch', value: null },
    ...branches.filter((each) => each !== branch).map(toBranchItem),
  ];
  const base =
    given ?? (await pickOrType(`Compare ${branch?.label ?? name ?? 'HEAD'} with a branch, tag or commit`, items));
  if (base === undefined) return;

  const backup = branch && (await setBase(folder, { branch: branch.label, base }, host));
  if (backup) {
    const message = `The earlier choice could not be read, and is kept as ${backup}.`;
    void vscode.window.showWarningMessage(inertLabel(message));
  }
  // With no branch to remember it for, the choice holds for this run alone.
  await runner.run(
    { folder, selection: { ...selection, base: branch ? undefined : (base ?? undefined) } },
    { replaces },
  );
}

/** Nothing is remembered, since a range is not a branch. */
async function changeRangeBase(
  review: Review,
  given: string | undefined,
  { runner, hosts }: SharedServices,
): Promise<void> {
  const { folder, selection } = review;
  const { kind, head } = review.reading.capture.scope;
  if (kind !== 'range' || !folder || !head || selection?.kind !== 'revision')
    refuse('Only a branch or a range has a base to change.');
  const branches = await listBranches(folder, hosts.for(folder));
  const base =
    given ??
    (await pickOrType(`Compare ${shortenIds(head.label)} with a branch, tag or commit`, branches.map(toBranchItem)));
  const spec = `${base}${selection.spec.includes('...') ? '...' : '..'}${head.label}`;
  if (base) await runner.run({ folder, selection: { ...selection, spec } }, { replaces: review });
}

/** Filters the change that the panel shows, or else the branch. */
export async function filterPaths(argument: unknown, { runner, reviews }: SharedServices): Promise<void> {
  const last = runner.lastRequest();
  if (!last && reviews.current) refuse('Only a change that comes from git can be filtered here.');
  const folder = last?.folder ?? (await chooseRepository(reviews));
  if (!folder) return;
  const selection = (last?.scope && fixSelectionBranch(last.selection, last.scope)) ??
    last?.selection ?? { kind: 'branch' };
  const typed =
    typeof argument === 'string'
      ? argument
      : await vscode.window.showInputBox({
          title: 'Filter Paths',
          prompt: 'Globs to take, and with ! to leave out. Leave it empty for the whole change.',
          placeHolder: 'src, *.{ts,tsx}, !vendor',
          value: selection.filter && describeFilter(selection.filter),
        });
  if (typed === undefined) return;
  await runner.run(
    { folder, selection: { ...selection, filter: parseFilter(typed) } },
    { replaces: runner.panelReview },
  );
}

async function pickRevision(folder: string, host: Host): Promise<string | undefined> {
  const [branches, commits] = await Promise.all([listBranches(folder, host), listCommits(folder, host)]);
  const iconPath = new vscode.ThemeIcon('git-commit');
  const heading = (label: string): PickItem<string> => ({ label, kind: vscode.QuickPickItemKind.Separator, value: '' });
  return pickOrType('Pick a branch or commit, or type A..B or A...B', [
    heading('branches'),
    ...branches.filter((branch) => !branch.remote).map(toBranchItem),
    heading('commits'),
    ...commits.map(({ id, subject }) => ({
      label: inertLabel(subject),
      description: id.slice(0, 8),
      iconPath,
      value: id,
    })),
    heading('remote branches'),
    ...branches.filter((branch) => branch.remote).map(toBranchItem),
  ]);
}

async function pickPatch(): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document;
  if (active?.languageId === 'diff' && ['file', 'untitled'].includes(active.uri.scheme)) return active.uri;
  const filters = { Patches: ['patch', 'diff'], 'All files': ['*'] };
  return (await vscode.window.showOpenDialog({ openLabel: 'Abridge', filters }))?.[0];
}

/** A comma between braces is part of its glob. */
function parseFilter(typed: string): PathFilter | undefined {
  const globs = typed
    .split(/,(?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter((glob) => glob !== '' && glob !== '!');
  return toFilter(
    globs.filter((glob) => !glob.startsWith('!')),
    globs.flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : [])),
  );
}
