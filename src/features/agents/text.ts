// Describes agents, their sessions and the state of a message to one, in plain words.
import { count, truncate } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import type { Proposal } from '../reading/proposals.ts';
import { describeWriter } from '../review/text.ts';
import type { MessageView, SessionView } from './byoa/api.ts';

const HOSTS = new Map([
  ['claude-code', 'Claude Code'],
  ['codex', 'Codex'],
  ['copilot', 'Copilot'],
  ['cursor', 'Cursor'],
  ['pi', 'Pi'],
  ['opencode', 'OpenCode'],
  ['amp', 'Amp'],
]);
const STATES = { ready: 'ready', busy: 'busy', blocked: 'asking for permission', gone: 'not running' } as const;
const WAITING = {
  ready: 'Waiting for the agent to begin.',
  busy: 'Waiting until the agent has finished what it is doing.',
  blocked: 'Waiting: the agent is asking for permission in its own window.',
  gone: 'Waiting, but that session is not running. Withdraw the comment, or send it elsewhere.',
} as const;
const REASONS = new Map([
  ['stopped', 'stopped'],
  ['turn_failed', 'its turn failed'],
  ['taken_over', 'taken over in its own window'],
  ['session_ended', 'its session ended'],
  ['stopped_polling', 'its session went away'],
  ['disconnected', 'disconnected'],
  ['continues_in_terminal', 'it goes on in its own window'],
  ['too_many_waiting', 'too many messages were waiting'],
]);

export function describeHost(host: string): string {
  return HOSTS.get(host) ?? truncate(host, 40);
}

export function describeSessionState(state: SessionView['state']): string {
  return STATES[state];
}

export function describeWorkspace({ workspace: { folderName, gitRemote, branch } }: SessionView): string {
  return truncate(`${folderName ?? gitRemote ?? 'an unnamed folder'}${branch ? ` (${branch})` : ''}`, 100);
}

export function describeDelivery(message: MessageView): string {
  const { phase, sessionState, tool, ending } = message;
  if (ending?.type === 'done') return 'Finished. Its answer is in its own window.';
  if (ending?.reason === 'stopped') return 'You stopped it before it answered.';
  if (ending) return `It gave no answer: ${describeCutShort(message)}.`;
  if (phase === 'stopping') return 'Stopping…';
  if (phase !== 'running') return WAITING[sessionState];
  if (sessionState === 'blocked') return 'Asking for permission in its own window…';
  return tool ? `Working: ${escapeLabel(truncate(tool, 60))}` : 'Working…';
}

/** Returns undefined for a complete reply. */
export function describeCutShort({ ending, incomplete }: MessageView): string | undefined {
  if (!ending || ending.type === 'done') return incomplete ? 'some of this may be missing' : undefined;
  const { type, reason } = ending;
  const plain = reason === undefined ? '' : `, ${escapeLabel(truncate(reason.replaceAll('_', ' '), 60))}`;
  return REASONS.get(reason ?? '') ?? `${type === 'error' ? 'failed' : type}${plain}`;
}

export function describeProposal({ agent, folds }: Proposal): string {
  return `${describeWriter({ agent })} proposes a plan that ${describeEffect(folds)}. It is not applied.`;
}

export function describeEffect(folded: number): string {
  return folded > 0 ? `folds ${count(folded, 'changed line')}` : 'guides the review and folds nothing';
}
