// Reads the sections that do not start with `diff --git`: from GNU diff, Mercurial and Subversion, and git's notices.
import type { DiffCursor } from './cursor.ts';
import { readHunks } from './hunks.ts';
import type { DiffFile } from './model.ts';
import { commonPath, pathInPair, readLabel, unquote } from './paths.ts';

type Facts = Pick<DiffFile, 'path' | 'content'> & Partial<DiffFile>;

function endSection(cursor: DiffCursor, start: number, facts: Facts): DiffFile {
  const span = { start, end: cursor.line - 1 };
  return { span, oldPath: null, status: 'modified', old: {}, new: {}, hunks: [], ...facts };
}

function leadInLength(cursor: DiffCursor): number {
  const index = cursor.header().startsWith('Index: ') && cursor.header(1).startsWith('=====') ? 2 : 0;
  return index + (cursor.header(index).startsWith('diff ') ? 1 : 0);
}

export function readPlainSection(cursor: DiffCursor): DiffFile | undefined {
  const start = cursor.line;
  const leadIn = leadInLength(cursor);
  if (!cursor.header(leadIn).startsWith('--- ') || !cursor.header(leadIn + 1).startsWith('+++ ')) return undefined;
  const before = readLabel(cursor.header(leadIn).slice(4));
  const after = readLabel(cursor.header(leadIn + 1).slice(4));
  cursor.skip(leadIn + 2);
  const path = commonPath(before.name, after.name);
  const hunks = readHunks(cursor);
  if (hunks.length === 0) {
    return endSection(cursor, start, { path, content: 'unsupported', problem: 'it has a header but no hunks' });
  }
  // A file that exists can be dated 1970 too, so the rows have to agree.
  const only = (kind: string): boolean => hunks.every((hunk) => hunk.rows.every((row) => row.kind === kind));
  const status = before.absent && only('added') ? 'added' : after.absent && only('removed') ? 'deleted' : 'modified';
  return endSection(cursor, start, { path, status, content: 'text', hunks });
}

export function readBinarySection(cursor: DiffCursor): DiffFile | undefined {
  const start = cursor.line;
  const leadIn = leadInLength(cursor);
  const notice = cursor.header(leadIn);
  const pair = /^Binary files (.+) differ$/s.exec(notice)?.[1];
  const isSubversion = leadIn === 2 && notice.startsWith('Cannot display: ');
  const path =
    (pair && pathInPair(pair, ' and ')) ??
    /^Binary file (.+) has changed$/s.exec(notice)?.[1] ??
    (isSubversion ? cursor.header().slice('Index: '.length) : undefined);
  if (path === undefined) return undefined;
  cursor.skip(leadIn + 1);
  return endSection(cursor, start, { path, content: 'binary' });
}

export function readCombinedSection(cursor: DiffCursor): DiffFile | undefined {
  const name = /^diff --(?:cc|combined) (.+)$/s.exec(cursor.header())?.[1];
  if (name === undefined) return undefined;
  const start = cursor.line;
  cursor.skip();
  cursor.skipWhile(/^(?:[-+ \\]|@@@|index |mode |(?:new|deleted) file mode |Binary files )/);
  const problem = 'it is a combined diff, which compares more than two versions';
  return endSection(cursor, start, { path: unquote(name), content: 'unsupported', problem });
}

/** `git diff --submodule=log` gives commit subjects in place of lines. */
export function readSubmoduleSummary(cursor: DiffCursor): DiffFile | undefined {
  const pattern = /^Submodule (.+) (?:[0-9a-f]{4,}\.{2,3}[0-9a-f]{4,}(?: \((.+)\))?:?|contains \w+ content)$/;
  const [, path, remark] = pattern.exec(cursor.header()) ?? [];
  if (path === undefined) return undefined;
  const start = cursor.line;
  do {
    cursor.skip();
    cursor.skipWhile(/^ {2}[<>] /);
  } while (pattern.exec(cursor.header())?.[1] === path);
  const status = remark === 'new submodule' ? 'added' : remark === 'submodule deleted' ? 'deleted' : 'modified';
  return endSection(cursor, start, { path, status, content: 'summary' });
}

/** One-line reports of a change whose content the patch leaves out. */
export function readNotice(cursor: DiffCursor): DiffFile | undefined {
  const start = cursor.line;
  const [, pair, changedKind] =
    /^(?:Files|Symbolic links) (.+ and .+) differ$|^File .+ is a .+ while file (.+?) is a /s.exec(cursor.header()) ??
    [];
  const differing = pair === undefined ? changedKind : pathInPair(pair, ' and ');
  if (differing !== undefined) {
    cursor.skip();
    return endSection(cursor, start, {
      path: differing,
      content: 'unsupported',
      problem: 'the patch says only that it differs',
    });
  }
  const unmerged = /^\* Unmerged path (.+)$/s.exec(cursor.header())?.[1];
  const [, folder, name] = /^Only in ([^:]+): (.+)$/s.exec(cursor.header()) ?? [];
  if (unmerged === undefined && name === undefined) return undefined;
  cursor.skip();
  if (unmerged !== undefined) {
    return endSection(cursor, start, { path: unquote(unmerged), status: 'conflicted', content: 'text' });
  }
  const problem = 'it is on one side only, and the patch leaves its lines out (diff needs -N)';
  return endSection(cursor, start, { path: `${folder}/${name}`, content: 'unsupported', problem });
}
