import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { errorMessage, refuse } from '../../../core/common/errors.ts';
import { pickLimits } from '../../../platform/llm/conversation/limits.ts';
import { createBookmark, reopen } from '../../abridge/abridge.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import { toReviewKey } from '../../abridge/vscode/reviews/reviews.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { confirm, setContextKeys } from '../../abridge/vscode/workbench/window.ts';
import type { ModelAccount } from '../../reading/model-account.ts';
import type { Reading } from '../../reading/reading.ts';
import { buildForecast } from '../forecast.ts';
import { prepareRefinement } from '../prepare.ts';
import { refine } from '../refine.ts';
import { listRuns } from '../runs.ts';
import type { ModelAccess } from './access.ts';
import { ensureModel, type ChosenModel } from './choose.ts';
import { readModelSettings, readNeverSend } from './settings.ts';

export interface RefineChoices {
  readonly question?: string;
  readonly resume?: boolean;
}

interface ActiveRun {
  readonly key: string;
  readonly controller: AbortController;
  /** Undefined while the run is being prepared. */
  account?: ModelAccount;
}

/** Runs one refinement at a time, and holds each result back until the reader asks for it. */
export class Refiner {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly ended = new vscode.EventEmitter<{ review: Review; result: Reading }>();
  /** By review key, the refined reading that is not being shown. */
  private readonly pendingResults = new Map<string, Reading>();
  private active: ActiveRun | undefined;
  private lastRun: Promise<unknown> = Promise.resolve();

  readonly onDidChange = this.changed.event;
  readonly onDidEnd = this.ended.event;

  constructor(
    private readonly services: SharedServices,
    private readonly access: ModelAccess,
  ) {
    this.onDidChange(() => setContextKeys({ refining: !!this.active }));
    // Whenever a local reading replaces a refined one, the reader can go back to the refined one.
    services.reviews.onDidReplace(({ before, after }) => {
      if (before.reading.receipt.model && !after.reading.receipt.model && !this.findPendingResult(after))
        this.holdResult(after, before.reading);
    });
    services.reviews.onDidRestore((review) => {
      this.holdUnfinished(review).catch((error: unknown) => services.log.warn(errorMessage(error)));
    });
  }

  findActiveRun({ key }: Review): ActiveRun | undefined {
    return this.active?.key === key ? this.active : undefined;
  }

  findPendingResult({ key }: Review): Reading | undefined {
    return this.pendingResults.get(key);
  }

  async waitUntilIdle(): Promise<void> {
    while (this.active) await Promise.all([this.lastRun, setImmediate()]);
  }

