// The diff lines that audits cite against a claim. They stand apart from the audits, since every reading looks them up.
import path from 'node:path';
import * as z from 'zod';
import type { Repository } from '../../platform/git/repository.ts';
import { Ledger } from '../../platform/store/ledger.ts';
import { storeRoots } from '../../platform/store/location.ts';

const citedSchema = z.object({ spans: z.array(z.object({ claim: z.string(), start: z.int(), end: z.int() })) });
export type CitedLines = z.infer<typeof citedSchema>;

export function auditFolders(repository: Repository | undefined, env: NodeJS.ProcessEnv): string[] {
  return storeRoots('data', repository?.commonDir, env).map((root) => path.join(root, 'audits'));
}

/** Each entry's name starts with its audit's id. */
export function citedLedger(
  snapshot: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Ledger<CitedLines> {
  const folders = auditFolders(repository, env).map((folder) => path.join(folder, 'cited', snapshot));
  return new Ledger(folders, { name: 'cited', version: 1, schema: citedSchema });
}

export function claimsByLine(all: Iterable<CitedLines>, lastLine: number): Map<number, string[]> {
  const claims = new Map<number, string[]>();
  for (const { claim, start, end } of [...all].flatMap(({ spans }) => spans)) {
    for (let line = Math.max(1, start); line <= Math.min(end, lastLine); line++)
      claims.set(line, [...new Set([...(claims.get(line) ?? []), claim])]);
  }
  return claims;
}
