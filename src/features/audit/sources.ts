// What a change or a project says of itself, and where a quotation stands in it.
import { splitRuns, sumBy } from '../../core/common/collections.ts';
import { fileRows, isOnSide, type DiffFile } from '../../core/diff/model.ts';
import { isProsePath } from '../../core/languages/paths.ts';
import type { Audit, Quotation, Source } from './record.ts';

export const MAX_SOURCE_BYTES = 80_000;
/** In the order in which they get room. */
export const VISION_DOCUMENTS = [
  ...['/README.{md,rst,adoc}', '/VISION.md', '/DESIGN.md', '/ARCHITECTURE.md', '/HANDOFF.md', '/SECURITY.md'],
  ...['docs/**/*.{md,rst,adoc}', 'decisions/**/*.md', 'adr/**/*.md'],
];
/** Less of a document than this would only mislead. */
const MIN_CUT_BYTES = 2000;
const OTHER_PROSE = /(?:^|\/)readme(?:\.txt)?$|\.(?:asciidoc|org|textile)$|(?:^|\/)(?:docs?|specs?)\/.*\.txt$/;
/** Text files that a tool reads, even among documents. */
const NOT_PROSE = /(?:requirements|constraints|cmakelists|robots)[^/]*\.txt$|(?:^|\/)(?:requirements|fixtures)\//;

interface Line {
  readonly line: number;
  readonly text: string;
  readonly isContext: boolean;
}

export function isDocument(path: string): boolean {
  const lower = path.toLowerCase();
  return isProsePath(path) || isProsePath(lower) || (OTHER_PROSE.test(lower) && !NOT_PROSE.test(lower));
}

export function wholeSource(kind: Source['kind'], name: string, text: string): Source {
  return { kind, name, passages: [{ line: 1, text: text.replace(/\r\n?/g, '\n').trimEnd(), isContext: false }] };
}

/** What the change adds to a document, in its surroundings. Undefined if it only takes away. */
export function changedSource(file: DiffFile): Source | undefined {
  const lines = fileRows(file)
    .filter((row) => isOnSide(row, 'new'))
    .map((row) => ({ line: row.new, text: row.text.replace(/\r$/, ''), isContext: row.kind === 'context' }));
  const saysMore = lines.some(({ text, isContext }) => !isContext && text.trim() !== '');
  return saysMore ? { kind: 'document', name: file.path, passages: toPassages(lines) } : undefined;
}

export function linesOf({ passages }: Source): Line[] {
  return passages.flatMap(({ line, text, isContext }) =>
    text.split('\n').map((each, offset) => ({ line: line + offset, text: each, isContext })),
  );
}

export function textOf({ passages }: Source): string {
  return passages.map(({ text }) => text).join('\n');
}

export function bytesIn(source: Source): number {
  return Buffer.byteLength(source.name + textOf(source));
}

/** Whole sources first, in their order. The first that did not fit then gets what room is left. */
export function fitted(all: readonly Source[], mostBytes: number): Pick<Audit, 'sources' | 'leftOut'> {
  const kept = new Map<Source, Source>();
  const room = (): number => mostBytes - sumBy([...kept.values()], bytesIn);
  let used = 0;
  for (const source of all) {
    const size = bytesIn(source);
    // What the user gave comes first even if it has to be cut, though never in place of all the rest.
    const fitting =
      used + size <= mostBytes ? source : source.kind === 'description' && cut(source, (mostBytes - used) * 0.75);
    if (fitting) kept.set(source, fitting);
    used += fitting ? bytesIn(fitting) : 0;
  }
  const first = all.find((source) => !kept.has(source));
  const start = first && cut(first, room());
  if (first && start) kept.set(first, start);
  return {
    sources: all.flatMap((source) => kept.get(source) ?? []),
    leftOut: all.flatMap((source) =>
      kept.get(source) === source ? [] : { name: source.name, why: kept.has(source) ? 'cut' : 'size' },
    ),
  };
}

function cut(source: Source, mostBytes: number): Source | undefined {
  let room = mostBytes - Buffer.byteLength(source.name);
  const lines = linesOf(source).filter(({ text }) => (room -= Buffer.byteLength(text) + 1) >= 0);
  return mostBytes >= MIN_CUT_BYTES && lines.length > 0 ? { ...source, passages: toPassages(lines) } : undefined;
}

function toPassages(lines: readonly Line[]): Source['passages'] {
  return splitRuns(lines, (one, next) => next.line === one.line + 1 && next.isContext === one.isContext).map((run) => ({
    ...run[0],
    text: run.map(({ text }) => text).join('\n'),
  }));
}

/** A model composes its accents, whatever the file does. */
export function squeezed(text: string): string {
  return text.normalize('NFC').replace(/\s+/g, ' ').trim();
}

/** The index of the line at which a quotation starts, however either is wrapped or indented. */
export function indexOfQuote(lines: readonly string[], quote: string): number | undefined {
  const parts = lines.map((line) => (line.trim() === '' ? '' : `${squeezed(line)} `));
  let offset = squeezed(quote) === '' ? -1 : parts.join('').indexOf(squeezed(quote));
  return offset < 0 ? undefined : parts.findIndex(({ length }) => (offset -= length) < 0);
}

/** A true quotation under the wrong name is put right. */
export function located(given: { source: string; quote: string }, sources: readonly Source[]): Quotation {
  const { quote } = given;
  const named = sources.filter(({ name }) => name === given.source);
  for (const source of [...named, ...sources]) {
    const lines = linesOf(source);
    const texts = lines.map(({ text }) => text);
    const index = indexOfQuote(texts, quote) ?? indexOfQuote(texts, quote.replace(/^\+ /gm, ''));
    const line = lines[index ?? -1]?.line;
    if (line !== undefined) return { source: source.name, quote, line, problem: null };
  }
  return { source: given.source, quote, line: null, problem: 'none of the documents has this quotation' };
}
