// All that is settled before an agent is sent anything: its program, its environment, its version and its login.
import path from 'node:path';
import { Refusal } from '../../../core/common/errors.ts';
import { lastWords, runAgent, type Ended, type Launch } from './agent-process.ts';
import type { Agent, AgentName, Login } from './agent.ts';
import { AGENTS } from './agents.ts';
import { NESTING_MARKER } from './nesting.ts';
import { findProgram, trustedPath } from './programs.ts';

export interface Installed {
  readonly program: string;
  readonly env: NodeJS.ProcessEnv;
  /** Variables that are set, and that the agent is not given. */
  readonly keysHeldBack: readonly string[];
}

const PROBE_SECONDS = 30;

export function requireInstalled(name: AgentName, env: NodeJS.ProcessEnv, workingFolder: string): Installed {
  const agent = AGENTS[name];
  const folders = trustedPath(env, workingFolder);
  const program = findProgram(name, folders);
  if (program === undefined) {
    throw new Refusal(
      'capability_unavailable',
      `${agent.title} is not installed: there is no "${name}" on PATH, outside the folder under review. Install it, or give "abridge packet" to an agent of your choice.`,
    );
  }
  // Windows ignores the case of these names.
  const entries = Object.entries(env).map(([variable, value]) => ({ variable, value, upper: variable.toUpperCase() }));
  const isSet = (wanted: string): boolean => entries.some(({ upper, value }) => upper === wanted && value);
  const keysHeldBack = agent.keyVariables.filter(isSet);
  // Without its key the endpoint would be sent the login, and without both the change would go elsewhere.
  if (keysHeldBack[0] && isSet(agent.endpointVariable)) {
    throw new Refusal(
      'auth_unconfirmed',
      `${agent.endpointVariable} and ${keysHeldBack[0]} point ${agent.title} away from its login. Unset them to use the login, or give it "abridge packet" yourself.`,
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

export async function requireVersion(agent: Agent, launch: Launch): Promise<string | null> {
  const { exitCode, stdout } = await probe(launch, ['--version']);
  const version = (exitCode === 0 && /\d+\.\d+\.\d+/.exec(stdout)?.[0]) || null;
  const oldest = agent.oldestVersion;
  if (oldest && (version ?? '0').localeCompare(oldest, 'en', { numeric: true }) < 0) {
    throw tooOld(agent, version, `It takes ${oldest} or later.`);
  }
  return version;
}

export function tooOld({ title }: Agent, version: string | null, detail: string): Refusal {
  return new Refusal(
    'capability_unavailable',
    `${title} ${version ?? 'of an unknown version'} cannot be held to read-only, so it was not asked. ${detail} Update it, and try again.`,
  );
}

export async function requireLogin(agent: Agent, launch: Launch, keysHeldBack: readonly string[]): Promise<Login> {
  const status = await probe(launch, agent.statusArgs);
  const login = status.exitCode === 0 ? agent.loginIn(status) : undefined;
  if (login) return login;
  // Its stdout can name the account.
  const said = status.stopped ? 'no answer' : lastWords({ ...status, stdout: '' });
  const keys = keysHeldBack.length > 0 ? ` It is not given ${keysHeldBack.join(' or ')}.` : '';
  throw new Refusal(
    'auth_unconfirmed',
    `${agent.title} did not confirm a login${said && ` (${said})`}, so nothing was sent.${keys} Run "${agent.loginCommand}", and try again.`,
  );
}

async function probe(launch: Launch, args: readonly string[]): Promise<Ended> {
  const ended = await runAgent(launch, args, { seconds: PROBE_SECONDS });
  launch.signal?.throwIfAborted();
  return ended;
}
