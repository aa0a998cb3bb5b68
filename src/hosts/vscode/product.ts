// Builds the extension's parts and connects them. It is a bundle of its own, which main.ts loads on first use.
import * as vscode from 'vscode';
import { registerClicks } from '../../features/abridge/vscode/document/clicks.ts';
import { registerColours } from '../../features/abridge/vscode/document/colours.ts';
import { registerDecorations } from '../../features/abridge/vscode/document/decorations.ts';
import { Editors } from '../../features/abridge/vscode/document/editors.ts';
import { registerHover } from '../../features/abridge/vscode/document/hover.ts';
import { registerIntelligence } from '../../features/abridge/vscode/document/intelligence.ts';
import { registerOutline } from '../../features/abridge/vscode/document/outline.ts';
import { SnapshotFiles } from '../../features/abridge/vscode/file-system.ts';
import { Hosts } from '../../features/abridge/vscode/hosts.ts';
import { Panel } from '../../features/abridge/vscode/panel/view.ts';
import { PlainDocuments } from '../../features/abridge/vscode/plain-documents.ts';
import { Refolder } from '../../features/abridge/vscode/refolder.ts';
import { Reviews } from '../../features/abridge/vscode/reviews.ts';
import { Runner } from '../../features/abridge/vscode/runner.ts';
import { registerTree, type TreeContent } from '../../features/abridge/vscode/tree/view.ts';
import { chatTool } from '../../features/agents/vscode/chat-tools.ts';
import { registerConnections } from '../../features/agents/vscode/connections.ts';
import { Deliveries } from '../../features/agents/vscode/deliveries.ts';
import { Explainer } from '../../features/agents/vscode/explainer.ts';
import { AgentLink } from '../../features/agents/vscode/link.ts';
import { registerProposals } from '../../features/agents/vscode/proposals.ts';
import { Sending } from '../../features/agents/vscode/sending.ts';
import { ToolHosts } from '../../features/agents/vscode/tool-hosts.ts';
import { Auditor } from '../../features/audit/vscode/auditor.ts';
import { registerAuditOffer } from '../../features/audit/vscode/offer.ts';
import { AuditView } from '../../features/audit/vscode/view.ts';
import { EvidenceSelection } from '../../features/provenance/vscode/selection.ts';
import { Tracer } from '../../features/provenance/vscode/tracer.ts';
import { ProvenanceView } from '../../features/provenance/vscode/view.ts';
import { ModelAccess } from '../../features/refine/vscode/access.ts';
import { registerAutomaticRefining } from '../../features/refine/vscode/automatic.ts';
import { Refiner } from '../../features/refine/vscode/refiner.ts';
import { CommentCommands } from '../../features/review/vscode/comments/commands.ts';
import { Drafts } from '../../features/review/vscode/comments/drafts.ts';
import { CommentThreads } from '../../features/review/vscode/comments/threads.ts';
import { Marking } from '../../features/review/vscode/marking.ts';
import { registerStaleness } from '../../features/review/vscode/staleness.ts';
import { registerStatusBar } from '../../features/review/vscode/status-bar.ts';
import { Sync } from '../../features/review/vscode/sync.ts';
import { WorkerAnalyzer } from '../../platform/workers/analyst/client.ts';
import { registerCommands } from './commands.ts';
import type { FilesChanged } from './entry/files.ts';
import type { Tree } from './entry/views.ts';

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
  const analyzer = new WorkerAnalyzer(context.asAbsolutePath('dist/worker.cjs'));
  const hosts = new Hosts(analyzer, log);
  const reviews = new Reviews(context.workspaceState, hosts);
  const editors = new Editors(reviews);
  const runner = new Runner(hosts, reviews, editors, log);
  const refolder = new Refolder(hosts, reviews, editors);
  const access = new ModelAccess(context.secrets, context.globalState);
  const refiner = new Refiner(hosts, reviews, editors, access);
  const auditor = new Auditor(hosts, access);
  const sync = new Sync(reviews, editors, log);
  const marking = new Marking(editors, sync);
  const desks = new ToolHosts(hosts, reviews);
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
    runner.onDidChange(() => runner.current?.stages.length === 0 && analyzer.start()),
    reviews,
    analyzer,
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
