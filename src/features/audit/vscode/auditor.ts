import * as vscode from 'vscode';
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { mergeLimits, pickLimits } from '../../../platform/llm/conversation/limits.ts';
import { SHOWN_AUDIT_KEY } from '../../abridge/vscode/ids.ts';
import type { Hosts } from '../../abridge/vscode/workbench/git.ts';
import type { Host } from '../../reading/host.ts';
import type { ModelAccess } from '../../refine/vscode/access.ts';
import { ensureModel } from '../../refine/vscode/choose.ts';
import { readExclusions, readModelSettings } from '../../refine/vscode/settings.ts';
import { auditAgain } from '../begin.ts';
import { nextStep, type Audit, type StepName } from '../record.ts';
import { runAudit } from '../run.ts';
import { checkAuditStaleness, openAudit, reloadAudit, type OpenAudit } from '../store.ts';

export const AUDIT_VIEW = 'abridge.claims';

const shownSchema = z.object({ folder: z.string().nullable(), id: z.string() });

type AuditUpdate = (open: OpenAudit, host: Host) => Promise<OpenAudit>;

export function getFolder({ capture }: Pick<OpenAudit, 'capture'>): string | null {
  return capture.repository?.cwd ?? null;
}

/** Holds the audit that the panel shows, and makes one change to it at a time. */
export class Auditor {
  shown: OpenAudit | undefined;
  staleReason: string | null = null;
  /** The step that a model is answering. */
  step: StepName | undefined;
  private active: { readonly controller: AbortController; readonly ended: Promise<unknown> } | undefined;
  private readonly changed = new vscode.EventEmitter<void>();

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly hosts: Hosts,
    private readonly access: ModelAccess,
    private readonly memento: vscode.Memento,
  ) {}

  /** Brings back the audit that was on show before a reload, without opening its view. */
  async restore(): Promise<void> {
    const saved = shownSchema.safeParse(this.memento.get(SHOWN_AUDIT_KEY)).data;
    const open = saved && (await openAudit(saved.folder, saved.id, this.hosts.for(saved.folder)));
    if (open && !this.shown) await this.setShown(open);
  }

  refuseIfBusy(): void {
    if (this.active) refuse('An audit is running. Wait, or cancel it.');
  }

  /** If no model is chosen, nothing runs, and the panel offers both a model and packets. */
  async start(open: OpenAudit): Promise<void> {
    await this.show(open);
    if (readModelSettings().backend) await this.run();
  }

  async startAgain(earlier: Audit, folder: string | null): Promise<void> {
    const host = this.hosts.for(folder);
    this.refuseIfBusy();
    await this.start(await auditAgain(earlier, folder ?? '', readExclusions(folder ?? ''), host));
  }

  async show(open: OpenAudit): Promise<void> {
    this.refuseIfBusy();
    await this.setShown(open);
    await vscode.commands.executeCommand(`${AUDIT_VIEW}.focus`);
    await this.refresh(open);
  }

  /** Closes the panel if it shows this audit, which was deleted. */
  async hide(id: string): Promise<void> {
    if (this.shown?.audit.id === id) await this.setShown(undefined);
  }

  async close(): Promise<void> {
    this.refuseIfBusy();
    await this.setShown(undefined);
  }

  /** Takes in changes that others made to the stored audit, and checks whether the branch has moved. */
  async refresh(open: OpenAudit): Promise<void> {
    if (!this.active) {
      const stored = await reloadAudit(open, this.hosts.for(getFolder(open)));
      if (!this.active && this.shown === open && (await this.adoptStored(open, stored))) this.changed.fire();
    }
    const reason = await checkAuditStaleness(open, this.hosts.forPolling(getFolder(open)));
    if (this.shown?.audit.id !== open.audit.id || reason === this.staleReason) return;
    this.staleReason = reason;
    this.changed.fire();
  }

  /** Edits and model runs both come through here, so that neither overwrites the other. */
  async update(change: AuditUpdate): Promise<void> {
    this.refuseIfBusy();
    const open = this.shown;
    if (!open) return;
    const controller = new AbortController();
    const ended = this.apply(change, open, { ...this.hosts.for(getFolder(open)), signal: controller.signal });
    this.active = { controller, ended: ended.catch(() => undefined) };
    try {
      await ended;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.active = undefined;
      this.step = undefined;
      // Editing a scored list begins a new audit.
      if (this.shown && this.shown.audit.id !== open.audit.id) await this.setShown(this.shown);
      this.changed.fire();
    }
  }

  /** A run stops after listing the claims, so that the list can be edited before it is scored. */
  run(): Promise<void> {
    return this.update(async (open, host) => {
      const model = await ensureModel(this.access, getFolder(open), host);
      const settings = readModelSettings();
      const limits = mergeLimits(open.audit.limits, pickLimits(settings));
      if (!model || !(await this.access.confirmAuditing(open, model.facts, limits))) return open;
      const onChange = (audit: Audit, step: StepName): void => {
        this.shown = { ...open, audit };
        this.step = step;
        this.changed.fire();
      };
      const sending = { backend: model.facts, connect: model.connect, limits, quietSeconds: settings.maxQuietSeconds };
      const claimsOnly = nextStep(open.audit) === 'claims';
      return runAudit(open, { ...readExclusions(getFolder(open)), ...sending, claimsOnly, onChange }, host);
    });
  }

  cancel(): void {
    this.active?.controller.abort();
  }

  /** Resolves once the active run has stored what it had. */
  async stop(): Promise<void> {
    this.cancel();
    await this.active?.ended;
  }

  private async setShown(open: OpenAudit | undefined): Promise<void> {
    this.shown = open;
    this.staleReason = null;
    this.changed.fire();
    await this.memento.update(SHOWN_AUDIT_KEY, open && { folder: getFolder(open), id: open.audit.id });
    await vscode.commands.executeCommand('setContext', 'abridge.audited', !!open);
  }

  private async apply(change: AuditUpdate, open: OpenAudit, host: Host): Promise<void> {
    if (await this.adoptStored(open, await reloadAudit(open, host)))
      refuse(`This audit was ${this.shown ? 'changed' : 'deleted'} elsewhere, so nothing was done.`);
    try {
      this.shown = await change(open, host);
    } catch (error) {
      // A refused answer is stored too, since the next packet names its faults.
      await this.adoptStored(open, await reloadAudit(open, host));
      throw error;
    }
  }

  /** Resolves to whether the stored record differed. */
  private async adoptStored(open: OpenAudit, stored: OpenAudit | undefined): Promise<boolean> {
    if (stored?.version === open.version) return false;
    if (stored) this.shown = stored;
    else await this.hide(open.audit.id);
    return true;
  }
}
