// Reads files from a snapshot's two trees. No link is followed, and the checkout is never touched.
import { Refusal } from '../../core/common/errors.ts';
import { fileRows, isOnSide, sidePath, type DiffFile, type Side } from '../../core/diff/model.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import { readWholeText } from '../../core/syntax/model.ts';
import {
  readBlobs,
  runNeutralGit,
  type BlobBatch,
  type BlobLimits,
  type ObjectSource,
} from '../../platform/git/objects.ts';
import { GitError, ignoreGitError, type GitHost } from '../../platform/git/run.ts';
import { listEncodings, toUtf8 } from './encodings.ts';
import type { OpenSnapshot } from './snapshot-store.ts';

export interface CapturedFile {
  readonly bytes: Uint8Array;
  /** False when only the hunks are known. Their lines then keep their numbers, with empty lines between. */
  readonly whole: boolean;
}

export type TreeEntry =
  | { readonly kind: 'file' | 'link'; readonly bytes: Buffer }
  /** The path of a folder inside it ends with a slash. */
  | { readonly kind: 'folder'; readonly paths: readonly string[] }
  | { readonly kind: 'absent' | 'submodule' | 'too large' | 'unavailable' };

export const MAX_CAPTURED_BYTES = 64 * 2 ** 20;
const MAX_PADDED_LINES = 2_000_000;
const TREE_LIMITS = { eachBytes: 4 * 2 ** 20, totalBytes: 32 * 2 ** 20 };
const MODES = { file: '100', link: '120', submodule: '160', folder: '040' };
const NO_MATCH_EXIT_CODE = 1;

/** Returns undefined for a patch, which has no trees. */
export function locateSnapshotObjects({ snapshot, repository, ownObjects }: OpenSnapshot): ObjectSource | undefined {
  if (!snapshot.trees || !repository) return undefined;
  return { format: repository.objectFormat, folders: [repository.objectsDir, ...(ownObjects ? [ownObjects] : [])] };
}

/**
 * Reads blobs by id or by `TREE:PATH`. One whose rows were decoded comes as UTF-8. A blob is missing from the answer if it
 * is too large or pruned, and for a patch.
 */
export async function readSources(
  open: OpenSnapshot,
  host: GitHost,
  names: readonly string[],
  limits: BlobLimits,
): Promise<BlobBatch> {
  const source = locateSnapshotObjects(open);
  const batch = source && names.length > 0 && (await readBlobs(source, host, names, limits).catch(ignoreGitError));
  if (!batch) return { blobs: new Map(), ids: new Map(), oversized: new Set(), trees: new Map() };
  const blobs = new Map(batch.blobs);
  for (const [name, bytes] of batch.blobs) {
    const encoding = listEncodings(open.snapshot).get(batch.ids.get(name) ?? '');
    if (encoding) blobs.set(name, (await toUtf8(bytes, encoding)) ?? bytes);
  }
  return { ...batch, blobs };
}

/** Names one side of a file for git. A section with no change of content has no blob id. */
export function nameBlob({ snapshot }: OpenSnapshot, file: DiffFile | string, side: Side): string {
  if (typeof file === 'string') return `${snapshot.trees?.[side]}:${file}`;
  return file[side].blob ?? `${snapshot.trees?.[side]}:${sidePath(file, side)}`;
}

/** Returns the lines that the hunks show, at their own positions. The rest of the array is holes. */
export function placeHunkLines(file: DiffFile, side: Side): string[] {
  const lines: string[] = [];
  for (const row of fileRows(file)) if (isOnSide(row, side)) lines[row[side] - 1] = row.text;
  return lines;
}

/** Reads one side of a changed file, as it was when captured. */
export async function readCapturedFile(
  open: OpenSnapshot,
  file: DiffFile,
  side: Side,
  host: GitHost,
): Promise<CapturedFile> {
  if (file.status === (side === 'old' ? 'added' : 'deleted')) return { bytes: new Uint8Array(), whole: true };
  const name = nameBlob(open, file, side);
  const limits = { eachBytes: MAX_CAPTURED_BYTES, totalBytes: MAX_CAPTURED_BYTES };
  const blob = (await readSources(open, host, [name], limits)).blobs.get(name);
  if (blob) return { bytes: blob, whole: true };
  const source = file.content === 'text' ? readWholeText(file, side, new Map()) : undefined;
  if (source !== undefined) return { bytes: encodeText(source), whole: true };
  const lines = placeHunkLines(file, side);
  if (file.hunks.length === 0 || lines.length > MAX_PADDED_LINES) {
    throw new Refusal('context_unavailable', `The snapshot does not hold the content of ${file.path}.`);
  }
  return { bytes: encodeText(`${lines.join('\n')}\n`), whole: false };
}

