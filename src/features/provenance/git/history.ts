// What git knows of a change beyond its diff, reduced to prints as it is read.
import { count, listSome } from '../../../core/common/words.ts';
import { fileRows, SIDES, type Diff, type DiffFile, type RowKind, type Side } from '../../../core/diff/model.ts';
import { parseDiff } from '../../../core/diff/parse.ts';
import { decodeText } from '../../../core/diff/text.ts';
import { eachCommitDiff, objectsOf, obtainBlobs, type FetchingHost } from '../../../platform/git/history-objects.ts';
import { readBlobs, type ObjectSource } from '../../../platform/git/objects.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import type { GitHost } from '../../../platform/git/run.ts';
import type { LoggedCommit } from '../../snapshot/commit-log.ts';
import { printOf, printsOf } from '../print.ts';
import type { TraceNote } from '../trace.ts';
import { parseAuthorship, type Attestation } from './authorship.ts';

export interface NumberedPrint {
  readonly line: number;
  readonly print: number;
}

export interface CommitFile {
  readonly path: string;
  readonly renamedFrom: string | null;
  readonly blob: string | undefined;
  /** The lines that it added to the new side, and removed from the old. */
  readonly lines: Readonly<Record<Side, readonly NumberedPrint[]>>;
}

export interface AuthorshipNote {
  readonly commit: string;
  readonly ref: string;
  readonly blob: string;
}

export interface TracedCommit extends LoggedCommit {
  readonly files: readonly CommitFile[];
  readonly authorship: { readonly source: string; readonly attestations: readonly Attestation[] } | null;
}

const LIMITS = { eachBytes: 4 * 2 ** 20, totalBytes: 64 * 2 ** 20 };

export async function readCommits(
  repository: Repository,
  host: FetchingHost,
  logged: readonly LoggedCommit[],
  authorshipNotes: readonly AuthorshipNote[],
): Promise<{ commits: TracedCommit[]; notes: TraceNote[] }> {
  const files = new Map<string, CommitFile[]>();
  const ids = logged.map(({ id }) => id);
  const isWhole = await eachCommitDiff(repository, host, ids, (commit, diff) => {
    files.set(commit, parseDiff(diff).files.map(reduced));
  });
  const authorship = await readAuthorship(repository, host, authorshipNotes);
  const unread = authorshipNotes.flatMap(({ commit }) => (authorship.has(commit) ? [] : shortId(commit)));
  const notes: TraceNote[] = [];
  if (!isWhole) {
    const message = 'This clone lacks the files of some commits, so not every line is traced to its commit.';
    notes.push({ code: 'commits_unreadable', message });
  }
  if (unread.length > 0) {
    const message = `${count(unread.length, 'git-ai note')} could not be read, on ${listSome(unread)}.`;
    notes.push({ code: 'authorship_unreadable', message });
  }
  const commits = logged.map((commit) => ({
    ...commit,
    files: files.get(commit.id) ?? [],
    authorship: authorship.get(commit.id) ?? null,
  }));
  return { commits, notes };
}

function reduced(file: DiffFile): CommitFile {
  const rows = fileRows(file);
  const lines = (kind: RowKind, side: Side): NumberedPrint[] =>
    rows.flatMap((row) => {
      const print = row.kind === kind ? printOf(row.text) : undefined;
      return print === undefined ? [] : { line: row[side], print };
    });
  const { path, oldPath: renamedFrom } = file;
  return {
    path,
    renamedFrom,
    blob: file.new.blob,
    lines: { old: lines('removed', 'old'), new: lines('added', 'new') },
  };
}

async function readAuthorship(
  repository: Repository,
  host: FetchingHost,
  notes: readonly AuthorshipNote[],
): Promise<Map<string, TracedCommit['authorship']>> {
  if (notes.length === 0) return new Map();
  const here = await obtainBlobs(
    repository,
    host,
    notes.map(({ blob }) => blob),
  );
  const { blobs } = await readBlobs(objectsOf(repository), host, [...here], LIMITS);
  return new Map(
    notes.flatMap(({ commit, ref, blob }) => {
      const attestations = parseAuthorship(decodeText(blobs.get(blob) ?? new Uint8Array()));
      return attestations ? [[commit, { source: `git notes --ref=${ref} show ${commit}`, attestations }] as const] : [];
    }),
  );
}

/** The prints of the changed files' whole text, by blob. They tell a line that is unique from one that is not. */
export async function readWholeFiles(objects: ObjectSource, host: GitHost, diff: Diff): Promise<Map<string, number[]>> {
  const ids = diff.files.flatMap((file) =>
    file.hunks.length > 0 ? SIDES.flatMap((side) => file[side].blob ?? []) : [],
  );
  const { blobs } = await readBlobs(objects, host, ids, LIMITS);
  return new Map([...blobs].map(([id, bytes]) => [id, printsOf(decodeText(bytes).split('\n'))]));
}
