// Comments on their way to an agent, and its replies on their way into their threads.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage, refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import type { Hosts } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel, inertProse } from '../../abridge/vscode/workbench/inert.ts';
import { readNeverSend } from '../../refine/vscode/settings.ts';
import { MAX_COMMENT_LENGTH } from '../../review/comments.ts';
import type { PlacedThread } from '../../review/review-store.ts';
import { describeWriter } from '../../review/text.ts';
import type { LiveReplies } from '../../review/vscode/comments/threads.ts';
import { requireOpenThreads } from '../../review/vscode/export.ts';
import type { StoreSync } from '../../review/vscode/marking.ts';
import type { MessageView, SessionView } from '../byoa/app.ts';
import {
  buildHandoffMessage,
  buildHandoffPrompt,
  extractThreadReply,
  maskReviewState,
  openHandoff,
  recordHandoff,
} from '../handoff.ts';
import { describeCutShort, describeDelivery, describeHost, describeWorkspace } from '../text.ts';
import { describeSessionStatus } from './connections.ts';
import type { AgentListener } from './listener.ts';

/** What a message is about. It is stored with the message and never sent. */
const contextSchema = z.object({ handoff: z.string(), folder: z.string().nullable(), threads: z.array(z.string()) });
type DeliveryContext = z.infer<typeof contextSchema>;

interface Delivery extends DeliveryContext {
  readonly message: MessageView;
}

/** A long reply is stored as several comments. The limit counts UTF-16 units, and a character can take two. */
const REPLY_PART = new RegExp(`\\S.{0,${MAX_COMMENT_LENGTH / 2 - 1}}`, 'gsu');

/** Tracks the comments that are with an agent, and stores its replies. */
export class Deliveries {
  private readonly storing = new Map<string, Promise<void>>();

  constructor(
    private readonly services: SharedServices,
    private readonly listener: AgentListener,
    private readonly sync: StoreSync,
  ) {}

  /** Returns a thread's deliveries, oldest first. */
  list(thread: string): Delivery[] {
    return this.listAll().filter(({ threads }) => threads.includes(thread));
  }

  findLiveReplies(thread: PlacedThread): LiveReplies {
    const unstored = this.list(thread.id).filter(({ message }) => !thread.comments.some(({ id }) => id === message.id));
    const comments = unstored.map(({ message, threads }) => {
      const reply = extractThreadReply(thread.id, threads, message);
      const state = describeDelivery(message);
      const author = { name: describeWriter({ agent: describeHost(message.host) }) };
      const label = reply ? state : undefined;
      return {
        id: message.id,
        mode: vscode.CommentMode.Preview,
        author,
        body: reply ? inertProse(reply) : state,
        label,
      };
    });
    return { status: toStatus(unstored.at(-1)?.message), comments };
  }

  /** A reply that cannot be stored stays in view with its message, and is tried again when the window reloads. */
  storeEndedReplies(): void {
    for (const delivery of this.listAll()) {
      const { id, ending, reply } = delivery.message;
      if (!ending || this.storing.has(id)) continue;
      // An ending with no reply stays in view until it is dismissed.
      if (reply.trim() === '') continue;
      const storing = this.storeReply(delivery).catch((error: unknown) => {
        void vscode.window.showErrorMessage(inertLabel(`The agent's reply could not be saved. ${errorMessage(error)}`));
      });
      this.storing.set(id, storing);
    }
  }

  /** Resolves once every reply that has ended is in its thread, or its failure has been reported. */
  async waitUntilStored(): Promise<void> {
    await Promise.all(this.storing.values());
  }

  private listAll(): Delivery[] {
    return (this.listener.app?.messages() ?? []).flatMap((message) => {
      const context = contextSchema.safeParse(message.context).data;
      return context ? { ...context, message } : [];
    });
  }

  private async storeReply({ message, handoff, folder, threads }: Delivery): Promise<void> {
    const { reviews, hosts } = this.services;
    const store = reviews.current?.state.threads.some(({ id }) => threads.includes(id))
      ? reviews.current.store
      : (await openHandoff(handoff, { folder, skipFolding: true }, hosts.for(folder))).store;
    const writer = { agent: describeHost(message.host), cutShort: describeCutShort(message) };
    for (const thread of threads) {
      const parts = extractThreadReply(thread, threads, message).match(REPLY_PART) ?? [];
      for (const [index, part] of parts.entries()) {
        await store.reply(thread, part, writer, index > 0 ? `${message.id}-${index}` : message.id);
      }
    }
    if (reviews.current) await this.sync.reload(reviews.current);
    await this.listener.app?.dismiss(message.id);
    this.storing.delete(message.id);
  }
}

function toStatus(message: MessageView | undefined): LiveReplies['status'] {
  if (!message) return 'here';
  if (message.ending) return 'ended';
  if (!message.canStop || message.phase === 'stopping') return 'unstoppable';
  return message.phase === 'running' ? 'running' : 'waiting';
}

type Recipient = SessionView | 'clipboard';

/** Sends comments to a running agent. Only the user's own command leads here. */
export class CommentSender {
  /** The threads of a command that has not finished, so that a second press sends nothing twice. */
  private readonly sending = new Set<string>();

  constructor(
    private readonly listener: AgentListener,
    private readonly deliveries: Deliveries,
    private readonly hosts: Hosts,
  ) {}

