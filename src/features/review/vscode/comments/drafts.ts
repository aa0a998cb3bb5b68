// Comments that are being written. Each keeps the lines that it was begun on, and comes back after a reload.
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { errorMessage, refuse } from '../../../../core/common/errors.ts';
import type { ReadingDocument } from '../../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../../abridge/vscode/services.ts';
import { findOpenDocument, fromUri, isSameUri } from '../../../abridge/vscode/workbench/documents.ts';
import type { Topic } from '../../comments.ts';
import type { SavedDraft } from '../../ledgers.ts';
import { describePlace } from '../../text.ts';
import { BOX_SCHEME, isForNewThread, parseThreadId, submitProbe } from './boxes.ts';
import { findTopic, locateComment, moveThread, type CommentLocation } from './locations.ts';
import type { CommentThreads } from './threads.ts';

export interface CommentDraft extends SavedDraft {
  readonly key: string;
  readonly review: string;
  readonly view: vscode.CommentThread;
  /** The editor's id for its thread. A draft that was restored after a reload is known only by its box's document. */
  box?: string | vscode.TextDocument;
  rendering?: ReadingDocument;
}

/** A restored draft is shown as a comment that is being edited, because no other box can be given text. */
export interface RestoredComment extends vscode.Comment {
  readonly draft: string;
}

/** A box is gone for a moment whenever its editor is drawn again. */
const MS_BEFORE_BOX_IS_GONE = 1000;

export class CommentDrafts {
  private readonly drafts = new Map<string, CommentDraft>();
  private readonly beginning = new Map<vscode.CommentThread, Promise<unknown>>();
  private readonly probedThreadIds = new Set<string>();
  /** The stored drafts that wait for their document to open. A review's are read once, so another window's stay there. */
  private readonly unrestored = new Map<string, Map<string, SavedDraft>>();
  private readonly unsaved = new Set<CommentDraft>();
  private saving: Promise<unknown> = Promise.resolve();
  private activeProbe: { readonly threadId: string; isAnswered: boolean } | undefined;
  private lastProbe: Promise<unknown> | undefined;
  private positioning: Promise<unknown> = Promise.resolve();
  private goneTimer: NodeJS.Timeout | undefined;
  private readonly warn = (error: unknown): void => this.services.log.warn(errorMessage(error));

