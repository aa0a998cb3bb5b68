import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { serialQueue } from '../../../../core/common/async.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Reading } from '../../../reading/reading.ts';
import type { Visit } from '../../../review/subject.ts';
import type { Review, ViewState } from '../review.ts';
import { keyOf, type Reviews } from '../reviews.ts';
import { fromUri, LANGUAGE } from '../uris.ts';
import type { GoneChange } from './gone.ts';
import type { Anchor, ReadingDocument } from './reading-document.ts';

export interface OpenDocument {
  readonly review: Review;
  readonly rendered: ReadingDocument;
}

export interface ShowOptions {
  readonly preserveFocus?: boolean;
  readonly viewColumn?: vscode.ViewColumn;
  /** Scrolls even if the place is in view, so that what follows it is too. */
  readonly atTop?: boolean;
  /** Scrolls so that this many rows are in view above it. */
  readonly rowsAbove?: number;
}

const MAX_WAIT_FOR_TEXT_MS = 3000;
/** The editor hears of a thread's new range after 100 ms, and scrolls by the height of each one that it moves. */
const MS_FOR_THREADS_TO_MOVE = 150;

/** Connects reviews with the text editors that show them. */
export class Editors {
  /** Keys come faster than they are carried out, and each has to act where the one before left the cursor. */
  readonly inTurn = serialQueue();
  /** Gives a promise when something still has to read the rows as they are, and new text then waits for it. */
  beforeDrawing: () => Promise<unknown> | undefined = () => undefined;
  private readonly inStep = new WeakMap<ReadingDocument, number>();
  private placesKept: Promise<unknown> = Promise.resolve();

  constructor(private readonly reviews: Reviews) {}

