// What a thread shows of a message that is with an agent.
import * as vscode from 'vscode';
import { prose } from '../../../../core/reading/markdown.ts';
import type { MessageView } from '../../../agents/byoa/app.ts';
import { replyFor } from '../../../agents/handoff-text.ts';
import { describeDelivery, describeHost } from '../../../agents/text.ts';
import type { Delivery } from '../../../agents/vscode/deliveries.ts';
import type { PlacedThread } from '../../review-store.ts';
import { describeWriter } from '../../text/threads.ts';

export interface Live {
  /** Which of the thread's buttons show. */
  readonly standing: 'here' | 'waiting' | 'running' | 'unstoppable' | 'ended';
  readonly comments: readonly (vscode.Comment & { readonly id: string })[];
}

export function liveIn(thread: PlacedThread, deliveries: readonly Delivery[]): Live {
  const unstored = deliveries.filter(({ message }) => !thread.comments.some(({ id }) => id === message.id));
  const comments = unstored.map(({ message, errand }) => {
    const [reply, state] = [replyFor(thread.id, errand.threads, message), describeDelivery(message)];
    return {
      id: message.id,
      mode: vscode.CommentMode.Preview,
      author: { name: describeWriter({ agent: describeHost(message.host) }) },
      body: prose(reply) || state,
      label: reply ? state : undefined,
    };
  });
  return { standing: standingOf(unstored.at(-1)?.message), comments };
}

function standingOf(message: MessageView | undefined): Live['standing'] {
  if (!message) return 'here';
  if (message.ending) return 'ended';
  if (!message.canStop || message.phase === 'stopping') return 'unstoppable';
  return message.phase === 'running' ? 'running' : 'waiting';
}
