import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { serialQueue } from '../../../../core/common/async.ts';
import { refuse } from '../../../../core/common/errors.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Reading } from '../../../reading/reading.ts';
import type { Visit } from '../../../review/ledgers.ts';
import type { GitSelection } from '../../../snapshot/selection.ts';
import type { GoneChange, ReadingAnchor, ReadingDocument } from '../document/reading-document.ts';
import { fromUri, LANGUAGE, rowRange } from '../workbench/documents.ts';
import { flushMessages, waitForEvent } from '../workbench/events.ts';
import { readCursor, selectRow, setTopRow, type Cursor } from './cursor.ts';
import type { Review, ViewState } from './review.ts';
import type { Reviews } from './reviews.ts';

export interface ReviewDocument {
  readonly review: Review;
  readonly rendered: ReadingDocument;
}

interface ShowOptions {
  readonly preserveFocus?: boolean;
  readonly viewColumn?: vscode.ViewColumn;
  /** Scrolls even if the row is in view, so that what follows it is too. */
  readonly atTop?: boolean;
  /** Scrolls so that this many rows are in view above it. */
  readonly rowsAbove?: number;
  /** By default the view stays as it is. */
  readonly isSideBySide?: boolean;
}

const MAX_WAIT_FOR_TEXT_MS = 3000;
/** The editor hears of a thread's new range after 100 ms, and scrolls by the height of each thread that it moves. */
const MS_FOR_THREADS_TO_MOVE = 150;
const { AtTop, InCenterIfOutsideViewport } = vscode.TextEditorRevealType;

/** Connects reviews with the text editors that show them. */
export class Editors {
  /** Keys come faster than they are carried out, and each has to act where the one before left the cursor. */
  readonly enqueue = serialQueue();
  /** Returns a promise if something still has to read the rows as they are. Rendering then waits for it. */
  beforeRender: () => Promise<unknown> | undefined = () => undefined;
  /** For each rendering, the document version that is known to hold its text. */
  private readonly matchingVersions = new WeakMap<ReadingDocument, number>();
  private pendingRenders: Promise<unknown> = Promise.resolve();
  private pendingShows: Promise<unknown> = Promise.resolve();

  constructor(private readonly reviews: Reviews) {}

