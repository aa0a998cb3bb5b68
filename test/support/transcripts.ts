// Made-up transcripts. Each step takes an optional `at`, and otherwise comes a second after the one before.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { structuredPatch } from 'diff';
import { readTranscript } from '../../src/features/provenance/sources/transcript.ts';

export const START = Date.parse('2026-03-02T09:00:00Z');

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Of a builder, a list of records or a text. */
export function sessionsOf(transcript, source = 'made-up.jsonl') {
  const text = Array.isArray(transcript) ? jsonLines(transcript) : String(transcript);
  return readTranscript({ source, bytes: [Buffer.from(text)] });
}

export const sessionOf = async (transcript, source?) => (await sessionsOf(transcript, source))[0];

class Builder {
  records = [];
  ids = 0;

  constructor({ id = 'session-1', cwd = '/home/dev/shop', start = START, ...options } = {}) {
    Object.assign(this, { id, cwd, now: +new Date(start), options });
  }

  tick(at?) {
    this.now = at === undefined ? this.now + 1000 : +new Date(at);
    return new Date(this.now).toISOString();
  }

  newId(prefix) {
    const hash = createHash('sha256').update(`${this.id} ${this.options.agentId} ${this.ids++}`);
    return prefix + hash.digest('hex').slice(0, 24);
  }

  raw(record) {
    this.records.push(record);
    return this;
  }

  toString() {
    return jsonLines(this.records);
  }
}

/** `claudeCode({ id, cwd, branch, start, agentId }).prompt('…').edit('a.ts', 'old', 'new').bash('npm test').toString()` */
export const claudeCode = (options?) => new ClaudeCode(options);

class ClaudeCode extends Builder {
  record(type, fields, at?) {
    const { branch = 'main', agentId } = this.options;
    const envelope = { sessionId: this.id, cwd: this.cwd, gitBranch: branch, isSidechain: !!agentId, agentId };
    return this.raw({ type, uuid: this.newId(''), timestamp: this.tick(at), ...envelope, ...fields });
  }

  prompt(content, { at, ...fields } = {}) {
    return this.record('user', { message: { role: 'user', content }, ...fields }, at);
  }

  reply(text) {
    return this.record('assistant', { message: { role: 'assistant', content: [{ type: 'text', text }] } });
  }

  /** `error` makes it fail, and `pending` leaves it without a result. Its id is then in `lastCall`. */
  call(name, input, { at, output = '', details, error, pending, message = this.newId('msg_') } = {}) {
    const id = (this.lastCall = this.newId('toolu_'));
    const usage = { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 20 };
    const content = [{ type: 'tool_use', id, name, input }];
    this.record(
      'assistant',
      { message: { id: message, role: 'assistant', model: 'made-up-model', content, usage } },
      at,
    );
    if (pending) return this;
    const result = { type: 'tool_result', tool_use_id: id, content: error ?? output, is_error: error !== undefined };
    return this.record('user', { message: { role: 'user', content: [result] }, toolUseResult: error ?? details });
  }

  absolute(file) {
    return path.isAbsolute(file) ? file : `${this.cwd}/${file}`;
  }

  /** `content` is the whole file's. */
  read(file, content = 'text\n', { offset, limit, ...options } = {}) {
    const [all, startLine] = [content.replace(/\n$/, '').split('\n'), offset ?? 1];
    const lines = all.slice(startLine - 1).slice(0, limit);
    const output = lines.map((line, index) => `${startLine + index}\t${line}`).join('\n');
    const details = { type: 'text', file: { startLine, numLines: lines.length, totalLines: all.length } };
    return this.call('Read', { file_path: this.absolute(file), offset, limit }, { output, details, ...options });
  }

  /** `original` is the whole file before it. */
  edit(file, before, after, { original = before, ...options } = {}) {
    const { hunks } = structuredPatch(
      '',
      '',
      original,
      original.replace(before, () => after),
    );
    const details = { oldString: before, newString: after, originalFile: original, structuredPatch: hunks };
    const input = { file_path: this.absolute(file), old_string: before, new_string: after };
    return this.call('Edit', input, { output: 'Updated.', details, ...options });
  }

  write(file, content, { original, ...options } = {}) {
    const isNew = original === undefined;
    const hunks = isNew ? [] : structuredPatch('', '', original, content).hunks;
    const details = { type: isNew ? 'create' : 'update', content, originalFile: original, structuredPatch: hunks };
    return this.call('Write', { file_path: this.absolute(file), content }, { output: 'Written.', details, ...options });
  }

  bash(command, { exitCode = 0, output = '', background, ...options } = {}) {
    const error = exitCode === 0 ? undefined : `Exit code ${exitCode}\n${output}`;
    const details = { stdout: output, stderr: '', interrupted: false, backgroundTaskId: background ? 'b1' : undefined };
    return this.call('Bash', { command, run_in_background: background }, { output, error, details, ...options });
  }

