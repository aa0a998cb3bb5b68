// What Abridge needs from a model, whichever protocol reaches it.
import * as z from 'zod';

export const BACKEND_NAMES = ['anthropic', 'openai', 'claude', 'codex', 'vscode'] as const;
export const backendNameSchema = z.enum(BACKEND_NAMES);
export type BackendName = z.infer<typeof backendNameSchema>;

/** Where requests go. It is stored and shown, so it never holds a credential. An agent and the editor's models have no endpoint. */
export const routeSchema = z.object({ backend: backendNameSchema, model: z.string(), endpoint: z.string().nullable() });
export type ModelRoute = z.infer<typeof routeSchema>;

export const abilitiesSchema = z.object({
  /** `when_offered`: some servers that speak the protocol leave it out. */
  reportsUsage: z.enum(['always', 'when_offered', 'never']),
  /** If false, the answers in flight can overrun a limit on tokens. */
  limitsOutput: z.boolean(),
  /** If false, something between Abridge and the model may retry unseen. */
  seesAttempts: z.boolean(),
  cachesPrompts: z.boolean(),
  /** If false, it runs its own turns, and is given a task whole. */
  takesTools: z.boolean().default(true),
});
export type Abilities = z.infer<typeof abilitiesSchema>;

/** The abilities of the editor's own models. Their adapter is in the extension, so the command can only list them. */
export const EDITOR_ABILITIES: Abilities = {
  reportsUsage: 'never',
  limitsOutput: false,
  seesAttempts: false,
  cachesPrompts: false,
  takesTools: true,
};

export const AGENT_ABILITIES: Abilities = {
  reportsUsage: 'when_offered',
  limitsOutput: false,
  seesAttempts: false,
  cachesPrompts: false,
  takesTools: false,
};

/** All that is known about a backend with no key and no network. */
export interface BackendInfo {
  readonly route: ModelRoute;
  readonly abilities: Abilities;
  /** The room for a request and its answer together. */
  readonly contextTokens: number;
  readonly outputTokens: number;
  /** It says nothing until its answer is whole, so silence is no stall. */
  readonly isSilent?: boolean;
}

/** What an HTTP adapter is built from. */
export interface ProviderConnection extends BackendInfo {
  readonly url: URL;
  readonly key: string | undefined;
  /** Anthropic needs it with a key that is not tied to one workspace. */
  readonly workspaceId?: string;
  /** Set once an OpenAI-compatible server has asked for the Responses API. */
  needsResponses?: boolean;
}

export interface Backend extends BackendInfo {
  /**
   * Makes exactly one transport attempt, so that the caller's count is true. Rejects with a `ModelError`, or with the
   * signal's reason once that is aborted.
   */
  send(request: ModelRequest, options: SendOptions): Promise<ModelReply>;
}

export interface SendOptions {
  readonly signal: AbortSignal;
  /** The attempt fails as `stalled` after this long without data, before or during the answer. */
  readonly quietMs: number;
}

export interface ModelRequest {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  /** Starts and ends with the user's turn, and only ever grows. */
  readonly turns: readonly ModelTurn[];
  readonly outputTokens: number;
}

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object'; readonly [keyword: string]: unknown };
}

export type ModelTurn =
  | { readonly role: 'user'; readonly text: string }
  | ({ readonly role: 'model' } & Pick<ModelReply, 'text' | 'calls' | 'native' | 'reasoning'>)
  /** Holds one result for each call of the previous turn. */
  | { readonly role: 'tools'; readonly answers: readonly ToolCallResult[] };

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** Undefined when what the model wrote is not whole JSON. It is never repaired. */
  readonly input: unknown;
  /** What the provider wants back with the call, such as Gemini's signature of its thoughts. */
  readonly extra?: unknown;
}

export interface ToolCallResult {
  readonly callId: string;
  readonly text: string;
  readonly isError: boolean;
}

export interface ModelReply {
  /** `truncated` ran into the output limit, `thinking` did so before any answer, and `overflow` ran into the context's. */
  readonly stop: 'finished' | 'truncated' | 'thinking' | 'overflow' | 'refused';
  readonly text: string;
  /** Empty unless the reply finished. */
  readonly calls: readonly ToolCall[];
  /** Undefined when no usage was reported, which does not mean zero. */
  readonly tokens: TokenCounts | undefined;
  /** The reply in the form in which its protocol wants it sent back, such as with signed thinking. */
  readonly native?: unknown;
  /** DeepSeek and others refuse a conversation from which this was left out. */
  readonly reasoning?: string;
}

/** The four counts do not overlap: `input` leaves out what was read from or written to the provider's cache. */
export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type TokenCounts = z.infer<typeof tokensSchema>;

export type ModelErrorKind =
  /** The key or the account is not accepted, or the user withheld consent. */
  | 'auth'
  /** No such model or endpoint, or the endpoint does not speak this protocol. */
  | 'not_found'
  | 'unreachable'
  | 'rate_limited'
  /** Overloaded, or another fault on the provider's side. */
  | 'unavailable'
  /** This request is refused as it stands, so sending it again is no use. */
  | 'rejected'
  /** The answer began, and ended before it was whole. */
  | 'cut'
  | 'stalled';

/** One attempt that failed. The message is a whole sentence, and holds no key. */
export class ModelError extends Error {
  /** Set if the failed attempt reported what it used. */
  tokens: TokenCounts | undefined;
  readonly retryAfterMs: number | undefined;
  /** The model may have done work that is billed, though none was reported. */
  readonly mayBeBilled: boolean;
  /** Trying again is no use, whatever its kind. */
  readonly isFinal: boolean;
  /** The next step, where that of its kind would not fit. */
  readonly advice: string | undefined;

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    details: { retryAfterMs?: number; mayBeBilled?: boolean; isFinal?: boolean; advice?: string } = {},
  ) {
    super(message);
    this.name = 'ModelError';
    this.retryAfterMs = details.retryAfterMs;
    this.isFinal = details.isFinal ?? false;
    this.advice = details.advice;
    this.mayBeBilled = details.mayBeBilled ?? (kind === 'cut' || kind === 'stalled');
  }
}
