import * as vscode from 'vscode';
import type { Reading } from '../../../reading/reading.ts';
import { describePartitions } from '../../../refine/text.ts';
import type { Refiner } from '../../../refine/vscode/refiner.ts';
import { fromPanelSchema, type PanelState } from '../../panel-messages.ts';
import type { Editors } from '../document/editors.ts';
import { PANEL_VIEW } from '../ids.ts';
import { inertLabel } from '../inert.ts';
import type { Review } from '../review.ts';
import type { Reviews } from '../reviews.ts';
import type { Runner } from '../runner.ts';
import { actionsFor, type Action } from './actions.ts';
import { showPage } from './html.ts';
import { modelState } from './model-state.ts';
import { showOmissions } from './omission-list.ts';
import { panelContent } from './state.ts';

const MS_TO_HOLD_PLACE = 4000;

export class Panel implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private heldUntil: number | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly runner: Runner,
    private readonly refiner: Refiner,
    private readonly reviews: Reviews,
    private readonly editors: Editors,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.runner.onDidChange(() => this.post()),
      this.reviews.onDidProgress(() => this.post()),
      this.refiner.onDidChange(() => this.post()),
      this.refiner.onDidEnd(({ review, result }) => this.announce(review, result)),
    );
  }

  /** The editor opens its Comments view in our place for a window's first comment, unless it is set to do otherwise. */
  holdPlace(): void {
    const isForFirstOnly = vscode.workspace.getConfiguration('comments').get('openView') !== 'file';
    if (isForFirstOnly) this.heldUntil ??= Date.now() + MS_TO_HOLD_PLACE;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    showPage(view.webview, this.extensionUri, 'panel');
    const listener = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((message: unknown) => this.receive(message)),
      view.onDidChangeVisibility(() => {
        if (view.visible || Date.now() > (this.heldUntil ?? 0)) return;
        this.heldUntil = 0;
        view.show(true);
      }),
    );
    view.onDidDispose(() => {
      listener.dispose();
      this.view = undefined;
    });
  }

  private get review(): Review | undefined {
    return this.runner.current ? this.runner.current.review : this.reviews.current;
  }

  private state(): PanelState {
    const actions = this.actions().map(({ label, primary = false }) => ({ label, primary }));
    const { review, refiner } = this;
    const model = review
      ? modelState(review.reading.receipt, refiner.goingFor(review), refiner.resultFor(review)?.receipt)
      : null;
    return { ...panelContent(this.runner.current, review, model !== null), actions, model };
  }

  private post(): void {
    void this.view?.webview.postMessage(this.state());
  }

  private async receive(data: unknown): Promise<void> {
    const message = fromPanelSchema.safeParse(data).data;
    if (!message) return;
    if (message.type === 'ready') return this.post();
    const { index, label } = message;
    if (this.state()[message.type === 'action' ? 'actions' : 'bar'][index]?.label !== label) return;
    if (message.type === 'action') return void (await this.actions()[index]?.act());
    const { review } = this;
    const total = review?.reading.receipt.lines.omitted[index - 1];
    if (review) await (total ? showOmissions(this.editors, review, total) : this.editors.show(review));
  }

  private actions(): Action[] {
    return actionsFor(this.runner, this.refiner, this.review);
  }

  /** A result never takes the place of what is being read, so a reader who cannot see the panel is told of it. */
  private async announce(review: Review, { receipt }: Reading): Promise<void> {
    if (this.view?.visible && this.review?.key === review.key) return;
    const { model, candidate } = receipt;
    const hasPlans = model?.partitions.some(({ state }) => state === 'accepted');
    const news = candidate === 'fallback' ? 'is not wholly refined' : 'is refined';
    const message = `${review.reading.capture.scope.title} ${news}. ${model ? describePartitions(model) : ''}`;
    const show = 'Show Refined Reading';
    const answer = await vscode.window.showInformationMessage(
      inertLabel(message),
      ...(hasPlans ? [show] : []),
      'Show Receipt',
    );
    if (!answer) return;
    this.reviews.switchTo(await this.reviews.get(review.key));
    await vscode.commands.executeCommand(answer === show ? 'abridge.showRefined' : `${PANEL_VIEW}.focus`);
  }
}
