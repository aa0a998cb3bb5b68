// The two ways in which the ledger changes. Each starts again when another process commits first.
import { groupBy } from '../../../core/common/collections.ts';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import type { Batch } from './batch.ts';
import { Rules } from './rules.ts';
import { isCurrent, storedEvents, sweep, Transaction, UnreadableFile, viewLedger, type LedgerView } from './store.ts';

export interface Inserted {
  readonly inserted: number;
  readonly duplicates: number;
}

export function insertBatch(root: string, batch: Batch, signal?: AbortSignal): Promise<Inserted> {
  return transact(root, signal, async (view, transaction) => {
    const rules = await rulesAfter(view, signal);
    if (!rules) return undefined;
    const counts = { inserted: 0, duplicates: 0 };
    for (const page of batch.pages()) {
      const fresh = page.filter((event) => rules.admit(event));
      counts.inserted += fresh.length;
      counts.duplicates += page.length - fresh.length;
      await transaction.write([...groupBy(fresh, (event) => event.run_id).values()]);
      signal?.throwIfAborted();
    }
    return counts.inserted === 0 || (await transaction.commit()) ? counts : undefined;
  });
}

export async function deleteRun(root: string, run: string, signal?: AbortSignal): Promise<void> {
  await transact(root, signal, async (view, transaction) => {
    if (!view.runs.has(run)) refuseUnknownRun(run);
    return (await transaction.commit(run)) || undefined;
  });
  await sweep(await viewLedger(root));
}

export function refuseUnknownRun(run: string): never {
  refuse(`The read ledger has no run ${run}. "abridge reads status" lists its runs.`);
}

export function unreadableRun(run: string, { message }: UnreadableFile): Refusal {
  return new Refusal('artifact_invalid', `${message} Restore it, or drop its run with "abridge reads forget ${run}".`);
}

/** `attempt` gives undefined when its view has become outdated. */
async function transact<T>(
  root: string,
  signal: AbortSignal | undefined,
  attempt: (view: LedgerView, transaction: Transaction) => Promise<T | undefined>,
): Promise<T> {
  for (;;) {
    signal?.throwIfAborted();
    const view = await viewLedger(root);
    if (view.problems[0] !== undefined) {
      const next = 'The ledger cannot be changed until it is readable or its folder is moved away.';
      throw new Refusal('artifact_invalid', `${view.problems[0]} ${next}`);
    }
    await sweep(view);
    const transaction = new Transaction(view);
    const result = await attempt(view, transaction).finally(() => transaction.discard());
    if (result !== undefined) return result;
  }
}

async function rulesAfter(view: LedgerView, signal: AbortSignal | undefined): Promise<Rules | undefined> {
  const rules = new Rules();
  for (const run of view.runs.values()) {
    try {
      for await (const events of storedEvents(run)) {
        signal?.throwIfAborted();
        for (const event of events) rules.admit(event);
      }
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      // The run may have been forgotten since.
      if (await isCurrent(view)) throw unreadableRun(run.run_id, error);
      return undefined;
    }
  }
  return rules;
}
