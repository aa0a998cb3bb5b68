// The app's state, which the routes and the editor both act on.
import { errorMessage } from '../../../core/common/errors.ts';
import type { AppOptions, ByoaTiming } from './api.ts';
import { Outbox } from './outbox.ts';
import { Connections, Pairing } from './pairing.ts';
import type { HeldPort } from './port.ts';
import { SessionRegistry } from './sessions.ts';
import { ByoaStore, type PairedConnection } from './store.ts';

export class Hub {
  readonly changes: ChangeNotifier;
  readonly connections: Connections;
  readonly pairing: Pairing;
  readonly sessions: SessionRegistry;
  readonly outbox: Outbox;
  isClosed = false;
  private readonly sweeper: NodeJS.Timeout;

  static async load(options: AppOptions, timing: ByoaTiming, held: HeldPort): Promise<Hub> {
    const store = new ByoaStore(options.folder, held.port, timing.saveEveryMs, options.onProblem);
    const messages = await store.loadMessages();
    const hub = new Hub(options, timing, store, await store.loadConnections());
    hub.outbox.restore(messages, held.afterKill, (id) => hub.connections.has(id));
    await hub.saved();
    return hub;
  }

  private constructor(
    readonly options: AppOptions,
    readonly timing: ByoaTiming,
    private readonly store: ByoaStore,
    paired: PairedConnection[],
  ) {
    this.changes = new ChangeNotifier(options.onProblem);
    const onChange = (): void => this.changes.notify();
    this.connections = new Connections(paired, store, timing.now, onChange);
    this.pairing = new Pairing(options, timing);
    this.sessions = new SessionRegistry(timing, onChange);
    this.outbox = new Outbox(this.sessions, store, timing, onChange);
    this.sweeper = setInterval(() => {
      this.sessions.sweep();
      this.outbox.sweep();
    }, timing.sweepMs).unref();
  }

  /** Settles when every change is on disk, except for the latest text of replies that are still streaming. */
  saved(): Promise<void> {
    return this.store.writes.settled();
  }

  revoke(connectionId: string): void {
    if (!this.connections.has(connectionId)) return;
    this.connections.remove(connectionId);
    this.outbox.endConnection(connectionId);
    for (const session of this.sessions.ofConnection(connectionId)) this.sessions.forget(session);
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

/** Notifies listeners once after each step of work, so that they never see or disturb a half-made change. */
class ChangeNotifier {
  private readonly listeners = new Set<{ listener: () => void }>();
  private isDue = false;

  constructor(private readonly onProblem: (message: string) => void) {}

  listen(listener: () => void): { dispose(): void } {
    const entry = { listener };
    this.listeners.add(entry);
    return { dispose: () => this.listeners.delete(entry) };
  }

  notify(): void {
    if (this.isDue) return;
    this.isDue = true;
    queueMicrotask(() => {
      this.isDue = false;
      for (const { listener } of [...this.listeners]) {
        try {
          listener();
        } catch (error) {
          this.onProblem(`A change in an agent's state could not be shown: ${errorMessage(error)}`);
        }
      }
    });
  }
}
