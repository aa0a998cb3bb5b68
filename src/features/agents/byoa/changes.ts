import { errorMessage } from '../../../core/common/errors.ts';

/** Tells listeners once for each step of work, after it, so that they never see or disturb a change half made. */
export class Changes {
  private readonly listeners = new Set<{ listener: () => void }>();
  private isDue = false;

  constructor(private readonly onProblem: (message: string) => void) {}

  listen(listener: () => void): { dispose(): void } {
    const entry = { listener };
    this.listeners.add(entry);
    return { dispose: () => void this.listeners.delete(entry) };
  }

  announce(): void {
    if (this.isDue) return;
    this.isDue = true;
    queueMicrotask(() => {
      this.isDue = false;
      for (const { listener } of [...this.listeners]) {
        try {
          listener();
        } catch (error) {
          this.onProblem(`A change in an agent's state could not be shown: ${errorMessage(error)}`);
        }
      }
    });
  }
}