  /** Keeps the tree and the panel on the review that is being read. */
  followActiveEditor(): vscode.Disposable {
    const follow = (editor: vscode.TextEditor | undefined): void => {
      const review = this.findRendering(editor?.document)?.review;
      if (review) this.reviews.switchTo(review);
    };
    return vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(follow),
      // A run that opened no document leaves the earlier one active, so going back to it is only a click or a key.
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        if (kind) follow(textEditor);
      }),
    );
  }

  /** A tab in the background keeps its cursor's row, which is another line if the text is rendered again meanwhile. */
  keepHiddenCursors(): vscode.Disposable {
    const hidden = new WeakMap<vscode.TextDocument, Cursor>();
    const restore = async (editor: vscode.TextEditor, cursor: Cursor): Promise<void> => {
      await flushMessages();
      // Whatever brought the tab to the front may have chosen a place.
      if (editor.selection.active.line !== Math.min(cursor.row, editor.document.lineCount - 1)) return;
      await this.restoreCursor(editor, cursor);
      this.restoreTop(editor, cursor);
    };
    let before = vscode.window.visibleTextEditors;
    return vscode.window.onDidChangeVisibleTextEditors((visible) => {
      for (const editor of before.filter((each) => !visible.includes(each))) {
        const open = this.lookUp(editor.document);
        if (open) hidden.set(editor.document, readCursor(editor, open.rendered));
      }
      for (const editor of visible.filter((each) => !before.includes(each))) {
        const cursor = hidden.get(editor.document);
        hidden.delete(editor.document);
        if (cursor && cursor.rendered !== this.findRendering(editor.document)?.rendered)
          this.addPendingRender(restore(editor, cursor));
      }
      before = visible;
    });
  }

  /** Returns the review in the active editor, or else the current one. */
  activeReview(): Review {
    const review = this.findRendering(vscode.window.activeTextEditor?.document)?.review ?? this.reviews.current;
    return review ?? refuse('There is no reading diff yet. Run "Abridge branch" first.');
  }

  /** If several editors show the review, the active one comes first. */
  findEditor({ key }: Review): vscode.TextEditor | undefined {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    return [activeTextEditor, ...visibleTextEditors].find(
      (editor) => this.findRendering(editor?.document)?.review.key === key,
    );
  }

  /** Returns undefined for other documents, and while the editor still holds the text of an earlier rendering. */
  lookUp(document: vscode.TextDocument): ReviewDocument | undefined {
    const open = this.findRendering(document);
    if (!open || this.matchingVersions.get(open.rendered) === document.version) return open;
    if (document.getText() !== open.rendered.text) return undefined;
    this.matchingVersions.set(open.rendered, document.version);
    return open;
  }

  /** Like `lookUp`, but first waits for any rendering on its way, and for the cursor to be back on its line. */
  async lookUpSettled(document: vscode.TextDocument): Promise<ReviewDocument | undefined> {
    if (!this.findRendering(document)) return undefined;
    // Another rendering may begin during the wait.
    let awaited: Promise<unknown>;
    do {
      awaited = this.pendingRenders;
      await awaited;
    } while (awaited !== this.pendingRenders);
    await this.waitForText(document);
    return this.lookUp(document);
  }

  /** Returns the active editor, once its cursor can be read against the current rendering. */
  async settledEditor(): Promise<vscode.TextEditor | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (editor) await this.lookUpSettled(editor.document);
    return editor;
  }

  show(review: Review, anchor?: ReadingAnchor, options: ShowOptions = {}): Promise<vscode.TextEditor> {
    const showing = this.openAt(review, anchor, options);
    this.pendingShows = Promise.allSettled([this.pendingShows, showing]).then(() => undefined);
    return showing;
  }

  /** While it is, moving to another file opens that one side by side too. */
  isSideBySide(review: Review): boolean {
    return !!this.findRendering(this.findEditor(review)?.document)?.rendered.side;
  }

  async showGone(review: Review, change: GoneChange, options: ShowOptions = {}): Promise<void> {
    const entry = change.entry ?? review.abridged.order.at(-1);
    const editor = await this.openEditor(review, entry, options);
    selectRow(editor, review.getDocument(entry).findGoneRow(change), AtTop);
  }

  /** Shows the review, unless one of its documents is in view already. */
  async reveal(review: Review, options?: ShowOptions): Promise<void> {
    if (!this.findEditor(review) && review.abridged.files.length > 0) await this.show(review, undefined, options);
  }

  /** An omission that hides the line is expanded, since the reader came to see it. */
  async goToLine(review: Review, line: number): Promise<void> {
    const entry = review.abridged.fileAt(line);
    if (!entry) return;
    const omission = review.abridged.omissionAt({ line });
    if (omission) await this.setExpanded(review, [omission.id], true);
    await this.show(review, { entry, line });
  }

  /** Does nothing unless the active editor shows this review. */
  moveCursor(review: Review, anchor: ReadingAnchor): void {
    const editor = vscode.window.activeTextEditor;
    const open = editor && this.lookUp(editor.document);
    if (!editor || open?.review !== review || open.rendered !== review.getDocument(anchor.entry, open.rendered.side))
      return;
    selectRow(editor, open.rendered.findRow(anchor), InCenterIfOutsideViewport);
  }

  async update(review: Review, changes: Partial<ViewState>): Promise<void> {
    await this.render(review, () => this.reviews.update(review, changes));
  }

  setExpanded(review: Review, ids: readonly string[], expand: boolean): Promise<void> {
    if (ids.every((id) => review.isExpanded(id) === expand)) return Promise.resolve();
    const { folding } = review;
    const list = folding.full ? 'collapsed' : 'expanded';
    const next = new Set(folding[list]);
    for (const id of ids) next[expand === folding.full ? 'delete' : 'add'](id);
    return this.update(review, { folding: { ...folding, [list]: [...next] } });
  }

  /** Shows only what has changed since a visit. With no visit, it shows the whole change again. */
  async narrow(review: Review, visit: Visit | undefined): Promise<void> {
    await this.update(review, { narrowed: visit ? await this.reviews.compareWithVisit(review.reading, visit) : null });
  }

  /** Replaces the review with one for another reading of the same snapshot. */
  async replace(review: Review, reading: Reading, selection: GitSelection | null = review.selection): Promise<Review> {
    const next = await this.reviews.create(reading, selection);
    // A click that is still being carried out decides which place is kept.
    await this.pendingShows;
    await flushMessages();
    const editor = this.findEditor(review);
    const open = editor && this.lookUp(editor.document);
    const cursor = open && readCursor(editor, open.rendered);
    await this.render(review, () => this.reviews.put(next));
    if (editor && cursor) this.restoreTop(editor, cursor);
    return next;
  }

  private async openAt(
    review: Review,
    anchor: ReadingAnchor | undefined,
    options: ShowOptions,
  ): Promise<vscode.TextEditor> {
    const { atTop, rowsAbove, isSideBySide = this.isSideBySide(review) } = options;
    const editor = await (anchor && isSideBySide
      ? this.openColumns(review, anchor, options)
      : this.openEditor(review, anchor?.entry, options));
    if (!anchor) return editor;
    const row = this.findRow(editor.document, anchor) ?? 0;
    selectRow(editor, row, atTop || anchor.line === undefined ? AtTop : InCenterIfOutsideViewport);
    if (rowsAbove !== undefined && rowsAbove >= 0) setTopRow(editor, row - rowsAbove);
    return editor;
  }

  private async openEditor(
    review: Review,
    entry: FileEntry | undefined,
    { preserveFocus, viewColumn }: ShowOptions,
  ): Promise<vscode.TextEditor> {
    const document = await this.openDocument(review.getDocumentUri(entry));
    const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    const options = { preview: review.isSplit, viewColumn: visible?.viewColumn ?? viewColumn, preserveFocus };
    const editor = await vscode.window.showTextDocument(document, options);
    // Another rendering may have begun meanwhile.
    await this.lookUpSettled(document);
    return editor;
  }

  /** Returns the column that has the keyboard, or else the new side's. The other's cursor goes to the anchor too. */
  private async openColumns(review: Review, anchor: ReadingAnchor, options: ShowOptions): Promise<vscode.TextEditor> {
    const { entry } = anchor;
    const [old, current] = await Promise.all([
      this.openDocument(review.getDocumentUri(entry, 'old')),
      this.openDocument(review.getDocumentUri(entry, 'new')),
    ]);
    const listColumns = (): vscode.TextEditor[] =>
      [current, old].flatMap(
        (document) => vscode.window.visibleTextEditors.find((each) => each.document === document) ?? [],
      );
    const findActive = (): vscode.TextEditor | undefined =>
      listColumns().find((each) => each === vscode.window.activeTextEditor);
    if (!findActive()) {
      const title = `${path.posix.basename(escapeLabel(entry.file.path))} (side by side)`;
      const selection = rowRange(review.getDocument(entry, 'new').findRow(anchor));
      const { preserveFocus, viewColumn = this.findEditor(review)?.viewColumn } = options;
      await vscode.commands.executeCommand('vscode.diff', old.uri, current.uri, title, {
        preview: true,
        preserveFocus,
        viewColumn,
        selection,
      });
      const areOpen = (): boolean => listColumns().length === 2;
      if (!areOpen()) await waitForEvent(vscode.window.onDidChangeVisibleTextEditors, MAX_WAIT_FOR_TEXT_MS, areOpen);
    }
    await Promise.all([old, current].map((document) => this.lookUpSettled(document)));
    for (const column of listColumns()) {
      const row = this.findRow(column.document, anchor) ?? 0;
      column.selection = new vscode.Selection(row, 0, row, 0);
    }
    return findActive() ?? listColumns()[0] ?? refuse('The editor did not open the side-by-side view.');
  }

  private async openDocument(uri: vscode.Uri): Promise<vscode.TextDocument> {
    let document = await vscode.workspace.openTextDocument(uri);
    // A name such as "Dockerfile.abridge" is claimed by another language.
    if (document.languageId !== LANGUAGE) document = await vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    await this.waitForText(document);
    return document;
  }

  private render(review: Review, change: () => void): Promise<void> {
    const run = (): Promise<void> => this.renderKeepingCursors(review, change);
    const rendering = this.beforeRender()?.then(run) ?? run();
    this.addPendingRender(rendering);
    return rendering;
  }

  private addPendingRender(rendering: Promise<void>): void {
    this.pendingRenders = Promise.allSettled([this.pendingRenders, rendering]).then(() => undefined);
  }

  /**
   * Leaves each cursor on the line that it was on, and in view if it was. A cursor move made meanwhile is undone,
   * or a key that is waiting would mark a hunk that the reader had not yet seen.
   */
  private async renderKeepingCursors({ key }: Review, change: () => void): Promise<void> {
    const cursors = vscode.window.visibleTextEditors.flatMap((editor) => {
      const open = this.lookUp(editor.document);
      return open?.review.key === key ? { editor, cursor: readCursor(editor, open.rendered) } : [];
    });
    change();
    for (const { editor, cursor } of cursors) await this.restoreCursor(editor, cursor);
  }

  private async restoreCursor(editor: vscode.TextEditor, { rendered, anchor, isInView }: Cursor): Promise<void> {
    const open = this.findRendering(editor.document);
    if (!open || open.rendered === rendered) return;
    await this.waitForText(editor.document);
    const row = anchor && this.findRow(editor.document, anchor);
    if (row === undefined) return;
    editor.selection = new vscode.Selection(row, 0, row, 0);
    if (open.review.state.threads.length > 0) await delay(MS_FOR_THREADS_TO_MOVE);
    if (isInView) editor.revealRange(editor.selection, InCenterIfOutsideViewport);
  }

  /** The order of files may have changed, so a reader who has only scrolled keeps their place too. */
  private restoreTop(editor: vscode.TextEditor, { top }: Cursor): void {
    if (top) setTopRow(editor, this.findRow(editor.document, top) ?? 0);
  }

  /** The anchor may come from an earlier reading of the same snapshot. */
  private findRow(document: vscode.TextDocument, anchor: ReadingAnchor): number | undefined {
    const open = this.findRendering(document);
    const entry = open?.review.abridged.files[anchor.entry.index];
    return entry && open.rendered.findRow({ ...anchor, entry });
  }

  /** Returns the latest rendering for a document, whose text the editor may not have yet. */
  private findRendering(document: vscode.TextDocument | undefined): ReviewDocument | undefined {
    const address = document && fromUri(document.uri);
    if (address?.kind !== 'reading') return undefined;
    const review = this.reviews.findLoaded(address.review);
    return review && { review, rendered: review.findDocument(address) };
  }

  private waitForText(document: vscode.TextDocument): Promise<void> {
    const hasText = (): boolean => !!this.lookUp(document);
    if (hasText()) return Promise.resolve();
    return waitForEvent(vscode.workspace.onDidChangeTextDocument, MAX_WAIT_FOR_TEXT_MS, hasText);
  }
}
