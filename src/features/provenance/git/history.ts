// Reads what git knows about a change beyond its diff. Lines are reduced to hashes as they are read.
import type { Note } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { fileRows, SIDES, type Diff, type DiffFile, type RowKind, type Side } from '../../../core/diff/model.ts';
import { parseDiff } from '../../../core/diff/parse.ts';
import { decodeText } from '../../../core/diff/text.ts';
import {
  forEachCommitDiff,
  locateObjects,
  obtainBlobs,
  type FetchingHost,
} from '../../../platform/git/history-objects.ts';
import { readBlobs, type ObjectSource } from '../../../platform/git/objects.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import type { GitHost } from '../../../platform/git/run.ts';
import type { LoggedCommit } from '../../snapshot/history.ts';
import { hashLines, hashText } from '../hash.ts';
import { parseAuthorship, type Attestation } from './authorship.ts';

export interface HashedLine {
  readonly line: number;
  readonly hash: number;
}

export interface CommitFile {
  readonly path: string;
  readonly renamedFrom: string | null;
  readonly blob: string | undefined;
  /** The lines that it added to the new side, and removed from the old. */
  readonly lines: Readonly<Record<Side, readonly HashedLine[]>>;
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
): Promise<{ commits: TracedCommit[]; notes: Note[] }> {
  const files = new Map<string, CommitFile[]>();
  const ids = logged.map(({ id }) => id);
  const isWhole = await forEachCommitDiff(repository, host, ids, (commit, diff) => {
    files.set(commit, parseDiff(diff).files.map(hashChangedLines));
  });
  const authorship = await readAuthorship(repository, host, authorshipNotes);
  const unread = authorshipNotes.flatMap(({ commit }) => (authorship.has(commit) ? [] : shortenCommitId(commit)));
  const notes: Note[] = [];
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

function hashChangedLines(file: DiffFile): CommitFile {
  const rows = fileRows(file);
  const lines = (kind: RowKind, side: Side): HashedLine[] =>
    rows.flatMap((row) => {
      const hash = row.kind === kind ? hashText(row.text) : undefined;
      return hash === undefined ? [] : { line: row[side], hash };
    });
  const changed = { old: lines('removed', 'old'), new: lines('added', 'new') };
  return { path: file.path, renamedFrom: file.oldPath, blob: file.new.blob, lines: changed };
}

async function readAuthorship(
  repository: Repository,
  host: FetchingHost,
  notes: readonly AuthorshipNote[],
): Promise<Map<string, TracedCommit['authorship']>> {
  if (notes.length === 0) return new Map();
  const ids = notes.map(({ blob }) => blob);
  const available = await obtainBlobs(repository, host, ids);
  const { blobs } = await readBlobs(locateObjects(repository), host, [...available], LIMITS);
  return new Map(
    notes.flatMap(({ commit, ref, blob }) => {
      const attestations = parseAuthorship(decodeText(blobs.get(blob) ?? new Uint8Array()));
      return attestations ? [[commit, { source: `git notes --ref=${ref} show ${commit}`, attestations }] as const] : [];
    }),
  );
}

/** Returns the line hashes of each changed file by blob id. They show which lines are unique in their file. */
export async function readWholeFiles(objects: ObjectSource, host: GitHost, diff: Diff): Promise<Map<string, number[]>> {
  const ids = diff.files.flatMap((file) =>
    file.hunks.length > 0 ? SIDES.flatMap((side) => file[side].blob ?? []) : [],
  );
  const { blobs } = await readBlobs(objects, host, ids, LIMITS);
  return new Map([...blobs].map(([id, bytes]) => [id, hashLines(decodeText(bytes).split('\n'))]));
}

const CHECKPOINT_ID = /^(?:[0-9a-f]{12}|[0-9A-HJKMNP-TV-Z]{26})$/;
/** Agents are recognized by address or product name, since a person may be called Claude. */
const AGENT =
  /noreply@(?:anthropic|openai)\.com|cursoragent@|\b(?:claude (?:code|opus|sonnet|haiku)|copilot|codex|aider|opencode|openhands|gemini[- ](?:cli|code)|devin-ai|google-labs-jules)\b/i;

/** A squashed commit keeps the trailers of its commits mid-message, often indented, so any line counts. */
function findTrailerValues(message: string, name: string): string[] {
  const lines = message.matchAll(new RegExp(`^[ \\t*>-]*${name}:[ \\t]*(\\S.*)$`, 'gim'));
  return [...new Set([...lines].map(([, value = '']) => value.trim()))];
}

export function findCheckpointIds({ message }: LoggedCommit): string[] {
  return findTrailerValues(message, 'Entire-Checkpoint').filter((id) => CHECKPOINT_ID.test(id));
}

export function findSessionIds({ message }: LoggedCommit): string[] {
  return findTrailerValues(message, 'Harness-Session').filter((id) => /^[\w.:/-]{1,200}$/.test(id));
}

export function isByAgent(commit: LoggedCommit): boolean {
  const credited = [commit.author, ...findTrailerValues(commit.message, '(?:Co-authored|Assisted|Generated)-by')];
  const named = [...findCheckpointIds(commit), ...findSessionIds(commit)];
  return named.length > 0 || credited.some((name) => AGENT.test(name));
}
