// Which work each review is of, as it was last seen.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { Ledger } from '../../platform/store/ledger.ts';
import { ownerFolder, storeRoots } from '../../platform/store/location.ts';
import { workSchema } from './work.ts';

const sightingSchema = workSchema.extend({
  /** The review, which names its folder. */
  subject: z.string(),
  /** Its branch as people write it. */
  label: z.string().nullable(),
  at: z.number(),
  /** Only for a review that 0.1.0 stored, which has no entry: the commits and trees that it was made on. */
  past: z.array(z.string()).optional(),
});
export type Sighting = z.infer<typeof sightingSchema>;

export function sightingsOf({ commonDir }: Repository, env: NodeJS.ProcessEnv): Ledger<Sighting> {
  const folders = storeRoots('data', commonDir, env).map((root) =>
    path.join(root, 'sightings', ownerFolder(root, commonDir)),
  );
  return new Ledger(folders, { name: 'sighting', version: 1, schema: sightingSchema });
}

/** A review has one for each branch and each `view` of it, which the next one replaces. */
export function nameOf({ subject, label }: Sighting, view: string): string {
  return digest(subject, label ?? '', view).slice(0, 32);
}
