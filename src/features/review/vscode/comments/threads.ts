// Shows the stored comments in the documents that are in view.
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { ReadingDocument } from '../../../abridge/vscode/document/reading-document.ts';
import type { Review } from '../../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../../abridge/vscode/services.ts';
import { findOpenDocument, fromUri, isSameUri, rowRange } from '../../../abridge/vscode/workbench/documents.ts';
import { flushMessages } from '../../../abridge/vscode/workbench/events.ts';
import { diffBlock, inertProse } from '../../../abridge/vscode/workbench/inert.ts';
import { isDraft, type Comment } from '../../comments.ts';
import type { PlacedThread } from '../../review-store.ts';
import { describePlace, describeWriter } from '../../text.ts';
import { CONTROLLER_ID } from './boxes.ts';
import { keepEdits } from './editing.ts';
import { locateComment, moveThread, openSnapshotVersion, type CommentLocation } from './locations.ts';

export interface ShownComment extends vscode.Comment {
  readonly stored: Comment;
  readonly parent: vscode.CommentThread;
}

/** The replies of an agent that are not stored yet. They stand below the stored comments. */
export interface LiveReplies {
  /** The menus of package.json choose the thread's buttons by this. `here` means that no agent has the thread. */
  readonly status: 'here' | 'waiting' | 'running' | 'unstoppable' | 'ended';
  readonly comments: readonly (vscode.Comment & { readonly id: string })[];
}

export interface ShownThread {
  readonly view: vscode.CommentThread;
  review: Review;
  thread: PlacedThread;
  live: LiveReplies;
  rendering: ReadingDocument | undefined;
  /** A summary of what the view was last given. */
  content: string;
}

const MAX_QUOTED_ROWS = 30;
const MAX_WAIT_FOR_RANGES_MS = 3000;
const NO_LIVE_REPLIES: LiveReplies = { status: 'here', comments: [] };
const PLACE_LABELS = {
  current: '',
  outside: 'Outside this change',
  outdated: 'Outdated',
  uncommitted: 'On uncommitted work',
} as const;

export class CommentThreads {
  readonly controller = vscode.comments.createCommentController(CONTROLLER_ID, 'Abridge');
  /** The agents feature sets this, and calls `update` when the answer may have changed. */
  findLiveReplies: (thread: PlacedThread) => LiveReplies = () => NO_LIVE_REPLIES;
  private readonly shown = new Map<string, ShownThread>();
  private onCommentable: (() => void) | undefined;

