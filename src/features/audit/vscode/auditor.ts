// The audit that the panel shows, and the one model run that may be going on it.
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { limitsIn, withLimits } from '../../../platform/llm/conversation/limits.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Excluding } from '../../agents/evidence/trees.ts';
import type { Host } from '../../reading/host.ts';
import type { ModelAccess } from '../../refine/vscode/access.ts';
import { configuredModel } from '../../refine/vscode/choose.ts';
import { modelSettings, neverSent } from '../../refine/vscode/settings.ts';
import { staleness, storedAudit, type OpenAudit } from '../kept.ts';
import { nextStep, type Audit, type StepName } from '../record.ts';
import { runAudit } from '../run.ts';

export const AUDIT_VIEW = 'abridge.claims';

type Work = (open: OpenAudit, host: Host) => Promise<OpenAudit>;

interface Going {
  readonly controller: AbortController;
  readonly ended: Promise<unknown>;
}

export function folderOf({ capture }: Pick<OpenAudit, 'capture'>): string | null {
  return capture.repository?.cwd ?? null;
}

export function excludingIn(folder: string | null): Excluding {
  return { neverSend: neverSent(folder), workingFolder: folder ?? undefined };
}

export class Auditor implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private going: Going | undefined;

  shown: OpenAudit | undefined;
  stale: string | null = null;
  /** The step that a model is answering. */
  step: StepName | undefined;
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly hosts: Hosts,
    private readonly access: ModelAccess,
  ) {}

  refuseIfGoing(): void {
    if (this.going) refuse('An audit is running. Wait, or cancel it.');
  }

  async show(open: OpenAudit): Promise<void> {
    this.refuseIfGoing();
    [this.shown, this.stale] = [open, null];
    this.changed.fire();
    await vscode.commands.executeCommand('setContext', 'abridge.audited', true);
    await vscode.commands.executeCommand(`${AUDIT_VIEW}.focus`);
    await this.check(open);
  }

  /** Of an audit that was deleted. */
  async hide(id: string): Promise<void> {
    if (this.shown?.audit.id !== id) return;
    this.shown = undefined;
    await vscode.commands.executeCommand('setContext', 'abridge.audited', false);
  }

  /** Follows the store, and the branch. */
  async check(open: OpenAudit): Promise<void> {
    if (!this.going) await this.catchUp(open);
    const stale = await staleness(open, { ...this.hosts.for(folderOf(open)), log: undefined });
    if (this.shown?.audit.id !== open.audit.id || stale === this.stale) return;
    this.stale = stale;
    this.changed.fire();
  }

  /** Changes to an audit take turns with its run, so that neither overwrites the other. */
  async change(work: Work): Promise<void> {
    this.refuseIfGoing();
    const open = this.shown;
    if (!open) return;
    const controller = new AbortController();
    const ended = this.apply(work, open, { ...this.hosts.for(folderOf(open)), signal: controller.signal });
    this.going = { controller, ended: ended.catch(() => undefined) };
    try {
      await ended;
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      this.going = this.step = undefined;
      this.changed.fire();
    }
  }

  /** Stops after listing the claims, so that the list can be edited before it is scored. */
  run(): Promise<void> {
    return this.change(async (open, host) => {
      const model = await configuredModel(this.access);
      const settings = modelSettings();
      const limits = withLimits(open.audit.limits, limitsIn(settings));
      if (!model || !(await this.access.consentsToAudit(open, model.facts, limits))) return open;
      const onChange = (audit: Audit, step: StepName): void => {
        [this.shown, this.step] = [{ ...open, audit }, step];
        this.changed.fire();
      };
      const running = {
        ...excludingIn(folderOf(open)),
        backend: model.facts,
        connect: model.connect,
        limits,
        quietSeconds: settings.maxQuietSeconds,
        claimsOnly: nextStep(open.audit) === 'claims',
        onChange,
      };
      return runAudit(open, running, host);
    });
  }

  cancel(): void {
    this.going?.controller.abort();
  }

  /** Resolves once a run that was going has stored what it had. */
  async stop(): Promise<void> {
    this.cancel();
    await this.going?.ended;
  }

  dispose(): void {
    this.changed.dispose();
  }

  private async apply(work: Work, open: OpenAudit, host: Host): Promise<void> {
    if (await this.adopt(open, await storedAudit(open, host)))
      refuse(`This audit was ${this.shown ? 'changed' : 'deleted'} elsewhere, so nothing was done.`);
    try {
      this.shown = await work(open, host);
    } catch (error) {
      // A refused answer is stored too, since the next packet names its faults.
      await this.adopt(open, await storedAudit(open, host));
      throw error;
    }
  }

  private async catchUp(open: OpenAudit): Promise<void> {
    const stored = await storedAudit(open, this.hosts.for(folderOf(open)));
    if (!this.going && this.shown === open && (await this.adopt(open, stored))) this.changed.fire();
  }

  /** Whether the record had changed. */
  private async adopt(open: OpenAudit, stored: OpenAudit | undefined): Promise<boolean> {
    if (stored?.version === open.version) return false;
    if (stored) this.shown = stored;
    else await this.hide(open.audit.id);
    return true;
  }
}
