// Each command takes what the comment widget passes, or else acts on the comment at the cursor.
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage, Refusal, refuse } from '../../../../core/common/errors.ts';
import { truncate } from '../../../../core/common/words.ts';
import type { Review } from '../../../abridge/vscode/reviews/review.ts';
import type { Reviews } from '../../../abridge/vscode/reviews/reviews.ts';
import { fromUri } from '../../../abridge/vscode/workbench/documents.ts';
import { inertLabel } from '../../../abridge/vscode/workbench/inert.ts';
import { confirm, pickOne } from '../../../abridge/vscode/workbench/window.ts';
import { formatSuggestion } from '../../inline-place.ts';
import type { StoreSync } from '../marking.ts';
import type { CommentDraft, CommentDrafts, RestoredComment } from './drafts.ts';
import { findTopic } from './locations.ts';
import type { CommentThreads, ShownComment, ShownThread } from './threads.ts';

const objectWithKey = <T>(key: string): z.ZodType<T> =>
  z.custom<T>((value) => typeof value === 'object' && value !== null && key in value);
const viewSchema = objectWithKey<vscode.CommentThread>('collapsibleState');
const commentSchema = objectWithKey<ShownComment>('stored');
const restoredSchema = objectWithKey<RestoredComment>('draft');
const replySchema = z.object({ thread: viewSchema, text: z.string() });

const IN_EDITOR = { inEditor: true };

export class CommentCommands {
  constructor(
    private readonly reviews: Reviews,
    private readonly threads: CommentThreads,
    private readonly drafts: CommentDrafts,
    private readonly sync: StoreSync,
  ) {}

  async begin(active: vscode.TextEditor | undefined): Promise<void> {
    const review = this.reviews.current;
    const isOtherFile = active && review && !fromUri(active.document.uri);
    const editor = isOtherFile ? await this.threads.openForComment(review, active) : active;
    if (!editor || !fromUri(editor.document.uri)) refuse('Put the cursor on a row of a reading diff first.');
    // The editor starts no second thread on a row, and would only collapse the first.
    const row = editor.selection.end.line;
    const hanging = this.threads.listOnRow(editor.document, row).filter(({ view }) => view.range?.end.line === row);
    const existing = hanging.find(({ thread }) => thread.place.state !== 'outdated');
    if (existing) return this.askForReply(existing);
    await (hanging[0]
      ? this.askForComment(hanging[0].review, editor)
      : vscode.commands.executeCommand('workbench.action.addComment'));
  }

  /** Begins a comment that holds the selected lines, to be edited into what they should be. */
  async suggest(editor: vscode.TextEditor | undefined): Promise<void> {
    const address = editor && fromUri(editor.document.uri);
    if (!editor || !address) refuse('Put the cursor on a row of a reading diff first.');
    const review = await this.reviews.get(address.review);
    const topic = await findTopic(review, address, editor.selection);
    if (topic.lines?.side !== 'new')
      refuse('A suggestion replaces lines that are there after the change. Select some.');
    const code = topic.lines.anchor.lines.map((line) => line.replace(/\r$/, '')).join('\n');
    await this.drafts.beginWith(review, { topic, text: `${formatSuggestion(code)}\n` }, editor.document.uri);
  }

  /** Starts a thread, or adds to one. Returns the thread as it then stands. */
  async save(argument: unknown): Promise<Pick<ShownThread, 'review' | 'thread'> | undefined> {
    const { thread: view, text } = replySchema.parse(argument);
    // The editor would empty the box if a probe's command finished.
    if (this.drafts.receiveProbe(view)) return new Promise(() => undefined);
    const address = fromUri(view.uri);
    const shown = this.threads.findByView(view);
    if (!address || (shown && text.trim() === '')) return shown;
    const [review, draft] = await Promise.all([this.reviews.get(address.review), this.drafts.findByView(view)]);
    const id = await this.storeOrCopy(text, review, async () => {
      const topic = draft?.topic ?? shown?.thread.topic ?? (await findTopic(review, address, view.range));
      return storeComment(review, { topic, replyTo: shown?.thread.id }, text);
    });
    // The box closes last, so that the reader's next key finds the comment in the review.
    // Drawing the comment may have begun a draft, so it is looked up again.
    const finished = await this.drafts.findByView(view);
    if (finished) this.drafts.end(finished);
    else if (!shown) view.dispose();
    await focusEditor();
    const thread = review.state.threads.find((each) => each.id === id);
    return thread && { review, thread };
  }

  async reply(argument: unknown): Promise<void> {
    if (replySchema.safeParse(argument).success) {
      await this.save(argument);
      return;
    }
    const shown = await this.chooseThread();
    if (shown) await this.askForReply(shown);
  }

  /** Returns the thread whose button was pressed, or else the one at the cursor. */
  async chooseThread(argument?: unknown): Promise<ShownThread | undefined> {
    const view = viewSchema.safeParse(argument).data;
    if (view) return this.threads.findByView(view);
    const editor = vscode.window.activeTextEditor;
    const here = editor ? this.threads.listOnRow(editor.document, editor.selection.active.line) : [];
    if (here.length === 0) refuse('Put the cursor on a line that has a comment first.');
    return pickByBody(here, ({ thread }) => thread.comments[0]?.body ?? '');
  }

  async setResolved(argument: unknown, resolved: boolean): Promise<void> {
    const shown = await this.chooseThread(argument);
    if (!shown) return;
    await shown.review.store.resolve(shown.thread.id, resolved);
    await this.sync.reload(shown.review);
  }

