import { groupBy, memoized, splitRuns } from '../../../../core/common/collections.ts';
import { contains, isChange } from '../../../../core/diff/model.ts';
import { toFilePart, type FilePart } from '../../../../core/reading/abridged-diff.ts';
import type { ChangedDeclaration } from '../../../../core/reading/facts.ts';
import type { FileEntry, HunkEntry } from '../../../../core/reading/inventory.ts';
import type { Gap } from '../../../../core/reading/layout.ts';
import { mergeFindings, visibleFindings, type LocatedFinding, type MergedFinding } from '../../../reading/findings.ts';
import { buildOverview, type OverviewItem } from '../../../reading/overview.ts';
import type { ReviewItem } from '../../../review/marks.ts';
import type { TargetArgument } from '../commands/target.ts';
import { listGoneChanges, type GoneChange } from '../document/reading-document.ts';
import type { Review } from '../reviews/review.ts';
import { groupFiles, type FileGroup, type Grouping } from './groups.ts';

export interface TreeOptions {
  readonly byFolder: boolean;
  readonly hideRead: boolean;
  readonly grouping: Grouping;
}

interface BaseNode {
  readonly id: string;
  readonly review: Review;
  readonly parent: TreeNode | undefined;
  /** What its checkbox marks. A node with no items has no checkbox. */
  readonly items: readonly ReviewItem[];
}

interface NodeInFile extends BaseNode {
  readonly entry: FileEntry;
  /** Menus pass the node to commands, which read this. */
  readonly target: TargetArgument;
}

export type TreeNode =
  | (NodeInFile & { readonly kind: 'file'; readonly part: FilePart; readonly inFolder: boolean })
  | (NodeInFile & { readonly kind: 'hunk'; readonly hunks: readonly [HunkEntry, ...HunkEntry[]] })
  | (NodeInFile & { readonly kind: 'declaration'; readonly declaration: ChangedDeclaration })
  | (BaseNode & FileGroup & { readonly kind: 'group' })
  | (BaseNode & { readonly kind: 'overview' | 'overviewRow'; readonly item: OverviewItem })
  | (NodeInFile & { readonly kind: 'omission'; readonly gap: Gap })
  | (NodeInFile & { readonly kind: 'finding'; readonly finding: LocatedFinding | MergedFinding })
  | (BaseNode & { readonly kind: 'goneChange'; readonly change: GoneChange })
  | (BaseNode & { readonly kind: 'gone'; readonly changes: readonly GoneChange[] })
  | (BaseNode & { readonly kind: 'findings'; readonly findings: readonly LocatedFinding[] })
  | (BaseNode & { readonly kind: 'folded'; readonly entries: readonly FileEntry[] })
  | (BaseNode & {
      readonly kind: 'folder';
      readonly entries: FileEntry[];
      readonly path: string;
      readonly name: string;
    });

/** Builds the nodes of one review's tree as they are asked for. */
export class TreeNodes {
  private readonly itemsByFile: ReadonlyMap<FileEntry, readonly ReviewItem[]>;

  constructor(
    private readonly review: Review,
    private readonly options: TreeOptions,
  ) {
    this.itemsByFile = groupBy(review.visibleItems, ({ entry }) => entry);
  }

  listChildren(parent?: TreeNode): TreeNode[] {
    if (!parent) return this.listRoots();
    switch (parent.kind) {
      case 'findings':
        return parent.findings.map((finding, index) => this.findingNode(finding, index, parent));
      case 'gone':
        return parent.changes.map((change, index) => ({ ...childNode(parent, index), kind: 'goneChange', change }));
      case 'folded':
        return parent.entries.map((entry) => this.fileNode(toFilePart(entry), parent, false));
      case 'folder':
        return this.listFolder(parent.path, parent.entries, parent);
      case 'file':
        return this.listHunks(parent);
      case 'hunk':
        return [...this.listDeclarations(parent), ...this.listOmissions(parent, parent.hunks)];
      case 'group':
        return parent.parts.map((part) => this.fileNode(part, parent, false));
      case 'overview':
      case 'overviewRow':
        return (parent.item.parts ?? []).map((item, index) => ({
          ...childNode(parent, index),
          kind: 'overviewRow',
          item,
        }));
      case 'finding':
        return listParts(parent.finding).map((finding, index) => this.findingNode(finding, index, parent));
      case 'omission':
      case 'declaration':
      case 'goneChange':
        return [];
    }
  }

