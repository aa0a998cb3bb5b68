import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { errorMessage, Refusal } from '../../../../core/common/errors.ts';
import { shortenIds } from '../../../../core/common/words.ts';
import { MIN_SLOW_LINES } from '../../../reading/folding.ts';
import type { Host, Progress, Stage } from '../../../reading/host.ts';
import type { Reading } from '../../../reading/reading.ts';
import { stoppedReceipt, type StoppedReceipt } from '../../../reading/receipt.ts';
import { recordVisit } from '../../../review/visits.ts';
import { hasUnsavedComment, isWritingComment } from '../../../review/vscode/comments/boxes.ts';
import type { CaptureScope, GitSelection, PatchSelection } from '../../../snapshot/selection.ts';
import { abridge } from '../../abridge.ts';
import { TREE_VIEW } from '../ids.ts';
import { closeTabs, isReadingUri } from '../workbench/documents.ts';
import { onDidWork } from '../workbench/events.ts';
import type { Hosts } from '../workbench/git.ts';
import { inertLabel } from '../workbench/inert.ts';
import { readFoldSettings } from '../workbench/settings.ts';
import { confirm, setContextKeys, showError } from '../workbench/window.ts';
import type { Editors } from './editors.ts';
import { chooseRepository } from './repository.ts';
import { toAnchor, type Review } from './review.ts';
import { toReviewKey, type Reviews } from './reviews.ts';

const CHECK_COMMENT_EVERY_MS = 250;
const WAITING_FOR_COMMENT = { stage: 'wait', message: 'Waiting for your comment to be saved' } as const;

interface GitRequest<Selection = GitSelection> {
  readonly folder: string;
  readonly selection: Selection;
}

type RunRequest = GitRequest | { readonly folder: null; readonly selection: PatchSelection };

interface RunOptions {
  /** The review whose depth and tab it takes over. */
  readonly replaces?: Review;
  /** Opens the result. By default it opens at the first unread hunk. */
  readonly open?: (review: Review, preserveFocus: boolean) => Promise<void>;
}

interface StageRecord {
  readonly stage: Stage | 'wait';
  readonly message: string;
  readonly startedAt: number;
  readonly endedAt?: number;
}

/** A run is active while it has neither a review nor a stopped receipt. */
export interface AbridgeRun {
  readonly request: RunRequest;
  readonly stages: readonly StageRecord[];
  readonly scope?: CaptureScope;
  /** Set while the folded reading waits for a comment to be saved. */
  readonly stopWaiting?: () => void;
  readonly review?: Review;
  readonly stopped?: StoppedReceipt;
}

/** Abridges one change at a time: a new request cancels the one before. */
export class Runner implements vscode.Disposable {
  /** The latest run, until the reader turns to another review. */
  current: AbridgeRun | undefined;
  private controller: AbortController | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly shown = new vscode.EventEmitter<Review>();

  readonly onDidChange = this.changed.event;
  readonly onDidShowResult = this.shown.event;

  constructor(
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly log: vscode.LogOutputChannel,
  ) {
    reviews.onDidClose(() => {
      this.cancel();
      this.current = undefined;
      setContextKeys({ hasRun: false });
    });
    reviews.onDidEnter(() => {
      setContextKeys({ hasRun: true });
      if (this.controller || (this.current && this.current.review === reviews.current)) return;
      this.current = undefined;
      this.changed.fire();
    });
  }

  /** The review that the panel describes. There is none while a run is active, or after one has failed. */
  get panelReview(): Review | undefined {
    return this.current ? this.current.review : this.reviews.current;
  }

  /** Returns the current review. If there is none, it abridges the branch first. */
  async ensureReview(): Promise<Review | undefined> {
    if (!this.reviews.current) await this.runInRepository({ kind: 'branch' });
    return this.reviews.current;
  }

