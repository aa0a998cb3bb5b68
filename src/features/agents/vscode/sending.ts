// Sends comments to a running agent. Nothing but the person's own command leads here.
import path from 'node:path';
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { neverSent } from '../../refine/vscode/settings.ts';
import type { PlacedThread } from '../../review/review-store.ts';
import { requireOpenThreads } from '../../review/vscode/comments/open.ts';
import type { SessionView } from '../byoa/app.ts';
import { handoffMessage, handoffPrompt } from '../handoff-text.ts';
import { recordHandoff, stateForAgent } from '../handoff.ts';
import { describeHost, describeWorkspace } from '../text.ts';
import { describeSession } from './connections.ts';
import type { Deliveries, Errand } from './deliveries.ts';
import type { AgentLink } from './link.ts';

type Target = SessionView | 'clipboard';

export class Sending {
  /** The threads of a command that has not finished, so that a second press sends nothing twice. */
  private readonly leaving = new Set<string>();

  constructor(
    private readonly link: AgentLink,
    private readonly deliveries: Deliveries,
    private readonly hosts: Hosts,
  ) {}

  async sendAll(review: Review): Promise<void> {
    const free = requireOpenThreads(review.state).filter(({ id }) => !this.isAway(id));
    if (free.length === 0) refuse('Every open comment is with an agent already.');
    await this.dispatch(review, free, () => this.pick(review));
  }

  async send(review: Review, thread: PlacedThread): Promise<void> {
    if (this.isAway(thread.id)) refuse('This comment is with an agent. Wait for its reply, or stop or withdraw it.');
    await this.dispatch(review, [thread], () => this.pick(review));
  }

  /** With the comments that were sent along with it and are still open. */
  async sendElsewhere(review: Review, thread: PlacedThread): Promise<void> {
    const { message, errand } = this.deliveries.of(thread.id).at(-1) ?? refuse('This comment is not with an agent.');
    const threads = review.state.threads.filter(
      ({ id, resolved }) => id === thread.id || (!resolved && errand.threads.includes(id)),
    );
    await this.dispatch(review, threads, async () => {
      const target = await this.pick(review, message.sessionId);
      if (target && message.canStop) await this.stop(thread);
      return target;
    });
  }

  /** Withdraws what still waits, stops what runs, and clears away what has ended with nothing to keep. */
  async stop(thread: PlacedThread): Promise<void> {
    for (const { message } of this.deliveries.of(thread.id)) {
      if (message.ending || message.phase === 'stopping') continue;
      if (!message.canStop) refuse('This agent cannot be stopped from here. Stop it in its own window.');
      await this.link.app?.stop(message.id);
    }
    await this.clearEnded(thread);
  }

  private async dispatch(
    review: Review,
    threads: readonly PlacedThread[],
    choose: () => Promise<Target | undefined>,
  ): Promise<void> {
    for (const { id } of threads) this.leaving.add(id);
    try {
      const target = await choose();
      if (target) await this.deliver(review, threads, target);
    } finally {
      for (const { id } of threads) this.leaving.delete(id);
    }
  }

  private async deliver(review: Review, threads: readonly PlacedThread[], target: Target): Promise<void> {
    const { folder, reading } = review;
    const [host, neverSend, sent] = [this.hosts.for(folder), neverSent(folder), threads.map(({ id }) => id)];
    const handoff = await recordHandoff(reading, { threads, neverSend }, host);
    const { app, account: from } = this.link;
    if (target === 'clipboard' || !app) {
      const state = await stateForAgent(review, { sent, neverSend }, host);
      await vscode.env.clipboard.writeText(handoffPrompt(handoff, reading, state));
      return void this.sayCopied(threads.length);
    }
    const context: Errand = { handoff, folder, threads: sent };
    await app.send(target.id, { text: handoffMessage(handoff, threads), from, kind: 'task', context });
    for (const thread of threads) await this.clearEnded(thread);
  }

  /** It asks unless the one live session is in this repository. */
  private async pick({ folder }: Review, except?: string): Promise<Target | undefined> {
    const live = this.liveSessions().filter(({ id }) => id !== except);
    if (live.length === 0) return 'clipboard';
    const isHere = ({ workspace }: SessionView): boolean =>
      folder !== null && (workspace.path ? workspace.path === folder : workspace.folderName === path.basename(folder));
    const [only] = live;
    if (only && live.length === 1 && except === undefined && isHere(only)) return only;
    const items = live
      .sort((a, b) => Number(isHere(b)) - Number(isHere(a)) || b.startedAt - a.startedAt)
      .map((session) => ({
        label: inertLabel(`${describeHost(session.host)} in ${describeWorkspace(session)}`),
        description: inertLabel(describeSession(session)),
        target: session,
      }));
    const copy = { label: 'Copy a prompt instead', target: 'clipboard' as const };
    return (await vscode.window.showQuickPick([...items, copy], { placeHolder: 'Which agent session?' }))?.target;
  }

  private liveSessions(): SessionView[] {
    const sessions = this.link.app?.connections().flatMap((connection) => connection.sessions) ?? [];
    return sessions.filter(({ state }) => state !== 'gone');
  }

  private isAway(thread: string): boolean {
    return this.leaving.has(thread) || this.deliveries.of(thread).some(({ message }) => !message.ending);
  }

  private async clearEnded({ id }: PlacedThread): Promise<void> {
    for (const { message } of this.deliveries.of(id)) {
      if (message.ending && message.reply.trim() === '') await this.link.app?.dismiss(message.id);
    }
  }

  private async sayCopied(amount: number): Promise<void> {
    const isConnected = !!this.link.app?.connections().length;
    const why =
      this.link.trouble ?? (isConnected && this.liveSessions().length === 0 && 'No agent session is running.');
    const message = `A prompt with ${count(amount, 'comment')} is on the clipboard, to paste into any agent.`;
    const offers = isConnected || this.link.trouble ? [] : ['Connect an Agent'];
    if (await vscode.window.showInformationMessage(inertLabel([why, message].filter(Boolean).join(' ')), ...offers))
      await vscode.commands.executeCommand('abridge.connectAgent');
  }
}