  /** Returns the hunk's node, or else its file's. Returns undefined if the file is hidden. */
  find(entry: FileEntry, hunk: HunkEntry | undefined, parent?: TreeNode): TreeNode | undefined {
    const holds = (part: FilePart): boolean => part.entry === entry && (!hunk || part.hunks.includes(hunk));
    const node = this.listChildren(parent).find((each) => {
      if (each.kind === 'group') return each.parts.some((part) => holds(part));
      if ('entries' in each) return each.entries.includes(entry);
      return each.kind === 'hunk' ? each.hunks.some((own) => own === hunk) : each.kind === 'file' && holds(each.part);
    });
    return node ? this.find(entry, hunk, node) : parent;
  }

  private listRoots(): TreeNode[] {
    const { abridged, reading } = this.review;
    const findings = mergeFindings(visibleFindings(reading));
    const changes = listGoneChanges(reading);
    const folded = abridged.order.filter((entry) => abridged.isWhollyFolded(entry));
    const toRead = abridged.order.filter(
      (entry) => !abridged.isWhollyFolded(entry) && !this.isHidden(this.listItems(entry)),
    );
    const groups = groupFiles(this.review, toRead, this.options.grouping).flatMap(
      ({ title, parts }, index): TreeNode[] => {
        const items = parts.flatMap((part) => this.listPartItems(part));
        const shown = parts.filter((part) => !this.isHidden(this.listPartItems(part)));
        const node = { ...this.baseNode(`${this.options.grouping}:${index}`), title, parts: shown, items };
        return shown.length > 0 ? [{ ...node, kind: 'group' }] : [];
      },
    );
    const listFiles = (): TreeNode[] =>
      groups.length > 0 ? groups : toRead.map((entry) => this.fileNode(toFilePart(entry), undefined, false));
    const files = this.options.byFolder ? this.listFolder('', toRead, undefined) : listFiles();
    return [
      ...(this.review.hasOverview ? [this.overviewNode()] : []),
      ...(findings.length > 0 ? [{ ...this.baseNode('findings'), kind: 'findings', findings } as const] : []),
      ...files,
      ...(changes.length > 0 ? [{ ...this.baseNode('gone'), kind: 'gone', changes } as const] : []),
      ...(folded.length > 0 ? [{ ...this.baseNode('folded'), kind: 'folded', entries: folded } as const] : []),
    ];
  }

  private listFolder(prefix: string, entries: readonly FileEntry[], parent: TreeNode | undefined): TreeNode[] {
    const sorted = entries.toSorted((a, b) => a.file.path.localeCompare(b.file.path, 'en'));
    const folders = [...groupBy(sorted, (entry) => findNextFolder(prefix, entry)).values()].map((inside): TreeNode => {
      // A folder that holds only a folder shares its row.
      const path = findCommonFolder(prefix, inside);
      const items = inside.flatMap((entry) => this.listItems(entry));
      const name = path.slice(prefix.length, -1);
      return { ...this.baseNode(`d:${path}`), kind: 'folder', parent, items, entries: inside, path, name };
    });
    const files = sorted.filter((entry) => !findNextFolder(prefix, entry));
    return [...folders, ...files.map((entry) => this.fileNode(toFilePart(entry), parent, true))];
  }

  /** The tree has rows of its own for findings and chapters. */
  private overviewNode(): TreeNode {
    const { summary, groups } = buildOverview(this.review.reading);
    const own = groups.filter(({ title }) => title !== 'Worth a look' && title !== 'Chapters');
    const parts = own.map(({ title, items }) => ({ text: title, parts: items }));
    return { ...this.baseNode('overview'), kind: 'overview', item: { text: summary, parts } };
  }

  /** The hunks of one declaration share a row. */
  private listHunks(file: TreeNode & { kind: 'file' }): TreeNode[] {
    const { abridged, narrowed } = this.review;
    const shown = file.part.hunks.filter(({ hunk }) => !narrowed || narrowed.since.news.owners.has(hunk));
    return splitRuns(shown, (previous, next) => !!next.symbol && previous.symbol === next.symbol).flatMap((hunks) => {
      const items = file.items.filter(({ hunk }) => hunk && hunks.includes(hunk));
      if (this.isHidden(items)) return [];
      const omissions = hunks.flatMap((hunk) => abridged.omissionsInHunk(hunk)).map(({ id }) => id);
      const target = { ...file.target, line: hunks[0].hunk.rows.find(isChange)?.line, omissions };
      return { ...childNode(file, hunks[0].id), kind: 'hunk', entry: file.entry, target, hunks, items };
    });
  }

