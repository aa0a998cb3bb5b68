// A workspace's connections and messages on disk. Only the holder of its port may use this.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { errorMessage } from '../../../core/common/errors.ts';
import { rename } from '../../../platform/store/files.ts';
import type { RecordFormat } from '../../../platform/store/records.ts';
import { listFolder, loadOrRefuse, savePrivately } from './private-files.ts';
import { messageCommandSchema, turnEventSchema } from './wire.ts';

const connectionSchema = z.object({
  id: z.string(),
  tokenHash: z.string(),
  host: z.string(),
  machineName: z.string().optional(),
  createdAt: z.number(),
  lastSeenAt: z.number().optional(),
});
export type PairedConnection = z.infer<typeof connectionSchema>;

const replySchema = z.object({
  progress: z.enum(['none', 'queued', 'running']),
  text: z.string(),
  tool: z.string().optional(),
  nextSeq: z.int().nonnegative(),
  eventCount: z.int().nonnegative(),
  /** Events that wait for an earlier one. */
  early: z.array(turnEventSchema),
  /** Events are known to be missing. */
  hasGap: z.boolean(),
  /** Events may have been lost in a kill. The next one will tell. */
  inDoubt: z.boolean(),
  ending: z
    .object({ type: z.enum(['done', 'error', 'interrupted', 'withdrawn', 'gone']), reason: z.string().optional() })
    .optional(),
});
export type StoredReply = z.infer<typeof replySchema>;

const messageSchema = z.object({
  /** The order of sending, which the clock cannot be trusted for. */
  position: z.int(),
  connectionId: z.string(),
  sessionId: z.string(),
  host: z.string(),
  sentAt: z.number(),
  context: z.unknown().optional(),
  command: messageCommandSchema,
  handed: z.boolean(),
  stopping: z.boolean(),
  reply: replySchema,
});
export type StoredMessage = z.infer<typeof messageSchema>;

const CONNECTIONS_FORMAT: RecordFormat<{ port: number; connections: PairedConnection[] }> = {
  name: 'byoa-connections',
  version: 1,
  schema: z.object({ port: z.int(), connections: z.array(connectionSchema) }),
};
const MESSAGE_FORMAT: RecordFormat<StoredMessage> = { name: 'byoa-message', version: 1, schema: messageSchema };

export class ByoaStore {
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
  async loadConnections(): Promise<PairedConnection[]> {
    const stored = await this.load(this.connectionsFile, CONNECTIONS_FORMAT, 'Connect agents again.');
    if (stored?.port === this.port) return stored.connections;
    if (stored) this.saveConnections([]);
    return [];
  }

  async loadMessages(): Promise<StoredMessage[]> {
    const messages: StoredMessage[] = [];
    for (const name of await listFolder(this.messagesFolder)) {
      const file = path.join(this.messagesFolder, name);
      // A kill in mid-write leaves a temporary file, whose text would otherwise outlive the message's dismissal.
      if (name.endsWith('.tmp')) await fs.rm(file, { force: true });
      const message = name.endsWith('.json') && (await this.load(file, MESSAGE_FORMAT, 'Its message is not shown.'));
      if (message) messages.push(message);
    }
    return messages.sort((a, b) => a.position - b.position);
  }

  saveConnections(connections: PairedConnection[]): void {
    const file = this.connectionsFile;
    this.writes.now(file, () => savePrivately(file, CONNECTIONS_FORMAT, { port: this.port, connections }));
  }

  saveMessage(message: StoredMessage, when: 'now' | 'later'): void {
    const file = this.messageFile(message.command.message_id);
    this.writes[when](file, () => savePrivately(file, MESSAGE_FORMAT, message));
  }

  removeMessage(id: string): void {
    const file = this.messageFile(id);
    this.writes.now(file, () => fs.rm(file, { force: true }));
  }

  /** The file is named by a digest, since ids may differ in case alone. */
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

type Write = () => Promise<void>;

/** Writes files one at a time. Of several writes that wait for the same file, only the last is made. */
class WriteQueue {
  private readonly due = new Map<string, Write>();
  private readonly deferred = new Map<string, Write>();
  private readonly failing = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private tail: Promise<void> = Promise.resolve();

  constructor(
    private readonly deferMs: number,
    private readonly onProblem: (message: string) => void,
  ) {}

  now(file: string, write: Write): void {
    this.deferred.delete(file);
    this.due.set(file, write);
    this.tail = this.tail.then(() => this.writeDue(file));
  }

  later(file: string, write: Write): void {
    this.deferred.set(file, write);
    this.timer ??= setTimeout(() => void this.flush(), this.deferMs).unref();
  }

  /** Waits for what was asked for with `now`. A failure is reported, not thrown. */
  settled(): Promise<void> {
    return this.tail;
  }

  /** Also makes the deferred writes, and tries the failed ones again. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const [file, write] of [...this.deferred]) this.now(file, write);
    return this.tail;
  }

  private async writeDue(file: string): Promise<void> {
    const write = this.due.get(file);
    if (!write) return;
    this.due.delete(file);
    try {
      await write();
      this.failing.delete(file);
    } catch (error) {
      if (!this.due.has(file) && !this.deferred.has(file)) this.deferred.set(file, write);
      if (this.failing.has(file)) return;
      this.failing.add(file);
      this.onProblem(`${file} could not be written, so a reload may undo the last change: ${errorMessage(error)}`);
    }
  }
}