  commit(sha, options?) {
    return this.bash('git commit -am "Save"', { output: `[main ${sha.slice(0, 7)}] Save\n`, ...options });
  }

  grep(pattern, output = 'No matches found', options?) {
    return this.call('Grep', { pattern }, { output, ...options });
  }

  delegate(agentId, options?) {
    return this.call('Agent', { description: 'Help out', prompt: 'Do a part.' }, { details: { agentId }, ...options });
  }

  compact() {
    this.record('system', { subtype: 'compact_boundary' });
    return this.prompt('What happened so far.', { isCompactSummary: true });
  }

  /** The same history under another id. */
  fork(id) {
    const fork = claudeCode({ ...this.options, id, cwd: this.cwd, start: this.now });
    fork.records = this.records.map((record) => ({ ...record, sessionId: id }));
    return fork;
  }
}

/** `source`, `git` and the like go into the header. */
export const codex = (options?) => new Codex(options);

class Codex extends Builder {
  constructor(options) {
    super(options);
    this.line('session_meta', { id: this.id, cwd: this.cwd, ...this.options });
    this.line('turn_context', { cwd: this.cwd, model: 'made-up-model' });
  }

  line(type, payload) {
    return this.raw({ timestamp: this.tick(), type, payload });
  }

  event(type, fields) {
    return this.line('event_msg', { type, ...fields });
  }

  item(type, fields) {
    return this.event('item_completed', { item: { type, id: this.newId('item_'), ...fields } });
  }

  prompt(message) {
    return this.event('user_message', { message });
  }

  /** Its id is then in `lastCall`. */
  call(name, input) {
    const call_id = (this.lastCall = this.newId('call_'));
    const fields =
      typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) };
    return this.line('response_item', { ...fields, name, call_id });
  }

  output(output) {
    return this.line('response_item', { type: 'function_call_output', call_id: this.lastCall, output });
  }

  /** `status` is an exit code, or `{ process }` for a command that goes on. */
  status(status, output = '') {
    const line = status.process
      ? `Process running with session ID ${status.process}`
      : `Process exited with code ${status}`;
    return this.output(`Chunk ID: 1a\nWall time: 0.1 seconds\n${line}\nOutput:\n${output}`);
  }

  exec(cmd, status = 0, output = '') {
    return this.call('exec_command', { cmd }).status(status, output);
  }

  poll(process, status, chars = '') {
    return this.call('write_stdin', { session_id: process, chars }).status(status);
  }
}

export const pi = (options?) => new Pi(options);

class Pi extends Builder {
  constructor(options) {
    super(options);
    this.raw({ type: 'session', version: 3, id: this.id, timestamp: this.tick(), cwd: this.cwd });
  }

  entry(type, fields) {
    const parentId = this.lastEntry ?? null;
    this.lastEntry = this.newId('').replaceAll('-', '').slice(0, 12);
    return this.raw({ type, id: this.lastEntry, parentId, timestamp: this.tick(), ...fields });
  }

  prompt(text) {
    return this.entry('message', { message: { role: 'user', content: [{ type: 'text', text }] } });
  }

  call(name, input, { output = '', id = this.newId('call_'), ...result } = {}) {
    const content = [{ type: 'toolCall', id, name, arguments: input }];
    const usage = { input: 10, cacheRead: 90, output: 20 };
    this.entry('message', { message: { role: 'assistant', provider: 'made', model: 'up', content, usage } });
    const message = { role: 'toolResult', toolCallId: id, toolName: name, content: [{ type: 'text', text: output }] };
    return this.entry('message', { message: { ...message, isError: false, ...result } });
  }

  read(file, output, details?) {
    return this.call('read', { path: file }, { output, details });
  }

  edit(file, oldText, newText, details?) {
    return this.call('edit', { path: file, edits: [{ oldText, newText }] }, { details });
  }

  bash(command, { exitCode = 0, output = '' } = {}) {
    const failure =
      exitCode === 0 ? {} : { isError: true, output: `${output}\n\nCommand exited with code ${exitCode}` };
    return this.call('bash', { command }, { output, ...failure });
  }
}

/** Each of `calls` is `[tool, input, result]`, and `response` is what the chat showed. */
export function copilotRequest(number, text, calls = [], response = []) {
  const idOf = (index) => `call_${String(number).padStart(10, '0')}n${index}__vscode-1`;
  const toolCallRounds = calls.map(([name, input], index) => ({
    toolCalls: [{ id: idOf(index), name, arguments: JSON.stringify(input) }],
  }));
  const toolCallResults = Object.fromEntries(
    calls.map(([, , value = 'Done.'], index) => [idOf(index), { content: [{ value }] }]),
  );
  const result = { metadata: { toolCallRounds, toolCallResults } };
  return {
    requestId: `request_${number}`,
    timestamp: START + number * 1000,
    modelId: 'made-up-model',
    message: { text },
    response,
    result,
  };
}
