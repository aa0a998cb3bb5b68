// Plays `claude` or `codex` as its script says, refuses flags that they would, and records each call.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { answerAsClaude, answerAsCodex, guideFor, outlineFor } from './stand-in-answers.mjs';

const [name, records, ...args] = process.argv.slice(2);
const script = JSON.parse(fs.readFileSync(path.join(records, 'script.json'), 'utf8'));

const AGENTS = {
  claude: {
    version: `${script.version ?? '2.1.240'} (Claude Code)`,
    status: 'auth status',
    loggedIn: { stdout: '{"loggedIn":true,"authMethod":"claude.ai","email":"someone@example.invalid"}' },
    loggedOut: { stdout: '{"loggedIn":false}', exit: 1 },
    switches: '--print --no-session-persistence --safe-mode --strict-mcp-config --disable-slash-commands --no-chrome',
    valued: '--output-format --setting-sources --tools --disallowedTools --permission-mode --model --json-schema',
    refusal: (flag) => ({ stderr: `error: unknown option '${flag}'\n`, exit: 1 }),
    structured: (value) => answerAsClaude(value, args),
  },
  codex: {
    version: 'codex-cli 0.160.0',
    status: 'login status',
    loggedIn: { stderr: 'Logged in using ChatGPT\n' },
    loggedOut: { stderr: 'Not logged in\n', exit: 1 },
    switches: 'exec --ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check --json -',
    valued: '--sandbox --color --disable --config --model --output-schema',
    refusal: (flag) => ({ stderr: `error: unexpected argument '${flag}' found\n\nUsage: codex exec\n`, exit: 2 }),
    structured: answerAsCodex,
  },
};
const FEATURES = 'shell_tool view_image browser_use computer_use image_generation hooks plugins apps multi_agent';
const agent = AGENTS[name];
const knows = (list, word) => list.split(' ').includes(word) && word !== script.lacks;

function refusal() {
  for (let at = 0; at < args.length; at += 1) {
    if (args[at] === '--disable' && !knows(FEATURES, args[at + 1])) {
      return { stderr: `Error: Unknown feature flag: ${args[at + 1]}\n`, exit: 1 };
    }
    if (knows(agent.valued, args[at])) at += 1;
    else if (!knows(agent.switches, args[at])) return agent.refusal(args[at]);
  }
}

function record(more) {
  const call = { name, args, env: process.env, folder: process.cwd(), files: fs.readdirSync('.'), ...more };
  fs.appendFileSync(path.join(records, 'calls'), `${JSON.stringify(call)}\n`);
}

function answer() {
  const prompt = fs.readFileSync(0, 'utf8');
  const helper = script.helper && spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120000)'], { stdio: 'inherit' });
  helper?.unref();
  record({ prompt, pids: [process.pid, helper?.pid].filter(Boolean) });
  if (script.hangs) setTimeout(() => undefined, 120_000);
  if (script.answer) return script.answer;
  const schema = readSchema();
  return schema ? agent.structured(chooseValue(prompt, schema), schema) : { stdout: 'It raises the limit.\n' };
}

function readSchema() {
  const valueOf = (flag) => args[args.indexOf(flag) + 1];
  if (args.includes('--json-schema')) return JSON.parse(valueOf('--json-schema'));
  return args.includes('--output-schema') ? JSON.parse(fs.readFileSync(valueOf('--output-schema'), 'utf8')) : undefined;
}

/** The script's values are given in turn. With none, it guides the review as well as a program can. */
function chooseValue(prompt, { properties }) {
  const calls = fs.readFileSync(path.join(records, 'calls'), 'utf8').trim().split('\n');
  const turn = calls.filter((call) => 'prompt' in JSON.parse(call)).length - 1;
  if (script.values) return script.values[Math.min(turn, script.values.length - 1)];
  return 'fold' in properties ? guideFor(prompt) : outlineFor(prompt);
}

function beforePrompt() {
  if (args[0] === '--version') return { stdout: `${agent.version}\n` };
  if (args.join(' ') === agent.status) return script.status ?? (script.loggedOut ? agent.loggedOut : agent.loggedIn);
  return refusal();
}

const early = beforePrompt();
if (early) record({});
const { stdout = '', stderr = '', exit = 0 } = early ?? answer();
process.stdout.write(stdout);
process.stderr.write(stderr);
process.exitCode = exit;
