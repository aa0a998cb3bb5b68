// Gives a change to the user's own agent: by the clipboard, or by running it once.
import * as vscode from 'vscode';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { PlainDocuments } from '../../abridge/vscode/plain-documents.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { signalOf } from '../../abridge/vscode/signal.ts';
import type { Host } from '../../reading/host.ts';
import { modelSettings, neverSent } from '../../refine/vscode/settings.ts';
import { packet, type PacketRequest } from '../evidence/packet.ts';
import { subjectOf, type Subject } from '../evidence/subject.ts';
import type { AgentName } from '../explain/agent.ts';
import { AGENTS, installedAgents } from '../explain/agents.ts';
import { explain } from '../explain/explain.ts';
import type { Explanation } from '../explain/explanation.ts';
import { describeExplanation, explanationLabel } from '../explain/text.ts';

export class Explainer {
  private readonly closing = new AbortController();
  private going: Promise<unknown> | undefined;

  constructor(
    private readonly hosts: Hosts,
    private readonly documents: PlainDocuments,
  ) {}

  async copyPacket(review: Review): Promise<void> {
    const host = this.hosts.for(review.folder);
    const { text, withheld } = await packet(subjectFor(review, host), requestFor(review), host);
    await vscode.env.clipboard.writeText(text);
    const left = withheld.length > 0 ? ` Withheld: ${listSome(withheld.map(({ path }) => path))}.` : '';
    void vscode.window.showInformationMessage(
      inertLabel(`The review packet is on the clipboard: ${count(Buffer.byteLength(text), 'byte')}.${left}`),
    );
  }

  async explain(review: Review): Promise<void> {
    if (!vscode.workspace.isTrusted)
      throw new Refusal('capability_unavailable', 'No agent is run in an untrusted workspace. Trust it first.');
    if (this.going) refuse('An agent is explaining a change already. Wait for it, or cancel it.');
    const workingFolder = review.folder ?? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? process.cwd();
    const agent = await pickAgent(review, workingFolder);
    if (agent === 'clipboard') return this.copyPacket(review);
    if (!agent) return;
    const title = `Abridge: asking ${AGENTS[agent].title}`;
    const asking = Promise.resolve(
      vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title, cancellable: true },
        (_, token) => {
          const signal = AbortSignal.any([signalOf(token), this.closing.signal]);
          const host = { ...this.hosts.for(review.folder), signal };
          const request = { ...requestFor(review), agent, workingFolder, maxSeconds: modelSettings().maxSeconds };
          return explain(subjectFor(review, host), request, host).catch((error: unknown) => {
            if (!signal.aborted) throw error;
            return undefined;
          });
        },
      ),
    );
    this.going = asking.catch(() => undefined);
    const explanation = await asking.finally(() => (this.going = undefined));
    if (explanation && (explanation.text || explanation.receipt.outcome !== 'cancelled'))
      await this.show(review, explanation);
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.going;
  }

  private async show({ reading }: Review, { text, receipt, snapshot }: Explanation): Promise<void> {
    const account = describeExplanation(receipt);
    if (!text) return void vscode.window.showWarningMessage(inertLabel(account[0] ?? ''));
    const heading = `${escapeLabel(reading.capture.scope.title)}, snapshot ${snapshot.id.slice(0, 12)}`;
    const words = text.trimEnd().split(/\r?\n/);
    // The account comes first, so that the agent's words cannot pass for it.
    await this.documents.show(
      'Explanation',
      [heading, ...account, '', explanationLabel(receipt), '', ...words, ''].join('\n'),
    );
  }
}

/** Always asked, since the choice is the consent to send code. */
async function pickAgent({ reading }: Review, workingFolder: string): Promise<AgentName | 'clipboard' | undefined> {
  const agents = installedAgents(process.env, workingFolder).map((name) => ({
    label: AGENTS[name].title,
    detail:
      'Runs it once, read-only and on its own login. It sends the change to its provider, less files with secrets.',
    choice: name,
  }));
  const copy = { label: 'Copy the review packet', detail: 'To paste into any agent.', choice: 'clipboard' as const };
  const placeHolder =
    agents.length > 0
      ? inertLabel(`Who should explain ${reading.capture.scope.title}?`)
      : 'Neither claude nor codex is on PATH';
  return (await vscode.window.showQuickPick([...agents, copy], { placeHolder }))?.choice;
}

/** By the default rules, which are those of the commands that the packet names. */
function subjectFor({ reading }: Review, host: Host): Subject {
  return subjectOf(reading.capture, { depth: 'mechanical' }, host);
}

function requestFor({ folder }: Review): PacketRequest {
  return { only: [], neverSend: neverSent(folder), workingFolder: folder ?? undefined };
}
