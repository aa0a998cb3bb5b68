// Traces the review on show, after it can be read and never before.
import path from 'node:path';
import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import { diffText } from '../../../core/diff/model.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { whileReviewing } from '../../review/vscode/polling.ts';
import type { FileReads } from '../reads/of-change.ts';
import type { Verdict } from '../trace.ts';
import { findSources, type TraceSources } from '../trace/sources.ts';
import { decide, loadDecisions, withDecisions } from '../trace/store.ts';
import { TraceLookup } from '../view/lookup.ts';
import { gatherOnThread, type Gathered } from './gatherer.ts';

export interface Provenance {
  readonly sources: TraceSources;
  /** Undefined when nothing was found, so that nothing takes up room. */
  readonly found?: { readonly lookup: TraceLookup; readonly reads: readonly FileReads[] };
}

const MS_FOR_READING_TO_SHOW = 300;
const DECISIONS_EVERY_MS = 2000;

export class Tracer {
  /** Only the latest is kept, since a long history takes much memory. */
  private latest: { readonly key: string; readonly sources: TraceSources; readonly gathered?: Gathered } | undefined;
  private applied = '';
  private controller: AbortController | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.reviews.onDidSwitch((review) => this.soon(review)),
      this.reviews.onDidReplace(({ before, after }) => (after.provenance = before.provenance)),
      whileReviewing(this.reviews, DECISIONS_EVERY_MS, (review) => this.applyDecisions(review), this.log),
      new vscode.Disposable(() => this.cancel()),
    );
  }

  /** Reads the sources again, which may have grown. */
  async trace(review: Review): Promise<void> {
    this.cancel();
    const { signal } = (this.controller = new AbortController());
    const host = { ...this.hosts.for(review.folder), signal };
    const editorUserFolder = path.dirname(path.dirname(this.context.globalStorageUri.fsPath));
    try {
      const sources = await findSources(review.reading.capture, { editorUserFolder }, host);
      const job = (): Parameters<typeof gatherOnThread>[1] => ({
        sources,
        text: diffText(review.reading.whole.diff),
        gitPath: host.gitPath,
        env: { ...host.env },
      });
      const gathered = sources.isEmpty
        ? undefined
        : await gatherOnThread(this.context.asAbsolutePath('dist/trace-worker.cjs'), job(), signal);
      signal.throwIfAborted();
      [this.latest, this.applied] = [
        { key: review.key, sources, gathered: gathered && saysAnything(gathered) ? gathered : undefined },
        '',
      ];
      await this.applyDecisions(review);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async decide(review: Review, link: string, decision: { review?: Verdict; note?: string }): Promise<void> {
    await decide(review.reading.capture, link, decision, process.env);
    await this.applyDecisions(review);
  }

  private soon(review: Review): void {
    this.cancel();
    for (const key of this.reviews.loadedKeys) {
      const other = key === review.key ? undefined : this.reviews.ifLoaded(key);
      if (other) other.provenance = undefined;
    }
    const trace = (): void =>
      void this.trace(review).catch((error: unknown) => this.log.warn(`Tracing failed: ${errorMessage(error)}`));
    this.timer = setTimeout(trace, MS_FOR_READING_TO_SHOW);
  }

  private async applyDecisions({ key, reading: { capture } }: Review): Promise<void> {
    const { latest } = this;
    if (latest?.key !== key) return;
    const { sources, gathered } = latest;
    const decisions = JSON.stringify(gathered ? [...(await loadDecisions(capture, process.env))] : []);
    if (decisions === this.applied) return;
    const found = gathered && {
      lookup: new TraceLookup(await withDecisions(gathered.trace, capture, process.env)),
      reads: gathered.reads,
    };
    const review = this.reviews.ifLoaded(key);
    if (!review || latest !== this.latest) return;
    this.applied = decisions;
    const isNews = !!(found ?? review.provenance?.found) || sources.hasAgentCommits;
    review.provenance = { sources, found };
    if (isNews) this.reviews.noteProgress(review);
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.controller?.abort();
  }
}

function saysAnything({ trace: { hunks, sessions, entities, notes } }: Gathered): boolean {
  return (
    hunks.length + sessions.length + notes.length > 0 ||
    entities.some(({ kind }) => kind === 'test-run' || kind === 'pull-request')
  );
}
