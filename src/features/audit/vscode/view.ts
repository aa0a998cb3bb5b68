// The Claims panel and its buttons. It exists only once an audit has been begun or opened.
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { poll } from '../../abridge/vscode/workbench/events.ts';
import { WebviewPage } from '../../abridge/vscode/workbench/webview.ts';
import { showStatus, validateLength } from '../../abridge/vscode/workbench/window.ts';
import type { Host } from '../../reading/host.ts';
import { readExclusions } from '../../refine/vscode/settings.ts';
import { MAX_CLAIM_LENGTH } from '../answers.ts';
import { answerStep, editClaims, nextPacket, toEditableClaims } from '../by-hand.ts';
import { MAX_CLAIMS, nextStep, type Audit } from '../record.ts';
import type { OpenAudit } from '../store.ts';
import { fromAuditSchema, type AuditAction, type FromAudit, type ToAudit } from '../view/messages.ts';
import { buildAuditState } from '../view/state.ts';
import { getFolder, type Auditor } from './auditor.ts';
import { openCitation } from './citations.ts';

type ClaimList = ReturnType<typeof toEditableClaims>;

const CHECK_EVERY_MS = 3000;
const STATUS_MS = 8000;

export class AuditView extends WebviewPage<FromAudit> {
  private readonly appeared = new vscode.EventEmitter<void>();
  /** The claims that can be brought back, with the audit and the place that each had. */
  private readonly removed: { audit: string; index: number; claims: ClaimList }[] = [];

  constructor(
    private readonly services: SharedServices,
    private readonly auditor: Auditor,
  ) {
    const { context, log } = services;
    super(context.extensionUri, 'audit', fromAuditSchema);
    const subject = (): OpenAudit | undefined => (this.view?.visible ? auditor.shown : undefined);
    const check = (open: OpenAudit): Promise<void> => auditor.refresh(open);
    context.subscriptions.push(
      auditor.onDidChange(() => this.post()),
      poll({ subject, check, everyMs: CHECK_EVERY_MS, wakeOn: [this.appeared.event] }, log),
    );
  }

  protected override onVisibilityChange(): void {
    this.post();
    this.appeared.fire();
  }

  protected async receive(message: FromAudit): Promise<void> {
    if (message.type === 'ready') return this.onVisibilityChange();
    const { shown } = this.auditor;
    if (!shown) return;
    switch (message.type) {
      case 'act':
        return this.press(message.action, shown);
      case 'claim':
        return this.editClaim(message, shown.audit);
      case 'open':
        return openCitation(message.destination, shown, this.services);
    }
  }

  private post(): void {
    const { shown, staleReason, step } = this.auditor;
    if (!shown || !this.view?.visible) return;
    const { audit } = shown;
    const message: ToAudit = {
      ...buildAuditState(audit, staleReason, step),
      actions: step
        ? [{ action: 'cancel', label: 'Cancel' }]
        : listActions(audit, staleReason !== null, this.removed.at(-1)?.audit === audit.id),
      isEditable: !step && audit.vision.length === 0 && nextStep(audit) !== 'claims',
    };
    void this.view.webview.postMessage(message);
  }

  private async press(action: AuditAction, shown: OpenAudit): Promise<void> {
    const { auditor } = this;
    switch (action) {
      case 'run':
        return auditor.run();
      case 'cancel':
        return auditor.cancel();
      case 'again':
        return auditor.startAgain(shown.audit, getFolder(shown));
      case 'revise':
        return this.editList((list) => list);
      case 'add': {
        const description = await askForClaim('');
        return description ? this.editList((list) => [...list, { description, headline: false }]) : undefined;
      }
      case 'restore':
        return this.editList((list) => {
          const { index = 0, claims = [] } = this.removed.pop() ?? {};
          return list.toSpliced(index, 0, ...claims);
        });
      case 'copyPacket':
        return auditor.update(copyNextPacket);
      case 'pasteAnswer': {
        const answer = { name: 'The clipboard', bytes: Buffer.from(await vscode.env.clipboard.readText()) };
        return auditor.update((open, host) => answerStep(open, answer, readExclusions(getFolder(open)), host));
      }
    }
  }

  private async editClaim({ id, edit }: Extract<FromAudit, { type: 'claim' }>, audit: Audit): Promise<void> {
    const index = audit.claims.findIndex((claim) => claim.id === id);
    const claim = audit.claims[index];
    if (!claim) return;
    const description = edit === 'reword' ? await askForClaim(claim.description) : claim.description;
    if (!description) return;
    if (this.auditor.shown?.audit !== audit) refuse('The list has changed meanwhile. Edit the claim again.');
    if (edit === 'remove') {
      return this.editList((list) => {
        this.removed.push({ audit: audit.id, index, claims: list.slice(index, index + 1) });
        return list.toSpliced(index, 1);
      });
    }
    const headline = edit === 'headline' ? !claim.headline : claim.headline;
    return this.editList((list) => list.map((each, at) => (at === index ? { ...each, description, headline } : each)));
  }

  private editList(edit: (list: ClaimList) => ClaimList): Promise<void> {
    return this.auditor.update((open, host) =>
      editClaims(open, { claims: edit(toEditableClaims(open.audit)) }, 'The list', host),
    );
  }
}

function listActions(audit: Audit, isStale: boolean, hasRemoved: boolean): ToAudit['actions'] {
  const hasRoom = audit.vision.length === 0 && audit.claims.length < MAX_CLAIMS;
  const next = nextStep(audit);
  const isUntried = next && audit.steps[next].state === 'waiting';
  const startLabel = next === 'claims' ? 'List Claims with Model' : 'Score with Model';
  const actions: [action: AuditAction, label: string, isOffered: unknown][] = [
    ['again', 'Audit Again', isStale],
    ['run', isUntried ? startLabel : 'Resume', next],
    ['add', 'Add Claim…', hasRoom],
    ['restore', 'Bring Back Removed Claim', hasRoom && hasRemoved],
    ['copyPacket', 'Copy Packet', next],
    ['pasteAnswer', 'Paste Answer', next],
    ['revise', 'Edit Claims in a New Audit', audit.vision.length > 0],
  ];
  return actions.flatMap(([action, label, isOffered]) => (isOffered ? { action, label } : []));
}

function askForClaim(value: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Abridge: a claim that the code could prove false',
    value,
    ignoreFocusOut: true,
    validateInput: (text) => validateLength(text, MAX_CLAIM_LENGTH),
  });
}

async function copyNextPacket(shown: OpenAudit, host: Host): Promise<OpenAudit> {
  const { open, packet } = await nextPacket(shown, readExclusions(getFolder(shown)), host);
  if (packet === undefined) return open;
  await vscode.env.clipboard.writeText(packet);
  showStatus('copied. Give it to a fresh agent, and copy its answer.', STATUS_MS);
  return open;
}
