import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import {
  pollCurrentReview,
  registerCommands,
  type EditorCommand,
  type SharedServices,
} from '../../abridge/vscode/services.ts';
import { toAbortSignal } from '../../abridge/vscode/workbench/events.ts';
import { listRepositoriesOrFolders } from '../../abridge/vscode/workbench/git.ts';
import { readNeverSend } from '../../refine/vscode/settings.ts';
import type { PlacedThread } from '../../review/review-store.ts';
import type { ReviewFeature } from '../../review/vscode/activate.ts';
import { editorToolName, TOOLS } from '../tools/index.ts';
import type { ToolHost } from '../tools/tool-host.ts';
import { connectAgent, disconnectAgent, registerConnectionsView } from './connections.ts';
import { CommentSender, Deliveries } from './deliveries.ts';
import { Explainer } from './explainer.ts';
import { AgentListener } from './listener.ts';
import { applyProposal, checkProposals, discardProposal } from './proposals.ts';

const CHECK_PROPOSALS_EVERY_MS = 2000;

interface AgentsFeature {
  readonly chatTool: (name: string) => vscode.LanguageModelTool<unknown>;
  readonly stop: () => Promise<unknown>;
}

/** Sets up the listener for agents, the comments that go to them, and their plans and explanations. */
export function activateAgents(services: SharedServices, { sync, threads, comments }: ReviewFeature): AgentsFeature {
  const { context, reviews, editors, hosts, runner } = services;
  /** Tools reach only this window's repositories, with the one under review first, and nothing that is never sent. */
  const createToolHost = (agent: string, signal: AbortSignal): ToolHost => ({
    agent,
    folders: async () => [...new Set([reviews.current?.folder ?? [], await listRepositoriesOrFolders()].flat())],
    createHost: (folder) => ({ ...hosts.for(folder), signal }),
    neverSend: readNeverSend,
  });
  const listener = new AgentListener(context, createToolHost);
  const deliveries = new Deliveries(services, listener, sync);
  const sender = new CommentSender(listener, deliveries, hosts);
  const explainer = new Explainer(services);
  threads.findLiveReplies = (thread) => deliveries.findLiveReplies(thread);
  context.subscriptions.push(
    listener.onDidChange(() => threads.update()),
    registerConnectionsView(listener),
    listener.onDidChange(() => deliveries.storeEndedReplies()),
  );
  pollCurrentReview(services, CHECK_PROPOSALS_EVERY_MS, (review) => checkProposals(review, reviews));

  const onThread =
    (act: (review: Review, thread: PlacedThread) => Promise<void>): EditorCommand =>
    async (argument) => {
      const shown = await comments.chooseThread(argument);
      if (shown) await act(shown.review, shown.thread);
    };
  const stopDelivery = onThread((_, thread) => sender.stop(thread));
  registerCommands(services, {
    explain: () => runner.ensureReview().then((review) => review && explainer.explain(review)),
    copyPacket: () => runner.ensureReview().then((review) => review && explainer.copyPacket(review)),
    applyProposal: (id) => applyProposal(editors.activeReview(), id, services),
    discardProposal: (id) => discardProposal(editors.activeReview(), id, reviews),
    connectAgent: () => connectAgent(listener),
    disconnectAgent: (argument) => disconnectAgent(listener, argument),
    disconnectAllAgents: () => listener.turnOff(() => deliveries.waitUntilStored()),
    sendToAgent: onThread((review, thread) => sender.send(review, thread)),
    saveAndSend: (argument) =>
      comments.save(argument).then((saved) => saved && sender.send(saved.review, saved.thread)),
    sendAllToAgent: () => sender.sendAll(editors.activeReview()),
    sendElsewhere: onThread((review, thread) => sender.sendElsewhere(review, thread)),
    stopAgent: stopDelivery,
    withdrawFromAgent: stopDelivery,
    dismissDelivery: stopDelivery,
  });

  const chatTool: AgentsFeature['chatTool'] = (name) => {
    const tool = TOOLS.find((each) => editorToolName(each) === name) ?? refuse(`Abridge has no tool named ${name}.`);
    return {
      prepareInvocation: () => ({ invocationMessage: `Abridge: ${tool.title}` }),
      async invoke({ input }, token) {
        const { text, isError } = await tool.call(input, createToolHost('Chat', toAbortSignal(token)));
        if (isError) throw new Error(text);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      },
    };
  };
  return { chatTool, stop: () => Promise.all([listener.close(), explainer.stop()]) };
}
