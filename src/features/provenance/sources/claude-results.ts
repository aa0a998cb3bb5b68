// Interprets the tool results in a Claude Code transcript.
import * as z from 'zod';
import type { AgentAction, FileEdit, FileRead } from '../activity.ts';
import type { CallResult } from './call-result.ts';
import { correctEdit, createEdit, diffLines, diffReplacement, iterateLines, parseDiffRows } from './edits.ts';
import { amount, flag, getText, maybe, parseFields, text } from './fields.ts';

const detailsSchema = z.object({
  type: text,
  file: maybe(z.object({ startLine: amount, numLines: amount, totalLines: amount, truncatedByTokenCap: flag })),
  structuredPatch: maybe(z.array(z.object({ lines: z.array(z.string()) }))),
  originalFile: text,
  content: text,
  oldString: text,
  newString: text,
  replaceAll: flag,
  interrupted: flag,
  backgroundTaskId: text,
  gitOperation: maybe(z.object({ commit: maybe(z.object({ sha: text })) })),
  agentId: text,
  status: text,
});
type Details = z.infer<typeof detailsSchema>;

const REFUSED =
  /^(?:The user doesn't want to|Permission (?:to use|for this)|\[Request interrupted|<tool_use_error>(?:Sibling|Cancelled))/;
const INTERRUPTED = /^(?:\[Request interrupted|Command timed out|(?:<error>)?Command was aborted)/m;
const IN_BACKGROUND = /^Command (?:running in|was manually backgrounded|.{0,80}moved to the) ?(?:background|by)/;

export function parseClaudeResult(
  action: AgentAction,
  content: unknown,
  isError: boolean,
  given: unknown,
  at: number | null,
): CallResult {
  const output = getText(content);
  if (isError) return parseFailure(output, at);
  const details = parseFields(detailsSchema, given);
  if (action.reads[0]?.inferred === false)
    return { at, outcome: 'success', ...parseReadResult(action.reads[0], output, details) };
  const isBackgrounded =
    !!details.backgroundTaskId || details.status === 'async_launched' || IN_BACKGROUND.test(output);
  const isDelegate = action.operation === 'delegate';
  return {
    at,
    outcome: details.interrupted ? 'cancelled' : isBackgrounded ? 'unknown' : 'success',
    text: output,
    isBackgrounded,
    edits: action.edits[0] && parseEditResult(action.edits[0], details),
    commit: details.gitOperation?.commit?.sha,
    delegatedTo: isDelegate ? (details.agentId ?? /^agentId: (\w{1,12})\b/m.exec(output)?.[1]) : undefined,
  };
}

function parseFailure(output: string, at: number | null): CallResult {
  if (REFUSED.test(output)) return { at, outcome: 'cancelled', neverRan: true, text: output.split('. ', 1)[0] };
  const [header = '', code] = /^Exit code (\d{1,3})\s*/.exec(output) ?? [];
  const rest = output.slice(header.length);
  if (INTERRUPTED.test(rest.slice(0, 200)) || INTERRUPTED.test(rest.slice(-200)))
    return { at, outcome: 'cancelled', text: rest };
  const neverRan = /^(?:<tool_use_error>|PreToolUse:)/.test(output);
  return { at, outcome: 'failed', text: rest, exitCode: code ? Number(code) : null, neverRan };
}

function parseReadResult(
  { requested }: FileRead,
  output: string,
  { file, type }: Details,
): Pick<CallResult, 'text' | 'read'> {
  // An image has no text, and a file that was read before comes back as a notice.
  if (output === '' || (type && type !== 'text')) return {};
  const reminder = output.search(/^<system-reminder>/m);
  const shown = reminder < 0 ? output : output.slice(0, reminder).trimEnd();
  const delivered =
    file?.startLine && file.numLines
      ? { start: file.startLine, end: file.startLine + file.numLines - 1 }
      : findNumberedLines(shown);
  if (!delivered || !file?.totalLines) return { text: shown, read: { delivered } };
  const truncated = !!file.truncatedByTokenCap || delivered.end < Math.min(requested?.end ?? Infinity, file.totalLines);
  return { text: shown, read: { delivered, truncated } };
}

/** A subagent's results have no details, but their lines are numbered. */
function findNumberedLines(output: string): FileRead['delivered'] {
  let start = 0;
  let end = 0;
  for (const line of iterateLines(output)) {
    const number = Number(/^ {0,6}(\d{1,9})[→\t]/.exec(line)?.[1] ?? 0);
    start ||= number;
    end = Math.max(end, number);
  }
  return start ? { start, end } : null;
}

function parseEditResult(asked: FileEdit, details: Details): FileEdit[] | undefined {
  const { type, structuredPatch, originalFile, content, oldString, newString } = details;
  if (type === 'create')
    return [createEdit(asked.path, 'create', typeof content === 'string' ? diffLines('', content) : asked)];
  const kind = type === 'update' ? type : asked.kind;
  if (structuredPatch?.length)
    return [correctEdit(asked, parseDiffRows(structuredPatch.flatMap(({ lines }) => lines)), kind)];
  if (typeof originalFile !== 'string') return undefined;
  if (typeof content === 'string') return [createEdit(asked.path, kind, diffLines(originalFile, content))];
  if (typeof oldString !== 'string' || typeof newString !== 'string') return undefined;
  return [createEdit(asked.path, kind, diffReplacement(originalFile, oldString, newString, !!details.replaceAll))];
}
