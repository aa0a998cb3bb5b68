import * as z from 'zod';
import type { Agent } from './agent.ts';

const statusSchema = z.object({
  loggedIn: z.literal(true),
  authMethod: z.string().optional().catch(undefined),
  apiKeySource: z.string().optional().catch(undefined),
});

export const CLAUDE: Agent = {
  title: 'Claude Code',
  restraints: {
    noWrites: 'supported',
    noShell: 'supported',
    noFileReads: 'supported',
    noRepositorySettings: 'supported',
    noSession: 'supported',
  },
  notEnforced: ["Hooks that your organisation's managed settings set still run."],
  // Before this, some tools could get past --tools on a first launch.
  oldestVersion: '2.1.186',
  keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  endpointVariable: 'ANTHROPIC_BASE_URL',
  // An @path in the diff would otherwise attach that file, with no tool involved.
  env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
  loginCommand: 'claude auth login',
  statusArgs: ['auth', 'status'],
  loginIn({ stdout }) {
    const status = statusSchema.safeParse(jsonIn(stdout)).data;
    if (!status) return undefined;
    if (status.apiKeySource !== undefined || status.authMethod?.startsWith('api_key')) return 'api_key';
    return status.authMethod === 'claude.ai' ? 'subscription' : 'other';
  },
  // --bare would shut out as much as --safe-mode, but the user's login too.
  args: (model) => [
    ...['--print', '--output-format', 'text', '--no-session-persistence'],
    ...['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config', '--disable-slash-commands', '--no-chrome'],
    ...['--tools', '', '--disallowedTools', '*', '--permission-mode', 'dontAsk'],
    ...(model === undefined ? [] : ['--model', model]),
  ],
  unknownFlag: /^error: (?:unknown option|option '--permission-mode).*/m,
};

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
