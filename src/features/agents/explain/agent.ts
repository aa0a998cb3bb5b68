// What must be known of an agent's command to run it afresh and read-only.
import * as z from 'zod';
import type { Ended } from './agent-process.ts';

export const agentNameSchema = z.enum(['claude', 'codex']);
export type AgentName = z.infer<typeof agentNameSchema>;
export const AGENT_NAMES = agentNameSchema.options;

/** `other`: a cloud provider or a token, or a kind that the agent does not name. */
export type Login = 'subscription' | 'api_key' | 'other';

/** How far the agent's own flags hold it to each. Abridge adds no sandbox. */
export type Restraints = Readonly<
  Record<'noWrites' | 'noShell' | 'noFileReads' | 'noRepositorySettings' | 'noSession', 'supported' | 'best_effort'>
>;

export interface Agent {
  readonly title: string;
  readonly restraints: Restraints;
  /** What its flags cannot rule out, in plain words. */
  readonly notEnforced: readonly string[];
  /** Where an older version takes every flag, but does not hold to one. */
  readonly oldestVersion?: string;
  /** Variables that would bill a key in place of the login. */
  readonly keyVariables: readonly string[];
  readonly endpointVariable: string;
  readonly env: Readonly<Record<string, string>>;
  readonly loginCommand: string;
  readonly statusArgs: readonly string[];
  /** From a status command that succeeded. Undefined unless it confirms a login. */
  loginIn(status: Ended): Login | undefined;
  /** The prompt goes on standard input. */
  args(model: string | undefined, env: NodeJS.ProcessEnv): string[];
  /** The line with which it turns down a flag, before it reads the prompt. */
  readonly unknownFlag: RegExp;
}
