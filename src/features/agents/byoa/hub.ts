// The app's state, which the routes and the editor both act on.
import type { AppOptions } from './api.ts';
import { Connections } from './connections.ts';
import type { Timing } from './limits.ts';
import { Outbox } from './outbox.ts';
import { Pairing } from './pairing.ts';
import type { HeldPort } from './port.ts';
import { Sessions } from './sessions.ts';
import { Store } from './store.ts';

export class Hub {
  readonly pairing: Pairing;
  readonly sessions: Sessions;
  readonly outbox: Outbox;
  isClosed = false;
  private readonly sweeper: NodeJS.Timeout;

  static async load(options: AppOptions, timing: Timing, held: HeldPort, onChange: () => void): Promise<Hub> {
    const store = new Store(options.folder, held.port, timing.saveEveryMs, (problem) => options.onProblem(problem));
    const messages = await store.loadMessages();
    const connections = new Connections(await store.loadConnections(), store, timing.now, onChange);
    const hub = new Hub(options, timing, store, connections, onChange);
    hub.outbox.restore(messages, held.afterKill, (id) => connections.has(id));
    await hub.saved();
    return hub;
  }

  private constructor(
    readonly options: AppOptions,
    readonly timing: Timing,
    private readonly store: Store,
    readonly connections: Connections,
    onChange: () => void,
  ) {
    this.pairing = new Pairing(options, timing);
    this.sessions = new Sessions(timing, onChange);
    this.outbox = new Outbox(this.sessions, store, timing, onChange);
    this.sweeper = setInterval(() => {
      this.sessions.sweep();
      this.outbox.sweep();
    }, timing.sweepMs).unref();
  }

  /** Settles when every change is on disk, but for the latest text of replies in mid-stream. */
  saved(): Promise<void> {
    return this.store.writes.settled();
  }

  revoke(connectionId: string): void {
    if (!this.connections.has(connectionId)) return;
    this.connections.remove(connectionId);
    this.outbox.endAllOf(connectionId);
    for (const session of this.sessions.under(connectionId)) this.sessions.forget(session);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.sweeper);
    this.pairing.close();
    for (const session of this.sessions.all()) this.sessions.forget(session);
    this.connections.saveLastSeen();
    await this.saved();
    await this.store.writes.flush();
  }
}
