// An agent that Abridge started must not start another through it.
import { Refusal } from '../../../core/common/errors.ts';

export const NESTING_MARKER = 'ABRIDGE_INSIDE_AGENT';

function isInsideAgent(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env[NESTING_MARKER]);
}

export function refuseIfInsideAgent(env: NodeJS.ProcessEnv): void {
  if (!isInsideAgent(env)) return;
  throw new Refusal(
    'invalid_request',
    `This runs inside an agent that Abridge started (${NESTING_MARKER} is set), so it starts no other. Answer from the packet that you were given.`,
  );
}
