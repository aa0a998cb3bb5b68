// The events of one import. They are gone through again whenever another process commits first, and a pipe cannot be.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { LedgerEvent } from './event.ts';

const PAGE_EVENTS = 1000;

/** Held deflated, since events as objects can outweigh the transcript that they came from. */
export class Batch {
  private readonly full: Buffer[] = [];
  private open: LedgerEvent[] = [];

  add(event: LedgerEvent): void {
    if (this.open.push(event) < PAGE_EVENTS) return;
    this.full.push(deflateRawSync(JSON.stringify(this.open), { level: 1 }));
    this.open = [];
  }

  *pages(): Generator<LedgerEvent[]> {
    for (const page of this.full) yield JSON.parse(inflateRawSync(page).toString()) as LedgerEvent[];
    yield this.open;
  }
}
