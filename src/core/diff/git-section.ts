import type { DiffCursor } from './cursor.ts';
import { readHunks } from './hunks.ts';
import type { DiffFile, FileSide, FileStatus } from './model.ts';
import { commonPath, pathInPair, readLabel, unquote } from './paths.ts';

const HEADER_FIELD =
  /^(old mode|new mode|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.+)$/s;
const BINARY_PAYLOAD = /^(?:(?:literal|delta) \d+|[A-Za-z](?:[\w!#$%&()*+;<=>?@^`{|}~-]{5})+|)$/;
/** The ids of no object and of the empty blob, under SHA-1 and SHA-256. */
const EMPTY_BLOB = /^(?:0+$|e69d|473a)/;
const SUBMODULE_MODE = '160000';

/** Reads a section that starts with `diff --git`. */
export function readGitSection(cursor: DiffCursor): DiffFile | undefined {
  if (!cursor.header().startsWith('diff --git ')) return undefined;
  const start = cursor.line;
  const names = cursor.header().slice('diff --git '.length);
  cursor.skip();

  const fields = new Map<string, string>();
  for (let field; (field = HEADER_FIELD.exec(cursor.header())); cursor.skip()) {
    fields.set(field[1] ?? '', field[2] ?? '');
  }
  const binary = readBinaryNotice(cursor);
  const labelled = cursor.header().startsWith('--- ') && cursor.header(1).startsWith('+++ ');
  if (labelled) cursor.skip(2);
  const hunks = binary ? [] : readHunks(cursor);

  const from = fields.get('rename from') ?? fields.get('copy from');
  const to = fields.get('rename to') ?? fields.get('copy to');
  const sides = readSides(fields);
  const isSubmodule = (sides.old.mode ?? SUBMODULE_MODE) === SUBMODULE_MODE && sides.new.mode === SUBMODULE_MODE;
  const wasSubmodule = sides.old.mode === SUBMODULE_MODE && sides.new.mode === undefined;
  const file: DiffFile = {
    span: { start, end: cursor.line - 1 },
    path: to === undefined ? pathInPair(names, ' ') : unquote(to),
    oldPath: from === undefined ? null : unquote(from),
    status: readStatus(fields),
    ...sides,
    content: binary ? 'binary' : isSubmodule || wasSubmodule ? 'submodule' : 'text',
    hunks,
  };
  const promisesLines = labelled || fields.size === 0 || sides.old.blob !== sides.new.blob;
  const isEmptyFile = fields.has('index') && [sides.old, sides.new].every(({ blob }) => EMPTY_BLOB.test(blob ?? '0'));
  if (!binary && hunks.length === 0 && promisesLines && !isEmptyFile) {
    return { ...file, content: 'unsupported', problem: 'its header says it changed, but its lines are missing' };
  }
  return file;
}

function readBinaryNotice(cursor: DiffCursor): boolean {
  if (/^Binary files .* differ$/s.test(cursor.header())) {
    cursor.skip();
    return true;
  }
  if (cursor.header() !== 'GIT binary patch') return false;
  cursor.skip();
  cursor.skipWhile(BINARY_PAYLOAD);
  return true;
}

function readSides(fields: ReadonlyMap<string, string>): { old: FileSide; new: FileSide } {
  const [, oldBlob, newBlob, mode] = /^(\w+)\.\.(\w+)(?: (\d+))?/.exec(fields.get('index') ?? '') ?? [];
  const present = (blob: string | undefined): string | undefined => (/^0+$/.test(blob ?? '') ? undefined : blob);
  return {
    old: { mode: fields.get('old mode') ?? fields.get('deleted file mode') ?? mode, blob: present(oldBlob) },
    new: { mode: fields.get('new mode') ?? fields.get('new file mode') ?? mode, blob: present(newBlob) },
  };
}

function readStatus(fields: ReadonlyMap<string, string>): FileStatus {
  if (fields.has('new file mode')) return 'added';
  if (fields.has('deleted file mode')) return 'deleted';
  if (fields.has('rename from')) return 'renamed';
  return fields.has('copy from') ? 'copied' : 'modified';
}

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
