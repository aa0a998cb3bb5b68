// One selection for the reading diff, the tree, the timeline and the drawer.
import * as vscode from 'vscode';
import { isChange } from '../../../core/diff/model.ts';
import { contains } from '../../../core/diff/spans.ts';
import type { FileEntry, HunkEntry } from '../../../core/reading/inventory.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import type { Anchor } from '../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import type { Session } from '../activity.ts';
import type { EntityRef } from '../trace.ts';
import { holds, keyOf } from '../view/lookup.ts';

export interface Located {
  readonly review: Review;
  readonly entry: FileEntry;
  readonly hunk: HunkEntry | undefined;
}

export class EvidenceSelection {
  private chosen: { readonly review: string; readonly what: EntityRef | readonly Session[] | undefined } | undefined;
  /** Where the cursor was last seen or put. While it stays there, it does not undo a choice made elsewhere. */
  private cursorIn = '';
  private readonly changed = new vscode.EventEmitter<Located | undefined>();

  /** With the place in the change that the selection has, if any. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly reviews: Reviews,
    private readonly editors: Editors,
  ) {}

  /** An entity, or the runs that are being compared. */
  get current(): EntityRef | readonly Session[] | undefined {
    return this.chosen?.review === this.reviews.current?.key ? this.chosen?.what : undefined;
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.changed,
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) =>
        this.followCursor(textEditor, kind === vscode.TextEditorSelectionChangeKind.Mouse),
      ),
    );
  }

  followCursor({ document, selection }: vscode.TextEditor, evenIfUnmoved: boolean): void {
    const open = this.editors.lookUp(document);
    if (!open?.review.provenance?.found) return;
    const anchor = open.rendered.rows[selection.active.line] && open.rendered.anchorAt(selection.active.line);
    const located = anchor && locate(open.review, anchor);
    const ref = located && refOf(located);
    if (!evenIfUnmoved && this.cursorIn === placeKey(open.review, ref)) return;
    this.cursorIn = placeKey(open.review, ref);
    this.set(open.review, ref, located);
  }

  /** The reading diff follows, and the keyboard stays where it is. */
  async choose(review: Review, what: EntityRef | readonly Session[] | undefined): Promise<void> {
    const located = what && 'kind' in what ? placeOf(review, what) : undefined;
    this.set(review, what, located);
    if (!located) return;
    this.cursorIn = placeKey(review, refOf(located));
    const line = located.hunk?.hunk.rows.find(isChange)?.line;
    await this.editors.show(review, { entry: located.entry, line }, { preserveFocus: true });
  }

  private set({ key }: Review, what: EntityRef | readonly Session[] | undefined, located: Located | undefined): void {
    this.chosen = { review: key, what };
    this.changed.fire(located);
  }
}

export function locate(review: Review, { entry, line }: Anchor): Located {
  return { review, entry, hunk: entry.hunks.find(({ hunk }) => line !== undefined && contains(hunk.span, line)) };
}

export function refOf({ entry, hunk }: Located): EntityRef {
  return hunk ? { kind: 'hunk', id: hunk.id } : { kind: 'file', id: entry.file.path };
}

function placeKey({ key }: Review, ref: EntityRef | undefined): string {
  return `${key} ${ref ? keyOf(ref) : ''}`;
}

/** A hunk or a file itself, the first hunk that an action or a turn wrote, or else a changed file that it touched. */
function placeOf(review: Review, ref: EntityRef): Located | undefined {
  const lookup = review.provenance?.found?.lookup;
  const written = lookup?.edgesAt(ref).filter((edge) => edge.relation === 'wrote' && holds(edge));
  const hunks = new Set(ref.kind === 'hunk' ? [ref.id] : written?.map(({ to }) => to.id));
  const action = ref.kind === 'action' ? lookup?.actions.get(ref.id)?.action : undefined;
  const paths =
    ref.kind === 'file' ? [ref.id] : [...(action?.edits ?? []), ...(action?.reads ?? [])].map(({ path }) => path);
  const { order } = review.abridged;
  const entry =
    order.find((each) => each.hunks.some(({ id }) => hunks.has(id))) ??
    order.find(({ file }) => paths.includes(file.path));
  return entry && { review, entry, hunk: entry.hunks.find(({ id }) => hunks.has(id)) };
}
