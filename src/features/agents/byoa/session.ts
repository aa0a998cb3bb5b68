// One live conversation: what it declared, whether it is there, and its one held poll.
import { digest } from '../../../core/common/digest.ts';
import type { SessionView } from './api.ts';
import type { Timing } from './limits.ts';
import type { Command, Presence, Registration } from './wire.ts';

const HALF = 16;

/** The same after a reload. Its second half ties it to the connection, which is then checked without a registry. */
export function sessionIdOf(connectionId: string, hostSessionId: string): string {
  return tiedTo(connectionId, digest(connectionId, hostSessionId).slice(0, HALF));
}

export function isSessionOf(connectionId: string, sessionId: string): boolean {
  return sessionId === tiedTo(connectionId, sessionId.slice(-2 * HALF, -HALF));
}

function tiedTo(connectionId: string, name: string): string {
  return `ses_${name}${digest(connectionId, name).slice(0, HALF)}`;
}

export class Session {
  state: SessionView['state'] = 'ready';
  lastSeenAt: number;
  private reported: Pick<Presence, 'cause' | 'idle_since'> = {};
  private answerHeldPoll: ((commands: Command[]) => void) | undefined;

  constructor(
    readonly id: string,
    readonly connectionId: string,
    public declared: Registration,
    private readonly timing: Timing,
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

  /** Returns whether anything that the person sees has changed. */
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
  hold(hungUp: AbortSignal): Promise<Command[]> {
    this.answer([]);
    return new Promise((resolve) => {
      const release = (): void => this.answer([]);
      const timer = setTimeout(release, this.timing.holdMs);
      hungUp.addEventListener('abort', release);
      this.answerHeldPoll = (commands) => {
        clearTimeout(timer);
        hungUp.removeEventListener('abort', release);
        this.answerHeldPoll = undefined;
        this.lastSeenAt = this.timing.now();
        resolve(commands);
      };
      if (hungUp.aborted) release();
    });
  }

  answer(commands: Command[]): void {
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

  /** As the wire describes a session. */
  info(): Record<string, unknown> {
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
