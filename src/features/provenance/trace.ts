// The evidence graph of one change: plain data, which a thread can hand to another.
import type { Session } from './activity.ts';

export type EntityKind =
  'intent' | 'session' | 'turn' | 'action' | 'file' | 'hunk' | 'commit' | 'pull-request' | 'test-run';

/** A session, turn or action has its own id, a hunk the inventory's, a file its path, and a commit its full id. */
export interface EntityRef {
  readonly kind: EntityKind;
  readonly id: string;
}

export interface Entity extends EntityRef {
  /** One line. */
  readonly label: string;
  readonly at: number | null;
  /** For a test run, a check or a review. */
  readonly result?: 'passed' | 'failed' | 'unknown';
  /** For the same: which it is, and the one commit that it speaks for, which is empty where a review names none. */
  readonly run?: { readonly kind: 'tests' | 'check' | 'review'; readonly commit: string; readonly isOfHead: boolean };
}

export interface EvidenceRef {
  /** A file's path, a git name or a commit. */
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
 * - A commit or a pull request is `verified-by` a test run.
 * - A session `contains` a turn, which `invokes` an action, which `touches` a file, which `contains` a hunk.
 */
export interface Edge {
  /** Made of content, so that a decision on it outlasts a rebase. */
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
  /** For `wrote`: the diff lines that it accounts for. */
  readonly diffLines?: readonly number[];
  /** For an action that `wrote`: what its session shows. The hunk has these for as long as the link counts. */
  readonly facts?: readonly Fact[];
}

export type FactKind = 'no_test_after' | 'tests_unproven' | 'last_test_failed' | 'no_read' | 'no_edit';

export interface Fact {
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
  readonly facts: readonly Fact[];
  readonly addedLines: number;
  readonly linkedLines: number;
  /** The diff lines that `addedLines` counts: added, and of 8 or more characters once trimmed. */
  readonly countedLines: readonly number[];
  /** It changes only blank lines, of which edits keep no record. */
  readonly isBlank: boolean;
}

/** What a reviewer has said of a link. */
export interface Decision {
  readonly review: Verdict;
  readonly note: string | null;
}

/** By the edge's id. */
export type Decisions = ReadonlyMap<string, Decision>;

export interface Trace {
  /** Those that bear on the change. Paths inside the repository are relative to its root, and edits hold no prints. */
  readonly sessions: readonly Session[];
  /** All but the turns and actions, which are in their sessions. It also has sessions that only git names. */
  readonly entities: readonly Entity[];
  /** All but `contains`, `invokes` and `touches`, which the sessions and the diff already say. */
  readonly edges: readonly Edge[];
  /** Empty when there is no evidence at all, so that nothing is said of any hunk. */
  readonly hunks: readonly HunkTrace[];
  readonly coverage: { readonly addedLines: number; readonly linkedLines: number };
  /** Gaps, and sources that are named but could not be read. */
  readonly notes: readonly { readonly code: string; readonly message: string }[];
}

export type TraceNote = Trace['notes'][number];
