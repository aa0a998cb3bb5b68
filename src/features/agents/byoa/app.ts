// The app side of BYOA 0.1 for one workspace. It knows nothing of the editor.
import path from 'node:path';
import { errorMessage, Refusal, refuse } from '../../../core/common/errors.ts';
import {
  resolveTiming,
  type AppOptions,
  type ConnectionView,
  type MessageDraft,
  type MessageView,
  type StopOutcome,
} from './api.ts';
import { createServer, type HttpRequest, type HttpResponse } from './http.ts';
import { Hub } from './hub.ts';
import { holdPort, stopListening, type HeldPort } from './port.ts';
import { Routes } from './routes.ts';
import { closingError, displayNameSchema } from './wire.ts';

export type * from './api.ts';
export { PortTaken } from './port.ts';

export class ByoaApp {
  readonly origin: string;
  private closed: Promise<void> | undefined;

  static async start(options: AppOptions): Promise<ByoaApp> {
    checkNames(options);
    const timing = resolveTiming(options.timing);
    const { onProblem } = options;

    // The folder is current only once the port is held, so early requests wait for it: a wrong 401 stops a connector.
    let open: (routes: Routes | undefined) => void = () => undefined;
    const opened = new Promise<Routes | undefined>((resolve) => {
      open = resolve;
    });
    const answer = async (request: HttpRequest): Promise<HttpResponse> => {
      const routes = await opened;
      if (!routes) throw closingError();
      return routes.answer(request);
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
      const hub = await Hub.load(options, timing, held);
      open(new Routes(hub));
      return new ByoaApp(hub, held);
    } catch (error) {
      open(undefined);
      if (held) await stopListening(held.server);
      throw error;
    }
  }

  private constructor(
    private readonly hub: Hub,
    private readonly held: HeldPort,
  ) {
    this.origin = `http://127.0.0.1:${held.port}`;
  }

  connections(): ConnectionView[] {
    return this.hub.connections.all().map(({ id, host, machineName, createdAt, lastSeenAt }) => {
      const sessions = this.hub.sessions.ofConnection(id).map((session) => session.view());
      return { id, host, machineName, createdAt, lastSeenAt, sessions };
    });
  }

  /** Lists the messages in the order of sending. Those that have ended stay until they are dismissed. */
  messages(): MessageView[] {
    return this.hub.outbox.views();
  }

  /** Call this only for the user's own action, and with only their own words and ids. */
  async send(sessionId: string, draft: MessageDraft): Promise<MessageView> {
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
    return this.hub.changes.listen(listener);
  }

  /** Frees the port and keeps everything. */
  close(): Promise<void> {
    this.closed ??= this.shutDown(true);
    return this.closed;
  }

  /** Revokes every connection and closes. The port stays remembered. */
  async turnOff(): Promise<void> {
    this.refuseIfClosed();
    for (const { id } of this.hub.connections.all()) this.hub.revoke(id);
    this.closed = this.shutDown(false);
    await this.closed;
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

  /** The port is released last, because holding it is the right to write. */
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

/** A connector would reject bad names with an error that the editor never sees. */
function checkNames({ app, account }: AppOptions): void {
  if (!/^[a-z0-9][\w.-]{0,63}$/i.test(app.id)) refuse('An app id has up to 64 letters, digits, ".", "_" and "-".');
  if (!displayNameSchema.safeParse(app.name).success || !displayNameSchema.nullable().safeParse(account).success)
    refuse('An app or account name must be one line of 1 to 255 visible characters.');
}
