import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import type { Note } from '../../core/common/note.ts';
import { formerNames, reflogOf } from '../../platform/git/reflog.ts';
import type { Branch, Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { storeLocation } from '../../platform/store/location.ts';
import { loadRecord, saveRecord, type RecordFormat } from '../../platform/store/records.ts';

const schema = z.object({ branch: z.string(), base: z.string().nullable() });
const FORMAT: RecordFormat<z.infer<typeof schema>> = { name: 'base', version: 1, schema };

/** One file a branch, so that choices made at once in two windows cannot undo each other. */
function fileFor(repository: Repository, branch: string, env: NodeJS.ProcessEnv): string {
  // Under ABRIDGE_HOME, repositories share a store.
  const owner = env.ABRIDGE_HOME ? path.resolve(repository.commonDir) : '';
  return path.join(storeLocation(repository.commonDir, env).data, 'bases', `${digest(owner, branch)}.json`);
}

/** A branch that was renamed keeps the choice that was made under its former name. */
export async function recallBase(
  { repository, refs, env }: { readonly repository: Repository; readonly refs: Refs; readonly env: NodeJS.ProcessEnv },
  { label, ref }: Branch,
): Promise<{ base?: string; note?: Note }> {
  const hasAny = existsSync(path.dirname(fileFor(repository, label, env)));
  for (const name of hasAny ? [label, ...formerNames(await reflogOf(refs, ref))] : []) {
    const file = fileFor(repository, name, env);
    const loaded = await loadRecord(file, FORMAT);
    if (loaded.state === 'found') return { base: loaded.value.base ?? undefined };
    if (loaded.state === 'unreadable')
      return { note: { code: 'base_unreadable', message: `The remembered base was not used: ${file} ${loaded.why}.` } };
  }
  return {};
}

/** A null base goes back to the automatic choice. Returns where an unreadable earlier file was kept. */
export function rememberBase(
  repository: Repository,
  choice: z.infer<typeof schema>,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  return saveRecord(fileFor(repository, choice.branch, env), FORMAT, choice);
}
