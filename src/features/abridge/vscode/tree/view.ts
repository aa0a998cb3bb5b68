import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../../core/common/errors.ts';
import { count, shortenIds } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { FileEntry, HunkEntry } from '../../../../core/reading/inventory.ts';
import { describeProgress, describeSince } from '../../../review/text.ts';
import type { StoreSync } from '../../../review/vscode/marking.ts';
import { listCommitPaths } from '../../../snapshot/history.ts';
import type { OverviewCommands } from '../commands/overview.ts';
import type { EntryPoints } from '../entry.ts';
import type { Review } from '../reviews/review.ts';
import { registerCommands, type SharedServices } from '../services.ts';
import { inertLabel } from '../workbench/inert.ts';
import { pickOne, setContextKeys, showError } from '../workbench/window.ts';
import { GROUPINGS } from './groups.ts';
import { provideFileDecoration, REVEAL_COMMAND, toTreeItem } from './items.ts';
import { TreeNodes, type TreeNode, type TreeOptions } from './nodes.ts';
import { listStartNodes, OPEN_COMMAND, toStartItem, type StartNode } from './start.ts';

const OPTIONS_KEY = 'tree';
const optionsSchema = z
  .object({ byFolder: z.boolean(), hideRead: z.boolean(), grouping: z.enum(GROUPINGS).catch('chapter') })
  .catch({ byFolder: false, hideRead: false, grouping: 'chapter' });

/** The tree. It shows the current review, or else what there is to review. */
export class ReviewTree {
  private options: TreeOptions;
  private nodes: TreeNodes | undefined;

