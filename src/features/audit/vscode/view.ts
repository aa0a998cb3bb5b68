// The Claims panel. It exists only once an audit has been begun or opened.
import * as vscode from 'vscode';
import { showError } from '../../abridge/vscode/inert.ts';
import { showPage } from '../../abridge/vscode/panel/html.ts';
import { poll } from '../../review/vscode/polling.ts';
import { fromAuditSchema, type FromAudit, type ToAudit } from '../view/messages.ts';
import { auditState } from '../view/state.ts';
import { act, actionsFor, editClaim, isEditable } from './actions.ts';
import { AUDIT_VIEW, type Auditor } from './auditor.ts';
import { openPlace, type PlaceParts } from './places.ts';

const CHECK_EVERY_MS = 3000;

export class AuditView implements vscode.WebviewViewProvider {
  private readonly appeared = new vscode.EventEmitter<void>();
  private view: vscode.WebviewView | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly auditor: Auditor,
    private readonly parts: PlaceParts,
  ) {}

  register(log: vscode.LogOutputChannel): vscode.Disposable {
    const { auditor } = this;
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(AUDIT_VIEW, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      auditor.onDidChange(() => this.post()),
      poll(
        {
          subject: () => (this.view?.visible ? auditor.shown : undefined),
          check: (open) => auditor.check(open),
          everyMs: CHECK_EVERY_MS,
          wakers: [this.appeared.event],
        },
        log,
      ),
      this.appeared,
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    showPage(view.webview, this.extensionUri, 'audit');
    const listener = vscode.Disposable.from(
      view.onDidChangeVisibility(() => this.refresh()),
      view.webview.onDidReceiveMessage((data: unknown) => {
        const message = fromAuditSchema.safeParse(data).data;
        if (message) this.receive(message).catch(showError);
      }),
    );
    view.onDidDispose(() => {
      listener.dispose();
      this.view = undefined;
    });
  }

  private async receive(message: FromAudit): Promise<void> {
    const { auditor, parts } = this;
    switch (message.type) {
      case 'ready':
        return this.refresh();
      case 'act':
        return act(message.action, auditor, parts.hosts);
      case 'claim':
        return editClaim(message, auditor);
      case 'open':
        return auditor.shown && openPlace(message.destination, auditor.shown, parts);
    }
  }

  private refresh(): void {
    this.post();
    this.appeared.fire();
  }

  private post(): void {
    const { shown, stale, step } = this.auditor;
    if (!shown || !this.view?.visible) return;
    const message: ToAudit = {
      ...auditState(shown.audit, stale, step),
      actions: actionsFor(shown.audit, stale !== null, step !== undefined),
      isEditable: !step && isEditable(shown.audit),
    };
    void this.view.webview.postMessage(message);
  }
}
