// What a review is of, which outlasts any one snapshot, and where its marks, comments and looks are kept.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../digest.ts';
import type { Capture } from '../snapshot/capture.ts';
import { scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import { Ledger } from '../store/ledger.ts';
import { storeRoots } from '../store/location.ts';
import type { RecordFormat } from '../store/records.ts';
import { commentEventSchema, type CommentEvent } from './comments.ts';
import { MARK_FORMAT, type Mark } from './marks.ts';

/** A snapshot that was put before the reviewer. */
export const lookSchema = z.object({
  snapshot: snapshotIdSchema,
  scope: scopeSchema,
  at: z.number(),
  in: z.enum(['editor', 'command']),
});
export type Look = z.infer<typeof lookSchema>;

export interface Ledgers {
  readonly marks: Ledger<Mark>;
  readonly comments: Ledger<CommentEvent>;
  readonly looks: Ledger<Look>;
}

/** All views of a branch's work are one review, committed or not. A patch has nothing to go by but its bytes. */
export function subjectOf({ scope, snapshot }: Capture): string {
  if (scope.kind === 'patch' || scope.kind === 'stored') return `${scope.kind} ${snapshot.id}`;
  if (scope.branch !== null) return `branch ${scope.branch}`;
  const { label = 'HEAD', commit } = scope.head ?? {};
  if (!commit || label === 'HEAD') return 'detached';
  return scope.kind === 'range' ? `range ${scope.title}` : `commit ${commit}`;
}

export function openLedgers(capture: Capture, env: NodeJS.ProcessEnv): Ledgers {
  const own = capture.repository?.commonDir;
  const folders = storeRoots('data', own, env).map((root) => {
    // Any store but a repository's own may serve several.
    const owner = own && path.dirname(root) !== own ? own : '';
    return path.join(root, 'reviews', digest(owner, subjectOf(capture)).slice(0, 32));
  });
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
