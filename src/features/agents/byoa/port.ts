// Which port a workspace has, and who holds it. Holding the port is also the lock on the workspace's folder, and one
// that a kill releases. Each choice of a port is a new file, `port-N.json`, so that of two windows choosing at once
// only one succeeds.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { errorCode, Refusal } from '../../../core/common/errors.ts';
import { loadRecord, type LoadedRecord, type RecordFormat } from '../../../platform/store/records.ts';
import { createOnce, listFolder, loadOrRefuse, savePrivately } from './private-files.ts';

const portRecordSchema = z.object({
  port: z.int().min(1024).max(65_535),
  on: z.boolean(),
  /** It stays set only if the holding process did not close. */
  holderPid: z.int().positive().optional(),
});
type PortRecord = z.infer<typeof portRecordSchema>;
const PORT_FORMAT: RecordFormat<PortRecord> = { name: 'byoa-port', version: 1, schema: portRecordSchema };

function portFile(folder: string, choice: number): string {
  return path.join(folder, `port-${choice}.json`);
}

async function loadLatestChoice(folder: string): Promise<{ choice: number; record: LoadedRecord<PortRecord> }> {
  const choice = Math.max(0, ...(await listChoices(folder)));
  if (choice === 0) return { choice, record: { state: 'missing' } };
  return { choice, record: await loadOrRefuse(portFile(folder, choice), PORT_FORMAT) };
}

/** Also returns true if the record cannot be read, so that the app is started and says what is wrong. */
export async function isSetUp(folder: string): Promise<boolean> {
  return loadLatestChoice(folder).then(
    ({ record }) => (record.state === 'found' ? record.value.on : record.state === 'unreadable'),
    () => true,
  );
}

/** Lists the ports of this workspace and its siblings, including those given up, which connectors may still call. */
export async function listRememberedPorts(folder: string): Promise<Set<number>> {
  const parent = path.dirname(folder);
  const ports = new Set<number>();
  for (const name of await listFolder(parent)) {
    const sibling = path.join(parent, name);
    for (const choice of await listChoices(sibling).catch(() => [])) {
      const record = await loadRecord(portFile(sibling, choice), PORT_FORMAT);
      if (record.state === 'found') ports.add(record.value.port);
    }
  }
  return ports;
}

async function listChoices(folder: string): Promise<number[]> {
  return (await listFolder(folder)).flatMap((name) => /^port-([1-9]\d{0,8})\.json$/.exec(name)?.[1] ?? []).map(Number);
}

/** These are below the ports that Linux, macOS and Windows hand to outgoing connections. */
const PORTS = { first: 20_000, last: 29_999 } as const;
const RETRY_MS = 25;

export class PortTaken extends Error {
  constructor(
    readonly port: number,
    readonly byAnotherWindow: boolean,
  ) {
    super(`Port ${port} is in use by ${byAnotherWindow ? 'another window on this workspace' : 'another program'}.`);
    this.name = 'PortTaken';
  }
}

interface PortRequest {
  folder: string;
  newPort: boolean;
  waitMs: number;
  createServer(): Server;
  onProblem(message: string): void;
}

export interface HeldPort {
  readonly port: number;
  readonly server: Server;
  /** The last holder did not close, so what it had yet to write is lost. */
  readonly afterKill: boolean;
  /** Records that nobody holds the port. It is the last write before the server closes. */
  leave(on: boolean): Promise<void>;
}

export async function holdPort(request: PortRequest): Promise<HeldPort> {
  const { folder } = request;
  const first = await loadLatestChoice(folder);
  for (let triesLeft = Math.ceil(request.waitMs / RETRY_MS); ; triesLeft--) {
    const { choice, record } = await loadLatestChoice(folder);
    if (record.state !== 'found') {
      const held = await choosePort(request, choice + 1, false);
      if (!held) continue;
      if (record.state === 'unreadable')
        request.onProblem(
          `${portFile(folder, choice)} ${record.why}, and is kept. Connect agents again, at a new port.`,
        );
      return held;
    }
    const { port, holderPid } = record.value;
    const server = await tryListen(port, request);
    if (!server) {
      if (isAlive(holderPid)) throw new PortTaken(port, true);
      // A window may be just arriving or just leaving.
      if (triesLeft > 0) {
        await sleep(RETRY_MS);
        continue;
      }
      if (!request.newPort) throw new PortTaken(port, false);
    }
    let held: HeldPort | undefined;
    try {
      // Only what is read while holding the port is sure to be current.
      const now = await loadLatestChoice(folder);
      if (now.choice !== choice || now.record.state !== 'found') continue;
      const afterKill = now.record.value.holderPid !== undefined;
      if (request.newPort && choice === first.choice) held = await choosePort(request, choice + 1, afterKill);
      else if (server) {
        await savePrivately(portFile(folder, choice), PORT_FORMAT, { port, on: true, holderPid: process.pid });
        held = heldPort(portFile(folder, choice), port, server, afterKill);
      } else throw new PortTaken(port, false);
    } finally {
      if (server && held?.server !== server) await stopListening(server);
    }
    if (held) return held;
  }
}

export async function stopListening(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}

/** Returns undefined if another window made this choice first. */
async function choosePort(request: PortRequest, choice: number, afterKill: boolean): Promise<HeldPort | undefined> {
  const remembered = await listRememberedPorts(request.folder);
  const file = portFile(request.folder, choice);
  const span = PORTS.last - PORTS.first + 1;
  const offset = randomInt(span);
  for (let step = 0; step < span; step++) {
    const port = PORTS.first + ((offset + step) % span);
    const server = remembered.has(port) ? undefined : await tryListen(port, request);
    if (!server) continue;
    let isOurs = false;
    try {
      isOurs = await createOnce(file, PORT_FORMAT, { port, on: true, holderPid: process.pid });
    } finally {
      if (!isOurs) await stopListening(server);
    }
    return isOurs ? heldPort(file, port, server, afterKill) : undefined;
  }
  throw new Refusal('capability_unavailable', `No port from ${PORTS.first} to ${PORTS.last} is free for agents.`);
}

function heldPort(file: string, port: number, server: Server, afterKill: boolean): HeldPort {
  return { port, server, afterKill, leave: (on) => savePrivately(file, PORT_FORMAT, { port, on }) };
}

async function tryListen(port: number, request: PortRequest): Promise<Server | undefined> {
  const server = request.createServer();
  try {
    await once(server.listen({ host: '127.0.0.1', port, exclusive: true }), 'listening');
  } catch (error) {
    // Windows answers EACCES for a port that it has reserved.
    if (['EADDRINUSE', 'EACCES'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
  return server.on('error', (error) => request.onProblem(`An agent could not be let in: ${error.message}`));
}

/** A process that may not be signalled is another user's, so it is not a window of this one. */
function isAlive(pid: number | undefined): boolean {
  try {
    return pid !== undefined && process.kill(pid, 0);
  } catch {
    return false;
  }
}
