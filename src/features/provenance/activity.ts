// What an agent did, whichever agent it was. It lives in memory only: each trace reads the transcripts again.
export type Family = 'inspect' | 'change' | 'execute' | 'verify' | 'coordinate' | 'deliver' | 'other';
export type Operation =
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
export type Resource = 'file' | 'git' | 'browser' | 'process' | 'test' | 'issue' | 'pull-request' | 'agent' | 'other';
export type Effect = 'read' | 'local-write' | 'external-write' | 'execute' | 'none';
export type Actor = 'human' | 'primary-agent' | 'sub-agent' | 'hook';
/** `unknown` where no result was recorded, or the result says nothing of the operation. */
export type Outcome = 'success' | 'failed' | 'partial' | 'cancelled' | 'unknown';

/** Where a record can be found again. */
export interface Origin {
  /** A file's path, or a git name such as `REF:PATH`. */
  readonly source: string;
  readonly line: number;
}

export interface Lines {
  readonly start: number;
  /** Null for "to the end". */
  readonly end: number | null;
}

export interface FileRead {
  readonly path: string;
  /** Guessed from a shell command, and not recorded by a tool that reads. */
  readonly inferred: boolean;
  readonly requested: Lines | null;
  readonly delivered: { readonly start: number; readonly end: number } | null;
  /** Of the text that the tool returned. */
  readonly bytes: number | null;
  readonly sha256: string | null;
  readonly truncated: boolean | null;
}

/** Lines are given as `printOf` them, in order, and without blank ones. */
export interface FileEdit {
  readonly path: string;
  readonly kind: 'create' | 'update' | 'delete' | 'unknown';
  readonly movedFrom?: string;
  readonly added: readonly number[];
  readonly removed: readonly number[];
  /** Lines that the edit's new text repeats from its old. */
  readonly kept: readonly number[];
}

export interface Action {
  /** The host's own id for the call where it has one, so that a copy in a fork or a checkpoint has the same. */
  readonly id: string;
  /** The id of the person's turn that led to it, through a subagent too. */
  readonly turn: string | null;
  /** Calls that were made together share a step. It rises within one agent's context. */
  readonly step: number;
  /** Rises at each compaction of that context. */
  readonly epoch: number;
  readonly at: number | null;
  readonly endedAt: number | null;
  readonly tool: string;
  readonly family: Family;
  readonly operation: Operation;
  readonly resource: Resource;
  readonly effect: Effect;
  readonly actor: Actor;
  /** Names a subagent's context. */
  readonly subagent: string | null;
  readonly model: string | null;
  readonly outcome: Outcome;
  /** Set when it ran tests, whatever else it did. Only `passed` and `failed` prove anything. */
  readonly tests?: 'passed' | 'failed' | 'piped' | 'backgrounded' | 'unknown';
  /** The folder that its tests ran in, where that is known. */
  readonly testedIn?: string;
  /** Paths are absolute with forward slashes wherever the working folder is known, and otherwise as given. */
  readonly reads: readonly FileRead[];
  readonly edits: readonly FileEdit[];
  /** The ids, perhaps shortened, of commits that its result says it made. */
  readonly commits: readonly string[];
  /** A search that is recorded to have found nothing. */
  readonly foundNothing?: boolean;
  /** The subagent that it started or wrote to, where that is recorded. */
  readonly delegatedTo?: string;
  /** Equal for equal calls, which is how a retry is known. */
  readonly inputPrint: number;
  /** The command, pattern or path: one line of up to 180 characters, masked. Never a file's text. */
  readonly summary: string;
  /** The end of a command's output or of an error, up to 300 characters, masked. Never a read's text. */
  readonly result: string;
  readonly origin: Origin;
}

export interface Turn {
  readonly id: string;
  readonly at: number | null;
  /** Up to 2,000 characters, masked. Null where the source has none. */
  readonly prompt: string | null;
  readonly origin: Origin;
}

/** What could not be understood. It is counted, and never fatal. */
export interface Gaps {
  /** By the record's type. */
  readonly unknownRecords: Readonly<Record<string, number>>;
  readonly unreadableLines: number;
  readonly halfWrittenEnd: boolean;
  readonly callsWithoutResult: number;
}

/** The tokens of one model response. */
export interface Usage {
  /** The same in every copy of the response. */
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
  /** Working folders, the first first. */
  readonly folders: readonly string[];
  readonly branches: readonly string[];
  readonly startCommit: string | null;
  readonly pullRequests: readonly number[];
  readonly sources: readonly string[];
  readonly turns: readonly Turn[];
  /** In the order in which they happened, with those of subagents among them. */
  readonly actions: readonly Action[];
  /** Null where the source reports none. `input` includes what was cached. */
  readonly tokens: { readonly input: number; readonly output: number } | null;
  /** What `tokens` adds up, so that a merge counts a copied response once. */
  readonly usage?: readonly Usage[];
  readonly gaps: Gaps;
}
