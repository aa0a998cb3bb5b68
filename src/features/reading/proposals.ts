// Edit plans that agents have proposed for a snapshot. None has any effect until the reviewer applies it.
import path from 'node:path';
import * as z from 'zod';
import { Ledger } from '../../platform/store/ledger.ts';
import { listStoreRoots } from '../../platform/store/location.ts';
import type { Capture } from '../snapshot/capture.ts';

export const proposalSchema = z.object({
  id: z.string(),
  /** The agent, as it names itself. */
  agent: z.string(),
  at: z.number(),
  plan: z.json(),
  /** The changed lines that it folded when it was checked. */
  folds: z.int(),
});
export type Proposal = z.infer<typeof proposalSchema>;

export function openProposals({ repository, snapshot }: Capture, env: NodeJS.ProcessEnv): Ledger<Proposal> {
  const roots = listStoreRoots('data', repository?.commonDir, env);
  return new Ledger(
    roots.map((root) => path.join(root, 'proposals', snapshot.id)),
    { name: 'proposal', version: 1, schema: proposalSchema },
  );
}
