// The paired agents. A token is known only by its hash.
import { randomBytes } from 'node:crypto';
import { digest } from '../../../core/common/digest.ts';
import type { Connection, Store } from './store.ts';
import type { Client } from './wire.ts';

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export class Connections {
  constructor(
    private paired: Connection[],
    private readonly store: Store,
    private readonly now: () => number,
    private readonly onChange: () => void,
  ) {}

  all(): readonly Connection[] {
    return this.paired;
  }

  has(id: string): boolean {
    return this.paired.some((connection) => connection.id === id);
  }

  add(client: Client): { id: string; token: string } {
    const id = `con_${randomBytes(12).toString('hex')}`;
    const token = `byoa_${newSecret()}`;
    const { host, machine_name: machineName } = client;
    this.replace([...this.paired, { id, tokenHash: digest(token), host, machineName, createdAt: this.now() }]);
    return { id, token };
  }

  /** Hashes are compared, so the time taken says nothing about a token. */
  recognise(token: string): Connection | undefined {
    const tokenHash = digest(token);
    const connection = this.paired.find((each) => each.tokenHash === tokenHash);
    if (connection) connection.lastSeenAt = this.now();
    return connection;
  }

  remove(id: string): void {
    this.replace(this.paired.filter((connection) => connection.id !== id));
  }

  /** When each was last seen is not worth a write for every poll, so it is saved on closing. */
  saveLastSeen(): void {
    if (this.paired.length > 0) this.store.saveConnections(this.paired);
  }

  private replace(paired: Connection[]): void {
    this.paired = paired;
    this.store.saveConnections(paired);
    this.onChange();
  }
}
