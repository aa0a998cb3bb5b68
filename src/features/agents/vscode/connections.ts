// The list of connected agents and their sessions.
import * as vscode from 'vscode';
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { ConnectionView, SessionView } from '../byoa/app.ts';
import { describeHost, describeSessionState, describeWorkspace } from '../text.ts';
import type { AgentLink } from './link.ts';

type Node = ConnectionView | SessionView;

const VIEW = 'abridge.agents';
const ICONS = { ready: 'circle-filled', busy: 'sync', blocked: 'question', gone: 'circle-slash' } as const;

export function registerConnections(link: AgentLink): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<Node> = {
    onDidChangeTreeData: link.onDidChange,
    getChildren: (node) => (node ? ('sessions' in node ? [...node.sessions] : []) : link.app?.connections()),
    getTreeItem: (node) => ('sessions' in node ? connectionItem(node) : sessionItem(node)),
  };
  const view = vscode.window.createTreeView(VIEW, { treeDataProvider });
  const describe = (): void => {
    const { app, trouble, pairingCommand } = link;
    const hasConnections = !!app?.connections().length;
    view.description = app?.origin;
    const advice = app && !hasConnections ? `In your agent, run: ${pairingCommand}` : undefined;
    view.message = trouble ? escapeLabel(trouble) : advice;
    for (const [key, value] of Object.entries({ agentsOn: !!(app ?? trouble), hasConnections })) {
      void vscode.commands.executeCommand('setContext', `abridge.${key}`, value);
    }
  };
  return vscode.Disposable.from(view, link.onDidChange(describe));
}

export async function revealConnections(): Promise<void> {
  await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
}

/** The argument may be a row of the list. */
export async function disconnect({ app }: AgentLink, argument: unknown): Promise<void> {
  const items = (app?.connections() ?? []).map((connection) => ({
    id: connection.id,
    label: inertLabel(describeHost(connection.host)),
    description: inertLabel(describeConnection(connection)),
  }));
  if (!app || items.length === 0) refuse('No agent is connected.');
  const chosen =
    z.object({ id: z.string() }).safeParse(argument).data ??
    (await vscode.window.showQuickPick(items, { placeHolder: 'Which agent should be disconnected?' }));
  if (chosen) await app.disconnect(chosen.id);
}

function connectionItem(connection: ConnectionView): vscode.TreeItem {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  return {
    id: `${connection.id} ${connection.sessions.length > 0}`,
    label: escapeLabel(describeHost(connection.host)),
    description: escapeLabel(describeConnection(connection)),
    iconPath: new vscode.ThemeIcon('plug'),
    contextValue: 'connection',
    collapsibleState: connection.sessions.length > 0 ? Expanded : None,
  };
}

function sessionItem(session: SessionView): vscode.TreeItem {
  return {
    id: session.id,
    label: escapeLabel(describeWorkspace(session)),
    description: describeSession(session),
    iconPath: new vscode.ThemeIcon(ICONS[session.state]),
  };
}

export function describeSession({ state, startedAt }: SessionView): string {
  return `${describeSessionState(state)} · started ${timeOf(startedAt)}`;
}

function describeConnection({ machineName, createdAt }: ConnectionView): string {
  return [machineName, `connected ${timeOf(createdAt)}`].filter(Boolean).join(' · ');
}

function timeOf(at: number): string {
  return new Date(at).toLocaleString(vscode.env.language, { dateStyle: 'short', timeStyle: 'short' });
}
