// The kinds of action, and what a tool call sets out to do.
import type { AgentAction, FileEdit, FileRead, LineRange } from '../activity.ts';

type ActionKind = Pick<AgentAction, 'family' | 'operation' | 'resource' | 'effect'>;

/** A command that does several things gets the first of its kinds in this order. */
export const KINDS = {
  openPullRequest: {
    family: 'deliver',
    operation: 'open-pull-request',
    resource: 'pull-request',
    effect: 'external-write',
  },
  commit: { family: 'deliver', operation: 'commit', resource: 'git', effect: 'local-write' },
  push: { family: 'deliver', operation: 'push', resource: 'git', effect: 'external-write' },
  publish: { family: 'deliver', operation: 'other', resource: 'other', effect: 'external-write' },
  test: { family: 'verify', operation: 'test', resource: 'test', effect: 'execute' },
  edit: { family: 'change', operation: 'edit', resource: 'file', effect: 'local-write' },
  check: { family: 'verify', operation: 'check', resource: 'process', effect: 'execute' },
  build: { family: 'verify', operation: 'build', resource: 'process', effect: 'execute' },
  format: { family: 'change', operation: 'run', resource: 'file', effect: 'local-write' },
  writePullRequest: { family: 'coordinate', operation: 'other', resource: 'pull-request', effect: 'external-write' },
  writeIssue: { family: 'coordinate', operation: 'other', resource: 'issue', effect: 'external-write' },
  changeGit: { family: 'execute', operation: 'run', resource: 'git', effect: 'local-write' },
  run: { family: 'execute', operation: 'run', resource: 'process', effect: 'execute' },
  readPullRequest: { family: 'inspect', operation: 'read', resource: 'pull-request', effect: 'read' },
  readIssue: { family: 'inspect', operation: 'read', resource: 'issue', effect: 'read' },
  searchGit: { family: 'inspect', operation: 'search', resource: 'git', effect: 'read' },
  readGit: { family: 'inspect', operation: 'read', resource: 'git', effect: 'read' },
  read: { family: 'inspect', operation: 'read', resource: 'file', effect: 'read' },
  search: { family: 'inspect', operation: 'search', resource: 'file', effect: 'read' },
  inspect: { family: 'inspect', operation: 'other', resource: 'other', effect: 'read' },
  searchWeb: { family: 'inspect', operation: 'search', resource: 'browser', effect: 'read' },
  readWeb: { family: 'inspect', operation: 'read', resource: 'browser', effect: 'read' },
  browse: { family: 'execute', operation: 'run', resource: 'browser', effect: 'execute' },
  delegate: { family: 'coordinate', operation: 'delegate', resource: 'agent', effect: 'execute' },
  coordinate: { family: 'coordinate', operation: 'other', resource: 'other', effect: 'none' },
  other: { family: 'other', operation: 'other', resource: 'other', effect: 'none' },
} as const satisfies Record<string, ActionKind>;

export type ActionKindName = keyof typeof KINDS;

/** What is known about a shell command line before it runs. */
export interface ShellAnalysis {
  /** The result of the tests for each exit status. Absent if the line runs no tests. */
  readonly tests?: { readonly onSuccess: TestStatus; readonly onFailure: TestStatus; readonly otherwise: TestStatus };
  readonly testedIn?: string;
  readonly commits: boolean;
  /** The line may fail after its files were read or written. */
  readonly mayFailLater: boolean;
  readonly showsFileText: boolean;
}

export type TestStatus = NonNullable<AgentAction['tests']>;

/** A replacement, or text that is a diff already. */
export type EditPart = readonly [before: string, after: string] | string;

/** What a call sets out to do, before its result is known. */
export interface ToolIntent {
  readonly kind: ActionKindName;
  readonly summary: string;
  readonly inputHash: number;
  readonly reads?: readonly FileRead[];
  readonly edits?: readonly FileEdit[];
  readonly listEditParts?: () => readonly EditPart[];
  /** The parts, if they have been formatted already. */
  readonly editText?: string;
  readonly shell?: ShellAnalysis;
}

export function createRead(path: string, requested: LineRange | null, inferred: boolean): FileRead {
  return { path, inferred, requested, delivered: null, bytes: null, sha256: null, truncated: null };
}

/** The fields are spelled out, because V8 can give each result of a spread its own hidden class, which outweighs the object. */
export function updateRead(read: FileRead, known: Partial<FileRead>): FileRead {
  const { path, inferred, requested, delivered, bytes, sha256, truncated } = read;
  return Object.assign({ path, inferred, requested, delivered, bytes, sha256, truncated }, known);
}

/** Maps each name to the key that lists it. Names are separated by whitespace. */
export function keysByWord<Value extends string>(names: Partial<Record<Value, string>>): ReadonlyMap<string, Value> {
  const entries = Object.entries(names) as [Value, string][];
  return new Map(entries.flatMap(([value, all]) => [...wordSet(all)].map((name) => [name, value] as const)));
}

export function wordSet(names: string): ReadonlySet<string> {
  return new Set(names.match(/\S+/g));
}

export function wordSetsByKey(lists: Record<string, string>): ReadonlyMap<string, ReadonlySet<string>> {
  return new Map(Object.entries(lists).map(([key, words]) => [key, wordSet(words)]));
}
