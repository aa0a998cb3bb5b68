// Writes files one at a time. Of several writes that wait for the same file, only the last is made.
import { errorMessage } from '../../../core/common/errors.ts';

type Write = () => Promise<void>;

export class WriteQueue {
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