  constructor(
    private readonly services: SharedServices,
    private readonly entryPoints: EntryPoints,
    private readonly sync: StoreSync,
    private readonly overview: OverviewCommands,
  ) {
    const { context, reviews } = services;
    this.options = optionsSchema.parse(context.workspaceState.get(OPTIONS_KEY));
    context.subscriptions.push(
      vscode.window.registerFileDecorationProvider({ provideFileDecoration }),
      vscode.commands.registerCommand(REVEAL_COMMAND, (node: TreeNode) => this.showInDiff(node)),
      vscode.commands.registerCommand(OPEN_COMMAND, async (node: StartNode) => {
        await Promise.resolve(node.open?.()).catch(showError);
      }),
      reviews.onDidClose(() => this.showStart()),
      // Branches come and go while the view is out of sight.
      entryPoints.treeView.onDidChangeVisibility(() => this.showStart()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.showStart()),
      reviews.onDidSwitch((review) => this.refresh(review)),
      reviews.onDidUpdate((review) => this.refresh(review)),
      entryPoints.treeView.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items)
          if (node.kind !== 'start') this.setRead(node, state === vscode.TreeItemCheckboxState.Checked);
      }),
    );
    registerCommands(services, {
      viewByFolder: () => this.setOptions({ byFolder: true }),
      viewInReadingOrder: () => this.setOptions({ byFolder: false }),
      groupBy: (grouping) => this.chooseGrouping(grouping),
      hideRead: () => this.setOptions({ hideRead: true }),
      showRead: () => this.setOptions({ hideRead: false }),
    });
  }

  getTreeItem(node: TreeNode | StartNode): vscode.TreeItem {
    return node.kind === 'start' ? toStartItem(node) : toTreeItem(node);
  }

  async getChildren(node?: TreeNode | StartNode): Promise<(TreeNode | StartNode)[]> {
    if (node?.kind === 'start')
      return typeof node.children === 'function' ? node.children() : [...(node.children ?? [])];
    const offers = this.nodes ? [] : await listStartNodes(this.services);
    return this.nodes?.listChildren(node) ?? offers;
  }

  /** Selects the row of a hunk or a file, if the tree is in view. */
  select(entry: FileEntry, hunk: HunkEntry | undefined): void {
    const { treeView } = this.entryPoints;
    const node = treeView.visible ? this.nodes?.find(entry, hunk) : undefined;
    // A refresh may have taken the row away meanwhile.
    if (node) treeView.reveal(node).then(undefined, () => undefined);
  }

  private showStart(): void {
    if (this.services.reviews.current) return;
    const { treeView, treeChanged } = this.entryPoints;
    this.nodes = undefined;
    treeView.description = treeView.message = treeView.badge = undefined;
    setContextKeys({ reviewing: false, hasBase: false });
    treeChanged.fire(undefined);
  }

  private refresh(review: Review | undefined): void {
    if (!review || review !== this.services.reviews.current) return;
    const { treeView, treeChanged } = this.entryPoints;
    const { scope } = review.reading.capture;
    const isBranch = scope.kind === 'branch';
    this.nodes = new TreeNodes(review, this.options);
    if (this.options.grouping === 'commit' && !review.pathsByCommit) void this.loadCommitPaths(review);
    treeView.description = escapeLabel(
      shortenIds(isBranch && scope.base ? `${scope.title} vs ${scope.base.label}` : scope.title),
    );
    const unread = review.state.items.length - review.state.read.size;
    treeView.badge = { value: unread, tooltip: `${count(unread, 'hunk')} unread` };
    treeView.message = buildMessage(review, this.options) || undefined;
    setContextKeys({
      byFolder: this.options.byFolder,
      hideRead: this.options.hideRead,
      hasBase: (isBranch && !scope.pull) || scope.kind === 'range',
      isPullRequest: !!scope.pull,
      filtered: !!scope.filter,
      reviewing: true,
      stale: !!review.staleReason,
      narrowed: !!review.narrowed,
      hasChanges: review.abridged.files.length > 0,
    });
    treeChanged.fire(undefined);
  }

  private async showInDiff(node: TreeNode): Promise<void> {
    const { editors } = this.services;
    if (node.kind === 'goneChange') return editors.showGone(node.review, node.change, { preserveFocus: true });
    if ('item' in node) return node.item.target && this.overview.goTo(node.review, node.item.target);
    if (node.kind === 'finding' && node.finding.kind === 'stale_reference')
      return this.overview.goTo(node.review, { path: node.finding.path, line: node.finding.line ?? 1 });
    if (!('target' in node)) return;
    const { review, entry, target, kind } = node;
    if (kind === 'file' || kind === 'hunk')
      await this.entryPoints.treeView.reveal(node, { expand: true, select: false });
    await editors.setExpanded(review, target.omissions ?? [], true);
    await editors.show(review, { ...target, entry }, { preserveFocus: true });
  }

  private async chooseGrouping(argument: unknown): Promise<void> {
    const hasPrompts = !!this.services.reviews.current?.provenance?.found;
    const offered = GROUPINGS.filter((each) => each !== 'prompt' || hasPrompts);
    const grouping =
      GROUPINGS.find((each) => each === argument) ??
      (await pickOne(offered, { placeHolder: 'Group the files' }, (each) => ({ label: `By ${each}` })));
    if (grouping) await this.setOptions({ grouping, byFolder: false });
  }

  private async loadCommitPaths(review: Review): Promise<void> {
    const { capture, commits = [] } = review.reading;
    const ids = commits.flatMap(({ id }) => id ?? []);
    review.pathsByCommit = new Map();
    if (!capture.repository || ids.length === 0) return;
    const loading = listCommitPaths(capture.repository, this.services.hosts.for(review.folder), ids);
    review.pathsByCommit = await loading.catch(() => review.pathsByCommit);
    this.refresh(review);
  }

  private setRead({ review, items }: TreeNode, read: boolean): void {
    this.services.editors
      .enqueue(() => this.sync.setRead(review, items, read))
      .catch((error: unknown) => {
        this.refresh(review);
        void vscode.window.showErrorMessage(inertLabel(`The mark could not be saved. ${errorMessage(error)}`));
      });
  }

  private async setOptions(changes: Partial<TreeOptions>): Promise<void> {
    this.options = { ...this.options, ...changes };
    this.refresh(this.services.reviews.current);
    await this.services.context.workspaceState.update(OPTIONS_KEY, this.options);
  }
}

function buildMessage(
  { isUnfolded, staleReason, reading: { since }, state }: Review,
  { hideRead }: TreeOptions,
): string {
  const sentences = [
    isUnfolded && 'Not folded yet. Click a file to read it now.',
    staleReason && `${escapeLabel(staleReason)} Refresh to see it as it is now.`,
    since && describeSince(since),
    hideRead && state.read.size > 0 && `${describeProgress(state)}, and hidden.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
