import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../../core/common/errors.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { Tree } from '../../../../hosts/vscode/entry/views.ts';
import type { Located } from '../../../provenance/vscode/selection.ts';
import { describeProgress, describeSince } from '../../../review/text/progress.ts';
import type { Marking } from '../../../review/vscode/marking.ts';
import type { Editors } from '../document/editors.ts';
import { inertLabel } from '../inert.ts';
import type { Review } from '../review.ts';
import type { Reviews } from '../reviews.ts';
import { registerBadges } from './badges.ts';
import { REVEAL_COMMAND, toTreeItem } from './items.ts';
import { Nodes, type GoneNode, type PlaceNode, type TreeNode, type TreeOptions } from './nodes.ts';

const OPTIONS_KEY = 'tree';
const optionsSchema = z
  .object({ byFolder: z.boolean(), hideRead: z.boolean() })
  .catch({ byFolder: false, hideRead: false });
const SWITCHES: Readonly<Record<string, Partial<TreeOptions>>> = {
  viewByFolder: { byFolder: true },
  viewInReadingOrder: { byFolder: false },
  hideRead: { hideRead: true },
  showRead: { hideRead: false },
};

export interface TreeContent {
  itemOf(node: TreeNode): vscode.TreeItem;
  childrenOf(node: TreeNode | undefined): TreeNode[] | undefined;
}

export function registerTree(
  { view, redraw }: Tree,
  reviews: Reviews,
  editors: Editors,
  marking: Marking,
  memento: vscode.Memento,
  onDidLocate: vscode.Event<Located>,
): vscode.Disposable & TreeContent {
  let options = optionsSchema.parse(memento.get(OPTIONS_KEY));
  let nodes: Nodes | undefined;

  const refresh = (review: Review | undefined): void => {
    if (!review || review !== reviews.current) return;
    const { scope } = review.reading.capture;
    const isBranch = scope.kind === 'branch';
    nodes = new Nodes(review, options);
    view.description = escapeLabel(isBranch && scope.base ? `${scope.title} vs ${scope.base.label}` : scope.title);
    view.message = messageFor(review, options) || undefined;
    const context = { ...options, isBranch, reviewing: true, stale: !!review.stale, narrowed: !!review.narrowed };
    for (const [key, value] of Object.entries({ ...context, hasChanges: review.abridged.files.length > 0 })) {
      void vscode.commands.executeCommand('setContext', `abridge.${key}`, value);
    }
    redraw();
  };

  const reveal = async (node: PlaceNode | GoneNode): Promise<void> => {
    if (node.kind === 'goneChange') return editors.showGone(node.review, node.change, { preserveFocus: true });
    const { review, entry, target } = node;
    if (node.kind === 'file' || node.kind === 'hunk') await view.reveal(node, { expand: true, select: false });
    await editors.setExpanded(review, target.omissions ?? [], true);
    await editors.show(review, { entry, line: target.line }, { preserveFocus: true });
  };

  const tick = ({ items }: vscode.TreeCheckboxChangeEvent<TreeNode>): void => {
    for (const [{ review, stops }, state] of items) {
      const read = state === vscode.TreeItemCheckboxState.Checked;
      editors
        .inTurn(() => marking.setRead(review, stops, read))
        .catch((error: unknown) => {
          refresh(review);
          void vscode.window.showErrorMessage(inertLabel(`The mark could not be saved. ${errorMessage(error)}`));
        });
    }
  };

  const registered = vscode.Disposable.from(
    registerBadges(),
    reviews.onDidSwitch(refresh),
    reviews.onDidProgress(refresh),
    view.onDidChangeCheckboxState(tick),
    onDidLocate(({ entry, hunk }) => {
      const node = view.visible ? nodes?.find(entry, hunk) : undefined;
      // A refresh may have taken the row away meanwhile.
      if (node) view.reveal(node).then(undefined, () => undefined);
    }),
    vscode.commands.registerCommand(REVEAL_COMMAND, reveal),
    ...Object.entries(SWITCHES).map(([name, choice]) =>
      vscode.commands.registerCommand(`abridge.${name}`, async () => {
        options = { ...options, ...choice };
        refresh(reviews.current);
        await memento.update(OPTIONS_KEY, options);
      }),
    ),
  );
  const childrenOf: TreeContent['childrenOf'] = (node) => (node ? nodes?.childrenOf(node) : nodes?.roots());
  return Object.assign(registered, { itemOf: toTreeItem, childrenOf });
}

function messageFor({ stale, reading: { since }, state }: Review, { hideRead }: TreeOptions): string {
  const hidden = hideRead && state.read.size > 0 && `${describeProgress(state)}, and hidden.`;
  return [stale && `${escapeLabel(stale)} Refresh to see it as it is now.`, since && describeSince(since), hidden]
    .filter(Boolean)
    .join(' ');
}
