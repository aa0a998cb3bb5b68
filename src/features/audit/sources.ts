// What a change or a project says about itself, and where in that text a quotation is.
import { splitRuns } from '../../core/common/collections.ts';
import { fileRows, isOnSide, type DiffFile } from '../../core/diff/model.ts';
import { instructsAgents, isProsePath } from '../../core/languages/paths.ts';
import { takeFittingLines } from '../../platform/llm/tool.ts';
import type { Audit, AuditSource, Quotation } from './record.ts';

export const MAX_TOTAL_SOURCE_BYTES = 80_000;
/** A project's default documents, in the order in which they get room. */
export const VISION_DOCUMENTS = [
  ...['/README.{md,rst,adoc}', '/VISION.md', '/DESIGN.md', '/ARCHITECTURE.md', '/HANDOFF.md', '/SECURITY.md'],
  ...['docs/**/*.{md,rst,adoc}', 'decisions/**/*.md', 'adr/**/*.md'],
];
/** Less of a document than this would only mislead. */
const MIN_CUT_BYTES = 2000;
const OTHER_PROSE = /(?:^|\/)readme(?:\.txt)?$|\.(?:asciidoc|org|textile)$|(?:^|\/)(?:docs?|specs?)\/.*\.txt$/;
/** These text files are read by tools, even in a folder of documents. */
const NOT_PROSE = /(?:requirements|constraints|cmakelists|robots)[^/]*\.txt$|(?:^|\/)(?:requirements|fixtures)\//;

interface SourceLine {
  readonly line: number;
  readonly text: string;
  readonly isContext: boolean;
}

export function isDocument(path: string): boolean {
  if (instructsAgents(path)) return false;
  const lower = path.toLowerCase();
  return isProsePath(path) || isProsePath(lower) || (OTHER_PROSE.test(lower) && !NOT_PROSE.test(lower));
}

export function toWholeSource(kind: AuditSource['kind'], name: string, text: string): AuditSource {
  return { kind, name, passages: [{ line: 1, text: text.replace(/\r\n?/g, '\n').trimEnd(), isContext: false }] };
}

/** Returns what the change adds to a document, with its context, or undefined if it only removes text. */
export function toChangedSource(file: DiffFile): AuditSource | undefined {
  const lines = fileRows(file)
    .filter((row) => isOnSide(row, 'new'))
    .map((row) => ({ line: row.new, text: row.text.replace(/\r$/, ''), isContext: row.kind === 'context' }));
  const addsText = lines.some(({ text, isContext }) => !isContext && text.trim() !== '');
  return addsText ? { kind: 'document', name: file.path, passages: toPassages(lines) } : undefined;
}

export function listSourceLines({ passages }: AuditSource): SourceLine[] {
  return passages.flatMap(({ line, text, isContext }) =>
    text.split('\n').map((each, offset) => ({ line: line + offset, text: each, isContext })),
  );
}

export function getSourceText({ passages }: AuditSource): string {
  return passages.map(({ text }) => text).join('\n');
}

export function measureSource(source: AuditSource): number {
  return Buffer.byteLength(source.name + getSourceText(source));
}

/** Keeps whole sources first, in their order. The first that did not fit then gets the room that is left. */
export function fitSources(all: readonly AuditSource[], maxBytes: number): Pick<Audit, 'sources' | 'leftOut'> {
  const kept = new Map<AuditSource, AuditSource>();
  let room = maxBytes;
  for (const source of all) {
    // The user's description is kept even if it has to be cut, though never in place of all the rest.
    const fitting =
      measureSource(source) <= room ? source : source.kind === 'description' && truncateSource(source, room * 0.75);
    if (!fitting) continue;
    kept.set(source, fitting);
    room -= measureSource(fitting);
  }
  const first = all.find((source) => !kept.has(source));
  const start = first && truncateSource(first, room);
  if (first && start) kept.set(first, start);
  return {
    sources: all.flatMap((source) => kept.get(source) ?? []),
    leftOut: all.flatMap((source) =>
      kept.get(source) === source ? [] : { name: source.name, why: kept.has(source) ? 'cut' : 'size' },
    ),
  };
}

function truncateSource(source: AuditSource, maxBytes: number): AuditSource | undefined {
  const lines = takeFittingLines(
    listSourceLines(source),
    maxBytes - Buffer.byteLength(source.name),
    ({ text }) => text,
  );
  return maxBytes >= MIN_CUT_BYTES && lines.length > 0 ? { ...source, passages: toPassages(lines) } : undefined;
}

function toPassages(lines: readonly SourceLine[]): AuditSource['passages'] {
  return splitRuns(lines, (one, next) => next.line === one.line + 1 && next.isContext === one.isContext).map((run) => ({
    ...run[0],
    text: run.map(({ text }) => text).join('\n'),
  }));
}

/** Also composes accents, since a model does that whatever the file has. */
export function normalizeWhitespace(text: string): string {
  return text.normalize('NFC').replace(/\s+/g, ' ').trim();
}

/** Returns the index of the line at which a quotation starts, however either is wrapped or indented. */
export function indexOfQuote(lines: readonly string[], quote: string): number | undefined {
  const parts = lines.map((line) => (line.trim() === '' ? '' : `${normalizeWhitespace(line)} `));
  let offset = normalizeWhitespace(quote) === '' ? -1 : parts.join('').indexOf(normalizeWhitespace(quote));
  if (offset < 0) return undefined;
  for (const [index, { length }] of parts.entries()) {
    if (offset < length) return index;
    offset -= length;
  }
  return undefined;
}

/** Finds a quotation's line. If it is in another source than the one named, the name is corrected. */
export function locateQuotation(given: { source: string; quote: string }, sources: readonly AuditSource[]): Quotation {
  const { quote } = given;
  const named = sources.filter(({ name }) => name === given.source);
  for (const source of [...named, ...sources]) {
    const lines = listSourceLines(source);
    const texts = lines.map(({ text }) => text);
    const index = indexOfQuote(texts, quote) ?? indexOfQuote(texts, quote.replace(/^\+ /gm, ''));
    const line = lines[index ?? -1]?.line;
    if (line !== undefined) return { source: source.name, quote, line, problem: null };
  }
  return { source: given.source, quote, line: null, problem: 'none of the documents has this quotation' };
}
