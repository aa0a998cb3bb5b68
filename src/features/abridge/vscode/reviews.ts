import * as vscode from 'vscode';
import * as z from 'zod';
import { digest } from '../../../core/common/digest.ts';
import { Refusal } from '../../../core/common/errors.ts';
import type { Reading } from '../../reading/reading.ts';
import { ReviewStore } from '../../review/review-store.ts';
import { lookSchema, type Visit } from '../../review/subject.ts';
import { lookBefore, sinceLook } from '../../review/visits.ts';
import { gitSelectionSchema, type GitSelection } from '../../snapshot/selection.ts';
import { bookmarkOf, bookmarkSchema, reopen } from '../abridge.ts';
import type { Hosts } from './hosts.ts';
import { ALL_FOLDED, foldingSchema, Review, type ViewState } from './review.ts';
import { fromUri } from './uris.ts';

const savedReviewSchema = z.object({
  format: z.literal('abridge.review/1'),
  bookmark: bookmarkSchema,
  selection: gitSelectionSchema.nullable(),
  folding: foldingSchema,
  /** The look that it is narrowed to the news since. */
  since: lookSchema.optional(),
  savedAt: z.number(),
});
type SavedReview = z.infer<typeof savedReviewSchema>;

const KEY_PREFIX = 'review.';
const MAX_CLOSED_REVIEWS = 20;

export function keyOf(reading: Reading): string {
  const { folder, snapshot, scope } = bookmarkOf(reading);
  return digest(folder ?? '', snapshot, scope.title).slice(0, 16);
}

/** The reviews of this window. Each is saved as a bookmark, so that its documents open again after a reload. */
export class Reviews implements vscode.Disposable {
  private readonly loaded = new Map<string, Review>();
  private readonly loading = new Map<string, Promise<Review>>();
  private readonly changed = new vscode.EventEmitter<Review>();
  private readonly replaced = new vscode.EventEmitter<{ before: Review; after: Review }>();
  private readonly progressed = new vscode.EventEmitter<Review>();
  private readonly switched = new vscode.EventEmitter<Review>();
  private readonly visited = new vscode.EventEmitter<void>();
  private shown: Review | undefined;

  /** A review's documents have new text. */
  readonly onDidChange = this.changed.event;
  /** Anything about a review has changed: its text, its marks, its comments or whether it is stale. */
  readonly onDidProgress = this.progressed.event;
  /** Another reading of the same change has taken a review's place. */
  readonly onDidReplace = this.replaced.event;
  /** The tree and the panel should show another review. */
  readonly onDidSwitch = this.switched.event;
  /** The reader is in a review, which may be the one already shown. */
  readonly onDidVisit = this.visited.event;

  constructor(
    private readonly memento: vscode.Memento,
    private readonly hosts: Hosts,
  ) {}

  get current(): Review | undefined {
    return this.shown;
  }

  /** The current review, while any of its documents has a tab. */
  get inTab(): Review | undefined {
    return this.shown && this.hasTab(this.shown.key) ? this.shown : undefined;
  }

  hasTab(key: string): boolean {
    return urisInTabs().some((uri) => fromUri(uri)?.review === key);
  }

  get loadedKeys(): string[] {
    return [...this.loaded.keys()];
  }

  /** The same change abridged again keeps its tab and what was expanded. */
  async add(reading: Reading, selection: GitSelection | null): Promise<Review> {
    return this.put(await this.open(keyOf(reading), reading, selection));
  }

  put(review: Review): Review {
    const { key } = review;
    const before = this.loaded.get(key);
    this.loaded.set(key, review);
    this.save(review);
    if (before) this.replaced.fire({ before, after: review });
    this.changed.fire(review);
    this.switchTo(review);
    this.forgetClosed();
    return review;
  }

  switchTo(review: Review): void {
    const isAnother = review !== this.shown;
    this.shown = review;
    if (isAnother) this.switched.fire(review);
    this.visited.fire();
  }

  update(review: Review, changes: Partial<ViewState>): void {
    if (review.update(changes)) {
      this.save(review);
      this.changed.fire(review);
    }
    this.noteProgress(review);
  }

  noteProgress(review: Review): void {
    this.progressed.fire(review);
  }

  async narrowing(reading: Reading, look: Visit): Promise<ViewState['narrowed']> {
    const host = this.hosts.for(bookmarkOf(reading).folder);
    return { look, since: await sinceLook(reading, look, host, { wholeIfUnread: true }) };
  }

  ifLoaded(key: string): Review | undefined {
    return this.loaded.get(key);
  }

  async get(key: string): Promise<Review> {
    const review = this.loaded.get(key);
    if (review) return review;
    const loading = this.loading.get(key) ?? this.load(key).finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    return loading;
  }

  dispose(): void {
    this.changed.dispose();
    this.progressed.dispose();
    this.replaced.dispose();
    this.switched.dispose();
    this.visited.dispose();
  }

  private async load(key: string): Promise<Review> {
    const saved = this.savedAs(key);
    if (!saved)
      throw new Refusal('artifact_invalid', 'This window no longer has that review. Abridge the change again.');
    const reading = await reopen(saved.bookmark, this.hosts.for(saved.bookmark.folder));
    const opened = await this.open(key, reading, saved.selection);
    const review = this.loaded.get(key) ?? opened;
    this.loaded.set(key, review);
    if (!this.shown) this.switchTo(review);
    return review;
  }

  /** It is not one of this window's until it is `put`. */
  async open(key: string, reading: Reading, selection: GitSelection | null): Promise<Review> {
    const { folding = ALL_FOLDED, since } = this.savedAs(key) ?? {};
    const host = this.hosts.for(bookmarkOf(reading).folder);
    const notebook = new ReviewStore(reading, host);
    const [state, earlierLook, narrowed = null] = await Promise.all([
      notebook.load(),
      lookBefore(reading.capture, host.env),
      // With the earlier snapshot gone, the whole change is what can be shown.
      since && this.narrowing(reading, since).catch(() => null),
    ]);
    const review = new Review(key, reading, selection, notebook, { folding, state, narrowed });
    review.earlierLook = earlierLook;
    return review.prepare();
  }

  private savedAs(key: string): SavedReview | undefined {
    return savedReviewSchema.safeParse(this.memento.get(KEY_PREFIX + key)).data;
  }

  private save({ key, reading, selection, folding, narrowed }: Review): void {
    const saved: SavedReview = {
      format: 'abridge.review/1',
      bookmark: bookmarkOf(reading),
      selection,
      folding,
      since: narrowed?.look,
      savedAt: Date.now(),
    };
    void this.memento.update(KEY_PREFIX + key, saved);
  }

  private forgetClosed(): void {
    const inUse = new Set([this.shown?.key, ...urisInTabs().map((uri) => fromUri(uri)?.review)]);
    const closed = this.memento
      .keys()
      .filter((name) => name.startsWith(KEY_PREFIX))
      .map((name) => name.slice(KEY_PREFIX.length))
      .flatMap((key) => (inUse.has(key) ? [] : { key, savedAt: this.savedAs(key)?.savedAt ?? Infinity }))
      .sort((a, b) => b.savedAt - a.savedAt);
    for (const { key } of closed) this.loaded.delete(key);
    for (const { key, savedAt } of closed.slice(MAX_CLOSED_REVIEWS)) {
      // One that cannot be read may be a newer version's.
      if (savedAt !== Infinity) void this.memento.update(KEY_PREFIX + key, undefined);
    }
  }
}

function urisInTabs(): vscode.Uri[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
      return input instanceof vscode.TabInputText ? [input.uri] : [];
    });
}
