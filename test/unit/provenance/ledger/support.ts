import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { runReadsCommand } from '../../../../src/features/provenance/cli/commands.ts';
import { scratch } from '../../../support/scratch.ts';
import { jsonLines } from '../../../support/transcripts.ts';

export const AT = ['--repository', 'shop', '--revision', 'r1'];

/** An empty ledger, and the command run in this process. Input is a list of records, a builder, a text or bytes. */
export function newLedger() {
  const env = { ABRIDGE_HOME: scratch() };
  const root = path.join(env.ABRIDGE_HOME, 'reads');
  const run = async (args, input: unknown = '', signal = new AbortController().signal) => {
    const bytes = Buffer.isBuffer(input) ? input : Buffer.from(Array.isArray(input) ? jsonLines(input) : `${input}`);
    const [printed, said] = [[], []];
    const print = async (text) => void printed.push(text);
    const outcome = await runReadsCommand(args, {
      env,
      signal,
      stdin: () => Readable.from([bytes]),
      print,
      say: (line) => said.push(line),
    });
    return { outcome, text: printed.join(''), said: said.join('\n') };
  };
  const json = async (args, input?) => JSON.parse((await run([...args, '--json'], input)).text);
  const files = () =>
    fs
      .readdirSync(env.ABRIDGE_HOME, { recursive: true })
      .map((name) => path.join(env.ABRIDGE_HOME, name))
      .filter((file) => fs.statSync(file).isFile());
  return {
    env,
    root,
    run,
    json,
    add: (events) => json(['import', '-'], events),
    addRun: (transcript, id, ...flags) => json(['import', '-', ...AT, '--run', id, ...flags], transcript),
    events: async (id) => (await json(['reads', id])).events,
    storedText: () =>
      files()
        .map((file) => fs.readFileSync(file, 'utf8'))
        .join(''),
  };
}

export const refused = (promise, message, code = 'invalid_request') =>
  assert.rejects(promise, { name: 'Refusal', code, message });

export const RECORDED = { method: 'runtime', exposure: 'tool_returned', confidence: 'recorded' };
export const INFERRED = { method: 'shell_inference', exposure: 'tool_returned', confidence: 'inferred' };
export const END = { kind: 'run_end', outcome: 'passed' };
export const edit = (path) => ({ kind: 'edit', path });
export const read = (path, fields = {}) => ({
  kind: 'read',
  path,
  bytes: 10,
  output_sha256: 'a'.repeat(64),
  provenance: RECORDED,
  ...fields,
});

/** Each item is an event's data, with the event's other fields in `with`. */
export function runOf(id, items, shared = {}) {
  return items.map(({ with: own, ...data }, index) => ({
    schema: 'skopos.event.v1',
    event_id: `${id}-${index + 1}`,
    run_id: id,
    task_id: id,
    repository: 'shop',
    worktree: '/home/dev/shop',
    revision: 'r1',
    agent_id: 'main',
    session_id: id,
    epoch: 0,
    sequence: index + 1,
    step: index + 1,
    timestamp: 'noon',
    data,
    ...shared,
    ...own,
  }));
}

export const piCall = (id, name, args) => ({ type: 'toolCall', id, name, arguments: args });
export const piAsks = (...content) => ({
  type: 'message',
  message: { role: 'assistant', provider: 'acme', model: 'small', content },
});
export const piGets = (toolCallId, toolName, text, fields = {}) => ({
  type: 'message',
  message: { role: 'toolResult', toolCallId, toolName, isError: false, content: [{ type: 'text', text }], ...fields },
});

/** Entries `e1`, `e2` and so on, each the child of the one before unless it says otherwise. */
export function piSession(entries, header = {}) {
  return [
    { type: 'session', version: 3, id: 'pi-1', cwd: '/home/dev/shop', ...header },
    ...entries.map((entry, index) => ({
      id: `e${index + 1}`,
      parentId: index === 0 ? null : `e${index}`,
      timestamp: new Date(Date.UTC(2026, 2, 2, 9, 0, index)).toISOString(),
      ...entry,
    })),
  ];
}

export const [PRICES, CART, TAX] = ['PRIVATE prices\nin €\n', 'PRIVATE cart\n', 'PRIVATE tax\n'];
const WHOLE = { details: { truncation: { truncated: false } } };
const readsPrices = (id) => [
  piAsks(piCall(id, 'read', { path: 'notes/prices.md', offset: 3, limit: 2 })),
  piGets(id, 'read', PRICES, WHOLE),
];

/** Two contexts, one reread, a shell command and two reads made together. */
export const PI_SESSION = piSession([
  { type: 'message', message: { role: 'user', content: 'PRIVATE request' } },
  ...readsPrices('c1'),
  piAsks(piCall('c2', 'read', { path: '/home/dev/shop/app/cart.ts', limit: 1 })),
  piGets('c2', 'read', CART, WHOLE),
  ...readsPrices('c3'),
  piAsks(piCall('c4', 'bash', { command: 'cat PRIVATE' })),
  piGets('c4', 'bash', 'PRIVATE output'),
  { type: 'compaction', summary: 'PRIVATE summary' },
  ...readsPrices('c5'),
  piAsks(piCall('c6', 'read', { path: 'app/cart.ts' }), piCall('c7', 'read', { path: './app/tax.ts' })),
  piGets('c6', 'read', CART),
  piGets('c7', 'read', TAX),
]);
