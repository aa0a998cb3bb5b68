// Applies a call's result to its action.
import type { ActionOutcome, AgentAction, FileEdit, FileRead } from '../activity.ts';
import { sha256 } from '../hash.ts';
import { createEdit, NO_LINES, NONE, shrinkToFit } from './edits.ts';
import { copyString, resultExcerpt } from './excerpts.ts';
import { updateRead, type ShellAnalysis, type TestStatus } from './tool-intent.ts';

export type MutableAction = { -readonly [Field in keyof AgentAction]: AgentAction[Field] };

export interface CallResult {
  readonly at: number | null;
  readonly outcome: ActionOutcome;
  readonly text?: string;
  readonly exitCode?: number | null;
  /** The command was left running. */
  readonly isBackgrounded?: boolean;
  /** The call was refused, so no part of it ran. */
  readonly neverRan?: boolean;
  readonly read?: Partial<FileRead>;
  /** The edits that the agent reports, which replace those that the call asked for. */
  readonly edits?: readonly FileEdit[];
  readonly commit?: string | null;
  readonly delegatedTo?: string | null;
}

const COMMIT_LINE = /^\[[^\n\]]{1,250} ([0-9a-f]{7,64})\] /gm;
const NOTHING_FOUND = /^(?:No (?:files|matches|results)(?: were)? found|Found 0 |\(no output\)$|$)/i;
const NEVER_STARTED =
  /\b(?:cd|pushd|source):(?:\d+:)? [^\n]{0,300}(?:no such file|not a directory|can't cd)|missing script|no rule to make target|no task [^\n]{1,80} found/i;
/** `timeout` exits with 124, and a shell uses the codes above it for a program that is missing or was killed. */
const FIRST_SHELL_CODE = 124;
const LAST_SIGNAL_CODE = 159;

export function classifyExitCode(code: number | null | undefined): ActionOutcome {
  return typeof code !== 'number' ? 'unknown' : code === 0 ? 'success' : 'failed';
}

export function applyResult(action: MutableAction, shell: ShellAnalysis | undefined, result: CallResult): void {
  const { text, outcome, exitCode } = result;
  // Search programs exit with 1 when nothing matches.
  const isEmptySearch =
    action.operation === 'search' &&
    text !== undefined &&
    (outcome === 'success' || exitCode === 1) &&
    NOTHING_FOUND.test(text.slice(0, 100).trim());
  action.endedAt = result.at;
  action.outcome = isEmptySearch ? 'success' : outcome;
  if (isEmptySearch && !result.isBackgrounded) action.foundNothing = true;
  if (result.delegatedTo) action.delegatedTo = result.delegatedTo;
  if (shell?.tests) action.tests = getTestStatus(shell.tests, result);
  if (result.neverRan) delete action.tests;
  if (shell?.commits || result.commit) action.commits = findCommitIds(result);
  const hasFailed = action.outcome === 'failed' || outcome === 'cancelled';
  if (text && (shell ? !shell.showsFileText || action.family === 'verify' : hasFailed))
    action.result = resultExcerpt(action.edits.length > 0 && !action.tests ? getFirstLine(text) : text);
  if (hasFailed && (result.neverRan || !shell?.mayFailLater)) {
    if (text && shell && action.reads.length === 1) action.result = resultExcerpt(getFirstLine(text));
    action.reads = NONE;
    action.edits = shrinkToFit(action.edits.map(({ path, kind }) => createEdit(path, kind, NO_LINES)));
    return;
  }
  if (result.edits) action.edits = shrinkToFit(result.edits);
  const [read] = action.reads;
  if (read && !read.inferred) action.reads = [updateRead(read, Object.assign(measureText(text), result.read))];
}

/** Only the first line of an edit's error is safe to keep, since the rest quotes the file. */
function getFirstLine(text: string): string {
  return (text.trimStart().split('\n', 1)[0] ?? '').replace(/<\/?tool_use_error>/g, '');
}

export function measureText(text: string | undefined): Partial<FileRead> {
  if (text === undefined) return {};
  return { bytes: Buffer.byteLength(text), sha256: sha256(text) };
}

function getTestStatus(
  tests: NonNullable<ShellAnalysis['tests']>,
  { outcome, exitCode, text = '', isBackgrounded }: CallResult,
): TestStatus {
  if (isBackgrounded) return 'backgrounded';
  if (outcome === 'success') return tests.onSuccess;
  if (outcome !== 'failed' || typeof exitCode !== 'number') return tests.otherwise;
  const wasStopped = exitCode < 0 || (exitCode >= FIRST_SHELL_CODE && exitCode <= LAST_SIGNAL_CODE);
  return wasStopped || NEVER_STARTED.test(text.slice(0, 400)) ? tests.otherwise : tests.onFailure;
}

function findCommitIds({ text = '', commit }: CallResult): readonly string[] {
  const printed = Array.from(text.matchAll(COMMIT_LINE), ([, id = '']) => copyString(id));
  return shrinkToFit(commit ? [...printed.filter((id) => !commit.startsWith(id)), commit] : printed);
}
