// Reads git objects through an empty repository, where no configuration, attribute or replace ref applies.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';
import { encodeText } from '../../core/diff/text.ts';
import { removeFolder } from '../store/content-store.ts';
import { neutralEnv, objectEnv } from './environment.ts';
import type { ObjectFormat } from './repository.ts';
import { runGit, streamGit, type GitCall, type GitHost } from './run.ts';

export interface Trees {
  readonly old: string;
  readonly new: string;
}

export interface ObjectSource {
  readonly format: ObjectFormat;
  readonly folders: readonly string[];
}

export const EMPTY_TREES: Readonly<Record<ObjectFormat, string>> = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};

export const DIFF_OPTIONS = [
  ...['-r', '-p', '--full-index', '-M50%', '-l1000', '-U3', '--diff-algorithm=histogram', '--indent-heuristic'],
  ...['--no-color', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none', '--src-prefix=a/', '--dst-prefix=b/'],
];

export type NeutralGit = (args: readonly string[], call?: Omit<GitCall, 'cwd' | 'env'>) => Promise<Buffer>;
type NeutralStream = (args: readonly string[], input?: string) => AsyncIterable<Buffer>;

export async function withNeutralGit<T>(
  source: ObjectSource,
  host: GitHost,
  use: (git: NeutralGit, stream: NeutralStream) => Promise<T>,
): Promise<T> {
  const gitDir = await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-git-'));
  try {
    const noFile = path.join(gitDir, 'none');
    const config = `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${source.format}\n`;
    await Promise.all([
      fs.mkdir(path.join(gitDir, 'refs')),
      fs.writeFile(path.join(gitDir, 'HEAD'), 'ref: refs/heads/none\n'),
      fs.writeFile(path.join(gitDir, 'config'), config),
    ]);
    const env = { ...neutralEnv(host.env, noFile), ...objectEnv(source.folders), GIT_DIR: gitDir };
    const noAttributes = ['-c', `core.attributesFile=${noFile}`];
    return await use(
      (args, call) => runGit(host, [...noAttributes, ...args], { cwd: gitDir, env, ...call }),
      (args, input) => streamGit(host, [...noAttributes, ...args], { cwd: gitDir, env, input }),
    );
  } finally {
    await removeFolder(gitDir);
  }
}

export function diffTrees(source: ObjectSource, host: GitHost, trees: Trees, ...options: string[]): Promise<Buffer> {
  const args = ['diff-tree', ...DIFF_OPTIONS, ...options, trees.old, trees.new, '--'];
  return withNeutralGit(source, host, (git) => git(args, { limit: DIFF_LIMIT }));
}

/** Copies what `to` has and `from` lacks into `target`, since git may prune objects that no commit holds. */
export async function packNewObjects(
  source: ObjectSource,
  host: GitHost,
  trees: { readonly old: string; readonly new: string },
  target: string,
): Promise<void> {
  await pack(source, host, { flags: ['--revs'], input: `${trees.new}\n^${trees.old}\n` }, target);
}

/** Copies those of the blobs that are present and within the size into `target`. */
export function packBlobs(
  source: ObjectSource,
  host: GitHost,
  blobs: { readonly ids: readonly string[]; readonly eachBytes: number },
  target: string,
): Promise<void> {
  return withNeutralGit(source, host, async (git) => {
    const check = await git(['cat-file', '--batch-check'], { input: blobs.ids.map((id) => `${id}\n`).join('') });
    const present = [...check.toString().matchAll(/^([0-9a-f]+) blob (\d+)$/gm)];
    const ids = present.flatMap(([, id, size]) => (Number(size) <= blobs.eachBytes ? `${id}\n` : []));
    if (ids.length > 0) await pack(source, host, { flags: [], input: ids.join('') }, target);
  });
}

/** Git writes its temporary files to the first folder of objects, so that has to be the target. */
async function pack(
  source: ObjectSource,
  host: GitHost,
  { flags, input }: { readonly flags: readonly string[]; readonly input: string },
  target: string,
): Promise<void> {
  await fs.mkdir(path.join(target, 'pack'), { recursive: true });
  const args = [
    'pack-objects',
    ...flags,
    '--quiet',
    '--window=0',
    '--compression=1',
    path.join(target, 'pack', 'pack'),
  ];
  await withNeutralGit({ ...source, folders: [target, ...source.folders] }, host, (git) => git(args, { input }));
}

export interface BlobLimits {
  readonly eachBytes: number;
  readonly totalBytes: number;
}

export interface Found {
  readonly blobs: ReadonlyMap<string, Buffer>;
  /** The names of blobs that are over the limit for each. */
  readonly oversized: ReadonlySet<string>;
  /** The names that are folders, each with its entries as git stores them. */
  readonly trees: ReadonlyMap<string, Buffer>;
}

/** Blobs by id or by `TREE:PATH`. One that is absent or over a limit is left out of the answer. */
export function readBlobs(
  source: ObjectSource,
  host: GitHost,
  names: readonly string[],
  limits: BlobLimits,
): Promise<Found> {
  const askable = [...new Set(names)].filter((name) => !/[\n\r]/.test(name));
  return withNeutralGit(source, host, async (git) => {
    const check = await git(['cat-file', '--batch-check'], {
      input: encodeText(askable.map((name) => `${name}\n`).join('')),
    });
    const answers = check.toString().split('\n');
    const oversized = new Set<string>();
    let total = 0;
    const wanted = askable.flatMap((name, index) => {
      const [, id, type, size] = /^([0-9a-f]+) (blob|tree) (\d+)$/.exec(answers[index] ?? '') ?? [];
      if (type === 'blob') {
        if (Number(size) > limits.eachBytes) oversized.add(name);
        if (oversized.has(name) || total + Number(size) > limits.totalBytes) return [];
        total += Number(size);
      }
      return id ? { name, id, type, size: Number(size) } : [];
    });
    const output = await git(['cat-file', '--batch'], { input: wanted.map(({ id }) => `${id}\n`).join('') });
    const [blobs, trees] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
    let at = 0;
    for (const { name, type, size } of wanted) {
      const start = output.indexOf('\n', at) + 1;
      const found = output.toString('latin1', at, start).endsWith(` ${type} ${size}\n`);
      if (found) (type === 'blob' ? blobs : trees).set(name, output.subarray(start, start + size));
      at = found ? start + size + 1 : start;
    }
    return { blobs, oversized, trees };
  });
}
