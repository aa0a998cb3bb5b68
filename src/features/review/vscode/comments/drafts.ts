// Comments that are being written. Each keeps the lines that it was begun on, and comes back after a reload.
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../../core/common/errors.ts';
import type { Editors } from '../../../abridge/vscode/document/editors.ts';
import type { Reviews } from '../../../abridge/vscode/reviews.ts';
import { fromUri } from '../../../abridge/vscode/uris.ts';
import { topicSchema } from '../../comments.ts';
import { describePlace } from '../../text/progress.ts';
import { BOX_SCHEME, isForNewThread, submitForShow, threadIdOf } from './boxes.ts';
import { pointedAt } from './pointing.ts';
import { moveThread, seatsOf } from './seats.ts';
import type { CommentThreads } from './threads.ts';

const savedSchema = z.object({
  format: z.literal('abridge.draft/1'),
  review: z.string(),
  topic: topicSchema,
  /** The thread that it answers. */
  replyTo: z.string().optional(),
  text: z.string(),
});
type Saved = z.infer<typeof savedSchema>;

export interface Draft extends Pick<Saved, 'review' | 'topic' | 'replyTo'> {
  readonly key: string;
  readonly view: vscode.CommentThread;
  /** The editor's id for its thread. One that came back after a reload has only its box to be known by. */
  box: string | vscode.TextDocument | undefined;
  rendering: object | undefined;
}

/** A draft that came back, as a comment that is being edited. No other box can be given text. */
export interface RestoredComment extends vscode.Comment {
  readonly draft: string;
}

const KEY_PREFIX = 'draft.';
/** A box is gone for a moment whenever its editor is drawn again. */
const MS_BEFORE_BOX_IS_GONE = 1000;

