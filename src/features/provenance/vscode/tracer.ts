import fs from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import { diffText } from '../../../core/diff/model.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import { pollCurrentReview, type SharedServices } from '../../abridge/vscode/services.ts';
import { TraceLookup } from '../lookup.ts';
import type { Verdict } from '../trace.ts';
import { findSources, type TraceSources } from '../trace/sources.ts';
import { applyStoredDecisions, loadDecisions, saveDecision } from '../trace/store.ts';
import { gatherOnThread } from './gatherer.ts';
import type { Gathered } from './worker.ts';

/** Tracing starts this late so that it never holds up the reading diff. */
const MS_BEFORE_TRACING = 300;
const CHECK_EVERY_MS = 2000;
const REST_PER_WORK = 5;
/** Some file systems keep only whole seconds. */
const CLOCK_STEP_MS = 1000;

/** Finds where the current review's change came from, and sets `review.provenance`. */
export class ProvenanceTracer {
  /** Only the latest trace is kept, since a long history takes much memory. */
  private latest: { readonly key: string; readonly sources: TraceSources; readonly gathered?: Gathered } | undefined;
  private appliedDecisions = '';
  private started = 0;
  /** A live transcript grows all the time, so following it may take only a small share of the time. */
  private restsUntil = 0;
  private controller: AbortController | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: SharedServices) {
    const { context, reviews } = services;
    context.subscriptions.push(
      reviews.onDidSwitch((review) => this.traceSoon(review)),
      reviews.onDidReplace(({ before, after }) => {
        after.provenance = before.provenance;
      }),
      new vscode.Disposable(() => this.cancel()),
    );
    pollCurrentReview(services, CHECK_EVERY_MS, async (review) =>
      (await this.hasGrown(review)) ? this.trace(review) : this.applyDecisions(review),
    );
  }

  /** Reads the sources again, since they may have grown. */
  async trace(review: Review): Promise<void> {
    const { context, hosts } = this.services;
    this.cancel();
    this.controller = new AbortController();
    const { signal } = this.controller;
    const host = { ...hosts.for(review.folder), signal };
    const editorUserFolder = path.dirname(path.dirname(context.globalStorageUri.fsPath));
    this.started = Date.now();
    this.restsUntil = Infinity;
    try {
      const sources = await findSources(review.reading.capture, { editorUserFolder }, host);
      let gathered: Gathered | undefined;
      if (!sources.isEmpty) {
        const job = { sources, text: diffText(review.reading.whole.diff), gitPath: host.gitPath, env: { ...host.env } };
        gathered = await gatherOnThread(context.asAbsolutePath('dist/trace-worker.cjs'), job, signal);
      }
      signal.throwIfAborted();
      this.latest = { key: review.key, sources, gathered: gathered && hasEvidence(gathered) ? gathered : undefined };
      this.appliedDecisions = '';
      await this.applyDecisions(review);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.restsUntil = Date.now() + (Date.now() - this.started) * REST_PER_WORK;
    }
  }

  /** Whether a transcript was written to since the last trace began. */
  private async hasGrown({ key }: Review): Promise<boolean> {
    const { latest } = this;
    if (latest?.key !== key || Date.now() < this.restsUntil) return false;
    const read = latest.gathered?.trace.sessions.flatMap(({ sources }) => sources) ?? [];
    const files = [...read, ...latest.sources.attachedTranscripts].filter((source) => path.isAbsolute(source));
    const stats = await Promise.all(files.map((file) => fs.stat(file).catch(() => undefined)));
    const isNew = (time = 0): boolean => time >= this.started - CLOCK_STEP_MS && time <= Date.now();
    return this.restsUntil !== Infinity && stats.some((each) => isNew(each?.mtimeMs));
  }

  async decide(review: Review, link: string, decision: { review?: Verdict; note?: string }): Promise<void> {
    await saveDecision(review.reading.capture, link, decision, process.env);
    await this.applyDecisions(review);
  }

  private traceSoon(review: Review): void {
    const { reviews, log } = this.services;
    this.cancel();
    for (const other of reviews.listLoaded()) if (other.key !== review.key) other.provenance = undefined;
    this.timer = setTimeout(() => {
      this.trace(review).catch((error: unknown) => log.warn(`Tracing failed: ${errorMessage(error)}`));
    }, MS_BEFORE_TRACING);
  }

  private async applyDecisions({ key, reading: { capture } }: Review): Promise<void> {
    const { latest } = this;
    if (latest?.key !== key) return;
    const { sources, gathered } = latest;
    const decisions = JSON.stringify(gathered ? [...(await loadDecisions(capture, process.env))] : []);
    if (decisions === this.appliedDecisions) return;
    const found = gathered && {
      lookup: new TraceLookup(await applyStoredDecisions(gathered.trace, capture, process.env)),
      reads: gathered.reads,
    };
    const review = this.services.reviews.findLoaded(key);
    if (!review || latest !== this.latest) return;
    this.appliedDecisions = decisions;
    const changesViews = !!(found ?? review.provenance?.found) || sources.hasAgentCommits;
    review.provenance = { sources, found };
    if (changesViews) this.services.reviews.notifyUpdated(review);
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.controller?.abort();
  }
}

function hasEvidence({ trace: { hunks, sessions, entities, notes } }: Gathered): boolean {
  const hasAttachments = entities.some(({ kind }) => kind === 'test-run' || kind === 'pull-request');
  return hasAttachments || hunks.length + sessions.length + notes.length > 0;
}
