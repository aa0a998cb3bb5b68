// Every message that has not been dismissed: checking it, offering it, taking its events, stopping it and giving up on it.
import { randomBytes } from 'node:crypto';
import { groupBy } from '../../../core/common/collections.ts';
import { errorMessage, Refusal, refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import {
  KIB,
  LIMITS,
  type ByoaTiming,
  type MessageDraft,
  type MessageEnding,
  type MessageView,
  type StopOutcome,
} from './api.ts';
import { emptyReply, OutgoingMessage } from './message.ts';
import type { AgentSession, SessionRegistry } from './sessions.ts';
import type { ByoaStore, StoredMessage } from './store.ts';
import {
  displayNameSchema,
  MAX_WIRE_MESSAGE_LENGTH,
  type MessageCommand,
  type Registration,
  type TurnEvent,
  type WireCommand,
} from './wire.ts';

export class Outbox {
  /** The messages, in the order of sending. */
  private readonly byId = new Map<string, OutgoingMessage>();
  private readonly startedAt: number;

  constructor(
    private readonly sessions: SessionRegistry,
    private readonly store: ByoaStore,
    private readonly timing: ByoaTiming,
    private readonly onChange: () => void,
  ) {
    this.startedAt = timing.now();
  }

  restore(messages: StoredMessage[], afterKill: boolean, isPaired: (connectionId: string) => boolean): void {
    for (const stored of messages) this.byId.set(stored.command.message_id, new OutgoingMessage(stored));
    for (const message of this.listOpen()) {
      const { connectionId, reply } = message.stored;
      if (!isPaired(connectionId)) this.end(message, { type: 'gone', reason: 'disconnected' });
      else if (afterKill && reply.progress === 'running') {
        reply.inDoubt = true;
        this.save(message);
      }
    }
  }

  views(): MessageView[] {
    return [...this.byId.values()].map((message) => message.view(this.findSession(message)));
  }

  add(sessionId: string, draft: MessageDraft): OutgoingMessage {
    const session = this.sessions.get(sessionId);
    if (!session) refuse('That agent session is no longer connected. Choose another.');
    const command = buildCommand(draft, session.declared.capabilities);
    if (this.byId.has(command.message_id)) refuse(`Message ${command.message_id} has already been sent.`);
    if (this.listOpen(sessionId).length >= LIMITS.openMessagesPerSession)
      throw new Refusal('budget_exhausted', 'Too many messages wait for this agent. Withdraw one, or let it catch up.');
    if (this.byId.size >= LIMITS.messages)
      throw new Refusal('budget_exhausted', `${LIMITS.messages} messages to agents are kept. Dismiss some first.`);
    const message = new OutgoingMessage({
      position: ([...this.byId.values()].at(-1)?.stored.position ?? 0) + 1,
      connectionId: session.connectionId,
      sessionId,
      host: session.declared.host,
      sentAt: this.timing.now(),
      context: toStorableContext(draft.context),
      command,
      handed: false,
      stopping: false,
      reply: emptyReply(),
    });
    this.byId.set(message.id, message);
    this.save(message);
    this.offer(session);
    return message;
  }

  /** Answers the session's held poll, if it has one and anything is due. */
  offer(session: AgentSession): void {
    if (!session.isHolding) return;
    const now = this.timing.now();
    const messages: WireCommand[] = [];
    const interrupts: WireCommand[] = [];
    for (const message of this.listOpen(session.id)) {
      if (message.stored.stopping) {
        if (message.interruptedAt === undefined) interrupts.push({ type: 'interrupt', message_id: message.id });
        message.interruptedAt ??= now;
      } else if (!message.reply.hasEvents && now - (message.offeredAt ?? -Infinity) >= this.timing.reofferMs) {
        messages.push(message.stored.command);
        message.offeredAt = now;
        if (!message.stored.handed) this.save(message, { handed: true });
      }
    }
    if (messages.length + interrupts.length > 0) session.answer([...messages, ...interrupts]);
  }

  /** Takes the events that it can, and returns the first message whose events must be sent again. */
  receive(session: AgentSession, events: readonly TurnEvent[]): { message_id: string; expected: number } | undefined {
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
      this.save(message, { handed: true }, isMidStream ? 'later' : 'now');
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
    const session = this.findSession(message);
    if (!message.canStop(session)) {
      const problem = 'This agent cannot be interrupted from here. Stop it in its terminal.';
      throw new Refusal('capability_unavailable', problem);
    }
    this.save(message, { stopping: true });
    if (session) this.offer(session);
    return 'interrupt_sent';
  }

  dismiss(id: string): void {
    if (!this.byId.delete(id)) return;
    this.store.removeMessage(id);
    this.onChange();
  }

  endConnection(connectionId: string): void {
    for (const message of this.listOpen())
      if (message.stored.connectionId === connectionId) this.end(message, { type: 'gone', reason: 'disconnected' });
  }

  sweep(): void {
    const now = this.timing.now();
    for (const message of this.listOpen()) {
      if (!message.stored.handed) continue;
      const session = this.findSession(message);
      // After a reload a session has the usual time to come back.
      if (session ? session.state === 'gone' : now - this.startedAt >= this.timing.goneAfterMs)
        this.end(message, { type: 'gone', reason: 'stopped_polling' });
      // A connector that never got a message will never answer its interrupt.
      else if (!message.reply.hasEvents && now - (message.interruptedAt ?? Infinity) >= this.timing.reofferMs)
        this.end(message, { type: 'gone', reason: 'no_answer' });
    }
    for (const session of this.sessions.all()) this.offer(session);
  }

  private listOpen(sessionId?: string): OutgoingMessage[] {
    return [...this.byId.values()].filter(
      ({ phase, stored }) => phase !== 'ended' && (sessionId === undefined || stored.sessionId === sessionId),
    );
  }

  private findSession(message: OutgoingMessage): AgentSession | undefined {
    return this.sessions.get(message.stored.sessionId);
  }

  private end(message: OutgoingMessage, ending: MessageEnding): void {
    message.reply.cutOff(ending);
    this.save(message);
  }

  private save(message: OutgoingMessage, changes: Partial<StoredMessage> = {}, when: 'now' | 'later' = 'now'): void {
    Object.assign(message.stored, changes);
    this.store.saveMessage(message.stored, when);
    this.onChange();
  }
}

/** Checks a draft against the wire's limits and what the session declared. */
function buildCommand(draft: MessageDraft, capabilities: Registration['capabilities']): MessageCommand {
  const { id = `msg_${randomBytes(12).toString('hex')}`, text, from, kind = 'chat', set = {} } = draft;
  if (!/^[\w-]{1,128}$/.test(id)) refuse('A message id has up to 128 letters, digits, "_" and "-".');
  if (text.trim() === '') refuse('The message is empty.');
  if (text.length > MAX_WIRE_MESSAGE_LENGTH)
    refuse(`The message is over ${count(MAX_WIRE_MESSAGE_LENGTH, 'character')}. Shorten it.`);
  if (text.startsWith('/')) refuse('Agents refuse a message that begins with "/". Begin it with a word.');
  if (!displayNameSchema.safeParse(from).success)
    refuse("The sender's name must be one line of 1 to 255 visible characters.");
  if (draft.interruptFirst && !capabilities.interrupt)
    throw new Refusal('capability_unavailable', 'This agent cannot be interrupted. Send the message to wait its turn.');
  for (const [settingId, value] of Object.entries(set)) {
    const setting = capabilities.settings.find((each) => each.id === settingId);
    if (!setting) refuse(`This agent has no setting "${settingId}".`);
    if (!setting.choices.some((choice) => choice.value === value))
      refuse(`This agent does not offer "${value}" for ${setting.name}.`);
  }
  return {
    type: 'message',
    message_id: id,
    kind,
    from: { display_name: from },
    text,
    interrupt_first: draft.interruptFirst ?? false,
    stream: capabilities.stream,
    ...(Object.keys(set).length > 0 && { set: { ...set } }),
  };
}

/** Returns a copy of the context as it will be after a reload. */
function toStorableContext(context: unknown): unknown {
  let json: string | undefined;
  try {
    json = JSON.stringify(context);
  } catch (error) {
    refuse(`The message's context cannot be stored: ${errorMessage(error)}`);
  }
  if (json === undefined) return undefined;
  if (Buffer.byteLength(json) > LIMITS.contextBytes)
    refuse(`The message's context is over ${LIMITS.contextBytes / KIB} KiB. Select less.`);
  return JSON.parse(json);
}
