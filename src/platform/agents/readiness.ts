// The checks before an agent is sent anything: nesting, its program, its environment, its version and its login.
import path from 'node:path';
import { Refusal, refuse } from '../../core/common/errors.ts';
import {
  findProgram,
  listTrustedPathFolders,
  runAgent,
  summarizeOutput,
  type AgentExit,
  type AgentLaunch,
} from './agent-process.ts';
import { AGENTS, type AgentLogin, type AgentName, type AgentProfile } from './agents.ts';

const NESTING_MARKER = 'ABRIDGE_INSIDE_AGENT';

/** An agent that Abridge started must not start another through it. */
export function refuseIfInsideAgent(env: NodeJS.ProcessEnv): void {
  if (!env[NESTING_MARKER]) return;
  const cause = `This runs inside an agent that Abridge started (${NESTING_MARKER} is set), so it starts no other.`;
  refuse(`${cause} Answer from the packet that you were given.`);
}

interface Installed {
  readonly program: string;
  readonly env: NodeJS.ProcessEnv;
  /** Variables that are set, and that the agent is not given. */
  readonly keysHeldBack: readonly string[];
}

const PROBE_SECONDS = 30;

export function requireInstalled(name: AgentName, env: NodeJS.ProcessEnv, workingFolder: string): Installed {
  const agent = AGENTS[name];
  const folders = listTrustedPathFolders(env, workingFolder);
  const program = findProgram(name, folders);
  if (program === undefined) {
    const cause = `${agent.title} is not installed: there is no "${name}" on PATH, outside the folder under review.`;
    throw new Refusal(
      'capability_unavailable',
      `${cause} Install it, or give "abridge packet" to an agent of your choice.`,
    );
  }
  // Windows ignores the case of these names.
  const entries = Object.entries(env).map(([variable, value]) => ({ variable, value, upper: variable.toUpperCase() }));
  const isSet = (wanted: string): boolean => entries.some(({ upper, value }) => upper === wanted && value);
  const keysHeldBack = agent.keyVariables.filter(isSet);
  // Without its key, the endpoint would be sent the login. Without both, the change would go to another provider.
  if (keysHeldBack[0] && isSet(agent.endpointVariable)) {
    const cause = `${agent.endpointVariable} and ${keysHeldBack[0]} point ${agent.title} away from its login.`;
    throw new Refusal(
      'auth_unconfirmed',
      `${cause} Unset them to use the login, or give it "abridge packet" yourself.`,
    );
  }
  const kept = entries.filter(({ upper }) => upper !== 'PATH' && !agent.keyVariables.includes(upper));
  return {
    program,
    keysHeldBack,
    env: {
      ...Object.fromEntries(kept.map(({ variable, value }) => [variable, value])),
      ...agent.env,
      // A launcher script looks here for node.
      PATH: folders.join(path.delimiter),
      [NESTING_MARKER]: '1',
    },
  };
}

export async function requireVersion(agent: AgentProfile, launch: AgentLaunch): Promise<string | null> {
  const { exitCode, stdout } = await probe(launch, ['--version']);
  const version = (exitCode === 0 && /\d+\.\d+\.\d+/.exec(stdout)?.[0]) || null;
  const oldest = agent.oldestVersion;
  if (oldest && (version ?? '0').localeCompare(oldest, 'en', { numeric: true }) < 0) {
    const cause = `${agent.title} ${version ?? 'of an unknown version'} cannot be held to read-only, so it was not asked.`;
    throw new Refusal('capability_unavailable', `${cause} It takes ${oldest} or later. Update it, and try again.`);
  }
  return version;
}

export async function requireLogin(
  agent: AgentProfile,
  launch: AgentLaunch,
  keysHeldBack: readonly string[],
): Promise<AgentLogin> {
  const status = await probe(launch, agent.statusArgs);
  const login = status.exitCode === 0 ? agent.parseLogin(status) : undefined;
  if (login) return login;
  // Stdout is left out, because it can name the account.
  const output = status.stopped ? 'no answer' : summarizeOutput({ ...status, stdout: '' });
  const keys = keysHeldBack.length > 0 ? ` It is not given ${keysHeldBack.join(' or ')}.` : '';
  const cause = `${agent.title} did not confirm a login${output && ` (${output})`}, so nothing was sent.`;
  throw new Refusal('auth_unconfirmed', `${cause}${keys} Run "${agent.loginCommand}", and try again.`);
}

async function probe(launch: AgentLaunch, args: readonly string[]): Promise<AgentExit> {
  const ended = await runAgent(launch, args, { seconds: PROBE_SECONDS });
  launch.signal?.throwIfAborted();
  return ended;
}
