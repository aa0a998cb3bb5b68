import type { DiffCursor } from './cursor.ts';
import { readHunks } from './hunks.ts';
import type { DiffFile, FileSide, FileStatus, Side } from './model.ts';
import { pathInPair, unquote } from './paths.ts';

const HEADER_FIELD =
  /^((?:old|new) (?:mode|encoding)|(?:new|deleted) file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.+)$/s;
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
  const isDecoded = !!(sides.old.encoding ?? sides.new.encoding);
  const promisesLines = labelled || fields.size === 0 || (sides.old.blob !== sides.new.blob && !isDecoded);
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
  const readEncoding = (side: Side): FileSide =>
    fields.has(`${side} encoding`) ? { encoding: fields.get(`${side} encoding`) } : {};
  return {
    old: {
      mode: fields.get('old mode') ?? fields.get('deleted file mode') ?? mode,
      blob: present(oldBlob),
      ...readEncoding('old'),
    },
    new: {
      mode: fields.get('new mode') ?? fields.get('new file mode') ?? mode,
      blob: present(newBlob),
      ...readEncoding('new'),
    },
  };
}

function readStatus(fields: ReadonlyMap<string, string>): FileStatus {
  if (fields.has('new file mode')) return 'added';
  if (fields.has('deleted file mode')) return 'deleted';
  if (fields.has('rename from')) return 'renamed';
  return fields.has('copy from') ? 'copied' : 'modified';
}
