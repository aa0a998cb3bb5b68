// Each takes what the comment widget passes, or else acts on the comment at the cursor.
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage, Refusal, refuse } from '../../../../core/common/errors.ts';
import { truncate } from '../../../../core/common/words.ts';
import { inertLabel } from '../../../abridge/vscode/inert.ts';
import type { Review } from '../../../abridge/vscode/review.ts';
import type { Reviews } from '../../../abridge/vscode/reviews.ts';
import { fromUri } from '../../../abridge/vscode/uris.ts';
import type { Sync } from '../sync.ts';
import type { Draft, Drafts, RestoredComment } from './drafts.ts';
import { openCaptured } from './elsewhere.ts';
import { pointedAt } from './pointing.ts';
import type { CommentThreads, Shown, ShownComment } from './threads.ts';

const having = <T>(key: string): z.ZodType<T> =>
  z.custom<T>((value) => typeof value === 'object' && value !== null && key in value);
const viewSchema = having<vscode.CommentThread>('collapsibleState');
const commentSchema = having<ShownComment>('stored');
const restoredSchema = having<RestoredComment>('draft');
const replySchema = z.object({ thread: viewSchema, text: z.string() });

const IN_EDITOR = { inEditor: true };

export class CommentCommands {
  constructor(
    private readonly reviews: Reviews,
    private readonly threads: CommentThreads,
    private readonly drafts: Drafts,
    private readonly sync: Sync,
  ) {}

  async begin(given: vscode.TextEditor | undefined): Promise<void> {
    const review = this.reviews.current;
    const editor =
      given && review && !fromUri(given.document.uri)
        ? await this.threads.untilCommentable(() => openCaptured(review, given))
        : given;
    if (!editor || !fromUri(editor.document.uri)) refuse('Put the cursor on a row of a reading diff first.');
    // The editor starts no second thread on a row, and would only collapse the first.
    const { end } = editor.selection;
    const taken = this.threads.at(editor, end.line).find(({ view }) => view.range?.end.line === end.line);
    await (taken ? this.replyIn(taken) : vscode.commands.executeCommand('workbench.action.addComment'));
  }

  /** Starts a thread, or adds to one. Returns the thread as it then stands. */
  async save(argument: unknown): Promise<Pick<Shown, 'review' | 'thread'> | undefined> {
    const { thread: view, text } = replySchema.parse(argument);
    if (this.drafts.takeForShow(view)) return new Promise(() => undefined);
    const [address, shown] = [fromUri(view.uri), this.threads.behind(view)];
    if (!address || (shown && text.trim() === '')) return shown;
    const [review, draft] = await Promise.all([this.reviews.get(address.review), this.drafts.in(view)]);
    const id = await this.keeping(text, review, async () => {
      const { notebook } = review;
      const topic =
        draft?.topic ?? shown?.thread.topic ?? (await notebook.topicFor(pointedAt(review, address, view.range)));
      return write(review, { topic, replyTo: shown?.thread.id }, text);
    });
    // The box closes last, so that the reader's next key finds the comment in the review. Drawing it may begin a draft.
    const finished = await this.drafts.in(view);
    if (finished) this.drafts.end(finished);
    else if (!shown) view.dispose();
    await backToText();
    const thread = review.state.threads.find((each) => each.id === id);
    return thread && { review, thread };
  }

  async reply(argument: unknown): Promise<void> {
    if (replySchema.safeParse(argument).success) return void (await this.save(argument));
    const shown = await this.shownFor(undefined);
    if (shown) await this.replyIn(shown);
  }

  /** The thread whose button was pressed, or else the one at the cursor. */
  threadFor(argument: unknown): Promise<Shown | undefined> {
    return this.shownFor(viewSchema.safeParse(argument).data);
  }

  async setResolved(argument: unknown, resolved: boolean): Promise<void> {
    const shown = await this.threadFor(argument);
    if (!shown) return;
    await shown.review.notebook.resolve(shown.thread.id, resolved);
    await this.sync.now(shown.review);
  }

  async edit(argument: unknown): Promise<void> {
    const comment = await this.commentFor(argument);
    if (!comment) return;
    if (comment.stored.agent !== undefined) refuse("An agent's words cannot be edited. Reply to them, or delete them.");
    // The widget's own editor cannot be given the keyboard, and a box holds one line.
    if (comment === argument || comment.stored.body.includes('\n')) {
      return replace(comment, { ...comment, mode: vscode.CommentMode.Editing });
    }
    const body = await vscode.window.showInputBox({
      title: 'Abridge: edit',
      value: comment.stored.body,
      ignoreFocusOut: true,
    });
    if (body !== undefined) await this.saveEdit({ ...comment, body });
  }

