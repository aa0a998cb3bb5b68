// The Provenance panel: a timeline and the Evidence Drawer. It exists only while there is something to show.
import * as vscode from 'vscode';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import type { ReviewTree } from '../../abridge/vscode/tree/view.ts';
import { WebviewPage } from '../../abridge/vscode/workbench/webview.ts';
import { setContextKeys } from '../../abridge/vscode/workbench/window.ts';
import { parseEntityKey, type TraceLookup } from '../lookup.ts';
import { buildDrawer, buildOverviewDrawer, EMPTY_DRAWER, findRelatedKeys } from '../view/drawer.ts';
import { fromProvenanceSchema, type FromProvenance, type TimelineQuery, type ToProvenance } from '../view/messages.ts';
import { compareSessions } from '../view/runs.ts';
import { buildTimeline, type Timeline } from '../view/timeline.ts';
import type { EvidenceSelection } from './selection.ts';
import type { ProvenanceTracer } from './tracer.ts';

export const PROVENANCE_VIEW = 'abridge.provenance';

const MAX_NOTE_LENGTH = 2000;
const MS_FOR_TYPING = 120;
const OVERVIEW = 'Overview';
const COMMANDS = new Map([
  ['Compare…', 'abridge.compareAgentRuns'],
  ['Continuation…', 'abridge.openContinuationPacket'],
  ['Attach…', 'abridge.attachEvidence'],
]);

export class ProvenanceView extends WebviewPage<FromProvenance> {
  private query: TimelineQuery = { zoom: 2, by: 'date', filter: 'everything', search: '' };
  private drawn: { lookup: TraceLookup; query: TimelineQuery; timeline: Timeline } | undefined;
  /** The clicked row is remembered, because an entity can have several rows and a heading has no entity. */
  private clicked: { readonly row: number; readonly evidence: unknown } | undefined;
  private typing: NodeJS.Timeout | undefined;
  private isOffered = false;

  constructor(
    private readonly services: SharedServices,
    private readonly tracer: ProvenanceTracer,
    private readonly selection: EvidenceSelection,
    tree: ReviewTree,
  ) {
    const { context, reviews } = services;
    super(context.extensionUri, 'provenance', fromProvenanceSchema);
    const update = (): void => {
      if (this.drawn?.lookup !== reviews.current?.provenance?.found?.lookup) this.post();
    };
    context.subscriptions.push(
      reviews.onDidSwitch(update),
      reviews.onDidUpdate(update),
      selection.onDidChange((location) => {
        // The tree moves with the cursor only while this panel is in view.
        if (location && this.view?.visible) tree.select(location.entry, location.hunk);
        this.post();
      }),
    );
  }

  protected override onVisibilityChange(): void {
    this.post();
  }

  protected async receive(message: FromProvenance): Promise<void> {
    const review = this.services.reviews.current;
    if (!review) return;
    const edge = 'link' in message ? this.drawn?.lookup.edges.get(message.link) : undefined;
    switch (message.type) {
      case 'ready':
        this.drawn = undefined;
        return this.post();
      case 'query': {
        const isTyping = message.query.search !== this.query.search;
        clearTimeout(this.typing);
        this.typing = setTimeout(() => this.post(message.query), isTyping ? MS_FOR_TYPING : 0);
        return;
      }
      case 'select': {
        const evidence = parseEntityKey(message.key);
        this.clicked = message.row === undefined ? undefined : { row: message.row, evidence };
        return this.selection.select(review, evidence);
      }
      case 'decide':
        return edge && this.tracer.decide(review, edge.id, { review: message.verdict });
      case 'note': {
        const note = edge && (await askForNote(edge.note));
        return edge && note !== undefined ? this.tracer.decide(review, edge.id, { note }) : undefined;
      }
      case 'action': {
        const command = COMMANDS.get(message.label);
        return command ? vscode.commands.executeCommand(command) : this.selection.select(review, undefined);
      }
    }
  }

  private post(query = this.query): void {
    this.query = query;
    const found = this.services.reviews.current?.provenance?.found;
    if (this.isOffered !== !!found) setContextKeys({ traced: !!found });
    this.isOffered = !!found;
    if (!found) this.drawn = undefined;
    if (!found || !this.view?.visible) return;
    const { lookup, reads } = found;
    const send = (message: ToProvenance): void => void this.view?.webview.postMessage(message);
    if (this.drawn?.lookup !== lookup || this.drawn.query !== query) {
      this.drawn = { lookup, query, timeline: buildTimeline(lookup, query) };
      this.clicked = undefined;
      send({ type: 'timeline', query, rows: [...this.drawn.timeline.rows] });
    }
    const evidence = this.selection.current;
    const { rowOf } = this.drawn.timeline;
    const related =
      evidence && 'kind' in evidence ? findRelatedKeys(lookup, evidence).flatMap((key) => rowOf.get(key) ?? []) : [];
    let drawer;
    if (!evidence) drawer = buildOverviewDrawer(lookup, reads);
    else if ('kind' in evidence) drawer = buildDrawer(lookup, evidence, reads);
    else drawer = { ...EMPTY_DRAWER, title: 'Two runs, side by side', tables: [compareSessions(evidence)] };
    const row = this.clicked && this.clicked.evidence === evidence ? this.clicked.row : (related[0] ?? -1);
    send({ type: 'selection', row, related, drawer, actions: [OVERVIEW, ...COMMANDS.keys()] });
  }
}

function askForNote(earlier: string | null): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Abridge: a note on this link',
    value: earlier ?? '',
    ignoreFocusOut: true,
    validateInput: (text) => (text.length > MAX_NOTE_LENGTH ? 'That is too long.' : undefined),
  });
}
