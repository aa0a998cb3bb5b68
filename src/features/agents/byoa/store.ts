// A workspace's connections and messages on disk. Only the holder of its port may use this.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import type { RecordFormat } from '../../../platform/store/records.ts';
import { rename } from '../../../platform/store/rename.ts';
import { loadOrRefuse, namesIn, savePrivately } from './private-files.ts';
import { messageCommand, turnEvent } from './wire.ts';
import { WriteQueue } from './write-queue.ts';

const storedConnection = z.object({
  id: z.string(),
  tokenHash: z.string(),
  host: z.string(),
  machineName: z.string().optional(),
  createdAt: z.number(),
  lastSeenAt: z.number().optional(),
});
export type Connection = z.infer<typeof storedConnection>;

const storedReply = z.object({
  progress: z.enum(['none', 'queued', 'running']),
  text: z.string(),
  tool: z.string().optional(),
  nextSeq: z.int().nonnegative(),
  eventCount: z.int().nonnegative(),
  /** Events that wait for an earlier one. */
  early: z.array(turnEvent),
  /** Events are known to be missing. */
  hasGap: z.boolean(),
  /** Events may have been lost in a kill. The next one will tell. */
  inDoubt: z.boolean(),
  ending: z
    .object({ type: z.enum(['done', 'error', 'interrupted', 'withdrawn', 'gone']), reason: z.string().optional() })
    .optional(),
});
export type StoredReply = z.infer<typeof storedReply>;

const storedMessage = z.object({
  /** The order of sending, which the clock cannot be trusted for. */
  position: z.int(),
  connectionId: z.string(),
  sessionId: z.string(),
  host: z.string(),
  sentAt: z.number(),
  context: z.unknown().optional(),
  command: messageCommand,
  handed: z.boolean(),
  stopping: z.boolean(),
  reply: storedReply,
});
export type StoredMessage = z.infer<typeof storedMessage>;

const CONNECTIONS: RecordFormat<{ port: number; connections: Connection[] }> = {
  name: 'byoa-connections',
  version: 1,
  schema: z.object({ port: z.int(), connections: z.array(storedConnection) }),
};
const MESSAGE: RecordFormat<StoredMessage> = { name: 'byoa-message', version: 1, schema: storedMessage };

export class Store {
  readonly writes: WriteQueue;
  private readonly connectionsFile: string;
  private readonly messagesFolder: string;

  constructor(
    folder: string,
    private readonly port: number,
    saveEveryMs: number,
    private readonly onProblem: (message: string) => void,
  ) {
    this.writes = new WriteQueue(saveEveryMs, onProblem);
    this.connectionsFile = path.join(folder, 'connections.json');
    this.messagesFolder = path.join(folder, 'messages');
  }

  /** A token is bound to its port, so those made at another are dropped. */
  async loadConnections(): Promise<Connection[]> {
    const stored = await this.load(this.connectionsFile, CONNECTIONS, 'Connect agents again.');
    if (stored?.port === this.port) return stored.connections;
    if (stored) this.saveConnections([]);
    return [];
  }

  async loadMessages(): Promise<StoredMessage[]> {
    const messages: StoredMessage[] = [];
    for (const name of await namesIn(this.messagesFolder)) {
      const file = path.join(this.messagesFolder, name);
      // A kill in mid-write leaves a draft, whose words would otherwise outlast their dismissal.
      if (name.endsWith('.tmp')) await fs.rm(file, { force: true });
      const message = name.endsWith('.json') && (await this.load(file, MESSAGE, 'Its message is not shown.'));
      if (message) messages.push(message);
    }
    return messages.sort((a, b) => a.position - b.position);
  }

  saveConnections(connections: Connection[]): void {
    const file = this.connectionsFile;
    this.writes.now(file, () => savePrivately(file, CONNECTIONS, { port: this.port, connections }));
  }

  saveMessage(message: StoredMessage, when: 'now' | 'later'): void {
    const file = this.messageFile(message.command.message_id);
    this.writes[when](file, () => savePrivately(file, MESSAGE, message));
  }

  removeMessage(id: string): void {
    const file = this.messageFile(id);
    this.writes.now(file, () => fs.rm(file, { force: true }));
  }

  /** Named by a digest, since ids may differ in case alone. */
  private messageFile(id: string): string {
    return path.join(this.messagesFolder, `${digest(id).slice(0, 32)}.json`);
  }

  private async load<T>(file: string, format: RecordFormat<T>, consequence: string): Promise<T | undefined> {
    const loaded = await loadOrRefuse(file, format);
    if (loaded.state === 'unreadable') {
      const aside = `${file}.kept-${randomUUID().slice(0, 8)}`;
      await rename(file, aside);
      this.onProblem(`${file} ${loaded.why}, and is kept as ${path.basename(aside)}. ${consequence}`);
    }
    return loaded.state === 'found' ? loaded.value : undefined;
  }
}
