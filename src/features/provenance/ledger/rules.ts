// The rules that hold across events. Only digests and positions are kept, so a large ledger is checked in little memory.
import { createHash } from 'node:crypto';
import { refuse } from '../../../core/common/errors.ts';
import type { LedgerEvent } from './event.ts';
import { agentKeyOf } from './observation.ts';

const RUN_FIELDS = ['repository', 'worktree', 'revision', 'task_id'] as const;
const ANOTHER_RUN = 'Import it under another run id, or forget the run first.';

export class Rules {
  private readonly records = new Map<string, string>();
  private readonly lastOfRun = new Map<string, LedgerEvent>();
  private readonly lastOfAgent = new Map<string, LedgerEvent>();

  /** False for a harmless duplicate. Refuses an event that breaks a rule. It must have come through `eventSchema`. */
  admit(event: LedgerEvent): boolean {
    const [id, record] = [printOf(event.event_id), printOf(JSON.stringify(event))];
    const known = this.records.get(id);
    if (known === record) return false;
    const fault =
      this.faultInRun(event) ?? (known ? `has the id of a different event. ${ANOTHER_RUN}` : this.faultInOrder(event));
    if (fault) refuse(`Nothing was imported: event ${event.event_id} of run ${event.run_id} ${fault}`);
    this.records.set(id, record);
    this.lastOfRun.set(event.run_id, event);
    this.lastOfAgent.set(agentKeyOf(event), event);
    return true;
  }

  private faultInRun(event: LedgerEvent): string | undefined {
    const last = this.lastOfRun.get(event.run_id);
    const field = last && RUN_FIELDS.find((each) => last[each] !== event[each]);
    return field && `has the ${field} ${event[field]}, where the run has ${last[field]}. ${ANOTHER_RUN}`;
  }

  private faultInOrder(event: LedgerEvent): string | undefined {
    if (this.lastOfRun.get(event.run_id)?.data.kind === 'run_end') return `follows the run's end. ${ANOTHER_RUN}`;
    const last = this.lastOfAgent.get(agentKeyOf(event));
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

function printOf(text: string): string {
  return createHash('sha256').update(text).digest().toString('latin1', 0, 16);
}
