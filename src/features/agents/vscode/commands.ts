// The commands that bring an agent into a review.
import type { CommandParts, Handler } from '../../../hosts/vscode/commands.ts';
import { reviewInView } from '../../abridge/vscode/commands/target.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { PlacedThread } from '../../review/review-store.ts';
import { disconnect, revealConnections } from './connections.ts';
import { applyProposal, discardProposal } from './proposals.ts';

export function agentHandlers(
  parts: CommandParts,
  shownOrBranch: () => Promise<Review | undefined>,
): Record<string, Handler> {
  const { reviews, editors, comments, link, deliveries, sending, explainer } = parts;
  const onThread =
    (act: (review: Review, thread: PlacedThread) => Promise<void>): Handler =>
    async (argument) => {
      const shown = await comments.threadFor(argument);
      if (shown) await act(shown.review, shown.thread);
    };
  const stop = onThread((_, thread) => sending.stop(thread));

  return {
    explain: async () => {
      const review = await shownOrBranch();
      if (review) await explainer.explain(review);
    },
    copyPacket: async () => {
      const review = await shownOrBranch();
      if (review) await explainer.copyPacket(review);
    },
    applyProposal: async (id) => applyProposal(reviewInView(reviews, editors), id, parts),
    discardProposal: async (id) => discardProposal(reviewInView(reviews, editors), id, reviews),
    connectAgent: async () => {
      await link.connect();
      await revealConnections();
    },
    disconnectAgent: (argument) => disconnect(link, argument),
    disconnectAllAgents: () => link.turnOff(() => deliveries.stored()),
    sendToAgent: onThread((review, thread) => sending.send(review, thread)),
    saveAndSend: async (argument) => {
      const saved = await comments.save(argument);
      if (saved) await sending.send(saved.review, saved.thread);
    },
    sendAllToAgent: async () => sending.sendAll(reviewInView(reviews, editors)),
    sendElsewhere: onThread((review, thread) => sending.sendElsewhere(review, thread)),
    stopAgent: stop,
    withdrawFromAgent: stop,
    dismissDelivery: stop,
  };
}