  constructor(private readonly services: SharedServices) {
    const { context, reviews, editors } = services;
    this.controller.options = {
      prompt: 'Reply…',
      placeHolder: 'A comment for the author. It stays on this machine until you submit, send or export it.',
    };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) => {
        if (fromUri(uri)?.kind === 'captured') this.onCommentable?.();
        return fromUri(uri) ? [rowRange(0, lineCount - 1)] : [];
      },
    };
    context.subscriptions.push(
      this.controller,
      reviews.onDidUpdate(() => this.update()),
      reviews.onDidSwitch(() => this.update()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (editors.lookUp(document)) this.update();
      }),
    );
  }

  /** The editor refuses a comment in a captured file that it has just opened, until it has asked where one can go. */
  async openForComment(review: Review, workspaceEditor: vscode.TextEditor): Promise<vscode.TextEditor> {
    const asked = new Promise<void>((resolve) => {
      this.onCommentable = resolve;
    });
    const editor = await openSnapshotVersion(review, workspaceEditor);
    // The editor does not ask again about a file that was in view already.
    await Promise.race([asked, delay(MAX_WAIT_FOR_RANGES_MS)]);
    await flushMessages();
    return editor;
  }

  get isEditing(): boolean {
    return [...this.shown.values()].some(({ view }) => listEditing(view).length > 0);
  }

  findByView(view: vscode.CommentThread): ShownThread | undefined {
    return [...this.shown.values()].find((each) => each.view === view);
  }

  listOnRow({ uri }: vscode.TextDocument, row: number): ShownThread[] {
    return [...this.shown.values()].filter(
      ({ view }) =>
        isSameUri(view.uri, uri) && view.range && view.range.start.line <= row && row <= view.range.end.line,
    );
  }

  /** Shows the comment as it is stored now, which may not be as it was when editing began. */
  endEdit({ parent, stored }: ShownComment): void {
    const shown = this.findByView(parent);
    if (!shown) return;
    const stillEditing = listEditing(parent).filter((each) => each.stored.id !== stored.id);
    parent.comments = buildComments(shown, stillEditing);
    this.update();
  }

  update(): void {
    const { reviews } = this.services;
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const inView = [reviews.currentWithTab, ...visible.map((uri) => reviews.findByUri(uri))];
    const wanted = new Set<string>();
    for (const review of new Set(inView.filter((each) => !!each))) {
      for (const thread of review.state.threads) {
        for (const location of locateComment(review, thread, visible)) {
          const key = `${location.uri.toString()} ${thread.id}`;
          wanted.add(key);
          if (!this.isAwaitingText(location.uri)) this.show(key, review, thread, location);
        }
      }
    }
    for (const [key, { view, review, thread }] of this.shown) {
      if (wanted.has(key)) continue;
      const isDeleted = !review.state.threads.some(({ id }) => id === thread.id);
      // Saving the edit brings back a thread that was deleted elsewhere.
      if (isDeleted && listEditing(view).length > 0) continue;
      this.shown.delete(key);
      view.dispose();
    }
  }

  /** A rendering's rows mean nothing until the editor has its text. */
  private isAwaitingText(uri: vscode.Uri): boolean {
    const document = findOpenDocument(uri);
    return !!document && fromUri(uri)?.kind === 'reading' && !this.services.editors.lookUp(document);
  }

  private show(key: string, review: Review, thread: PlacedThread, location: CommentLocation): void {
    const { uri, rendering, findRange } = location;
    const { place, resolved } = thread;
    let shown = this.shown.get(key);
    if (!shown) {
      // A thread that starts empty would keep its reply box open.
      const view = this.controller.createCommentThread(uri, findRange(), thread.comments.map(toEditorComment));
      shown = { view, review, thread, rendering, content: '', live: NO_LIVE_REPLIES };
      this.shown.set(key, shown);
    }
    const { view } = shown;
    if (shown.rendering !== rendering) moveThread(view, findRange());
    Object.assign(shown, { review, thread, rendering });
    const live = this.findLiveReplies(thread);
    const liveIds = live.comments.map(({ id }) => id);
    const content = JSON.stringify([thread.comments, resolved, thread.forge, place.state, live.status, liveIds]);
    if (content === shown.content) return updateLiveReplies(shown, live);
    Object.assign(shown, { content, live });
    const editing = listEditing(view);
    view.comments = buildComments(shown, editing);
    const state = thread.forge?.outdated ? 'outdated' : place.state;
    view.label = [PLACE_LABELS[state], resolved && 'Resolved', describePlace(thread)].filter(Boolean).join(' · ');
    view.contextValue = `${resolved ? 'resolved' : 'open'} ${live.status}`;
    view.state = vscode.CommentThreadState[resolved ? 'Resolved' : 'Unresolved'];
    view.collapsibleState =
      vscode.CommentThreadCollapsibleState[resolved && editing.length === 0 ? 'Collapsed' : 'Expanded'];
  }
}

/** Writes into the same objects, since the editor draws a new object afresh and loses what was selected in the old. */
function updateLiveReplies({ view, live }: ShownThread, { comments }: LiveReplies): void {
  if (JSON.stringify(comments) === JSON.stringify(live.comments)) return;
  live.comments.forEach((comment, index) => Object.assign(comment, comments[index]));
  view.comments = [...view.comments];
}

function buildComments({ thread, view, live }: ShownThread, editing: readonly ShownComment[]): vscode.Comment[] {
  const fresh = thread.comments.map((stored): ShownComment => {
    const contextValue = isDraft(stored) ? 'own' : stored.agent === undefined ? 'posted' : 'agent';
    return { ...toEditorComment(stored), stored, parent: view, contextValue };
  });
  return [...buildQuote(thread, view.uri), ...keepEdits(fresh, editing), ...live.comments];
}

function listEditing({ comments }: vscode.CommentThread): ShownComment[] {
  return comments.filter((each): each is ShownComment => 'stored' in each && each.mode === vscode.CommentMode.Editing);
}

function toEditorComment(comment: Comment): vscode.Comment {
  const { body, at, edited, isPosted } = comment;
  return {
    mode: vscode.CommentMode.Preview,
    author: { name: describeWriter(comment) || 'Reviewer' },
    // The reviewer's own words are edited in place, so they stay as they were typed.
    body: isDraft(comment) ? body : inertProse(body),
    timestamp: new Date(at),
    label: isPosted ? 'posted' : edited ? 'edited' : undefined,
  };
}

/** Where the document does not show the comment's lines, the thread quotes them. */
function buildQuote({ topic: { quote }, place }: PlacedThread, uri: vscode.Uri): vscode.Comment[] {
  if (place.state === 'current' || fromUri(uri)?.kind === 'captured' || quote.length === 0) return [];
  const rows = quote.map((text) => text.replace(/\r$/, ''));
  const author = { name: 'The code that it quoted' };
  return [{ mode: vscode.CommentMode.Preview, author, body: diffBlock(rows, MAX_QUOTED_ROWS) }];
}
