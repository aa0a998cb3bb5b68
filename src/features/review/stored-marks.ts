// From the marks in the store to those that hold for one reading, whatever has been renamed, rebased or committed since.
import { groupBy } from '../../core/common/collections.ts';
import type { Diff, DiffFile } from '../../core/diff/model.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Reading } from '../reading/reading.ts';
import { blocksOf, type Print } from './blocks.ts';
import { combineMarks } from './combined-marks.ts';
import { realignMarks } from './earlier-marks.ts';
import { Marks, type Mark } from './marks.ts';
import { shiftKey, type Shift } from './shift.ts';
import { Tracer } from './tracing.ts';

type Named = readonly [name: string, mark: Mark];

/** It remembers git's answers, since marks are loaded again after every key. */
export class StoredMarks {
  private readonly tracer: Tracer;
  private readonly diff: Diff;
  private readonly shifts = new Map<string, Shift>();
  private readonly renames = new Map<string | null, ReadonlyMap<string, string>>();
  private readonly diffs = new Map<string, Promise<Diff | undefined>>();
  private asAlignedEarlier: Promise<Diff | undefined> | undefined;

  constructor(
    private readonly reading: Pick<Reading, 'capture' | 'whole'>,
    host: GitHost,
  ) {
    this.tracer = new Tracer(reading.capture, host);
    this.diff = reading.whole.diff;
  }

  async resolve(stored: ReadonlyMap<string, Mark>): Promise<Marks> {
    if (stored.size === 0) return new Marks(this.reading.whole, []);
    const marks = await this.underPresentNames(stored);
    const bases = blocksOf(this.diff).basesToCompare(marks.flatMap(([, { prints }]) => prints));
    const unknown = bases.filter((pair) => !this.shifts.has(shiftKey(pair)));
    for (const [key, shift] of await this.tracer.shifts(unknown)) this.shifts.set(key, shift);
    const all = [...marks, ...(await this.realigned(marks))];
    return new Marks(this.reading.whole, [...all, ...(await this.combined(all))], this.shifts);
  }

  private isAdrift({ prints }: Mark): boolean {
    return prints.some((print) => !blocksOf(this.diff).find(print, this.shifts));
  }

  private async underPresentNames(marks: ReadonlyMap<string, Mark>): Promise<Named[]> {
    const paths = new Set(this.diff.files.map(({ path }) => path));
    const followed: Named[] = [];
    for (const [name, mark] of marks) {
      const [first] = mark.prints;
      let path = first?.path ?? '';
      if (first && !paths.has(path)) {
        const renames = this.renames.get(mark.tree) ?? (await this.tracer.renamesInBase(mark.tree));
        this.renames.set(mark.tree, renames);
        path = renames.get(path) ?? this.renamedInChange(first)?.path ?? path;
      }
      followed.push([name, { ...mark, prints: mark.prints.map((print) => ({ ...print, path })) }]);
    }
    return followed;
  }

  /** The one file that starts from the same old file, or for a new file the one with the very same lines. */
  private renamedInChange({ path, base, core, formerPath }: Print): DiffFile | undefined {
    const { files } = this.diff;
    const found =
      base === null
        ? files.filter((file) => file.hunks[0] && blocksOf(this.diff).of(file.hunks[0])[0]?.print.core === core)
        : files.filter((file) => (file.oldPath ?? file.path) === (formerPath ?? path));
    return found.length === 1 ? found[0] : undefined;
  }

  private async realigned(marks: readonly Named[]): Promise<Named[]> {
    const earlier = marks.filter(([, { isEarlier }]) => isEarlier);
    if (!earlier.some(([, mark]) => this.isAdrift(mark))) return [];
    const aligned = await (this.asAlignedEarlier ??= this.tracer.byMyers());
    return [...realignMarks(new Map(earlier), aligned ?? this.diff, this.diff, this.shifts)];
  }

  /** Follows each file through the versions that were read one step at a time. */
  private async combined(marks: readonly Named[]): Promise<Named[]> {
    const byPath = groupBy(marks, ([, { prints }]) => prints[0]?.path);
    const combined: Named[] = [];
    for (const file of this.diff.files) {
      const known: Named[] = [...(byPath.get(file.path) ?? [])];
      const base = file.old.blob ?? null;
      const steps = new Map(
        known.flatMap(([, { prints, blob }]) =>
          blob && prints[0]?.base && prints[0].base !== base ? [[blob, prints[0].base] as const] : [],
        ),
      );
      if (steps.size === 0 || !known.some(([, mark]) => this.isAdrift(mark))) continue;
      const follow = async (to: string): Promise<void> => {
        const from = steps.get(to);
        if (from === undefined) return;
        steps.delete(to);
        await follow(from);
        const [before, step, after] = await Promise.all([
          this.between(file, base, from),
          this.between(file, from, to),
          this.between(file, base, to),
        ]);
        const more = before && step && after ? combineMarks(known, { before, step, after }) : [];
        known.push(...more);
        combined.push(...more);
      };
      for (const to of [...steps.keys()]) await follow(to);
    }
    return combined;
  }

  private between({ path, new: { mode } }: DiffFile, from: string | null, to: string): Promise<Diff | undefined> {
    const key = `${from} ${to} ${path}`;
    const diff = this.diffs.get(key) ?? this.tracer.between({ path, mode, from, to });
    this.diffs.set(key, diff);
    return diff;
  }
}
