// This workspace's listener for agents. It is off until the user turns it on, and then comes back with the window.
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { serialQueue } from '../../../core/common/async.ts';
import { errorMessage, refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import { requireTrust } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { confirm } from '../../abridge/vscode/workbench/window.ts';
import type { ByoaApp, ConnectionView, PairingRequest } from '../byoa/app.ts';
import { isSetUp } from '../byoa/port.ts';
import { describeHost } from '../text.ts';
import type { ToolHost } from '../tools/tool-host.ts';
import { findAgentStateFolder } from './entry.ts';

/** The port may be held by a window that is closing, or by this window before it reloaded. */
const RETRY_EVERY_MS = 3000;
const MS_TO_EXPECT_AGENT = 300_000;

export class AgentListener {
  app: ByoaApp | undefined;
  /** Why it is not listening, though it is turned on. */
  problem: string | undefined;
  private readonly enqueue = serialQueue();
  private retry: NodeJS.Timeout | undefined;
  private expectsAgentUntil = 0;
  private readonly changed = new vscode.EventEmitter<void>();

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly createToolHost: (agent: string, signal: AbortSignal) => ToolHost,
  ) {
    this.resume();
    context.subscriptions.push(vscode.workspace.onDidGrantWorkspaceTrust(() => this.resume()));
  }

  get account(): string {
    return readAccountName() ?? 'Reviewer';
  }

  get connections(): readonly ConnectionView[] {
    return this.app?.connections() ?? [];
  }

  get pairingCommand(): string | undefined {
    return this.app && `/byoa connect ${this.app.origin}`;
  }

  async turnOn(): Promise<void> {
    requireTrust('Agents cannot connect to an untrusted workspace. Trust it first.');
    this.expectsAgentUntil = Date.now() + MS_TO_EXPECT_AGENT;
    const taken = await this.enqueue(() => this.start());
    if (taken?.byAnotherWindow === false) {
      const detail = 'On another port, every agent has to connect again.';
      if (await confirm(`Another program has port ${taken.port}.`, 'Use Another Port', detail))
        await this.enqueue(() => this.start({ newPort: true }));
    } else if (this.problem) {
      refuse(this.problem);
    }
  }

  /** Disconnecting ends replies in mid-stream. They can be stored only while the app is open, so it waits for that. */
  turnOff(storeReplies: () => Promise<void>): Promise<void> {
    return this.enqueue(async () => {
      await this.start();
      if (!this.app) refuse(this.problem ?? 'No agent is connected.');
      for (const { id } of this.connections) await this.app.disconnect(id);
      await storeReplies();
      await this.app.turnOff();
      this.setState(undefined, undefined);
    });
  }

  close(): Promise<void> {
    return this.enqueue(async () => {
      clearTimeout(this.retry);
      await this.app?.close();
    });
  }

  private resume(): void {
    void this.enqueue(async () => {
      const folder = findAgentStateFolder(this.context);
      const isOn = folder !== undefined && vscode.workspace.isTrusted && (await isSetUp(folder));
      if (isOn) await this.start();
      else if (this.problem) this.setState(undefined, undefined);
    });
  }

  /** If the port is taken, the result says by whom. */
  private async start({ newPort = false } = {}): Promise<{ port: number; byAnotherWindow: boolean } | undefined> {
    if (this.app) return undefined;
    const folder =
      findAgentStateFolder(this.context) ?? refuse('Open a folder first. An agent connects to one workspace.');
    clearTimeout(this.retry);
    const { ByoaApp, PortTaken } = await import('../byoa/app.ts');
    const name = (vscode.workspace.name ?? '').replace(/[^\w.-]+/g, '-').slice(0, 24);
    try {
      const app = await ByoaApp.start({
        folder,
        // The id names the agent's tool, so each workspace needs its own.
        app: { id: `abridge-${name}-${path.basename(folder).slice(0, 4)}`, name: `Abridge ${name}`.trim() },
        account: readAccountName(),
        newPort,
        confirm: (request) => this.confirmPairing(request),
        onProblem: (message) => void vscode.window.showWarningMessage(inertLabel(message)),
        serveTools: async (request, { host }) => {
          const { serveOverHttp } = await import('../mcp-server.ts');
          return serveOverHttp(request, ({ signal }) => this.createToolHost(describeHost(host), signal));
        },
      });
      app.onDidChange(() => this.changed.fire());
      this.setState(app, undefined);
    } catch (error) {
      if (error instanceof PortTaken) {
        const problem = error.byAnotherWindow
          ? 'Another window of this workspace has the agents. This one takes over when that closes.'
          : `Another program has port ${error.port}. Close it, or run "Abridge: Connect an Agent" for another port.`;
        this.setState(undefined, problem);
        this.retry = setTimeout(() => this.resume(), RETRY_EVERY_MS);
        return error;
      }
      this.setState(undefined, `Agents cannot connect. ${errorMessage(error)}`);
    }
    return undefined;
  }

  private async confirmPairing({ userCode, host, machineName, startedAt }: PairingRequest): Promise<boolean> {
    // A dialog takes the keyboard, so one that nobody expects could be accepted by a key meant for something else.
    if (Date.now() >= this.expectsAgentUntil) {
      const notice = inertLabel(`A program that calls itself ${describeHost(host)} asks to connect to Abridge.`);
      if (!(await vscode.window.showWarningMessage(notice, 'Show Request'))) return false;
    }
    const age = count(Math.max(0, Math.round((Date.now() - startedAt) / 1000)), 'second');
    const paragraphs = [
      `Connect only if your agent shows the code ${userCode}.`,
      `It asked ${age} ago, and says that it runs on ${inertLabel(machineName ?? 'this machine')}, which is not verified.`,
      `Acting as ${inertLabel(this.account)}, it will be able to read this workspace's repositories and review comments, ` +
        'reply, and propose plans. Abridge will be able to start turns in its sessions when you send a comment.',
    ];
    return confirm(`Connect ${inertLabel(describeHost(host))} to Abridge?`, 'Connect', paragraphs.join('\n\n'));
  }

  private setState(app: ByoaApp | undefined, problem: string | undefined): void {
    if (app === this.app && problem === this.problem) return;
    this.app = app;
    this.problem = problem;
    this.changed.fire();
  }
}

function readAccountName(): string | null {
  try {
    return os.userInfo().username;
  } catch {
    // A container's user may have no name.
    return null;
  }
}
