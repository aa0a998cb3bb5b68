// A run is what one import of a transcript becomes. The caller names it, since a transcript cannot.
import { createHash } from 'node:crypto';
import type { LedgerEvent } from './event.ts';

export interface Run {
  readonly id: string;
  readonly task: string;
  readonly repository: string;
  /** At the time of the run. */
  readonly revision: string;
  /** Takes the place of the transcript's working folder as the root of paths. */
  readonly worktree?: string;
  readonly complete: boolean;
}

export type RunFields = Pick<LedgerEvent, 'schema' | 'run_id' | 'task_id' | 'repository' | 'worktree' | 'revision'>;

export function fieldsOf({ id, task, repository, revision }: Run, worktree: string): RunFields {
  return { schema: 'skopos.event.v1', run_id: id, task_id: task, repository, worktree, revision };
}

/** The same for the same record of the same run, which is what makes an import safe to repeat. */
export function eventIdOf(agent: string, run: string, session: string, entry: string, tag: string): string {
  return `${agent}:${createHash('sha256')
    .update(JSON.stringify([run, session, entry, tag]))
    .digest('hex')}`;
}