  /** Keeps the tree and the panel on the review that is being read. */
  register(): vscode.Disposable {
    const follow = (editor: vscode.TextEditor | undefined): void => {
      const review = editor && this.reviewOf(editor.document);
      if (review) this.reviews.switchTo(review);
    };
    return vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(follow),
      // A run that opened no document leaves the earlier one active, so going back to it is only a click or a key.
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => kind && follow(textEditor)),
    );
  }

  reviewOf(document: vscode.TextDocument): Review | undefined {
    return this.renderingFor(document)?.review;
  }

  /** Undefined for other documents, and while the editor still holds an earlier rendering's text. */
  lookUp(document: vscode.TextDocument): OpenDocument | undefined {
    const open = this.renderingFor(document);
    if (!open || this.inStep.get(open.rendered) === document.version) return open;
    if (document.getText() !== open.rendered.text) return undefined;
    this.inStep.set(open.rendered, document.version);
    return open;
  }

  /** Waits for a rendering that is on its way, and for the cursor to be back on its line. */
  async settled(document: vscode.TextDocument): Promise<OpenDocument | undefined> {
    if (!this.reviewOf(document)) return undefined;
    // Another rendering may begin during the wait.
    let waitedFor: Promise<unknown>;
    do {
      waitedFor = this.placesKept;
      await waitedFor;
    } while (waitedFor !== this.placesKept);
    await this.caughtUp(document);
    return this.lookUp(document);
  }

  /** The active editor, once its cursor can be read against the current rendering. */
  async settledEditor(): Promise<vscode.TextEditor | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (editor) await this.settled(editor.document);
    return editor;
  }

  async show(review: Review, anchor?: Anchor, options: ShowOptions = {}): Promise<vscode.TextEditor> {
    const editor = await this.editorFor(review, anchor?.entry, options);
    if (!anchor) return editor;
    const { atTop, rowsAbove } = options;
    const row = review.documentFor(anchor.entry).indexOf(anchor);
    const { AtTop, InCenterIfOutsideViewport } = vscode.TextEditorRevealType;
    moveTo(editor, row, atTop || anchor.line === undefined ? AtTop : InCenterIfOutsideViewport);
    if (rowsAbove !== undefined && rowsAbove >= 0) scrollTo(editor, row - rowsAbove);
    return editor;
  }

  async showGone(review: Review, change: GoneChange, options: ShowOptions = {}): Promise<void> {
    const entry = change.entry ?? review.abridged.order.at(-1);
    const editor = await this.editorFor(review, entry, options);
    moveTo(editor, review.documentFor(entry).indexOfGone(change), vscode.TextEditorRevealType.AtTop);
  }

  async update(review: Review, changes: Partial<ViewState>): Promise<void> {
    await this.keepingPlaces(review, () => {
      this.reviews.update(review, changes);
      return review;
    });
  }

  /** To what is new since a look, or with none back to the whole change. */
  async narrow(review: Review, look: Visit | undefined): Promise<void> {
    await this.update(review, { narrowed: look ? await this.reviews.narrowing(review.reading, look) : null });
  }

  /** The active one, if several show the review. */
  editorOf({ key }: Review): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    return [activeTextEditor ?? [], visibleTextEditors]
      .flat()
      .find(({ document }) => this.reviewOf(document)?.key === key);
  }

  /** The review is in the active editor, where the reader has neither scrolled nor moved the cursor. */
  isUntouched(review: Review): boolean {
    const editor = this.editorOf(review);
    if (!editor || editor !== vscode.window.activeTextEditor) return false;
    return editor.selection.active.line === 0 && !editor.visibleRanges[0]?.start.line;
  }

  /** With another reading of the same snapshot. */
  async replace(review: Review, reading: Reading): Promise<Review> {
    const next = await this.reviews.open(keyOf(reading), reading, review.selection);
    const editor = this.editorOf(review);
    const top = editor && !isCursorInView(editor) ? editor.visibleRanges[0]?.start.line : undefined;
    const scrolledTo = editor && top ? this.lookUp(editor.document)?.rendered.anchorAt(top) : undefined;
    await this.keepingPlaces(review, () => this.reviews.put(next));
    // Files may have changed places, so a reader who has only scrolled is kept in theirs too.
    const entry = scrolledTo && next.abridged.files[scrolledTo.entry.index];
    if (editor && entry) scrollTo(editor, next.documentFor(entry).indexOf({ entry, line: scrolledTo.line }));
    return next;
  }

  /** A reading from the store, in its review's tab if that is open. */
  async open(reading: Reading): Promise<void> {
    const review = this.reviews.ifLoaded(keyOf(reading));
    await this.reveal(await (review ? this.replace(review, reading) : this.reviews.add(reading, null)));
  }

  /** Leaves things as they are if any of the review's documents is in view. */
  async reveal(review: Review): Promise<void> {
    if (!this.editorOf(review) && review.abridged.files.length > 0) await this.show(review);
  }

  /** Only in the active editor, and only if it shows this review. */
  moveCursor(review: Review, anchor: Anchor): void {
    const editor = vscode.window.activeTextEditor;
    const open = editor && this.lookUp(editor.document);
    if (!editor || open?.review !== review || open.rendered !== review.documentFor(anchor.entry)) return;
    moveTo(editor, open.rendered.indexOf(anchor), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  setExpanded(review: Review, ids: readonly string[], expand: boolean): Promise<void> {
    const { full, expanded } = review.folding;
    if (ids.every((id) => review.isExpanded(id) === expand)) return Promise.resolve();
    const next = new Set(full ? review.abridged.omissions.map(({ id }) => id) : expanded);
    for (const id of ids) next[expand ? 'add' : 'delete'](id);
    return this.update(review, { folding: { full: false, expanded: [...next] } });
  }

  private async editorFor(
    review: Review,
    entry: FileEntry | undefined,
    options: ShowOptions,
  ): Promise<vscode.TextEditor> {
    let document = await vscode.workspace.openTextDocument(review.uriFor(entry));
    // A name such as "Dockerfile.abridge" is claimed by another language.
    if (document.languageId !== LANGUAGE) document = await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    await this.caughtUp(document);
    const viewColumn =
      vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.viewColumn ?? options.viewColumn;
    const { preserveFocus } = options;
    const editor = await vscode.window.showTextDocument(document, {
      preview: review.isSplit,
      viewColumn,
      preserveFocus,
    });
    // Another rendering may have begun meanwhile.
    await this.settled(document);
    return editor;
  }

  /**
   * Renders again, and leaves each cursor on the line it was on, and in view if it was. A move made meanwhile is not
   * followed, or a key that is waiting would mark a hunk that the reader had not yet seen.
   */
  private keepingPlaces(review: Review, change: () => Review): Promise<void> {
    const render = (): Promise<void> => this.renderAgain(review, change);
    const kept = this.beforeDrawing()?.then(render) ?? render();
    this.placesKept = Promise.allSettled([this.placesKept, kept]).then(() => undefined);
    return kept;
  }

  private async renderAgain({ key }: Review, change: () => Review): Promise<void> {
    const places = vscode.window.visibleTextEditors.flatMap((editor) => {
      const open = this.lookUp(editor.document);
      const row = editor.selection.active.line;
      const anchor = open?.rendered.rows[row] && open.rendered.anchorAt(row);
      const isInView = isCursorInView(editor);
      return open?.review.key === key ? { editor, anchor, isInView, rendered: open.rendered } : [];
    });
    const review = change();
    for (const { editor, anchor, isInView, rendered } of places) {
      if (this.renderingFor(editor.document)?.rendered === rendered) continue;
      await this.caughtUp(editor.document);
      const entry = anchor && review.abridged.files[anchor.entry.index];
      if (!entry) continue;
      const row = review.documentFor(entry).indexOf({ entry, line: anchor.line });
      editor.selection = new vscode.Selection(row, 0, row, 0);
      if (review.state.threads.length > 0) await delay(MS_FOR_THREADS_TO_MOVE);
      if (isInView) editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  private renderingFor(document: vscode.TextDocument): OpenDocument | undefined {
    const address = fromUri(document.uri);
    const review = address?.kind === 'reading' ? this.reviews.ifLoaded(address.review) : undefined;
    if (!review || address?.kind !== 'reading') return undefined;
    return { review, rendered: review.documentFor(review.abridged.files[address.file ?? 0]) };
  }

  private caughtUp(document: vscode.TextDocument): Promise<void> {
    if (this.lookUp(document)) return Promise.resolve();
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        listener.dispose();
        resolve();
      };
      const timer = setTimeout(finish, MAX_WAIT_FOR_TEXT_MS);
      const listener = vscode.workspace.onDidChangeTextDocument(() => this.lookUp(document) && finish());
    });
  }
}

function isCursorInView({ selection: { active }, visibleRanges }: vscode.TextEditor): boolean {
  return visibleRanges.some(({ start, end }) => start.line <= active.line && active.line <= end.line);
}

function moveTo(editor: vscode.TextEditor, row: number, reveal: vscode.TextEditorRevealType): void {
  editor.selection = new vscode.Selection(row, 0, row, 0);
  editor.revealRange(editor.selection, reveal);
}

/** The editor leaves room above a row that it reveals, so the row to ask for lies that much lower. */
function scrollTo(editor: vscode.TextEditor, topRow: number): void {
  const settings = vscode.workspace.getConfiguration('editor', editor.document);
  const sticky = settings.get('stickyScroll.enabled') ? settings.get('stickyScroll.maxLineCount', 0) : 0;
  const row = topRow > 0 ? topRow + Math.max(sticky, settings.get('cursorSurroundingLines', 0)) : 0;
  editor.revealRange(new vscode.Range(row, 0, row, 0), vscode.TextEditorRevealType.AtTop);
}
