// The agents that Abridge can run, and the flags that make each start afresh and read-only.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import { tryParseJson } from '../../core/common/json.ts';
import { findProgram, listTrustedPathFolders, type AgentExit } from './agent-process.ts';
import { readClaudeAnswer, readCodexAnswer, simplifySchema, type StructuredAnswer } from './answers.ts';

export const agentNameSchema = z.enum(['claude', 'codex']);
export type AgentName = z.infer<typeof agentNameSchema>;
export const AGENT_NAMES = agentNameSchema.options;

/** `other` is a cloud provider, a token, or a kind that the agent does not name. */
export type AgentLogin = 'subscription' | 'api_key' | 'other';

/** How far the agent's own flags enforce each restriction. Abridge adds no sandbox. */
export type AgentRestrictions = Readonly<
  Record<'noWrites' | 'noShell' | 'noFileReads' | 'noRepositorySettings' | 'noSession', 'supported' | 'best_effort'>
>;

interface ArgumentOptions {
  readonly model: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  readonly absentFeatures?: ReadonlySet<string>;
  /** The flags for a structured answer. */
  readonly output?: readonly string[];
}

export interface AgentProfile {
  readonly title: string;
  readonly restraints: AgentRestrictions;
  /** What its flags cannot rule out, in plain words. */
  readonly notEnforced: readonly string[];
  /** Set where an older version accepts every flag, but does not honour one of them. */
  readonly oldestVersion?: string;
  /** Variables that would bill a key in place of the login. */
  readonly keyVariables: readonly string[];
  readonly endpointVariable: string;
  readonly env: Readonly<Record<string, string>>;
  readonly loginCommand: string;
  readonly statusArgs: readonly string[];
  /** Reads the output of a status command that succeeded. Returns undefined unless it confirms a login. */
  parseLogin(status: AgentExit): AgentLogin | undefined;
  /** The prompt goes on standard input. */
  args(options: ArgumentOptions): string[];
  /** The flags, and the files in its working folder, that ask for an answer by a schema. */
  answering(schema: object): { args: string[]; files?: Record<string, string> };
  readAnswer(stdout: string): StructuredAnswer;
  /** Features that are turned off, unless the installed version does not have them. */
  readonly optionalFeatures: readonly string[];
  /** Matches the line with which the agent rejects a flag, before it reads the prompt. */
  readonly unknownFlag: RegExp;
}

const claudeStatusSchema = z.object({
  loggedIn: z.literal(true),
  authMethod: z.string().optional().catch(undefined),
  apiKeySource: z.string().optional().catch(undefined),
});