  constructor(
    private readonly services: SharedServices,
    private readonly threads: CommentThreads,
  ) {
    const { context, reviews, editors } = services;
    const probe = (): Promise<unknown> | undefined => this.probeActiveBox();
    const position = (): void => {
      this.positioning = this.positioning.then(() => this.positionAll()).catch(this.warn);
    };
    // A probe fails if the keyboard leaves the box at once, as for the palette. So another may follow it.
    editors.beforeRender = () => (this.activeProbe ? this.lastProbe?.then(probe) : probe());
    context.subscriptions.push(
      reviews.onDidSwitch(position),
      vscode.window.onDidChangeActiveTextEditor(probe),
      // A restored box must be recognised before the first key changes its text.
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (document.uri.scheme === BOX_SCHEME && parseThreadId(document) === undefined) this.saveBox(document);
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        position();
        clearTimeout(this.goneTimer);
        this.goneTimer = setTimeout(() => this.saveVisibleBoxes(), MS_BEFORE_BOX_IS_GONE);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (editors.lookUp(document)) position();
        if (document.uri.scheme !== BOX_SCHEME) return;
        this.saveBox(document);
        void probe();
      }),
      new vscode.Disposable(() => clearTimeout(this.goneTimer)),
    );
  }

  /** Returns true if this submission is our own probe, and then begins a draft for its thread. */
  receiveProbe(view: vscode.CommentThread): boolean {
    if (!this.activeProbe || this.activeProbe.isAnswered) return false;
    this.activeProbe.isAnswered = true;
    this.beginning.set(view, this.begin(view, this.activeProbe.threadId).catch(this.warn));
    return true;
  }

  async findByView(view: vscode.CommentThread): Promise<CommentDraft | undefined> {
    await this.beginning.get(view);
    return [...this.drafts.values()].find((draft) => draft.view === view);
  }

  findByKey(key: string): CommentDraft | undefined {
    return this.drafts.get(key);
  }

  async beginWith(review: Review, saved: SavedDraft, uri: vscode.Uri): Promise<void> {
    const location = await this.locate(review, saved.topic, uri);
    if (!location) refuse('Put the cursor on a row of a reading diff first.');
    this.restore({ ...saved, key: randomUUID(), review: review.key }, location);
  }

  /** Ends a draft that was saved or discarded. The box of a reply stays, for the next reply. */
  end(draft: CommentDraft): void {
    this.save(draft, '');
    if (this.threads.findByView(draft.view)) return;
    this.drafts.delete(draft.key);
    this.beginning.delete(draft.view);
    draft.view.dispose();
  }

  /** Probes the box that has the keyboard, unless its thread is known. Returns the probe that is under way, if any. */
  private probeActiveBox(): Promise<unknown> | undefined {
    if (this.activeProbe) return this.lastProbe;
    const box = vscode.window.activeTextEditor;
    const threadId = box && parseThreadId(box.document);
    if (!box || !threadId || this.probedThreadIds.has(threadId)) return undefined;
    // In a thread with a comment that is being edited, the editor would submit that comment instead.
    const mustWait = box.document.getText() === '' || this.threads.isEditing;
    if (mustWait && !isForNewThread(box.document)) return undefined;
    this.lastProbe = this.probe(box, threadId).catch(this.warn);
    return this.lastProbe;
  }

  private async probe(box: vscode.TextEditor, threadId: string): Promise<void> {
    const probe = { threadId, isAnswered: false };
    this.activeProbe = probe;
    await submitProbe(box).finally(() => {
      this.activeProbe = undefined;
    });
    if (probe.isAnswered) this.probedThreadIds.add(threadId);
  }

  private async begin(view: vscode.CommentThread, threadId: string): Promise<void> {
    const address = fromUri(view.uri);
    const review = this.services.reviews.findByUri(view.uri);
    if (!address || !review) return;
    const answered = this.threads.findByView(view)?.thread;
    const topic = answered?.topic ?? (await findTopic(review, address, view.range));
    const key = randomUUID();
    this.drafts.set(key, { key, review: review.key, topic, replyTo: answered?.id, text: '', view, box: threadId });
    this.saveVisibleBoxes();
    if (!answered) view.label = describeDraft(topic);
  }

  private saveBox(document: vscode.TextDocument): void {
    const text = document.getText();
    const threadId = parseThreadId(document);
    for (const draft of this.drafts.values()) {
      // The box of a restored draft is recognised by its text.
      const isOwnText = typeof draft.box !== 'string' && text === draft.text;
      if (isOwnText && threadId === undefined) draft.box = document;
      if (draft.box === document || (draft.box && draft.box === threadId)) this.save(draft, text);
    }
  }

  /** No event tells of a discarded box. The only sign is that its thread's document is in view and the box is not. */
  private saveVisibleBoxes(): void {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document);
    for (const document of visible) if (document.uri.scheme === BOX_SCHEME) this.saveBox(document);
    for (const draft of this.drafts.values()) {
      const isBoxGone = typeof draft.box === 'string' && !visible.map(parseThreadId).includes(draft.box);
      if (isBoxGone && visible.some(({ uri }) => isSameUri(uri, draft.view.uri))) this.save(draft, '');
    }
  }

  /** Keys come faster than the disk takes them, so only a draft's latest text is written. */
  private save(draft: CommentDraft, text: string): void {
    if (draft.text === text) return;
    draft.text = text;
    this.unsaved.add(draft);
    const write = async (): Promise<void> => {
      const { key, review, topic, replyTo, text } = draft;
      if (this.unsaved.delete(draft))
        await this.services.reviews.findLoaded(review)?.store.saveDraft(key, { topic, replyTo, text });
    };
    this.saving = this.saving.then(write).catch(this.warn);
  }

  /**
   * Restores the saved drafts, and puts the others back on their lines. The editor drags a thread along with the text,
   * and loses its line when rows change on both sides of it.
   */
  private async positionAll(): Promise<void> {
    const { reviews } = this.services;
    for (const review of reviews.listLoaded().filter(({ key }) => reviews.hasTab(key))) {
      const stored = this.unrestored.get(review.key) ?? new Map(await review.store.loadDrafts());
      this.unrestored.set(review.key, stored);
      for (const [key, saved] of stored) {
        const location = await this.locate(review, saved.topic);
        if (location && stored.delete(key) && !this.drafts.has(key))
          this.restore({ ...saved, key, review: review.key }, location);
      }
      for (const draft of this.drafts.values()) {
        const location =
          draft.review === review.key &&
          this.mayHaveMoved(draft) &&
          (await this.locate(review, draft.topic, draft.view.uri));
        if (!location || draft.rendering === location.rendering) continue;
        moveThread(draft.view, location.findRange());
        draft.rendering = location.rendering;
      }
    }
  }

  /** Returns undefined unless the lines are in a reading diff that is open. */
  private async locate(review: Review, topic: Topic, uri?: vscode.Uri): Promise<CommentLocation | undefined> {
    const [place] = await review.store.placeTopics([topic]);
    const locations = place ? locateComment(review, { topic, place }, uri ? [uri] : []) : [];
    const location = locations.find((each) => !uri || isSameUri(each.uri, uri));
    const document = location && findOpenDocument(location.uri);
    return document && this.services.editors.lookUp(document) ? location : undefined;
  }

  /** Only a reading diff is ever rendered again, and a reply moves with its thread. */
  private mayHaveMoved({ view, rendering }: CommentDraft): boolean {
    const document = findOpenDocument(view.uri);
    const open = document && this.services.editors.lookUp(document);
    return !!open && open.rendered !== rendering && !this.threads.findByView(view);
  }

  private restore(saved: Omit<CommentDraft, 'view'>, { uri, findRange, rendering }: CommentLocation): void {
    const author = { name: saved.replyTo ? 'Your unsaved reply' : 'Your unsaved comment' };
    const comment: RestoredComment = { draft: saved.key, mode: vscode.CommentMode.Editing, author, body: saved.text };
    const view = this.threads.controller.createCommentThread(uri, findRange(), [comment]);
    view.label = describeDraft(saved.topic);
    view.canReply = false;
    view.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.drafts.set(saved.key, { ...saved, view, rendering });
  }
}

function describeDraft(topic: Topic): string {
  return `Draft · ${describePlace({ topic, place: { path: topic.path } })}`;
}
