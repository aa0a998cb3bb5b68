// The routes of BYOA 0.1. None creates a message: only the user can, through the editor.
// A route answers after what it changed is on disk, so that a kill cannot undo what a connector was told.
import * as z from 'zod';
import { BODY_BYTES, LIMITS, toSeconds, type AppOptions, type ByoaTiming } from './api.ts';
import { jsonResponse, type HttpRequest, type HttpResponse } from './http.ts';
import type { Hub } from './hub.ts';
import { isOwnSession } from './sessions.ts';
import type { PairedConnection } from './store.ts';
import {
  closingError,
  eventBatchSchema,
  pairPollSchema,
  pairStartSchema,
  parseBody,
  presenceSchema,
  registrationSchema,
  sessionNotFound,
  tooMany,
  unauthorized,
  WireError,
} from './wire.ts';

const DISCOVERY_PATH = '/.well-known/byoa';
const ENDPOINTS = {
  pair_start: '/byoa/pair/start',
  pair_poll: '/byoa/pair/poll',
  verification_uri: '/byoa/connect',
  revoke: '/byoa/revoke',
  sessions: '/byoa/sessions',
  mcp: '/mcp',
} as const;
const SESSION_ROUTE = new RegExp(`^${ENDPOINTS.sessions}/([^/]+)/(poll|events)$`);
const PAIR_INTERVAL_SECONDS = 2;
const NO_CONTENT: HttpResponse = { status: 204 };
const MCP_REQUEST_HEADERS = /^(accept|content-type|mcp-.*)$/;
const MCP_RESPONSE_HEADERS = /^(allow|content-type|mcp-.*)$/;
const mcpMetaSchema = z.object({ params: z.object({ _meta: z.record(z.string(), z.unknown()) }) });

interface HttpRoute {
  method: 'GET' | 'POST';
  /** The body's size limit. Without one, the body is not read. */
  bodyBytes?: number;
  needsToken?: true;
  serve(request: HttpRequest, body: string): HttpResponse | Promise<HttpResponse>;
}

export class Routes {
  private runningToolCalls = 0;

  constructor(private readonly hub: Hub) {}

  async answer(request: HttpRequest): Promise<HttpResponse> {
    const route = this.findRoute(request.path);
    if (!route) throw new WireError(404, 'not_found', 'There is no such route.');
    if (request.method !== route.method)
      throw new WireError(405, 'method_not_allowed', `Use ${route.method}.`, { headers: { allow: route.method } });
    if (route.needsToken) this.requireCaller(request);
    const body = route.bodyBytes ? await request.readBody(route.bodyBytes) : '';
    this.refuseIfClosed();
    return route.serve(request, body);
  }

  private findRoute(path: string): HttpRoute | undefined {
    const open = (bodyBytes: number, serve: HttpRoute['serve']): HttpRoute => ({ method: 'POST', bodyBytes, serve });
    const paired = (bodyBytes: number, serve: HttpRoute['serve']): HttpRoute => ({
      ...open(bodyBytes, serve),
      needsToken: true,
    });
    const [, id = '', action] = SESSION_ROUTE.exec(path) ?? [];
    if (action === 'poll') return paired(BODY_BYTES.poll, (request, body) => this.poll(request, id, body));
    if (action === 'events') return paired(BODY_BYTES.events, (request, body) => this.takeEvents(request, id, body));
    const { options, timing } = this.hub;
    switch (path) {
      case DISCOVERY_PATH:
        return { method: 'GET', serve: (request) => jsonResponse(describeApp(options, timing, request.origin)) };
      case ENDPOINTS.verification_uri:
        return { method: 'GET', serve: () => VERIFICATION_PAGE };
      case ENDPOINTS.pair_start:
        return open(BODY_BYTES.pairStart, (request, body) => this.startPairing(request, body));
      case ENDPOINTS.pair_poll:
        return open(BODY_BYTES.pairPoll, (_, body) => this.collectToken(body));
      case ENDPOINTS.revoke:
        return { method: 'POST', serve: (request) => this.revoke(request) };
      case ENDPOINTS.sessions:
        return paired(BODY_BYTES.register, (request, body) => this.register(request, body));
      case ENDPOINTS.mcp:
        return paired(BODY_BYTES.tools, (request, body) => this.callTools(request, body));
      default:
        return undefined;
    }
  }

  private startPairing(request: HttpRequest, body: string): HttpResponse {
    const { pairing, connections, timing } = this.hub;
    const { client } = parseBody(pairStartSchema, body, 400);
    const { deviceCode, userCode } = pairing.start(client, connections.all().length);
    const page = request.origin + ENDPOINTS.verification_uri;
    return jsonResponse({
      device_code: deviceCode,
      user_code: userCode,
      verification_uri: page,
      verification_uri_complete: `${page}?code=${userCode}`,
      expires_in: toSeconds(timing.grantLifeMs),
      interval: PAIR_INTERVAL_SECONDS,
    });
  }

