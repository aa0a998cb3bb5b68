import { groupBy } from '../../../../core/common/collections.ts';
import { isChange } from '../../../../core/diff/model.ts';
import type { FileEntry, HunkEntry } from '../../../../core/reading/inventory.ts';
import type { Gap } from '../../../../core/reading/layout.ts';
import { visibleFindings, type LocatedFinding } from '../../../reading/findings.ts';
import type { ReviewItem } from '../../../review/marks.ts';
import { stopsOnShow } from '../../../review/vscode/stops.ts';
import type { Target } from '../commands/target.ts';
import { goneChanges, type GoneChange } from '../document/gone.ts';
import type { Review } from '../review.ts';

export interface TreeOptions {
  readonly byFolder: boolean;
  readonly hideRead: boolean;
}

interface Common {
  readonly id: string;
  readonly review: Review;
  readonly parent: TreeNode | undefined;
  /** What its checkbox marks. With none, it has no checkbox. */
  readonly stops: readonly ReviewItem[];
}

interface InFile extends Common {
  readonly entry: FileEntry;
  /** Menus pass the node to commands, which read this. */
  readonly target: Target;
}

export type PlaceNode = InFile &
  (
    | { readonly kind: 'file'; readonly inFolder: boolean }
    | { readonly kind: 'hunk'; readonly hunk: HunkEntry }
    | { readonly kind: 'omission'; readonly gap: Gap }
    | { readonly kind: 'finding'; readonly finding: LocatedFinding }
  );

export type GoneNode = Common & { readonly kind: 'goneChange'; readonly change: GoneChange };

export type TreeNode =
  | PlaceNode
  | GoneNode
  | (Common & { readonly kind: 'gone'; readonly changes: readonly GoneChange[] })
  | (Common & { readonly kind: 'findings'; readonly findings: readonly LocatedFinding[] })
  | (Common & { readonly kind: 'folded'; readonly entries: readonly FileEntry[] })
  | (Common & {
      readonly kind: 'folder';
      readonly entries: readonly FileEntry[];
      readonly path: string;
      readonly name: string;
    });

export class Nodes {
  private readonly stopsByFile: ReadonlyMap<FileEntry, readonly ReviewItem[]>;

  constructor(
    private readonly review: Review,
    private readonly options: TreeOptions,
  ) {
    this.stopsByFile = groupBy(stopsOnShow(review), ({ entry }) => entry);
  }

  roots(): TreeNode[] {
    const { review } = this;
    const { order } = review.abridged;
    const findings = visibleFindings(review.reading);
    const changes = goneChanges(review.reading);
    const folded = order.filter((entry) => review.abridged.isWhollyFolded(entry));
    const toRead = order.filter(
      (entry) => !review.abridged.isWhollyFolded(entry) && !this.isHidden(this.stopsIn(entry)),
    );
    const common = (id: string): Common => ({ id: `${review.key}/${id}`, review, parent: undefined, stops: [] });
    return [
      ...(findings.length > 0 ? [{ ...common('findings'), kind: 'findings', findings } as const] : []),
      ...(this.options.byFolder
        ? this.inFolder('', toRead, undefined)
        : toRead.map((entry) => this.file(entry, undefined, false))),
      ...(changes.length > 0 ? [{ ...common('gone'), kind: 'gone', changes } as const] : []),
      ...(folded.length > 0 ? [{ ...common('folded'), kind: 'folded', entries: folded } as const] : []),
    ];
  }

  childrenOf(parent: TreeNode): TreeNode[] {
    switch (parent.kind) {
      case 'findings':
        return this.findings(parent.findings, parent);
      case 'gone':
        return parent.changes.map((change, index) => ({
          kind: 'goneChange',
          id: `${parent.id}/${index}`,
          review: this.review,
          parent,
          stops: [],
          change,
        }));
      case 'folded':
        return parent.entries.map((entry) => this.file(entry, parent, false));
      case 'folder':
        return this.inFolder(parent.path, parent.entries, parent);
      case 'file':
        return this.hunks(parent);
      case 'hunk':
        return this.omissions(parent);
      case 'omission':
      case 'finding':
      case 'goneChange':
        return [];
    }
  }

