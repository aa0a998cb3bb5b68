export const HEARTBEAT_MS = 2000;

/** Keeps a run's record on disk while it goes. Writes take turns, and each writes the latest state. */
export class Journal {
  /** The first thing that went wrong. The run goes on without a record, and says so. */
  failure: unknown;
  private writing: Promise<void> | undefined;
  private queued: Promise<void> | undefined;
  private heartbeat: NodeJS.Timeout | undefined;

  constructor(private readonly save: () => Promise<void>) {}

  /** Resolves once the state as of this call is stored. */
  write(): Promise<void> {
    this.heartbeat ??= setInterval(() => void this.write(), HEARTBEAT_MS).unref();
    return (this.queued ??= (this.writing ?? Promise.resolve()).then(() => {
      this.queued = undefined;
      return (this.writing = this.save().catch((error: unknown) => void (this.failure ??= error)));
    }));
  }

  async close(): Promise<void> {
    clearInterval(this.heartbeat);
    await (this.queued ?? this.writing);
  }
}
