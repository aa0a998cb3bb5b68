import type * as vscode from 'vscode';
import * as z from 'zod';
import type { Abridged } from '../compiler/abridged.ts';
import type { LayoutOptions } from '../compiler/layout.ts';
import type { Omission } from '../compiler/omission.ts';
import type { FileEntry } from '../inventory/inventory.ts';
import type { Notebook, ReviewState } from '../operations/notebook.ts';
import { keepingUnread, presented, type Reading, type Since } from '../operations/reading.ts';
import type { Proposal } from '../review/proposals.ts';
import type { Look } from '../review/subject.ts';
import type { GitSelection } from '../snapshot/selection.ts';
import { ReadingDocument } from './document/reading-document.ts';
import type { Provenance } from './provenance/tracer.ts';
import { toUri } from './uris.ts';

export const foldingSchema = z.object({ expanded: z.array(z.string()), full: z.boolean() });
export type Folding = z.infer<typeof foldingSchema>;
export const ALL_FOLDED: Folding = { expanded: [], full: false };

/** All that decides a review's text, apart from the reading itself. */
export interface Showing {
  readonly folding: Folding;
  readonly state: ReviewState;
  /** Null for the whole change. */
  readonly narrowed: { readonly look: Look; readonly since: Since } | null;
}

/** Above this, each file has a reading document of its own. */
const MOST_BYTES_IN_ONE_DOCUMENT = 5 * 2 ** 20;

/** A reading in the editor, and what the reader has made of it. */
export class Review {
  /** Why the snapshot is no longer what its selection would give. */
  stale: string | undefined;
  /** The look before this one, if there was any. */
  earlierLook: Look | undefined;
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
    readonly notebook: Notebook,
    private showing: Showing,
  ) {
    this.showing = withUnreadShown(showing);
    this.current = presented(reading, showing.state.kept, this.showing.narrowed?.since);
  }

  get reading(): Reading {
    return this.current;
  }

  get abridged(): Abridged {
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

  get narrowed(): Showing['narrowed'] {
    return this.showing.narrowed;
  }

  /** The editor reads a document again only when this has grown. */
  get modifiedTime(): number {
    return this.changedAt;
  }

  get isSplit(): boolean {
    return this.reading.capture.snapshot.bytes.length > MOST_BYTES_IN_ONE_DOCUMENT;
  }

  isExpanded(id: string): boolean {
    return this.folding.full || this.folding.expanded.includes(id);
  }

  /** What an omission's own document holds. A comment takes its line out of the omission, but not out of that. */
  omittedAs(id: string): Omission | undefined {
    return this.reading.whole.omission(id) ?? this.abridged.omission(id);
  }

  /** True if the text has to be rendered again. Marks alone change none of it. */
  update(changes: Partial<Showing>): boolean {
    const before = this.showing;
    const { folding, state, narrowed } = (this.showing = withUnreadShown({ ...before, ...changes }));
    const showsOtherLines = narrowed !== before.narrowed || state.kept.join() !== before.state.kept.join();
    if (!showsOtherLines && folding === before.folding) return false;
    if (showsOtherLines) this.current = presented(this.current, state.kept, narrowed?.since);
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
function withUnreadShown(showing: Showing): Showing {
  const { narrowed, state } = showing;
  const since = narrowed && keepingUnread(narrowed.since, state);
  return since && since !== narrowed.since ? { ...showing, narrowed: { ...narrowed, since } } : showing;
}
