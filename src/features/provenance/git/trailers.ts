// A squash keeps its commits' trailers in the middle of its message, often indented, so any line counts.
import type { LoggedCommit } from '../../snapshot/commit-log.ts';

const CHECKPOINT_ID = /^(?:[0-9a-f]{12}|[0-9A-HJKMNP-TV-Z]{26})$/;
/** By address or product name, since a person may be called Claude. */
const AGENT =
  /noreply@(?:anthropic|openai)\.com|cursoragent@|\b(?:claude (?:code|opus|sonnet|haiku)|copilot|codex|aider|opencode|openhands|gemini[- ](?:cli|code)|devin-ai|google-labs-jules)\b/i;

function valuesOf(message: string, name: string): string[] {
  const lines = message.matchAll(new RegExp(`^[ \\t*>-]*${name}:[ \\t]*(\\S.*)$`, 'gim'));
  return [...new Set([...lines].map(([, value = '']) => value.trim()))];
}

export function checkpointsNamedBy({ message }: LoggedCommit): string[] {
  return valuesOf(message, 'Entire-Checkpoint').filter((id) => CHECKPOINT_ID.test(id));
}

export function sessionsNamedBy({ message }: LoggedCommit): string[] {
  return valuesOf(message, 'Harness-Session').filter((id) => /^[\w.:/-]{1,200}$/.test(id));
}

export function isByAgent(commit: LoggedCommit): boolean {
  const credited = [commit.author, ...valuesOf(commit.message, '(?:Co-authored|Assisted|Generated)-by')];
  const named = [...checkpointsNamedBy(commit), ...sessionsNamedBy(commit)];
  return named.length > 0 || credited.some((name) => AGENT.test(name));
}
