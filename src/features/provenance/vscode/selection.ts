// One selection for the reading diff, the tree, the timeline and the drawer.
import * as vscode from 'vscode';
import { contains, isChange } from '../../../core/diff/model.ts';
import type { FileEntry, HunkEntry } from '../../../core/reading/inventory.ts';
import type { ReadingAnchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import type { Session } from '../activity.ts';
import { edgeCounts, toEntityKey } from '../lookup.ts';
import type { EntityRef } from '../trace.ts';

/** An entity, the runs that are being compared, or nothing. */
type Evidence = EntityRef | readonly Session[] | undefined;

interface ChangeLocation {
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

export class EvidenceSelection {
  private selected: { readonly reviewKey: string; readonly evidence: Evidence } | undefined;
  /** Where the cursor was last seen or put. While it stays there, it does not undo a selection made elsewhere. */
  private cursorKey = '';
  private readonly changed = new vscode.EventEmitter<ChangeLocation | undefined>();

  /** The event carries the selection's location in the change, if it has one. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly services: SharedServices) {
    services.context.subscriptions.push(
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
    );
  }

  get current(): Evidence {
    return this.selected?.reviewKey === this.services.reviews.current?.key ? this.selected?.evidence : undefined;
  }

  /** The reading diff follows, and the keyboard stays where it is. */
  async select(review: Review, evidence: Evidence): Promise<void> {
    const location = evidence && 'kind' in evidence ? locateEntity(review, evidence) : undefined;
    this.set(review, evidence, location);
    if (!location) return;
    this.cursorKey = toCursorKey(review, toEntityRef(location));
    const line = location.hunk?.hunk.rows.find(isChange)?.line;
    await this.services.editors.show(review, { entry: location.entry, line }, { preserveFocus: true });
  }

  private followCursor({ textEditor: { document, selection }, kind }: vscode.TextEditorSelectionChangeEvent): void {
    const open = this.services.editors.lookUp(document);
    if (!open?.review.provenance?.found) return;
    const anchor = open.rendered.rows[selection.active.line] && open.rendered.findAnchor(selection.active.line);
    const location = anchor && locateAnchor(anchor);
    const ref = location && toEntityRef(location);
    const key = toCursorKey(open.review, ref);
    if (key === this.cursorKey && kind !== vscode.TextEditorSelectionChangeKind.Mouse) return;
    this.cursorKey = key;
    this.set(open.review, ref, location);
  }

  private set({ key }: Review, evidence: Evidence, location: ChangeLocation | undefined): void {
    this.selected = { reviewKey: key, evidence };
    this.changed.fire(location);
  }
}

export function locateAnchor({ entry, line }: ReadingAnchor): ChangeLocation {
  return { entry, hunk: entry.hunks.find(({ hunk }) => line !== undefined && contains(hunk.span, line)) };
}

export function toEntityRef({ entry, hunk }: ChangeLocation): EntityRef {
  return hunk ? { kind: 'hunk', id: hunk.id } : { kind: 'file', id: entry.file.path };
}

function toCursorKey({ key }: Review, ref: EntityRef | undefined): string {
  return `${key} ${ref ? toEntityKey(ref) : ''}`;
}

/** An action or a turn is located at the first hunk that it wrote, or else at a changed file that it touched. */
function locateEntity(review: Review, ref: EntityRef): ChangeLocation | undefined {
  const lookup = review.provenance?.found?.lookup;
  const written = lookup?.getEdges(ref).filter((edge) => edge.relation === 'wrote' && edgeCounts(edge));
  const hunks = new Set(ref.kind === 'hunk' ? [ref.id] : written?.map(({ to }) => to.id));
  const action = ref.kind === 'action' ? lookup?.actions.get(ref.id)?.action : undefined;
  const touched = [...(action?.edits ?? []), ...(action?.reads ?? [])].map(({ path }) => path);
  const paths = ref.kind === 'file' ? [ref.id] : touched;
  const { order } = review.abridged;
  const entry =
    order.find((each) => each.hunks.some(({ id }) => hunks.has(id))) ??
    order.find(({ file }) => paths.includes(file.path));
  return entry && { entry, hunk: entry.hunks.find(({ id }) => hunks.has(id)) };
}
