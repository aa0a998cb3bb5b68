// Reads the ledger as it was when it was opened, and keeps account of what it had to leave out.
import { Refusal } from '../../../core/common/errors.ts';
import { refuseUnknownRun, unreadableRun } from './changes.ts';
import type { RunEvents } from './report.ts';
import { allEventsOf, UnreadableFile, viewLedger, type LedgerView, type RunHead, type StoredRun } from './store.ts';

export class LedgerReader {
  /** Sentences. With any, an answer is partial. */
  readonly problems: string[];

  private constructor(private readonly view: LedgerView) {
    this.problems = [...view.problems];
  }

  static async open(root: string): Promise<LedgerReader> {
    return new LedgerReader(await viewLedger(root));
  }

  async run(id: string): Promise<RunEvents> {
    const stored = this.view.runs.get(id);
    const [problem] = this.view.problems;
    if (!stored && problem) throw new Refusal('artifact_invalid', `Run ${id} was not found. ${problem}`);
    const events = stored && (await this.load(stored));
    if (events instanceof Refusal) throw events;
    return events ?? refuseUnknownRun(id);
  }

  /** One at a time. A run that cannot be read whole is left out. */
  async *runs(isWanted: (run: RunHead) => boolean): AsyncGenerator<RunEvents> {
    for (const stored of this.view.runs.values()) {
      const events = isWanted(stored) ? await this.load(stored) : undefined;
      if (events instanceof Refusal) this.problems.push(events.message);
      else if (events) yield events;
    }
  }

  /** Undefined where it has been forgotten since. */
  private async load(stored: StoredRun): Promise<RunEvents | Refusal | undefined> {
    try {
      const [first, ...rest] = await allEventsOf(stored);
      return first && [first, ...rest];
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      const { forgotten } = await viewLedger(this.view.root);
      return stored.files.some((file) => forgotten.includes(file)) ? undefined : unreadableRun(stored.run_id, error);
    }
  }
}
