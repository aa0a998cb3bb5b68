// Apps in scratch folders, on a clock that only the test moves, and two ways to call them: the connector, or by hand.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ByoaApp } from '../../../src/features/agents/byoa/app.ts';
import { Connector } from '../../support/connector.ts';
import { exchange } from '../../support/connector/exchange.ts';
import { scratch } from '../../support/scratch.ts';

export const CLIENT = { host: 'claude-code', connector: 'by-hand', connector_version: '0.1.0', machine_name: 'desk' };
export const MODEL = {
  id: 'model',
  name: 'Model',
  value: 'small',
  choices: ['small', 'large'].map((value) => ({ value, name: value })),
};
export const declaration = (hostSessionId = 'one', more = {}) => ({
  host_session_id: hostSessionId,
  host: 'claude-code',
  connector_version: '0.1.0',
  started_at: '2026-01-02T03:04:05Z',
  capabilities: { interrupt: true, stream: true },
  ...more,
});
export const delta = (seq, text = `${seq} `) => ({ seq, type: 'delta', text });
export const refusal = (message) => ({ name: 'Refusal', message });
export const errorOf = ({ status, json }) => `${status} ${json?.error}`;

let cleanups = [];
export const atEnd = (cleanup) => void cleanups.push(cleanup);

/** Call it inside a `describe`. */
export function cleanUpAfterEach() {
  afterEach(async () => {
    const due = cleanups.reverse();
    cleanups = [];
    for (const cleanup of due) await cleanup();
  });
}

export function newConnector(options = {}) {
  const connector = new Connector({ quick: true, ...options });
  atEnd(() => connector.close());
  return connector;
}

async function echoTool(request, caller) {
  const { id, method, params } = await request.json();
  const seen = { caller, params, headers: [...request.headers.keys()] };
  const result =
    method === 'tools/list'
      ? { tools: [{ name: 'echo', inputSchema: { type: 'object' } }] }
      : { content: [{ type: 'text', text: JSON.stringify(seen) }] };
  return Response.json({ jsonrpc: '2.0', id, result });
}

export class Bench {
  app: ByoaApp;
  now = Date.UTC(2026, 0, 2);
  readonly problems = [];
  readonly prompts = [];
  decide = async () => true;
  private clockReads = 0;

  constructor(
    readonly folder = path.join(scratch(), 'workspace'),
    private readonly options = {},
  ) {}

  static start(options = {}, folder = undefined) {
    return new Bench(folder, options).start();
  }

  async start(more = {}) {
    const now = () => (this.clockReads++, this.now);
    const quick = { now, slowDownMs: 0, sweepMs: 5, portWaitMs: 20_000, saveEveryMs: 3_600_000 };
    const app = await ByoaApp.start({
      folder: this.folder,
      app: { id: 'abridge-shop', name: 'Abridge' },
      account: 'Ada',
      confirm: (request) => (this.prompts.push(request), this.decide()),
      serveTools: echoTool,
      onProblem: (problem) => this.problems.push(problem),
      ...this.options,
      ...more,
      timing: { ...quick, ...this.options.timing, ...more.timing },
    });
    atEnd(() => app.close());
    this.app = app;
    return this;
  }

  async reload(more = {}) {
    await this.app.close();
    await this.start(more);
  }

  /** Moves the clock, and waits until the app has looked at it. No request may be on its way. */
  async pass(milliseconds) {
    this.now += milliseconds;
    const reads = this.clockReads;
    while (this.clockReads === reads) await new Promise((resolve) => setTimeout(resolve, 2));
  }

  get port() {
    return Number(new URL(this.app.origin).port);
  }

  call(route, sending = {}) {
    return exchange(this.app.origin + route, sending);
  }

  startPairing = (client = CLIENT) => this.call('/byoa/pair/start', { body: { client } });
  collect = (grant) => this.call('/byoa/pair/poll', { body: { device_code: grant.json.device_code } });

  async pair() {
    const { status, json } = await this.collect(await this.startPairing());
    assert.equal(status, 200);
    return json.access_token;
  }

  /** A session that does only what the test says. */
  async byHand(token = undefined, declared = declaration()) {
    token ??= await this.pair();
    const register = () => this.call('/byoa/sessions', { token, body: declared });
    const { id } = (await register()).json.session;
    const poll = (body = { state: 'ready' }, signal = undefined) =>
      this.call(`/byoa/sessions/${id}/poll`, { token, body, signal });
    const emit = (message_id, ...events) =>
      this.call(`/byoa/sessions/${id}/events`, { token, body: { events: events.map((e) => ({ message_id, ...e })) } });
    /** Sends a message and takes it. */
    const take = async (more = {}) => {
      const sent = await this.send(id, more);
      assert.equal((await poll()).json.commands.at(-1).message_id, sent);
      return sent;
    };
    return { id, token, register, poll, emit, take };
  }

  async withAgent(options = {}) {
    const connector = newConnector();
    const link = await connector.connect(this.app.origin);
    return { connector, link, session: await connector.openSession(options) };
  }

  async send(sessionId, more = {}) {
    return (await this.app.send(sessionId, { text: 'Why?', from: 'Ada', context: null, ...more })).id;
  }

  message = (id) => this.app.messages().find((message) => message.id === id);
  sessions = () => this.app.connections().flatMap(({ sessions }) => sessions);

  /** Waits on `onDidChange` alone, so a change that is not announced fails the test. */
  until(holds) {
    return new Promise((resolve) => {
      const check = () => holds() && resolve(listening.dispose());
      const listening = this.app.onDidChange(check);
      check();
    });
  }

  untilPhase = (id, phase) => this.until(() => this.message(id).phase === phase);
  untilState = (state) => this.until(() => this.sessions()[0]?.state === state);

  /** By path within the folder. */
  files() {
    const names = fs.readdirSync(this.folder, { recursive: true }).sort();
    const files = names.filter((name) => fs.statSync(path.join(this.folder, name)).isFile());
    return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(this.folder, name), 'utf8')]));
  }
}
