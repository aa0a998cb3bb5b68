import * as vscode from 'vscode';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import type { Depth } from '../../../core/fold/settings.ts';
import type { Progress, Stage } from '../../reading/host.ts';
import type { Reading } from '../../reading/reading.ts';
import { stoppedReceipt, type StoppedReceipt } from '../../reading/receipt.ts';
import { recordLook } from '../../review/visits.ts';
import { anchorOf, nextUnread } from '../../review/vscode/stops.ts';
import type { GitSelection, PatchSelection, Scope } from '../../snapshot/selection.ts';
import { abridge } from '../abridge.ts';
import type { Editors } from './document/editors.ts';
import type { Hosts } from './hosts.ts';
import { PANEL_VIEW, TREE_VIEW } from './ids.ts';
import { Preview } from './preview.ts';
import type { Review } from './review.ts';
import { keyOf, type Reviews } from './reviews.ts';
import { configuredSettings } from './settings.ts';

/** Opening a webview competes with the run for the processor, so only a slow run opens the panel before its text. */
const MS_BEFORE_SHOWING_PROGRESS = 2500;
const WAITING_FOR_COMMENT = { stage: 'wait', message: 'Waiting for your comment to be saved' } as const;

interface GitRequest {
  readonly folder: string;
  readonly selection: GitSelection;
}

export type RunRequest = GitRequest | { readonly folder: null; readonly selection: PatchSelection };

export interface RunOptions {
  /** In place of the setting. */
  readonly depth?: Depth;
  /** In place of opening at the first unread hunk. */
  readonly open?: (review: Review) => Promise<void>;
}

export interface BranchRequest {
  readonly folder: string;
  readonly selection: Extract<GitSelection, { kind: 'branch' }>;
}

export interface StageRecord {
  readonly stage: Stage | 'wait';
  readonly message: string;
  readonly startedAt: number;
  readonly endedAt?: number;
}

/** The latest run. It is still going while it has neither a review nor a stopped receipt. */
export interface Run {
  readonly request: RunRequest;
  readonly stages: readonly StageRecord[];
  readonly scope?: Scope;
  /** Set while the folded reading waits for a comment to be saved. It ends the wait. */
  readonly goOn?: () => void;
  readonly review?: Review;
  readonly stopped?: StoppedReceipt;
}

