// A loopback server that speaks the model protocols, and refuses what their real APIs refuse.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { TokenCounts } from '../../src/platform/llm/backend.ts';
import { anthropic } from './model-server/anthropic.ts';
import {
  draftOf,
  hasLoneSurrogate,
  tokensIn,
  type Answer,
  type Dialect,
  type Received,
  type Script,
} from './model-server/dialect.ts';
import { answerAsOllama, type Ollama } from './model-server/ollama.ts';
import { openai, REASONING_MODEL } from './model-server/openai.ts';
import { responses as responsesApi } from './model-server/responses.ts';

export type { Answer, Received, Script };

export interface ModelServer {
  endpoint(backend: 'anthropic' | 'openai'): string;
  readonly key: string | null;
  readonly requests: Received[];
  /** What was refused as malformed, and anything that the script threw. A wrong key, workspace or API is neither. */
  readonly violations: string[];
  /** The totals of the answers that were sent whole and with their usage. */
  readonly tokens: TokenCounts;
  readonly open: number;
  close(): Promise<void>;
}

interface Service {
  /** With null it asks for none, like a local server. */
  readonly key?: string | null;
  /** The key is tied to no workspace, so each request has to name this one. */
  readonly workspace?: string;
  readonly ollama?: Ollama;
}

const DIALECTS = { anthropic, openai, responses: responsesApi };

/** A script's `index` is the request's in `requests`. */
export async function startModelServer(
  script: Script,
  { key = 'sk-dummy-0123456789', workspace, ollama }: Service = {},
): Promise<ModelServer> {
  const requests: Received[] = [];
  const violations: string[] = [];
  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const responses = new Set<http.ServerResponse>();
  const cachedPrefixes = new Set<string>();
  const local = ollama && { ...ollama, loaded: [] };

  async function serve(incoming: http.IncomingMessage, response: http.ServerResponse) {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const { pathname } = new URL(incoming.url ?? '', 'http://127.0.0.1');
    if (pathname.includes('/api/')) {
      const answer = local && answerAsOllama(local, pathname, parsed(bytes.toString()));
      return void response.writeHead(answer ? 200 : 404).end(JSON.stringify(answer ?? { error: 'not found' }));
    }
    const protocol = pathname.endsWith('/completions')
      ? 'openai'
      : pathname.endsWith('/responses')
        ? 'responses'
        : 'anthropic';
    const dialect = DIALECTS[protocol];
    const raw = bytes.toString();
    const { headers, url = '' } = incoming;
    const body = parsed(raw);
    const problem = body === undefined ? 'The body is not valid JSON.' : dialect.problemWith(body, headers);
    const conversation = problem ? { system: '', brief: '', turn: 0, answers: [] } : dialect.conversationOf(body);
    const request: Received = { protocol, url, bytes: bytes.length, raw, body, headers, ...conversation };
    const index = requests.push(request) - 1;

    const refuse = (status: number, message: string) => {
      violations.push(message);
      fail(response, dialect, { status, message });
    };
    if (incoming.method !== 'POST' || pathname !== dialect.path) return refuse(404, `Nothing is at ${pathname}.`);
    const given = dialect.keyIn(headers);
    if (key !== null && given !== key) {
      const message = given ? `Incorrect API key provided: ${given}` : 'No API key was provided.';
      return fail(response, dialect, { status: 401, message });
    }
    if (problem) return refuse(400, problem);
    if (headers['anthropic-workspace-id'] !== workspace)
      return fail(response, dialect, { status: 400, message: 'This API key needs the anthropic-workspace-id header.' });
    if (protocol === 'openai' && body.tools && REASONING_MODEL.test(body.model)) {
      const message = `Function tools are not supported for ${body.model} in /v1/chat/completions. Use /v1/responses.`;
      return fail(response, dialect, { status: 400, message });
    }
    if (hasLoneSurrogate(body)) return refuse(400, 'The body is not valid JSON: it has a lone surrogate.');

    const answer = await script(request, index);
    if (response.destroyed || answer.fault === 'silence') return;
    if (answer.status) return fail(response, dialect, answer);
    stream(response, dialect, request, answer);
  }

  function stream(response: http.ServerResponse, dialect: Dialect, request: Received, answer: Answer) {
    const draft = draftOf(answer, requests.indexOf(request));
    const usage = answer.usage === false ? undefined : usageOf(dialect, request, JSON.stringify(draft));
    const { opening, content, closing, error, reported } = dialect.eventsOf(request.body, draft, usage);
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
    response.write(opening);
    if (answer.fault === 'stall') return;
    for (const event of content) response.write(event);
    if (answer.fault === 'cut') return void response.write('\n', () => response.destroy());
    if (answer.fault === 'error-event') return void response.end(error);
    if (reported) for (const kind of Object.keys(tokens)) tokens[kind] += reported[kind];
    response.end(closing);
  }

  function usageOf(dialect: Dialect, request: Received, output: string): TokenCounts {
    const prefix = dialect.cachedPrefixOf(request.body);
    const cached = tokensIn(prefix);
    const isRepeated = cachedPrefixes.has(prefix);
    cachedPrefixes.add(prefix);
    return {
      input: tokensIn(request.raw) - cached,
      output: tokensIn(output),
      cacheRead: isRepeated ? cached : 0,
      cacheWrite: isRepeated ? 0 : cached,
    };
  }

  const server = http.createServer((incoming, response) => {
    responses.add(response);
    response.on('close', () => responses.delete(response));
    serve(incoming, response).catch((error) => {
      violations.push(`The script threw: ${error?.stack ?? error}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    endpoint: (backend) => (backend === 'openai' ? `${origin}/v1` : origin),
    key,
    requests,
    violations,
    tokens,
    get open() {
      return responses.size;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function fail(response: http.ServerResponse, dialect: Dialect, { status = 500, message, retryAfter }: Answer) {
  if (retryAfter !== undefined) response.setHeader('retry-after', String(retryAfter));
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(dialect.errorOf(status, message ?? http.STATUS_CODES[status] ?? 'Overloaded')));
}

function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
