// Shows the stored comments in the documents that are in view.
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { prose } from '../../../../core/reading/markdown.ts';
import type { Editors } from '../../../abridge/vscode/document/editors.ts';
import { fencedDiff } from '../../../abridge/vscode/inert.ts';
import type { Review } from '../../../abridge/vscode/review.ts';
import type { Reviews } from '../../../abridge/vscode/reviews.ts';
import { fromUri } from '../../../abridge/vscode/uris.ts';
import type { Deliveries } from '../../../agents/vscode/deliveries.ts';
import type { Comment } from '../../comments.ts';
import type { PlacedThread } from '../../review-store.ts';
import { describePlace } from '../../text/progress.ts';
import { describeWriter } from '../../text/threads.ts';
import { CONTROLLER, roundTrips } from './boxes.ts';
import { withEditsKept } from './editing.ts';
import { liveIn, type Live } from './live.ts';
import { moveThread, seatsOf, type CommentLocation } from './seats.ts';

/** Its body is a plain string, so nothing in it is markup. */
export interface ShownComment extends vscode.Comment {
  readonly stored: Comment;
  readonly parent: vscode.CommentThread;
}

export interface Shown {
  readonly view: vscode.CommentThread;
  review: Review;
  thread: PlacedThread;
  /** What the view was last given. */
  content: string;
  rendering: object | undefined;
  /** Below the stored comments, those of an agent that has not finished. */
  live: Live;
}

const MAX_QUOTED_ROWS = 30;
const MAX_WAIT_FOR_RANGES_MS = 3000;
const STATES = {
  current: '',
  outside: 'Outside this change',
  outdated: 'Outdated',
  uncommitted: 'On uncommitted work',
} as const;

export class CommentThreads {
  readonly controller = vscode.comments.createCommentController(CONTROLLER, 'Abridge');
  private readonly shown = new Map<string, Shown>();
  private onCommentable: (() => void) | undefined;
  private readonly drawn = new vscode.EventEmitter<void>();

  /** A thread has been given to the editor, for the first time or again. */
  readonly onDidDraw = this.drawn.event;

  constructor(
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly deliveries: Deliveries,
  ) {}

  register(): vscode.Disposable {
    this.controller.options = {
      prompt: 'Reply…',
      placeHolder: 'A comment for the author. It stays on this machine until you send or export it.',
    };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) => {
        if (fromUri(uri)?.kind === 'captured') this.onCommentable?.();
        return fromUri(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
    const update = (): void => this.update();
    return vscode.Disposable.from(
      this.controller,
      this.drawn,
      this.reviews.onDidProgress(update),
      this.reviews.onDidSwitch(update),
      this.deliveries.onDidChange(update),
      vscode.window.onDidChangeVisibleTextEditors(update),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.editors.lookUp(document) && update()),
    );
  }

  /** The editor refuses a comment in a captured file that it has just opened, until it has asked where one can go. */
  async untilCommentable<T>(open: () => Promise<T>): Promise<T> {
    const asked = new Promise<void>((resolve) => (this.onCommentable = resolve));
    const opened = await open();
    // It does not ask again about a file that was in view already.
    await Promise.race([asked, delay(MAX_WAIT_FOR_RANGES_MS)]);
    await roundTrips();
    return opened;
  }

  get isEditing(): boolean {
    return [...this.shown.values()].some(({ view }) => editingIn(view).length > 0);
  }

  behind(view: vscode.CommentThread): Shown | undefined {
    return [...this.shown.values()].find((each) => each.view === view);
  }

  at({ document, selection }: vscode.TextEditor, line = selection.active.line): Shown[] {
    return [...this.shown.values()].filter(
      ({ view: { uri, range } }) =>
        uri.toString() === document.uri.toString() && range && range.start.line <= line && line <= range.end.line,
    );
  }

  /** Shows the comment as it is stored now, which may not be as it was when editing began. */
  endEdit({ parent, stored }: ShownComment): void {
    const shown = this.behind(parent);
    if (!shown) return;
    const others = editingIn(parent).filter((each) => each.stored.id !== stored.id);
    parent.comments = commentsOf(shown, others);
    this.update();
  }

