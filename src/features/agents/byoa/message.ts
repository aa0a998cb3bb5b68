// One message, from waiting to its end.
import type { MessageView } from './api.ts';
import { Reply } from './reply.ts';
import type { Session } from './session.ts';
import type { StoredMessage } from './store.ts';

export class Message {
  readonly id: string;
  readonly reply: Reply;
  // Neither is stored: after a reload the command is repeated, and a connector acts on it once.
  offeredAt: number | undefined;
  interruptedAt: number | undefined;

  constructor(readonly stored: StoredMessage) {
    this.id = stored.command.message_id;
    this.reply = new Reply(stored.reply);
  }

  get phase(): MessageView['phase'] {
    const { reply, stopping, handed } = this.stored;
    if (reply.ending) return 'ended';
    if (stopping) return 'stopping';
    if (reply.progress !== 'none') return reply.progress;
    return handed ? 'handed' : 'waiting';
  }

  /** A message that has not started can be taken back even from an agent that cannot interrupt. */
  canStop(session: Session | undefined): boolean {
    if (this.phase === 'running') return session?.declared.capabilities.interrupt ?? true;
    return this.phase !== 'ended' && this.phase !== 'stopping';
  }

  view(session: Session | undefined): MessageView {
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