  async edit(argument: unknown): Promise<void> {
    const comment = await this.chooseComment(argument);
    if (!comment) return;
    const { stored, parent } = comment;
    if (stored.author !== undefined || stored.isPosted)
      refuse('That comment is on GitHub, and can be changed only there.');
    if (stored.agent !== undefined) refuse("An agent's words cannot be edited. Reply to them, or delete them.");
    // The widget's own editor cannot be given the keyboard, so the palette uses an input box. That holds only one line.
    if (comment === argument || stored.body.includes('\n')) {
      const editing = { ...comment, mode: vscode.CommentMode.Editing };
      const isSame = (other: vscode.Comment): boolean => commentSchema.safeParse(other).data?.stored.id === stored.id;
      parent.comments = parent.comments.map((each) => (isSame(each) ? editing : each));
      return;
    }
    const body = await vscode.window.showInputBox({ title: 'Abridge: edit', value: stored.body, ignoreFocusOut: true });
    if (body !== undefined) await this.saveEdit({ ...comment, body });
  }

  async saveEdit(argument: unknown): Promise<void> {
    const restored = restoredSchema.safeParse(argument).data;
    if (restored) return this.saveRestored(restored);
    const comment = commentSchema.parse(argument);
    const text = readBody(comment);
    const shown = await this.chooseThread(comment.parent);
    if (!shown || text === comment.stored.body) return this.cancelEdit(comment);
    const { id, body: original } = comment.stored;
    await this.storeOrCopy(text, shown.review, () => shown.review.store.edit(shown.thread.id, id, text, original));
    this.threads.endEdit(comment);
    await focusEditor();
  }

  async cancelEdit(argument: unknown): Promise<void> {
    const draft = this.drafts.findByKey(restoredSchema.safeParse(argument).data?.draft ?? '');
    if (draft) this.drafts.end(draft);
    else this.threads.endEdit(commentSchema.parse(argument));
    await focusEditor();
  }

  async remove(argument: unknown): Promise<void> {
    const comment = await this.chooseComment(argument);
    const shown = comment && this.threads.findByView(comment.parent);
    if (!shown) return;
    if (comment.stored.author !== undefined) refuse('That comment is on GitHub, and can be deleted only there.');
    const { status } = shown.live;
    // The agent would still get the comment, and the buttons that stop it would vanish with the thread.
    if (status === 'waiting' || status === 'running')
      refuse('This comment is with an agent. Stop or withdraw it first.');
    if (status === 'ended') refuse("Dismiss the agent's notice first.");
    const { id, body } = comment.stored;
    if (!(await confirm('Delete this comment?', 'Delete', inertLabel(truncate(body, 200))))) return;
    await shown.review.store.remove(shown.thread.id, id, body);
    await this.sync.reload(shown.review);
    this.threads.endEdit(comment);
  }

  private async saveRestored(comment: RestoredComment): Promise<void> {
    const draft = this.drafts.findByKey(comment.draft);
    if (!draft) return;
    const review = await this.reviews.get(draft.review);
    await this.storeOrCopy(readBody(comment), review, () => storeComment(review, draft, readBody(comment)));
    this.drafts.end(draft);
    await focusEditor();
  }

  private async askForComment(review: Review, { document, selection }: vscode.TextEditor): Promise<void> {
    const address = fromUri(document.uri);
    const topic = address && (await findTopic(review, address, selection));
    const text = await vscode.window.showInputBox({ title: 'Abridge: comment', ignoreFocusOut: true });
    if (!topic || text === undefined) return;
    await this.storeOrCopy(text, review, () => storeComment(review, { topic }, text));
    await focusEditor();
  }

  private async askForReply({ review, thread }: ShownThread): Promise<void> {
    const text = await vscode.window.showInputBox({ title: 'Abridge: reply', ignoreFocusOut: true });
    if (text === undefined) return;
    await this.storeOrCopy(text, review, () => review.store.reply(thread.id, text, IN_EDITOR));
    await focusEditor();
  }

  /** The widget empties its box whatever happens, so text that cannot be stored goes to the clipboard. */
  private async storeOrCopy<T>(text: string, review: Review, store: () => Promise<T>): Promise<T> {
    const result = await store().catch(async (error: unknown) => {
      if (text.trim() === '') throw error;
      await vscode.env.clipboard.writeText(text);
      const message = `The comment could not be saved, so it is on the clipboard. ${errorMessage(error)}`;
      throw new Refusal('artifact_invalid', message);
    });
    await this.sync.reload(review);
    return result;
  }

  private async chooseComment(argument: unknown): Promise<ShownComment | undefined> {
    const given = commentSchema.safeParse(argument).data;
    if (given) return given;
    const comments = (await this.chooseThread())?.view.comments ?? [];
    const stored = comments.flatMap((each) => commentSchema.safeParse(each).data ?? []);
    return pickByBody(stored, (comment) => comment.stored.body);
  }
}

/** Returns the thread's id. */
async function storeComment(
  { store }: Review,
  { topic, replyTo }: Pick<CommentDraft, 'topic' | 'replyTo'>,
  typed: string,
): Promise<string> {
  // A probe pads an empty box with a space for a moment. That space is no part of what was typed.
  const text = typed.replace(/^ (?! )/, '');
  if (!replyTo) return store.openThread(topic, text, IN_EDITOR);
  await store.reply(replyTo, text, IN_EDITOR);
  return replyTo;
}

function readBody({ body }: vscode.Comment): string {
  return typeof body === 'string' ? body : body.value;
}

function pickByBody<T>(values: readonly T[], getBody: (value: T) => string): Promise<T | undefined> {
  return pickOne(values, { placeHolder: 'Which comment?' }, (value) => ({
    label: inertLabel(truncate(getBody(value).replace(/\s+/g, ' '), 100)),
  }));
}

async function focusEditor(): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
}
