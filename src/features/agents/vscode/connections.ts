// The list of connected agents and their sessions.
import * as vscode from 'vscode';
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { setContextKeys } from '../../abridge/vscode/workbench/window.ts';
import type { ConnectionView, SessionView } from '../byoa/app.ts';
import { describeHost, describeSessionState, describeWorkspace } from '../text.ts';
import type { AgentListener } from './listener.ts';

const VIEW = 'abridge.agents';
const ICONS = { ready: 'circle-filled', busy: 'sync', blocked: 'question', gone: 'circle-slash' } as const;

export function registerConnectionsView(listener: AgentListener): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<ConnectionView | SessionView> = {
    onDidChangeTreeData: listener.onDidChange,
    getChildren: (node) => (!node ? [...listener.connections] : 'sessions' in node ? [...node.sessions] : []),
    getTreeItem: (node) => ('sessions' in node ? toConnectionItem(node) : toSessionItem(node)),
  };
  const view = vscode.window.createTreeView(VIEW, { treeDataProvider });
  const update = (): void => {
    const { app, problem, pairingCommand } = listener;
    const hasConnections = listener.connections.length > 0;
    view.description = app?.origin;
    const advice = app && !hasConnections ? `In your agent, run: ${pairingCommand}` : undefined;
    view.message = problem ? escapeLabel(problem) : advice;
    setContextKeys({ agentsOn: !!(app ?? problem), hasConnections });
  };
  return vscode.Disposable.from(view, listener.onDidChange(update));
}

export async function connectAgent(listener: AgentListener): Promise<void> {
  await listener.turnOn();
  const command = listener.pairingCommand;
  if (command) {
    void vscode.window
      .showInformationMessage(`In your agent's own window, run: ${command}`, 'Copy Command')
      .then((answer) => answer && vscode.env.clipboard.writeText(command));
  }
  await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
}

/** The argument may be a row of the list. */
export async function disconnectAgent({ app, connections }: AgentListener, argument: unknown): Promise<void> {
  if (!app || connections.length === 0) refuse('No agent is connected.');
  const items = connections.map((connection) => ({
    id: connection.id,
    label: inertLabel(describeHost(connection.host)),
    description: inertLabel(describeConnection(connection)),
  }));
  const chosen =
    z.object({ id: z.string() }).safeParse(argument).data ??
    (await vscode.window.showQuickPick(items, { placeHolder: 'Which agent should be disconnected?' }));
  if (chosen) await app.disconnect(chosen.id);
}

function toConnectionItem(connection: ConnectionView): vscode.TreeItem {
  const hasSessions = connection.sessions.length > 0;
  return {
    id: `${connection.id} ${hasSessions}`,
    label: escapeLabel(describeHost(connection.host)),
    description: escapeLabel(describeConnection(connection)),
    iconPath: new vscode.ThemeIcon('plug'),
    contextValue: 'connection',
    collapsibleState: vscode.TreeItemCollapsibleState[hasSessions ? 'Expanded' : 'None'],
  };
}

function toSessionItem(session: SessionView): vscode.TreeItem {
  return {
    id: session.id,
    label: escapeLabel(describeWorkspace(session)),
    description: describeSessionStatus(session),
    iconPath: new vscode.ThemeIcon(ICONS[session.state]),
  };
}

export function describeSessionStatus({ state, startedAt }: SessionView): string {
  return `${describeSessionState(state)} · started ${formatTime(startedAt)}`;
}

function describeConnection({ machineName, createdAt }: ConnectionView): string {
  return [machineName, `connected ${formatTime(createdAt)}`].filter(Boolean).join(' · ');
}

function formatTime(time: number): string {
  return new Date(time).toLocaleString(vscode.env.language, { dateStyle: 'short', timeStyle: 'short' });
}
