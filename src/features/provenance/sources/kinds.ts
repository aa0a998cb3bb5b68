import type { Action, FileEdit, FileRead, Lines } from '../activity.ts';

export type Kind = Pick<Action, 'family' | 'operation' | 'resource' | 'effect'>;

/** A command that does several things is known by the first of them here. */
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
  look: { family: 'inspect', operation: 'other', resource: 'other', effect: 'read' },
  searchWeb: { family: 'inspect', operation: 'search', resource: 'browser', effect: 'read' },
  readWeb: { family: 'inspect', operation: 'read', resource: 'browser', effect: 'read' },
  browse: { family: 'execute', operation: 'run', resource: 'browser', effect: 'execute' },
  delegate: { family: 'coordinate', operation: 'delegate', resource: 'agent', effect: 'execute' },
  coordinate: { family: 'coordinate', operation: 'other', resource: 'other', effect: 'none' },
  other: { family: 'other', operation: 'other', resource: 'other', effect: 'none' },
} as const satisfies Record<string, Kind>;

export type KindName = keyof typeof KINDS;

/** What the exit status of a command line can show. */
export interface Proof {
  /** Absent where it runs no tests. */
  readonly tests?: { readonly onSuccess: Tests; readonly onFailure: Tests; readonly otherwise: Tests };
  readonly testedIn?: string;
  readonly commits: boolean;
  /** The line may fail after its files were read or written. */
  readonly mayFailLater: boolean;
  readonly showsFileText: boolean;
}

export type Tests = NonNullable<Action['tests']>;

/** What a call sets out to do, before its result is known. */
export interface Deed {
  readonly kind: KindName;
  readonly summary: string;
  readonly inputPrint: number;
  readonly reads?: readonly FileRead[];
  readonly edits?: readonly FileEdit[];
  readonly proof?: Proof;
}

export function readOf(path: string, requested: Lines | null, inferred: boolean): FileRead {
  return { path, inferred, requested, delivered: null, bytes: null, sha256: null, truncated: null };
}

/** Spelt out, because V8 can give each result of a spread a hidden class of its own, which is larger than the object. */
export function readWith(read: FileRead, known: Partial<FileRead>): FileRead {
  const { path, inferred, requested, delivered, bytes, sha256, truncated } = read;
  return Object.assign({ path, inferred, requested, delivered, bytes, sha256, truncated }, known);
}

/** From lists of names that are separated by white space. */
export function tableOf<Value extends string>(names: Partial<Record<Value, string>>): ReadonlyMap<string, Value> {
  const entries = Object.entries(names) as [Value, string][];
  return new Map(entries.flatMap(([value, all]) => [...setOf(all)].map((name) => [name, value] as const)));
}

export function setOf(names: string): ReadonlySet<string> {
  return new Set(names.match(/\S+/g));
}
