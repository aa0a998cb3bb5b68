// Gives a change to the user's own agent: by the clipboard, or by running the agent once.
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { toAbortSignal } from '../../abridge/vscode/workbench/events.ts';
import { requireTrust } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import type { Host } from '../../reading/host.ts';
import { readExclusions, readModelSettings, readNeverSend } from '../../refine/vscode/settings.ts';
import { buildPacket } from '../evidence/packet.ts';
import { createSubject, type EvidenceSubject } from '../evidence/subject.ts';
import { AGENTS, listInstalledAgents, type AgentName } from '../../../platform/agents/agents.ts';
import { explain } from '../explain/explain.ts';
import { describeExplanation, explanationLabel, type Explanation } from '../explain/explanation.ts';

export class Explainer {
  private readonly closing = new AbortController();
  private activeRun: Promise<unknown> | undefined;

  constructor(private readonly services: SharedServices) {}

  async copyPacket(review: Review): Promise<void> {
    const host = this.services.hosts.for(review.folder);
    const request = { only: [], ...readExclusions(review.folder) };
    const { text, withheld } = await buildPacket(reviewSubject(review, host), request, host);
    await vscode.env.clipboard.writeText(text);
    const note = withheld.length > 0 ? ` Withheld: ${listSome(withheld.map(({ path }) => path))}.` : '';
    const message = `The review packet is on the clipboard: ${count(Buffer.byteLength(text), 'byte')}.${note}`;
    void vscode.window.showInformationMessage(inertLabel(message));
  }

  async explain(review: Review): Promise<void> {
    requireTrust('No agent is run in an untrusted workspace. Trust it first.');
    if (this.activeRun) refuse('An agent is explaining a change already. Wait for it, or cancel it.');
    const workingFolder = review.folder ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? process.cwd();
    const agent = await pickAgent(review, workingFolder);
    if (agent === 'clipboard') return this.copyPacket(review);
    if (!agent) return;
    const running = this.run(review, agent, workingFolder);
    this.activeRun = running.catch(() => undefined);
    const explanation = await running.finally(() => {
      this.activeRun = undefined;
    });
    if (explanation && (explanation.text || explanation.receipt.outcome !== 'cancelled'))
      await this.show(review, explanation);
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.activeRun;
  }

  private async run(review: Review, agent: AgentName, workingFolder: string): Promise<Explanation | undefined> {
    const title = `Abridge: asking ${AGENTS[agent].title}`;
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, (_, token) => {
      const signal = AbortSignal.any([toAbortSignal(token), this.closing.signal]);
      const host = { ...this.services.hosts.for(review.folder), signal };
      const { maxSeconds } = readModelSettings();
      const request = { only: [], neverSend: readNeverSend(review.folder), agent, workingFolder, maxSeconds };
      return explain(reviewSubject(review, host), request, host).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return undefined;
      });
    });
  }

  private async show({ reading }: Review, { text, receipt, snapshot }: Explanation): Promise<void> {
    const summary = describeExplanation(receipt);
    if (!text) {
      void vscode.window.showWarningMessage(inertLabel(summary[0] ?? ''));
      return;
    }
    const heading = `${escapeLabel(reading.capture.scope.title)}, snapshot ${snapshot.id.slice(0, 12)}`;
    // Our summary comes first, so that the agent's words cannot pass for it.
    const lines = [heading, ...summary, '', explanationLabel(receipt), '', ...text.trimEnd().split(/\r?\n/), ''];
    await this.services.documents.show('Explanation', lines.join('\n'));
  }
}

/** This always asks, since the choice is the consent to send code. */
async function pickAgent({ reading }: Review, workingFolder: string): Promise<AgentName | 'clipboard' | undefined> {
  const detail =
    'Runs it once, read-only and on its own login. It sends the change to its provider, less files with secrets.';
  const agents = listInstalledAgents(process.env, workingFolder).map((value) => ({
    label: AGENTS[value].title,
    detail,
    value,
  }));
  const copy = { label: 'Copy the review packet', detail: 'To paste into any agent.', value: 'clipboard' as const };
  const question = inertLabel(`Who should explain ${reading.capture.scope.title}?`);
  const placeHolder = agents.length > 0 ? question : 'Neither claude nor codex is on PATH';
  return (await vscode.window.showQuickPick([...agents, copy], { placeHolder }))?.value;
}

/** The change is folded by the default rules, as the commands that the packet names would fold it. */
function reviewSubject({ reading }: Review, host: Host): EvidenceSubject {
  return createSubject(reading.capture, { depth: 'mechanical' }, host);
}
