import * as z from 'zod';
import type { Action, FileEdit, FileRead } from '../activity.ts';
import { changeBetween, changeOfRows, changeWithin, corrected, editOf, linesOf } from './edits.ts';
import { amount, fieldsOf, flag, maybe, text, textOf } from './fields.ts';
import type { Ending } from './settle.ts';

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

export function endingOf(
  action: Action,
  content: unknown,
  isError: boolean,
  given: unknown,
  at: number | null,
): Ending {
  const output = textOf(content);
  if (isError) return failureOf(output, at);
  const details = fieldsOf(detailsSchema, given);
  if (action.reads[0]?.inferred === false)
    return { at, outcome: 'success', ...readOf(action.reads[0], output, details) };
  const isBackgrounded =
    !!details.backgroundTaskId || details.status === 'async_launched' || IN_BACKGROUND.test(output);
  const isDelegate = action.operation === 'delegate';
  return {
    at,
    outcome: details.interrupted ? 'cancelled' : isBackgrounded ? 'unknown' : 'success',
    text: output,
    isBackgrounded,
    edits: action.edits[0] && editsOf(action.edits[0], details),
    commit: details.gitOperation?.commit?.sha,
    delegatedTo: isDelegate ? (details.agentId ?? /^agentId: (\w{1,12})\b/m.exec(output)?.[1]) : undefined,
  };
}

function failureOf(output: string, at: number | null): Ending {
  if (REFUSED.test(output)) return { at, outcome: 'cancelled', neverRan: true, text: output.split('. ', 1)[0] };
  const [header = '', code] = /^Exit code (\d{1,3})\s*/.exec(output) ?? [];
  const rest = output.slice(header.length);
  if (INTERRUPTED.test(rest.slice(0, 200)) || INTERRUPTED.test(rest.slice(-200)))
    return { at, outcome: 'cancelled', text: rest };
  const neverRan = /^(?:<tool_use_error>|PreToolUse:)/.test(output);
  return { at, outcome: 'failed', text: rest, exitCode: code ? Number(code) : null, neverRan };
}

function readOf({ requested }: FileRead, output: string, { file, type }: Details): Pick<Ending, 'text' | 'read'> {
  // An image has no text, and a file that was read before comes back as a notice.
  if (output === '' || (type && type !== 'text')) return {};
  const reminder = output.search(/^<system-reminder>/m);
  const shown = reminder < 0 ? output : output.slice(0, reminder).trimEnd();
  const delivered =
    file?.startLine && file.numLines
      ? { start: file.startLine, end: file.startLine + file.numLines - 1 }
      : numbered(shown);
  if (!delivered || !file?.totalLines) return { text: shown, read: { delivered } };
  const truncated = !!file.truncatedByTokenCap || delivered.end < Math.min(requested?.end ?? Infinity, file.totalLines);
  return { text: shown, read: { delivered, truncated } };
}

/** A subagent's results have no details, but their lines are numbered. */
function numbered(output: string): FileRead['delivered'] {
  let [start, end] = [0, 0];
  for (const line of linesOf(output)) {
    const number = Number(/^ {0,6}(\d{1,9})[→\t]/.exec(line)?.[1]);
    if (number > end) [start, end] = [start || number, number];
  }
  return start ? { start, end } : null;
}

function editsOf(asked: FileEdit, details: Details): FileEdit[] | undefined {
  const { type, structuredPatch, originalFile, content, oldString, newString } = details;
  if (type === 'create')
    return [editOf(asked.path, 'create', typeof content === 'string' ? changeBetween('', content) : asked)];
  const kind = type === 'update' ? type : asked.kind;
  if (structuredPatch?.length)
    return [editOf(asked.path, kind, corrected(asked, changeOfRows(structuredPatch.flatMap(({ lines }) => lines))))];
  if (typeof originalFile !== 'string') return undefined;
  if (typeof content === 'string') return [editOf(asked.path, kind, changeBetween(originalFile, content))];
  if (typeof oldString !== 'string' || typeof newString !== 'string') return undefined;
  return [editOf(asked.path, kind, changeWithin(originalFile, oldString, newString, !!details.replaceAll))];
}
