import * as vscode from 'vscode';
import type { Depth } from '../../../core/fold/settings.ts';
import type { SettingsRequest } from '../../reading/context.ts';
import { bookmarkOf, reopen } from '../abridge.ts';
import type { Editors } from './document/editors.ts';
import type { Hosts } from './hosts.ts';
import { TREE_VIEW } from './ids.ts';
import { showError } from './inert.ts';
import type { Review } from './review.ts';
import type { Reviews } from './reviews.ts';
import { affectsFolding, configuredSettings } from './settings.ts';

/** Folds the snapshot that is being read again, by other settings. Nothing is captured anew. */
export class Refolder {
  /** By key, the reviews that have not been in view since the settings changed. */
  private readonly behind = new Map<string, { takeDepth: boolean }>();
  private controller: AbortController | undefined;

  constructor(
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
    private readonly editors: Editors,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      this.reviews.onDidSwitch(() => this.catchUp()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        for (const key of affectsFolding(change) ? this.reviews.loadedKeys : []) {
          const takeDepth = change.affectsConfiguration('abridge.depth') || !!this.behind.get(key)?.takeDepth;
          this.behind.set(key, { takeDepth });
        }
        this.catchUp();
      }),
    );
  }

  setDepth(review: Review, depth: Depth): Promise<void> {
    return this.refold(review, { inForce: { ...review.reading.receipt.settings, depth } });
  }

  private catchUp(): void {
    const review = this.reviews.current;
    const missed = review && this.behind.get(review.key);
    if (!review || !missed) return;
    this.behind.delete(review.key);
    this.followSettings(review, missed.takeDepth).catch(showError);
  }

  /** A depth that the reader chose in the view outlasts a change to any other setting. */
  private async followSettings(review: Review, takeDepth: boolean): Promise<void> {
    const { inForce, own } = configuredSettings(review.folder);
    const { depth } = takeDepth ? inForce : review.reading.receipt.settings;
    await this.refold(review, { inForce: { ...inForce, depth }, own });
  }

  private async refold(review: Review, settings: SettingsRequest): Promise<void> {
    this.controller?.abort();
    const { signal } = (this.controller = new AbortController());
    const { run, proposal, ...local } = bookmarkOf(review.reading);
    // A plan was made on one depth, and a reader who asks for another wants the rules' own.
    const plans = settings.inForce.depth === local.settings.inForce.depth && { run, proposal };
    try {
      const reading = await vscode.window.withProgress({ location: { viewId: TREE_VIEW } }, () =>
        reopen({ ...local, ...plans, settings }, { ...this.hosts.for(review.folder), signal }),
      );
      // The reader may have moved on, and should not be taken back.
      if (this.reviews.current?.key === review.key) await this.editors.replace(review, reading);
      else this.behind.set(review.key, { takeDepth: false });
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
}
