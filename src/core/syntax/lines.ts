// Fills in the lines of one side of a file, from its parse tree or else from a scan of each hunk.
import { partitionPoint } from '../common/collections.ts';
import { isOnSide, type Hunk, type Side, type Span } from '../diff/model.ts';
import type { Lexicon } from '../languages/language.ts';
import { isNotebookPath, isProsePath } from '../languages/paths.ts';
import type { CodeScope, HunkSide, Line, SourceFile } from './model.ts';
import { scan } from './scan.ts';
import { MAX_TOKENIZED_LENGTH, type Region } from './tokens.ts';
import type { TreeFacts } from './tree.ts';
import { buildUnits } from './units.ts';

/** A guess at an unknown language. Only guards rely on it, and they only ever show more. */
const ANY_CODE: Lexicon = { lineComment: /(?<!\S)(?:\/\/|#(?= )|--(?= ))/, short: /"(?:[^"\\\n]|\\.)*"/ };
const USUAL_CONTEXT = 3;
const TAB_WIDTH = 4;

/** Returns the file lines that a hunk covers on one side. */
export function hunkSpan({ rows }: Hunk, side: Side): Span {
  const onSide = rows.filter((row) => isOnSide(row, side));
  return { start: onSide[0]?.[side] ?? 1, end: onSide.at(-1)?.[side] ?? 0 };
}

/** Returns false if a hunk is nested too deeply. `lastLine` is the number of the file's last line, if that is known. */
export function readLines(
  source: SourceFile,
  hunks: readonly Hunk[],
  tree: TreeFacts | undefined,
  lastLine: number | undefined,
): boolean {
  const isProse = isProsePath(source.file.path);
  // The JSON around a notebook's cells is folded, so no line of source may depend on it.
  const isFlat = isNotebookPath(source.file.path);
  const lexicon = source.language?.lexicon ?? (isProse ? undefined : ANY_CODE);
  const scopeAt = scopeFinder(tree?.scopes ?? []);
  let fits = true;
  for (const hunk of hunks) {
    const span = hunkSpan(hunk, source.side);
    const scanned = !tree && lexicon ? scanHunk(source, hunk, span.start, lexicon) : undefined;
    const regions = scanned?.regions ?? sliceRegions(tree?.regions ?? [], span);
    const hunkSide = source.addHunk(hunk, () => regions);
    const errors = tree?.errors.filter(({ start, end }) => start <= span.end && span.start <= end) ?? [];
    for (const line of hunkSide.lines) {
      describeLine(line);
      if (isFlat) line.indent = 0;
      line.scope = scopeAt(line.number);
      line.sure &&=
        !tree?.markup?.has(line.number) && !errors.some(({ start, end }) => start <= line.number && line.number <= end);
    }
    if (source.language && !tree && span.start > 1 && (scanned?.guessed || !looksLikeCode(hunkSide)))
      for (const line of hunkSide.lines) line.sure = false;
    const trailingContext = hunk.rows.length - 1 - hunk.rows.findLastIndex((row) => row.kind !== 'context');
    const endsFile = lastLine === undefined ? trailingContext < USUAL_CONTEXT : lastLine <= span.end;
    fits = buildUnits(hunkSide, { useBrackets: !isProse && !isFlat, endsFile }) && fits;
  }
  return fits;
}

function sliceRegions(regions: readonly Region[], { start, end }: Span): Region[] {
  const from = partitionPoint(regions, ({ endLine }) => endLine < start);
  const to = partitionPoint(regions, ({ startLine }) => startLine <= end);
  return regions.slice(from, to);
}

/** The result gives the innermost scope of each line. Ask it about lines in order. */
function scopeFinder(scopes: readonly CodeScope[]): (line: number) => CodeScope | undefined {
  const open: CodeScope[] = [];
  let next = 0;
  return (line) => {
    while (next < scopes.length && (scopes[next] as CodeScope).start <= line) open.push(scopes[next++] as CodeScope);
    while ((open.at(-1)?.end ?? line) < line) open.pop();
    return open.at(-1);
  };
}

function describeLine(line: Line): void {
  const { regions, number } = line;
  const { text } = line.row;
  const { tokens, code } = line.tokenized(regions);
  const [first, last] = [regions.at(0), regions.at(-1)];
  line.kind = code.length > 0 ? 'code' : tokens.length > 0 || regions.length > 0 ? 'comment' : 'blank';
  line.startsIn = first && first.startLine < number ? first.kind : undefined;
  line.endsIn = last && last.endLine > number ? last.kind : undefined;
  line.sure = !!line.source.language && text.length <= MAX_TOKENIZED_LENGTH;
  line.isTrivial = tokens.every(
    ({ kind, text }) => kind === 'symbol' && text.length === 1 && '()[]{},;'.includes(text),
  );
  line.hasComment = code !== tokens;
  line.hash = line.source.language
    ? tokens.reduce((hash, token) => hashText(token.text, hash), 0)
    : hashText(line.key, 0);
  for (let at = 0; text[at] === ' ' || text[at] === '\t'; at++) line.indent += text[at] === ' ' ? 1 : TAB_WIDTH;
}

/** FNV-1a, cut to 30 bits so that V8 holds it as a small integer. */
function hashText(text: string, earlier: number): number {
  let hash = earlier ^ 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 30)) & 0x3fffffff;
}

function scanHunk(
  { side, language }: SourceFile,
  hunk: Hunk,
  first: number,
  lexicon: Lexicon,
): ReturnType<typeof scan> {
  const texts = hunk.rows
    .filter((row) => isOnSide(row, side))
    .map(({ text }) => (text.length > MAX_TOKENIZED_LENGTH ? '' : text));
  const scanned = scan(texts, first, lexicon);
  if (!language?.docstrings) return scanned;
  const isDocstring = ({ kind, startLine, endLine, endColumn }: Region): boolean => {
    const index = startLine - first;
    const standsAlone =
      /^\s*[rR]?(?:"""|''')/.test(texts[index] ?? '') && texts[endLine - first]?.slice(endColumn).trim() === '';
    const above = texts.slice(Math.max(0, index - 3), Math.max(0, index)).findLast((text) => text.trim() !== '');
    const isStatement = above === undefined ? first === 1 : !/[(,=[{+%\\"']\s*$/.test(above);
    return kind === 'string' && standsAlone && isStatement;
  };
  const regions = scanned.regions.map((region): Region =>
    isDocstring(region) ? { ...region, kind: 'docstring' } : region,
  );
  return { ...scanned, regions };
}

/** A hunk could lie wholly inside a long string, so it is taken for code only if it reads as code throughout. */
function looksLikeCode({ lines, hunk }: HunkSide): boolean {
  if (/(?:`|"""|'''|<<[-~<]? ?['"]?\w+['"]?)[^`"']*$/.test(hunk.heading)) return false;
  const code = lines.filter((line) => line.kind === 'code' && !line.startsIn);
  const isPunctuated = (line: Line): boolean =>
    /^(?:[;{}()[\],:]|=>|end|fi|done|then|do)$/.test(line.code.at(-1)?.text ?? '') ||
    line.code.some(({ text }) => /^(?::?=|return|import|\()$/.test(text));
  return code.filter(isPunctuated).length >= 0.7 * code.length;
}