  async sendAll(review: Review): Promise<void> {
    // Other people's threads go to an agent only one by one, or once the reviewer has answered them.
    const own = review.state.threads.filter(({ comments }) => comments.some(({ author }) => author === undefined));
    const unsent = requireOpenThreads({ ...review.state, threads: own }).filter(({ id }) => !this.isWithAgent(id));
    if (unsent.length === 0) refuse('Every open comment is with an agent already.');
    await this.dispatch(review, unsent, () => this.pickRecipient(review));
  }

  async send(review: Review, thread: PlacedThread): Promise<void> {
    if (this.isWithAgent(thread.id))
      refuse('This comment is with an agent. Wait for its reply, or stop or withdraw it.');
    await this.dispatch(review, [thread], () => this.pickRecipient(review));
  }

  /** The comments that were sent along with this one go too, if they are still open. */
  async sendElsewhere(review: Review, thread: PlacedThread): Promise<void> {
    const { message, threads: sent } =
      this.deliveries.list(thread.id).at(-1) ?? refuse('This comment is not with an agent.');
    const goesToo = ({ id, resolved }: PlacedThread): boolean => id === thread.id || (!resolved && sent.includes(id));
    await this.dispatch(review, review.state.threads.filter(goesToo), async () => {
      const recipient = await this.pickRecipient(review, message.sessionId);
      if (recipient && message.canStop) await this.stop(thread);
      return recipient;
    });
  }

  /** Withdraws what still waits, stops what runs, and clears away what has ended with nothing to keep. */
  async stop(thread: PlacedThread): Promise<void> {
    for (const { message } of this.deliveries.list(thread.id)) {
      if (message.ending || message.phase === 'stopping') continue;
      if (!message.canStop) refuse('This agent cannot be stopped from here. Stop it in its own window.');
      await this.listener.app?.stop(message.id);
    }
    await this.dismissEmptyEndings(thread);
  }

  private async dispatch(
    review: Review,
    threads: readonly PlacedThread[],
    choose: () => Promise<Recipient | undefined>,
  ): Promise<void> {
    for (const { id } of threads) this.sending.add(id);
    try {
      const recipient = await choose();
      if (recipient) await this.deliver(review, threads, recipient);
    } finally {
      for (const { id } of threads) this.sending.delete(id);
    }
  }

  private async deliver(review: Review, threads: readonly PlacedThread[], recipient: Recipient): Promise<void> {
    const { folder, reading } = review;
    const host = this.hosts.for(folder);
    const neverSend = readNeverSend(folder);
    const sent = threads.map(({ id }) => id);
    const handoff = await recordHandoff(reading, { threads, neverSend }, host);
    const { app, account: from } = this.listener;
    if (recipient === 'clipboard' || !app) {
      const state = await maskReviewState(review, { sent, neverSend }, host);
      await vscode.env.clipboard.writeText(buildHandoffPrompt(handoff, reading, state));
      void this.announceCopied(threads.length);
      return;
    }
    const context: DeliveryContext = { handoff, folder, threads: sent };
    await app.send(recipient.id, { text: buildHandoffMessage(handoff, threads), from, kind: 'task', context });
    for (const thread of threads) await this.dismissEmptyEndings(thread);
  }

  /** Asks the user, unless there is only one live session and it is in this repository. */
  private async pickRecipient({ folder }: Review, except?: string): Promise<Recipient | undefined> {
    const live = this.listLiveSessions().filter(({ id }) => id !== except);
    if (live.length === 0) return 'clipboard';
    const isHere = ({ workspace }: SessionView): boolean =>
      folder !== null && (workspace.path ? workspace.path === folder : workspace.folderName === path.basename(folder));
    const [only] = live;
    if (only && live.length === 1 && except === undefined && isHere(only)) return only;
    const items = live
      .sort((a, b) => Number(isHere(b)) - Number(isHere(a)) || b.startedAt - a.startedAt)
      .map((session) => ({
        label: inertLabel(`${describeHost(session.host)} in ${describeWorkspace(session)}`),
        description: inertLabel(describeSessionStatus(session)),
        recipient: session,
      }));
    const copy = { label: 'Copy a prompt instead', recipient: 'clipboard' as const };
    return (await vscode.window.showQuickPick([...items, copy], { placeHolder: 'Which agent session?' }))?.recipient;
  }

  private listLiveSessions(): SessionView[] {
    return this.listener.connections.flatMap(({ sessions }) => sessions).filter(({ state }) => state !== 'gone');
  }

  private isWithAgent(thread: string): boolean {
    return this.sending.has(thread) || this.deliveries.list(thread).some(({ message }) => !message.ending);
  }

  private async dismissEmptyEndings({ id }: PlacedThread): Promise<void> {
    for (const { message } of this.deliveries.list(id)) {
      if (message.ending && message.reply.trim() === '') await this.listener.app?.dismiss(message.id);
    }
  }

  private async announceCopied(amount: number): Promise<void> {
    const { problem, connections } = this.listener;
    const isConnected = connections.length > 0;
    const why = problem ?? (isConnected && this.listLiveSessions().length === 0 && 'No agent session is running.');
    const message = `A prompt with ${count(amount, 'comment')} is on the clipboard, to paste into any agent.`;
    const offers = isConnected || problem ? [] : ['Connect an Agent'];
    if (await vscode.window.showInformationMessage(inertLabel([why, message].filter(Boolean).join(' ')), ...offers))
      await vscode.commands.executeCommand('abridge.connectAgent');
  }
}