const CLAUDE: AgentProfile = {
  title: 'Claude Code',
  restraints: {
    noWrites: 'supported',
    noShell: 'supported',
    noFileReads: 'supported',
    noRepositorySettings: 'supported',
    noSession: 'supported',
  },
  notEnforced: ["Hooks that your organisation's managed settings set still run."],
  // Before this version, some tools could get past --tools on a first launch.
  oldestVersion: '2.1.186',
  keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  endpointVariable: 'ANTHROPIC_BASE_URL',
  // An @path in the diff would otherwise attach that file, with no tool involved.
  env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
  loginCommand: 'claude auth login',
  statusArgs: ['auth', 'status'],
  parseLogin({ stdout }) {
    const status = claudeStatusSchema.safeParse(tryParseJson(stdout)).data;
    if (!status) return undefined;
    if (status.apiKeySource !== undefined || status.authMethod?.startsWith('api_key')) return 'api_key';
    return status.authMethod === 'claude.ai' ? 'subscription' : 'other';
  },
  // --bare would shut out as much as --safe-mode, but the user's login too.
  // To disallow every tool would also deny the one that gives a structured answer.
  args: ({ model, output = ['--output-format', 'text', '--disallowedTools', '*'] }) => [
    ...['--print', ...output, '--no-session-persistence'],
    ...['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config', '--disable-slash-commands', '--no-chrome'],
    ...['--tools', '', '--permission-mode', 'dontAsk'],
    ...(model === undefined ? [] : ['--model', model]),
  ],
  answering: (schema) => ({
    args: ['--output-format', 'json', '--json-schema', JSON.stringify(simplifySchema(schema, false))],
  }),
  readAnswer: readClaudeAnswer,
  optionalFeatures: [],
  unknownFlag: /^error: (?:unknown option|option '--permission-mode).*/m,
};

/** These and `shell_tool` go through --disable, which rejects an unknown name that --config would ignore. */
const CODEX_OPTIONAL_FEATURES = [
  ...['view_image', 'browser_use', 'computer_use', 'image_generation'],
  ...['hooks', 'plugins', 'apps', 'multi_agent'],
];
const CODEX_SETTINGS = [
  'approval_policy=never',
  'web_search=disabled',
  'project_doc_max_bytes=0',
  'project_root_markers=[]',
];
const loginStoreSchema = z.enum(['file', 'keyring', 'auto']);

const CODEX: AgentProfile = {
  title: 'Codex',
  restraints: {
    noWrites: 'supported',
    noShell: 'supported',
    noFileReads: 'best_effort',
    noRepositorySettings: 'supported',
    noSession: 'supported',
  },
  notEnforced: [
    'Codex has no switch for all of its tools, and its sandbox stops writes but not reads: a tool left on could read a withheld file.',
    "Your own AGENTS.md and skills, and your organisation's settings, may still load.",
  ],
  keyVariables: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  endpointVariable: 'OPENAI_BASE_URL',
  env: {},
  loginCommand: 'codex login',
  statusArgs: ['login', 'status'],
  parseLogin({ stdout, stderr }) {
    const how = /^Logged in(.*)/m.exec(`${stderr}\n${stdout}`)?.[1];
    if (how === undefined) return undefined;
    return how.includes('ChatGPT') ? 'subscription' : how.includes('API key') ? 'api_key' : 'other';
  },
  args: ({ model, env, absentFeatures, output = [] }) => [
    ...['exec', '--sandbox', 'read-only', '--ephemeral', '--ignore-user-config', '--ignore-rules'],
    ...['--skip-git-repo-check', '--color', 'never', ...output],
    ...['shell_tool', ...CODEX_OPTIONAL_FEATURES].flatMap((name) =>
      absentFeatures?.has(name) ? [] : ['--disable', name],
    ),
    ...[...CODEX_SETTINGS, ...readCarriedSettings(env)].flatMap((setting) => ['--config', setting]),
    ...(model === undefined ? [] : ['--model', model]),
    '-',
  ],
  answering: (schema) => ({
    args: ['--json', '--output-schema', 'schema.json'],
    files: { 'schema.json': JSON.stringify(simplifySchema(schema, true)) },
  }),
  readAnswer: readCodexAnswer,
  optionalFeatures: CODEX_OPTIONAL_FEATURES,
  unknownFlag: /^error: (?:unexpected argument|unrecognized subcommand|unknown feature flag).*/im,
};

/** The user's config.toml is ignored because of its MCP servers, but it also names the login's store and the provider. */
function readCarriedSettings(env: NodeJS.ProcessEnv): string[] {
  const file = path.join(env.CODEX_HOME || path.join(env.HOME ?? os.homedir(), '.codex'), 'config.toml');
  const [topLevel = ''] = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split(/^\s*\[/m) : [];
  const readValue = (key: string): string | undefined =>
    new RegExp(`^\\s*["']?${key}["']?\\s*=\\s*["']([^"']*)`, 'm').exec(topLevel)?.[1];
  if ((readValue('model_provider') ?? 'openai') !== 'openai' || readValue('openai_base_url')) {
    throw new Refusal(
      'capability_unavailable',
      `${file} names a provider of your own. Codex must run without that file, ` +
        'and would send the change to OpenAI instead. Give it "abridge packet" yourself.',
    );
  }
  const store = loginStoreSchema.safeParse(readValue('cli_auth_credentials_store')).data;
  return store ? [`cli_auth_credentials_store=${store}`] : [];
}

export const AGENTS: Readonly<Record<AgentName, AgentProfile>> = { claude: CLAUDE, codex: CODEX };

/** Starts no program. Given the working folder, it skips the same folders as `explain` does. */
export function listInstalledAgents(env: NodeJS.ProcessEnv, workingFolder?: string): AgentName[] {
  const folders = listTrustedPathFolders(env, workingFolder);
  return AGENT_NAMES.filter((name) => findProgram(name, folders) !== undefined);
}
