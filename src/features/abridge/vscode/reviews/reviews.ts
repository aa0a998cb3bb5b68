import * as vscode from 'vscode';
import * as z from 'zod';
import { digest } from '../../../../core/common/digest.ts';
import { Refusal } from '../../../../core/common/errors.ts';
import type { Reading } from '../../../reading/reading.ts';
import { visitSchema, type Visit } from '../../../review/ledgers.ts';
import { ReviewStore } from '../../../review/review-store.ts';
import { compareWithVisit, findPreviousVisit } from '../../../review/visits.ts';
import { gitSelectionSchema, type GitSelection } from '../../../snapshot/selection.ts';
import { bookmarkSchema, createBookmark, reopen } from '../../abridge.ts';
import { closeTabs, fromUri } from '../workbench/documents.ts';
import type { Hosts } from '../workbench/git.ts';
import { AS_FOLDED, foldingSchema, Review, type ViewState } from './review.ts';

const savedReviewSchema = z.object({
  format: z.literal('abridge.review/1'),
  bookmark: bookmarkSchema,
  selection: gitSelectionSchema.nullable(),
  folding: foldingSchema,
  /** Only changes made after this visit are shown. */
  since: visitSchema.optional(),
  savedAt: z.number(),
  progress: z.object({ read: z.int(), total: z.int(), comments: z.int() }).optional(),
});
export type SavedReview = z.infer<typeof savedReviewSchema>;

const KEY_PREFIX = 'review.';
const MAX_CLOSED_REVIEWS = 20;

export function toReviewKey(reading: Reading): string {
  const { folder, snapshot, scope } = createBookmark(reading);
  return digest(folder ?? '', snapshot, scope.title).slice(0, 16);
}

/** The reviews of this window. Each is saved as a bookmark, so that its documents open again after a reload. */
export class Reviews {
  /** The review that the tree and the panel show. Only `switchTo` and `close` set it. */
  current: Review | undefined;
  private readonly loaded = new Map<string, Review>();
  private readonly loading = new Map<string, Promise<Review>>();
  private readonly textChanged = new vscode.EventEmitter<Review>();
  private readonly updated = new vscode.EventEmitter<Review>();
  private readonly replaced = new vscode.EventEmitter<{ before: Review; after: Review }>();
  private readonly switched = new vscode.EventEmitter<Review>();
  private readonly closed = new vscode.EventEmitter<void>();
  private readonly restored = new vscode.EventEmitter<Review>();
  private readonly entered = new vscode.EventEmitter<void>();

  readonly onDidChangeText = this.textChanged.event;
  /** Anything about a review has changed: its text, its marks, its comments or whether it is stale. */
  readonly onDidUpdate = this.updated.event;
  /** Another reading of the same change has taken a review's place. */
  readonly onDidReplace = this.replaced.event;
  /** Another review has become the current one. */
  readonly onDidSwitch = this.switched.event;
  /** There is no current review any more. */
  readonly onDidClose = this.closed.event;
  /** A review has been opened again from its bookmark, as after a reload. */
  readonly onDidRestore = this.restored.event;
  /** The reader is in a review, which may have been the current one already. */
  readonly onDidEnter = this.entered.event;

  constructor(
    private readonly memento: vscode.Memento,
    private readonly hosts: Hosts,
  ) {}

  get currentWithTab(): Review | undefined {
    return this.current && this.hasTab(this.current.key) ? this.current : undefined;
  }

  hasTab(key: string): boolean {
    return listKeysWithTabs().includes(key);
  }

  listLoaded(): Review[] {
    return [...this.loaded.values()];
  }

  findLoaded(key: string): Review | undefined {
    return this.loaded.get(key);
  }

  findByUri(uri: vscode.Uri): Review | undefined {
    return this.loaded.get(fromUri(uri)?.review ?? '');
  }

  /** Returns the review, after loading it from its bookmark if need be. */
  async get(key: string): Promise<Review> {
    const review = this.loaded.get(key);
    if (review) return review;
    const loading = this.loading.get(key) ?? this.load(key).finally(() => this.loading.delete(key));
    this.loading.set(key, loading);
    return loading;
  }

  /** The same change, abridged again, keeps its tab and what was expanded. */
  async add(reading: Reading, selection: GitSelection | null): Promise<Review> {
    return this.put(await this.create(reading, selection));
  }

