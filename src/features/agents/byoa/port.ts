// Takes a workspace's port. Holding it is also the lock on the workspace's folder, and one that a kill releases.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, Refusal } from '../../../core/common/errors.ts';
import { createOnce, savePrivately } from './private-files.ts';
import { latestChoice, PORT_FORMAT, portFile, rememberedPorts } from './state.ts';

/** Below the ports that Linux, macOS and Windows hand to outgoing connections. */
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

export interface PortRequest {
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
  const first = await latestChoice(folder);
  for (let triesLeft = Math.ceil(request.waitMs / RETRY_MS); ; triesLeft--) {
    const { choice, record } = await latestChoice(folder);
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
    const server = await listenOn(port, request);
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
      const now = await latestChoice(folder);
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

/** Undefined if another window made this choice first. */
async function choosePort(request: PortRequest, choice: number, afterKill: boolean): Promise<HeldPort | undefined> {
  const remembered = await rememberedPorts(request.folder);
  const file = portFile(request.folder, choice);
  const span = PORTS.last - PORTS.first + 1;
  const offset = randomInt(span);
  for (let step = 0; step < span; step++) {
    const port = PORTS.first + ((offset + step) % span);
    const server = remembered.has(port) ? undefined : await listenOn(port, request);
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

async function listenOn(port: number, request: PortRequest): Promise<Server | undefined> {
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
