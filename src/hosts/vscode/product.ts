// Connects the features. This is a bundle of its own, which main.ts loads on first use.
import type * as vscode from 'vscode';
import { activateAbridge } from '../../features/abridge/vscode/activate.ts';
import type { ContentProviders, EntryPoints } from '../../features/abridge/vscode/entry.ts';
import { createServices, registerCommands } from '../../features/abridge/vscode/services.ts';
import { activateAgents } from '../../features/agents/vscode/activate.ts';
import { activateAudit } from '../../features/audit/vscode/activate.ts';
import { activateProvenance } from '../../features/provenance/vscode/activate.ts';
import { activatePullRequests } from '../../features/pull-request/vscode/activate.ts';
import { activateRefine } from '../../features/refine/vscode/activate.ts';
import { activateReview } from '../../features/review/vscode/activate.ts';

export interface Product extends ContentProviders {
  chatTool(name: string): vscode.LanguageModelTool<unknown>;
  /** Resolves once every active run has stored what it had. */
  stop(): Promise<unknown>;
}

export function start(context: vscode.ExtensionContext, entryPoints: EntryPoints): Product {
  const services = createServices(context);
  const { refiner, access } = activateRefine(services);
  const review = activateReview(services);
  const providers = activateAbridge(services, entryPoints, refiner, review);
  activatePullRequests(services, review);
  const agents = activateAgents(services, review);
  activateProvenance(services, providers.tree);
  const auditor = activateAudit(services, access);
  registerCommands(services, { cancel: () => [services.runner, refiner, auditor].forEach((each) => each.cancel()) });
  return {
    ...providers,
    chatTool: agents.chatTool,
    stop: () => Promise.all([refiner.stop(), auditor.stop(), agents.stop()]),
  };
}
