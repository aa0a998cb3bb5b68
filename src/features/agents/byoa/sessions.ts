// Agents' live sessions. They are not stored: after a reload, a 404 makes each connector register again.
import { digest } from '../../../core/common/digest.ts';
import { LIMITS, type ByoaTiming, type SessionView } from './api.ts';
import type { PairedConnection } from './store.ts';
import { sessionNotFound, tooMany, WireError, type Presence, type Registration, type WireCommand } from './wire.ts';

const HALF_ID_LENGTH = 16;

/** An id's second half ties it to its connection, so that this needs no registry. */
export function isOwnSession(connectionId: string, sessionId: string): boolean {
  return sessionId === bindToConnection(connectionId, sessionId.slice(-2 * HALF_ID_LENGTH, -HALF_ID_LENGTH));
}

function bindToConnection(connectionId: string, name: string): string {
  return `ses_${name}${digest(connectionId, name).slice(0, HALF_ID_LENGTH)}`;
}

/** One live conversation: what it declared, whether it is present, and its one held poll. */
export class AgentSession {
  state: SessionView['state'] = 'ready';
  lastSeenAt: number;
  private reported: Pick<Presence, 'cause' | 'idle_since'> = {};
  private answerHeldPoll: ((commands: WireCommand[]) => void) | undefined;

  constructor(
    readonly id: string,
    readonly connectionId: string,
    public declared: Registration,
    private readonly timing: ByoaTiming,
  ) {
    this.lastSeenAt = timing.now();
  }

  get isHolding(): boolean {
    return this.answerHeldPoll !== undefined;
  }

  get silentMs(): number {
    return this.isHolding ? 0 : this.timing.now() - this.lastSeenAt;
  }

  declare(declared: Registration): void {
    this.declared = declared;
    this.lastSeenAt = this.timing.now();
    if (this.state === 'gone') this.state = 'ready';
  }

  /** Returns whether anything that the user sees has changed. */
  report({ state, settings, ...reported }: Presence): boolean {
    const { capabilities } = this.declared;
    const before = JSON.stringify([this.state, capabilities.settings]);
    this.state = state;
    this.reported = reported;
    this.lastSeenAt = this.timing.now();
    if (settings) capabilities.settings = settings;
    return before !== JSON.stringify([state, capabilities.settings]);
  }

  /** Waits for `answer`, the end of the hold, or the caller's hanging up. An older poll is released first. */
  hold(hangUpSignal: AbortSignal): Promise<WireCommand[]> {
    this.answer([]);
    return new Promise((resolve) => {
      const release = (): void => this.answer([]);
      const timer = setTimeout(release, this.timing.holdMs);
      hangUpSignal.addEventListener('abort', release);
      this.answerHeldPoll = (commands) => {
        clearTimeout(timer);
        hangUpSignal.removeEventListener('abort', release);
        this.answerHeldPoll = undefined;
        this.lastSeenAt = this.timing.now();
        resolve(commands);
      };
      if (hangUpSignal.aborted) release();
    });
  }

  answer(commands: WireCommand[]): void {
    this.answerHeldPoll?.(commands);
  }

  view(): SessionView {
    const { host, host_session_id: hostSessionId, workspace, capabilities } = this.declared;
    const { folder_name: folderName, path, git_remote: gitRemote, branch } = workspace;
    return {
      id: this.id,
      connectionId: this.connectionId,
      host,
      hostSessionId,
      workspace: {
        ...(folderName && { folderName }),
        ...(path && { path }),
        ...(gitRemote && { gitRemote }),
        ...(branch && { branch }),
      },
      state: this.state,
      startedAt: Date.parse(this.declared.started_at),
      lastSeenAt: this.lastSeenAt,
      canInterrupt: capabilities.interrupt,
      settings: capabilities.settings,
    };
  }

  /** Describes the session in the wire's form. */
  toWire(): Record<string, unknown> {
    const { host, workspace, started_at, capabilities } = this.declared;
    return {
      id: this.id,
      connection_id: this.connectionId,
      host,
      workspace,
      state: this.state,
      ...this.reported,
      started_at,
      last_seen_at: new Date(this.lastSeenAt).toISOString(),
      capabilities,
    };
  }
}

export class SessionRegistry {
  private readonly byId = new Map<string, AgentSession>();

  constructor(
    private readonly timing: ByoaTiming,
    private readonly onChange: () => void,
  ) {}

  all(): AgentSession[] {
    return [...this.byId.values()];
  }

  get(id: string): AgentSession | undefined {
    return this.byId.get(id);
  }

  ofConnection(connectionId: string): AgentSession[] {
    return this.all().filter((session) => session.connectionId === connectionId);
  }

  /** Another connection's session gets the same answer as an unknown one. */
  requireOwned(connection: PairedConnection, id: string): AgentSession {
    const session = this.byId.get(id);
    if (session?.connectionId !== connection.id) throw sessionNotFound();
    return session;
  }

  register(connection: PairedConnection, declared: Registration): AgentSession {
    if (declared.host !== connection.host)
      throw new WireError(422, 'validation_error', 'host: must be the host that was paired');
    // The id is the same after a reload.
    const id = bindToConnection(
      connection.id,
      digest(connection.id, declared.host_session_id).slice(0, HALF_ID_LENGTH),
    );
    if (!this.byId.has(id)) this.makeRoom(connection.id);
    const session = this.byId.get(id) ?? new AgentSession(id, connection.id, declared, this.timing);
    session.declare(declared);
    this.byId.set(id, session);
    this.onChange();
    return session;
  }

  report(session: AgentSession, presence: Presence): void {
    if (session.report(presence)) this.onChange();
  }

  forget(session: AgentSession): void {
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
    const sessions = this.ofConnection(connectionId);
    if (sessions.length < LIMITS.sessionsPerConnection) return;
    const [longestGone] = sessions.filter(({ state }) => state === 'gone').sort((a, b) => a.lastSeenAt - b.lastSeenAt);
    if (!longestGone) throw tooMany('too_many_sessions', 'This connection has too many live sessions.');
    this.forget(longestGone);
  }
}
