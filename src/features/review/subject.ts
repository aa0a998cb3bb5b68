// Where a review's marks, comments and looks are kept. A subject is a review's lasting name.
import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { Ledger } from '../../platform/store/ledger.ts';
import { storeRoots } from '../../platform/store/location.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import type { Capture } from '../snapshot/capture.ts';
import { scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import { commentEventSchema, type CommentEvent } from './comments.ts';
import { MARK_FORMAT, type Mark } from './marks.ts';

/** A snapshot that was put before the reviewer. */
export const lookSchema = z.object({
  snapshot: snapshotIdSchema,
  scope: scopeSchema,
  at: z.number(),
  in: z.enum(['editor', 'command']),
  /** Where the command's output went. Without it, text went into a pipe or a file. */
  to: z.enum(['terminal', 'json']).optional(),
});
export type Visit = z.infer<typeof lookSchema>;

export interface Ledgers {
  readonly marks: Ledger<Mark>;
  readonly comments: Ledger<CommentEvent>;
  readonly looks: Ledger<Visit>;
}

/** 0.1.0's one folder for all detached HEADs. `detached ID` is the part of it that was made on one snapshot. */
export const DETACHED = 'detached';

/** The first is the one to write to. */
export function subjectsOf(capture: Capture): readonly string[] {
  return capture.scope.review?.subjects ?? [subjectByName(capture)];
}

/** A patch has nothing to go by but its bytes. The rest are the names that 0.1.0 used, which its bookmarks still mean. */
export function subjectByName({ scope, snapshot }: Capture): string {
  if (scope.kind === 'patch' || scope.kind === 'stored') return `${scope.kind} ${snapshot.id}`;
  if (scope.branch !== null) return `branch ${scope.branch}`;
  const { label = 'HEAD', commit } = scope.head ?? {};
  if (!commit || label === 'HEAD') return DETACHED;
  return scope.kind === 'range' ? `range ${scope.title}` : `commit ${commit}`;
}

export function openLedgers(capture: Capture, env: NodeJS.ProcessEnv): Ledgers {
  return ledgersOf(capture, subjectsOf(capture), env);
}

export function ledgersOf(capture: Capture, subjects: readonly string[], env: NodeJS.ProcessEnv): Ledgers {
  const folders = [...new Set(subjects.flatMap((subject) => foldersOf(capture, subject, env)))];
  const ledger = <T extends object>(format: RecordFormat<T>): Ledger<T> =>
    new Ledger(
      folders.map((folder) => path.join(folder, `${format.name}s`)),
      format,
    );
  return {
    marks: ledger(MARK_FORMAT),
    comments: ledger({ name: 'comment', version: 1, schema: commentEventSchema }),
    looks: ledger({ name: 'look', version: 1, schema: lookSchema }),
  };
}

export function isStored(capture: Capture, subject: string, env: NodeJS.ProcessEnv, part?: keyof Ledgers): boolean {
  return foldersOf(capture, subject, env).some((folder) => existsSync(path.join(folder, part ?? '')));
}

function foldersOf({ repository }: Capture, subject: string, env: NodeJS.ProcessEnv): string[] {
  const own = repository?.commonDir;
  return storeRoots('data', own, env).map((root) => {
    // Any store but a repository's own may serve several.
    const owner = own && path.dirname(root) !== own ? own : '';
    return path.join(root, 'reviews', digest(owner, subject.startsWith(DETACHED) ? DETACHED : subject).slice(0, 32));
  });
}
