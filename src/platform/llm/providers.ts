// The backends that are reached over HTTP. An SDK is loaded only when a request is about to be sent.
import { Refusal } from '../../core/common/errors.ts';
import type { Abilities, Backend, BackendFacts, BackendName } from './backend.ts';

export type ProviderName = Exclude<BackendName, 'vscode'>;

export interface ProviderChoice {
  readonly backend: ProviderName;
  readonly model?: string;
  readonly endpoint?: string;
  readonly contextTokens?: number;
}

export interface Provider extends BackendFacts {
  /** The endpoint as it was given, with any query. Only the route's is stored or shown. */
  readonly url: URL;
  /** A server of the user's own may need none. */
  readonly needsKey: boolean;
  connect(key: string | undefined): Promise<Backend>;
}

/** What an adapter is built from. */
export interface Connection extends BackendFacts {
  readonly url: URL;
  readonly key: string | undefined;
}

interface Protocol {
  readonly endpoint: string;
  readonly model?: string;
  readonly keyVariable: string;
  readonly endpointVariable: string;
  readonly abilities: Abilities;
  readonly contextTokens: number;
  readonly load: () => Promise<{ connect(connection: Connection): Backend }>;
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
    // The protocol cannot say, and a local model's is often no larger.
    contextTokens: 32_000,
    load: () => import('./openai.ts'),
  },
};

const MAX_OUTPUT_TOKENS = 16_000;

export function outputTokensFor(contextTokens: number): number {
  return Math.min(MAX_OUTPUT_TOKENS, Math.floor(contextTokens / 4));
}

export function describeProvider(choice: ProviderChoice): Provider {
  const protocol = PROTOCOLS[choice.backend];
  const { backend, model = protocol.model, contextTokens = protocol.contextTokens } = choice;
  if (!model) {
    throw new Refusal('invalid_request', `The ${backend} backend has no default model. Name one (--model).`);
  }
  const url = parseEndpoint(choice.endpoint ?? protocol.endpoint);
  const facts = {
    route: { backend, model, endpoint: url.origin + url.pathname.replace(/\/+$/, '') },
    abilities: protocol.abilities,
    contextTokens,
    outputTokens: outputTokensFor(contextTokens),
  };
  return {
    ...facts,
    url,
    needsKey: backend === 'anthropic' || url.origin === new URL(protocol.endpoint).origin,
    connect: async (key) => (await protocol.load()).connect({ ...facts, url, key }),
  };
}

/** No message repeats the text, which may hold a credential. */
export function parseEndpoint(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new Refusal(
      'invalid_request',
      'The endpoint must be an http or https URL, such as http://localhost:11434/v1.',
    );
  }
  if (url.username || url.password) {
    throw new Refusal('invalid_request', 'The endpoint may not hold a user name or password. Give the key on its own.');
  }
  return url;
}

export function isOnThisMachine(endpoint: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(endpoint).hostname);
}
