// One message to an agent, from waiting to its end, and the reply that its events add up to.
import { sumBy } from '../../../core/common/collections.ts';
import { LIMITS, type MessageEnding, type MessageView } from './api.ts';
import type { AgentSession } from './sessions.ts';
import type { StoredMessage, StoredReply } from './store.ts';
import type { TurnEvent } from './wire.ts';

export class OutgoingMessage {
  readonly id: string;
  readonly reply: ReplyAssembler;
  // Neither is stored: after a reload the command is repeated, and a connector acts on it once.
  offeredAt: number | undefined;
  interruptedAt: number | undefined;

  constructor(readonly stored: StoredMessage) {
    this.id = stored.command.message_id;
    this.reply = new ReplyAssembler(stored.reply);
  }

  get phase(): MessageView['phase'] {
    const { reply, stopping, handed } = this.stored;
    if (reply.ending) return 'ended';
    if (stopping) return 'stopping';
    if (reply.progress !== 'none') return reply.progress;
    return handed ? 'handed' : 'waiting';
  }

  /** A message that has not started can be taken back even from an agent that cannot interrupt. */
  canStop(session: AgentSession | undefined): boolean {
    if (this.phase === 'running') return session?.declared.capabilities.interrupt ?? true;
    return this.phase !== 'ended' && this.phase !== 'stopping';
  }

  view(session: AgentSession | undefined): MessageView {
    const { sessionId, host, sentAt, context, reply } = this.stored;
    return {
      id: this.id,
      sessionId,
      host,
      sentAt,
      context,
      phase: this.phase,
      sessionState: session?.state ?? 'gone',
      canStop: this.canStop(session),
      reply: reply.text,
      incomplete: reply.hasGap || reply.inDoubt,
      tool: reply.tool,
      ending: reply.ending,
    };
  }
}

const ENDINGS: ReadonlySet<TurnEvent['type']> = new Set(['done', 'error', 'interrupted', 'withdrawn']);

export function emptyReply(): StoredReply {
  return { progress: 'none', text: '', nextSeq: 0, eventCount: 0, early: [], hasGap: false, inDoubt: false };
}

/** Puts one message's events in order, and applies them to `stored` in place. */
class ReplyAssembler {
  private textBytes: number;
  /** The sequence number that the connector was last asked to resend from. */
  private resendRequestedFrom: number | undefined;

  constructor(private readonly stored: StoredReply) {
    this.textBytes = Buffer.byteLength(stored.text);
  }

  get hasEvents(): boolean {
    return this.stored.nextSeq > 0 || this.stored.early.length > 0;
  }

  /** Returns the number to resend from, if some of the events cannot be taken yet. */
  receive(events: readonly TurnEvent[]): number | undefined {
    const { stored } = this;
    for (const event of events.toSorted((a, b) => a.seq - b.seq)) {
      if (stored.ending || event.seq < stored.nextSeq || stored.early.some(({ seq }) => seq === event.seq)) continue;
      const needsResend = event.seq > stored.nextSeq && (stored.inDoubt || !this.hasRoomFor(event));
      // A resend is requested only once, or a connector that no longer has the events would be refused for ever.
      if (needsResend && this.resendRequestedFrom !== stored.nextSeq) {
        this.resendRequestedFrom = stored.nextSeq;
        return stored.nextSeq;
      }
      stored.early.push(event);
      stored.early.sort((a, b) => a.seq - b.seq);
      this.advance(needsResend || ENDINGS.has(event.type) ? event.seq : 0);
    }
    return undefined;
  }

  /** Ends the reply without an ending from the agent. Events that arrived early are kept. */
  cutOff(ending: MessageEnding): void {
    const { stored } = this;
    this.advance(Infinity);
    if (stored.ending) return;
    stored.hasGap ||= stored.progress === 'running';
    this.end(ending);
  }

  private hasRoomFor(event: TurnEvent): boolean {
    const { early, nextSeq } = this.stored;
    if (event.seq - nextSeq > LIMITS.eventsAhead) return false;
    return ENDINGS.has(event.type) || sumBy([...early, event], countTextBytes) <= LIMITS.earlyBytes;
  }

  /** Applies the events whose turn has come, stepping over any gaps before `skipTo`. */
  private advance(skipTo: number): void {
    const { stored } = this;
    while (stored.early[0] && stored.early[0].seq <= Math.max(stored.nextSeq, skipTo)) {
      const event = stored.early[0];
      stored.early.shift();
      stored.hasGap ||= event.seq > stored.nextSeq;
      stored.inDoubt = false;
      stored.nextSeq = event.seq + 1;
      this.apply(event);
    }
  }

  private apply(event: TurnEvent): void {
    const { stored } = this;
    this.textBytes += countTextBytes(event);
    const isEnding = ENDINGS.has(event.type);
    if (!isEnding) stored.eventCount++;
    if (!isEnding && (stored.eventCount > LIMITS.eventsPerMessage || this.textBytes > LIMITS.replyBytes)) {
      stored.hasGap = true;
      return this.end({ type: 'gone', reason: 'continues_in_terminal' });
    }
    switch (event.type) {
      case 'queued':
        if (stored.progress === 'none') stored.progress = 'queued';
        return;
      case 'started':
      case 'delta':
      case 'tool':
        stored.progress = 'running';
        if (event.type === 'delta') stored.text += event.text;
        if (event.type === 'tool') stored.tool = event.title;
        return;
      case 'done':
        return this.end({ type: 'done' });
      case 'error':
      case 'interrupted':
      case 'withdrawn':
        return this.end({ type: event.type, ...(event.reason && { reason: event.reason }) });
    }
  }

  private end(ending: MessageEnding): void {
    Object.assign(this.stored, { ending, early: [], tool: undefined });
  }
}

function countTextBytes(event: TurnEvent): number {
  return event.type === 'delta' ? Buffer.byteLength(event.text) : 0;
}
