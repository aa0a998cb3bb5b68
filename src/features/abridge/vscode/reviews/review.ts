import type * as vscode from 'vscode';
import * as z from 'zod';
import { getOrCreate, groupBy, memoized } from '../../../../core/common/collections.ts';
import { shortenIds } from '../../../../core/common/words.ts';
import { contains, type Side } from '../../../../core/diff/model.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import type { AbridgedDiff, FilePart } from '../../../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Omission } from '../../../../core/reading/omission.ts';
import type { GitHost } from '../../../../platform/git/run.ts';
import type { FileReads } from '../../../provenance/ledger/change-reads.ts';
import type { TraceLookup } from '../../../provenance/lookup.ts';
import type { TraceSources } from '../../../provenance/trace/sources.ts';
import { NOT_FOLDED_YET } from '../../../reading/folding.ts';
import type { Proposal } from '../../../reading/proposals.ts';
import { createReading, type Reading, type Since } from '../../../reading/reading.ts';
import type { Visit } from '../../../review/ledgers.ts';
import type { ReviewItem } from '../../../review/marks.ts';
import { withUnread } from '../../../review/news.ts';
import type { ReviewState, ReviewStore } from '../../../review/review-store.ts';
import type { GitSelection } from '../../../snapshot/selection.ts';
import { readCapturedFile } from '../../../snapshot/trees.ts';
import {
  needsOverview,
  ReadingDocument,
  type DocumentOptions,
  type ReadingAnchor,
} from '../document/reading-document.ts';
import { toUri } from '../workbench/documents.ts';

export const foldingSchema = z.object({
  expanded: z.array(z.string()),
  full: z.boolean(),
  /** What the reader has folded again in the full diff. */
  collapsed: z.array(z.string()).default([]),
  /** The lines of new files that the reader asked to see as context. */
  context: z.array(z.object({ file: z.int(), start: z.int(), end: z.int() })).default([]),
});
export const AS_FOLDED: ViewState['folding'] = { expanded: [], full: false, collapsed: [], context: [] };

/** All that decides a review's text, apart from the reading itself. */
export interface ViewState {
  readonly folding: z.infer<typeof foldingSchema>;
  readonly state: ReviewState;
  /** Set while only the changes made after an earlier visit are shown. */
  readonly narrowed: { readonly visit: Visit; readonly since: Since } | null;
}

interface Provenance {
  readonly sources: TraceSources;
  /** Undefined when nothing was found, so that the provenance views take up no room. */
  readonly found?: { readonly lookup: TraceLookup; readonly reads: readonly FileReads[] };
}

/** Above this, each file has a reading document of its own. */
const MAX_BYTES_IN_ONE_DOCUMENT = 5 * 2 ** 20;

const groupItemsByFile = memoized((items: readonly ReviewItem[]) => groupBy(items, ({ entry }) => entry));

/** A reading in the editor, with the reader's marks, comments and expanded omissions. */
export class Review {
  /** Why the snapshot is no longer what its selection would give. */
  staleReason: string | undefined;
  /** Set once the forge has said that the pull request has another head. */
  pushNotice: string | undefined;
  previousVisit: Visit | undefined;
  /** The latest plan that an agent has proposed, unless it is the one that is applied. */
  pendingProposal: Proposal | undefined;
  /** Undefined until the review has been traced. */
  provenance: Provenance | undefined;
  /** Undefined until the tree is grouped by commit. */
  pathsByCommit: ReadonlyMap<string, readonly string[]> | undefined;
  /** The lines of the new files that context is shown from, by index. */
  readonly sources = new Map<number, readonly string[]>();
  private readonly documents = new Map<string, ReadingDocument>();
  private current: Reading;
  private changedAt = Date.now();

