// The device grant, and the agents that it has paired. Any local program can start a grant, so the user is asked about
// one at a time, and less often after each refusal.
import { randomBytes, randomInt } from 'node:crypto';
import { digest } from '../../../core/common/digest.ts';
import { errorMessage } from '../../../core/common/errors.ts';
import { LIMITS, toSeconds, type AppOptions, type ByoaTiming } from './api.ts';
import type { ByoaStore, PairedConnection } from './store.ts';
import { tooMany, WireError, type PairingClient } from './wire.ts';

const CODE_LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';
const MAX_PAUSE_MS = 600_000;

interface Grant {
  readonly client: PairingClient;
  readonly expiresAt: number;
  decision: 'pending' | 'approved' | 'denied';
  polledAt?: number;
}

export class Pairing {
  /** The grants, by the hash of their device code. */
  private readonly grants = new Map<string, Grant>();
  private isAsking = false;
  private isClosed = false;
  private refusalsInRow = 0;
  private quietUntil = 0;

  constructor(
    private readonly options: Pick<AppOptions, 'confirm' | 'onProblem'>,
    private readonly timing: ByoaTiming,
  ) {}

  start(client: PairingClient, connectionCount: number): { deviceCode: string; userCode: string } {
    const now = this.timing.now();
    if (this.isAsking) throw tooMany('slow_down', 'Another request is waiting in the editor. Answer that first.', 5);
    if (now < this.quietUntil) {
      const seconds = toSeconds(this.quietUntil - now);
      throw tooMany('slow_down', `The last request was cancelled. Try again in ${seconds} s.`, seconds);
    }
    // A denied grant has been kept for a whole pause, so that its connector could learn of it.
    for (const [hash, grant] of this.grants)
      if (now >= grant.expiresAt || grant.decision === 'denied') this.grants.delete(hash);
    if (this.grants.size >= LIMITS.grants) throw tooMany('slow_down', 'Too many approvals have not been collected.');
    if (connectionCount + this.grants.size >= LIMITS.connections)
      throw tooMany('too_many_connections', 'Too many agents are connected. Disconnect one in the editor.');

    const codes = { deviceCode: newSecret(), userCode: `${randomLetters()}-${randomLetters()}` };
    const grant: Grant = { client, expiresAt: now + this.timing.grantLifeMs, decision: 'pending' };
    this.grants.set(digest(codes.deviceCode), grant);
    void this.ask(grant, codes.userCode, now);
    return codes;
  }

  /** Gives the approved client to exactly one caller. */
  collect(deviceCode: string): PairingClient {
    const now = this.timing.now();
    const hash = digest(deviceCode);
    const grant = this.grants.get(hash);
    if (!grant || now >= grant.expiresAt) throw new WireError(400, 'expired_token', 'This code is no longer valid.');
    const isTooSoon = grant.polledAt !== undefined && now - grant.polledAt < this.timing.slowDownMs;
    grant.polledAt = now;
    if (isTooSoon) throw new WireError(400, 'slow_down', 'Poll less often.');
    if (grant.decision === 'pending') throw new WireError(400, 'authorization_pending', 'Confirm in the editor.');
    if (grant.decision === 'denied') throw new WireError(400, 'access_denied', 'It was cancelled in the editor.');
    this.grants.delete(hash);
    return grant.client;
  }

  close(): void {
    this.isClosed = true;
    this.grants.clear();
  }

  private async ask(grant: Grant, userCode: string, startedAt: number): Promise<void> {
    const { host, connector, machine_name: machineName } = grant.client;
    let isApproved = false;
    this.isAsking = true;
    try {
      isApproved = (await this.options.confirm({ userCode, host, connector, machineName, startedAt })) === true;
    } catch (error) {
      this.options.onProblem(`An agent's request to connect could not be shown: ${errorMessage(error)}`);
    }
    this.isAsking = false;
    grant.decision = isApproved ? 'approved' : 'denied';
    const now = this.timing.now();
    if (isApproved) {
      this.refusalsInRow = 0;
      if (this.isClosed || now >= grant.expiresAt)
        this.options.onProblem(`Request ${userCode} had expired, so nothing was connected. Start again in the agent.`);
    } else {
      const doublings = Math.min(this.refusalsInRow, 16);
      this.refusalsInRow++;
      this.quietUntil = now + Math.min(this.timing.promptPauseMs * 2 ** doublings, MAX_PAUSE_MS);
    }
  }
}

function randomLetters(): string {
  return Array.from({ length: 4 }, () => CODE_LETTERS.charAt(randomInt(CODE_LETTERS.length))).join('');
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** The paired agents. Only a token's hash is kept. */
export class Connections {
  constructor(
    private paired: PairedConnection[],
    private readonly store: ByoaStore,
    private readonly now: () => number,
    private readonly onChange: () => void,
  ) {}

  all(): readonly PairedConnection[] {
    return this.paired;
  }

  has(id: string): boolean {
    return this.paired.some((connection) => connection.id === id);
  }

  add(client: PairingClient): { id: string; token: string } {
    const id = `con_${randomBytes(12).toString('hex')}`;
    const token = `byoa_${newSecret()}`;
    const { host, machine_name: machineName } = client;
    this.replace([...this.paired, { id, tokenHash: digest(token), host, machineName, createdAt: this.now() }]);
    return { id, token };
  }

  /** Hashes are compared, so the time taken says nothing about a token. */
  authenticate(token: string): PairedConnection | undefined {
    const tokenHash = digest(token);
    const connection = this.paired.find((each) => each.tokenHash === tokenHash);
    if (connection) connection.lastSeenAt = this.now();
    return connection;
  }

  remove(id: string): void {
    this.replace(this.paired.filter((connection) => connection.id !== id));
  }

  /** The time of last contact is not worth a write for every poll, so it is saved on closing. */
  saveLastSeen(): void {
    if (this.paired.length > 0) this.store.saveConnections(this.paired);
  }

  private replace(paired: PairedConnection[]): void {
    this.paired = paired;
    this.store.saveConnections(paired);
    this.onChange();
  }
}
