// The model's view of the repository: the snapshot's two trees, without withheld files and with secrets masked.
import * as z from 'zod';
import { count, truncate } from '../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../core/diff/escape.ts';
import { decodeText } from '../../core/diff/text.ts';
import { maskSecrets } from '../../core/secrets/find.ts';
import type { PathGuard } from '../../core/secrets/withheld.ts';
import { defineTool, type ModelToolResult, type Tool } from '../../platform/llm/tool.ts';
import type { TreeReader } from './trees.ts';

const TREE_SIDES = { before: 'old', after: 'new' } as const;
const MAX_LINES = 400;
const MAX_FILES_SEARCHED = 50;
const MAX_LINE_LENGTH = 400;
const NO_TREES = 'The snapshot does not hold this: it is a patch, or git no longer has the objects.';
const WITHHELD = 'This is withheld from you.';

const tree = z.enum(['before', 'after']).default('after');
/** Normalises a path, so that no other spelling of it can get around an exclusion. */
export const plainPathSchema = z
  .string()
  .max(1000)
  .transform((path) => path.split('/').filter((part) => part !== '' && part !== '.'))
  .refine((parts) => !parts.includes('..'), 'must lie inside the repository')
  .refine((parts) => !/[\0\r\n]/.test(parts.join('')), 'must hold no line break or NUL')
  .transform((parts) => parts.join('/'));
const line = z.int().min(1).nullish();
const readSchema = z.object({ path: plainPathSchema, tree, start_line: line, end_line: line });
const searchSchema = z.object({
  text: z.string().regex(/^[^\0\r\n]{1,200}$/, 'must be one line of 1 to 200 characters'),
  tree,
  path: plainPathSchema.nullish(),
});

export function createTreeTools(trees: TreeReader, exclusions: PathGuard): Tool[] {
  return [
    defineTool({
      name: 'read_file',
      description:
        `Read up to ${MAX_LINES} lines of a file, or list a folder, as it is before or after the change. ` +
        "These are the file's line numbers, never a plan's.",
      input: readSchema,
      run: (input) => readFile(input, trees, exclusions),
    }),
    defineTool({
      name: 'search',
      description:
        'Find exact text, not a pattern, in the files before or after the change. "path" narrows it to a file or folder.',
      input: searchSchema,
      run: (input) => search(input, trees, exclusions),
    }),
  ];
}

async function readFile(
  input: z.infer<typeof readSchema>,
  trees: TreeReader,
  exclusions: PathGuard,
): Promise<ModelToolResult> {
  const { path } = input;
  const about = `${path || '.'} (${input.tree})`;
  const source = `${escapeLabel(path) || 'The root'}, ${input.tree} the change`;
  const unavailable = (note: string): ModelToolResult => ({ status: 'unavailable', about, note });
  const withheld = unavailable(WITHHELD);
  if (exclusions.whyNothingAt(path)) return withheld;

  const entry = await trees.readEntry(TREE_SIDES[input.tree], path);
  if (entry.kind === 'folder') {
    const isListed = (each: string): boolean =>
      !(each.endsWith('/') ? exclusions.whyNothingAt(each) : exclusions.whyNot(each));
    const lines = entry.paths.filter(isListed).map(escapeLabel);
    return { status: 'complete', about, note: `${source}, is a folder. Withheld files are not listed.`, lines };
  }
  if (exclusions.whyNot(path)) return withheld;
  if (entry.kind === 'absent') return { status: 'error', about, note: `${source}, does not exist.` };
  if (!('bytes' in entry)) {
    return unavailable(entry.kind === 'unavailable' ? NO_TREES : `${source}, cannot be read: ${entry.kind}.`);
  }
  if (entry.bytes.includes(0)) return unavailable(`${source}, is binary.`);
  const text = decodeText(entry.bytes);
  if (exclusions.whyNot(path, text)) return withheld;
  if (entry.kind === 'link')
    return { status: 'complete', about, note: `${source}, is a link to:`, lines: [formatLine(text)] };

  const all = splitLines(maskSecrets(text, path));
  const start = input.start_line ?? 1;
  const wantedEnd = Math.min(input.end_line ?? Infinity, all.length);
  if (start > Math.max(1, wantedEnd)) {
    return { status: 'error', about, note: `${source}, has ${count(all.length, 'line')}, and none is in that range.` };
  }
  const lines = all.slice(start - 1, Math.min(wantedEnd, start + MAX_LINES - 1));
  const end = start + lines.length - 1;
  return {
    status: end < wantedEnd || lines.some(({ length }) => length > MAX_LINE_LENGTH) ? 'truncated' : 'complete',
    about,
    note: `${source}, lines ${start} to ${end}${end === all.length ? ', which is its last' : ''}.`,
    lines: lines.map((each, index) => `${start + index}: ${formatLine(each)}`),
  };
}

async function search(
  input: z.infer<typeof searchSchema>,
  trees: TreeReader,
  exclusions: PathGuard,
): Promise<ModelToolResult> {
  const side = TREE_SIDES[input.tree];
  const about = `"${input.text}" (${input.tree})`;
  const within = input.path ?? '';
  if (exclusions.whyNothingAt(within)) return { status: 'unavailable', about, note: WITHHELD };
  const found = await trees.searchFiles(side, input.text, within);
  if (!found) return { status: 'unavailable', about, note: NO_TREES };
  // "No matches" under a misspelt path would pass for proof of absence.
  if (within && found.paths.length === 0 && (await trees.readEntry(side, within)).kind === 'absent') {
    return { status: 'error', about, note: `${escapeLabel(within)}, ${input.tree} the change, does not exist.` };
  }

  const allowed = found.paths.filter((path) => !exclusions.whyNot(path));
  const files = await trees.readFiles(side, allowed.slice(0, MAX_FILES_SEARCHED));
  const lines = [...files].flatMap(([path, bytes]) => {
    const text = bytes ? decodeText(bytes) : '';
    if (exclusions.whyNot(path, text)) return [];
    // The masked text is searched, so that no secret can be guessed a character at a time.
    return splitLines(maskSecrets(text, path)).flatMap((each, index) =>
      each.includes(input.text) ? `${escapeLabel(path)}:${index + 1}: ${formatLine(each.trim())}` : [],
    );
  });
  const isWhole = found.whole && allowed.length === files.size && [...files.values()].every(Boolean);
  const note = `${count(lines.length, 'match', 'matches')} ${input.tree} the change, outside binary and withheld files.`;
  return isWhole
    ? { status: 'complete', about, note, lines }
    : { status: 'truncated', about, note: `${note} Not every file was searched, so there may be more.`, lines };
}

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export function formatLine(text: string): string {
  return escapeLine(truncate(text, MAX_LINE_LENGTH)).text;
}
