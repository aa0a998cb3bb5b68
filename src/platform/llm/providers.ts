// The backends that are reached over HTTP. An SDK is loaded only when a request is about to be sent.
import { refuse } from '../../core/common/errors.ts';
import type { Abilities, Backend, BackendInfo, BackendName, ModelReply, ProviderConnection } from './backend.ts';

export type ProviderName = Exclude<BackendName, 'vscode'>;

interface ProviderChoice {
  readonly backend: ProviderName;
  readonly model?: string;
  readonly endpoint?: string;
  readonly contextTokens?: number;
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
    abilities: { reportsUsage: 'always', limitsOutput: true, seesAttempts: true, cachesPrompts: true },
    contextTokens: 200_000,
    load: () => import('./anthropic.ts'),
  },
  openai: {
    endpoint: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    endpointVariable: 'OPENAI_BASE_URL',
    abilities: { reportsUsage: 'when_offered', limitsOutput: true, seesAttempts: true, cachesPrompts: false },
    // The protocol does not report the context size, and a local model's is often no larger than this.
    contextTokens: 32_000,
    load: () => import('./openai.ts'),
  },
};

const MAX_OUTPUT_TOKENS = 16_000;

export function maxOutputTokens(contextTokens: number): number {
  return Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
}

export function createProvider(choice: ProviderChoice): Provider {
  const protocol = PROTOCOLS[choice.backend];
  const { backend, model = protocol.model, contextTokens = protocol.contextTokens } = choice;
  if (!model) refuse(`The ${backend} backend has no default model. Name one (--model).`);
  const url = parseEndpoint(choice.endpoint ?? protocol.endpoint);
  const facts = {
    route: { backend, model, endpoint: url.origin + url.pathname.replace(/\/+$/, '') },
    abilities: protocol.abilities,
    contextTokens,
    outputTokens: maxOutputTokens(contextTokens),
  };
  return {
    ...facts,
    url,
    needsKey: backend === 'anthropic' || url.origin === new URL(protocol.endpoint).origin,
    async connect(key) {
      const { send } = await protocol.load();
      return { ...facts, send: (request, options) => send({ ...facts, url, key }, request, options) };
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
