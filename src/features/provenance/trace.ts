// The evidence graph of one change. It is plain data, so that it can be sent between threads.
import type { Note } from '../../core/common/errors.ts';
import type { Session } from './activity.ts';

export const ENTITY_KINDS = [
  'intent',
  'session',
  'turn',
  'action',
  'file',
  'hunk',
  'commit',
  'snapshot',
  'pull-request',
  'test-run',
] as const;

/** The id of a hunk is the inventory's, that of a file is its path, and that of a commit is its full hash. */
export interface EntityRef {
  readonly kind: (typeof ENTITY_KINDS)[number];
  readonly id: string;
}

export interface Entity extends EntityRef {
  readonly label: string;
  readonly at: number | null;
  /** Set for a test run, a check or a review. */
  readonly result?: 'passed' | 'failed' | 'unknown';
  /** Set along with `result`. `commit` is empty for a review that names none. */
  readonly run?: { readonly kind: 'tests' | 'check' | 'review'; readonly commit: string; readonly isOfHead: boolean };
}

export interface EvidenceRef {
  /** A file's path, a git object name or a commit. */
  readonly source: string;
  readonly line: number | null;
  /** One sentence that a reviewer can check there. */
  readonly fact: string;
}

export type Relation =
  'scopes' | 'contains' | 'invokes' | 'touches' | 'wrote' | 'produced' | 'changes' | 'included-in' | 'verified-by';
export type Basis =
  'explicit-ref' | 'provider-checkpoint' | 'exact-path-overlap' | 'time-window' | 'semantic-overlap' | 'content-match';
export type Verdict = 'accepted' | 'rejected' | 'pending';

/**
 * - An intent `scopes` a session, a turn or a commit.
 * - An action `wrote` a hunk. So does a session, where only a note in git says so.
 * - A session `produced` a commit, which `changes` a file and is `included-in` a pull request.
 * - A commit, a snapshot or a pull request is `verified-by` a test run, which may have failed.
 * - A session `contains` a turn, which `invokes` an action, which `touches` a file, which `contains` a hunk.
 */
export interface Edge {
  /** Derived from content, so that a decision on the edge survives a rebase. */
  readonly id: string;
  readonly from: EntityRef;
  readonly relation: Relation;
  readonly to: EntityRef;
  readonly assertion: 'declared' | 'observed' | 'candidate';
  readonly basis: readonly Basis[];
  readonly confidence: 'explicit' | 'high' | 'medium' | 'low';
  readonly resolver: { readonly name: string; readonly version: string };
  readonly review: Verdict;
  readonly note: string | null;
  readonly sources: readonly EvidenceRef[];
  /** The diff lines that a `wrote` edge accounts for. */
  readonly diffLines?: readonly number[];
  /** What the session shows about the action that `wrote`. The hunk has these facts while the edge counts. */
  readonly facts?: readonly HunkFact[];
}

export type FactKind = 'no_test_after' | 'tests_unproven' | 'last_test_failed' | 'no_read' | 'no_edit';

export interface HunkFact {
  readonly kind: FactKind;
  /** Such as "no test run recorded after this edit". */
  readonly text: string;
  /** The action that it is about, if any. */
  readonly action: string | null;
}

export interface HunkTrace {
  readonly hunk: string;
  readonly path: string;
  /** Ids of the edges that end here: the strongest first, and rejected ones last. */
  readonly edges: readonly string[];
  /** The turns behind its links, the one with the most lines first. A candidate counts once it is accepted. */
  readonly turns: readonly string[];
  readonly facts: readonly HunkFact[];
  readonly addedLines: number;
  readonly linkedLines: number;
  /** The diff lines that `addedLines` counts: added, and of 8 or more characters once trimmed. */
  readonly countedLines: readonly number[];
  /** Those of them whose text recorded edits wrote as often as the file gains it, whether or not they are linked. */
  readonly recordedLines: readonly number[];
  /** The hunk changes only blank lines, which edits do not record. */
  readonly isBlank: boolean;
}

/** A reviewer's decision on a link. */
export interface Decision {
  readonly review: Verdict;
  readonly note: string | null;
}

/** Decisions by edge id. */
export type Decisions = ReadonlyMap<string, Decision>;

export interface Trace {
  /** The sessions relevant to the change. Paths in the repository are relative to its root, and edits hold no hashes. */
  readonly sessions: readonly Session[];
  /** Every entity except turns and actions, which are in their sessions. Sessions that only git names are here too. */
  readonly entities: readonly Entity[];
  /** Every edge except `contains`, `invokes` and `touches`, which follow from the sessions and the diff. */
  readonly edges: readonly Edge[];
  /** Empty when there is no evidence at all, so that nothing is said of any hunk. */
  readonly hunks: readonly HunkTrace[];
  readonly coverage: { readonly addedLines: number; readonly linkedLines: number };
  /** Gaps, and sources that are named but could not be read. */
  readonly notes: readonly Note[];
}

/** Whether a source is missing from the result. Other notes remark on one that was read. */
export function lacksSource({ notes }: Trace): boolean {
  return notes.some(({ code }) => /_(?:unreadable|absent|capped)$/.test(code));
}