export class Drafts {
  private readonly drafts = new Map<string, Draft>();
  private readonly beginning = new Map<vscode.CommentThread, Promise<unknown>>();
  private readonly asked = new Set<string>();
  private asking: { readonly id: string; isAnswered: boolean } | undefined;
  private lastAsk: Promise<unknown> | undefined;
  private goneTimer: NodeJS.Timeout | undefined;
  private seating: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly parts: { readonly reviews: Reviews; readonly editors: Editors; readonly threads: CommentThreads },
    private readonly memento: vscode.Memento,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  register(): vscode.Disposable {
    const warn = (error: unknown): void => this.log.warn(errorMessage(error));
    const seat = (): void => void (this.seating = this.seating.then(() => this.seatAll()).catch(warn));
    const ask = (): Promise<unknown> | undefined => {
      const box = this.unknownBox();
      if (box) this.lastAsk = this.askForThread(box).catch(warn);
      return this.asking && this.lastAsk;
    };
    // The first try fails if the keyboard leaves the box at once, as for the palette.
    this.parts.editors.beforeDrawing = () => (this.asking ? this.lastAsk?.then(ask) : ask());
    return vscode.Disposable.from(
      this.parts.reviews.onDidSwitch(seat),
      vscode.window.onDidChangeActiveTextEditor(ask),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        seat();
        clearTimeout(this.goneTimer);
        this.goneTimer = setTimeout(() => this.saveOnScreen(), MS_BEFORE_BOX_IS_GONE);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (this.parts.editors.lookUp(document)) seat();
        if (document.uri.scheme !== BOX_SCHEME) return;
        this.saveText(document);
        void ask();
      }),
      new vscode.Disposable(() => clearTimeout(this.goneTimer)),
    );
  }

  /** True if this submission is the one that was asked for, only to learn the thread. */
  takeForShow(view: vscode.CommentThread): boolean {
    if (!this.asking || this.asking.isAnswered) return false;
    this.asking.isAnswered = true;
    this.beginning.set(
      view,
      this.begin(view, this.asking.id).catch((error: unknown) => this.log.warn(errorMessage(error))),
    );
    return true;
  }

  async in(view: vscode.CommentThread): Promise<Draft | undefined> {
    await this.beginning.get(view);
    return [...this.drafts.values()].find((draft) => draft.view === view);
  }

  named(key: string): Draft | undefined {
    return this.drafts.get(key);
  }

  /** It is saved or discarded. The box of a reply stays, for the next one. */
  end(draft: Draft): void {
    void this.memento.update(draft.key, undefined);
    if (this.parts.threads.behind(draft.view)) return;
    this.drafts.delete(draft.key);
    this.beginning.delete(draft.view);
    draft.view.dispose();
  }

  /** The box that has the keyboard, if its thread is still to be asked for. */
  private unknownBox(): vscode.TextEditor | undefined {
    const box = vscode.window.activeTextEditor;
    const id = box && threadIdOf(box.document);
    if (!box || !id || this.asking || this.asked.has(id)) return undefined;
    // In a thread with a comment that is being edited, the editor would submit that instead.
    const mustWait = box.document.getText() === '' || this.parts.threads.isEditing;
    return mustWait && !isForNewThread(box.document) ? undefined : box;
  }

  private async askForThread(box: vscode.TextEditor): Promise<void> {
    const asking = (this.asking = { id: threadIdOf(box.document) ?? '', isAnswered: false });
    await submitForShow(box).finally(() => (this.asking = undefined));
    if (asking.isAnswered) this.asked.add(asking.id);
  }

  private async begin(view: vscode.CommentThread, box: string): Promise<void> {
    const address = fromUri(view.uri);
    const review = address && this.parts.reviews.ifLoaded(address.review);
    if (!address || !review) return;
    const answered = this.parts.threads.behind(view)?.thread;
    const topic = answered?.topic ?? (await review.notebook.topicFor(pointedAt(review, address, view.range)));
    const key = KEY_PREFIX + randomUUID();
    this.drafts.set(key, { key, review: review.key, topic, replyTo: answered?.id, view, box, rendering: undefined });
    this.saveOnScreen();
    if (!answered) view.label = labelOf(topic);
  }

  private saveText(document: vscode.TextDocument): void {
    const text = document.getText();
    for (const draft of this.drafts.values()) {
      const isOwnText = typeof draft.box !== 'string' && text === this.savedAs(draft.key)?.text;
      if (isOwnText && threadIdOf(document) === undefined) draft.box = document;
      if (draft.box === document || (draft.box && draft.box === threadIdOf(document))) this.save(draft, text);
    }
  }

  /** Nothing tells of a box that is discarded, but that it is no longer among the editors while its document is. */
  private saveOnScreen(): void {
    const onScreen = vscode.window.visibleTextEditors.map(({ document }) => document);
    for (const document of onScreen) if (document.uri.scheme === BOX_SCHEME) this.saveText(document);
    for (const draft of this.drafts.values()) {
      const isInView = onScreen.some(({ uri }) => uri.toString() === draft.view.uri.toString());
      if (typeof draft.box === 'string' && isInView && !onScreen.map(threadIdOf).includes(draft.box))
        this.save(draft, '');
    }
  }

  private save({ key, review, topic, replyTo }: Draft, text: string): void {
    const saved: Saved = { format: 'abridge.draft/1', review, topic, replyTo, text };
    void this.memento.update(key, text.trim() === '' ? undefined : saved);
  }

  private savedAs(key: string): Saved | undefined {
    return savedSchema.safeParse(this.memento.get(key)).data;
  }

  /** The editor drags a thread along with the text, and loses its line when rows change on both sides of it. */
  private async seatAll(): Promise<void> {
    const { reviews, editors } = this.parts;
    const saved = this.memento.keys().filter((key) => key.startsWith(KEY_PREFIX));
    for (const key of new Set([...this.drafts.keys(), ...saved])) {
      const [draft, stored] = [this.drafts.get(key), this.savedAs(key)];
      const { topic, review: reviewKey = '' } = draft ?? stored ?? {};
      const review = reviews.hasTab(reviewKey) ? reviews.ifLoaded(reviewKey) : undefined;
      if (!topic || !review || (draft && !this.isAdrift(draft))) continue;
      const [place] = await review.notebook.placesOf([topic]);
      const [seat] = place ? seatsOf(review, { topic, place }, []) : [];
      const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === seat?.uri.toString());
      if (!seat || !document || !editors.lookUp(document)) continue;
      if (!draft && stored && this.savedAs(key)) this.restore(key, stored, seat.uri, seat.range(), seat.rendering);
      if (draft?.view.uri.toString() !== seat.uri.toString() || draft.rendering === seat.rendering) continue;
      moveThread(draft.view, seat.range());
      draft.rendering = seat.rendering;
    }
  }

  /** A reply moves with its thread, and only a reading diff is ever drawn again. */
  private isAdrift({ view, rendering }: Draft): boolean {
    const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === view.uri.toString());
    const open = document && this.parts.editors.lookUp(document);
    return !!open && open.rendered !== rendering && !this.parts.threads.behind(view);
  }

  private restore(
    key: string,
    saved: Saved,
    uri: vscode.Uri,
    range: vscode.Range,
    rendering: object | undefined,
  ): void {
    const comment: RestoredComment = {
      draft: key,
      mode: vscode.CommentMode.Editing,
      author: { name: saved.replyTo ? 'Your unsaved reply' : 'Your unsaved comment' },
      body: saved.text,
    };
    const view = this.parts.threads.controller.createCommentThread(uri, range, [comment]);
    const label = labelOf(saved.topic);
    Object.assign(view, { label, canReply: false, collapsibleState: vscode.CommentThreadCollapsibleState.Expanded });
    this.drafts.set(key, { ...saved, key, view, box: undefined, rendering });
  }
}

function labelOf(topic: Saved['topic']): string {
  return `Draft · ${describePlace({ topic, place: { path: topic.path } })}`;
}
