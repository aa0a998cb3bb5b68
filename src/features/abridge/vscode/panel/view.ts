import * as vscode from 'vscode';
import { count } from '../../../../core/common/words.ts';
import { isChange, rowSide } from '../../../../core/diff/model.ts';
import { describeReason, signedCounts } from '../../../../core/reading/describe.ts';
import { countChanged } from '../../../../core/reading/inventory.ts';
import type { Reading } from '../../../reading/reading.ts';
import { totalKey, type ReasonTotal } from '../../../reading/receipt.ts';
import { describePartitions } from '../../../refine/text.ts';
import type { Refiner } from '../../../refine/vscode/refiner.ts';
import { fromPanelSchema, type FromPanel, type PanelState } from '../../panel-messages.ts';
import { PANEL_VIEW } from '../ids.ts';
import type { Editors } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';
import { inertLabel } from '../workbench/inert.ts';
import { WebviewPage } from '../workbench/webview.ts';
import { listButtons } from './buttons.ts';
import { buildModelState } from './model-state.ts';
import { buildPanelContent } from './state.ts';

export class ReviewPanel extends WebviewPage<FromPanel> {
  constructor(
    private readonly services: SharedServices,
    private readonly refiner: Refiner,
  ) {
    const { context, runner, reviews } = services;
    super(context.extensionUri, 'panel', fromPanelSchema);
    context.subscriptions.push(
      runner.onDidChange(() => this.post()),
      reviews.onDidUpdate(() => this.post()),
      refiner.onDidChange(() => this.post()),
      refiner.onDidEnd(({ review, result }) => this.announceResult(review, result)),
    );
  }

  protected async receive(message: FromPanel): Promise<unknown> {
    if (message.type === 'ready') return this.post();
    const { runner, editors } = this.services;
    const { index, label } = message;
    if (message.type === 'action') {
      const button = listButtons(runner, this.refiner)[index];
      return button?.label === label && button.press();
    }
    const review = runner.panelReview;
    if (!review || this.buildState().bar[index]?.label !== label) return undefined;
    // The bar's first segment is for the lines that are shown.
    const total = review.reading.receipt.lines.omitted[index - 1];
    return total ? showOmissions(editors, review, total) : editors.show(review);
  }

  private buildState(): PanelState {
    const { runner } = this.services;
    const review = runner.panelReview;
    const actions = listButtons(runner, this.refiner).map(({ label, primary = false, isMinor = false }) => ({
      label,
      primary,
      isMinor,
    }));
    const model = review ? buildModelState(review, this.refiner) : null;
    return { ...buildPanelContent(runner.current, review, model !== null), actions, model };
  }

  private post(): void {
    void this.view?.webview.postMessage(this.buildState());
  }

  /** A result never replaces what is being read, so a reader who cannot see the panel gets a notification. */
  private async announceResult(review: Review, { receipt: { model, candidate } }: Reading): Promise<void> {
    const { runner, reviews } = this.services;
    if (this.view?.visible && runner.panelReview?.key === review.key) return;
    const outcome = candidate === 'fallback' ? 'is not wholly refined' : 'is refined';
    const message = `${review.reading.capture.scope.title} ${outcome}. ${model ? describePartitions(model) : ''}`;
    const show = 'Show refined reading';
    const offers = model?.partitions.some(({ state }) => state === 'accepted') ? [show] : [];
    const answer = await vscode.window.showInformationMessage(inertLabel(message), ...offers, 'Show Receipt');
    if (!answer) return;
    reviews.switchTo(await reviews.get(review.key));
    await vscode.commands.executeCommand(answer === show ? 'abridge.showRefined' : `${PANEL_VIEW}.focus`);
  }
}

/** Leads from a reason in the receipt to the lines that were folded for it. */
async function showOmissions(editors: Editors, review: Review, { by, reason }: ReasonTotal): Promise<void> {
  const items = review.abridged.files.flatMap((entry) =>
    [...review.abridged.omittedRows(entry)].flatMap(([omission, rows]) => {
      const total = totalKey(omission);
      if (total.by !== by || total.reason !== reason || countChanged(omission) === 0) return [];
      const row = rows.find(isChange) ?? rows[0];
      const detail = omission.detail ?? (by === 'model' ? omission.reason : '');
      return {
        label: inertLabel(`${entry.file.path}:${row[rowSide(row)]}`),
        description: inertLabel(`${signedCounts(omission)} ${detail}`),
        ids: [omission.id],
        anchor: { entry, line: row.line },
      };
    }),
  );
  const [first] = items;
  if (!first) return;
  const ids = items.flatMap((item) => item.ids);
  const all = { label: `Expand all ${count(items.length, 'place')}`, ids, anchor: first.anchor };
  const options = { placeHolder: inertLabel(`Folded as ${describeReason({ by, reason })}`), matchOnDescription: true };
  const picked = items.length === 1 ? first : await vscode.window.showQuickPick([all, ...items], options);
  if (!picked) return;
  await editors.setExpanded(review, picked.ids, true);
  await editors.show(review, picked.anchor);
}
