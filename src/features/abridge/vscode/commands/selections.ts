// The commands that start a run.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { DIFF_LIMIT } from '../../../../core/diff/parse.ts';
import { describeFilter } from '../../../reading/summary.ts';
import { listBranches, listCommits, setBase } from '../../../snapshot/history.ts';
import { toFilter, type GitSelection, type PathFilter } from '../../../snapshot/selection.ts';
import { sameSelection } from '../../../snapshot/staleness.ts';
import type { Hosts } from '../hosts.ts';
import { inertLabel } from '../inert.ts';
import type { Reviews } from '../reviews.ts';
import type { Runner } from '../runner.ts';
import { branchChoice, pickOrType, type Choice } from './pick.ts';
import { repositoryFor } from './repository.ts';

export class Selections {
  constructor(
    private readonly runner: Runner,
    private readonly reviews: Reviews,
    private readonly hosts: Hosts,
  ) {}

  async run(selection: GitSelection, where: unknown): Promise<void> {
    const folder = await repositoryFor(where, this.reviews);
    if (folder) await this.runner.run({ folder, selection });
  }

  /** Takes a revision, then a repository, from a caller that has them. */
  async revision(first: unknown, second: unknown): Promise<void> {
    const given = typeof first === 'string' ? first : undefined;
    const folder = await repositoryFor(given ? second : first, this.reviews);
    const spec = folder && (given ?? (await this.pickRevision(folder)));
    if (folder && spec) await this.runner.run({ folder, selection: { kind: 'revision', spec } });
  }

  async patch(argument: unknown): Promise<void> {
    const uri = argument instanceof vscode.Uri ? argument : await pickPatch();
    if (!uri) return;
    const unsaved = vscode.workspace.textDocuments.find(
      (each) => (each.isDirty || each.isUntitled) && each.uri.toString() === uri.toString(),
    );
    if (!unsaved && (await vscode.workspace.fs.stat(uri)).size > DIFF_LIMIT.bytes) throw DIFF_LIMIT.refusal;
    const bytes = unsaved ? Buffer.from(unsaved.getText()) : await vscode.workspace.fs.readFile(uri);
    await this.runner.run({ folder: null, selection: { kind: 'patch', name: path.posix.basename(uri.path), bytes } });
  }

  async changeBase(): Promise<void> {
    const earlier = this.runner.lastBranchRequest();
    const folder = earlier?.folder ?? (await repositoryFor(undefined, this.reviews));
    if (!folder) return;
    const host = this.hosts.for(folder);
    const branches = await listBranches(folder, host);
    const selection = earlier?.selection ?? { kind: 'branch' };
    const own = branches.find((each) =>
      selection.name === undefined ? each.checkedOut : each.label === selection.name,
    );
    const automatic: Choice<null> = {
      label: 'Automatic',
      description: 'its recorded parent, or the nearest long-lived branch',
      value: null,
    };
    const choices: Choice<string | null>[] = [automatic, ...branches.filter((each) => each !== own).map(branchChoice)];
    const base = await pickOrType(
      `Compare ${own?.label ?? selection.name ?? 'HEAD'} with a branch, tag or commit`,
      choices,
    );
    if (base === undefined) return;

    const keptAside = own && (await setBase(folder, { branch: own.label, base }, host));
    if (keptAside)
      void vscode.window.showWarningMessage(
        inertLabel(`The earlier choice could not be read, and is kept as ${keptAside}.`),
      );
    // With no branch to remember it for, the choice holds for this run alone.
    await this.runner.run({ folder, selection: { ...selection, base: own ? undefined : (base ?? undefined) } });
  }

  /** Narrows what is on show, or else the branch. */
  async filterPaths(given: unknown): Promise<void> {
    const last = this.runner.lastRequest();
    if (!last && this.reviews.current) refuse('Only a change that comes from git can be filtered here.');
    const folder = last?.folder ?? (await repositoryFor(undefined, this.reviews));
    if (!folder) return;
    const selection = (last?.scope && sameSelection(last.selection, last.scope)) ??
      last?.selection ?? { kind: 'branch' };
    const typed =
      typeof given === 'string'
        ? given
        : await vscode.window.showInputBox({
            title: 'Filter Paths',
            prompt: 'Globs to take, and with ! to leave out. Leave it empty for the whole change.',
            placeHolder: 'src, *.{ts,tsx}, !vendor',
            value: selection.filter && describeFilter(selection.filter),
          });
    if (typed !== undefined) await this.runner.run({ folder, selection: { ...selection, filter: parseFilter(typed) } });
  }

  private async pickRevision(folder: string): Promise<string | undefined> {
    const host = this.hosts.for(folder);
    const [branches, commits] = await Promise.all([listBranches(folder, host), listCommits(folder, host)]);
    const iconPath = new vscode.ThemeIcon('git-commit');
    const heading = (label: string): Choice<string> => ({ label, kind: vscode.QuickPickItemKind.Separator, value: '' });
    return pickOrType('Pick a branch or commit, or type A..B or A...B', [
      heading('branches'),
      ...branches.filter((branch) => !branch.remote).map(branchChoice),
      heading('commits'),
      ...commits.map(({ id, subject }) => ({
        label: inertLabel(subject),
        description: id.slice(0, 8),
        iconPath,
        value: id,
      })),
      heading('remote branches'),
      ...branches.filter((branch) => branch.remote).map(branchChoice),
    ]);
  }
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
