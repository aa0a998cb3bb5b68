// The routes of BYOA 0.1. None creates a message: only the person can, through the editor.
// A route answers after what it changed is on disk, so that a kill cannot undo what a connector was told.
import { discovery, DISCOVERY_PATH, ENDPOINTS, VERIFICATION_PAGE } from './discovery.ts';
import { jsonAnswer, jsonIn, type Answer, type Call } from './http.ts';
import type { Hub } from './hub.ts';
import { BODY_BYTES, secondsOf } from './limits.ts';
import type { Connection } from './store.ts';
import { ToolGate } from './tools.ts';
import { eventBatch, pairPoll, pairStart, parsed, presence, registration, unauthorized, WireError } from './wire.ts';

const SESSION_ROUTE = new RegExp(`^${ENDPOINTS.sessions}/([^/]+)/(poll|events)$`);
const PAIR_INTERVAL_SECONDS = 2;
const NO_CONTENT: Answer = { status: 204 };

interface Route {
  method: 'GET' | 'POST';
  /** Without it the body is not read. */
  bodyBytes?: number;
  needsToken?: true;
  serve(call: Call, body: string): Answer | Promise<Answer>;
}

export class Routes {
  private readonly tools: ToolGate;

  constructor(private readonly hub: Hub) {
    this.tools = new ToolGate(hub.options);
  }

  async answer(call: Call): Promise<Answer> {
    const route = this.routeAt(call.path);
    if (!route) throw new WireError(404, 'not_found', 'There is no such route.');
    if (call.method !== route.method)
      throw new WireError(405, 'method_not_allowed', `Use ${route.method}.`, { headers: { allow: route.method } });
    if (route.needsToken) this.callerOf(call);
    const body = route.bodyBytes ? await call.readBody(route.bodyBytes) : '';
    this.refuseIfClosed();
    return route.serve(call, body);
  }

  private routeAt(path: string): Route | undefined {
    const open = (bodyBytes: number, serve: Route['serve']): Route => ({ method: 'POST', bodyBytes, serve });
    const paired = (bodyBytes: number, serve: Route['serve']): Route => ({
      ...open(bodyBytes, serve),
      needsToken: true,
    });
    const [, id = '', action] = SESSION_ROUTE.exec(path) ?? [];
    if (action === 'poll') return paired(BODY_BYTES.poll, (call, body) => this.poll(call, id, body));
    if (action === 'events') return paired(BODY_BYTES.events, (call, body) => this.takeEvents(call, id, body));
    const { options, timing } = this.hub;
    switch (path) {
      case DISCOVERY_PATH:
        return { method: 'GET', serve: (call) => jsonAnswer(discovery(options, timing, call.origin)) };
      case ENDPOINTS.verification_uri:
        return { method: 'GET', serve: () => VERIFICATION_PAGE };
      case ENDPOINTS.pair_start:
        return open(BODY_BYTES.pairStart, (call, body) => this.startPairing(call, body));
      case ENDPOINTS.pair_poll:
        return open(BODY_BYTES.pairPoll, (_, body) => this.collectToken(body));
      case ENDPOINTS.revoke:
        return { method: 'POST', serve: (call) => this.revoke(call) };
      case ENDPOINTS.sessions:
        return paired(BODY_BYTES.register, (call, body) => this.register(call, body));
      case ENDPOINTS.mcp:
        return paired(BODY_BYTES.tools, (call, body) => this.callTools(call, body));
      default:
        return undefined;
    }
  }

  private startPairing(call: Call, body: string): Answer {
    const { pairing, connections, timing } = this.hub;
    const { client } = parsed(pairStart, jsonIn(body), 400);
    const { deviceCode, userCode } = pairing.start(client, connections.all().length);
    const page = call.origin + ENDPOINTS.verification_uri;
    return jsonAnswer({
      device_code: deviceCode,
      user_code: userCode,
      verification_uri: page,
      verification_uri_complete: `${page}?code=${userCode}`,
      expires_in: secondsOf(timing.grantLifeMs),
      interval: PAIR_INTERVAL_SECONDS,
    });
  }

  private async collectToken(body: string): Promise<Answer> {
    const { pairing, connections, options } = this.hub;
    const { id, token } = connections.add(pairing.collect(parsed(pairPoll, jsonIn(body), 400).device_code));
    await this.hub.saved();
    const account = { display_name: options.account };
    return jsonAnswer({ access_token: token, token_type: 'bearer', connection_id: id, account });
  }

  private async revoke(call: Call): Promise<Answer> {
    const connection = this.hub.connections.recognise(tokenOf(call));
    if (connection) this.hub.revoke(connection.id);
    await this.hub.saved();
    return NO_CONTENT;
  }

  private register(call: Call, body: string): Answer {
    const session = this.hub.sessions.register(this.callerOf(call), parsed(registration, jsonIn(body)));
    return jsonAnswer({
      session: session.info(),
      poll_hold_seconds: secondsOf(this.hub.timing.holdMs),
      minimum_connector_version: '0.1.0',
    });
  }

  private async poll(call: Call, sessionId: string, body: string): Promise<Answer> {
    const { sessions, outbox } = this.hub;
    const session = sessions.ownedBy(this.callerOf(call), sessionId);
    sessions.report(session, parsed(presence, jsonIn(body)));
    const held = session.hold(call.hungUp);
    outbox.offer(session);
    const commands = await held;
    if (commands.length > 0) await this.hub.saved();
    // The connection may have been revoked meanwhile.
    this.callerOf(call);
    if (commands.length === 0) this.refuseIfClosed();
    return jsonAnswer({ commands });
  }

  private async takeEvents(call: Call, sessionId: string, body: string): Promise<Answer> {
    const session = this.hub.sessions.ownedBy(this.callerOf(call), sessionId);
    const gap = this.hub.outbox.receive(session, parsed(eventBatch, jsonIn(body)).events);
    await this.hub.saved();
    if (gap) throw new WireError(422, 'seq_gap', `Send the events again from ${gap.expected}.`, { fields: gap });
    return NO_CONTENT;
  }

  private async callTools(call: Call, body: string): Promise<Answer> {
    const answer = await this.tools.serve(call, this.callerOf(call), body);
    // An agent that was disconnected while its call ran gets nothing.
    this.callerOf(call);
    return answer;
  }

  private callerOf(call: Call): Connection {
    const connection = this.hub.connections.recognise(tokenOf(call));
    if (!connection) throw unauthorized();
    return connection;
  }

  private refuseIfClosed(): void {
    if (this.hub.isClosed) throw closing();
  }
}

/** A connector backs off from this and tries again. */
export function closing(): WireError {
  return new WireError(503, 'server_error', 'The editor window is closing.');
}

function tokenOf(call: Call): string {
  const token = /^Bearer +(\S+)$/i.exec(call.headers.authorization ?? '')?.[1];
  if (!token) throw unauthorized();
  return token;
}