export class TreeReader {
  constructor(
    private readonly open: OpenSnapshot,
    private readonly host: GitHost,
  ) {}

  /** False for a patch. */
  get hasTrees(): boolean {
    return !!locateSnapshotObjects(this.open);
  }

  /** `path` is normalised and relative. The empty path is the root. */
  async readEntry(side: Side, path: string): Promise<TreeEntry> {
    const found = path === '' ? [MODES.folder] : await this.listTree(side, path, '-l');
    const [line] = found ?? [];
    if (!line) return { kind: found ? 'absent' : 'unavailable' };
    if (line.startsWith(MODES.submodule)) return { kind: 'submodule' };
    if (line.startsWith(MODES.folder)) {
      const inside = await this.listTree(side, path && `${path}/`, '-l');
      const paths = inside?.map((each) => parsePath(each) + (each.startsWith(MODES.folder) ? '/' : ''));
      return paths ? { kind: 'folder', paths } : { kind: 'unavailable' };
    }
    const [, , id = '', size] = line.split(/\s+/, 4);
    if (Number(size) > TREE_LIMITS.eachBytes) return { kind: 'too large' };
    const bytes = (await readSources(this.open, this.host, [id], TREE_LIMITS)).blobs.get(id);
    return bytes ? { kind: line.startsWith(MODES.link) ? 'link' : 'file', bytes } : { kind: 'unavailable' };
  }

  /** Lists every regular file, or every link, at any depth. Returns undefined if the tree cannot be listed. */
  async listPaths(side: Side, kind: 'file' | 'link' = 'file'): Promise<string[] | undefined> {
    return (await this.listTree(side, '', '-r'))?.filter((line) => line.startsWith(MODES[kind])).map(parsePath);
  }

  /** A file that is too large or unavailable has no bytes. */
  async readFiles(side: Side, paths: readonly string[]): Promise<Map<string, Buffer | undefined>> {
    const toName = (path: string): string => nameBlob(this.open, path, side);
    const { blobs } = await readSources(this.open, this.host, paths.map(toName), TREE_LIMITS);
    return new Map(paths.map((path) => [path, blobs.get(toName(path))]));
  }

  /**
   * Finds the text files below `folder` that hold `text` exactly, or returns undefined if the tree cannot be searched.
   * `whole` is false if some file could not be read, as in a partial clone.
   */
  async searchFiles(
    side: Side,
    text: string,
    folder: string,
  ): Promise<{ paths: string[]; whole: boolean } | undefined> {
    let whole = true;
    const onWarning = (): void => {
      whole = false;
    };
    try {
      const names = await this.runGit(['grep', '-l', '-z', '-I', '-F', '-e', text], side, folder, onWarning);
      return names && { paths: names.map((name) => name.slice(name.indexOf(':') + 1)), whole };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return error.exitCode === NO_MATCH_EXIT_CODE ? { paths: [], whole: error.stderr === '' } : undefined;
    }
  }

  /** Finds the files with one of these extensions that hold any of the words. Returns undefined if the tree cannot be searched. */
  async findWords(side: Side, words: readonly string[], extensions: readonly string[]): Promise<string[] | undefined> {
    const source = locateSnapshotObjects(this.open);
    const tree = this.open.snapshot.trees?.[side];
    if (!source || !tree) return undefined;
    const args = ['grep', '-l', '-z', '-I', '-F', ...words.flatMap((word) => ['-e', word]), tree, '--'];
    const output = await runNeutralGit(source, this.host, [...args, ...extensions.map((each) => `*.${each}`)]).catch(
      ignoreGitError,
    );
    return (
      output &&
      decodeText(output)
        .split('\0')
        .filter(Boolean)
        .map((name) => name.slice(name.indexOf(':') + 1))
    );
  }

  /** Each line is a mode, a type, an id, with `-l` a size, and then a tab and the path. */
  private listTree(side: Side, path: string, flag: '-l' | '-r'): Promise<string[] | undefined> {
    return this.runGit(['ls-tree', flag, '-z'], side, path).catch(ignoreGitError);
  }

  private async runGit(
    command: string[],
    side: Side,
    path: string,
    onWarning?: () => void,
  ): Promise<string[] | undefined> {
    const source = locateSnapshotObjects(this.open);
    const tree = this.open.snapshot.trees?.[side];
    if (!source || !tree) return undefined;
    const args = ['--literal-pathspecs', ...command, tree, '--', ...(path ? [path] : [])];
    const output = await runNeutralGit(source, this.host, args, { onWarning });
    return decodeText(output).split('\0').filter(Boolean);
  }
}

function parsePath(line: string): string {
  return line.slice(line.indexOf('\t') + 1);
}
