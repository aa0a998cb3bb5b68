// What an agent did, in the same form for every agent. It is never stored: each trace reads the transcripts again.
import { sumBy } from '../../core/common/collections.ts';
import { count, listSome, truncate } from '../../core/common/words.ts';

type ActionFamily = 'inspect' | 'change' | 'execute' | 'verify' | 'coordinate' | 'deliver' | 'other';
type ActionOperation =
  | 'search'
  | 'read'
  | 'edit'
  | 'test'
  | 'check'
  | 'build'
  | 'run'
  | 'commit'
  | 'push'
  | 'open-pull-request'
  | 'delegate'
  | 'other';
type ActionResource = 'file' | 'git' | 'browser' | 'process' | 'test' | 'issue' | 'pull-request' | 'agent' | 'other';
type ActionEffect = 'read' | 'local-write' | 'external-write' | 'execute' | 'none';
export type Actor = 'human' | 'primary-agent' | 'sub-agent' | 'hook';
/** The outcome is `unknown` if no result was recorded, or the result says nothing about the operation. */
export type ActionOutcome = 'success' | 'failed' | 'partial' | 'cancelled' | 'unknown';

/** Where a record can be found again. */
interface RecordOrigin {
  /** A file's path, or a git name such as `REF:PATH`. */
  readonly source: string;
  readonly line: number;
}

export interface LineRange {
  readonly start: number;
  /** Null for "to the end". */
  readonly end: number | null;
}

export interface FileRead {
  readonly path: string;
  /** The read was guessed from a shell command, not recorded by a file-reading tool. */
  readonly inferred: boolean;
  readonly requested: LineRange | null;
  readonly delivered: { readonly start: number; readonly end: number } | null;
  /** The size of the text that the tool returned. */
  readonly bytes: number | null;
  readonly sha256: string | null;
  readonly truncated: boolean | null;
}

/** The line lists hold a hash of each line that is not blank, in order. */
export interface FileEdit {
  readonly path: string;
  readonly kind: 'create' | 'update' | 'delete' | 'unknown';
  readonly movedFrom?: string;
  readonly added: readonly number[];
  readonly removed: readonly number[];
  /** Lines that the edit's new text repeats from its old. */
  readonly kept: readonly number[];
}

export interface AgentAction {
  /** The agent's own id for the call, if it has one, so that a copy in a fork or a checkpoint has the same id. */
  readonly id: string;
  /** The id of the user's turn that led to the action, directly or through a subagent. */
  readonly turn: string | null;
  /** Calls that were made together share a step. It rises within one agent's context. */
  readonly step: number;
  /** The epoch rises each time that context is compacted. */
  readonly epoch: number;
  readonly at: number | null;
  readonly endedAt: number | null;
  readonly tool: string;
  readonly family: ActionFamily;
  readonly operation: ActionOperation;
  readonly resource: ActionResource;
  readonly effect: ActionEffect;
  readonly actor: Actor;
  /** The id of the subagent that made the call. */
  readonly subagent: string | null;
  readonly model: string | null;
  readonly outcome: ActionOutcome;
  /** Set if the action ran tests, whatever else it did. Only `passed` and `failed` prove anything. */
  readonly tests?: 'passed' | 'failed' | 'piped' | 'backgrounded' | 'unknown';
  /** The folder that its tests ran in, where that is known. */
  readonly testedIn?: string;
  /** Paths are absolute with forward slashes wherever the working folder is known, and otherwise as given. */
  readonly reads: readonly FileRead[];
  readonly edits: readonly FileEdit[];
  /** The start of an edit's text, as rows of a diff, masked. Only the editor shows it. */
  readonly editText?: string;
  /** The ids, perhaps shortened, of commits that its result says it made. */
  readonly commits: readonly string[];
  /** The action is a search that found nothing. */
  readonly foundNothing?: boolean;
  /** The subagent that it started or wrote to, where that is recorded. */
  readonly delegatedTo?: string;
  /** Identical calls have the same hash, which is how a retry is recognized. */
  readonly inputHash: number;
  /** The command, pattern or path: one line of up to 180 characters, masked. Never a file's text. */
  readonly summary: string;
  /** The end of a command's output or of an error, up to 300 characters, masked. Never a read's text. */
  readonly result: string;
  readonly origin: RecordOrigin;
}

export interface Turn {
  readonly id: string;
  readonly at: number | null;
  /** Up to 2,000 characters, masked. Null where the source has none. */
  readonly prompt: string | null;
  /** If the prompt only agrees, the end of what the agent had just said. */
  readonly proposal?: string;
  readonly origin: RecordOrigin;
}

/** The parts of a transcript that could not be understood. They are counted, and never fatal. */
export interface Gaps {
  /** Counts by record type. */
  readonly unknownRecords: Readonly<Record<string, number>>;
  readonly unreadableLines: number;
  readonly halfWrittenEnd: boolean;
  readonly callsWithoutResult: number;
}

/** The tokens of one model response. */
export interface TokenUsage {
  /** The id is the same in every copy of the response. */
  readonly id: number;
  readonly input: number;
  readonly output: number;
}

export interface Session {
  /** `AGENT:NATIVE_ID`. */
  readonly id: string;
  /** `claude-code`, `codex`, `pi`, `copilot`, or what a ledger's events say. */
  readonly agent: string;
  readonly nativeId: string;
  /** The native id of the session that started this one, where a subagent has a transcript of its own. */
  readonly parent: string | null;
  /** The id of the parent's action that started it, where that is recorded. */
  readonly startedBy?: string;
  /** Working folders, in order of first use. */
  readonly folders: readonly string[];
  readonly branches: readonly string[];
  readonly startCommit: string | null;
  readonly pullRequests: readonly number[];
  readonly sources: readonly string[];
  readonly turns: readonly Turn[];
  /** The actions in order of time, including those of subagents. */
  readonly actions: readonly AgentAction[];
  /** Null where the source reports none. `input` includes what was cached. */
  readonly tokens: { readonly input: number; readonly output: number } | null;
  /** The responses that `tokens` adds up, kept so that a merge counts a copied response once. */
  readonly usage?: readonly TokenUsage[];
  readonly gaps: Gaps;
}

export const NO_GAPS: Gaps = { unknownRecords: {}, unreadableLines: 0, halfWrittenEnd: false, callsWithoutResult: 0 };

export function failedOrCancelled({ outcome }: Pick<AgentAction, 'outcome'>): boolean {
  return outcome === 'failed' || outcome === 'cancelled';
}

export function getStartTime({ turns, actions }: Session): number | null {
  return turns[0]?.at ?? actions[0]?.at ?? null;
}

export function countUnknownRecords({ unknownRecords }: Gaps): number {
  return sumBy(Object.values(unknownRecords), (amount) => amount);
}

/** Returns a list such as "2 unreadable lines, a half-written last line", which is empty if there are no gaps. */
export function listGaps(gaps: Gaps): string {
  const unknown = countUnknownRecords(gaps);
  const types = Object.keys(gaps.unknownRecords).map((type) => truncate(type, 40));
  const parts = [
    unknown > 0 && `${count(unknown, 'unknown record')} (${listSome(types)})`,
    gaps.unreadableLines > 0 && count(gaps.unreadableLines, 'unreadable line'),
    gaps.halfWrittenEnd && 'a half-written last line',
    gaps.callsWithoutResult > 0 && `${count(gaps.callsWithoutResult, 'call')} without a result`,
  ];
  return parts.filter(Boolean).join(', ');
}
