// Turns the ways in which agents describe an edit into hashes of its added, removed and kept lines.
import { Multiset } from '../../../core/common/collections.ts';
import type { FileEdit } from '../activity.ts';
import { hashText } from '../hash.ts';
import { resolvePath } from './paths.ts';

export type LineChanges = Pick<FileEdit, 'added' | 'removed' | 'kept'>;

/** One empty list is shared, because most of the lists in a long transcript are empty. */
export const NONE: readonly never[] = Object.freeze([]);
export const NO_LINES: LineChanges = { added: NONE, removed: NONE, kept: NONE };

/** Copies an array to save memory, since one that grew by pushes has spare capacity. */
export function shrinkToFit<T>(items: readonly T[]): readonly T[] {
  return items.length === 0 ? NONE : items.slice();
}

export function* iterateLines(text: string): Generator<string> {
  for (let from = 0; from < text.length;) {
    const end = text.indexOf('\n', from);
    yield text.slice(from, end < 0 ? undefined : end);
    from = end < 0 ? text.length : end + 1;
  }
}

function addHash(hashes: number[], line: string): void {
  const hash = hashText(line);
  if (hash !== undefined) hashes.push(hash);
}

/** Lines are compared exactly, so a line that was only indented counts as added, as it does in a diff. */
export function diffLines(before: string, after: string): LineChanges {
  const unmatched = new Multiset(iterateLines(before));
  const added: number[] = [];
  const removed: number[] = [];
  const kept: number[] = [];
  for (const line of iterateLines(after)) addHash(unmatched.take(line) ? kept : added, line);
  for (const line of iterateLines(before)) if (unmatched.take(line)) addHash(removed, line);
  return { added: shrinkToFit(added), removed: shrinkToFit(removed), kept: shrinkToFit(kept) };
}

/** A replacement may start or end within a line, which only the file's text can complete. */
export function diffReplacement(file: string, before: string, after: string, everywhere: boolean): LineChanges {
  const at = before === '' ? -1 : file.indexOf(before);
  if (at < 0) return diffLines(before, after);
  const last = (everywhere ? file.lastIndexOf(before) : at) + before.length;
  const end = file.indexOf('\n', last - 1);
  const lines = file.slice(file.slice(0, at).lastIndexOf('\n') + 1, end < 0 ? undefined : end + 1);
  return diffLines(lines, everywhere ? lines.split(before).join(after) : lines.replace(before, () => after));
}

/** Rows start with `+`, `-` or a space. Their context is not the edit's own text, so none of it is kept. */
export function parseDiffRows(rows: Iterable<string>): LineChanges {
  const added: number[] = [];
  const removed: number[] = [];
  for (const row of rows) {
    if (row.startsWith('+')) addHash(added, row.slice(1));
    else if (row.startsWith('-')) addHash(removed, row.slice(1));
  }
  return { added: shrinkToFit(added), removed: shrinkToFit(removed), kept: NONE };
}

export function parseUnifiedDiff(diff: string): LineChanges {
  return parseDiffRows(iterateLines(diff.slice(Math.max(0, diff.search(/^@@/m)))));
}

export function joinChanges(changes: readonly LineChanges[]): LineChanges {
  if (changes.length <= 1) return changes[0] ?? NO_LINES;
  const all = (side: keyof LineChanges): readonly number[] => shrinkToFit(changes.flatMap((change) => change[side]));
  return { added: all('added'), removed: all('removed'), kept: all('kept') };
}

/** Replaces the lines that a call asked to change with those that the agent says did change. The others count as kept. */
export function correctEdit(asked: FileEdit, actual: LineChanges, kind = asked.kind): FileEdit {
  const added = new Multiset(actual.added);
  // Only a whole file is sure to be made of whole lines.
  const isWholeFile = asked.removed.length === 0 && asked.kept.length === 0;
  const kept = isWholeFile ? shrinkToFit(asked.added.filter((hash) => !added.take(hash))) : asked.kept;
  return createEdit(asked.path, kind, { ...actual, kept });
}

export function createEdit(
  path: string,
  kind: FileEdit['kind'],
  change: LineChanges = NO_LINES,
  movedFrom?: string,
): FileEdit {
  const edit = { path, kind, added: change.added, removed: change.removed, kept: change.kept };
  return movedFrom === undefined ? edit : { ...edit, movedFrom };
}

const PATCH_KINDS = { Add: 'create', Update: 'update', Delete: 'delete' } as const;

/** Parses the `*** Begin Patch` format. */
export function parsePatch(patch: string, folder: string | null): FileEdit[] {
  const files: { path: string; kind: FileEdit['kind']; movedFrom?: string; rows: string[] }[] = [];
  for (const line of iterateLines(patch)) {
    const [, verb, name = ''] = /^\*\*\* (Add|Update|Delete|Move) (?:File|to): (.+)/.exec(line) ?? [];
    const file = files.at(-1);
    if (verb === 'Add' || verb === 'Update' || verb === 'Delete')
      files.push({ path: resolvePath(folder, name.trim()), kind: PATCH_KINDS[verb], rows: [] });
    else if (verb && file) {
      file.movedFrom = file.path;
      file.path = resolvePath(folder, name.trim());
    } else file?.rows.push(line);
  }
  return files.map(({ path, kind, movedFrom, rows }) => {
    const context = diffLines('', rows.filter((row) => row.startsWith(' ')).join('\n')).added;
    return createEdit(path, kind, { ...parseDiffRows(rows), kept: context }, movedFrom);
  });
}
