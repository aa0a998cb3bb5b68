import type * as vscode from 'vscode';
import * as z from 'zod';
import type { AbridgedDiff } from '../../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../../core/reading/inventory.ts';
import type { LayoutOptions } from '../../../core/reading/layout.ts';
import type { Omission } from '../../../core/reading/omission.ts';
import type { Provenance } from '../../provenance/vscode/tracer.ts';
import type { Proposal } from '../../reading/proposals.ts';
import { createReading, type Reading, type Since } from '../../reading/reading.ts';
import { withUnread } from '../../review/news.ts';
import type { ReviewState, ReviewStore } from '../../review/review-store.ts';
import type { Visit } from '../../review/subject.ts';
import type { GitSelection } from '../../snapshot/selection.ts';
import { ReadingDocument } from './document/reading-document.ts';
import { toUri } from './uris.ts';

export const foldingSchema = z.object({ expanded: z.array(z.string()), full: z.boolean() });
export type Folding = z.infer<typeof foldingSchema>;
export const ALL_FOLDED: Folding = { expanded: [], full: false };

/** All that decides a review's text, apart from the reading itself. */
export interface ViewState {
  readonly folding: Folding;
  readonly state: ReviewState;
  /** Null for the whole change. */
  readonly narrowed: { readonly look: Visit; readonly since: Since } | null;
}

/** Above this, each file has a reading document of its own. */
const MAX_BYTES_IN_ONE_DOCUMENT = 5 * 2 ** 20;

/** A reading in the editor, and what the reader has made of it. */
export class Review {
  /** Why the snapshot is no longer what its selection would give. */
  stale: string | undefined;
  /** The look before this one, if there was any. */
  earlierLook: Visit | undefined;
  /** The latest plan that an agent has proposed, unless that is the one on show. */
  proposed: Proposal | undefined;
  /** Where it came from, once that has been looked for. */
  provenance: Provenance | undefined;
  private readonly documents = new Map<FileEntry | undefined, ReadingDocument>();
  private current: Reading;
  private changedAt = Date.now();

  constructor(
    readonly key: string,
    reading: Reading,
    readonly selection: GitSelection | null,
    readonly notebook: ReviewStore,
    private showing: ViewState,
  ) {
    this.showing = withUnreadShown(showing);
    this.current = createReading({ ...reading, kept: showing.state.kept, since: this.showing.narrowed?.since });
  }

  get reading(): Reading {
    return this.current;
  }

  get abridged(): AbridgedDiff {
    return this.reading.abridged;
  }

  get folder(): string | null {
    return this.reading.capture.repository?.cwd ?? null;
  }

  get folding(): Folding {
    return this.showing.folding;
  }

  get state(): ReviewState {
    return this.showing.state;
  }

  get narrowed(): ViewState['narrowed'] {
    return this.showing.narrowed;
  }

  /** The editor reads a document again only when this has grown. */
  get modifiedTime(): number {
    return this.changedAt;
  }

  get isSplit(): boolean {
    return this.reading.capture.snapshot.bytes.length > MAX_BYTES_IN_ONE_DOCUMENT;
  }

  isExpanded(id: string): boolean {
    return this.folding.full || this.folding.expanded.includes(id);
  }

  /** What an omission's own document holds. A comment takes its line out of the omission, but not out of that. */
  omittedAs(id: string): Omission | undefined {
    return this.reading.whole.omission(id) ?? this.abridged.omission(id);
  }

  /** True if the text has to be rendered again. Marks alone change none of it. */
  update(changes: Partial<ViewState>): boolean {
    const before = this.showing;
    const { folding, state, narrowed } = (this.showing = withUnreadShown({ ...before, ...changes }));
    const showsOtherLines = narrowed !== before.narrowed || state.kept.join() !== before.state.kept.join();
    if (!showsOtherLines && folding === before.folding) return false;
    if (showsOtherLines) this.current = createReading({ ...this.current, kept: state.kept, since: narrowed?.since });
    this.changedAt = Math.max(Date.now(), this.changedAt + 1);
    this.documents.clear();
    return true;
  }

  /** The document that holds a file, or the first one. */
  documentFor(entry = this.firstFile): ReadingDocument {
    const options = this.layoutFor(entry);
    const document = this.documents.get(options.only) ?? new ReadingDocument(this.reading, options);
    this.documents.set(options.only, document);
    return document;
  }

  /** Renders the first document ahead of need. Only for a review that nothing else can change yet. */
  async prepare(): Promise<this> {
    const options = this.layoutFor(this.firstFile);
    this.documents.set(options.only, await ReadingDocument.withPauses(this.reading, options));
    return this;
  }

  uriFor(entry = this.firstFile): vscode.Uri {
    const only = this.isSplit ? entry : undefined;
    const name = only?.file.path ?? this.reading.capture.scope.title.replace(/[/\\]/g, '∕');
    return toUri({ kind: 'reading', review: this.key, file: only?.index }, `${name}.abridge`);
  }

  private layoutFor(entry: FileEntry | undefined): LayoutOptions {
    const { full, expanded } = this.folding;
    return { expanded: full ? 'all' : new Set(expanded), only: this.isSplit ? entry : undefined };
  }

  private get firstFile(): FileEntry | undefined {
    return this.abridged.order[0] ?? this.abridged.files[0];
  }
}

/** A hunk that is then marked read stays on show, so that the text does not move under the reader. */
function withUnreadShown(showing: ViewState): ViewState {
  const { narrowed, state } = showing;
  const since = narrowed && withUnread(narrowed.since, state);
  return since && since !== narrowed.since ? { ...showing, narrowed: { ...narrowed, since } } : showing;
}
