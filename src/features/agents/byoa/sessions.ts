// The registry of sessions. It is not stored: after a reload a 404 makes each connector register again.
import { LIMITS, type Timing } from './limits.ts';
import { Session, sessionIdOf } from './session.ts';
import type { Connection } from './store.ts';
import { sessionNotFound, tooMany, WireError, type Presence, type Registration } from './wire.ts';

export class Sessions {
  private readonly byId = new Map<string, Session>();

  constructor(
    private readonly timing: Timing,
    private readonly onChange: () => void,
  ) {}

  all(): Session[] {
    return [...this.byId.values()];
  }

  get(id: string): Session | undefined {
    return this.byId.get(id);
  }

  under(connectionId: string): Session[] {
    return this.all().filter((session) => session.connectionId === connectionId);
  }

  /** Another connection's session gets the same answer as an unknown one. */
  ownedBy(connection: Connection, id: string): Session {
    const session = this.byId.get(id);
    if (session?.connectionId !== connection.id) throw sessionNotFound();
    return session;
  }

  register(connection: Connection, declared: Registration): Session {
    if (declared.host !== connection.host)
      throw new WireError(422, 'validation_error', 'host: must be the host that was paired');
    const id = sessionIdOf(connection.id, declared.host_session_id);
    if (!this.byId.has(id)) this.makeRoom(connection.id);
    const session = this.byId.get(id) ?? new Session(id, connection.id, declared, this.timing);
    session.declare(declared);
    this.byId.set(id, session);
    this.onChange();
    return session;
  }

  report(session: Session, presence: Presence): void {
    if (session.report(presence)) this.onChange();
  }

  forget(session: Session): void {
    session.answer([]);
    this.byId.delete(session.id);
    this.onChange();
  }

  sweep(): void {
    for (const session of this.all()) {
      if (session.silentMs >= this.timing.goneAfterMs + this.timing.forgetAfterMs) this.forget(session);
      else if (session.silentMs >= this.timing.goneAfterMs && session.state !== 'gone') {
        session.state = 'gone';
        this.onChange();
      }
    }
  }

  private makeRoom(connectionId: string): void {
    const sessions = this.under(connectionId);
    if (sessions.length < LIMITS.sessionsPerConnection) return;
    const [longestGone] = sessions.filter(({ state }) => state === 'gone').sort((a, b) => a.lastSeenAt - b.lastSeenAt);
    if (!longestGone) throw tooMany('too_many_sessions', 'This connection has too many live sessions.');
    this.forget(longestGone);
  }
}
