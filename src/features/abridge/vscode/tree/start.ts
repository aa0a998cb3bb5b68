// What the tree offers while no review is open.
import path from 'node:path';
import * as vscode from 'vscode';
import { uniqueBy } from '../../../../core/common/collections.ts';
import { errorMessage } from '../../../../core/common/errors.ts';
import { count, shortenIds } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { Refs } from '../../../../platform/git/refs.ts';
import { openRepository } from '../../../../platform/git/repository.ts';
import { listPulls } from '../../../pull-request/open.ts';
import { listBranches, listWorktrees } from '../../../snapshot/history.ts';
import { listRemotes } from '../../../snapshot/pull-requests.ts';
import type { GitSelection } from '../../../snapshot/selection.ts';
import { fixSelectionBranch } from '../../../snapshot/staleness.ts';
import type { SharedServices } from '../services.ts';
import { resolveLinks } from '../workbench/documents.ts';
import { listLocalFolders, listRepositories } from '../workbench/git.ts';
import { setContextKeys } from '../workbench/window.ts';

export interface StartNode {
  readonly kind: 'start';
  readonly label: string;
  readonly description?: string;
  readonly icon?: string;
  readonly open?: () => unknown;
  /** A function is called only once the reader expands the row. */
  readonly children?: readonly StartNode[] | (() => Promise<StartNode[]>);
  readonly parent?: undefined;
}

export const OPEN_COMMAND = 'abridge.openOffer';
const MAX_LISTED = 8;

export function toStartItem(node: StartNode): vscode.TreeItem {
  const { label, description, icon, open, children } = node;
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    label: escapeLabel(label),
    description: description && escapeLabel(description),
    iconPath: icon && new vscode.ThemeIcon(icon),
    command: open && { command: OPEN_COMMAND, title: 'Abridge', arguments: [node] },
    collapsibleState: !children ? None : typeof children === 'function' ? Collapsed : Expanded,
  };
}

export function startNode(fields: Omit<StartNode, 'kind'>): StartNode {
  return { kind: 'start', ...fields };
}

/** Returns nothing outside a repository, where the view's welcome text takes over. */
export async function listStartNodes(services: SharedServices): Promise<StartNode[]> {
  const listEach = async (folders: readonly string[]): Promise<StartNode[]> => {
    const lists = await Promise.all(folders.map((folder) => listOffers(folder, services).catch(() => [])));
    return lists.length === 1
      ? lists.flat()
      : folders.flatMap((folder, at) => group(path.basename(folder), lists[at] ?? []));
  };
  // The Git extension takes seconds to start, so it is asked only for repositories below the open folders.
  const own = await listEach(listLocalFolders());
  const offers = own.length > 0 ? own : await listEach(await listRepositories());
  setContextKeys({ nothingToOffer: offers.length === 0 });
  if (offers.length === 0) return [];
  const run = (command: string) => (): unknown => vscode.commands.executeCommand(`abridge.${command}`);
  return [
    ...group('In progress', listInProgress(services)),
    ...offers,
    startNode({ label: 'A commit or range…', icon: 'git-commit', open: run('revision') }),
    startNode({ label: 'A patch file…', icon: 'diff', open: run('patch') }),
  ];
}

async function listOffers(folder: string, { hosts, runner }: SharedServices): Promise<StartNode[]> {
  const host = hosts.forPolling(folder);
  const repository = await openRepository(folder, host);
  const [branches, worktrees] = await Promise.all([listBranches(folder, host), listWorktrees(repository, host)]);
  const offer = (fields: Omit<StartNode, 'kind'>, selection: GitSelection, where = folder): StartNode =>
    startNode({ ...fields, open: () => runner.run({ folder: where, selection }) });
  const remotes = await listRemotes(new Refs(repository, host));
  const listWaiting = async (): Promise<StartNode[]> => {
    const open = (): unknown => vscode.commands.executeCommand('abridge.pullRequest', vscode.Uri.file(folder));
    const listed = await listPulls(repository, host).then(
      ({ ofBranch, waiting }) =>
        uniqueBy([...ofBranch, ...waiting], ({ number }) => number).map(({ number, title, author }) =>
          offer({ label: `#${number} ${title}`, description: author }, { kind: 'pull', spec: String(number) }),
        ),
      (error: unknown) => [startNode({ label: errorMessage(error), icon: 'warning' })],
    );
    return [...listed, startNode({ label: 'By number or link…', open })];
  };
  const here = branches.find(({ checkedOut }) => checkedOut)?.label ?? 'HEAD';
  const recent = branches.filter(
    ({ checkedOut, remote, name }) => !checkedOut && !remote && !/^(?:main|master)$/.test(name),
  );
  const others = worktrees.filter((each) => resolveLinks(each) !== resolveLinks(repository.workTree ?? ''));
  return [
    offer({ label: 'This branch', description: here, icon: 'git-branch' }, { kind: 'branch' }),
    offer({ label: 'Uncommitted changes', icon: 'edit' }, { kind: 'worktree' }),
    ...(remotes.length > 0
      ? [startNode({ label: 'Pull requests', icon: 'git-pull-request', children: listWaiting })]
      : []),
    ...group(
      'Recent branches',
      recent
        .slice(0, MAX_LISTED)
        .map(({ label }) => offer({ label, icon: 'git-branch' }, { kind: 'branch', name: label })),
    ),
    ...group(
      'Worktrees',
      others
        .slice(0, MAX_LISTED)
        .map((each) =>
          offer(
            { label: path.basename(each), description: path.dirname(each), icon: 'folder' },
            { kind: 'branch', include: 'worktree' },
            each,
          ),
        ),
    ),
  ];
}

/** A review is captured again, so that it shows what has come since. Its marks follow. */
function listInProgress({ reviews, editors, runner }: SharedServices): StartNode[] {
  const latest = uniqueBy(reviews.listSaved(), ({ bookmark }) => `${bookmark.folder} ${bookmark.scope.title}`);
  const nodes = latest.flatMap(({ key, selection, bookmark: { folder, scope }, progress }) => {
    if (!progress || !(progress.comments > 0 || (progress.read > 0 && progress.read < progress.total))) return [];
    const again = fixSelectionBranch(selection, scope);
    const reopen = async (): Promise<void> => {
      const review = await reviews.get(key);
      reviews.switchTo(review);
      await editors.reveal(review);
    };
    return startNode({
      label: shortenIds(scope.title),
      description: `${progress.read} of ${progress.total} read${progress.comments > 0 ? ` · ${count(progress.comments, 'comment')}` : ''}`,
      icon: 'book',
      open: folder && again ? () => runner.run({ folder, selection: again }) : reopen,
    });
  });
  return nodes.slice(0, MAX_LISTED);
}

function group(label: string, children: readonly StartNode[]): StartNode[] {
  return children.length > 0 ? [startNode({ label, children })] : [];
}