/** Runs one request at a time: a new one cancels the one before. */
export class Runner implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly read = new vscode.EventEmitter<Review>();
  private readonly following: vscode.Disposable;
  private controller: AbortController | undefined;
  private latest: Run | undefined;

  readonly onDidChange = this.changed.event;
  /** A run's reading is on show. */
  readonly onDidRead = this.read.event;

  constructor(
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly log: vscode.LogOutputChannel,
  ) {
    // A finished run is no longer news once the reader turns to anything but its result.
    this.following = reviews.onDidVisit(() => {
      if (this.controller || (this.latest && this.latest.review === reviews.current)) return;
      this.latest = undefined;
      this.changed.fire();
    });
  }

  get current(): Run | undefined {
    return this.latest;
  }

  async run(request: RunRequest, { depth, open }: RunOptions = {}): Promise<void> {
    this.cancel();
    const controller = (this.controller = new AbortController());
    const started = performance.now();
    let run: Run = { request, stages: [] };
    const update = (changes: Partial<Run>): void => {
      run = { ...run, ...changes };
      if (this.controller !== controller) return;
      this.latest = run;
      this.changed.fire();
    };
    update({});
    let place: 'first unread' | 'as it was' | 'reading it' = 'as it was';
    const selection = request.folder === null ? null : request.selection;
    const preview = new Preview(this.reviews, this.editors, selection);
    void reveal(TREE_VIEW);
    const slowRun = setTimeout(() => void reveal(PANEL_VIEW), MS_BEFORE_SHOWING_PROGRESS);
    try {
      const onProgress = (progress: Progress): void =>
        update({ stages: advance(run.stages, progress), scope: progress.scope ?? run.scope });
      const onUnfolded = (unfolded: Reading): void => {
        if (!controller.signal.aborted) preview.begin(unfolded);
      };
      const host = {
        ...this.hosts.for(request.folder),
        signal: controller.signal,
        onProgress,
        ...(!open && { onUnfolded }),
      };
      const { inForce, own: ownSettings } = configuredSettings(request.folder);
      const settings = { ...inForce, depth: depth ?? inForce.depth };
      const reading = await vscode.window.withProgress({ location: { viewId: TREE_VIEW } }, () =>
        abridge({ folder: request.folder ?? '', selection: request.selection, settings, ownSettings }, host),
      );
      await preview.untilCommentSaved(controller.signal, (goOn) =>
        update({ goOn, stages: advance(run.stages, WAITING_FOR_COMMENT) }),
      );
      const previewed = await preview.end();
      if (previewed) place = this.editors.isUntouched(previewed) ? 'first unread' : 'reading it';
      else if (!this.reviews.hasTab(keyOf(reading))) place = 'first unread';
      const review = await (previewed
        ? this.editors.replace(previewed, reading)
        : this.reviews.add(reading, selection));
      update({ review, stages: advance(run.stages) });
    } catch (error) {
      const { aborted } = controller.signal;
      if (!aborted && !(error instanceof Refusal)) this.log.error(error instanceof Error ? error : String(error));
      update({ stopped: stoppedReceipt(error, aborted, performance.now() - started) });
    } finally {
      clearTimeout(slowRun);
      void preview.end();
      if (this.controller === controller) this.controller = undefined;
    }
    const { review } = run;
    if (review && place !== 'reading it') await (open ? open(review) : this.show(review, place === 'first unread'));
    if (!controller.signal.aborted) await reveal(PANEL_VIEW);
    if (!review) return;
    this.read.fire(review);
    await recordLook(review.reading, 'editor', this.hosts.for(request.folder)).catch((error: unknown) =>
      this.log.warn(errorMessage(error)),
    );
  }

  cancel(): void {
    this.controller?.abort();
  }

  /** What the panel is showing, if that came from git. */
  lastRequest(): (GitRequest & { readonly scope: Scope | undefined }) | undefined {
    const review = this.latest ? this.latest.review : this.reviews.current;
    const { folder, selection } = review ?? this.latest?.request ?? {};
    return folder && selection ? { folder, selection, scope: review?.reading.capture.scope } : undefined;
  }

  /** The same, if it is a branch and so has a base to change. */
  lastBranchRequest(): BranchRequest | undefined {
    const last = this.lastRequest();
    if (!last || (last.scope && last.scope.kind !== 'branch')) return undefined;
    const { folder, selection, scope } = last;
    if (selection.kind === 'branch')
      return { folder, selection: { ...selection, name: scope?.branch ?? selection.name } };
    if (selection.kind !== 'revision' || !scope) return undefined;
    return { folder, selection: { kind: 'branch', name: scope.branch ?? selection.spec, filter: selection.filter } };
  }

  dispose(): void {
    this.cancel();
    this.following.dispose();
    this.changed.dispose();
    this.read.dispose();
  }

  private async show(review: Review, isNew: boolean): Promise<void> {
    if (review.abridged.files.length === 0) return;
    const unread = isNew ? nextUnread(review) : undefined;
    // While nothing is read, the scope above the first hunk stays in view.
    await this.editors.show(review, unread && anchorOf(unread), {
      rowsAbove: review.state.read.size === 0 ? Infinity : undefined,
      atTop: true,
    });
  }
}

async function reveal(view: string): Promise<void> {
  await Promise.allSettled([vscode.commands.executeCommand(`${view}.focus`, { preserveFocus: true })]);
}

/** Ends the open stage, unless `progress` only moves it on. */
function advance(stages: readonly StageRecord[], progress?: Pick<StageRecord, 'stage' | 'message'>): StageRecord[] {
  const [earlier, last] = [stages.slice(0, -1), stages.at(-1)];
  if (last && last.stage === progress?.stage) return [...earlier, { ...last, message: progress.message }];
  const now = performance.now();
  const ended = last ? [{ ...last, message: last.message.replace(/: .*/, ''), endedAt: now }] : [];
  return [
    ...earlier,
    ...ended,
    ...(progress ? [{ stage: progress.stage, message: progress.message, startedAt: now }] : []),
  ];
}
