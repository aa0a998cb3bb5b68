// The Provenance panel: a timeline and the Evidence Drawer. It exists only while there is something to show.
import * as vscode from 'vscode';
import { showError } from '../../abridge/vscode/inert.ts';
import { showPage } from '../../abridge/vscode/panel/html.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import type { EntityRef } from '../trace.ts';
import { drawerFor, EMPTY_DRAWER, overviewDrawer, relatedTo } from '../view/drawer.ts';
import { refOfKey, type TraceLookup } from '../view/lookup.ts';
import { fromProvenanceSchema, type FromProvenance, type TimelineQuery, type ToProvenance } from '../view/messages.ts';
import { comparisonOf } from '../view/runs.ts';
import { timelineOf, type Timeline } from '../view/timeline.ts';
import type { EvidenceSelection, Located } from './selection.ts';
import type { Tracer } from './tracer.ts';

export const PROVENANCE_VIEW = 'abridge.provenance';

const MAX_NOTE_LENGTH = 2000;
const MS_FOR_TYPING = 120;
const OVERVIEW = 'Overview';
const COMMANDS = new Map([
  ['Compare…', 'abridge.compareAgentRuns'],
  ['Continuation…', 'abridge.openContinuationPacket'],
  ['Attach…', 'abridge.attachEvidence'],
]);

export class ProvenanceView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private query: TimelineQuery = { zoom: 2, by: 'date', filter: 'everything', search: '' };
  private drawn:
    { readonly lookup: TraceLookup; readonly query: TimelineQuery; readonly timeline: Timeline } | undefined;
  /** An entity can have several rows, and a heading has none. */
  private chosenRow: { readonly row: number; readonly what: unknown } | undefined;
  private typing: NodeJS.Timeout | undefined;
  private isOffered = false;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly reviews: Reviews,
    private readonly tracer: Tracer,
    private readonly selection: EvidenceSelection,
  ) {}

  /** Only while it is in view, so that otherwise the tree does not move with the cursor. */
  readonly onDidLocate: vscode.Event<Located> = (listener) =>
    this.selection.onDidChange((located) => void (located && this.view?.visible && listener(located)));

  register(): vscode.Disposable {
    const update = (): void =>
      void (this.drawn?.lookup !== this.reviews.current?.provenance?.found?.lookup && this.post());
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(PROVENANCE_VIEW, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      this.reviews.onDidSwitch(update),
      this.reviews.onDidProgress(update),
      this.selection.onDidChange(() => this.post()),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    showPage(view.webview, this.extensionUri, 'provenance');
    const listener = vscode.Disposable.from(
      view.onDidChangeVisibility(() => this.post()),
      view.webview.onDidReceiveMessage((data: unknown) => {
        const [message, review] = [fromProvenanceSchema.safeParse(data).data, this.reviews.current];
        if (!message || !review) return;
        this.receive(message, review).catch(showError);
      }),
    );
    view.onDidDispose(() => {
      listener.dispose();
      this.view = undefined;
    });
  }

  private async receive(message: FromProvenance, review: Review): Promise<void> {
    const edge = 'link' in message ? this.drawn?.lookup.edges.get(message.link) : undefined;
    switch (message.type) {
      case 'ready':
        this.drawn = undefined;
        return this.post();
      case 'query':
        clearTimeout(this.typing);
        this.typing = setTimeout(
          () => this.post(message.query),
          message.query.search === this.query.search ? 0 : MS_FOR_TYPING,
        );
        return;
      case 'select': {
        const what = refOfKey(message.key);
        this.chosenRow = message.row === undefined ? undefined : { row: message.row, what };
        return this.selection.choose(review, what);
      }
      case 'decide':
        return edge && this.tracer.decide(review, edge.id, { review: message.verdict });
      case 'note': {
        const note = edge && (await askForNote(edge.note));
        return edge && note !== undefined ? this.tracer.decide(review, edge.id, { note }) : undefined;
      }
      case 'action': {
        const command = COMMANDS.get(message.label);
        return command ? vscode.commands.executeCommand(command) : this.selection.choose(review, undefined);
      }
    }
  }

  private post(query = this.query): void {
    this.query = query;
    const found = this.reviews.current?.provenance?.found;
    if (this.isOffered !== !!found) void vscode.commands.executeCommand('setContext', 'abridge.traced', !!found);
    this.isOffered = !!found;
    if (!found) this.drawn = undefined;
    if (!found || !this.view?.visible) return;
    const { lookup, reads } = found;
    const send = (message: ToProvenance): void => void this.view?.webview.postMessage(message);
    if (this.drawn?.lookup !== lookup || this.drawn.query !== query) {
      [this.drawn, this.chosenRow] = [{ lookup, query, timeline: timelineOf(lookup, query) }, undefined];
      send({ type: 'timeline', query, rows: [...this.drawn.timeline.rows] });
    }
    const what = this.selection.current;
    const ref: EntityRef | undefined = what && 'kind' in what ? what : undefined;
    const { rowOf } = this.drawn.timeline;
    const related = ref ? relatedTo(lookup, ref).flatMap((key) => rowOf.get(key) ?? []) : [];
    const drawer = !what
      ? overviewDrawer(lookup, reads)
      : 'kind' in what
        ? drawerFor(lookup, what, reads)
        : { ...EMPTY_DRAWER, title: 'Two runs, side by side', tables: [comparisonOf(what)] };
    const row = this.chosenRow && this.chosenRow.what === what ? this.chosenRow.row : (related[0] ?? -1);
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
