// Builds the extension's parts and connects them. It is a bundle of its own, which main.ts loads on first use.
import * as vscode from 'vscode';
import { chatTool } from './agents/chat-tools.ts';
import { registerConnections } from './agents/connections.ts';
import { Deliveries } from './agents/deliveries.ts';
import { Desks } from './agents/desk.ts';
import { Explainer } from './agents/explainer.ts';
import { AgentLink } from './agents/link.ts';
import { registerProposals } from './agents/proposals.ts';
import { Sending } from './agents/sending.ts';
import { WorkerAnalyst } from './analyst/client.ts';
import { Auditor } from './audit/auditor.ts';
import { registerAuditOffer } from './audit/offer.ts';
import { AuditView } from './audit/view.ts';
import { registerCommands } from './commands/index.ts';
import { CommentCommands } from './comments/commands.ts';
import { Drafts } from './comments/drafts.ts';
import { CommentThreads } from './comments/threads.ts';
import { registerClicks } from './document/clicks.ts';
import { registerColours } from './document/colours.ts';
import { registerDecorations } from './document/decorations.ts';
import { Editors } from './document/editors.ts';
import { registerHover } from './document/hover.ts';
import { registerIntelligence } from './document/intelligence.ts';
import { registerOutline } from './document/outline.ts';
import type { FilesChanged } from './entry/files.ts';
import type { Tree } from './entry/views.ts';
import { SnapshotFiles } from './file-system.ts';
import { Hosts } from './hosts.ts';
import { ModelAccess } from './model/access.ts';
import { registerAutomaticRefining } from './model/automatic.ts';
import { Refiner } from './model/refiner.ts';
import { Panel } from './panel/view.ts';
import { PlainDocuments } from './plain-documents.ts';
import { Marking } from './progress/marking.ts';
import { registerStaleness } from './progress/staleness.ts';
import { registerStatusBar } from './progress/status-bar.ts';
import { Sync } from './progress/sync.ts';
import { EvidenceSelection } from './provenance/selection.ts';
import { Tracer } from './provenance/tracer.ts';
import { ProvenanceView } from './provenance/view.ts';
import { Refolder } from './refolder.ts';
import { Reviews } from './reviews.ts';
import { Runner } from './runner.ts';
import { registerTree, type TreeContent } from './tree/view.ts';

export interface Product {
  readonly tree: TreeContent;
  readonly panel: Panel;
  readonly files: SnapshotFiles;
  readonly documents: PlainDocuments;
  tool(name: string): vscode.LanguageModelTool<unknown>;
  stop(): Promise<unknown>;
}

export function start(context: vscode.ExtensionContext, entry: { tree: Tree; filesChanged: FilesChanged }): Product {
  const log = vscode.window.createOutputChannel('Abridge', { log: true });
  const analyst = new WorkerAnalyst(context.asAbsolutePath('dist/worker.cjs'));
  const hosts = new Hosts(analyst, log);
  const reviews = new Reviews(context.workspaceState, hosts);
  const editors = new Editors(reviews);
  const runner = new Runner(hosts, reviews, editors, log);
  const refolder = new Refolder(hosts, reviews, editors);
  const access = new ModelAccess(context.secrets, context.globalState);
  const refiner = new Refiner(hosts, reviews, editors, access);
  const auditor = new Auditor(hosts, access);
  const sync = new Sync(reviews, editors, log);
  const marking = new Marking(editors, sync);
  const desks = new Desks(hosts, reviews);
  const link = new AgentLink(context.globalStorageUri, desks);
  const deliveries = new Deliveries(link, reviews, hosts, sync);
  const documents = new PlainDocuments();
  const explainer = new Explainer(hosts, documents);
  const tracer = new Tracer(context, hosts, reviews, log);
  const evidence = new EvidenceSelection(reviews, editors);
  const provenance = new ProvenanceView(context.extensionUri, reviews, tracer, evidence);
  const threads = new CommentThreads(reviews, editors, deliveries);
  const drafts = new Drafts({ reviews, editors, threads }, context.workspaceState, log);
  const comments = new CommentCommands(reviews, threads, drafts, sync);
  const panel = new Panel(context.extensionUri, runner, refiner, reviews, editors);
  const files = new SnapshotFiles(reviews, hosts);
  const tree = registerTree(entry.tree, reviews, editors, marking, context.workspaceState, provenance.onDidLocate);

  context.subscriptions.push(
    refiner,
    registerAutomaticRefining(runner, refiner),
    runner,
    runner.onDidChange(() => runner.current?.stages.length === 0 && analyst.start()),
    reviews,
    analyst,
    files.register(entry.filesChanged),
    editors.register(),
    refolder.register(),
    sync.register(),
    threads.register(),
    threads.onDidDraw(() => panel.holdPlace()),
    drafts.register(),
    registerStaleness(reviews, hosts, log),
    registerStatusBar(reviews),
    registerDecorations(editors, reviews),
    registerOutline(editors),
    registerColours(editors, hosts),
    registerHover(editors),
    registerIntelligence(editors, hosts),
    registerClicks(editors),
    tree,
    panel.register(),
    registerProposals(reviews, log),
    registerConnections(link),
    deliveries.register(),
    link.register(),
    tracer.register(),
    evidence.register(),
    provenance.register(),
    auditor,
    new AuditView(context.extensionUri, auditor, { reviews, editors, hosts, documents }).register(log),
    registerAuditOffer(auditor, hosts, context.workspaceState, log),
    registerCommands({
      runner,
      reviews,
      editors,
      refolder,
      refiner,
      auditor,
      access,
      marking,
      comments,
      link,
      deliveries,
      sending: new Sending(link, deliveries, hosts),
      explainer,
      documents,
      tracer,
      evidence,
      hosts,
      storage: context.globalStorageUri,
      log,
    }),
    log,
  );
  const stop = (): Promise<unknown> => Promise.all([refiner.stop(), auditor.stop(), link.close(), explainer.stop()]);
  return { tree, panel, files, documents, tool: (name) => chatTool(name, desks), stop };
}
