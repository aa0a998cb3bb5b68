// Makes a session's paths relative to the repository, wherever its checkout was: here, in a worktree that is gone,
// or on another machine.
import type { AgentAction, FileEdit, Session } from '../activity.ts';
import type { ChangedFile, TracedChange } from './change.ts';

const DRIVE = /^\/?([a-z]:)(?=[/\\]|$)/i;

function normalizePath(path: string): string {
  const isWindows = DRIVE.test(path) || path.startsWith('\\\\');
  return (isWindows ? path.replace(DRIVE, '$1').replaceAll('\\', '/') : path).replace(/^\.\/|\/$/g, '');
}

/** A path that is still absolute lies outside the repository. */
export function isOutside(path: string): boolean {
  return /^(?:[/~]|\.\.\/|[a-z]:\/)/i.test(path);
}

/** Whether the action ran tests in the repository. Its paths must already be relative. */
export function ranTestsInRepository({ tests, testedIn = '.' }: AgentAction): boolean {
  return tests !== undefined && !isOutside(testedIn);
}

function isUnder(path: string, folder: string): boolean {
  const start = `${path}/`.slice(0, folder.length + 1);
  return DRIVE.test(folder) ? start.toLowerCase() === `${folder.toLowerCase()}/` : start === `${folder}/`;
}

/** Finds the changed file with the longest name that ends the path, and the folder before that name. */
function splitAtChangedFile(path: string, change: TracedChange): { root: string; file: ChangedFile } | undefined {
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) {
    const file = change.byName.get(path.slice(at + 1));
    if (file) return { root: path.slice(0, at), file };
  }
  return undefined;
}

function sharesDistinctiveLine(edit: FileEdit, file: ChangedFile): boolean {
  const hashes = { old: new Set(edit.removed), new: new Set(edit.added) };
  return file.hunks.some(({ side, lines }) => lines.some(({ hash, weight }) => weight > 0 && hashes[side].has(hash)));
}

/** Returns the roots, longest first. A path that only ends like a changed file's proves no root: many are called README.md. */
function findRoots(session: Session, change: TracedChange, worktrees: readonly string[]): string[] {
  const roots = new Set(worktrees.map(normalizePath));
  const start = session.folders[0] === undefined ? undefined : normalizePath(session.folders[0]);
  const startsHere = start !== undefined && [...roots].some((root) => isUnder(start, root));
  for (const edit of session.actions.flatMap(({ edits }) => edits)) {
    const path = normalizePath(edit.path);
    const split = isOutside(path) ? splitAtChangedFile(path, change) : undefined;
    if (!split || roots.has(split.root)) continue;
    const holdsStart = start !== undefined && !startsHere && isUnder(start, split.root) && isUnder(path, start);
    if (holdsStart || sharesDistinctiveLine(edit, split.file)) roots.add(split.root);
  }
  if (start !== undefined && ![...roots].some((root) => isUnder(start, root) || isUnder(root, start))) roots.add(start);
  return [...roots].sort((a, b) => b.length - a.length);
}

export function withRelativePaths(session: Session, change: TracedChange, worktrees: readonly string[]): Session {
  const roots = findRoots(session, change, worktrees);
  const relative = (given: string): string => {
    const path = normalizePath(given);
    const root = isOutside(path) ? roots.find((each) => isUnder(path, each)) : undefined;
    return root === undefined ? path : path.slice(root.length + 1) || '.';
  };
  // Tests that ran in a folder above the repository may be its own.
  const getTestFolder = (folder: string): string =>
    roots.some((root) => isUnder(root, normalizePath(folder))) ? '.' : relative(folder);
  const actions = session.actions.map((action) => ({
    ...action,
    ...(action.testedIn !== undefined && { testedIn: getTestFolder(action.testedIn) }),
    reads: action.reads.map((read) => ({ ...read, path: relative(read.path) })),
    edits: action.edits.map((edit) => ({
      ...edit,
      path: relative(edit.path),
      ...(edit.movedFrom !== undefined && { movedFrom: relative(edit.movedFrom) }),
    })),
  }));
  return { ...session, actions };
}

export function usedWorktree(session: Session, worktrees: readonly string[]): boolean {
  return session.folders.some((folder) =>
    worktrees.some((root) => isUnder(normalizePath(folder), normalizePath(root))),
  );
}
