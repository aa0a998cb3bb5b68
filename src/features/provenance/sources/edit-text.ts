// The text of an edit, as the editor shows it: rows of a diff, with no secrets.
import { maskSecrets } from '../../../core/secrets/find.ts';
import { Exclusions } from '../../../core/secrets/withheld.ts';
import { iterateLines } from './edits.ts';
import { editExcerpt } from './excerpts.ts';
import type { ToolIntent } from './tool-intent.ts';

const CONTEXT_LINES = 3;
/** No more than this is searched for secrets, and far less is kept. */
const MAX_PART_LENGTH = 100_000;
/** Characters for one session, so that memory does not grow with the transcript. */
const MAX_SESSION_LENGTH = 2 ** 21;
const exclusions = new Exclusions([], [], new Map());

export type FormatEdit = (intent: ToolIntent) => string | undefined;

/** Formats the edits of one session, until it has had its share of text. */
export function createEditFormatter(): FormatEdit {
  let length = 0;
  return (intent) => {
    if (!intent.listEditParts || length >= MAX_SESSION_LENGTH) return undefined;
    const text = formatEditText(intent);
    length += text.length;
    return text;
  };
}

/** Secrets are masked before the context is cut, since a value is often known only by the lines above it. */
function formatEditText({ edits = [], listEditParts }: ToolIntent): string {
  const parts = listEditParts?.() ?? [];
  const texts = parts.flat().map((text) => text.slice(0, MAX_PART_LENGTH));
  const why = edits.map(({ path }) => exclusions.whyNot(path, texts.join('\n'))).find(Boolean);
  if (why) return `Not shown, since the file ${why}.`;
  const mask = (text: string): string => maskSecrets(text.slice(0, MAX_PART_LENGTH), edits[0]?.path ?? '');
  const rows = parts.map((part) =>
    typeof part === 'string' ? maskDiffRows(part, mask) : formatReplacement(mask(part[0]), mask(part[1])),
  );
  return editExcerpt(rows.join('\n@@\n'));
}

/** The signs would keep a key or an indentation from being recognized. */
function maskDiffRows(diff: string, mask: (text: string) => string): string {
  const rows = diff.slice(0, MAX_PART_LENGTH).split('\n');
  const masked = mask(rows.map((row) => row.slice(1)).join('\n')).split('\n');
  return rows.map((row, index) => row.slice(0, 1) + (masked[index] ?? '')).join('\n');
}

function formatReplacement(before: string, after: string): string {
  const old = [...iterateLines(before)];
  const lines = [...iterateLines(after)];
  const most = Math.min(old.length, lines.length);
  let start = 0;
  let end = 0;
  while (start < most && old[start] === lines[start]) start++;
  while (start + end < most && old.at(-1 - end) === lines.at(-1 - end)) end++;
  const mark = (sign: string, some: readonly string[]): string[] => some.map((line) => sign + line);
  return [
    ...mark(' ', lines.slice(Math.max(0, start - CONTEXT_LINES), start)),
    ...mark('-', old.slice(start, old.length - end)),
    ...mark('+', lines.slice(start, lines.length - end)),
    ...mark(' ', lines.slice(lines.length - end).slice(0, CONTEXT_LINES)),
  ].join('\n');
}