  private update(): void {
    const visible = vscode.window.visibleTextEditors.map(({ document }) => document.uri);
    const inView = visible.map((uri) => this.reviews.ifLoaded(fromUri(uri)?.review ?? ''));
    const wanted = new Set<string>();
    for (const review of new Set([this.reviews.inTab, ...inView].flatMap((each) => each ?? []))) {
      for (const thread of review.state.threads) {
        for (const seat of seatsOf(review, thread, visible)) {
          const key = `${seat.uri.toString()} ${thread.id}`;
          wanted.add(key);
          if (!this.isBehind(seat.uri)) this.show(key, review, thread, seat);
        }
      }
    }
    for (const [key, { view, review, thread }] of this.shown) {
      if (wanted.has(key)) continue;
      const isDeleted = !review.state.threads.some(({ id }) => id === thread.id);
      // Saving the edit brings back a thread that was deleted elsewhere.
      if (isDeleted && editingIn(view).length > 0) continue;
      this.shown.delete(key);
      view.dispose();
    }
  }

  /** A rendering's rows mean nothing until the editor has its text. */
  private isBehind(uri: vscode.Uri): boolean {
    const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
    return !!document && fromUri(uri)?.kind === 'reading' && !this.editors.lookUp(document);
  }

  private show(key: string, review: Review, thread: PlacedThread, { uri, rendering, range }: CommentLocation): void {
    const { place, resolved } = thread;
    const shown = this.shown.get(key) ?? {
      // A thread that starts empty keeps its reply box open.
      view: this.controller.createCommentThread(uri, range(), thread.comments.map(toPlain)),
      review,
      thread,
      content: '',
      live: liveIn(thread, []),
      rendering,
    };
    this.shown.set(key, Object.assign(shown, { review, thread }));
    const { view } = shown;
    if (shown.rendering !== rendering) {
      moveThread(view, range());
      shown.rendering = rendering;
    }
    const live = liveIn(thread, this.deliveries.of(thread.id));
    const content = JSON.stringify([
      thread.comments,
      resolved,
      place.state,
      live.standing,
      live.comments.map(({ id }) => id),
    ]);
    if (content === shown.content) return stream(shown, live);
    Object.assign(shown, { content, live });
    const editing = editingIn(view);
    view.comments = commentsOf(shown, editing);
    view.label = [STATES[place.state], resolved && 'Resolved', describePlace(thread)].filter(Boolean).join(' · ');
    view.contextValue = `${resolved ? 'resolved' : 'open'} ${live.standing}`;
    view.state = vscode.CommentThreadState[resolved ? 'Resolved' : 'Unresolved'];
    view.collapsibleState =
      vscode.CommentThreadCollapsibleState[resolved && editing.length === 0 ? 'Collapsed' : 'Expanded'];
    this.drawn.fire();
  }
}

/** Into the same objects, since the editor draws a comment anew for another, and loses what was selected in it. */
function stream({ view, live }: Shown, { comments }: Live): void {
  if (JSON.stringify(comments) === JSON.stringify(live.comments)) return;
  live.comments.forEach((comment, index) => Object.assign(comment, comments[index]));
  view.comments = [...view.comments];
}

function commentsOf({ thread, view, live }: Shown, editing: readonly ShownComment[]): vscode.Comment[] {
  const fresh = thread.comments.map((comment) => toShown(comment, view));
  return [...quoteOf(thread, view.uri), ...withEditsKept(fresh, editing), ...live.comments];
}

function editingIn({ comments }: vscode.CommentThread): ShownComment[] {
  return comments.filter((each): each is ShownComment => 'stored' in each && each.mode === vscode.CommentMode.Editing);
}

function toShown(stored: Comment, parent: vscode.CommentThread): ShownComment {
  return { ...toPlain(stored), stored, parent, contextValue: stored.agent === undefined ? 'own' : 'agent' };
}

function toPlain({ body, at, edited, ...writer }: Comment): vscode.Comment {
  const label = edited ? 'edited' : undefined;
  return {
    mode: vscode.CommentMode.Preview,
    author: { name: describeWriter(writer) || 'Reviewer' },
    // The reviewer's own words are edited in place, so they stay as they were typed.
    body: writer.agent === undefined ? body : prose(body),
    timestamp: new Date(at),
    label,
  };
}

/** Where the lines are not on show, the comment brings the code that it was about. */
function quoteOf({ topic: { quote }, place }: PlacedThread, uri: vscode.Uri): vscode.Comment[] {
  if (place.state === 'current' || fromUri(uri)?.kind === 'captured' || quote.length === 0) return [];
  const body = fencedDiff(
    quote.map((text) => text.replace(/\r$/, '')),
    MAX_QUOTED_ROWS,
  );
  return [{ mode: vscode.CommentMode.Preview, author: { name: 'The code that it quoted' }, body }];
}
