import { Refusal } from '../common/errors.ts';
import { DiffCursor } from './cursor.ts';
import { readGitSection } from './git-section.ts';
import { HUNK_HEADER } from './hunks.ts';
import { toSpans, type Diff, type DiffFile } from './model.ts';
import {
  readBinarySection,
  readCombinedSection,
  readNotice,
  readPlainSection,
  readSubmoduleSummary,
} from './other-sections.ts';

const MAX_DIFF_MIB = 128;
export const DIFF_LIMIT = {
  bytes: MAX_DIFF_MIB * 2 ** 20,
  refusal: new Refusal(
    'budget_exhausted',
    `The diff is larger than ${MAX_DIFF_MIB} MiB. Choose a later base, a single commit or a shorter range, or leave paths out with --exclude or "Abridge: Filter Paths…".`,
  ),
};

/** Each reader leaves the cursor alone unless it recognises a section. */
const SECTION_READERS = [
  readGitSection,
  readCombinedSection,
  readPlainSection,
  readBinarySection,
  readSubmoduleSummary,
  readNotice,
];

/** Assigns every line to one file or envelope, or throws an `unsupported_diff` refusal. */
export function parseDiff(text: string): Diff {
  const lines = text.split('\n');
  const endsWithNewline = text.endsWith('\n');
  if (lines.at(-1) === '') lines.pop();

  const cursor = new DiffCursor(lines);
  const files: DiffFile[] = [];
  const outside: number[] = [];
  let strayHunk: number | undefined;
  while (!cursor.done) {
    for (let left = mailMessageLength(cursor); left > 0; left--, cursor.skip()) outside.push(cursor.line);
    const file = readSection(cursor);
    if (file) {
      const typeChange = asTypeChange(files.at(-1), file);
      if (typeChange) files.pop();
      files.push(typeChange ?? file);
    } else {
      if (HUNK_HEADER.test(cursor.header()) || cursor.header().startsWith('@@@ -')) strayHunk ??= cursor.line;
      outside.push(cursor.line);
      cursor.skip();
    }
  }
  if (strayHunk) cursor.refuse('this hunk belongs to no file header', strayHunk);
  if (files.length === 0 && text.trim() !== '') {
    throw new Refusal(
      'unsupported_diff',
      'The input is not a unified diff: it has no file headers or hunks. Make one with "git diff" or "diff -u". UTF-16 needs a byte order mark.',
    );
  }
  return { lines, endsWithNewline, files, envelopes: toSpans(outside) };
}

/** A commit message may hold anything that looks like a diff, short of a whole `diff` header. */
function mailMessageLength(cursor: DiffCursor): number {
  if (!/^From [0-9a-f]{40,64} /.test(cursor.header())) return 0;
  for (let ahead = 1; cursor.has(ahead) && !/^(?:diff -|--- |From [0-9a-f]{40})/.test(cursor.header(ahead)); ahead++) {
    if (cursor.header(ahead) === '---') return ahead;
  }
  return 0;
}

function readSection(cursor: DiffCursor): DiffFile | undefined {
  for (const read of SECTION_READERS) {
    const file = read(cursor);
    if (file) return file;
  }
  return undefined;
}

/** Git writes a file that became a link, or the reverse, as a deletion and then an addition. */
function asTypeChange(first: DiffFile | undefined, second: DiffFile): DiffFile | undefined {
  if (first?.status !== 'deleted' || second.status !== 'added' || first.path !== second.path) return undefined;
  if (!first.span || first.span.end + 1 !== second.span?.start) return undefined;
  if (first.old.mode?.slice(0, 2) === second.new.mode?.slice(0, 2)) return undefined;
  const halves = [first.content, second.content];
  if (halves.includes('unsupported')) return undefined;
  return {
    ...second,
    span: { start: first.span.start, end: second.span.end },
    status: 'typechange',
    old: first.old,
    content: halves.includes('binary') ? 'binary' : 'text',
    hunks: [...first.hunks, ...second.hunks],
  };
}
