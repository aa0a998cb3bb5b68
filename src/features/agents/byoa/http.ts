// HTTP for local programs only: the guards, bounded bodies and the form of responses.
import http from 'node:http';
import { errorMessage } from '../../../core/common/errors.ts';
import { LIMITS, type ByoaTiming } from './api.ts';
import { WireError } from './wire.ts';

export interface HttpRequest {
  readonly method: string;
  /** The path as it was sent, never decoded or normalised. */
  readonly path: string;
  /** The name that the caller used for this server, since a connector accepts no other. */
  readonly origin: string;
  readonly headers: http.IncomingHttpHeaders;
  readonly hangUpSignal: AbortSignal;
  readBody(maxBytes: number): Promise<string>;
}

export interface HttpResponse {
  status: number;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

export function jsonResponse(value: unknown, status = 200, headers: Record<string, string> = {}): HttpResponse {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(value) };
}

export function createServer(
  timing: ByoaTiming,
  answer: (call: HttpRequest) => Promise<HttpResponse>,
  onProblem: (message: string) => void,
): http.Server {
  const serve = async (request: http.IncomingMessage, response: http.ServerResponse): Promise<void> => {
    let outcome: HttpResponse;
    try {
      outcome = await answer(admit(request, response));
    } catch (error) {
      // Work that was cancelled because its caller hung up has not failed.
      if (!(error instanceof WireError) && !response.destroyed)
        onProblem(`An agent's request failed: ${errorMessage(error)}`);
      const { status, code, message, extra } =
        error instanceof WireError ? error : new WireError(500, 'server_error', 'It failed.');
      outcome = jsonResponse({ error: code, error_description: message, ...extra.fields }, status, extra.headers);
    }
    const headers = { ...outcome.headers, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
    response.writeHead(outcome.status, headers).end(outcome.body);
  };
  const server = http.createServer(
    {
      // These limit a request's arrival, not the wait for its answer.
      requestTimeout: timing.requestMs,
      headersTimeout: timing.requestMs,
      connectionsCheckingInterval: timing.sweepMs,
      // This is well over the interval between polls that are not held, so a socket is not closed just as it is reused.
      keepAliveTimeout: 30_000,
    },
    (request, response) => void serve(request, response).catch(() => response.destroy()),
  );
  server.maxConnections = LIMITS.sockets;
  return server;
}

/** Refuses web pages, even under a name that was pointed at this machine, and anything that came through a proxy. */
function admit(request: http.IncomingMessage, response: http.ServerResponse): HttpRequest {
  const { headers, socket } = request;
  const host = request.headersDistinct.host?.join().toLowerCase();
  if (host !== `127.0.0.1:${socket.localPort}` && host !== `localhost:${socket.localPort}`)
    throw new WireError(403, 'forbidden', `Use http://127.0.0.1:${socket.localPort}.`);
  if (Object.keys(headers).some((name) => /^(origin|forwarded|via|x-real-ip|x-forwarded-.*)$/.test(name)))
    throw new WireError(403, 'forbidden', 'Requests from web pages and proxies are not served.');
  const [path = ''] = (request.url ?? '').split('?');
  if (path.includes('%')) throw new WireError(404, 'not_found', 'There is no such route.');
  const hangUp = new AbortController();
  if (socket.destroyed) hangUp.abort();
  response.once('close', () => hangUp.abort());
  return {
    method: request.method ?? '',
    path,
    origin: `http://${host}`,
    headers,
    hangUpSignal: hangUp.signal,
    readBody: (maxBytes) => readBody(request, maxBytes),
  };
}

/** The rest of a body that is too large is read and dropped, since closing could lose the answer. */
function readBody(request: http.IncomingMessage, maxBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const onCutShort = (): void => reject(new WireError(400, 'invalid_request', 'The body was cut short.'));
    if (request.destroyed) return onCutShort();
    const chunks: Buffer[] = [];
    let bytes = 0;
    const onData = (chunk: Buffer): void => {
      bytes += chunk.length;
      if (bytes <= maxBytes) {
        chunks.push(chunk);
        return;
      }
      request.off('data', onData).resume();
      reject(new WireError(413, 'validation_error', `The body is over ${maxBytes} bytes.`));
    };
    request.on('data', onData).on('error', onCutShort);
    request.on('end', () => resolve(Buffer.concat(chunks).toString('utf8')));
  });
}