  private listDeclarations(parent: TreeNode & { kind: 'hunk' }): TreeNode[] {
    return listHeldDeclarations(parent).map((declaration, index) => {
      const target = { ...parent.target, line: declaration.line ?? undefined, omissions: [] };
      return { ...childNode(parent, index), kind: 'declaration', entry: parent.entry, target, declaration };
    });
  }

  private listOmissions(parent: TreeNode & NodeInFile, hunks: readonly HunkEntry[]): TreeNode[] {
    const { review } = this;
    return [
      ...groupBy(
        hunks.flatMap(({ hunk }) => hunk.rows),
        (row) => review.abridged.omissionAt(row),
      ),
    ].map(([omission, rows]) => {
      const gap = { omission, rows, open: review.isExpanded(omission.id) };
      const target = { ...parent.target, line: (rows.find(isChange) ?? rows[0]).line, omissions: [omission.id] };
      return { ...childNode(parent, omission.id), kind: 'omission', entry: parent.entry, target, gap };
    });
  }

  private baseNode(id: string): BaseNode {
    return { id: `${this.review.key}/${id}`, review: this.review, parent: undefined, items: [] };
  }

  private fileNode(part: FilePart, parent: TreeNode | undefined, inFolder: boolean): TreeNode {
    const { entry } = part;
    const hunks = part.hunks.length < entry.hunks.length ? part.hunks.map(({ id }) => id) : undefined;
    const target = { review: this.review.key, file: entry.index, hunks };
    return {
      ...(parent?.kind === 'group' ? childNode(parent, entry.id) : this.baseNode(entry.id)),
      kind: 'file',
      parent,
      entry,
      target,
      part,
      inFolder,
      items: this.listPartItems(part),
    };
  }

  private findingNode(finding: LocatedFinding, index: number, parent: TreeNode): TreeNode {
    const { entry } = finding;
    const line = finding.diffLine ?? undefined;
    const omission = line === undefined ? undefined : this.review.abridged.omissionAt({ line });
    const target = { review: this.review.key, file: entry.index, line, omissions: omission ? [omission.id] : [] };
    return { ...childNode(parent, index), kind: 'finding', entry, target, finding };
  }

  private listItems(entry: FileEntry): readonly ReviewItem[] {
    return this.itemsByFile.get(entry) ?? [];
  }

  private listPartItems({ entry, hunks }: FilePart): readonly ReviewItem[] {
    const own = new Set(hunks);
    return this.listItems(entry).filter(({ hunk }) => !hunk || own.has(hunk));
  }

  private isHidden(items: readonly ReviewItem[]): boolean {
    return this.options.hideRead && this.review.areRead(items);
  }
}

/** Returns none for a hunk that its one declaration already names. */
export function listHeldDeclarations({ review, entry, hunks }: TreeNode & { kind: 'hunk' }): ChangedDeclaration[] {
  const held = (groupDeclarations(review.abridged.facts.declarations).get(entry.index) ?? []).filter(({ line }) =>
    hunks.some(({ hunk }) => contains(hunk.span, line ?? 0)),
  );
  return held.length > 1 ? held.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) : [];
}

const groupDeclarations = memoized((all: readonly ChangedDeclaration[]) => groupBy(all, ({ file }) => file));

export function listParts(finding: LocatedFinding | MergedFinding): readonly LocatedFinding[] {
  return 'parts' in finding && finding.parts.length > 1 ? finding.parts : [];
}

function childNode(parent: TreeNode, id: string | number): BaseNode {
  return { id: `${parent.id}/${id}`, review: parent.review, parent, items: [] };
}

/** Returns the first folder of the path after `prefix`, with its slash. */
function findNextFolder(prefix: string, { file }: FileEntry): string | undefined {
  return /^[^/]*\//.exec(file.path.slice(prefix.length))?.[0];
}

function findCommonFolder(prefix: string, entries: readonly [FileEntry, ...FileEntry[]]): string {
  let common = prefix;
  let next = findNextFolder(common, entries[0]);
  while (next && entries.every((entry) => findNextFolder(common, entry) === next)) {
    common += next;
    next = findNextFolder(common, entries[0]);
  }
  return common;
}
