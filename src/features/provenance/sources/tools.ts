// What a tool call sets out to do. Agents have much the same tools, under different names.
import * as z from 'zod';
import type { FileEdit, Lines } from '../activity.ts';
import { printOf } from '../print.ts';
import { changeBetween, editOf, editsOfPatch, joinChanges, type Change } from './edits.ts';
import { amount, fieldsOf, isFields, type Fields } from './fields.ts';
import { readOf, tableOf, type Deed, type KindName } from './kinds.ts';
import { resolvePath } from './paths.ts';
import { classifyCommand } from './shell/classify.ts';
import { lineOf } from './shell/wrappers.ts';

const TOOLS = tableOf<KindName>({
  run: 'bash powershell shell shell_command exec_command local_shell container.exec run_in_terminal run_shell_command',
  read: 'read read_file notebookread view view_image',
  edit: `edit multiedit write notebookedit apply_patch write_file replace create create_file replace_string_in_file
    multi_replace_string_in_file insert_edit_into_file edit_notebook_file`,
  search: `grep glob ls find rg lsp grep_files list_dir list_directory search_file_content grep_search file_search
    semantic_search list_code_usages test_search`,
  test: 'runtests run_tests',
  check: 'get_errors mcp__ide__getdiagnostics',
  readGit: 'get_changed_files',
  searchWeb: 'websearch web_search google_web_search',
  readWeb: 'webfetch web_fetch fetch_webpage',
  delegate: 'task agent spawn_agent send_input runsubagent subagent delegate_to_agent',
  coordinate: `todowrite taskcreate taskupdate taskget tasklist taskoutput taskstop bashoutput killshell askuserquestion
    enterplanmode exitplanmode skill slashcommand sendmessage toolsearch update_plan wait wait_agent close_agent
    request_user_input write_stdin manage_todo_list get_terminal_output write_todos`,
});

/** The tools of MCP servers, by the words in their names. */
const NAME_PATTERNS: readonly (readonly [RegExp, KindName])[] = [
  [/create_(?:pull|merge)_request$/, 'openPullRequest'],
  [/(?:get|list|search)_pull_request|pull_request_read/, 'readPullRequest'],
  [/pull_request/, 'writePullRequest'],
  [/(?:get|list|search)_issue|issue_read/, 'readIssue'],
  [/_issue/, 'writeIssue'],
  [/browser|playwright|puppeteer|chrome/, 'browse'],
  [/__(?:get|list|search|query|read)[_-]/, 'look'],
];

const PATH = ['file_path', 'filePath', 'path', 'notebook_path', 'absolute_path'];
const OLD_TEXT = ['old_string', 'oldText', 'oldString', 'old_str'];
const NEW_TEXT = ['new_string', 'newText', 'newString', 'new_str', 'new_source', 'newCode'];
const WHOLE_TEXT = ['content', 'file_text'];
const SUBJECT = ['pattern', 'query', 'url', 'description', 'subject', 'skill', 'title', ...PATH];

const WHOLE_FILE: Lines = { start: 1, end: null };

const rangeSchema = z.object({ offset: amount, limit: amount, startLine: amount, endLine: amount });

function stringAt(input: Fields, names: readonly string[]): string | undefined {
  return names.map((name) => input[name]).find((value) => typeof value === 'string');
}

export function deedOf(tool: string, given: unknown, folder: string | null): Deed {
  const name = tool.toLowerCase();
  const kind = TOOLS.get(name) ?? NAME_PATTERNS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other';
  const input = isFields(given) ? given : { input: given };
  if (kind === 'run') return commandDeed(input, folder);
  const inputPrint = printOfInput(name, given);
  if (kind === 'edit') {
    const edits = editsOf(input, folder);
    return { kind, inputPrint, summary: edits.map(({ path }) => path).join(', '), edits };
  }
  const path = kind === 'read' ? pathOf(input, folder) : undefined;
  if (path) return { kind, inputPrint, summary: path, reads: [readOf(path, requestedBy(input), false)] };
  return { kind, inputPrint, summary: stringAt(input, SUBJECT) ?? '' };
}

/** Part by part, so that a large input is not copied. */
function printOfInput(name: string, input: unknown): number {
  const printOfPart = (part: unknown): number | undefined =>
    printOf(typeof part === 'string' ? part : (JSON.stringify(part) ?? ''));
  const parts = Object.entries(isFields(input) ? input : { input }).map(([key, part]) => `${key}=${printOfPart(part)}`);
  return printOf(`${name}(${parts.sort().join()})`) ?? 0;
}

function commandDeed(input: Fields, folder: string | null): Deed {
  const line = Array.isArray(input.command)
    ? lineOf(input.command.filter((word) => typeof word === 'string'))
    : stringAt(input, ['command', 'cmd']);
  const within = stringAt(input, ['workdir', 'working_directory', 'dir_path']);
  const isBackgrounded = [input.run_in_background, input.isBackground, input.is_background].includes(true);
  return classifyCommand(line ?? '', within ? resolvePath(folder, within) : folder, isBackgrounded);
}

function pathOf(input: Fields, folder: string | null): string | undefined {
  const path = stringAt(input, PATH);
  return path ? resolvePath(folder, path) : undefined;
}

function requestedBy(input: Fields): Lines {
  const { offset, limit, startLine, endLine } = fieldsOf(rangeSchema, input);
  if (!offset && !limit && !startLine && !endLine) return WHOLE_FILE;
  const start = startLine || offset || 1;
  return { start, end: limit ? start + limit - 1 : endLine && endLine >= start ? endLine : null };
}

function changeOf(input: Fields): Change {
  return changeBetween(stringAt(input, OLD_TEXT) ?? '', stringAt(input, [...NEW_TEXT, ...WHOLE_TEXT, 'code']) ?? '');
}

function editsOf(input: Fields, folder: string | null): FileEdit[] {
  const patch = stringAt(input, ['input', 'patch']);
  if (patch !== undefined) return editsOfPatch(patch, folder);
  if (Array.isArray(input.replacements))
    return input.replacements.filter(isFields).flatMap((part) => editsOf(part, folder));
  const path = pathOf(input, folder);
  if (!path) return [];
  const parts = Array.isArray(input.edits) ? input.edits.filter(isFields) : [input];
  const kind =
    stringAt(input, WHOLE_TEXT) !== undefined ? 'unknown' : stringAt(input, OLD_TEXT) === '' ? 'create' : 'update';
  return [editOf(path, kind, joinChanges(parts.map(changeOf)))];
}
