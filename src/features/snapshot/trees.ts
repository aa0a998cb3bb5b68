// Any path of a snapshot's two trees. No link is followed, and the checkout is never touched.
import type { Side } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import { withNeutralGit } from '../../platform/git/objects.ts';
import { GitError, type GitHost } from '../../platform/git/run.ts';
import type { OpenSnapshot } from './snapshot-store.ts';
import { objectSourceOf, readSources } from './sources.ts';

export type TreeEntry =
  | { readonly kind: 'file' | 'link'; readonly bytes: Buffer }
  /** A folder's name ends with a slash. */
  | { readonly kind: 'folder'; readonly paths: readonly string[] }
  | { readonly kind: 'absent' | 'submodule' | 'too large' | 'unavailable' };

export interface Matches {
  readonly paths: readonly string[];
  /** False when some file could not be read, as in a partial clone. */
  readonly whole: boolean;
}

const MAX_FILE_BYTES = 4 * 2 ** 20;
const NO_MATCH = 1;

export class TreeReader {
  constructor(
    private readonly open: OpenSnapshot,
    private readonly host: GitHost,
  ) {}

  /** False for a patch. */
  get hasTrees(): boolean {
    return !!objectSourceOf(this.open);
  }

  /** `path` is plain and relative. The empty path is the root. */
  async entry(side: Side, path: string): Promise<TreeEntry> {
    const found = path === '' ? [{ mode: '040000', id: '', size: 0 }] : await this.list(side, path);
    const [entry] = found ?? [];
    if (!entry) return { kind: found ? 'absent' : 'unavailable' };
    if (entry.mode === '160000') return { kind: 'submodule' };
    if (entry.mode === '040000') {
      const inside = await this.list(side, path && `${path}/`);
      const paths = inside?.map((each) => (each.mode === '040000' ? `${each.path}/` : each.path));
      return paths ? { kind: 'folder', paths } : { kind: 'unavailable' };
    }
    if (entry.size > MAX_FILE_BYTES) return { kind: 'too large' };
    const bytes = (await this.blobs([entry.id])).get(entry.id);
    return bytes ? { kind: entry.mode === '120000' ? 'link' : 'file', bytes } : { kind: 'unavailable' };
  }

  /** Every plain file, or every link, at any depth. Undefined when the tree cannot be listed. */
  async paths(side: Side, kind: 'file' | 'link' = 'file'): Promise<string[] | undefined> {
    const type = kind === 'file' ? '100' : '120';
    return (await this.list(side, '', '-r'))?.flatMap(({ mode, path }) => (mode.startsWith(type) ? path : []));
  }

  /** A file that is missing from the answer is too large or unavailable. */
  async files(side: Side, paths: readonly string[]): Promise<Map<string, Buffer | undefined>> {
    const nameOf = (path: string): string => `${this.open.snapshot.trees?.[side]}:${path}`;
    const blobs = await this.blobs(paths.map(nameOf));
    return new Map(paths.map((path) => [path, blobs.get(nameOf(path))]));
  }

  /** The text files below `folder` that hold `text` exactly. Undefined when the tree cannot be searched. */
  async filesHolding(side: Side, text: string, folder: string): Promise<Matches | undefined> {
    let whole = true;
    const args = (tree: string): string[] => ['grep', '-l', '-z', '-I', '-F', '-e', text, tree];
    try {
      const output = await this.git(side, args, folder, () => (whole = false));
      return output && { paths: output.map((name) => name.slice(name.indexOf(':') + 1)), whole };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return error.exitCode === NO_MATCH ? { paths: [], whole: error.stderr === '' } : undefined;
    }
  }

  private async list(
    side: Side,
    path: string,
    flag: '-l' | '-r' = '-l',
  ): Promise<{ mode: string; id: string; size: number; path: string }[] | undefined> {
    const output = await this.git(side, (tree) => ['ls-tree', flag, '-z', tree], path).catch((error: unknown) => {
      if (error instanceof GitError) return undefined;
      throw error;
    });
    return output?.map((line) => {
      const [mode = '', , id = '', size] = line.slice(0, line.indexOf('\t')).split(/ +/);
      return { mode, id, size: Number(size), path: line.slice(line.indexOf('\t') + 1) };
    });
  }

  private async git(
    side: Side,
    args: (tree: string) => string[],
    path: string,
    onWarning?: () => void,
  ): Promise<string[] | undefined> {
    const [source, tree] = [objectSourceOf(this.open), this.open.snapshot.trees?.[side]];
    if (!source || !tree) return undefined;
    const all = ['--literal-pathspecs', ...args(tree), '--', ...(path ? [path] : [])];
    const output = await withNeutralGit(source, this.host, (git) => git(all, { onWarning }));
    return decodeText(output).split('\0').filter(Boolean);
  }

  private async blobs(names: readonly string[]): Promise<ReadonlyMap<string, Buffer>> {
    const limits = { eachBytes: MAX_FILE_BYTES, totalBytes: 8 * MAX_FILE_BYTES };
    return (await readSources(this.open, this.host, names, limits)).blobs;
  }
}