  async runInRepository(selection: GitSelection, commandArgument?: unknown): Promise<void> {
    const folder = await chooseRepository(this.reviews, commandArgument);
    if (folder) await this.run({ folder, selection });
  }

  async run(request: RunRequest, { replaces, open }: RunOptions = {}): Promise<void> {
    const leavesComment = !!replaces && hasUnsavedComment(replaces);
    if (leavesComment) {
      const detail = 'Save it first, and it will follow its lines.';
      if (!(await confirm('A comment is not saved yet.', 'Go On Without It', detail))) return;
    }
    this.cancel();
    const controller = new AbortController();
    this.controller = controller;
    const { signal } = controller;
    const started = performance.now();
    let run: AbridgeRun = { request, stages: [] };
    const update = (changes: Partial<AbridgeRun>): void => {
      run = { ...run, ...changes };
      if (this.controller !== controller) return;
      this.current = run;
      this.changed.fire();
    };
    update({});
    let isNew = false;
    let isBeingRead = false;
    let isElsewhere = false;
    const watching = onDidWork((uri) => (isElsewhere = !(uri && replaces && isReadingUri(uri, replaces.key))));
    const selection = request.folder === null ? null : request.selection;
    let preview: Promise<Review | undefined> | undefined;
    setContextKeys({ hasRun: true, running: true });
    void vscode.commands.executeCommand(`${TREE_VIEW}.focus`, { preserveFocus: true });
    try {
      const onProgress = (progress: Progress): void =>
        update({ stages: advanceStages(run.stages, progress), scope: progress.scope ?? run.scope });
      const onUnfolded = (unfolded: Reading): void => {
        // A tab that holds the same change stays as it is.
        if (signal.aborted || this.reviews.hasTab(toReviewKey(unfolded))) return;
        // What fails here fails for the finished reading too, and is reported there.
        preview = this.reviews.add(unfolded, selection).catch(() => undefined);
      };
      const host: Host = { ...this.hosts.for(request.folder), signal, onProgress, ...(!open && { onUnfolded }) };
      const { inForce, own: ownSettings } = readFoldSettings(request.folder);
      const settings = { ...inForce, depth: replaces?.reading.receipt.settings.depth ?? inForce.depth };
      const reading = await vscode.window.withProgress({ location: { viewId: TREE_VIEW } }, () =>
        abridge({ folder: request.folder ?? '', selection: request.selection, settings, ownSettings }, host),
      );
      const wasPreviewed = !!(await preview);
      const key = toReviewKey(reading);
      const earlier = this.reviews.findLoaded(key);
      const onWait = (stopWaiting: () => void): void =>
        update({ stopWaiting, stages: advanceStages(run.stages, WAITING_FOR_COMMENT) });
      if (earlier?.isUnfolded && !leavesComment) await this.waitForComment(earlier, signal, onWait);
      isNew = !this.reviews.hasTab(key);
      const review = await (earlier
        ? this.editors.replace(earlier, reading, selection)
        : this.reviews.add(reading, selection));
      isBeingRead = wasPreviewed && this.reviews.hasTab(key);
      update({ review, stages: advanceStages(run.stages) });
    } catch (error) {
      if (!signal.aborted && !(error instanceof Refusal))
        this.log.error(error instanceof Error ? error : String(error));
      update({ stopped: stoppedReceipt(error, signal.aborted, performance.now() - started) });
    } finally {
      watching.dispose();
      if (this.controller === controller) this.controller = undefined;
      setContextKeys({ running: !!this.controller });
    }
    const { review } = run;
    if (!review) return;
    const present = async (result: Review, preserveFocus = false): Promise<void> => {
      if (!isBeingRead) await (open ? open(result, preserveFocus) : this.show(result, isNew, preserveFocus));
      if (replaces && replaces.key !== result.key) await closeTabs(replaces.key);
      // Closing a tab may have brought another review to the front.
      if (replaces && !signal.aborted) this.reviews.switchTo(result);
    };
    // After a long wait the user may be typing in a terminal or a chat, which the editor does not report.
    const isSlow = review.abridged.diff.lines.length >= MIN_SLOW_LINES;
    if (isElsewhere && !isBeingRead && review.abridged.files.length > 0) this.offer(review, present).catch(showError);
    else await present(review, isSlow);
    this.shown.fire(review);
    await recordVisit(review.reading, 'editor', this.hosts.for(request.folder)).catch((error: unknown) =>
      this.log.warn(errorMessage(error)),
    );
  }

