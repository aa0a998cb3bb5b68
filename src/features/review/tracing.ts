// Asks git what became of the lines and files that marks, looks and comments refer to.
import { Refusal } from '../../core/common/errors.ts';
import type { Diff } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { quote } from '../../core/diff/paths.ts';
import { decodeText } from '../../core/diff/text.ts';
import { diffTrees, type ObjectSource } from '../../platform/git/objects.ts';
import { GitError, type GitHost } from '../../platform/git/run.ts';
import { hunksBetween, renamesBetween, replacementsBetween, type Versions } from '../../platform/git/versions.ts';
import { diffFiltered } from '../snapshot/filter.ts';
import { loadIfStored, type OpenSnapshot } from '../snapshot/snapshot-store.ts';
import { objectSourceOf } from '../snapshot/sources.ts';
import { NO_SHIFTS, shiftKey, toShift, type Shifts } from './shift.ts';

export class Tracer {
  private readonly source: ObjectSource | undefined;

  /** The earlier snapshot may hold objects that the repository never had. */
  constructor(
    private readonly now: OpenSnapshot,
    private readonly host: GitHost,
    private readonly earlier?: OpenSnapshot,
  ) {
    const source = objectSourceOf(now);
    const kept = earlier?.ownObjects ? [earlier.ownObjects] : [];
    this.source = source && { ...source, folders: [...source.folders, ...kept] };
  }

  /** A snapshot that is no longer stored leaves the repository's own objects to go by. */
  static async from(snapshot: string, now: OpenSnapshot, host: GitHost): Promise<Tracer> {
    return new Tracer(now, host, await loadIfStored(snapshot, now.repository, host.env));
  }

  async shifts(wanted: readonly Versions[], spacing: 'counts' | 'ignored' = 'counts'): Promise<Shifts> {
    if (!this.source) return NO_SHIFTS;
    const pairs = [...new Map(wanted.map((pair) => [shiftKey(pair), pair])).values()];
    const answers = await replacementsBetween(this.source, this.host, pairs, spacing);
    return new Map(pairs.flatMap((pair, index) => (answers[index] ? [[shiftKey(pair), toShift(answers[index])]] : [])));
  }

  /** The files that the base itself has renamed since it was this tree. */
  async renamesInBase(from: string | null | undefined): Promise<ReadonlyMap<string, string>> {
    const to = this.now.snapshot.trees?.old;
    return this.source && from && to && from !== to ? renamesBetween(this.source, this.host, { from, to }) : new Map();
  }

  /** The change as git aligns it by default. Undefined for a patch, and where git can no longer say. */
  async byMyers(): Promise<Diff | undefined> {
    const { trees } = this.now.snapshot;
    const bytes =
      this.source &&
      trees &&
      (await diffTrees(this.source, this.host, trees, '--diff-algorithm=myers').catch(unlessLost));
    return bytes ? parseDiff(decodeText(bytes)) : undefined;
  }

  /** A diff of one file from one blob to another. Undefined where git has neither, or they differ in no line. */
  async between(file: { path: string; mode?: string; from: string | null; to: string }): Promise<Diff | undefined> {
    const { path, mode = '100644', from, to } = file;
    const hunks = this.source && (await hunksBetween(this.source, this.host, file));
    if (!hunks) return undefined;
    const sides = from ? [`index ${from}..${to} ${mode}`] : [`new file mode ${mode}`, `index 0..${to}`];
    return parseDiff([`diff --git ${quote(`a/${path}`)} ${quote(`b/${path}`)}`, ...sides, hunks].join('\n'));
  }

  /** The earlier snapshot as it would be captured today, so that another alignment does not pass for news. */
  async recaptured(earlier: OpenSnapshot): Promise<OpenSnapshot> {
    const { trees, excluded } = earlier.snapshot;
    const left = new Set(excluded);
    const passes = left.size > 0 ? (path: string): boolean => !left.has(path) : undefined;
    const diff = this.source && trees && (await diffFiltered(this.source, this.host, trees, passes).catch(unlessLost));
    return diff ? { ...earlier, snapshot: { ...earlier.snapshot, bytes: diff.bytes } } : earlier;
  }

  async renames(): Promise<ReadonlyMap<string, string>> {
    const [from, to] = [this.earlier, this.now].map((open) => open?.snapshot.trees?.new);
    return this.source && from && to ? renamesBetween(this.source, this.host, { from, to }) : new Map();
  }
}

function unlessLost(error: unknown): undefined {
  if (!(error instanceof GitError || error instanceof Refusal)) throw error;
  return undefined;
}
