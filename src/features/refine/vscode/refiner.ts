import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { Refusal } from '../../../core/common/errors.ts';
import { limitsIn } from '../../../platform/llm/conversation/limits.ts';
import { bookmarkOf, reopen } from '../../abridge/abridge.ts';
import type { Editors } from '../../abridge/vscode/document/editors.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import { keyOf, type Reviews } from '../../abridge/vscode/reviews.ts';
import type { ModelAccount } from '../../reading/model-account.ts';
import type { Reading } from '../../reading/reading.ts';
import { forecastOf } from '../forecast.ts';
import { prepareRefinement } from '../prepare.ts';
import { refine } from '../refine.ts';
import type { ModelAccess } from './access.ts';
import { configuredModel, type ChosenModel } from './choose.ts';
import { modelSettings, neverSent } from './settings.ts';

export interface RefineOptions {
  readonly question?: string;
  readonly resume?: boolean;
}

/** A run that has not ended. It has no account while it is being prepared. */
export interface Going {
  readonly key: string;
  readonly controller: AbortController;
  account?: ModelAccount;
}

/** Runs one refinement at a time, and holds each result back until the reader asks for it. */
export class Refiner implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly ended = new vscode.EventEmitter<{ review: Review; result: Reading }>();
  /** By review, the refined reading that is not on show. */
  private readonly results = new Map<string, Reading>();
  private readonly following: vscode.Disposable;
  private going: Going | undefined;
  private settled: Promise<unknown> = Promise.resolve();

  readonly onDidChange = this.changed.event;
  readonly onDidEnd = this.ended.event;

  constructor(
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
    private readonly editors: Editors,
    private readonly access: ModelAccess,
  ) {
    // However a refined reading gives way to a local one, the reader can go back to it.
    this.following = reviews.onDidReplace(({ before, after }) => {
      if (before.reading.receipt.model && !after.reading.receipt.model && !this.resultFor(after))
        this.hold(after, before.reading);
    });
  }

  goingFor({ key }: Review): Going | undefined {
    return this.going?.key === key ? this.going : undefined;
  }

  resultFor({ key }: Review): Reading | undefined {
    return this.results.get(key);
  }

  /** Resolves once no run is going. */
  async idle(): Promise<void> {
    while (this.going) await Promise.all([this.settled, setImmediate()]);
  }

  /** False when the user left before anything was sent. */
  async refine(review: Review, options: RefineOptions = {}): Promise<boolean> {
    if (this.goingFor(review))
      throw new Refusal('invalid_request', 'This change is being refined. Wait, or cancel that run.');
    const model = await configuredModel(this.access);
    if (!model || (this.going && !(await mayCancelOther()))) return false;
    this.cancel();
    const going = (this.going = { key: review.key, controller: new AbortController() });
    this.changed.fire();
    // After the run before, so that what that one finished can be reused.
    const work = this.settled.then(() =>
      vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Abridge: refining' }, () =>
        this.run(review, model, options, going),
      ),
    );
    this.settled = work.catch(() => undefined);
    try {
      const result = await work;
      if (result) this.hold(review, result);
      if (result && !going.controller.signal.aborted) this.ended.fire({ review, result });
      return !!result;
    } catch (error) {
      if (going.controller.signal.aborted) return true;
      throw error;
    } finally {
      if (this.going === going) this.going = undefined;
      this.changed.fire();
    }
  }

  cancel(): void {
    this.going?.controller.abort();
    this.changed.fire();
  }

  async showRefined({ key }: Review): Promise<void> {
    const [review, result] = [await this.reviews.get(key), this.results.get(key)];
    if (!result)
      throw new Refusal('invalid_request', 'There is no refined reading to show. Run "Abridge: Refine with Model".');
    // The settings may have changed since, but the depth is the one that the model planned on.
    const inForce = { ...review.reading.receipt.settings, depth: result.receipt.settings.depth };
    const isCurrent = isDeepStrictEqual(inForce, result.receipt.settings);
    const reading = isCurrent
      ? result
      : await reopen({ ...bookmarkOf(result), settings: { inForce } }, this.hosts.for(review.folder));
    this.results.delete(key);
    await this.show(review, reading);
  }

  async showLocal(review: Review): Promise<void> {
    await this.show(review, await this.localReadingOf(review));
  }

  /** A result that was waiting gives way, or the panel would describe it and not this run. It stays in the store. */
  async showEarlier(reading: Reading): Promise<void> {
    this.results.delete(keyOf(reading));
    await this.editors.open(reading);
    this.changed.fire();
  }

  /** Resolves once a run that was going has stored what it had. */
  async stop(): Promise<void> {
    this.going?.controller.abort();
    await this.settled;
  }

  dispose(): void {
    this.following.dispose();
    this.changed.dispose();
    this.ended.dispose();
  }

  private async run(
    review: Review,
    model: ChosenModel,
    options: RefineOptions,
    going: Going,
  ): Promise<Reading | undefined> {
    const began = performance.now();
    const host = { ...this.hosts.for(review.folder), signal: going.controller.signal };
    const settings = modelSettings();
    const request = {
      backend: model.facts,
      limits: limitsIn(settings),
      question: options.question,
      neverSend: neverSent(review.folder),
      reuse: settings.cache,
      resume: options.resume ?? false,
    };
    const prepared = await prepareRefinement(await this.localReadingOf(review), request, host);
    const forecast = forecastOf(prepared);
    const preparingMs = performance.now() - began;
    host.signal.throwIfAborted();
    if (forecast.calls > 0 && !(await this.access.consents(prepared.local.capture, forecast))) return undefined;

    // The time that the reader takes to agree is not the budget's.
    const started = performance.now() - preparingMs;
    const onAccount = (account = going.account): void => {
      const seconds = prepared.carried.seconds + (performance.now() - started) / 1000;
      going.account = account && {
        ...account,
        budget: { ...account.budget, spent: { ...account.budget.spent, seconds } },
      };
      this.changed.fire();
    };
    const clock = setInterval(() => onAccount(), 1000);
    const sending = {
      connect: model.connect,
      quietSeconds: settings.maxQuietSeconds,
      parallel: settings.parallel,
      started,
      onAccount,
    };
    return refine(prepared, sending, host).finally(() => clearInterval(clock));
  }

  private async localReadingOf({ reading, folder }: Review): Promise<Reading> {
    const { run, proposal, ...local } = bookmarkOf(reading);
    return run || proposal ? reopen(local, this.hosts.for(folder)) : reading;
  }

  private hold({ key }: Review, result: Reading): void {
    for (const other of this.results.keys()) if (!this.reviews.ifLoaded(other)) this.results.delete(other);
    this.results.set(key, result);
  }

  private async show(review: Review, reading: Reading): Promise<void> {
    await this.editors.replace(review, reading);
    this.changed.fire();
    await this.editors.reveal(await this.reviews.get(review.key));
  }
}

async function mayCancelOther(): Promise<boolean> {
  const options = { modal: true, detail: 'Its finished plans are kept, and it can be resumed.' };
  return !!(await vscode.window.showWarningMessage(
    'Another change is being refined. Cancel that run?',
    options,
    'Cancel That Run',
  ));
}
