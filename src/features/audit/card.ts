import type * as z from 'zod';
import { groupBy } from '../../core/common/collections.ts';
import { rowsIn } from './answers.ts';
import type { Claim } from './record.ts';

interface Identified {
  readonly id: string;
}

/** Gathers one row for each claim, over an answer and its repair. */
export class Card<Given extends Identified, Kept extends Identified> {
  private readonly taken = new Map<string, Given>();

  constructor(
    private readonly claims: readonly Claim[],
    /** From an earlier answer to the same step. */
    private readonly earlier: readonly Kept[],
    private readonly schema: z.ZodType<Given>,
    /** The field that a row would lack as a headline claim's. */
    private readonly lacking: (row: Given) => string | undefined,
  ) {}

  get isWhole(): boolean {
    return this.missing().length === 0;
  }

  take(input: unknown): string[] {
    const { rows = [], faults } = rowsIn(input, this.schema);
    for (const [id, [row, again]] of groupBy(rows, (each) => each.id)) {
      const claim = this.claims.find((each) => each.id === id);
      const field = claim?.headline && this.lacking(row);
      if (!claim) faults.push(`${id} is not one of the claims`);
      else if (again) faults.push(`${id} is answered more than once`);
      else this.taken.set(id, row);
      if (field) faults.push(`${id} is a headline claim, so it needs ${field}`);
    }
    return [...faults, ...this.missing().map(({ id }) => `${id} has no valid answer`)];
  }

  /** Undefined while there is no row at all. */
  async merged(keep: (row: Given, claim: Claim) => Kept | Promise<Kept>): Promise<Kept[] | undefined> {
    const rows: Kept[] = [];
    for (const claim of this.claims) {
      const given = this.taken.get(claim.id);
      const row = given ? await keep(given, claim) : this.earlier.find(({ id }) => id === claim.id);
      if (row) rows.push(row);
    }
    return rows.length > 0 ? rows : undefined;
  }

  private missing(): Claim[] {
    return this.claims.filter(({ id }) => !this.taken.has(id) && !this.earlier.some((row) => row.id === id));
  }
}
