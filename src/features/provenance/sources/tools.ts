// Works out what a tool call sets out to do. Agents have much the same tools, under different names.
import * as z from 'zod';
import type { FileEdit, LineRange } from '../activity.ts';
import { hashText } from '../hash.ts';
import { createEdit, diffLines, joinChanges, parsePatch } from './edits.ts';
import { amount, isRecord, parseFields, type JsonRecord } from './fields.ts';
import { resolvePath } from './paths.ts';
import { classifyCommand } from './shell/classify.ts';
import { joinWords } from './shell/steps.ts';
import { createRead, keysByWord, type ActionKindName, type EditPart, type ToolIntent } from './tool-intent.ts';

const TOOLS = keysByWord<ActionKindName>({
  run: 'bash powershell shell shell_command exec_command local_shell container.exec run_in_terminal run_shell_command',
  read: 'read read_file readfile notebookread view view_image',
  edit: `edit multiedit write notebookedit apply_patch write_file replace create create_file replace_string_in_file
    multi_replace_string_in_file insert_edit_into_file edit_notebook_file strreplace applypatch editnotebook delete`,
  search: `grep glob ls find rg lsp grep_files list_dir list_directory search_file_content grep_search file_search
    semantic_search list_code_usages test_search semanticsearch`,
  test: 'runtests run_tests',
  check: 'get_errors readlints mcp__ide__getdiagnostics',
  readGit: 'get_changed_files',
  searchWeb: 'websearch web_search google_web_search',
  readWeb: 'webfetch web_fetch fetch_webpage',
  delegate: 'task agent spawn_agent send_input runsubagent subagent delegate_to_agent',
  coordinate: `todowrite taskcreate taskupdate taskget tasklist taskoutput taskstop bashoutput killshell askuserquestion
    enterplanmode exitplanmode skill slashcommand sendmessage toolsearch update_plan wait wait_agent close_agent
    request_user_input write_stdin manage_todo_list get_terminal_output write_todos report_intent ask_user askquestion read_bash`,
});

/** The tools of MCP servers are classified by the words in their names. */
const NAME_PATTERNS: readonly (readonly [RegExp, ActionKindName])[] = [
  [/^str_replace|__(?:write|edit)_file$/, 'edit'],
  [/create_(?:pull|merge)_request$/, 'openPullRequest'],
  [/(?:get|list|search)_pull_request|pull_request_read/, 'readPullRequest'],
  [/pull_request/, 'writePullRequest'],
  [/(?:get|list|search)_issue|issue_read/, 'readIssue'],
  [/_issue/, 'writeIssue'],
  [/browser|playwright|puppeteer|chrome/, 'browse'],
  [/__(?:get|list|search|query|read)[_-]/, 'inspect'],
];

const PATH = ['file_path', 'filePath', 'path', 'notebook_path', 'absolute_path'];
const OLD_TEXT = ['old_string', 'oldText', 'oldString', 'old_str'];
const NEW_TEXT = ['new_string', 'newText', 'newString', 'new_str', 'new_source', 'newCode'];
const WHOLE_TEXT = ['content', 'contents', 'file_text'];
const SUBJECT = ['pattern', 'query', 'url', 'description', 'subject', 'skill', 'title', ...PATH];

const WHOLE_FILE: LineRange = { start: 1, end: null };

const rangeSchema = z.object({ offset: amount, limit: amount, startLine: amount, endLine: amount });

function findString(input: JsonRecord, names: readonly string[]): string | undefined {
  return names.map((name) => input[name]).find((value) => typeof value === 'string');
}

export function classifyTool(tool: string, given: unknown, folder: string | null): ToolIntent {
  const name = tool.toLowerCase();
  const input = isRecord(given) ? given : { input: given };
  const isViewing = name.startsWith('str_replace') && input.command === 'view';
  const kind = isViewing
    ? 'read'
    : (TOOLS.get(name) ?? NAME_PATTERNS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other');
  if (kind === 'run') return classifyShellTool(input, folder);
  const inputHash = hashInput(name, given);
  if (kind === 'edit') {
    const parsed = parseEdits(input, folder);
    const edits = name === 'delete' ? parsed.map(({ path }) => createEdit(path, 'delete')) : parsed;
    return {
      kind,
      inputHash,
      summary: edits.map(({ path }) => path).join(', '),
      edits,
      listEditParts: () => listEditParts(input),
    };
  }
  const path = kind === 'read' ? findPath(input, folder) : undefined;
  if (path) return { kind, inputHash, summary: path, reads: [createRead(path, parseRequestedLines(input), false)] };
  return { kind, inputHash, summary: findString(input, SUBJECT) ?? '' };
}

/** Hashes each field on its own, so that a large input is not copied. */
function hashInput(name: string, input: unknown): number {
  const hashPart = (part: unknown): number | undefined =>
    hashText(typeof part === 'string' ? part : (JSON.stringify(part) ?? ''));
  const parts = Object.entries(isRecord(input) ? input : { input }).map(([key, part]) => `${key}=${hashPart(part)}`);
  return hashText(`${name}(${parts.sort().join()})`) ?? 0;
}

function classifyShellTool(input: JsonRecord, folder: string | null): ToolIntent {
  const line = Array.isArray(input.command)
    ? joinWords(input.command.filter((word) => typeof word === 'string'))
    : findString(input, ['command', 'cmd']);
  const within = findString(input, ['workdir', 'working_directory', 'dir_path']);
  const isBackgrounded = [input.run_in_background, input.isBackground, input.is_background].includes(true);
  return classifyCommand(line ?? '', within ? resolvePath(folder, within) : folder, isBackgrounded);
}

function findPath(input: JsonRecord, folder: string | null): string | undefined {
  const path = findString(input, PATH);
  return path ? resolvePath(folder, path) : undefined;
}

function parseRequestedLines(input: JsonRecord): LineRange {
  const { offset, limit, startLine, endLine } = parseFields(rangeSchema, input);
  if (!offset && !limit && !startLine && !endLine) return WHOLE_FILE;
  const start = startLine || offset || 1;
  return { start, end: limit ? start + limit - 1 : endLine && endLine >= start ? endLine : null };
}

function findTexts(input: JsonRecord): [before: string, after: string] {
  return [findString(input, OLD_TEXT) ?? '', findString(input, [...NEW_TEXT, ...WHOLE_TEXT, 'code']) ?? ''];
}

function listEditParts(input: JsonRecord): EditPart[] {
  const patch = findString(input, ['input', 'patch']);
  const parts = [input.replacements, input.edits].find(Array.isArray)?.filter(isRecord) ?? [input];
  return patch === undefined ? parts.map(findTexts) : [patch];
}

function parseEdits(input: JsonRecord, folder: string | null): FileEdit[] {
  const patch = findString(input, ['input', 'patch']);
  if (patch !== undefined) return parsePatch(patch, folder);
  if (Array.isArray(input.replacements))
    return input.replacements.filter(isRecord).flatMap((part) => parseEdits(part, folder));
  const path = findPath(input, folder);
  if (!path) return [];
  const parts = Array.isArray(input.edits) ? input.edits.filter(isRecord) : [input];
  const kind =
    findString(input, WHOLE_TEXT) !== undefined ? 'unknown' : findString(input, OLD_TEXT) === '' ? 'create' : 'update';
  return [createEdit(path, kind, joinChanges(parts.map((part) => diffLines(...findTexts(part)))))];
}
