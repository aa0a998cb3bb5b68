// Reads git objects through an empty, "neutral" repository, where no configuration, attribute or replace ref applies.
import fs from 'node:fs';
import path from 'node:path';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';
import { encodeText } from '../../core/diff/text.ts';
import { withTempFolder } from '../store/content-store.ts';
import type { Repository } from './repository.ts';
import { buildGitEnv, buildObjectEnv, runGit, streamGit, type GitCall, type GitHost } from './run.ts';

export type Trees = Readonly<Record<'old' | 'new', string>>;

export interface ObjectSource {
  readonly format: Repository['objectFormat'];
  readonly folders: readonly string[];
}

export type BlobLimits = Readonly<Record<'eachBytes' | 'totalBytes', number>>;

export interface BlobBatch {
  readonly blobs: ReadonlyMap<string, Buffer>;
  /** The id of each name that was read. */
  readonly ids: ReadonlyMap<string, string>;
  /** The names of blobs that are larger than `eachBytes`. */
  readonly oversized: ReadonlySet<string>;
  /** The names that are folders, each with its entries as git stores them. */
  readonly trees: ReadonlyMap<string, Buffer>;
}

export type NeutralGit = (args: readonly string[], call?: Omit<GitCall, 'cwd' | 'env'>) => Promise<Buffer>;
type NeutralStream = (args: readonly string[], input?: string) => AsyncIterable<Buffer>;

export const DIFF_OPTIONS = [
  ...['-r', '-p', '--full-index', '-M50%', '-l1000', '-U3', '--diff-algorithm=histogram', '--indent-heuristic'],
  ...['--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none', '--src-prefix=a/', '--dst-prefix=b/'],
];

const MAX_HISTOGRAM_BYTES = 4 * 2 ** 20;
const BINARY_HEADER = /\nindex (\w+)\.\.(\w+).*\nBinary files /g;

export function withNeutralGit<T>(
  source: ObjectSource,
  host: GitHost,
  use: (git: NeutralGit, stream: NeutralStream) => Promise<T>,
): Promise<T> {
  return withTempFolder('abridge-git-', (cwd) => {
    const noFile = path.join(cwd, 'none');
    const config = `[core]\nrepositoryformatversion = 1\nbare = true\nlongpaths = true\n[extensions]\nobjectformat = ${source.format}\n`;
    // These writes take less time than the turns of the event loop that awaiting them would.
    fs.mkdirSync(path.join(cwd, 'refs'));
    fs.writeFileSync(path.join(cwd, 'HEAD'), 'ref: refs/heads/none\n');
    fs.writeFileSync(path.join(cwd, 'config'), config);
    const noConfig = { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: noFile, GIT_ATTR_NOSYSTEM: '1' };
    const env = {
      ...buildGitEnv(host.env, /^GIT_EXEC_PATH$/),
      ...noConfig,
      ...buildObjectEnv(source.folders),
      GIT_DIR: cwd,
    };
    const noAttributes = ['-c', `core.attributesFile=${noFile}`];
    return use(
      (args, call) => runGit(host, [...noAttributes, ...args], { cwd, env, ...call }),
      (args, input) => streamGit(host, [...noAttributes, ...args], { cwd, env, input }),
    );
  });
}

export function runNeutralGit(source: ObjectSource, host: GitHost, ...call: Parameters<NeutralGit>): Promise<Buffer> {
  return withNeutralGit(source, host, (git) => git(...call));
}

export function joinInputLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

export function diffTrees(git: NeutralGit, trees: Trees, ...options: string[]): Promise<Buffer> {
  return git(['diff-tree', ...DIFF_OPTIONS, ...options, trees.old, trees.new, '--'], { limit: DIFF_LIMIT });
}

/**
 * Histogram alignment takes minutes on a huge text file with many edits. So git is first told to take such a file for
 * binary, and if there was one, the whole change is aligned by patience.
 */