  /** Resolves to false if the user backed out before anything was sent. */
  async refine(review: Review, choices: RefineChoices = {}): Promise<boolean> {
    if (this.findActiveRun(review)) refuse('This change is being refined. Wait, or cancel that run.');
    const model = await ensureModel(this.access, review.folder, this.services.hosts.for(review.folder));
    if (!model || (this.active && !(await confirmCancellingOther()))) return false;
    this.cancel();
    const active = { key: review.key, controller: new AbortController() };
    const { signal } = active.controller;
    this.active = active;
    this.changed.fire();
    // It waits for the run before, so that it can reuse what that one finished.
    const work = this.lastRun.then(() =>
      vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Abridge: refining' }, () =>
        this.run(review, model, choices, active),
      ),
    );
    this.lastRun = work.catch(() => undefined);
    try {
      const result = await work;
      if (result) this.holdResult(review, result);
      if (result && !signal.aborted) this.ended.fire({ review, result });
      return !!result;
    } catch (error) {
      if (signal.aborted) return true;
      throw error;
    } finally {
      if (this.active === active) this.active = undefined;
      this.changed.fire();
    }
  }

  cancel(): void {
    this.active?.controller.abort();
    this.changed.fire();
  }

  /** Resolves once the active run has stored what it had. */
  async stop(): Promise<void> {
    this.active?.controller.abort();
    await this.lastRun;
  }

  async showRefined({ key }: Review): Promise<void> {
    const review = await this.services.reviews.get(key);
    const result = this.pendingResults.get(key);
    if (!result) refuse('There is no refined reading to show. Run "Abridge: Refine with Model".');
    // The settings may have changed since, but the depth stays the one that the model planned for.
    const inForce = { ...review.reading.receipt.settings, depth: result.receipt.settings.depth };
    const reading = isDeepStrictEqual(inForce, result.receipt.settings)
      ? result
      : await reopen({ ...createBookmark(result), settings: { inForce } }, this.services.hosts.for(review.folder));
    this.pendingResults.delete(key);
    await this.show(review, reading);
  }

  async showLocal(review: Review): Promise<void> {
    await this.show(review, await this.loadLocalReading(review));
  }

  /** A pending result is dropped, or the panel would describe it and not this run. It stays in the store. */
  async showEarlier(reading: Reading): Promise<void> {
    const { reviews, editors } = this.services;
    const key = toReviewKey(reading);
    this.pendingResults.delete(key);
    const review = reviews.findLoaded(key);
    await editors.reveal(await (review ? editors.replace(review, reading) : reviews.add(reading, null)));
    this.changed.fire();
  }

  private async run(
    review: Review,
    { facts, connect }: ChosenModel,
    { question, resume = false }: RefineChoices,
    active: ActiveRun,
  ): Promise<Reading | undefined> {
    const began = performance.now();
    const host = { ...this.services.hosts.for(review.folder), signal: active.controller.signal };
    const settings = readModelSettings();
    const neverSend = readNeverSend(review.folder);
    const request = {
      backend: facts,
      limits: pickLimits(settings),
      question,
      neverSend,
      reuse: settings.cache,
      resume,
    };
    const prepared = await prepareRefinement(await this.loadLocalReading(review), request, host);
    const forecast = buildForecast(prepared);
    const preparingMs = performance.now() - began;
    host.signal.throwIfAborted();
    if (forecast.calls > 0 && !(await this.access.confirmRefining(prepared.local.capture, forecast))) return undefined;

    // The time that the reader takes to agree does not count against the budget.
    const started = performance.now() - preparingMs;
    const onAccount = (account = active.account): void => {
      const seconds = prepared.carried.seconds + (performance.now() - started) / 1000;
      if (account)
        active.account = { ...account, budget: { ...account.budget, spent: { ...account.budget.spent, seconds } } };
      this.changed.fire();
    };
    const clock = setInterval(() => onAccount(), 1000);
    const { maxQuietSeconds: quietSeconds, parallel } = settings;
    const refining = refine(prepared, { connect, quietSeconds, parallel, started, onAccount }, host);
    return refining.finally(() => clearInterval(clock));
  }

  /** A reload ends a run, so its review comes back with the offer to resume it. */
  private async holdUnfinished(review: Review): Promise<void> {
    const { reading, folder } = review;
    if (reading.receipt.model) return;
    const host = this.services.hosts.for(folder);
    const latest = (await listRuns(folder, host)).runs.find(({ snapshot }) => snapshot === reading.capture.snapshot.id);
    if (!latest || latest.state === 'complete') return;
    const result = await reopen({ ...createBookmark(reading), run: latest.id }, host);
    if (!this.findActiveRun(review) && !this.findPendingResult(review)) this.holdResult(review, result);
    this.changed.fire();
  }

  private async loadLocalReading({ reading, folder }: Review): Promise<Reading> {
    const { run, proposal, ...local } = createBookmark(reading);
    return run || proposal ? reopen(local, this.services.hosts.for(folder)) : reading;
  }

  private holdResult({ key }: Review, result: Reading): void {
    for (const other of this.pendingResults.keys()) {
      if (!this.services.reviews.findLoaded(other)) this.pendingResults.delete(other);
    }
    this.pendingResults.set(key, result);
  }

  private async show(review: Review, reading: Reading): Promise<void> {
    const { reviews, editors } = this.services;
    await editors.replace(review, reading);
    this.changed.fire();
    await editors.reveal(await reviews.get(review.key));
  }
}

function confirmCancellingOther(): Promise<boolean> {
  const detail = 'Its finished plans are kept, and it can be resumed.';
  return confirm('Another change is being refined. Cancel that run?', 'Cancel That Run', detail);
}
