// The app side of BYOA 0.1 for one workspace. It knows nothing of the editor.
import path from 'node:path';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import type { AppOptions, ConnectionView, Draft, MessageView, StopOutcome } from './api.ts';
import { Changes } from './changes.ts';
import { createServer, type Answer, type Call } from './http.ts';
import { Hub } from './hub.ts';
import { timingWith } from './limits.ts';
import { holdPort, stopListening, type HeldPort } from './port.ts';
import { closing, Routes } from './routes.ts';
import { displayName } from './wire.ts';

export type * from './api.ts';
export type { Timing } from './limits.ts';
export { PortTaken } from './port.ts';
export { isSetUp } from './state.ts';

export class ByoaApp {
  readonly origin: string;
  private closed: Promise<void> | undefined;

  static async start(options: AppOptions): Promise<ByoaApp> {
    checkNames(options);
    const timing = timingWith(options.timing);
    const onProblem = (message: string): void => options.onProblem(message);
    const changes = new Changes(onProblem);

    // The folder is current only once the port is held, so early requests wait for it: a wrong 401 stops a connector.
    let open: (routes: Routes | undefined) => void = () => undefined;
    const opened = new Promise<Routes | undefined>((resolve) => (open = resolve));
    const answer = async (call: Call): Promise<Answer> => {
      const routes = await opened;
      if (!routes) throw closing();
      return routes.answer(call);
    };
    let held: HeldPort | undefined;
    try {
      held = await holdPort({
        folder: path.resolve(options.folder),
        newPort: options.newPort ?? false,
        waitMs: timing.portWaitMs,
        createServer: () => createServer(timing, answer, onProblem),
        onProblem,
      });
      const hub = await Hub.load(options, timing, held, () => changes.announce());
      open(new Routes(hub));
      return new ByoaApp(hub, held, changes);
    } catch (error) {
      open(undefined);
      if (held) await stopListening(held.server);
      throw error;
    }
  }

  private constructor(
    private readonly hub: Hub,
    private readonly held: HeldPort,
    private readonly changes: Changes,
  ) {
    this.origin = `http://127.0.0.1:${held.port}`;
  }

  connections(): ConnectionView[] {
    return this.hub.connections.all().map(({ id, host, machineName, createdAt, lastSeenAt }) => {
      const sessions = this.hub.sessions.under(id).map((session) => session.view());
      return { id, host, machineName, createdAt, lastSeenAt, sessions };
    });
  }

  /** In the order of sending. Those that have ended stay until they are dismissed. */
  messages(): MessageView[] {
    return this.hub.outbox.views();
  }

  /** Only for a person's own action, and with only their own words and ids. */
  async send(sessionId: string, draft: Draft): Promise<MessageView> {
    const message = await this.change(() => this.hub.outbox.add(sessionId, draft));
    return message.view(this.hub.sessions.get(sessionId));
  }

  stop(messageId: string): Promise<StopOutcome> {
    return this.change(() => this.hub.outbox.stop(messageId));
  }

  /** Forgets a message in any phase. An agent that already has it is not stopped. */
  dismiss(messageId: string): Promise<void> {
    return this.change(() => this.hub.outbox.dismiss(messageId));
  }

  disconnect(connectionId: string): Promise<void> {
    return this.change(() => this.hub.revoke(connectionId));
  }

  onDidChange(listener: () => void): { dispose(): void } {
    return this.changes.listen(listener);
  }

  /** Frees the port and keeps everything. */
  close(): Promise<void> {
    return (this.closed ??= this.shutDown(true));
  }

  /** Revokes every connection and closes. The port stays remembered. */
  async turnOff(): Promise<void> {
    this.refuseIfClosed();
    for (const { id } of this.hub.connections.all()) this.hub.revoke(id);
    await (this.closed = this.shutDown(false));
  }

  private async change<T>(act: () => T): Promise<T> {
    this.refuseIfClosed();
    const result = act();
    await this.hub.saved();
    return result;
  }

  /** Another window may have the folder by now. */
  private refuseIfClosed(): void {
    if (this.closed) throw new Refusal('capability_unavailable', 'This window no longer listens for agents.');
  }

  /** The port goes last, as it is the right to write. */
  private async shutDown(staysOn: boolean): Promise<void> {
    try {
      await this.hub.close();
      await this.held.leave(staysOn);
    } catch (error) {
      this.hub.options.onProblem(`The state of agent connections could not be written: ${errorMessage(error)}`);
    } finally {
      await stopListening(this.held.server);
    }
  }
}

/** A connector would turn these down, with an error that the editor never sees. */
function checkNames({ app, account }: AppOptions): void {
  if (!/^[a-z0-9][\w.-]{0,63}$/i.test(app.id))
    throw new Refusal('invalid_request', 'An app id has up to 64 letters, digits, ".", "_" and "-".');
  if (!displayName.safeParse(app.name).success || !displayName.nullable().safeParse(account).success)
    throw new Refusal('invalid_request', 'An app or account name must be one line of 1 to 255 visible characters.');
}
