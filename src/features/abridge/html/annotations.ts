// What a review adds to a diff, looked up by id and line, which hold for every reading of one snapshot.
import { groupBy } from '../../../core/common/collections.ts';
import type { Row } from '../../../core/diff/model.ts';
import type { FileEntry, HunkEntry } from '../../../core/reading/inventory.ts';
import { visibleFindings, type LocatedFinding } from '../../reading/findings.ts';
import type { Reading } from '../../reading/reading.ts';
import type { ReviewItem } from '../../review/marks.ts';
import type { PlacedThread, ReviewState } from '../../review/review-store.ts';

export class Annotations {
  readonly findings: readonly LocatedFinding[];
  private readonly findingsByLine: ReadonlyMap<number, readonly LocatedFinding[]>;
  private readonly threadsByLine: ReadonlyMap<number, readonly PlacedThread[]>;
  private readonly threadsByFile: ReadonlyMap<string, readonly PlacedThread[]>;
  private readonly underRows: ReadonlySet<PlacedThread>;
  private readonly stopsByFile: ReadonlyMap<string, readonly ReviewItem[]>;
  private readonly readById: ReadonlyMap<string, boolean>;

  constructor(
    reading: Reading,
    readonly state: ReviewState,
  ) {
    this.findings = visibleFindings(reading);
    this.findingsByLine = groupBy(this.findings, ({ diffLine }) => diffLine ?? undefined);
    this.threadsByLine = groupBy(state.threads, ({ place: { rows, near } }) => {
      const isNearOnShow = near && !reading.abridged.omissionAt(near);
      return (rows.at(-1) ?? (isNearOnShow ? near : undefined))?.line;
    });
    this.underRows = new Set([...this.threadsByLine.values()].flat());
    this.threadsByFile = groupBy(state.threads, ({ place }) => place.entry?.id);
    this.stopsByFile = groupBy(state.stops, ({ entry }) => entry.id);
    this.readById = new Map(state.stops.map((stop) => [stop.id, state.read.has(stop)]));
  }

  findingsOn({ line }: Row): readonly LocatedFinding[] {
    return this.findingsByLine.get(line) ?? [];
  }

  threadsUnder({ line }: Row): readonly PlacedThread[] {
    return this.threadsByLine.get(line) ?? [];
  }

  threadsIn({ id }: FileEntry): readonly PlacedThread[] {
    return this.threadsByFile.get(id) ?? [];
  }

  /** Those on the file itself, and those whose lines are gone from a stretch that is folded. */
  threadsAtTopOf(entry: FileEntry): PlacedThread[] {
    return this.threadsIn(entry).filter((thread) => !this.underRows.has(thread));
  }

  /** Undefined for a hunk that needs no reading. */
  isRead({ id }: HunkEntry): boolean | undefined {
    return this.readById.get(id);
  }

  progressIn({ id }: FileEntry): Pick<ReviewState, 'stops' | 'read'> {
    const stops = this.stopsByFile.get(id) ?? [];
    return { stops, read: new Set(stops.filter((stop) => this.state.read.has(stop))) };
  }
}
