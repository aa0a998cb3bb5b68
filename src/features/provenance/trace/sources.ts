// Finds where a change's evidence is. This runs after every reading, so it opens no transcript and imports no adapter.
import path from 'node:path';
import { errorMessage, type Note } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { ObjectSource } from '../../../platform/git/objects.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import { GitError, type GitHost } from '../../../platform/git/run.ts';
import type { Capture } from '../../snapshot/capture.ts';
import {
  listCaptureCommits,
  listGitNotes,
  listRefs,
  listWorktrees,
  type LoggedCommit,
} from '../../snapshot/history.ts';
import { locateSnapshotObjects } from '../../snapshot/trees.ts';
import { getHeadId } from '../attachments/attachment.ts';
import { AUTHORSHIP_REFS } from '../git/authorship.ts';
import { findCheckpointIds, findSessionIds, isByAgent, type AuthorshipNote } from '../git/history.ts';
import type { AttachedResults } from '../graph/result-links.ts';
import { loadAttachments, searchesLocally } from './store.ts';

export interface SourcesRequest {
  /** Transcripts to read for this trace only. */
  readonly files?: readonly string[];
  readonly editorUserFolder?: string;
}

export interface TraceSources {
  /** There is nothing to gather. */
  readonly isEmpty: boolean;
  readonly searchesLocally: boolean;
  readonly hasAgentCommits: boolean;
  readonly worktrees: readonly string[];
  /** Oldest first. */
  readonly commits: readonly LoggedCommit[];
  readonly repository: Repository | null;
  readonly objects: ObjectSource | null;
  readonly base: string | null;
  readonly head: string;
  readonly branch: string | null;
  readonly editorUserFolder: string | undefined;
  readonly files: readonly string[];
  readonly attachedTranscripts: readonly string[];
  readonly results: readonly AttachedResults[];
  readonly authorshipNotes: readonly AuthorshipNote[];
  readonly notes: readonly Note[];
}

const MAX_COMMITS = 2_000;

export async function findSources(capture: Capture, request: SourcesRequest, host: GitHost): Promise<TraceSources> {
  const { repository, scope } = capture;
  const notes: Note[] = [];
  const orNone = <T>(asked: Promise<T[]>): Promise<T[]> =>
    asked.catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      const message = `Part of the history could not be read: ${errorMessage(error)}`;
      notes.push({ code: 'history_unreadable', message });
      return [];
    });
  const logged = orNone(listCaptureCommits(capture, host, MAX_COMMITS));
  const [commits, worktrees, authorshipNotes, isAllowed] = await Promise.all([
    logged,
    repository ? orNone(listWorktrees(repository, host)) : [],
    repository ? orNone(logged.then((each) => findAuthorshipNotes(each, repository, host))) : [],
    searchesLocally(capture, host.env),
  ]);
  if (commits.length === MAX_COMMITS)
    notes.push({ code: 'commits_capped', message: `Only the latest ${count(MAX_COMMITS, 'commit')} are traced.` });

  const { attached, problems } = await loadAttachments(capture, commits, host.env);
  const files = (request.files ?? []).map((file) => path.resolve(file));
  const namesSessions = commits.some((commit) => findCheckpointIds(commit).length + findSessionIds(commit).length > 0);
  return {
    isEmpty:
      !isAllowed && !namesSessions && files.length + attached.length + authorshipNotes.length + problems.length === 0,
    searchesLocally: isAllowed,
    hasAgentCommits: authorshipNotes.length > 0 || commits.some(isByAgent),
    worktrees,
    commits,
    repository: repository ?? null,
    objects: locateSnapshotObjects(capture) ?? null,
    base: scope.base?.commit ?? null,
    head: getHeadId(capture),
    branch: scope.branch,
    editorUserFolder: request.editorUserFolder,
    files,
    attachedTranscripts: attached.flatMap(({ file, content }) => (content.kind === 'transcript' ? file : [])),
    results: attached.flatMap(({ id, file, content }) =>
      content.kind === 'transcript' ? [] : { id, file, results: content },
    ),
    authorshipNotes,
    notes: [...notes, ...problems.map((message) => ({ code: 'attachment_unreadable', message }))],
  };
}

/** Notes are found by commit, since a branch with uncommitted work has commits but no head. */
async function findAuthorshipNotes(
  commits: readonly LoggedCommit[],
  repository: Repository,
  host: GitHost,
): Promise<AuthorshipNote[]> {
  if (commits.length === 0) return [];
  const found = new Map<string, AuthorshipNote>();
  for (const { name: ref } of await listRefs(repository, host, AUTHORSHIP_REFS)) {
    const blobs = await listGitNotes(repository, host, ref);
    for (const { id: commit } of commits) {
      const blob = blobs.get(commit);
      if (blob && !found.has(commit)) found.set(commit, { commit, ref, blob });
    }
  }
  return [...found.values()];
}