export async function alignTrees(git: NeutralGit, trees: Trees): Promise<Buffer> {
  const limit = ['-c', `core.bigFileThreshold=${MAX_HISTOGRAM_BYTES}`];
  const usual = await diffTrees((args, call) => git([...limit, ...args], call), trees);
  const binary = listBinaryBlobs(usual);
  const objects = binary.length > 0 ? await inspectObjects(git, binary) : [];
  if (objects.every(({ size }) => size <= MAX_HISTOGRAM_BYTES)) return usual;
  const whole = await diffTrees(git, trees, '--diff-algorithm=patience');
  return listBinaryBlobs(whole).length < binary.length ? whole : usual;
}

function listBinaryBlobs(diff: Buffer): string[] {
  const text = diff.includes('\nBinary files ') ? diff.toString('latin1') : '';
  return [...text.matchAll(BINARY_HEADER)].flatMap((match) => match.slice(1));
}

/** Lists the names that are blobs or trees. A name is an id or `TREE:PATH`. */
export async function inspectObjects(
  git: NeutralGit,
  names: readonly string[],
): Promise<{ name: string; id: string; type: string; size: number }[]> {
  const output = await git(['cat-file', '--batch-check', '--buffer'], { input: encodeText(joinInputLines(names)) });
  const answers = output.toString('latin1').split('\n');
  return names.flatMap((name, index) => {
    const [, id, type = '', size] = /^([0-9a-f]+) (blob|tree) (\d+)$/.exec(answers[index] ?? '') ?? [];
    return id ? { name, id, type, size: Number(size) } : [];
  });
}

/** Copies objects into `target`, since git may prune those that no commit holds. */
export async function packObjects(
  source: ObjectSource,
  host: GitHost,
  target: string,
  names: readonly string[],
  ...flags: string[]
): Promise<void> {
  await fs.promises.mkdir(path.join(target, 'pack'), { recursive: true });
  const args = [
    'pack-objects',
    ...flags,
    '--quiet',
    '--window=0',
    '--compression=1',
    path.join(target, 'pack', 'pack'),
  ];
  // Git writes its temporary files to the first folder of objects, so that has to be the target.
  await runNeutralGit({ ...source, folders: [target, ...source.folders] }, host, args, {
    input: joinInputLines(names),
  });
}

/** Reads blobs by id or by `TREE:PATH`. One that is absent or over a limit is left out of the answer. */
export function readBlobs(
  source: ObjectSource,
  host: GitHost,
  names: readonly string[],
  limits: BlobLimits,
): Promise<BlobBatch> {
  const validNames = [...new Set(names)].filter((name) => !/[\n\r]/.test(name));
  return withNeutralGit(source, host, async (git) => {
    const batch = {
      blobs: new Map<string, Buffer>(),
      ids: new Map<string, string>(),
      oversized: new Set<string>(),
      trees: new Map<string, Buffer>(),
    };
    const wanted = [];
    let total = 0;
    for (const object of await inspectObjects(git, validNames)) {
      const size = object.type === 'blob' ? object.size : 0;
      if (size > limits.eachBytes) batch.oversized.add(object.name);
      if (size > limits.eachBytes || total + size > limits.totalBytes) continue;
      total += size;
      wanted.push(object);
      batch.ids.set(object.name, object.id);
    }
    if (wanted.length === 0) return batch;
    const output = await git(['cat-file', '--batch', '--buffer'], {
      input: joinInputLines(wanted.map(({ id }) => id)),
    });
    let offset = 0;
    for (const { name, type, size } of wanted) {
      const start = output.indexOf('\n', offset) + 1;
      const isFound = output.toString('latin1', offset, start).endsWith(` ${type} ${size}\n`);
      if (isFound) batch[type === 'blob' ? 'blobs' : 'trees'].set(name, output.subarray(start, start + size));
      offset = isFound ? start + size + 1 : start;
    }
    return batch;
  });
}
