// This workspace's listener for agents. It is off until the person turns it on, and then comes back with the window.
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { serialQueue } from '../../../core/common/async.ts';
import { errorMessage, Refusal, refuse } from '../../../core/common/errors.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { ByoaApp } from '../byoa/app.ts';
import { isSetUp } from '../byoa/state.ts';
import { describeHost } from '../text.ts';
import { confirm, mayChangePort, wantsToSee } from './consent.ts';
import { agentStateFolder } from './state-folder.ts';
import type { ToolHosts } from './tool-hosts.ts';

/** The port may be held by a window that is closing, or by this one's last life. */
const RETRY_EVERY_MS = 3000;
const MS_TO_EXPECT_AGENT = 300_000;

export class AgentLink {
  /** Why it is not listening, though it is on. */
  trouble: string | undefined;
  private listening: ByoaApp | undefined;
  private readonly inTurn = serialQueue();
  private retry: NodeJS.Timeout | undefined;
  private expectsAgentUntil = 0;
  private readonly changed = new vscode.EventEmitter<void>();

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly storage: vscode.Uri,
    private readonly desks: ToolHosts,
  ) {}

  get app(): ByoaApp | undefined {
    return this.listening;
  }

  get account(): string {
    return accountName() ?? 'Reviewer';
  }

  get pairingCommand(): string | undefined {
    return this.app && `/byoa connect ${this.app.origin}`;
  }

  register(): vscode.Disposable {
    this.resume();
    return vscode.Disposable.from(
      this.changed,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.resume()),
    );
  }

  async connect(): Promise<void> {
    if (!vscode.workspace.isTrusted)
      throw new Refusal('capability_unavailable', 'Agents cannot connect to an untrusted workspace. Trust it first.');
    this.expectsAgentUntil = Date.now() + MS_TO_EXPECT_AGENT;
    const taken = await this.inTurn(() => this.start());
    if (taken?.byAnotherWindow === false && (await mayChangePort(taken.port)))
      await this.inTurn(() => this.start({ newPort: true }));
    const command = this.pairingCommand;
    if (!command) return this.trouble && taken?.byAnotherWindow !== false ? refuse(this.trouble) : undefined;
    void vscode.window
      .showInformationMessage(`In your agent's own window, run: ${command}`, 'Copy Command')
      .then((answer) => answer && vscode.env.clipboard.writeText(command));
  }

  /** Disconnecting ends the replies in mid-stream, which can be put away only while the app is open. */
  turnOff(putAway: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      await this.start();
      if (!this.app) refuse(this.trouble ?? 'No agent is connected.');
      for (const { id } of this.app.connections()) await this.app.disconnect(id);
      await putAway();
      await this.app.turnOff();
      this.set(undefined, undefined);
    });
  }

  close(): Promise<void> {
    return this.inTurn(async () => {
      clearTimeout(this.retry);
      await this.app?.close();
    });
  }

  private resume(): void {
    void this.inTurn(async () => {
      const folder = agentStateFolder(this.storage);
      const isOn = folder !== undefined && vscode.workspace.isTrusted && (await isSetUp(folder));
      if (isOn) await this.start();
      else if (this.trouble) this.set(undefined, undefined);
    });
  }

  private async start({ newPort = false } = {}): Promise<{ port: number; byAnotherWindow: boolean } | undefined> {
    if (this.app) return undefined;
    const folder = agentStateFolder(this.storage) ?? refuse('Open a folder first. An agent connects to one workspace.');
    clearTimeout(this.retry);
    const { ByoaApp, PortTaken } = await import('../byoa/app.ts');
    const name = (vscode.workspace.name ?? '').replace(/[^\w.-]+/g, '-').slice(0, 24);
    try {
      const app = await ByoaApp.start({
        folder,
        // The id names the agent's tool, so each workspace needs its own.
        app: { id: `abridge-${name}-${path.basename(folder).slice(0, 4)}`, name: `Abridge ${name}`.trim() },
        account: accountName(),
        newPort,
        confirm: async (request) =>
          (Date.now() < this.expectsAgentUntil || (await wantsToSee(request))) && confirm(request, this.account),
        onProblem: (message) => void vscode.window.showWarningMessage(inertLabel(message)),
        serveTools: async (request, { host }) => {
          const { serveOverHttp } = await import('../mcp-server.ts');
          return serveOverHttp(request, ({ signal }) => this.desks.for(describeHost(host), signal));
        },
      });
      app.onDidChange(() => this.changed.fire());
      this.set(app, undefined);
      return undefined;
    } catch (error) {
      if (!(error instanceof PortTaken))
        return void this.set(undefined, `Agents cannot connect. ${errorMessage(error)}`);
      this.set(
        undefined,
        error.byAnotherWindow
          ? 'Another window of this workspace has the agents. This one takes over when that closes.'
          : `Another program has port ${error.port}. Close it, or run "Abridge: Connect an Agent" for another port.`,
      );
      this.retry = setTimeout(() => this.resume(), RETRY_EVERY_MS);
      return error;
    }
  }

  private set(app: ByoaApp | undefined, trouble: string | undefined): void {
    if (app === this.listening && trouble === this.trouble) return;
    [this.listening, this.trouble] = [app, trouble];
    this.changed.fire();
  }
}

function accountName(): string | null {
  try {
    return os.userInfo().username;
  } catch {
    // A container's user may have no name.
    return null;
  }
}