  cancel(): void {
    this.controller?.abort();
  }

  dispose(): void {
    this.cancel();
  }

  /** Returns the request for what the panel shows, if that came from git. */
  lastRequest(): (GitRequest & { readonly scope: CaptureScope | undefined }) | undefined {
    const review = this.panelReview;
    const { folder, selection } = review ?? this.current?.request ?? {};
    return folder && selection ? { folder, selection, scope: review?.reading.capture.scope } : undefined;
  }

  /** Returns that request if it is for a branch, and so has a base to change. */
  lastBranchRequest(): GitRequest<Extract<GitSelection, { kind: 'branch' }>> | undefined {
    const last = this.lastRequest();
    if (!last || (last.scope && last.scope.kind !== 'branch')) return undefined;
    const { folder, selection, scope } = last;
    if (selection.kind === 'branch')
      return { folder, selection: { ...selection, name: scope?.branch ?? selection.name } };
    if (selection.kind !== 'revision' || !scope) return undefined;
    return { folder, selection: { kind: 'branch', name: scope.branch ?? selection.spec, filter: selection.filter } };
  }

  /** A review that already had a tab keeps its cursor. */
  private async show(review: Review, isNew: boolean, preserveFocus: boolean): Promise<void> {
    if (review.abridged.files.length === 0 && !review.reading.capture.scope.filter) return;
    const startsAtOverview = review.hasOverview && review.state.read.size === 0;
    const unread = isNew && !startsAtOverview ? review.findNextUnread() : undefined;
    // While nothing is read, the scope above the first hunk stays in view.
    const rowsAbove = review.state.read.size === 0 ? Infinity : undefined;
    await this.editors.show(review, unread && toAnchor(unread), { rowsAbove, atTop: true, preserveFocus });
  }

  /** Taking the keyboard from someone who is typing would turn their letters into commands, and mark hunks as read. */
  private async offer(review: Review, present: (review: Review) => Promise<void>): Promise<void> {
    if (this.editors.findEditor(review)) return;
    const { key, reading } = review;
    const message = inertLabel(`${shortenIds(reading.capture.scope.title)} is ready to read.`);
    if (await vscode.window.showInformationMessage(message, 'Open')) await present(await this.reviews.get(key));
  }

  /** New text would move under a comment that is being written, so folding waits for it. */
  private async waitForComment(
    review: Review,
    signal: AbortSignal,
    onWait: (stopWaiting: () => void) => void,
  ): Promise<void> {
    let isReleased = false;
    const mustWait = (): boolean =>
      !isReleased && this.reviews.hasTab(review.key) && isWritingComment(this.reviews.findLoaded(review.key) ?? review);
    if (mustWait()) onWait(() => (isReleased = true));
    while (mustWait()) await delay(CHECK_COMMENT_EVERY_MS, undefined, { signal });
  }
}

/** Ends the open stage and begins the next. Progress within the open stage only changes its message. */
function advanceStages(stages: readonly StageRecord[], next?: Pick<StageRecord, 'stage' | 'message'>): StageRecord[] {
  const last = stages.at(-1);
  if (last && last.stage === next?.stage) return stages.with(-1, { ...last, message: next.message });
  const now = performance.now();
  const ended = last ? stages.with(-1, { ...last, message: last.message.replace(/: .*/, ''), endedAt: now }) : [];
  return next ? [...ended, { stage: next.stage, message: next.message, startedAt: now }] : ended;
}
