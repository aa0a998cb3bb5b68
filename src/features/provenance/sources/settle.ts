// What a call's result adds to its action.
import { createHash } from 'node:crypto';
import type { Action, FileEdit, FileRead, Outcome } from '../activity.ts';
import { editOf, fitted, NO_LINES, NONE } from './edits.ts';
import { detached, resultExcerpt } from './excerpts.ts';
import { readWith, type Proof, type Tests } from './kinds.ts';

export type Draft = { -readonly [Field in keyof Action]: Action[Field] };

export interface Ending {
  readonly at: number | null;
  readonly outcome: Outcome;
  readonly text?: string;
  readonly exitCode?: number | null;
  /** It was left running. */
  readonly isBackgrounded?: boolean;
  /** It was refused, so no part of it ran. */
  readonly neverRan?: boolean;
  readonly read?: Partial<FileRead>;
  /** What the host says was changed, which replaces what the call asked for. */
  readonly edits?: readonly FileEdit[];
  readonly commit?: string | null;
  readonly delegatedTo?: string | null;
}

const COMMIT_LINE = /^\[[^\n\]]{1,250} ([0-9a-f]{7,64})\] /gm;
const NOTHING_FOUND = /^(?:No (?:files|matches|results)(?: were)? found|Found 0 |\(no output\)$|$)/i;
const NEVER_STARTED =
  /\b(?:cd|pushd|source):(?:\d+:)? [^\n]{0,300}(?:no such file|not a directory|can't cd)|missing script|no rule to make target|no task [^\n]{1,80} found/i;
/** What `timeout` gives, and from there on what a shell gives for a program that is missing or was killed. */
const FIRST_SHELL_CODE = 124;
const LAST_SIGNAL_CODE = 159;

export function outcomeOfExit(code: number | null | undefined): Outcome {
  return typeof code !== 'number' ? 'unknown' : code === 0 ? 'success' : 'failed';
}

export function settle(action: Draft, proof: Proof | undefined, ending: Ending): void {
  const { text, outcome, exitCode } = ending;
  // Search programs exit with 1 when nothing matches.
  const isEmptySearch =
    action.operation === 'search' &&
    text !== undefined &&
    (outcome === 'success' || exitCode === 1) &&
    NOTHING_FOUND.test(text.slice(0, 100).trim());
  action.endedAt = ending.at;
  action.outcome = isEmptySearch ? 'success' : outcome;
  if (isEmptySearch && !ending.isBackgrounded) action.foundNothing = true;
  if (ending.delegatedTo) action.delegatedTo = ending.delegatedTo;
  if (proof?.tests) action.tests = testsOf(proof.tests, ending);
  if (ending.neverRan) delete action.tests;
  if (proof?.commits || ending.commit) action.commits = commitsOf(ending);
  const hasFailed = action.outcome === 'failed' || outcome === 'cancelled';
  if (text && (proof ? !proof.showsFileText || action.family === 'verify' : hasFailed))
    action.result = resultExcerpt(action.edits.length > 0 && !action.tests ? firstLineOf(text) : text);
  if (hasFailed && (ending.neverRan || !proof?.mayFailLater)) {
    if (text && proof && action.reads.length === 1) action.result = resultExcerpt(firstLineOf(text));
    action.reads = NONE;
    action.edits = fitted(action.edits.map(({ path, kind }) => editOf(path, kind, NO_LINES)));
    return;
  }
  if (ending.edits) action.edits = fitted(ending.edits);
  const [read] = action.reads;
  if (read && !read.inferred) action.reads = [readWith(read, Object.assign(measured(text), ending.read))];
}

/** The rest of an edit's error quotes the file. */
function firstLineOf(text: string): string {
  return (text.trimStart().split('\n', 1)[0] ?? '').replace(/<\/?tool_use_error>/g, '');
}

export function measured(text: string | undefined): Partial<FileRead> {
  if (text === undefined) return {};
  return { bytes: Buffer.byteLength(text), sha256: createHash('sha256').update(text).digest('hex') };
}

function testsOf(proof: NonNullable<Proof['tests']>, { outcome, exitCode, text = '', isBackgrounded }: Ending): Tests {
  if (isBackgrounded) return 'backgrounded';
  if (outcome === 'success') return proof.onSuccess;
  if (outcome !== 'failed' || typeof exitCode !== 'number') return proof.otherwise;
  const wasStopped = exitCode < 0 || (exitCode >= FIRST_SHELL_CODE && exitCode <= LAST_SIGNAL_CODE);
  return wasStopped || NEVER_STARTED.test(text.slice(0, 400)) ? proof.otherwise : proof.onFailure;
}

function commitsOf({ text = '', commit }: Ending): readonly string[] {
  const printed = Array.from(text.matchAll(COMMIT_LINE), ([, id = '']) => detached(id));
  return fitted(commit ? [...printed.filter((id) => !commit.startsWith(id)), commit] : printed);
}
