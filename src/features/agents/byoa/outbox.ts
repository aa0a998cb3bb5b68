// Every message that has not been dismissed: offering it, taking its events, stopping it and giving up on it.
import { groupBy } from '../../../core/common/collections.ts';
import { Refusal } from '../../../core/common/errors.ts';
import type { Draft, Ending, MessageView, StopOutcome } from './api.ts';
import { commandFor, storableContext } from './compose.ts';
import { LIMITS, type Timing } from './limits.ts';
import { Message } from './message.ts';
import { emptyReply } from './reply.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';
import type { Store, StoredMessage } from './store.ts';
import type { Command, TurnEvent } from './wire.ts';

export class Outbox {
  /** In the order of sending. */
  private readonly byId = new Map<string, Message>();
  private readonly startedAt: number;

  constructor(
    private readonly sessions: Sessions,
    private readonly store: Store,
    private readonly timing: Timing,
    private readonly onChange: () => void,
  ) {
    this.startedAt = timing.now();
  }

  restore(messages: StoredMessage[], afterKill: boolean, isPaired: (connectionId: string) => boolean): void {
    for (const stored of messages) this.byId.set(stored.command.message_id, new Message(stored));
    for (const message of this.open()) {
      const { connectionId, reply } = message.stored;
      if (!isPaired(connectionId)) this.end(message, { type: 'gone', reason: 'disconnected' });
      else if (afterKill && reply.progress === 'running') {
        reply.inDoubt = true;
        this.changed(message);
      }
    }
  }

  views(): MessageView[] {
    return [...this.byId.values()].map((message) => message.view(this.sessionOf(message)));
  }

  add(sessionId: string, draft: Draft): Message {
    const session = this.sessions.get(sessionId);
    if (!session) throw new Refusal('invalid_request', 'That agent session is no longer connected. Choose another.');
    const command = commandFor(draft, session.declared.capabilities);
    if (this.byId.has(command.message_id))
      throw new Refusal('invalid_request', `Message ${command.message_id} has already been sent.`);
    if (this.open(sessionId).length >= LIMITS.openMessagesPerSession)
      throw new Refusal('budget_exhausted', 'Too many messages wait for this agent. Withdraw one, or let it catch up.');
    if (this.byId.size >= LIMITS.messages)
      throw new Refusal('budget_exhausted', `${LIMITS.messages} messages to agents are kept. Dismiss some first.`);
    const message = new Message({
      position: ([...this.byId.values()].at(-1)?.stored.position ?? 0) + 1,
      connectionId: session.connectionId,
      sessionId,
      host: session.declared.host,
      sentAt: this.timing.now(),
      context: storableContext(draft.context),
      command,
      handed: false,
      stopping: false,
      reply: emptyReply(),
    });
    this.byId.set(message.id, message);
    this.changed(message);
    this.offer(session);
    return message;
  }

  /** Answers the session's held poll, if it has one and anything is due. */
  offer(session: Session): void {
    if (!session.isHolding) return;
    const now = this.timing.now();
    const messages: Command[] = [];
    const interrupts: Command[] = [];
    for (const message of this.open(session.id)) {
      if (message.stored.stopping) {
        if (message.interruptedAt === undefined) interrupts.push({ type: 'interrupt', message_id: message.id });
        message.interruptedAt ??= now;
      } else if (!message.reply.hasEvents && now - (message.offeredAt ?? -Infinity) >= this.timing.reofferMs) {
        messages.push(message.stored.command);
        message.offeredAt = now;
        if (!message.stored.handed) this.changed(message, { handed: true });
      }
    }
    if (messages.length + interrupts.length > 0) session.answer([...messages, ...interrupts]);
  }

  /** Takes what it can for every message, and names the first whose events must be sent again. */
  receive(session: Session, events: readonly TurnEvent[]): { message_id: string; expected: number } | undefined {
    let gap: { message_id: string; expected: number } | undefined;
    for (const [id, own] of groupBy(events, (event) => event.message_id)) {
      const message = this.byId.get(id);
      if (message?.stored.sessionId !== session.id || message.phase === 'ended') continue;
      const { reply } = message.stored;
      const before = { progress: reply.progress, nextSeq: reply.nextSeq, early: reply.early.length };
      const expected = message.reply.receive(own);
      if (expected !== undefined) gap ??= { message_id: id, expected };
      if (reply.nextSeq === before.nextSeq && reply.early.length === before.early) continue;
      const isMidStream = before.progress === 'running' && !reply.ending;
      this.changed(message, { handed: true }, isMidStream ? 'later' : 'now');
    }
    return gap;
  }

  stop(id: string): StopOutcome {
    const message = this.byId.get(id);
    if (!message || message.phase === 'ended') return 'already_finished';
    if (message.phase === 'stopping') return 'interrupt_sent';
    if (message.phase === 'waiting') {
      this.end(message, { type: 'withdrawn', reason: 'stopped' });
      return 'withdrawn';
    }
    const session = this.sessionOf(message);
    if (!message.canStop(session))
      throw new Refusal(
        'capability_unavailable',
        'This agent cannot be interrupted from here. Stop it in its terminal.',
      );
    this.changed(message, { stopping: true });
    if (session) this.offer(session);
    return 'interrupt_sent';
  }

  dismiss(id: string): void {
    if (!this.byId.delete(id)) return;
    this.store.removeMessage(id);
    this.onChange();
  }

  endAllOf(connectionId: string): void {
    for (const message of this.open())
      if (message.stored.connectionId === connectionId) this.end(message, { type: 'gone', reason: 'disconnected' });
  }

  sweep(): void {
    const now = this.timing.now();
    for (const message of this.open()) {
      if (!message.stored.handed) continue;
      const session = this.sessionOf(message);
      // After a reload a session has the usual time to come back.
      if (session ? session.state === 'gone' : now - this.startedAt >= this.timing.goneAfterMs)
        this.end(message, { type: 'gone', reason: 'stopped_polling' });
      // A connector that never got a message will never answer its interrupt.
      else if (!message.reply.hasEvents && now - (message.interruptedAt ?? Infinity) >= this.timing.reofferMs)
        this.end(message, { type: 'gone', reason: 'no_answer' });
    }
    for (const session of this.sessions.all()) this.offer(session);
  }

  private open(sessionId?: string): Message[] {
    return [...this.byId.values()].filter(
      ({ phase, stored }) => phase !== 'ended' && (sessionId === undefined || stored.sessionId === sessionId),
    );
  }

  private sessionOf(message: Message): Session | undefined {
    return this.sessions.get(message.stored.sessionId);
  }

  private end(message: Message, ending: Ending): void {
    message.reply.cutOff(ending);
    this.changed(message);
  }

  private changed(message: Message, changes: Partial<StoredMessage> = {}, when: 'now' | 'later' = 'now'): void {
    this.store.saveMessage(Object.assign(message.stored, changes), when);
    this.onChange();
  }
}
