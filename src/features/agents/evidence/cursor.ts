import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { Refusal } from '../../../core/common/errors.ts';

const PARTS = /^([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,15})\.([0-9a-f]{8})$/;

export const cursorSchema = z.string().optional().describe('The "next" of the page before.');

/** A position in the answer to one query about one snapshot. It is useless for any other. */
export class Cursors {
  private readonly snapshot: string;
  private readonly query: string;

  constructor(snapshot: string, query: unknown) {
    this.snapshot = snapshot.slice(0, 16);
    this.query = digest(JSON.stringify(query)).slice(0, 8);
  }

  at(offset: number): string {
    return sealed(this.snapshot, this.query, String(offset));
  }

  offsetOf(cursor: string | undefined): number {
    if (cursor === undefined) return 0;
    const [, snapshot = '', query = '', offset = ''] = PARTS.exec(cursor) ?? [];
    if (cursor !== sealed(snapshot, query, offset)) {
      throw new Refusal('invalid_request', 'This is not a cursor. Give the "next" of the page before, as it is.');
    }
    if (snapshot !== this.snapshot) {
      throw new Refusal(
        'source_changed',
        `The cursor is of snapshot ${snapshot}, not ${this.snapshot}. Name that snapshot, or start again.`,
      );
    }
    if (query !== this.query)
      throw new Refusal('invalid_request', 'The cursor is of another query. Repeat that one, or start again.');
    return Number(offset);
  }
}

function sealed(...parts: string[]): string {
  return [...parts, digest(...parts).slice(0, 8)].join('.');
}
