import type { DiffCursor } from './cursor.ts';
import type { Hunk, Row, RowKind } from './model.ts';

export const HUNK_HEADER = /^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)$/s;

const KINDS: Readonly<Record<string, RowKind>> = { ' ': 'context', '+': 'added', '-': 'removed' };

export function readHunks(cursor: DiffCursor): Hunk[] {
  const hunks: Hunk[] = [];
  for (;;) {
    let blanks = 0;
    while (blanks < 3 && cursor.header(blanks) === '') blanks++;
    if (!cursor.header(blanks).startsWith('@@')) break;
    cursor.skip(blanks);
    hunks.push(readHunk(cursor));
  }
  if (hunks.length > 0) refuseSurplusRows(cursor);
  return hunks;
}

/** The header's counts decide where a hunk ends, so a row that looks like a header is still a row. */
function readHunk(cursor: DiffCursor): Hunk {
  const start = cursor.line;
  const header = HUNK_HEADER.exec(cursor.header()) ?? cursor.refuse('this hunk header has no line ranges');
  let oldLeft = Number(header[2] ?? 1);
  let newLeft = Number(header[4] ?? 1);
  // An empty range names the line before it.
  let oldLine = Number(header[1]) + (oldLeft === 0 ? 1 : 0);
  let newLine = Number(header[3]) + (newLeft === 0 ? 1 : 0);
  cursor.skip();

  const rows: Row[] = [];
  while (oldLeft > 0 || newLeft > 0) {
    const raw = cursor.peek() ?? cursor.refuse('this hunk is shorter than its header says', start);
    // Mailers and editors strip the space from a blank context line.
    const stripped = raw === '' || raw === '\r';
    const kind = stripped ? 'context' : KINDS[raw.charAt(0)];
    if (!kind) cursor.refuse(`the hunk that starts on line ${start} is shorter than its header says`);
    if ((kind !== 'added' && oldLeft-- === 0) || (kind !== 'removed' && newLeft-- === 0)) {
      cursor.refuse(`the hunk that starts on line ${start} does not match its header's counts`);
    }
    const line = cursor.line;
    cursor.skip();
    const noNewline = cursor.peek()?.startsWith('\\ ') ?? false;
    if (noNewline) cursor.skip();
    rows.push({ kind, line, old: oldLine, new: newLine, text: stripped ? raw : raw.slice(1), noNewline });
    if (kind !== 'added') oldLine++;
    if (kind !== 'removed') newLine++;
  }
  if (rows.every((row) => row.kind === 'context')) cursor.refuse('this hunk adds and removes nothing', start);
  return { span: { start, end: cursor.line - 1 }, heading: header[5] ?? '', rows };
}

/** Changed rows past a hunk's counts would otherwise pass for prose and go uncounted. */
function refuseSurplusRows(cursor: DiffCursor): void {
  let ahead = 0;
  while (cursor.has(ahead) && /^(?: |$)/.test(cursor.header(ahead))) ahead++;
  const next = cursor.header(ahead);
  const startsFile = next.startsWith('--- ') && cursor.header(ahead + 1).startsWith('+++ ');
  const isMailSeparator = /^(?:-- ?|-{3,}|--[\w=.-]{12,})$/.test(next) && !/^[-+ ]/.test(cursor.header(ahead + 1));
  if (/^[-+]/.test(next) && !startsFile && !isMailSeparator) {
    cursor.refuse('the hunk above is longer than its header says', cursor.line + ahead);
  }
}
