// Puts one message's events in order, and keeps what they add up to.
import { sumBy } from '../../../core/common/collections.ts';
import type { Ending } from './api.ts';
import { LIMITS } from './limits.ts';
import type { StoredReply } from './store.ts';
import type { TurnEvent } from './wire.ts';

const ENDINGS: ReadonlySet<TurnEvent['type']> = new Set(['done', 'error', 'interrupted', 'withdrawn']);

export function emptyReply(): StoredReply {
  return { progress: 'none', text: '', nextSeq: 0, eventCount: 0, early: [], hasGap: false, inDoubt: false };
}

export class Reply {
  private textBytes: number;
  /** The number that the connector was last asked to go back to. */
  private askedFor: number | undefined;

  /** It changes `stored` in place. */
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
      // Asked only once: a connector that no longer has the events would be refused for ever.
      if (needsResend && this.askedFor !== stored.nextSeq) return (this.askedFor = stored.nextSeq);
      stored.early.push(event);
      stored.early.sort((a, b) => a.seq - b.seq);
      this.advance(needsResend || ENDINGS.has(event.type) ? event.seq : 0);
    }
    return undefined;
  }

  /** Ends it without the agent's word. What had arrived early is kept. */
  cutOff(ending: Ending): void {
    const { stored } = this;
    this.advance(Infinity);
    if (stored.ending) return;
    stored.hasGap ||= stored.progress === 'running';
    this.end(ending);
  }

  private hasRoomFor(event: TurnEvent): boolean {
    const { early, nextSeq } = this.stored;
    if (event.seq - nextSeq > LIMITS.eventsAhead) return false;
    return ENDINGS.has(event.type) || sumBy([...early, event], textBytesOf) <= LIMITS.earlyBytes;
  }

  /** Applies the events whose turn has come, stepping over any gaps before `skipTo`. */
  private advance(skipTo: number): void {
    const { stored } = this;
    for (let [event] = stored.early; event && event.seq <= Math.max(stored.nextSeq, skipTo); [event] = stored.early) {
      stored.early.shift();
      stored.hasGap ||= event.seq > stored.nextSeq;
      stored.inDoubt = false;
      stored.nextSeq = event.seq + 1;
      this.apply(event);
    }
  }

  private apply(event: TurnEvent): void {
    const { stored } = this;
    this.textBytes += textBytesOf(event);
    if (
      !ENDINGS.has(event.type) &&
      (++stored.eventCount > LIMITS.eventsPerMessage || this.textBytes > LIMITS.replyBytes)
    ) {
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

  private end(ending: Ending): void {
    Object.assign(this.stored, { ending, early: [], tool: undefined });
  }
}

function textBytesOf(event: TurnEvent): number {
  return event.type === 'delta' ? Buffer.byteLength(event.text) : 0;
}
