// The backends that are reached over HTTP. An SDK is loaded only when a request is about to be sent.
import { isLoopback } from '../../core/common/addresses.ts';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { formatNumber, toOneLine } from '../../core/common/words.ts';
import type { Abilities, Backend, BackendInfo, BackendName, ModelReply, ProviderConnection } from './backend.ts';
import { inspectOllama } from './ollama.ts';

export type ProviderName = Extract<BackendName, 'anthropic' | 'openai'>;

export interface ProviderChoice {
  readonly backend: ProviderName;
  readonly model?: string;
  readonly endpoint?: string;
  readonly contextTokens?: number;
  readonly workspaceId?: string;
}

export interface Provider extends BackendInfo {
  /** The endpoint as it was given, with any query. Only the route's is stored or shown. */
  readonly url: URL;
  /** False for the user's own server, which may need no key. */
  readonly needsKey: boolean;
  connect(key: string | undefined): Promise<Backend>;
}

interface Protocol {
  readonly endpoint: string;
  readonly model?: string;
  readonly keyVariable: string;
  readonly endpointVariable: string;
  readonly abilities: Abilities;
  readonly contextTokens: number;
  readonly load: () => Promise<{
    send: (connection: ProviderConnection, ...args: Parameters<Backend['send']>) => Promise<ModelReply>;
  }>;
}

export const PROTOCOLS: Readonly<Record<ProviderName, Protocol>> = {
  anthropic: {
    endpoint: 'https://api.anthropic.com',
    model: 'claude-sonnet-5-6',
    keyVariable: 'ANTHROPIC_API_KEY',
    endpointVariable: 'ANTHROPIC_BASE_URL',
    abilities: {
      reportsUsage: 'always',
      limitsOutput: true,
      seesAttempts: true,
      cachesPrompts: true,
      takesTools: true,
    },
    contextTokens: 200_000,
    load: () => import('./anthropic.ts'),
  },
  openai: {
    endpoint: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    endpointVariable: 'OPENAI_BASE_URL',
    abilities: {
      reportsUsage: 'when_offered',
      limitsOutput: true,
      seesAttempts: true,
      cachesPrompts: false,
      takesTools: true,
    },
    // The protocol does not report the context size, and a local model's is often no larger than this.
    contextTokens: 32_000,
    load: () => import('./openai.ts'),
  },
};

const MAX_OUTPUT_TOKENS = 16_000;
const MIN_HOSTED_CONTEXT = 128_000;
/** Less has no room for the rubric, a partition and a plan. */
const MIN_OLLAMA_CONTEXT = 8000;

export function maxOutputTokens(contextTokens: number): number {
  return Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
}

/** Also asks a local server for its context size, so that no request is sent which it would cut. */
export async function inspectProvider(choice: ProviderChoice, signal?: AbortSignal): Promise<Provider> {
  const provider = createProvider(choice);
  const { url, route } = provider;
  const isLocal = route.backend === 'openai' && (url.protocol === 'http:' || isLoopback(url) || url.port === '11434');
  const ollama = isLocal ? await inspectOllama(url, route.model, signal) : undefined;
  if (!ollama) return provider;
  const problem = (message: string): Refusal => new Refusal('capability_unavailable', `${message} Nothing was sent.`);
  if (ollama.failure) throw problem(`Ollama could not load ${route.model}: ${toOneLine(ollama.failure, 300)}.`);
  const contextTokens = Math.min(ollama.contextTokens ?? Infinity, choice.contextTokens ?? Infinity);
  if (contextTokens === Infinity)
    throw problem(
      `Ollama does not say how much ${route.model} can take. Give that (--context-tokens, abridge.contextTokens).`,
    );
  if ((ollama.contextTokens ?? Infinity) < MIN_OLLAMA_CONTEXT) {
    const size = `Ollama gives ${route.model} a context of ${formatNumber(contextTokens)} tokens, and would cut each request.`;
    throw problem(`${size} Start it with OLLAMA_CONTEXT_LENGTH=32768.`);
  }
  return createProvider({ ...choice, contextTokens }, true);
}

export function createProvider(choice: ProviderChoice, isSilent = false): Provider {
  const protocol = PROTOCOLS[choice.backend];
  const { backend, model = protocol.model, workspaceId } = choice;
  if (!model) refuse(`The ${backend} backend has no default model. Name one (--model).`);
  const url = parseEndpoint(choice.endpoint ?? protocol.endpoint);
  const isOwnServer = url.origin === new URL(protocol.endpoint).origin;
  const {
    contextTokens = isOwnServer ? Math.max(protocol.contextTokens, MIN_HOSTED_CONTEXT) : protocol.contextTokens,
  } = choice;
  const facts = {
    route: { backend, model, endpoint: url.origin + url.pathname.replace(/\/+$/, '') },
    abilities: protocol.abilities,
    contextTokens,
    outputTokens: maxOutputTokens(contextTokens),
    isSilent,
  };
  return {
    ...facts,
    url,
    needsKey: backend === 'anthropic' || isOwnServer,
    async connect(key) {
      const { send } = await protocol.load();
      const connection = { ...facts, url, key, workspaceId };
      return { ...facts, send: (request, options) => send(connection, request, options) };
    },
  };
}

/** The errors never repeat the text, which may hold a credential. */
export function parseEndpoint(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    refuse('The endpoint must be an http or https URL, such as http://localhost:11434/v1.');
  }
  if (url.username || url.password)
    refuse('The endpoint may not hold a user name or password. Give the key on its own.');
  return url;
}
