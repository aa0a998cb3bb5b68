// Turns the index or the working tree into a git tree, without writing to the repository.
import fs from 'node:fs/promises';
import path from 'node:path';
import { errorCode, refuse, type Note } from '../../core/common/errors.ts';
import { count, listSome } from '../../core/common/words.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { buildObjectEnv, GitError, runInRepository, type GitHost } from '../../platform/git/run.ts';
import type { Uncommitted } from './selection.ts';

interface UncommittedTree {
  readonly tree: string;
  /** The folder of the objects that the repository lacks. */
  readonly objectsDir: string;
  readonly conflicted: readonly string[];
  readonly notes: readonly Note[];
}

type Git = (args: readonly string[], input?: Uint8Array) => Promise<string>;

/** Otherwise git would write into the git directory, start a program, or fail on mixed line ends. */
const QUIET_SETTINGS = ['core.splitIndex=false', 'core.fsmonitor=false', 'core.safecrlf=false', 'gc.auto=0'];
const STATUS = ['-c', 'core.fsmonitor=false', 'status', '--porcelain', '--untracked-files=all'];
const OUR_STAGE = '2';
const MAX_PASSES = 4;
/** The coarsest file times are FAT's. */
const CLOCK_STEP_SECONDS = 2;
/** Git fails like this if a file is deleted after it was listed and before it was read. */
const VANISHED = /^fatal: unable to stat .*: No such file/m;

export async function writeUncommittedTree(
  repository: Repository,
  host: GitHost,
  kind: Uncommitted,
  scratch: string,
): Promise<UncommittedTree> {
  const { workTree } = repository;
  if (!workTree) refuse('This repository has no working tree. Name a branch or commit.');
  const objectsDir = path.join(scratch, 'objects');
  const indexFile = path.join(scratch, 'index');
  await fs.mkdir(objectsDir, { recursive: true });
  await copyIndex(repository.indexFile, indexFile);

  const settings = [...QUIET_SETTINGS, `core.hooksPath=${path.join(scratch, 'no-hooks')}`];
  const flags = settings.flatMap((setting) => ['-c', setting]);
  const env = { ...buildObjectEnv([objectsDir, repository.objectsDir]), GIT_INDEX_FILE: indexFile };
  const git: Git = async (args, input) =>
    decodeText(await runInRepository(repository, host, [...flags, ...args], { env, input }));

  const conflicted = await takeOurSide(git);
  if (kind === 'staged') return { tree: await writeTree(git), objectsDir, conflicted, notes: [] };
  const unexamined = await describeUnexamined(git, workTree);
  const { tree, notes } = await writeStableTree(git, indexFile);
  return { tree, objectsDir, conflicted, notes: [...unexamined, ...notes] };
}