  /** The new review does not belong to this window until it is `put`. */
  async create(reading: Reading, selection: GitSelection | null, key = toReviewKey(reading)): Promise<Review> {
    const { folding = AS_FOLDED, since } = this.readSaved(key) ?? {};
    const host = this.hosts.for(createBookmark(reading).folder);
    const store = new ReviewStore(reading, host);
    const [state, previousVisit, narrowed = null] = await Promise.all([
      store.load(),
      findPreviousVisit(reading.capture, host.env),
      // If the earlier snapshot is gone, the whole change is shown.
      since && this.compareWithVisit(reading, since).catch(() => null),
    ]);
    const review = new Review(key, reading, selection, store, { folding, state, narrowed });
    review.previousVisit = previousVisit;
    await review
      .loadSources(
        folding.context.map(({ file }) => file),
        host,
      )
      .catch(() => undefined);
    // Most previews are replaced before anyone opens their text.
    if (!review.isUnfolded) await review.prerender();
    return review;
  }

  put(review: Review): Review {
    const before = this.loaded.get(review.key);
    this.loaded.set(review.key, review);
    this.save(review);
    if (before) this.replaced.fire({ before, after: review });
    this.textChanged.fire(review);
    this.switchTo(review);
    this.forgetClosed();
    return review;
  }

  switchTo(review: Review): void {
    const isAnother = review !== this.current;
    this.current = review;
    if (isAnother) this.switched.fire(review);
    this.entered.fire();
  }

  async close(): Promise<void> {
    const review = this.current;
    if (review) await closeTabs(review.key);
    // Closing its tab may have brought another review to the front.
    if (this.current === review) this.current = undefined;
    if (!this.current) this.closed.fire();
  }

  /** Lists the bookmarks, the latest first. */
  listSaved(): (SavedReview & { readonly key: string })[] {
    return this.memento
      .keys()
      .flatMap((name) => {
        const key = name.slice(KEY_PREFIX.length);
        const saved = name.startsWith(KEY_PREFIX) && this.readSaved(key);
        return saved ? { ...saved, key } : [];
      })
      .sort((a, b) => b.savedAt - a.savedAt);
  }

  update(review: Review, changes: Partial<ViewState>): void {
    if (review.update(changes)) this.textChanged.fire(review);
    this.save(review);
    this.notifyUpdated(review);
  }

  notifyUpdated(review: Review): void {
    this.updated.fire(review);
  }

  async compareWithVisit(reading: Reading, visit: Visit): Promise<ViewState['narrowed']> {
    const host = this.hosts.for(createBookmark(reading).folder);
    return { visit, since: await compareWithVisit(reading, visit, host, { wholeIfUnread: true }) };
  }

  private async load(key: string): Promise<Review> {
    const saved = this.readSaved(key);
    if (!saved)
      throw new Refusal('artifact_invalid', 'This window no longer has that review. Abridge the change again.');
    const reading = await reopen(saved.bookmark, this.hosts.for(saved.bookmark.folder));
    const created = await this.create(reading, saved.selection, key);
    const review = this.loaded.get(key) ?? created;
    this.loaded.set(key, review);
    if (!this.current) this.switchTo(review);
    this.restored.fire(review);
    return review;
  }

  private readSaved(key: string): SavedReview | undefined {
    return savedReviewSchema.safeParse(this.memento.get(KEY_PREFIX + key)).data;
  }

  private save({ key, reading, selection, folding, narrowed, state }: Review): void {
    const saved: SavedReview = {
      format: 'abridge.review/1',
      bookmark: createBookmark(reading),
      selection,
      folding,
      since: narrowed?.visit,
      savedAt: Date.now(),
      progress: {
        read: state.read.size,
        total: state.items.length,
        comments: state.threads.filter(({ resolved }) => !resolved).length,
      },
    };
    void this.memento.update(KEY_PREFIX + key, saved);
  }

  private forgetClosed(): void {
    const inUse = new Set([this.current?.key, ...listKeysWithTabs()]);
    // A bookmark that cannot be read is kept, since a newer version may have written it.
    const closed = this.listSaved().filter(({ key }) => !inUse.has(key));
    for (const { key } of closed) this.loaded.delete(key);
    for (const { key } of closed.slice(MAX_CLOSED_REVIEWS)) void this.memento.update(KEY_PREFIX + key, undefined);
  }
}

function listKeysWithTabs(): string[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
      return input instanceof vscode.TabInputText ? [input.uri] : [];
    })
    .flatMap((uri) => fromUri(uri)?.review ?? []);
}
