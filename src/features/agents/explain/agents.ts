import { AGENT_NAMES, type Agent, type AgentName } from './agent.ts';
import { CLAUDE } from './claude.ts';
import { CODEX } from './codex.ts';
import { findProgram, trustedPath } from './programs.ts';

export const AGENTS: Readonly<Record<AgentName, Agent>> = { claude: CLAUDE, codex: CODEX };

/** It only looks, and starts nothing. Given the working folder, it passes over what `explain` would. */
export function installedAgents(env: NodeJS.ProcessEnv, workingFolder?: string): AgentName[] {
  const folders = trustedPath(env, workingFolder);
  return AGENT_NAMES.filter((name) => findProgram(name, folders) !== undefined);
}
