// What the editor gives the app, and what it reads from it.
import type { Timing } from './limits.ts';
import type { MessageCommand, Setting } from './wire.ts';

/** All but the code and the time is the connector's own claim. */
export interface PairingRequest {
  userCode: string;
  host: string;
  connector: string;
  machineName: string | undefined;
  startedAt: number;
}

export interface AppOptions {
  /** This workspace's own. Its siblings belong to other workspaces. */
  folder: string;
  app: { id: string; name: string };
  account: string | null;
  /** Asks the person. It is not called again until it has settled. */
  confirm(request: PairingRequest): Promise<boolean>;
  /** Answers `POST /mcp` once the token, the size and the session are checked. */
  serveTools(request: Request, caller: { host: string }): Promise<Response>;
  onProblem(message: string): void;
  timing?: Partial<Timing>;
  /** Gives up the remembered port, and with it every connection. */
  newPort?: boolean;
  /** The ids of the settings that discovery says the app may set. */
  acceptedSettings?: readonly string[];
}

export interface SessionView {
  id: string;
  connectionId: string;
  host: string;
  hostSessionId: string;
  workspace: { folderName?: string; path?: string; gitRemote?: string; branch?: string };
  state: 'ready' | 'busy' | 'blocked' | 'gone';
  startedAt: number;
  lastSeenAt: number;
  canInterrupt: boolean;
  settings: readonly Setting[];
}

export interface ConnectionView {
  id: string;
  host: string;
  machineName: string | undefined;
  createdAt: number;
  lastSeenAt: number | undefined;
  sessions: readonly SessionView[];
}

export interface Draft {
  id?: string;
  text: string;
  from: string;
  kind?: MessageCommand['kind'];
  interruptFirst?: boolean;
  set?: Record<string, string>;
  /** JSON that is stored with the message and never sent. */
  context: unknown;
}

export interface Ending {
  type: 'done' | 'error' | 'interrupted' | 'withdrawn' | 'gone';
  reason?: string;
}

export interface MessageView {
  id: string;
  sessionId: string;
  host: string;
  sentAt: number;
  context: unknown;
  phase: 'waiting' | 'handed' | 'queued' | 'running' | 'stopping' | 'ended';
  /** `gone` also while the session has yet to register again. */
  sessionState: SessionView['state'];
  canStop: boolean;
  reply: string;
  /** The agent may have said more than `reply` holds. */
  incomplete: boolean;
  tool: string | undefined;
  ending: Ending | undefined;
}

export type StopOutcome = 'withdrawn' | 'interrupt_sent' | 'already_finished';
