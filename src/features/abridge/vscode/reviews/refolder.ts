import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { DEPTHS, depthSchema, settingsSchema, type Depth } from '../../../../core/fold/settings.ts';
import type { SettingsRequest } from '../../../reading/context.ts';
import { createBookmark, reopen } from '../../abridge.ts';
import { TREE_VIEW } from '../ids.ts';
import type { SharedServices } from '../services.ts';
import { readFoldSettings } from '../workbench/settings.ts';
import { pickOne, showError } from '../workbench/window.ts';
import type { Review } from './review.ts';

const DEPTH_DETAILS: Readonly<Record<Depth, string>> = {
  none: 'Fold nothing.',
  mechanical: 'Fold what can be checked: imports, formatting, moves, repeats, copies, lockfiles and generated files.',
  outline: 'Also fold test setup, the bodies of deleted declarations and the rest of long comments.',
};

/** Folds a review's snapshot again with other settings. Nothing is captured anew. */
export class Refolder {
  /** By key, the reviews that have not been current since the settings changed. */
  private readonly outdated = new Map<string, { depthChanged: boolean }>();
  private controller: AbortController | undefined;

  constructor(private readonly services: SharedServices) {
    const { context, reviews } = services;
    context.subscriptions.push(
      reviews.onDidSwitch(() => this.updateCurrent()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        const affects = (name: string): boolean => change.affectsConfiguration(`abridge.${name}`);
        for (const { key } of settingsSchema.keyof().options.some(affects) ? reviews.listLoaded() : []) {
          this.outdated.set(key, { depthChanged: affects('depth') || !!this.outdated.get(key)?.depthChanged });
        }
        this.updateCurrent();
      }),
    );
  }

  /** Changes this review alone. The next one starts from the setting `abridge.depth`. */
  async changeDepth(review: Review, argument: unknown): Promise<void> {
    const depth =
      typeof argument === 'string'
        ? (depthSchema.safeParse(argument).data ?? refuse(`The depths are ${DEPTHS.join(', ')}.`))
        : await pickDepth(review);
    if (depth) await this.refold(review, { inForce: { ...review.reading.receipt.settings, depth } });
  }

  private updateCurrent(): void {
    const review = this.services.reviews.current;
    const missed = review && this.outdated.get(review.key);
    if (!review || !missed) return;
    this.outdated.delete(review.key);
    this.applySettings(review, missed.depthChanged).catch(showError);
  }

  /** A depth that the reader chose for this review outlasts a change to any other setting. */
  private async applySettings(review: Review, depthChanged: boolean): Promise<void> {
    const { inForce, own } = readFoldSettings(review.folder);
    const { depth } = depthChanged ? inForce : review.reading.receipt.settings;
    await this.refold(review, { inForce: { ...inForce, depth }, own });
  }

  private async refold(review: Review, settings: SettingsRequest): Promise<void> {
    const { hosts, reviews, editors } = this.services;
    this.controller?.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    const { run, proposal, ...local } = createBookmark(review.reading);
    // A plan was made for one depth. At another depth, only the rules fold.
    const plans = settings.inForce.depth === local.settings.inForce.depth && { run, proposal };
    try {
      const reading = await vscode.window.withProgress({ location: { viewId: TREE_VIEW } }, () =>
        reopen({ ...local, ...plans, settings }, { ...hosts.for(review.folder), signal }),
      );
      // The reader may have moved on to another review, and should not be taken back.
      if (reviews.current?.key === review.key) await editors.replace(review, reading);
      else this.outdated.set(review.key, { depthChanged: false });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}

function pickDepth({ reading }: Review): Promise<Depth | undefined> {
  return pickOne(DEPTHS.toReversed(), { placeHolder: 'How far to fold this review' }, (depth) => ({
    label: depth,
    description: depth === reading.receipt.settings.depth ? 'current' : '',
    detail: DEPTH_DETAILS[depth],
  }));
}