/** Git trusts an entry's size and time only when it is older than the index, so the copy must not be newer. */
async function copyIndex(from: string, to: string): Promise<void> {
  try {
    const seconds = Math.floor((await fs.stat(from)).mtimeMs / 1000);
    await fs.copyFile(from, to);
    await fs.utimes(to, seconds, seconds);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}

/** A tree cannot hold unmerged entries, so each takes our side. Returns their paths. */
async function takeOurSide(git: Git): Promise<string[]> {
  const removals = new Map<string, string>();
  const ours: string[] = [];
  for (const entry of (await git(['ls-files', '--unmerged', '-z'])).split('\0')) {
    const [, mode, id = '', stage, file] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    if (file === undefined) continue;
    removals.set(file, `0 ${'0'.repeat(id.length)}\t${file}\0`);
    if (stage === OUR_STAGE) ours.push(`${mode} ${id} 0\t${file}\0`);
  }
  if (removals.size > 0) {
    await git(['update-index', '-z', '--index-info'], encodeText([...removals.values(), ...ours].join('')));
  }
  return [...removals.keys()];
}

async function writeTree(git: Git): Promise<string> {
  return (await git(['write-tree', '--missing-ok'])).trim();
}

/** Git reads one file after another, so the tree is of one moment only if the next pass finds it again. */
async function writeStableTree(git: Git, indexFile: string): Promise<{ tree: string; notes: Note[] }> {
  const seconds = Math.floor(Date.now() / 1000) - CLOCK_STEP_SECONDS;
  let earlier: string | undefined;
  for (let pass = 1; ; pass++) {
    const notes = await addAll(git);
    const tree = await writeTree(git);
    if (tree === earlier) return { tree, notes };
    if (earlier && pass === MAX_PASSES) {
      const paths = (await git(['diff-tree', '-r', '--name-only', '-z', earlier, tree])).split('\0').slice(0, -1);
      const message = `Files kept changing while they were captured: ${listSome(paths)}. Try again once they are still.`;
      return { tree, notes: [...notes, { code: 'paths_changing', message, partial: true }] };
    }
    earlier = tree;
    // Git then compares recent files by content, since an edit can leave their size and time as they were.
    await fs.utimes(indexFile, seconds, seconds);
  }
}

async function addAll(git: Git, attempt = 1, ...flags: string[]): Promise<Note[]> {
  try {
    await git(['add', '--all', '--ignore-errors', '--no-warn-embedded-repo', ...flags]);
    return [];
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (VANISHED.test(error.stderr) && attempt < MAX_PASSES) return addAll(git, attempt + 1, ...flags);
    // A git that refuses paths outside the cone has the flag for them, and an older one adds them unasked.
    if (flags.length === 0 && error.stderr.includes('sparse-checkout')) return addAll(git, attempt, '--sparse');
    // With --ignore-errors, exit code 1 means that everything else was added.
    if (error.exitCode !== 1) throw error;
    const reasons = error.stderr.split('\n').filter((line) => line !== '' && !line.startsWith('hint:'));
    const message = `Git could not capture some paths: ${listSome(reasons.map((line) => line.replace(/^error: /, '')))}`;
    return [{ code: 'paths_unreadable', message, partial: true }];
  }
}

/** Describes the edits that git is told not to look for, or that lie in a submodule. */
async function describeUnexamined(git: Git, workTree: string): Promise<Note[]> {
  const entries = (await git(['ls-files', '-v', '--stage', '-z'])).split('\0');
  const flagged: string[] = [];
  for (const entry of entries.filter((each) => /^[a-zS] /.test(each))) {
    const file = entry.slice(entry.indexOf('\t') + 1);
    // A sparse checkout flags every file that it leaves off the disk.
    if (await fs.lstat(path.join(workTree, file)).catch(() => false)) flagged.push(file);
  }
  const notes: Note[] = [];
  if (flagged.length > 0) {
    const files = `${count(flagged.length, 'file')} marked assume-unchanged or skip-worktree`;
    notes.push({ code: 'paths_unexamined', message: `Git does not look for edits in ${files}: ${listSome(flagged)}.` });
  }
  if (entries.some((entry) => entry.startsWith('160000 ', 2))) {
    const status = await git(['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=none']);
    const dirty = status.split('\0').flatMap((entry) => /^1 .. S.(?:M.|.U)(?: \w+){5} (.*)$/s.exec(entry)?.[1] ?? []);
    const message = `Uncommitted work inside submodules is left out: ${listSome(dirty)}. Abridge each on its own.`;
    if (dirty.length > 0) notes.push({ code: 'submodule_dirty', message });
  }
  return notes;
}

/** Counts the paths that have uncommitted work. */
export async function countUncommitted(repository: Repository, host: GitHost, unstagedOnly: boolean): Promise<number> {
  if (!repository.workTree) return 0;
  const status = await runInRepository(repository, host, [...STATUS, '-z', '--no-renames']);
  const entries = status.toString('latin1').split('\0');
  return entries.filter((entry) => entry !== '' && !(unstagedOnly && entry[1] === ' ')).length;
}

/** Finds the work tree that has the branch checked out. With no branch, it is the present one. */
export async function findCheckout(
  repository: Repository,
  host: GitHost,
  branch: string | null,
): Promise<string | undefined> {
  if (branch === null) return repository.workTree;
  const args = ['for-each-ref', '--format=%(HEAD)%(worktreepath)', `refs/heads/${branch}`];
  const answer = (await runInRepository(repository, host, args)).toString();
  return answer.startsWith('*') ? repository.workTree : answer.slice(1).split('\n')[0] || undefined;
}

export async function hasUncommittedWork(workTree: string, host: GitHost, file: string): Promise<boolean> {
  const args = ['--literal-pathspecs', ...STATUS, '--', file];
  return (await runInRepository({ cwd: workTree }, host, args).catch(() => '')).length > 0;
}