  /** A hunk's row, or its file's. Undefined where that is hidden. */
  find(entry: FileEntry, hunk: HunkEntry | undefined, among = this.roots()): TreeNode | undefined {
    const node = among.find((each) =>
      'entries' in each
        ? each.entries.includes(entry)
        : each.kind === 'hunk'
          ? each.hunk === hunk
          : each.kind === 'file' && each.entry === entry,
    );
    return node && (this.find(entry, hunk, this.childrenOf(node)) ?? node);
  }

  private file(entry: FileEntry, parent: TreeNode | undefined, inFolder: boolean): TreeNode {
    const { review } = this;
    const target = { review: review.key, file: entry.index };
    return {
      kind: 'file',
      id: `${review.key}/${entry.id}`,
      review,
      parent,
      entry,
      target,
      inFolder,
      stops: this.stopsIn(entry),
    };
  }

  /** A folder that holds only a folder shares its row. */
  private inFolder(path: string, entries: readonly FileEntry[], parent: TreeNode | undefined): TreeNode[] {
    const { review } = this;
    const nextFolder = (prefix: string, { file }: FileEntry): string | undefined =>
      /^[^/]*\//.exec(file.path.slice(prefix.length))?.[0];
    const sorted = entries.toSorted((a, b) => a.file.path.localeCompare(b.file.path, 'en'));
    const folders = [...groupBy(sorted, (entry) => nextFolder(path, entry))].map(([first, inside]): TreeNode => {
      let own = path + first;
      for (let more; (more = nextFolder(own, inside[0])) && inside.every((entry) => nextFolder(own, entry) === more);)
        own += more;
      const stops = inside.flatMap((entry) => this.stopsIn(entry));
      return {
        kind: 'folder',
        id: `${review.key}/d:${own}`,
        review,
        parent,
        stops,
        entries: inside,
        path: own,
        name: own.slice(path.length, -1),
      };
    });
    return [
      ...folders,
      ...sorted.filter((entry) => !nextFolder(path, entry)).map((entry) => this.file(entry, parent, true)),
    ];
  }

  private findings(findings: readonly LocatedFinding[], parent: TreeNode): TreeNode[] {
    const { review } = this;
    return findings.map((finding, index) => {
      const { entry } = finding;
      const line = finding.diffLine ?? undefined;
      const omission = line === undefined ? undefined : review.abridged.omissionAt({ line });
      const target = { review: review.key, file: entry.index, line, omissions: omission ? [omission.id] : [] };
      return { kind: 'finding', id: `${parent.id}/${index}`, review, parent, stops: [], entry, target, finding };
    });
  }

  private hunks(parent: PlaceNode): TreeNode[] {
    const { abridged, narrowed } = this.review;
    return parent.entry.hunks.flatMap((hunk) => {
      const stops = parent.stops.filter((stop) => stop.hunk === hunk);
      if (this.isHidden(stops) || (narrowed && !narrowed.since.news.owners.has(hunk.hunk))) return [];
      const line = hunk.hunk.rows.find(isChange)?.line;
      return { ...within(parent, hunk.id, line, abridged.omissionsInHunk(hunk)), kind: 'hunk', hunk, stops };
    });
  }

  private omissions(parent: PlaceNode & { kind: 'hunk' }): TreeNode[] {
    const { review } = this;
    return [...groupBy(parent.hunk.hunk.rows, (row) => review.abridged.omissionAt(row))].map(([omission, rows]) => {
      const gap = { omission, rows, open: review.isExpanded(omission.id) };
      return {
        ...within(parent, omission.id, (rows.find(isChange) ?? rows[0]).line, [omission]),
        kind: 'omission',
        gap,
      };
    });
  }

  private stopsIn(entry: FileEntry): readonly ReviewItem[] {
    return this.stopsByFile.get(entry) ?? [];
  }

  private isHidden(stops: readonly ReviewItem[]): boolean {
    return this.options.hideRead && isRead(this.review, stops);
  }
}

export function isRead({ state }: Review, stops: readonly ReviewItem[]): boolean {
  return stops.length > 0 && stops.every((stop) => state.read.has(stop));
}

function within(parent: PlaceNode, id: string, line: number | undefined, omissions: readonly { id: string }[]): InFile {
  const target = { ...parent.target, line, omissions: omissions.map((omission) => omission.id) };
  return { id: `${parent.id}/${id}`, review: parent.review, entry: parent.entry, parent, target, stops: [] };
}
