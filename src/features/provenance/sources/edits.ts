import type { FileEdit } from '../activity.ts';
import { printOf } from '../print.ts';
import { resolvePath } from './paths.ts';

export type Change = Pick<FileEdit, 'added' | 'removed' | 'kept'>;

/** Shared, because most of the lists in a long transcript are empty. */
export const NONE: readonly never[] = Object.freeze([]);
export const NO_LINES: Change = { added: NONE, removed: NONE, kept: NONE };

/** An array that was grown has room to spare, and a copy has none. */
export function fitted<T>(items: readonly T[]): readonly T[] {
  return items.length === 0 ? NONE : items.slice();
}

export function* linesOf(text: string): Generator<string> {
  for (let from = 0; from < text.length;) {
    const end = text.indexOf('\n', from);
    yield text.slice(from, end < 0 ? undefined : end);
    from = end < 0 ? text.length : end + 1;
  }
}

function changeOf(fill: (lists: Record<keyof Change, number[]>) => void): Change {
  const lists = { added: [], removed: [], kept: [] };
  fill(lists);
  return { added: fitted(lists.added), removed: fitted(lists.removed), kept: fitted(lists.kept) };
}

function note(prints: number[], line: string): void {
  const print = printOf(line);
  if (print !== undefined) prints.push(print);
}

/** Lines are compared exactly, so one that was only indented is added, as it is in a diff. */
export function changeBetween(before: string, after: string): Change {
  const unmatched = new Map<string, number>();
  const take = (line: string): boolean => {
    const left = unmatched.get(line) ?? 0;
    if (left > 0) unmatched.set(line, left - 1);
    return left > 0;
  };
  return changeOf(({ added, removed, kept }) => {
    for (const line of linesOf(before)) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
    for (const line of linesOf(after)) note(take(line) ? kept : added, line);
    for (const line of linesOf(before)) if (take(line)) note(removed, line);
  });
}

/** A replacement may start or end within a line, which only the file's text can complete. */
export function changeWithin(file: string, before: string, after: string, everywhere: boolean): Change {
  const at = before === '' ? -1 : file.indexOf(before);
  if (at < 0) return changeBetween(before, after);
  const last = (everywhere ? file.lastIndexOf(before) : at) + before.length;
  const end = file.indexOf('\n', last - 1);
  const lines = file.slice(file.slice(0, at).lastIndexOf('\n') + 1, end < 0 ? undefined : end + 1);
  return changeBetween(lines, everywhere ? lines.split(before).join(after) : lines.replace(before, () => after));
}

/** Rows start with `+`, `-` or a space. Their context is not the edit's own text, so none of it is kept. */
export function changeOfRows(rows: Iterable<string>): Change {
  return changeOf(({ added, removed }) => {
    for (const row of rows) {
      if (row.startsWith('+')) note(added, row.slice(1));
      else if (row.startsWith('-')) note(removed, row.slice(1));
    }
  });
}

export function changeOfUnifiedDiff(diff: string): Change {
  return changeOfRows(linesOf(diff.slice(Math.max(0, diff.search(/^@@/m)))));
}

export function joinChanges(changes: readonly Change[]): Change {
  if (changes.length <= 1) return changes[0] ?? NO_LINES;
  const all = (side: keyof Change): readonly number[] => fitted(changes.flatMap((change) => change[side]));
  return { added: all('added'), removed: all('removed'), kept: all('kept') };
}

/** The lines that the host says changed, and of those that the call asked for, the ones that were there already. */
export function corrected(asked: Change, actual: Change): Change {
  const unclaimed = new Map<number, number>();
  for (const print of actual.added) unclaimed.set(print, (unclaimed.get(print) ?? 0) + 1);
  const isRepeated = (print: number): boolean => {
    const left = unclaimed.get(print) ?? 0;
    unclaimed.set(print, left - 1);
    return left <= 0;
  };
  // Only a whole file is sure to be made of whole lines.
  const isWholeFile = asked.removed.length === 0 && asked.kept.length === 0;
  return {
    added: actual.added,
    removed: actual.removed,
    kept: isWholeFile ? fitted(asked.added.filter(isRepeated)) : asked.kept,
  };
}

export function editOf(path: string, kind: FileEdit['kind'], change: Change = NO_LINES, movedFrom?: string): FileEdit {
  const edit = { path, kind, added: change.added, removed: change.removed, kept: change.kept };
  return movedFrom === undefined ? edit : { ...edit, movedFrom };
}

const PATCH_KINDS = { Add: 'create', Update: 'update', Delete: 'delete' } as const;

/** Of the `*** Begin Patch` format. */
export function editsOfPatch(patch: string, folder: string | null): FileEdit[] {
  const files: { path: string; kind: FileEdit['kind']; movedFrom?: string; rows: string[] }[] = [];
  for (const line of linesOf(patch)) {
    const [, verb, name = ''] = /^\*\*\* (Add|Update|Delete|Move) (?:File|to): (.+)/.exec(line) ?? [];
    const file = files.at(-1);
    if (verb === 'Add' || verb === 'Update' || verb === 'Delete')
      files.push({ path: resolvePath(folder, name.trim()), kind: PATCH_KINDS[verb], rows: [] });
    else if (verb && file) [file.movedFrom, file.path] = [file.path, resolvePath(folder, name.trim())];
    else file?.rows.push(line);
  }
  return files.map(({ path, kind, movedFrom, rows }) => {
    const context = changeBetween('', rows.filter((row) => row.startsWith(' ')).join('\n')).added;
    return editOf(path, kind, { ...changeOfRows(rows), kept: context }, movedFrom);
  });
}