  async saveEdit(argument: unknown): Promise<void> {
    const restored = restoredSchema.safeParse(argument).data;
    if (restored) return this.saveRestored(restored);
    const comment = commentSchema.parse(argument);
    const text = textOf(comment);
    const shown = await this.shownFor(comment.parent);
    if (!shown || text === comment.stored.body) return this.cancelEdit(comment);
    const { id, body: was } = comment.stored;
    await this.keeping(text, shown.review, () => shown.review.notebook.edit(shown.thread.id, id, text, was));
    this.threads.endEdit(comment);
    await backToText();
  }

  async cancelEdit(argument: unknown): Promise<void> {
    const draft = this.drafts.named(restoredSchema.safeParse(argument).data?.draft ?? '');
    if (draft) this.drafts.end(draft);
    else this.threads.endEdit(commentSchema.parse(argument));
    await backToText();
  }

  async remove(argument: unknown): Promise<void> {
    const comment = await this.commentFor(argument);
    const shown = comment && this.threads.behind(comment.parent);
    // Its words would still go, and the buttons that stop them would vanish with the thread.
    if (shown?.live.standing === 'waiting' || shown?.live.standing === 'running')
      refuse('This comment is with an agent. Stop or withdraw it first.');
    if (shown?.live.standing === 'ended') refuse("Dismiss the agent's notice first.");
    const detail = inertLabel(truncate(comment?.stored.body ?? '', 200));
    if (!shown || !(await vscode.window.showWarningMessage('Delete this comment?', { modal: true, detail }, 'Delete')))
      return;
    await shown.review.notebook.remove(shown.thread.id, comment.stored.id, comment.stored.body);
    await this.sync.now(shown.review);
    this.threads.endEdit(comment);
  }

  private async saveRestored(comment: RestoredComment): Promise<void> {
    const draft = this.drafts.named(comment.draft);
    if (!draft) return;
    const review = await this.reviews.get(draft.review);
    await this.keeping(textOf(comment), review, () => write(review, draft, textOf(comment)));
    this.drafts.end(draft);
    await backToText();
  }

  private async replyIn({ review, thread }: Shown): Promise<void> {
    const text = await vscode.window.showInputBox({ title: 'Abridge: reply', ignoreFocusOut: true });
    if (text === undefined) return;
    await this.keeping(text, review, () => review.notebook.reply(thread.id, text, IN_EDITOR));
    await backToText();
  }

  /** The widget empties its box whatever happens, so words that cannot be stored go to the clipboard. */
  private async keeping<T>(text: string, review: Review, store: () => Promise<T>): Promise<T> {
    const written = await store().catch(async (error: unknown) => {
      if (text.trim() === '') throw error;
      await vscode.env.clipboard.writeText(text);
      throw new Refusal(
        'artifact_invalid',
        `The comment could not be saved, so it is on the clipboard. ${errorMessage(error)}`,
      );
    });
    await this.sync.now(review);
    return written;
  }

  private async shownFor(view: vscode.CommentThread | undefined): Promise<Shown | undefined> {
    if (view) return this.threads.behind(view);
    const editor = vscode.window.activeTextEditor;
    const here = editor ? this.threads.at(editor) : [];
    if (here.length === 0) throw new Refusal('invalid_request', 'Put the cursor on a line that has a comment first.');
    return pickOne(here, ({ thread }) => thread.comments[0]?.body ?? '');
  }

  private async commentFor(argument: unknown): Promise<ShownComment | undefined> {
    const given = commentSchema.safeParse(argument).data;
    const comments = given ? [given] : (await this.shownFor(undefined))?.view.comments;
    return pickOne(
      comments?.flatMap((each) => commentSchema.safeParse(each).data ?? []) ?? [],
      ({ stored }) => stored.body,
    );
  }
}

/** Returns the thread's id. A box is padded with a space for a moment, which is no part of what was typed. */
async function write(
  { notebook }: Review,
  { topic, replyTo }: Pick<Draft, 'topic' | 'replyTo'>,
  typed: string,
): Promise<string> {
  const text = typed.replace(/^ (?! )/, '');
  return replyTo
    ? notebook.reply(replyTo, text, IN_EDITOR).then(() => replyTo)
    : notebook.commentOn(topic, text, IN_EDITOR);
}

function textOf({ body }: vscode.Comment): string {
  return typeof body === 'string' ? body : body.value;
}

function replace({ parent, stored }: ShownComment, next: ShownComment): void {
  parent.comments = parent.comments.map((each) =>
    commentSchema.safeParse(each).data?.stored.id === stored.id ? next : each,
  );
}

async function pickOne<T>(choices: readonly T[], labelOf: (choice: T) => string): Promise<T | undefined> {
  if (choices.length < 2) return choices[0];
  const items = choices.map((choice) => ({
    label: inertLabel(truncate(labelOf(choice).replace(/\s+/g, ' '), 100)),
    choice,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which comment?' }))?.choice;
}

async function backToText(): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
}
