// What the editor gives the app, what it reads from it, and the app's limits.
import type { AgentSetting, MessageCommand } from './wire.ts';

/** Everything but the code and the time is the connector's own claim. */
export interface PairingRequest {
  userCode: string;
  host: string;
  connector: string;
  machineName: string | undefined;
  startedAt: number;
}

export interface AppOptions {
  /** This workspace's state folder. Its siblings belong to other workspaces. */
  folder: string;
  app: { id: string; name: string };
  account: string | null;
  /** Asks the user. It is not called again until it has settled. */
  confirm(request: PairingRequest): Promise<boolean>;
  /** Answers `POST /mcp` once the token, the size and the session are checked. */
  serveTools(request: Request, caller: { host: string }): Promise<Response>;
  onProblem: (message: string) => void;
  timing?: Partial<ByoaTiming>;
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
  settings: readonly AgentSetting[];
}

export interface ConnectionView {
  id: string;
  host: string;
  machineName: string | undefined;
  createdAt: number;
  lastSeenAt: number | undefined;
  sessions: readonly SessionView[];
}

export interface MessageDraft {
  id?: string;
  text: string;
  from: string;
  kind?: MessageCommand['kind'];
  interruptFirst?: boolean;
  set?: Record<string, string>;
  /** JSON that is stored with the message and never sent. */
  context: unknown;
}

export interface MessageEnding {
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
  /** It is also `gone` while the session has yet to register again. */
  sessionState: SessionView['state'];
  canStop: boolean;
  reply: string;
  /** The agent may have said more than `reply` holds. */
  incomplete: boolean;
  tool: string | undefined;
  ending: MessageEnding | undefined;
}

export type StopOutcome = 'withdrawn' | 'interrupt_sent' | 'already_finished';

export const KIB = 1024;

export const LIMITS = {
  sockets: 512,
  grants: 8,
  connections: 16,
  sessionsPerConnection: 64,
  openMessagesPerSession: 32,
  messages: 256,
  contextBytes: 256 * KIB,
  eventsPerMessage: 4096,
  replyBytes: 1024 * KIB,
  eventsAhead: 256,
  earlyBytes: 256 * KIB,
  toolCalls: 16,
} as const;

export const BODY_BYTES = {
  pairStart: 16 * KIB,
  pairPoll: 4 * KIB,
  register: 64 * KIB,
  poll: 16 * KIB,
  events: 1024 * KIB,
  tools: 1024 * KIB,
} as const;

export interface ByoaTiming {
  /** How long a poll waits for a command. With 0 it is answered at once. */
  holdMs: number;
  /** Without a poll for this long, a session is gone. */
  goneAfterMs: number;
  /** How long a gone session stays listed. */
  forgetAfterMs: number;
  /** A message that was handed out is offered again after this long without an event. */
  reofferMs: number;
  /** Pairing polls closer together than this get `slow_down`. */
  slowDownMs: number;
  grantLifeMs: number;
  /** The pause after a cancelled pairing. It doubles with each further one. */
  promptPauseMs: number;
  /** How long a request may take to arrive. */
  requestMs: number;
  /** How often a streaming reply is written. */
  saveEveryMs: number;
  /** How long a taken port is given to come free, or its new holder to record itself. */
  portWaitMs: number;
  /** How often deadlines are checked. */
  sweepMs: number;
  /** The clock for presence, offers and pairing. */
  now: () => number;
}

const DEFAULT_TIMING: ByoaTiming = {
  holdMs: 20_000,
  goneAfterMs: 60_000,
  forgetAfterMs: 24 * 3_600_000,
  reofferMs: 30_000,
  slowDownMs: 1500,
  grantLifeMs: 600_000,
  promptPauseMs: 5000,
  requestMs: 10_000,
  saveEveryMs: 1000,
  portWaitMs: 2000,
  sweepMs: 1000,
  now: () => Date.now(),
};

/** The wire demands an answer to a poll within 25 s, and a grant that lasts ten minutes at most. */
export function resolveTiming(changes: Partial<ByoaTiming> = {}): ByoaTiming {
  const timing = { ...DEFAULT_TIMING, ...changes };
  return { ...timing, holdMs: Math.min(timing.holdMs, 24_000), grantLifeMs: Math.min(timing.grantLifeMs, 600_000) };
}

export function toSeconds(milliseconds: number): number {
  return Math.ceil(milliseconds / 1000);
}
