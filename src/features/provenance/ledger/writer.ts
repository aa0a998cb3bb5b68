// Adds events to the ledger and deletes runs. Each change starts again if another process commits first.
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { groupBy } from '../../../core/common/collections.ts';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { getAgentKey, type LedgerEvent } from './event.ts';
import {
  createUnreadableRunError,
  isCurrent,
  refuseUnknownRun,
  streamEvents,
  sweep,
  Transaction,
  UnreadableFile,
  viewLedger,
  type LedgerView,
} from './store.ts';

export interface InsertCounts {
  readonly inserted: number;
  readonly duplicates: number;
}

export function insertBatch(root: string, batch: EventBatch, signal?: AbortSignal): Promise<InsertCounts> {
  return transact(root, signal, async (view, transaction) => {
    const rules = await replayEvents(view, signal);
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

/** `attempt` returns undefined if its view has become outdated. */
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

async function replayEvents(view: LedgerView, signal: AbortSignal | undefined): Promise<EventValidator | undefined> {
  const rules = new EventValidator();
  for (const run of view.runs.values()) {
    try {
      for await (const events of streamEvents(run)) {
        signal?.throwIfAborted();
        for (const event of events) rules.admit(event);
      }
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
      // The run may have been forgotten since.
      if (await isCurrent(view)) throw createUnreadableRunError(run.run_id, error);
      return undefined;
    }
  }
  return rules;
}

const PAGE_EVENTS = 1000;

/**
 * The events of one import. They are kept because the import restarts if another process commits first, and a pipe cannot
 * be read twice. They are compressed, since events as objects can outweigh their transcript.
 */
export class EventBatch {
  private readonly full: Buffer[] = [];
  private open: LedgerEvent[] = [];

  add(event: LedgerEvent): void {
    this.open.push(event);
    if (this.open.length < PAGE_EVENTS) return;
    this.full.push(deflateRawSync(JSON.stringify(this.open), { level: 1 }));
    this.open = [];
  }

  *pages(): Generator<LedgerEvent[]> {
    for (const page of this.full) yield JSON.parse(inflateRawSync(page).toString()) as LedgerEvent[];
    yield this.open;
  }
}

const RUN_FIELDS = ['repository', 'worktree', 'revision', 'task_id'] as const;
const ANOTHER_RUN = 'Import it under another run id, or forget the run first.';

/** Checks the rules that hold across events. It keeps only digests and positions, so a large ledger takes little memory. */
class EventValidator {
  private readonly records = new Map<string, string>();
  private readonly lastOfRun = new Map<string, LedgerEvent>();
  private readonly lastOfAgent = new Map<string, LedgerEvent>();

  /** Returns false for an exact duplicate, and refuses an event that breaks a rule. The event must have passed `eventSchema`. */
  admit(event: LedgerEvent): boolean {
    const id = shortDigest(event.event_id);
    const record = shortDigest(JSON.stringify(event));
    const known = this.records.get(id);
    if (known === record) return false;
    const fault =
      this.findRunFault(event) ??
      (known ? `has the id of a different event. ${ANOTHER_RUN}` : this.findOrderFault(event));
    if (fault) refuse(`Nothing was imported: event ${event.event_id} of run ${event.run_id} ${fault}`);
    this.records.set(id, record);
    this.lastOfRun.set(event.run_id, event);
    this.lastOfAgent.set(getAgentKey(event), event);
    return true;
  }

  private findRunFault(event: LedgerEvent): string | undefined {
    const last = this.lastOfRun.get(event.run_id);
    const field = last && RUN_FIELDS.find((each) => last[each] !== event[each]);
    return field && `has the ${field} ${event[field]}, where the run has ${last[field]}. ${ANOTHER_RUN}`;
  }

  private findOrderFault(event: LedgerEvent): string | undefined {
    if (this.lastOfRun.get(event.run_id)?.data.kind === 'run_end') return `follows the run's end. ${ANOTHER_RUN}`;
    const last = this.lastOfAgent.get(getAgentKey(event));
    if (!last) return undefined;
    if (event.sequence <= last.sequence)
      return `has sequence ${event.sequence} after ${last.sequence}, which must rise. ${ANOTHER_RUN}`;
    if (event.step < last.step) return `has step ${event.step} after ${last.step}, which must not fall.`;
    if (event.data.kind === 'context_reset') {
      return event.epoch > last.epoch
        ? undefined
        : `is a context_reset, which must raise the epoch above ${last.epoch}.`;
    }
    return event.epoch === last.epoch
      ? undefined
      : `has epoch ${event.epoch} after ${last.epoch}, with no context_reset.`;
  }
}

function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest().toString('latin1', 0, 16);
}
