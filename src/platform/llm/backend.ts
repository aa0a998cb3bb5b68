// What the engine needs from a model, whichever protocol reaches it.
import * as z from 'zod';

export const BACKEND_NAMES = ['anthropic', 'openai', 'vscode'] as const;
export const backendNameSchema = z.enum(BACKEND_NAMES);
export type BackendName = z.infer<typeof backendNameSchema>;

/** Where requests go. It is stored and shown, so it never holds a credential. The editor's models have no endpoint. */
export const routeSchema = z.object({ backend: backendNameSchema, model: z.string(), endpoint: z.string().nullable() });
export type Route = z.infer<typeof routeSchema>;

export const abilitiesSchema = z.object({
  /** `when_offered`: some servers that speak the protocol leave it out. */
  reportsUsage: z.enum(['always', 'when_offered', 'never']),
  /** Without this, a limit on tokens can be overrun by the answers in flight. */
  limitsOutput: z.boolean(),
  /** Without this, something between Abridge and the model may retry unseen. */
  seesAttempts: z.boolean(),
  cachesPrompts: z.boolean(),
});
export type Abilities = z.infer<typeof abilitiesSchema>;

/** The editor's own models. Their adapter is the extension's, and the command can only tell of them. */
export const EDITOR_ABILITIES: Abilities = {
  reportsUsage: 'never',
  limitsOutput: false,
  seesAttempts: false,
  cachesPrompts: false,
};

/** All that is known about a backend with no key and no network. */
export interface BackendFacts {
  readonly route: Route;
  readonly abilities: Abilities;
  /** For a request and its answer together. */
  readonly contextTokens: number;
  readonly outputTokens: number;
}

export interface Backend extends BackendFacts {
  /**
   * Exactly one transport attempt, so that the caller's count is true. It rejects with a `ModelError`, or with the
   * signal's reason once that is aborted.
   */
  send(request: ModelRequest, options: SendOptions): Promise<Reply>;
}

export interface SendOptions {
  readonly signal: AbortSignal;
  /** The attempt is given up as `stalled` after this long without a sign of life, before or during the answer. */
  readonly quietMs: number;
}

export interface ModelRequest {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  /** Starts and ends with the user's turn, and only ever grows. */
  readonly turns: readonly Turn[];
  readonly outputTokens: number;
}

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object'; readonly [keyword: string]: unknown };
}

export type Turn =
  | { readonly role: 'user'; readonly text: string }
  | ({ readonly role: 'model' } & Pick<Reply, 'text' | 'calls' | 'native'>)
  /** One answer for each call of the turn before. */
  | { readonly role: 'tools'; readonly answers: readonly ToolAnswer[] };

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** Undefined when what the model wrote is not whole JSON. It is never repaired. */
  readonly input: unknown;
}

export interface ToolAnswer {
  readonly callId: string;
  readonly text: string;
  readonly isError: boolean;
}

export interface Reply {
  /** `truncated` ran into the output limit, and `overflow` into the context's. */
  readonly stop: 'finished' | 'truncated' | 'overflow' | 'refused';
  readonly text: string;
  /** Empty unless it finished. */
  readonly calls: readonly ToolCall[];
  /** Undefined when none was reported, which is not zero. */
  readonly tokens: Tokens | undefined;
  /** The answer as its protocol has to be sent it again, such as with signed thinking. */
  readonly native?: unknown;
}

/** The four do not overlap: `input` leaves out what was read from or written to the provider's cache. */
export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type Tokens = z.infer<typeof tokensSchema>;
