import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../../core/common/errors.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { FileEntry, HunkEntry } from '../../../../core/reading/inventory.ts';
import { describeProgress, describeSince } from '../../../review/text.ts';
import type { StoreSync } from '../../../review/vscode/marking.ts';
import type { EntryPoints } from '../entry.ts';
import type { Review } from '../reviews/review.ts';
import { registerCommands, type SharedServices } from '../services.ts';
import { inertLabel } from '../workbench/inert.ts';
import { setContextKeys } from '../workbench/window.ts';
import { provideFileDecoration, REVEAL_COMMAND, toTreeItem } from './items.ts';
import { TreeNodes, type TreeNode, type TreeOptions } from './nodes.ts';

const OPTIONS_KEY = 'tree';
const optionsSchema = z
  .object({ byFolder: z.boolean(), hideRead: z.boolean() })
  .catch({ byFolder: false, hideRead: false });

/** The Abridge view in Source Control. It shows the current review. */
export class ReviewTree {
  readonly getTreeItem = toTreeItem;
  private options: TreeOptions;
  private nodes: TreeNodes | undefined;

  constructor(
    private readonly services: SharedServices,
    private readonly entryPoints: EntryPoints,
    private readonly sync: StoreSync,
  ) {
    const { context, reviews } = services;
    this.options = optionsSchema.parse(context.workspaceState.get(OPTIONS_KEY));
    context.subscriptions.push(
      vscode.window.registerFileDecorationProvider({ provideFileDecoration }),
      vscode.commands.registerCommand(REVEAL_COMMAND, (node: TreeNode) => this.showInDiff(node)),
      reviews.onDidSwitch((review) => this.refresh(review)),
      reviews.onDidUpdate((review) => this.refresh(review)),
      entryPoints.treeView.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items) this.setRead(node, state === vscode.TreeItemCheckboxState.Checked);
      }),
    );
    registerCommands(services, {
      viewByFolder: () => this.setOptions({ byFolder: true }),
      viewInReadingOrder: () => this.setOptions({ byFolder: false }),
      hideRead: () => this.setOptions({ hideRead: true }),
      showRead: () => this.setOptions({ hideRead: false }),
    });
  }

  getChildren(node?: TreeNode): TreeNode[] | undefined {
    return this.nodes?.listChildren(node);
  }

  /** Selects the row of a hunk or a file, if the tree is in view. */
  select(entry: FileEntry, hunk: HunkEntry | undefined): void {
    const { treeView } = this.entryPoints;
    const node = treeView.visible ? this.nodes?.find(entry, hunk) : undefined;
    // A refresh may have taken the row away meanwhile.
    if (node) treeView.reveal(node).then(undefined, () => undefined);
  }

  private refresh(review: Review | undefined): void {
    if (!review || review !== this.services.reviews.current) return;
    const { treeView, treeChanged } = this.entryPoints;
    const { scope } = review.reading.capture;
    const isBranch = scope.kind === 'branch';
    this.nodes = new TreeNodes(review, this.options);
    treeView.description = escapeLabel(isBranch && scope.base ? `${scope.title} vs ${scope.base.label}` : scope.title);
    treeView.message = buildMessage(review, this.options) || undefined;
    setContextKeys({
      ...this.options,
      isBranch,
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
    if (!('target' in node)) return;
    const { review, entry, target, kind } = node;
    if (kind === 'file' || kind === 'hunk')
      await this.entryPoints.treeView.reveal(node, { expand: true, select: false });
    await editors.setExpanded(review, target.omissions ?? [], true);
    await editors.show(review, { entry, line: target.line }, { preserveFocus: true });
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

function buildMessage({ staleReason, reading: { since }, state }: Review, { hideRead }: TreeOptions): string {
  const sentences = [
    staleReason && `${escapeLabel(staleReason)} Refresh to see it as it is now.`,
    since && describeSince(since),
    hideRead && state.read.size > 0 && `${describeProgress(state)}, and hidden.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
