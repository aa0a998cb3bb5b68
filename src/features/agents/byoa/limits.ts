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

export interface Timing {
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
  /** The quiet after a cancelled pairing. It doubles with each further one. */
  promptPauseMs: number;
  /** How long a request may take to arrive. */
  requestMs: number;
  /** How often a streaming reply is written. */
  saveEveryMs: number;
  /** How long a taken port is given to come free, or its new holder to record itself. */
  portWaitMs: number;
  /** How often deadlines are looked at. */
  sweepMs: number;
  /** The clock for presence, offers and pairing. */
  now: () => number;
}

const DEFAULT_TIMING: Timing = {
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
export function timingWith(changes: Partial<Timing> = {}): Timing {
  const timing = { ...DEFAULT_TIMING, ...changes };
  return { ...timing, holdMs: Math.min(timing.holdMs, 24_000), grantLifeMs: Math.min(timing.grantLifeMs, 600_000) };
}

export function secondsOf(milliseconds: number): number {
  return Math.ceil(milliseconds / 1000);
}