  constructor(
    readonly key: string,
    reading: Reading,
    readonly selection: GitSelection | null,
    readonly store: ReviewStore,
    private view: ViewState,
  ) {
    this.view = includeUnread(view);
    this.current = createReading({ ...reading, kept: view.state.kept, since: this.view.narrowed?.since });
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

  get folding(): ViewState['folding'] {
    return this.view.folding;
  }

  get state(): ReviewState {
    return this.view.state;
  }

  get narrowed(): ViewState['narrowed'] {
    return this.view.narrowed;
  }

  /** The editor reads a document again only when this has grown. */
  get modifiedTime(): number {
    return this.changedAt;
  }

  get hasOverview(): boolean {
    return needsOverview(this.reading);
  }

  /** It lists a large change that the rules are still working on, or were stopped on. */
  get isUnfolded(): boolean {
    return this.reading.receipt.diagnostics.includes(NOT_FOLDED_YET);
  }

  get isSplit(): boolean {
    return this.reading.capture.snapshot.bytes.length > MAX_BYTES_IN_ONE_DOCUMENT;
  }

  isExpanded(id: string): boolean {
    const { full, expanded, collapsed } = this.folding;
    return full ? !collapsed.includes(id) : expanded.includes(id);
  }

  /** A comment takes its line out of an omission, but the omission's own document still holds that line. */
  findWholeOmission(id: string): Omission | undefined {
    return this.reading.whole.omission(id) ?? this.abridged.omission(id);
  }

  /** Returns true if the text has to be rendered again. Marks alone change none of it. */
  update(changes: Partial<ViewState>): boolean {
    const before = this.view;
    this.view = includeUnread({ ...before, ...changes });
    const { folding, state, narrowed } = this.view;
    const showsOtherLines = narrowed !== before.narrowed || state.kept.join() !== before.state.kept.join();
    const citesOthers = [...state.cited].join() !== [...before.state.cited].join();
    if (!showsOtherLines && !citesOthers && folding === before.folding) return false;
    if (showsOtherLines) this.current = createReading({ ...this.current, kept: state.kept, since: narrowed?.since });
    this.changedAt = Math.max(Date.now(), this.changedAt + 1);
    this.documents.clear();
    return true;
  }

  /** Returns the document that holds a file, or the first document. With a side, it holds that side of the file alone. */
  getDocument(entry = this.firstFile, side?: Side): ReadingDocument {
    return getOrCreate(
      this.documents,
      this.nameDocument(entry, side),
      () => new ReadingDocument(this.reading, this.documentOptions(entry, side)),
    );
  }

  findDocument({ file = 0, side }: { file?: number; side?: Side }): ReadingDocument {
    return this.getDocument(this.abridged.files[file], side);
  }

  getDocumentUri(entry = this.firstFile, side?: Side): vscode.Uri {
    const only = side || this.isSplit ? entry : undefined;
    const name = only?.file.path ?? shortenIds(this.reading.capture.scope.title).replace(/[/\\]/g, '∕');
    return toUri({ kind: 'reading', review: this.key, file: only?.index, side }, `${name}.abridge`);
  }

  /** Renders the first document ahead of need. This is safe only while nothing else can change the review. */
  async prerender(): Promise<void> {
    const document = await ReadingDocument.renderWithPauses(this.reading, this.documentOptions(this.firstFile));
    this.documents.set(this.nameDocument(this.firstFile), document);
  }

  /** Reads the files that context is to be shown from. Of a patch only the hunks are known. */
  async loadSources(files: readonly number[], host: GitHost): Promise<void> {
    const { capture, whole } = this.reading;
    for (const { index, file } of whole.files.filter(
      (each) => files.includes(each.index) && !this.sources.has(each.index),
    )) {
      const captured = await readCapturedFile(capture, file, 'new', host);
      this.sources.set(index, captured.whole ? decodeText(captured.bytes).replace(/\n$/, '').split('\n') : []);
    }
  }

  /** While the review is narrowed, these are only the items that have changed or were unread. */
  get visibleItems(): readonly ReviewItem[] {
    const items = this.state.items;
    const owners = this.narrowed?.since.news.owners;
    return owners ? items.filter(({ entry, hunk }) => owners.has(hunk?.hunk ?? entry.file)) : items;
  }

  listFileItems(entry: FileEntry): ReviewItem[] {
    return groupItemsByFile(this.state.items).get(entry) ?? [];
  }

  /** A file's heading is an item of its own where the file is renamed, or has no hunk to read. */
  findItem({ entry, line }: ReadingAnchor): ReviewItem | undefined {
    const items = this.listFileItems(entry);
    const isOnHeading = line === undefined || line === entry.file.span?.start || items.length === 1;
    return items.find(({ hunk }) => (hunk ? line !== undefined && contains(hunk.hunk.span, line) : isOnHeading));
  }

  /** Returns what a mark at the anchor applies to: its item, or on a file's heading every item under it. */
  listItemsToMark(anchor: ReadingAnchor): ReviewItem[] {
    if (anchor.line !== undefined) return [this.findItem(anchor) ?? []].flat();
    return this.listFileItems(anchor.entry).filter(({ hunk }) => !hunk || (anchor.hunks?.includes(hunk.id) ?? true));
  }

  findPart({ entry, line = 0, hunks: [first] = [] }: ReadingAnchor): FilePart | undefined {
    const own = this.reading.whole.parts.filter((part) => part.entry === entry);
    return own.find(({ hunks }) => hunks.some(({ id, hunk }) => id === first || contains(hunk.span, line))) ?? own[0];
  }

  areRead(items: readonly ReviewItem[]): boolean {
    return items.length > 0 && items.every((item) => this.state.read.has(item));
  }

  /** Splits the other visible items into those above and below the anchor. With no anchor, all are below. */
  splitItems(anchor: ReadingAnchor | undefined): { before: ReviewItem[]; after: ReviewItem[] } {
    const here = anchor && this.findItem(anchor);
    const { parts } = this.reading.whole;
    const part = anchor && this.findPart(anchor);
    const above = parts.slice(0, part ? parts.indexOf(part) : 0);
    const passed = new Set([
      ...above.flatMap(({ entry, hunks }) => [entry, ...hunks]),
      ...(part && anchor.line
        ? [part.entry, ...part.hunks.filter(({ hunk }) => hunk.span.start < (anchor.line ?? 0))]
        : []),
    ]);
    const isBefore = ({ entry, hunk }: ReviewItem): boolean => passed.has(hunk ?? entry);
    const others = this.visibleItems.filter((item) => item !== here);
    return { before: others.filter(isBefore), after: others.filter((item) => !isBefore(item)) };
  }

  /** The search wraps round to the start. */
  findNextUnread(anchor?: ReadingAnchor): ReviewItem | undefined {
    const { before, after } = this.splitItems(anchor);
    const here = anchor && this.findItem(anchor);
    return [...after, ...before, ...(here ? [here] : [])].find((item) => !this.state.read.has(item));
  }

  private nameDocument(entry: FileEntry | undefined, side?: Side): string {
    return side || this.isSplit ? `${entry?.id} ${side}` : '';
  }

  private documentOptions(entry: FileEntry | undefined, side?: Side): DocumentOptions {
    const { full, expanded, collapsed, context } = this.folding;
    const { cited } = this.state;
    const byFile = [...groupBy(context, ({ file }) => file)];
    return {
      expanded: full ? 'all' : new Set(expanded),
      collapsed: new Set(collapsed),
      context: new Map(byFile.map(([file, spans]) => [file, { spans, lines: this.sources.get(file) ?? [] }])),
      only: side || this.isSplit ? entry : undefined,
      side,
      listWarnings: ({ line }) => {
        // Only the first line of a citation says so.
        const claims = cited.get(line)?.filter((claim) => !cited.get(line - 1)?.includes(claim));
        return claims?.length ? [`cited by a model ${claims.join(', ')}`] : [];
      },
    };
  }

  private get firstFile(): FileEntry | undefined {
    return this.abridged.order[0] ?? this.abridged.files[0];
  }
}

export function toAnchor({ entry, hunk }: ReviewItem): ReadingAnchor {
  return { entry, line: hunk?.hunk.span.start };
}

/** A narrowed view also shows unread hunks. They stay once they are read, so that the text does not move under the reader. */
function includeUnread(view: ViewState): ViewState {
  const { narrowed, state } = view;
  const since = narrowed && !narrowed.visit.onForge && withUnread(narrowed.since, state);
  return since && since !== narrowed.since ? { ...view, narrowed: { ...narrowed, since } } : view;
}
