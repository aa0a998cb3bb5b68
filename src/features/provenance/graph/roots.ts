// Makes a session's paths relative to the repository, wherever its checkout was: here, in a worktree that is gone,
// or on another machine.
import type { Action, FileEdit, Session } from '../activity.ts';
import type { Change, ChangedFile } from './change.ts';

const DRIVE = /^\/?([a-z]:)(?=[/\\]|$)/i;

function tidy(path: string): string {
  const isWindows = DRIVE.test(path) || path.startsWith('\\\\');
  return (isWindows ? path.replace(DRIVE, '$1').replaceAll('\\', '/') : path).replace(/^\.\/|\/$/g, '');
}

/** A path that is still absolute lies outside the repository. */
export function isOutside(path: string): boolean {
  return /^(?:[/~]|\.\.\/|[a-z]:\/)/i.test(path);
}

/** For a session whose paths have been made relative. */
export function testsHere({ tests, testedIn = '.' }: Action): boolean {
  return tests !== undefined && !isOutside(testedIn);
}

function isUnder(path: string, folder: string): boolean {
  const start = `${path}/`.slice(0, folder.length + 1);
  return DRIVE.test(folder) ? start.toLowerCase() === `${folder.toLowerCase()}/` : start === `${folder}/`;
}

/** The changed file with the longest name that ends the path, and what comes before it. */
function splitAtChangedFile(path: string, change: Change): { root: string; file: ChangedFile } | undefined {
  for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) {
    const file = change.byName.get(path.slice(at + 1));
    if (file) return { root: path.slice(0, at), file };
  }
  return undefined;
}

function sharesOwnLine(edit: FileEdit, file: ChangedFile): boolean {
  const prints = { old: new Set(edit.removed), new: new Set(edit.added) };
  return file.hunks.some(({ side, lines }) => lines.some(({ print, weight }) => weight > 0 && prints[side].has(print)));
}

/** The longest first. A path that merely ends like a changed file's proves no root, since many are called README.md. */
function rootsOf(session: Session, change: Change, worktrees: readonly string[]): string[] {
  const roots = new Set(worktrees.map(tidy));
  const start = session.folders[0] === undefined ? undefined : tidy(session.folders[0]);
  const startsHere = start !== undefined && [...roots].some((root) => isUnder(start, root));
  for (const edit of session.actions.flatMap(({ edits }) => edits)) {
    const path = tidy(edit.path);
    const split = isOutside(path) ? splitAtChangedFile(path, change) : undefined;
    if (!split || roots.has(split.root)) continue;
    const holdsStart = start !== undefined && !startsHere && isUnder(start, split.root) && isUnder(path, start);
    if (holdsStart || sharesOwnLine(edit, split.file)) roots.add(split.root);
  }
  if (start !== undefined && ![...roots].some((root) => isUnder(start, root) || isUnder(root, start))) roots.add(start);
  return [...roots].sort((a, b) => b.length - a.length);
}

export function withRelativePaths(session: Session, change: Change, worktrees: readonly string[]): Session {
  const roots = rootsOf(session, change, worktrees);
  const relative = (given: string): string => {
    const path = tidy(given);
    const root = isOutside(path) ? roots.find((each) => isUnder(path, each)) : undefined;
    return root === undefined ? path : path.slice(root.length + 1) || '.';
  };
  // Tests that ran in a folder above the repository may be its own.
  const placeOfTests = (folder: string): string =>
    roots.some((root) => isUnder(root, tidy(folder))) ? '.' : relative(folder);
  const actions = session.actions.map((action) => ({
    ...action,
    ...(action.testedIn !== undefined && { testedIn: placeOfTests(action.testedIn) }),
    reads: action.reads.map((read) => ({ ...read, path: relative(read.path) })),
    edits: action.edits.map((edit) => ({
      ...edit,
      path: relative(edit.path),
      ...(edit.movedFrom !== undefined && { movedFrom: relative(edit.movedFrom) }),
    })),
  }));
  return { ...session, actions };
}

export function workedIn(session: Session, worktrees: readonly string[]): boolean {
  return session.folders.some((folder) => worktrees.some((root) => isUnder(tidy(folder), tidy(root))));
}