  private async collectToken(body: string): Promise<HttpResponse> {
    const { pairing, connections, options } = this.hub;
    const client = pairing.collect(parseBody(pairPollSchema, body, 400).device_code);
    const { id, token } = connections.add(client);
    await this.hub.saved();
    const account = { display_name: options.account };
    return jsonResponse({ access_token: token, token_type: 'bearer', connection_id: id, account });
  }

  private async revoke(request: HttpRequest): Promise<HttpResponse> {
    const connection = this.hub.connections.authenticate(readToken(request));
    if (connection) this.hub.revoke(connection.id);
    await this.hub.saved();
    return NO_CONTENT;
  }

  private register(request: HttpRequest, body: string): HttpResponse {
    const session = this.hub.sessions.register(this.requireCaller(request), parseBody(registrationSchema, body));
    return jsonResponse({
      session: session.toWire(),
      poll_hold_seconds: toSeconds(this.hub.timing.holdMs),
      minimum_connector_version: '0.1.0',
    });
  }

  private async poll(request: HttpRequest, sessionId: string, body: string): Promise<HttpResponse> {
    const { sessions, outbox } = this.hub;
    const session = sessions.requireOwned(this.requireCaller(request), sessionId);
    sessions.report(session, parseBody(presenceSchema, body));
    const held = session.hold(request.hangUpSignal);
    outbox.offer(session);
    const commands = await held;
    if (commands.length > 0) await this.hub.saved();
    // The connection may have been revoked meanwhile.
    this.requireCaller(request);
    if (commands.length === 0) this.refuseIfClosed();
    return jsonResponse({ commands });
  }

  private async takeEvents(request: HttpRequest, sessionId: string, body: string): Promise<HttpResponse> {
    const session = this.hub.sessions.requireOwned(this.requireCaller(request), sessionId);
    const gap = this.hub.outbox.receive(session, parseBody(eventBatchSchema, body).events);
    await this.hub.saved();
    if (gap) throw new WireError(422, 'seq_gap', `Send the events again from ${gap.expected}.`, { fields: gap });
    return NO_CONTENT;
  }

  private async callTools(request: HttpRequest, body: string): Promise<HttpResponse> {
    const { id, host } = this.requireCaller(request);
    for (const message of [parseBody(z.unknown(), body)].flat()) {
      // A request to list the tools names no session.
      const session = mcpMetaSchema.safeParse(message).data?.params._meta['dev.byoa/session'];
      if (session !== undefined && !(typeof session === 'string' && isOwnSession(id, session))) throw sessionNotFound();
    }
    if (this.runningToolCalls >= LIMITS.toolCalls) throw tooMany('slow_down', 'Too many tool calls are running.', 1);
    const headers = new Headers();
    for (const [name, value] of Object.entries(request.headers)) {
      if (MCP_REQUEST_HEADERS.test(name)) headers.set(name, String(value));
    }
    const forwarded = new Request(request.origin + request.path, {
      method: 'POST',
      headers,
      body,
      signal: request.hangUpSignal,
    });
    this.runningToolCalls++;
    try {
      const response = await this.hub.options.serveTools(forwarded, { host });
      const bytes = new Uint8Array(await response.arrayBuffer());
      // An agent that was disconnected while its call ran gets nothing.
      this.requireCaller(request);
      const passed = [...response.headers].filter(([name]) => MCP_RESPONSE_HEADERS.test(name));
      return { status: response.status, headers: Object.fromEntries(passed), body: bytes };
    } finally {
      this.runningToolCalls--;
    }
  }

  private requireCaller(request: HttpRequest): PairedConnection {
    const connection = this.hub.connections.authenticate(readToken(request));
    if (!connection) throw unauthorized();
    return connection;
  }

  private refuseIfClosed(): void {
    if (this.hub.isClosed) throw closingError();
  }
}

function readToken(request: HttpRequest): string {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!token) throw unauthorized();
  return token;
}

function describeApp(options: AppOptions, timing: ByoaTiming, origin: string): Record<string, unknown> {
  return {
    byoa: '0.1',
    app: { id: options.app.id, name: options.app.name, origin },
    endpoints: { ...ENDPOINTS, verification_uri: origin + ENDPOINTS.verification_uri },
    poll_hold_seconds: toSeconds(timing.holdMs),
    ...(timing.holdMs === 0 && { poll_interval_seconds: 5 }),
    accepts: { interrupt: true, stream: true, settings: options.acceptedSettings ?? [] },
  };
}

/** This page sends the user to the editor. It repeats nothing from the request, and can approve nothing. */
const VERIFICATION_PAGE: HttpResponse = {
  status: 200,
  headers: {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  },
  body: `<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>Confirm in your editor</title>
<h1>Confirm in your editor</h1>
<p>Abridge is asking in its editor window whether to connect your agent.
Connect only if the code there is the one that your agent shows.</p>
<p>Nothing is approved here, so you can close this page.</p>
</html>
`,
};
