// Where a review's marks, comments and visits are stored. A subject is a review's lasting name.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { Ledger } from '../../platform/store/ledger.ts';
import { listStoreRoots } from '../../platform/store/location.ts';
import type { RecordFormat } from '../../platform/store/records.ts';
import type { Capture } from '../snapshot/capture.ts';
import { scopeSchema } from '../snapshot/selection.ts';
import { snapshotIdSchema } from '../snapshot/snapshot.ts';
import { commentEventSchema, topicSchema, type CommentEvent } from './comments.ts';
import { forgeCopySchema, type ForgeCopy } from './forge-copy.ts';
import { MARK_FORMAT, type ReadMark } from './marks.ts';

/** A visit records that a snapshot was shown to the reviewer. The store and the user's text call it a look. */
export const visitSchema = z.object({
  snapshot: snapshotIdSchema,
  scope: scopeSchema,
  at: z.number(),
  in: z.enum(['editor', 'command']),
  /** Where the command's output went. Without it, text went into a pipe or a file. */
  to: z.enum(['terminal', 'json']).optional(),
  /** It stands for a review that was done on the forge, where no hunk is marked as read. */
  onForge: z.boolean().optional(),
});
export type Visit = z.infer<typeof visitSchema>;

const citedSchema = z.object({
  spans: z.array(z.object({ claim: z.string(), start: z.int(), end: z.int(), against: z.boolean().optional() })),
});
export type CitedLines = z.infer<typeof citedSchema>;

/** A comment that is being written. */
const draftSchema = z.object({
  topic: topicSchema,
  /** The thread that it answers. */
  replyTo: z.string().optional(),
  text: z.string(),
});
export type SavedDraft = z.infer<typeof draftSchema>;

export interface ReviewLedgers {
  readonly marks: Ledger<ReadMark>;
  readonly comments: Ledger<CommentEvent>;
  readonly visits: Ledger<Visit>;
  readonly drafts: Ledger<SavedDraft>;
  readonly copies: Ledger<ForgeCopy>;
}

/** Version 0.1.0 had one review for all detached HEADs. `detached ID` is the part of it that was made on one snapshot. */
export const DETACHED = 'detached';

export function isDetached(subject: string): boolean {
  return subject.startsWith(DETACHED);
}

/** The first subject is the one to write to. */
export function listSubjects(capture: Capture): readonly string[] {
  return capture.scope.review?.subjects ?? [nameDefaultSubject(capture)];
}

/** A patch is known only by its bytes. The other names are those of version 0.1.0, whose bookmarks still need them. */
export function nameDefaultSubject({ scope, snapshot }: Capture): string {
  if (scope.kind === 'patch' || scope.kind === 'stored') return `${scope.kind} ${snapshot.id}`;
  if (scope.branch !== null) return `branch ${scope.branch}`;
  const { label = 'HEAD', commit } = scope.head ?? {};
  if (!commit || label === 'HEAD') return DETACHED;
  return scope.kind === 'range' ? `range ${scope.title}` : `commit ${commit}`;
}

export function listReviewFolders(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  subjects = listSubjects(capture),
): string[] {
  return [...new Set(subjects.flatMap((subject) => locateReview(capture, env, subject)))];
}

export function openLedgers(capture: Capture, env: NodeJS.ProcessEnv, subjects = listSubjects(capture)): ReviewLedgers {
  const folders = listReviewFolders(capture, env, subjects);
  const open = <T extends object>(format: RecordFormat<T>): Ledger<T> => {
    const subfolders = folders.map((folder) => path.join(folder, `${format.name}s`));
    return new Ledger(subfolders, format);
  };
  return {
    marks: open(MARK_FORMAT),
    comments: open({ name: 'comment', version: 1, schema: commentEventSchema }),
    visits: open({ name: 'look', version: 1, schema: visitSchema }),
    drafts: open({ name: 'draft', version: 1, schema: draftSchema }),
    copies: open({ name: 'forge-thread', version: 1, schema: forgeCopySchema }),
  };
}

export function isStored(capture: Capture, env: NodeJS.ProcessEnv, subject: string, subfolder = ''): boolean {
  return locateReview(capture, env, subject).some((folder) => existsSync(path.join(folder, subfolder)));
}

/** Lists each store once, which is quicker than probing for each of many subjects. */
export async function filterStored(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  subjects: readonly string[],
): Promise<Set<string>> {
  const stored = new Set<string>();
  for (const root of listStoreRoots('data', capture.repository?.commonDir, env)) {
    const names = new Set(await fs.readdir(path.join(root, 'reviews')).catch(() => []));
    if (names.size === 0) continue;
    for (const subject of subjects) if (names.has(nameReviewFolder(capture, root, subject))) stored.add(subject);
  }
  return stored;
}

function locateReview(capture: Capture, env: NodeJS.ProcessEnv, subject: string): string[] {
  const roots = listStoreRoots('data', capture.repository?.commonDir, env);
  return roots.map((root) => path.join(root, 'reviews', nameReviewFolder(capture, root, subject)));
}

function nameReviewFolder({ repository }: Capture, root: string, subject: string): string {
  // Every store but the repository's own may serve several repositories.
  const owner = repository && path.dirname(root) !== repository.commonDir ? repository.commonDir : '';
  return digest(owner, isDetached(subject) ? DETACHED : subject).slice(0, 32);
}

export function listAuditFolders(repository: Repository | undefined, env: NodeJS.ProcessEnv): string[] {
  return listStoreRoots('data', repository?.commonDir, env).map((root) => path.join(root, 'audits'));
}

/**
 * Holds the diff lines that audits cite against a claim, apart from the audits, since every reading looks them up.
 * Each entry's name starts with its audit's id.
 */
export function openCitedLedger(
  snapshot: string,
  repository: Repository | undefined,
  env: NodeJS.ProcessEnv,
): Ledger<CitedLines> {
  const folders = listAuditFolders(repository, env).map((folder) => path.join(folder, 'cited', snapshot));
  return new Ledger(folders, { name: 'cited', version: 1, schema: citedSchema });
}
