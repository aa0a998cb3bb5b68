import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import type { Agent } from './agent.ts';

/** By --disable, which refuses a name that it does not know where --config would pass over it. */
const FEATURES_OFF = [
  ...['shell_tool', 'view_image', 'browser_use', 'computer_use', 'image_generation'],
  ...['hooks', 'plugins', 'apps', 'multi_agent'],
];
const SETTINGS = ['approval_policy=never', 'web_search=disabled', 'project_doc_max_bytes=0', 'project_root_markers=[]'];
const loginStoreSchema = z.enum(['file', 'keyring', 'auto']);

export const CODEX: Agent = {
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
  loginIn({ stdout, stderr }) {
    const how = /^Logged in(.*)/m.exec(`${stderr}\n${stdout}`)?.[1];
    if (how === undefined) return undefined;
    return how.includes('ChatGPT') ? 'subscription' : how.includes('API key') ? 'api_key' : 'other';
  },
  args: (model, env) => [
    ...['exec', '--sandbox', 'read-only', '--ephemeral', '--ignore-user-config', '--ignore-rules'],
    ...['--skip-git-repo-check', '--color', 'never'],
    ...FEATURES_OFF.flatMap((feature) => ['--disable', feature]),
    ...[...SETTINGS, ...carriedOver(env)].flatMap((setting) => ['--config', setting]),
    ...(model === undefined ? [] : ['--model', model]),
    '-',
  ],
  unknownFlag: /^error: (?:unexpected argument|unrecognized subcommand|unknown feature flag).*/im,
};

/** The user's config.toml is shut out for its MCP servers, but it also says where the login is, and who is sent to. */
function carriedOver(env: NodeJS.ProcessEnv): string[] {
  const file = path.join(env.CODEX_HOME || path.join(env.HOME ?? os.homedir(), '.codex'), 'config.toml');
  const [topLevel = ''] = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split(/^\s*\[/m) : [];
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^\\s*["']?${key}["']?\\s*=\\s*["']([^"']*)`, 'm').exec(topLevel)?.[1];
  if ((valueOf('model_provider') ?? 'openai') !== 'openai' || valueOf('openai_base_url')) {
    throw new Refusal(
      'capability_unavailable',
      `${file} names a provider of your own. Codex must run without that file, and would send the change to OpenAI instead. Give it "abridge packet" yourself.`,
    );
  }
  const store = loginStoreSchema.safeParse(valueOf('cli_auth_credentials_store')).data;
  return store ? [`cli_auth_credentials_store=${store}`] : [];
}
